"""Semantic tokens, for a whole document or for a range of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from lsprotocol import types

from toolgun_glua.queries.semantic_tokens import KINDS, MODIFIERS, semantic_tokens
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import Json, on_current_text

_LEGEND: Final = types.SemanticTokensLegend(list(KINDS), list(MODIFIERS))
_NUMBERS: Final = {kind: number for number, kind in enumerate(KINDS)}

_Placed = tuple[int, int, int, int, int]
"""Line, column, length, kind and modifiers."""


def register(session: Session) -> None:
    async def answer(uri: str, part: types.Range | None) -> Json | None:
        def begin(
            workspace: Workspace, path: Path, positions: Positions
        ) -> Iterator[list[_Placed]]:
            start = positions.offset(part.start) if part else 0
            end = positions.offset(part.end) if part else len(positions.text)
            return (
                [
                    (*positions.span(start, end), _NUMBERS[kind], bits)
                    for start, end, kind, bits in it
                ]
                for it in semantic_tokens(workspace, path, start, end)
            )

        await session.analysis.indexed.wait()
        steps = await on_current_text(session, uri, begin)
        if steps is None:
            return None
        batches: list[list[_Placed]] = []
        await session.analysis.run_steps(lambda _: steps, batches.extend)
        return Json(data=_relative(sorted(token for batch in batches for token in batch)))

    @session.server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
    async def whole(params: types.SemanticTokensParams) -> Json | None:
        return await answer(params.text_document.uri, None)

    @session.server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
    async def ranged(params: types.SemanticTokensRangeParams) -> Json | None:
        return await answer(params.text_document.uri, params.range)


def _relative(tokens: list[_Placed]) -> list[int]:
    data: list[int] = []
    last_line = last_column = 0
    for line, column, *rest in tokens:
        data += line - last_line, column - (last_column if line == last_line else 0), *rest
        last_line, last_column = line, column
    return data
