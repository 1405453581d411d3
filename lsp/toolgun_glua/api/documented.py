"""The API as it is written down: the wiki over the built-in table."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from toolgun_glua.api.builtin import CORRECTS_ARGUMENTS, CORRECTS_REALMS, BuiltinTable
from toolgun_glua.api.model import TYPES, Entry, Layer


class Documented:
    def __init__(self, table: BuiltinTable, wiki: Layer | None) -> None:
        self.table = table
        self.wiki = Layer({}, complete=False) if wiki is None else wiki
        self.groups = frozenset((*table.groups(), *self.wiki.encoded))

    def names(self, group: str) -> list[str]:
        return [*self.table.group(group).entries, *self.wiki.members(group)]

    def marks(self, group: str, name: str) -> Collection[str]:
        return self.table.group(group).marks.get(name, ())

    def get(self, group: str, name: str) -> Entry | None:
        ours = self.table.group(group).entries.get(name)
        theirs = self.wiki.members(group).get(name)
        if ours is None or theirs is None:
            return ours or theirs
        return _merge(ours, theirs, self.marks(group, name))

    def parent(self, type_name: str) -> str:
        entry = self.get(TYPES, type_name)
        if entry is None or entry.kind not in ("class", "panel"):
            return ""
        return "" if entry.type == type_name else entry.type

    def lineage(self, type_name: str) -> Iterator[str]:
        """The type and then its ancestors. Anyone can edit the wiki, so they may form a loop."""
        seen = set()
        while type_name and type_name not in seen:
            seen.add(type_name)
            yield type_name
            type_name = self.parent(type_name)


def _merge(ours: Entry, theirs: Entry, marks: Collection[str]) -> Entry:
    if ours.kind == "library":
        # The wiki states no realm for a library, and knows only some of its members.
        return replace(
            theirs,
            kind="library",
            realms=ours.realms | theirs.realms if theirs.summary else ours.realms,
            summary=theirs.summary or ours.summary,
        )
    if not theirs.signatures and (ours.signatures or not theirs.summary):
        parent = theirs.type if ours.group == TYPES else ""
        return replace(ours, address=theirs.address, type=parent or ours.type)
    merged = theirs
    if not theirs.type and ours.type and not theirs.signatures:
        merged = replace(merged, type=ours.type)
    if CORRECTS_REALMS in marks:
        merged = replace(merged, realms=ours.realms, source="built-in")
    if CORRECTS_ARGUMENTS in marks:
        # An argument that the game has gained since the correction was written is kept.
        longest = max(len(signature.params) for signature in ours.signatures)
        newer = tuple(each for each in theirs.signatures if len(each.params) > longest)
        merged = replace(merged, signatures=ours.signatures + newer, source="built-in")
    return merged
