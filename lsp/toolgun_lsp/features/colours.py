"""Colour swatches and the picker."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.colours import colours
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_DOCUMENT_COLOR)
    async def find(params: types.DocumentColorParams) -> list[types.ColorInformation]:
        def query(
            workspace: Workspace, path: Path, positions: Positions
        ) -> list[types.ColorInformation]:
            return [
                types.ColorInformation(positions.range(it.start, it.end), types.Color(*it.colour))
                for it in colours(workspace, path)
            ]

        return await on_current_text(session, params.text_document.uri, query) or []

    @session.server.feature(types.TEXT_DOCUMENT_COLOR_PRESENTATION)
    async def write(params: types.ColorPresentationParams) -> list[types.ColorPresentation]:
        chosen = params.color.red, params.color.green, params.color.blue, params.color.alpha

        def query(
            workspace: Workspace, path: Path, positions: Positions
        ) -> list[types.ColorPresentation]:
            start = positions.offset(params.range.start)
            return [
                types.ColorPresentation(text, types.TextEdit(positions.range(start, it.end), text))
                for it in colours(workspace, path)
                if it.start == start and (text := it.write(chosen))
            ]

        return await on_current_text(session, params.text_document.uri, query) or []
