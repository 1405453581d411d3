"""Every file's facts, by key, kept up to date one file at a time."""

from bisect import insort
from collections.abc import Collection
from operator import attrgetter

from toolgun_glua.project.source import Source
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import Fact

_BY_KEY = attrgetter("key")


def need_for(key: str) -> str:
    """The name under which a check records that it looked up a key.

    Going by the last name keeps those records small, and errs on the side of checking again.
    """
    name = terms.last_name(key)
    return key if key[0] == "!" or name in (terms.BASE, terms.ANY_KEY) else name


class Index:
    def __init__(self) -> None:
        self.holders: dict[str, list[Source]] = {}
        """The files with facts under each key, in a fixed order."""
        self._children: dict[str, set[str]] | None = None

    def replace(
        self, source: Source, old: dict[str, list[Fact]], new: dict[str, list[Fact]]
    ) -> set[str]:
        """Swap one file's facts, and return the needs that this touches."""
        touched = {need_for(key) for key, facts in new.items() if old.get(key) != facts}
        gone = old.keys() - new.keys()
        touched.update(map(need_for, gone))
        for key in gone:
            self.holders[key].remove(source)
            if not self.holders[key]:
                del self.holders[key]
                touched.add(self._relist(key))
        for key in new.keys() - old.keys():
            if key in self.holders:
                insort(self.holders[key], source, key=_BY_KEY)
            else:
                self.holders[key] = [source]
                touched.add(self._relist(key))
        return touched

    def add_all(self, sources: Collection[Source]) -> None:
        """Fill an empty index. Much quicker than replacing file by file."""
        holders = self.holders
        self._children = None
        for source in sorted(sources, key=_BY_KEY):
            for key in source.summary.facts:
                if key in holders:
                    holders[key].append(source)
                else:
                    holders[key] = [source]

    def needs_of(self, source: Source) -> set[str]:
        return set(map(need_for, source.summary.facts))

    def _relist(self, key: str) -> str:
        owner, _, name = key.rpartition(".")
        if self._children is not None:
            self._children.setdefault(owner, set()).symmetric_difference_update((name,))
        return owner + "."

    def children(self, owner: str) -> Collection[str]:
        """The last names of the keys directly under `owner`."""
        if self._children is None:
            self._children = {}
            for key in self.holders:
                above, _, name = key.rpartition(".")
                self._children.setdefault(above, set()).add(name)
        return self._children.get(owner, ())
