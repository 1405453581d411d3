"""Where a name is written as a global or a member, whoever owns it.

A file's uses are listed by name in idle time, and the list is dropped when the file changes. A file
that has no list is searched for the one name, with the same result.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Final, TypeAlias

import msgspec

from toolgun_glua.project.source import Source
from toolgun_glua.queries.reader import Reader, Role, Site
from toolgun_glua.queries.registered import inside_quotes
from toolgun_glua.summary import model, terms
from toolgun_glua.summary.build import body_of
from toolgun_glua.summary.model import NAMED, Body, Context, Mentions
from toolgun_glua.text import LineIndex
from toolgun_glua.workspace import Workspace

_Row: TypeAlias = tuple[int, int, Role, Context, bool, bool, int, int]
"""A `Site` without its source."""

_ROLES: Final[dict[int, Role]] = {
    model.CALLED: "call",
    model.CALLED_AS_METHOD: "call",
    model.WRITTEN: "define",
}
_HANDED_ON: Final = frozenset((model.VALUE, model.RECEIVER, model.INDEXED))
_ROWS: Final = msgspec.msgpack.Decoder(dict[str, list[_Row]])
_TERMS: Final = msgspec.msgpack.Decoder(dict[str, msgspec.Raw])
_LONG_LINE: Final = 1000
_WORD: Final = re.compile(r"\w+")
_CALLEE: Final = re.compile(r"(?<![.:\w])[.:\w]++(?=\()")
_FIELD: Final = re.compile(r"---\s?@field\s+(\w+)(?:\s+(\w+))?")


class _Listed(msgspec.Struct, gc=False):
    by_name: dict[str, bytes]
    """The rows of each term, encoded, as that takes a fifth of the memory."""
    unexplained: str
    """Between spaces: the words that look like a call but are no use, and those in broken code."""


def prepare(workspace: Workspace) -> Iterator[None]:
    """List the files that have changed, yielding after each."""
    listed = workspace.all_derived(_list)
    for source in workspace.sources():
        # A file may be removed while this waits, which empties its summary.
        if source not in listed and not source.from_game and source.summary.body:
            workspace.derived(source, _list)
            yield


def of_name(
    reader: Reader, name: str, sources: Sequence[Source] | None = None
) -> dict[str, list[Site]]:
    """By term. Without `sources`, in all files but the game's."""
    found: dict[str, list[Site]] = {}
    listed = reader.workspace.all_derived(_list) if sources is None else {}
    for source in reader.own_sources() if sources is None else sources:
        known = listed.get(source)
        if name in known.by_name if known else _may_use(source, name):
            reader.workspace.pause()
            for term, sites in in_file(reader, source, name).items():
                found.setdefault(term, []).extend(sites)
    return found


def in_file(reader: Reader, source: Source, name: str) -> dict[str, list[Site]]:
    """By term."""
    reader.confirm(source)
    if known := reader.workspace.if_derived(source, _list):
        rows = _ROWS.decode(known.by_name[name]) if name in known.by_name else {}
    else:
        rows, mentions = {}, reader.mentions(source, name)
        placer = _Placer(reader.text(source), None, lambda: reader.body(source))
        for term, uses in _terms(mentions, name):
            if terms.last_name(term) == name:
                rows.setdefault(term, []).extend(placer.rows(name, uses))
    return {term: [Site(source, *row) for row in found] for term, found in rows.items()}


def terms_of_names(workspace: Workspace, source: Source) -> Iterator[frozenset[str]]:
    """For each name in a listed file, the terms with which the listed files use it."""
    listed = workspace.all_derived(_list)
    for name in listed[source].by_name if source in listed else ():
        encoded = (it.by_name[name] for it in listed.values() if name in it.by_name)
        yield frozenset(chain.from_iterable(map(_TERMS.decode, encoded)))


def with_unexplained(reader: Reader, names: Collection[str]) -> list[Source]:
    """At least the files that seem to call a name without using it, or have it in broken code."""
    are_words = all(name.isascii() and _WORD.fullmatch(name) for name in names)
    listed = reader.workspace.all_derived(_list) if are_words else {}
    for needle in (f" {name} " for name in names):
        listed = {source: it for source, it in listed.items() if needle not in it.unexplained}
    return [it for it in reader.own_sources() if it not in listed]


