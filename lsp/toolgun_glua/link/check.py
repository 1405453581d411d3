"""One file under examination: its summary joined with the workspace, as the rules see it."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from toolgun_glua.link.engine import Engine
from toolgun_glua.link.index import Index
from toolgun_glua.link.resolver import Resolver
from toolgun_glua.link.values import Value
from toolgun_glua.project.loading import LoadGraph
from toolgun_glua.project.source import Source
from toolgun_glua.realms import ALL, Realms
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import (
    FUNCTION_SHIFT,
    NAMED,
    TESTS,
    Body,
    CallSite,
    Context,
    Fact,
)

_RUN_WHERE_REGISTERED = ("net.Receive.:>2", "timer.Simple.:>2", "timer.Create.:>4")


class Check(Resolver):
    def __init__(
        self, source: Source, body: Body, index: Index, engine: Engine, graph: LoadGraph
    ) -> None:
        super().__init__(index, engine)
        self.source = source
        self.body = body
        self._graph = graph
        self._function_realms = {0: (source.placement.may, source.placement.must)}

    @property
    def graph(self) -> LoadGraph:
        self.needs.add(LoadGraph.NEED)
        return self._graph

    def realms(self, context: Context) -> tuple[Realms, Realms]:
        """The realms in which code at this place may run, and those in which its function does."""
        number = context >> FUNCTION_SHIFT
        if number not in self._function_realms:
            function = self.body.functions[number]
            may, must = self.realms(function.context)
            hook = self.hook_realms(function.attachment)
            if hook & may:
                may, must = may & hook, must & hook
            elif function.attachment not in _RUN_WHERE_REGISTERED:
                must = 0
            self._function_realms[number] = may, must
        may, must = self._function_realms[number]
        return may & context & ALL, must & context & ALL

    def hook_realms(self, attachment: str) -> Realms:
        """Where the engine calls the hook that a function implements. 0 if it is no known hook."""
        if not attachment or ".:>" in attachment:
            return 0
        hooks = [entry for entry in self.resolve(attachment).entries if entry.kind == "hook"]
        return hooks[0].realms if hooks else 0

    @cached_property
    def reads(self) -> list[tuple[str, Value, list[int]]]:
        """Each global and member that the file reads, what it is, and its sites."""
        resolve = self.resolve
        return [(term, resolve(term), flat) for term, flat in self.body.reads.items()]

    @cached_property
    def calls(self) -> list[tuple[str, Value, list[CallSite]]]:
        resolve = self.resolve
        return [(term, resolve(term), found) for term, found in self.body.calls.items()]

    def calls_to(self, qualified: str) -> Iterator[CallSite]:
        """Calls of an API function such as `net.Start`, under whatever alias."""
        yield from self._calls_by_entry.get(qualified, ())

    @cached_property
    def _calls_by_entry(self) -> Mapping[str, list[CallSite]]:
        found: dict[str, list[CallSite]] = {}
        for term, callee, calls in self.calls:
            name = callee.entries[0].qualified if callee.entries else term
            found.setdefault(name, []).extend(calls)
        return found

    def tested(self, term: str) -> bool:
        """Whether any code in the workspace tests for a global or member of this name."""
        is_member = "." in term
        return any(
            bool(fact.owner) == is_member for _, fact in self.facts(TESTS + terms.last_name(term))
        )

    def namesakes(self, name: str) -> list[tuple[Source, Fact]]:
        """Every definition of a member of this name, on any owner."""
        return self.facts(NAMED + name)

    def possible_definitions(self, term: str) -> Iterator[tuple[Source, Fact]]:
        """Definitions that may reach this member through an alias or an unknown owner."""
        owner_term, _, name = term.rpartition(".")
        if not owner_term:
            return
        owner = self.resolve(owner_term)
        scope = self.scope(owner)
        plain = bool(owner.tables) and owner.sure and terms.is_path(owner_term)
        is_object = not plain or bool(scope.classes)
        for source, fact in self.namesakes(name):
            other = self.resolve(fact.owner)
            if fact.owner == terms.TABLE:
                possible = not plain or scope.partial
            elif is_object or not other.sure:
                possible = True
            else:
                possible = not set(self.scope(other).tables).isdisjoint(scope.tables)
            if possible:
                yield source, fact

    def locals_at(self, offset: int) -> list[str]:
        return [it.name for it in self.body.locals if it.visible_from <= offset <= it.visible_to]
