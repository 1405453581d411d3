"""Folding, and expanding the selection."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.ranges import folds, selections
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text

_Selections = list[types.SelectionRange]
_MAX_LEVELS = 60


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def on_folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        def query(workspace: Workspace, path: Path, _: Positions) -> list[types.FoldingRange]:
            return [
                types.FoldingRange(it.first, it.last, kind=None if it.kind == "code" else it.kind)
                for it in folds(workspace, path)
            ]

        return await on_current_text(session, params.text_document.uri, query)

    @session.server.feature(types.TEXT_DOCUMENT_SELECTION_RANGE)
    async def on_selection(params: types.SelectionRangeParams) -> _Selections | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> _Selections:
            found = []
            for position in params.positions:
                whole, *inner = selections(workspace, path, positions.offset(position))
                selection = types.SelectionRange(positions.range(*whole))
                for span in inner[-_MAX_LEVELS:]:
                    selection = types.SelectionRange(positions.range(*span), selection)
                found.append(selection)
            return found

        return await on_current_text(session, params.text_document.uri, query)
