"""Go to definition."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.navigation import definition
from toolgun_glua.workspace import Workspace
from toolgun_lsp.places import Places
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_all_files, on_current_text


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def on_definition(params: types.DefinitionParams) -> list[types.Location] | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> list[types.Location]:
            found = definition(workspace, path, positions.offset(params.position))
            return list(map(Places(session, workspace).location, found))

        uri = params.text_document.uri
        if not session.analysis.indexed.is_set():
            # What is defined in this very file need not wait for the others.
            early = await on_current_text(session, uri, query)
            if early and all(it.uri == uri for it in early):
                return early
        return await on_all_files(session, uri, params.position, query)
