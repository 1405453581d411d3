"""References across files, and highlights within one."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.navigation import highlights, references
from toolgun_glua.workspace import Workspace
from toolgun_lsp.places import Places
from toolgun_lsp.positions import Location, Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_all_files, on_current_text

_Highlights = list[types.DocumentHighlight]


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def on_references(params: types.ReferenceParams) -> list[Location] | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> list[Location]:
            offset, places = positions.offset(params.position), Places(session, workspace)
            found = references(workspace, path, offset, params.context.include_declaration)
            return places.plain_locations(found)

        return await on_all_files(session, params.text_document.uri, params.position, query)

    @session.server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def on_highlight(params: types.DocumentHighlightParams) -> _Highlights | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> _Highlights:
            kinds = types.DocumentHighlightKind
            return [
                types.DocumentHighlight(
                    positions.range(it.start, it.end),
                    kinds.Write if it.role == "define" else kinds.Read,
                )
                for it in highlights(workspace, path, positions.offset(params.position))
            ]

        return await on_current_text(session, params.text_document.uri, query)
