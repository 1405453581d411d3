"""Resolve terms against the workspace's facts and the API, noting every name that is looked up.

Each check of a file has its own resolver. So a result never depends on which files were checked
before, and `needs` says exactly which changes elsewhere can alter it.
"""

from collections.abc import Collection, Iterable
from typing import Final

from toolgun_glua.api.model import TYPES, Entry, Param, Signature
from toolgun_glua.link.engine import PRIMITIVES, STRUCTURE, Engine
from toolgun_glua.link.index import Index, need_for
from toolgun_glua.link.spelling import Lexicon
from toolgun_glua.link.values import MISSING, UNKNOWN, Scope, Value, is_documented, union
from toolgun_glua.project.source import Source
from toolgun_glua.realms import ALL
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import RETURNS, Fact

_MAX_DEPTH: Final = 80
_MAX_DEFINITIONS: Final = 8
_MAX_TABLES: Final = 40
_SCRIPTED_TYPES: Final = {
    "%ENT": ("ENTITY", "Entity", STRUCTURE + "ENT"),
    "%SWEP": ("WEAPON", "Weapon", STRUCTURE + "SWEP"),
    "%TOOL": ("TOOL", "Tool", STRUCTURE + "TOOL"),
    "%EFFECT": ("EFFECT", "Entity"),
    "%PANEL": ("PANEL", "Panel"),
    "GM": ("GM", "SANDBOX"),
}
_STRING: Final = Value(types=("string",), sure=True)
_NUMBER: Final = Value(types=("number",), sure=True)
_GLOBALS: Final = Scope(("",), ("",), (), False)


