"""Paths of Lua files as links."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.navigation import links
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text

_Links = list[types.DocumentLink]


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
    async def on_links(params: types.DocumentLinkParams) -> _Links | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> _Links:
            return [
                types.DocumentLink(positions.range(start, end), session.uri(target))
                for start, end, target in links(workspace, path)
            ]

        await session.analysis.indexed.wait()
        return await on_current_text(session, params.text_document.uri, query)
