"""Hover: what the core knows of a name, then its wiki page."""

from lsprotocol import types

from toolgun_glua.queries.hover import Hover, hover, with_page
from toolgun_glua.text import printable
from toolgun_glua.workspace import Workspace
from toolgun_lsp.session import Session


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        document = session.document(params.text_document.uri)
        if document is None:
            return None

        def look_up(workspace: Workspace) -> tuple[types.Range, Hover] | None:
            if (text := document.analysed(workspace)) is None:
                return None
            positions = session.positions(text)
            found = hover(workspace, document.path, positions.offset(params.position))
            if found is None:
                return None
            return positions.range(found.start, found.end), found

        was_indexed = session.analysis.indexed.is_set()
        answer = await session.analysis.run(look_up)
        if answer is None and not was_indexed:
            await session.analysis.indexed.wait()
            answer = await session.analysis.run(look_up)
        if answer is None:
            return None
        place, found = answer
        markdown = found.markdown
        if found.address:
            markdown = with_page(markdown, await session.host.documentation(found.address))
        return types.Hover(
            types.MarkupContent(types.MarkupKind.Markdown, printable(markdown)), place
        )