class Resolver:
    def __init__(self, index: Index, engine: Engine) -> None:
        self.index = index
        self.engine = engine
        self.api = engine.api
        self.needs: set[str] = set()
        self._values: dict[str, Value] = {terms.UNKNOWN: UNKNOWN}
        self._scopes: dict[tuple[tuple[str, ...], tuple[str, ...]], Scope] = {}
        self._depth = 0

    def holders(self, key: str) -> list[Source]:
        self.needs.add(need_for(key))
        return self.index.holders.get(key, [])

    def facts(self, key: str) -> list[tuple[Source, Fact]]:
        self.needs.add(need_for(key))
        return self.index.facts(key)

    def children(self, owner: str) -> Collection[str]:
        self.needs.add(owner + ".")
        return self.index.children(owner)

    def lexicon(self, owner: str) -> Lexicon:
        self.needs.add(owner + ".")
        return self.index.lexicon(owner)

    def resolve(self, term: str) -> Value:
        value = self._values.get(term)
        if value is None:
            first = term[0]
            if first == '"':
                return _STRING
            if first == "=":
                return _NUMBER
            if first == "?" or self._depth > _MAX_DEPTH:
                return UNKNOWN
            # A definition that leads back to itself adds nothing but its own path.
            self._values[term] = Value((term,)) if terms.is_path(term) else UNKNOWN
            self._depth += 1
            value = self._values[term] = self._compute(term)
            self._depth -= 1
        return value

    def _compute(self, term: str) -> Value:
        owner, _, last = term.rpartition(".")
        if not owner:
            return self._root(term)
        value = self.resolve(owner)
        if last[0] != ":":
            return self.member(value, last)
        form = last[1]
        if form == "~":
            if "function" in value.types:
                # An `__index` function may give the instance any member.
                return UNKNOWN
            return Value(value.tables, value.types, sure=value.sure)
        if form == "[":
            return self._element(value)
        if form == "<":
            return self._hook_parameter(owner, value, int(last[2:]))
        if form == ">":
            argument, _, position = last[2:].partition(",")
            return self._callback_parameter(value, int(argument), int(position or 0))
        if form in "+*":
            kept = value.types in (("Vector",), ("Angle",)) or (value.types, form) == (
                ("number",),
                "+",
            )
            return Value(types=value.types, sure=value.sure) if kept else UNKNOWN
        position, _, panel = last[1:].partition('"')
        if panel and any(entry.qualified == "Panel:Add" for entry in value.entries):
            return self.resolve(terms.of_class("PANEL", panel) + terms.INSTANCE)
        return self._result(value, int(position))

    def _root(self, term: str) -> Value:
        first = term[0]
        if first == "@":
            return self.of_type(terms.unescape(term[1:]))
        if first == "$":
            found = tuple(fact.function for _, fact in self.facts(term) if fact.function)
            return Value(types=("function",), functions=found, sure=True)
        if term.startswith("%FILE "):
            return self._returned_by(terms.unescape(term[6:]).lower())
        if first in "#%" or term == "GM":
            return Value((term,), sure=True)
        return self.lookup(_GLOBALS, term, sure=True, direct=("",))

    def _returned_by(self, path: str) -> Value:
        returned = self.facts(RETURNS + terms.escape(path.rpartition("/")[2]))
        matching = [it for it in returned if f"/{it[0].place.virtual.lower()}".endswith("/" + path)]
        unique = len({source for source, _ in matching}) == 1
        return self._doubt(union([self.resolve(fact.term) for _, fact in matching if unique]))

    def of_type(self, notation: str) -> Value:
        options = self.engine.options(notation)
        types = tuple(name for name in options if name != "any" and name != "nil")
        if options == ("nil",):
            types = options
        known = all(
            name in PRIMITIVES or name.startswith("table<") or self.engine.is_type(name)
            for name in options
        )
        return Value(types=types, sure=known)

    def member(self, owner: Value, name: str) -> Value:
        if not owner.tables and not owner.types:
            return MISSING
        return self.lookup(self.scope(owner), name, sure=owner.sure, direct=owner.tables)

    def lookup(self, scope: Scope, name: str, *, sure: bool, direct: tuple[str, ...]) -> Value:
        entries = self._entries(scope, name)
        holders = self.index.holders
        self.needs.add(name)
        realms = 0
        paths = []
        defined: dict[str, None] = {}
        for table in scope.tables:
            key = f"{table}.{name}" if table else name
            if key in holders:
                for source in holders[key]:
                    for fact in () if entries and source.from_game else source.summary.facts[key]:
                        realms |= source.placement.may & fact.realms or fact.realms or ALL
                        if not (entries and self._adds_nothing(source, fact, entries)):
                            defined[fact.term] = None
                paths.append(key)
            elif table in direct:
                paths.append(key)
        if not defined and not entries:
            return Value(tuple(paths), realms=0)
        values = [
            self.resolve(term) for term in list(defined)[:_MAX_DEFINITIONS] if term != terms.NIL
        ]
        for entry in entries:
            realms |= entry.realms
            values.append(self._of_entry(entry))
        merged = union(values)
        if defined and merged.types != ("function",):
            # Any code may store something else in a field, or in an alias of its table.
            sure = sure and not merged.functions and set(defined) <= {terms.TABLE, *paths}
        else:
            sure = sure and merged.sure and len(defined) <= _MAX_DEFINITIONS
        tables = () if merged.types == ("function",) else (*paths, *merged.tables)
        return Value(
            tuple(dict.fromkeys(tables))[:_MAX_TABLES],
            merged.types,
            merged.entries,
            merged.functions,
            sure,
            realms,
            bool(defined),
        )

    def _adds_nothing(self, source: Source, fact: Fact, entries: list[Entry]) -> bool:
        if not source.place.stock:
            return False
        functions = self.resolve(fact.term).functions
        return all(is_documented(source, it, entries) for it in functions)

    def _entries(self, scope: Scope, name: str) -> list[Entry]:
        found = [entry for group in scope.libraries if (entry := self.api.get(group, name))]
        if (
            scope is _GLOBALS
            and not found
            and name[0] == "D"
            and (panel := self.api.get(TYPES, name))
        ):
            # `derma.DefineControl` keeps each control's table in a global of its name.
            found.append(
                Entry(
                    "", name, "value", panel.source, panel.realms, type=name, address=panel.address
                )
            )
        if scope.classes and (named := self.engine.class_members.get(name)):
            by_class = {entry.group[:-1]: entry for entry in named}
            lineage = self.engine.lineage
            ancestors = dict.fromkeys(it for start in scope.classes for it in lineage(start))
            found += (by_class.pop(it) for it in ancestors if it in by_class)
            found += (
                entry
                for owner, entry in by_class.items()
                if any(start in lineage(owner) for start in scope.classes)
            )
        return found

    def _of_entry(self, entry: Entry) -> Value:
        if entry.kind == "library" or entry.qualified + "." in self.api.groups():
            return Value(types=(entry.qualified + ".",), entries=(entry,), sure=True)
        if entry.kind == "value":
            typed = self.of_type(entry.type)
            # NULL stands in for any object that is not there yet.
            sure = typed.sure and entry.name != "NULL"
            return Value(types=typed.types, entries=(entry,), sure=sure)
        return Value(types=("function",), entries=(entry,), sure=True)

    def scope(self, value: Value) -> Scope:
        key = value.tables, value.types
        if key not in self._scopes:
            self._scopes[key] = Scope(value.tables, (), (), True)
            self._scopes[key] = self._build_scope(list(value.tables), list(value.types))
        return self._scopes[key]

    def _build_scope(self, tables: list[str], types: list[str]) -> Scope:
        """Both lists grow while they are read, until every base has been followed."""
        libraries: list[str] = []
        classes: list[str] = []
        partial = False
        done_tables = done_types = 0
        while (done_tables < len(tables) or done_types < len(types)) and done_tables < _MAX_TABLES:
            if done_tables < len(tables):
                for base in self._bases(tables[done_tables]):
                    partial |= not base.types and (not base.tables or not base.realms)
                    _extend(tables, base.tables)
                    _extend(types, base.types)
                done_tables += 1
                continue
            name = types[done_types]
            done_types += 1
            if name == "string":
                libraries.append("string.")
                _extend(tables, ["string"])
            elif name.endswith("."):
                libraries.append(name)
                _extend(tables, [name[:-1]])
            elif name.startswith(STRUCTURE):
                libraries.append(name + ":")
            elif name not in PRIMITIVES and "<" not in name:
                if self.engine.is_type(name):
                    classes.append(name)
                _extend(tables, (terms.of_class("META", it) for it in self.engine.lineage(name)))
        # `Panel` as a mere ancestor must not bring in the methods of every other panel.
        narrowest = [
            name
            for name in classes
            if not any(
                other != name and name in self.engine.lineage(other) and not other.isupper()
                for other in classes
            )
        ]
        partial |= done_tables < len(tables)
        return Scope(tuple(tables), tuple(libraries), tuple(narrowest), partial)

    def _bases(self, table: str) -> list[Value]:
        bases = [self.resolve(fact.term) for _, fact in self.facts(f"{table}.{terms.BASE}")]
        kind, _, name = table.partition(" ")
        if "." in table or (kind not in _SCRIPTED_TYPES and kind != "%META"):
            return bases
        name = terms.unescape(name)
        if kind == "%META" or (kind == "%PANEL" and self.engine.is_type(name)):
            bases.append(Value(types=(name,)))
        elif kind != "%PANEL" or not bases:
            # The stock bases, and those of other addons, have members that nothing here lists.
            bases.append(UNKNOWN)
        if kind in ("%ENT", "%SWEP"):
            for _, fact in self.facts(f"{table}.Base"):
                if base := terms.literal(fact.term):
                    bases.append(Value((terms.of_class(kind[1:], base),)))
        if kind != "%META":
            bases.append(Value(types=_SCRIPTED_TYPES[kind]))
        return bases

    def _result(self, callee: Value, position: int) -> Value:
        values = []
        for entry in callee.entries:
            values += [
                self.of_type(it.returns[position - 1]) if position <= len(it.returns) else UNKNOWN
                for it in entry.signatures
            ] or [UNKNOWN]
        for function in callee.functions:
            options = function.returns[position - 1] if position <= len(function.returns) else ()
            values += (self.resolve(term) for term in options if term != terms.NIL)
        result = union(values)
        return result if callee.sure and not callee.functions else self._doubt(result)

    @staticmethod
    def _doubt(value: Value) -> Value:
        return Value(value.tables, value.types, value.entries, value.functions)

    def _element(self, listed: Value) -> Value:
        values = [
            self.of_type(name[6:-1].rpartition(",")[2]) if name.startswith("table<") else UNKNOWN
            for name in listed.types
        ]
        return union(values) if listed.sure else self._doubt(union(values))

    def _hook_parameter(self, member: str, hook: Value, position: int) -> Value:
        if not hook.entries or hook.entries[0].kind not in ("hook", "method"):
            return UNKNOWN
        if position == 0:
            return self.resolve(member.rpartition(".")[0])
        return self._parameter(hook.entries[0].signatures, position, hook.entries[0].kind == "hook")

    def _callback_parameter(self, callee: Value, argument: int, position: int) -> Value:
        callbacks = [
            param.callback
            for entry in callee.entries[:1]
            for signature in entry.signatures
            if (param := _param_at(signature, argument)) and param.callback
        ]
        return self._parameter(callbacks, position, callee.sure)

    def _parameter(self, signatures: Iterable[Signature], position: int, sure: bool) -> Value:
        params = (_param_at(signature, position) for signature in signatures)
        value = union([self.of_type(param.type) for param in params if param])
        return value if sure else self._doubt(value)


def _param_at(signature: Signature, position: int) -> Param | None:
    return signature.params[position - 1] if 0 < position <= len(signature.params) else None


def _extend(items: list[str], more: Iterable[str]) -> None:
    items += [item for item in dict.fromkeys(more) if item not in items]
