"""Inlay hints for parameter names."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.inlay_hints import inlay_hints
from toolgun_glua.text import printable
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def on_hints(params: types.InlayHintParams) -> list[types.InlayHint] | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> list[types.InlayHint]:
            start, end = positions.offset(params.range.start), positions.offset(params.range.end)
            return [
                types.InlayHint(
                    positions.position(hint.offset),
                    printable(hint.name) + ":",
                    types.InlayHintKind.Parameter,
                    padding_right=True,
                )
                for hint in inlay_hints(workspace, path, start, end)
            ]

        await session.analysis.indexed.wait()
        return await on_current_text(session, params.text_document.uri, query)
