"""LSP positions, which count in the units that the editor chose, and offsets into a text."""

from functools import cached_property
from itertools import accumulate

from lsprotocol import types
from msgspec import Struct

from toolgun_glua.text import LineIndex
from toolgun_lsp.edits import CODECS, column_of

_MARK_EVERY = 512


class Point(Struct, gc=False):
    """These three are lsprotocol's types without their checks, for results that hold many."""

    line: int
    character: int


class Range(Struct, gc=False):
    start: Point
    end: Point


class Location(Struct, gc=False):
    uri: str
    range: Range


class Positions:
    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._encoding = encoding
        self._codec, self._unit_bytes = CODECS[encoding]

    @cached_property
    def _lines(self) -> LineIndex:
        return LineIndex(self.text)

    @cached_property
    def _one_unit_each(self) -> bool:
        return self.text.isascii() or self._units(self.text) == len(self.text)

    def offset(self, position: types.Position) -> int:
        column = position.character
        if not self._one_unit_each and position.line < len(self._lines.starts):
            column = column_of(self._lines.line(position.line), column, self._encoding)
        return self._lines.offset(position.line, column)

    def position(self, offset: int) -> types.Position:
        line, column, _ = self.span(offset, offset)
        return types.Position(line, column)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def plain_range(self, start: int, end: int) -> Range:
        return Range(Point(*self.span(start, start)[:2]), Point(*self.span(end, end)[:2]))

    def span(self, start: int, end: int) -> tuple[int, int, int]:
        """The line, column and length of a part of one line."""
        line, column = self._lines.position(start)
        if self._one_unit_each:
            return line, column, end - start
        first = self._units_before(start)
        return line, first - self._units_before(start - column), self._units_before(end) - first

    def _units_before(self, offset: int) -> int:
        """Counted from the nearest mark, so that many places in one long line stay cheap."""
        mark = min(offset, len(self.text)) // _MARK_EVERY
        return self._marks[mark] + self._units(self.text[mark * _MARK_EVERY : offset])

    @cached_property
    def _marks(self) -> list[int]:
        starts = range(0, len(self.text), _MARK_EVERY)
        return [0, *accumulate(self._units(self.text[it : it + _MARK_EVERY]) for it in starts)]

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "replace")) // self._unit_bytes
