"""Follow `include`, `AddCSLuaFile` and `require` from the game's entry points to every file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from toolgun_glua.project.source import Placement, Source
from toolgun_glua.realms import ALL, CLIENT, MENU, SERVER, SHARED, Realms
from toolgun_glua.summary.model import Load

_Edge = tuple[Source, Load]


class LoadGraph:
    NEED = "!loads"
    """What a check needs when it asks which files exist or how they are loaded."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = sorted(sources, key=lambda source: source.key)
        self._by_virtual: defaultdict[str, list[Source]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Source]] = defaultdict(list)
        for source in self.sources:
            self._by_virtual[source.place.virtual.lower()].append(source)
            self._by_name[source.place.identity.name].append(source)

    def targets(self, source: Source, load: Load) -> Sequence[Source]:
        """The files that a load with a fixed path names."""
        if not load.pattern:
            return [source]
        if "*" in load.pattern:
            return []
        if load.how == "mention":
            tail = "/" + posixpath.normpath(load.pattern.lower()).lstrip("./")
            named = self._by_name.get(tail.rpartition("/")[2], [])
            near = self.find(source, load.pattern)
            return near or [it for it in named if f"/{it.place.virtual.lower()}".endswith(tail)]
        if load.how == "require":
            return self._by_virtual.get(f"includes/modules/{load.pattern.lower()}.lua", [])
        return self.find(source, load.pattern)

    def find(self, source: Source, path: str) -> Sequence[Source]:
        """Resolve as `include` does: beside the file first, then from the Lua root."""
        for folder in (posixpath.dirname(source.place.virtual), ""):
            virtual = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/"))).lower()
            if found := self._by_virtual.get(virtual):
                return [it for it in found if it.place.root == source.place.root] or found
        return []

    def placements(self) -> dict[Source, Placement]:
        edges: dict[Source, list[_Edge]] = {}
        sent = {source for source in self.sources if source.place.sent}
        mentioned: set[Source] = set()
        for source in self.sources:
            edges[source] = []
            for load in source.summary.loads:
                targets = self.targets(source, load)
                if load.how == "mention":
                    mentioned.update(targets)
                elif load.how == "AddCSLuaFile":
                    sent.update(targets)
                else:
                    edges[source] += ((target, load) for target in targets)

        flow = _Flow(edges)
        for source in self.sources:
            if realms := source.place.entry or self._fallback_entry(source):
                # A client cannot run an entity or a weapon that was never sent to it.
                unsent = realms == SHARED and source not in sent
                flow.spread(source, realms, SERVER if unsent else realms)
        loaded = set(flow.may)
        # The rest is loaded by code that computes the path, so names are the best evidence.
        for source in self.sources:
            convention = source.place.convention
            if source not in loaded and convention:
                flow.spread(source, convention, convention)
        known = set(flow.may)
        by_convention = known - loaded
        for source in self.sources:
            convention = source.place.convention
            if source not in known:
                flow.spread(source, ALL, 0, avoiding=by_convention)
            elif flow.may[source] == MENU:
                continue
            elif source in mentioned and not source.place.entry:
                flow.spread(source, convention or SHARED, 0)
            elif convention != SERVER and source in sent:
                flow.spread(source, CLIENT, 0)
            elif convention == SHARED:
                flow.spread(source, SHARED, 0)
        return {
            source: Placement(
                flow.may[source],
                flow.must.get(source, 0),
                source in known,
                source in loaded,
                source in sent,
            )
            for source in self.sources
        }

    def _fallback_entry(self, source: Source) -> Realms:
        """A scripted class's `shared.lua` stands in for a missing `init.lua` or `cl_init.lua`."""
        virtual = source.place.virtual.lower()
        if not source.place.root or not re.fullmatch(
            r"(entities|weapons)/[^/]+/shared\.lua", virtual
        ):
            return (
                MENU if virtual.startswith("menu/") and "menu/menu.lua" in self._by_virtual else 0
            )
        folder = virtual.removesuffix("shared.lua")
        halves = {"init.lua": SERVER, "cl_init.lua": CLIENT}
        return sum(realm for name, realm in halves.items() if folder + name not in self._by_virtual)


class _Flow:
    def __init__(self, edges: dict[Source, list[_Edge]]) -> None:
        self.edges = edges
        self.may: dict[Source, Realms] = {}
        self.must: dict[Source, Realms] = {}

    def spread(
        self, start: Source, may: Realms, must: Realms, avoiding: Container[Source] = ()
    ) -> None:
        pending = [(start, may, must)]
        while pending:
            source, may, must = pending.pop()
            before = self.may.get(source, 0), self.must.get(source, 0)
            if may and (before[0] | may, before[1] | must) != before:
                self.may[source], self.must[source] = before[0] | may, before[1] | must
                pending += (
                    (target, may & load.realms, must & load.realms if load.certain else 0)
                    for target, load in self.edges[source]
                    if target not in avoiding
                )
