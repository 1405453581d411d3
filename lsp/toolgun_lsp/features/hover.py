"""Hover: what the core knows of a name, then its wiki page."""

import re

from lsprotocol import types

from toolgun_glua.queries.hover import Hover, hover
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
            markdown = _joined(markdown, await session.host.documentation(found.address))
        return types.Hover(
            types.MarkupContent(types.MarkupKind.Markdown, printable(markdown)), place
        )


def _joined(markdown: str, page: str) -> str:
    """The core's text ends with a summary, which is left out if it was taken from the page."""
    head, _, summary = markdown.rpartition("\n\n")
    is_repeated = _letters(summary)[:40] in _letters(page)
    return f"{head if is_repeated else markdown}\n\n{page}"


def _letters(markdown: str) -> str:
    return re.sub(r"\]\([^)]*\)|[\W_]", "", markdown)