def _may_use(source: Source, name: str) -> bool:
    """In the encoded body, a term that ends in the name is followed by the head of a list."""
    encoded, body = name.encode(errors="replace"), source.summary.body
    first = body.find(encoded)
    head = rb"[\x90-\x9f\xdc\xdd]"
    return first >= 0 and bool(re.compile(re.escape(encoded) + head).search(body, first))


def _terms(
    mentions: Mentions, ending: str = ""
) -> Iterator[tuple[str, Iterable[tuple[int, Context, int]]]]:
    for listed in (mentions.reads, mentions.unlisted):
        yield from ((it, model.sites(listed[it])) for it in listed if it.endswith(ending))
    for term in [it for it in mentions.writes if it.endswith(ending) and not it.startswith(NAMED)]:
        flat = mentions.writes[term]
        yield term, zip(flat[::2], flat[1::2], [model.WRITTEN] * len(flat), strict=False)


def _list(workspace: Workspace, source: Source) -> _Listed:
    text = workspace.text(source.path)
    body = body_of(source.summary)
    workspace.pause()
    placer = _Placer(text, LineIndex(text), lambda: body)
    by_name: dict[str, dict[str, list[_Row]]] = {}
    explained: set[int] = set()
    for term, uses in _terms(body):
        workspace.pause()
        name = sys.intern(terms.last_name(term))
        rows = placer.rows(name, uses)
        by_name.setdefault(name, {}).setdefault(term, []).extend(rows)
        explained.update(row[1] for row in rows if row[1] - row[0] == len(name))
    words = {it for start, end in body.damaged for it in _WORD.findall(text, start, end)}
    for callee in _CALLEE.finditer(text):
        workspace.pause()
        words.update(
            it[0] for it in _WORD.finditer(text, *callee.span()) if it.end() not in explained
        )
    encoded = {name: msgspec.msgpack.encode(rows) for name, rows in by_name.items()}
    return _Listed(encoded, f" {' '.join(filter(str.isascii, words))} ")


class _Placer:
    def __init__(self, text: str, lines: LineIndex | None, body: Callable[[], Body]) -> None:
        self._text, self._lines, self._body = text, lines, body

    def rows(self, name: str, uses: Iterable[tuple[int, Context, int]]) -> list[_Row]:
        text, lines, rows = self._text, self._lines, list[_Row]()
        for at, context, use in uses:
            start, end = (
                (at, at + len(name)) if text.startswith(name, at) else self._span(name, at, use)
            )
            line, column = lines.position(start) if lines else (-1, 0)
            if not text.isascii() and (
                column > _LONG_LINE or not text[start - column : end].isascii()
            ):
                line = -1
            role = _ROLES.get(use, "read")
            rows.append((start, end, role, context, True, use in _HANDED_ON, line, column))
        return rows

    def _span(self, name: str, at: int, use: int) -> tuple[int, int]:
        """The summary places a quoted key at its quote, and a generated member at its call."""
        text = self._text
        if text.startswith(('"' + name, "'" + name), at):
            return at + 1, at + 1 + len(name)
        if (field := _FIELD.match(text, at)) and name in field.groups():
            return field.span(1 + field.groups().index(name))
        if use != model.WRITTEN or name in (terms.BASE, terms.ANY_KEY):
            return at, at
        spelled = [
            (call.start, call.span(number if term[1:] == name else _last(call.args, term)))
            for calls in self._body().calls.values()
            for call in calls
            if at <= call.start < at + 200
            for number, term in enumerate(call.args)
            if term[0] == '"' and name in (term[1:], f"Get{term[1:]}", f"Set{term[1:]}")
        ]
        return inside_quotes(text, *min(spelled)[1]) if spelled else (at, at)


def _last(items: list[str], item: str) -> int:
    return len(items) - 1 - items[::-1].index(item)
