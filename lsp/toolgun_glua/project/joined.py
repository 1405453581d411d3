"""The summaries of all files, joined, and the bookkeeping of which findings a change outdates.

A file is checked again only if its last check looked up a name whose facts have changed since.
"""

from collections.abc import Iterable
from typing import Final

from toolgun_glua.link.index import Index
from toolgun_glua.project.loading import LoadGraph
from toolgun_glua.project.source import Source
from toolgun_glua.summary.model import Summary

_MANY_CHANGES: Final = 400
"""Above this many changed names, checking every file is quicker than finding which to check."""
NOTHING: Final = Summary({}, [], b"")
"""The summary of a file that has not been read."""


class Joined:
    def __init__(self, sources: Iterable[Source] = (), conditions: str = "") -> None:
        """`conditions` names whatever else the sources' findings depend on."""
        self.sources = {source.key: source for source in sources}
        self.conditions = conditions
        self._index: Index | None = None
        self._graph: LoadGraph | None = None
        self._touched: set[str] = set()

    @property
    def index(self) -> Index:
        if self._index is None:
            self._index = Index()
            self._index.add_all(self.sources.values())
        return self._index

    def add(self, source: Source) -> None:
        self.sources[source.key] = source
        self._loads_changed()

    def remove(self, source: Source) -> None:
        self.replace(source, NOTHING)
        del self.sources[source.key]
        self._loads_changed()

    def replace(self, source: Source, summary: Summary) -> None:
        # Until there are findings to outdate, the index is not worth keeping up.
        if self._index or self.conditions:
            self._touched |= self.index.replace(source, source.summary.facts, summary.facts)
        if summary.loads != source.summary.loads:
            self._loads_changed()
        source.summary, source.checked = summary, None

    def set_game(self, sources: Iterable[Source]) -> None:
        """Swap the game's files. The caller accounts for them in the conditions."""
        self.sources = {key: it for key, it in self.sources.items() if not it.from_game}
        self.sources.update((source.key, source) for source in sources)
        self._index = self._graph = None

    def settle(self, conditions: str) -> LoadGraph:
        """Work out what the changes since the last call mean for the other files."""
        if self._graph is None:
            self._graph = LoadGraph(self.sources.values())
        if LoadGraph.NEED in self._touched:
            for source, placement in self._graph.placements().items():
                if placement != source.placement and not source.from_game:
                    source.placement, source.checked = placement, None
                    if conditions == self.conditions:
                        self._touched.update(self.index.needs_of(source))
        if conditions != self.conditions or len(self._touched) > _MANY_CHANGES:
            self.conditions = conditions
            for source in self.sources.values():
                source.checked = None
        elif self._touched:
            marks = [f"\n{name}\n" for name in self._touched]
            for source in self.sources.values():
                if source.checked and any(map(source.checked.needs.__contains__, marks)):
                    source.checked = None
        self._touched.clear()
        return self._graph

    def _loads_changed(self) -> None:
        self._graph = None
        self._touched.add(LoadGraph.NEED)
