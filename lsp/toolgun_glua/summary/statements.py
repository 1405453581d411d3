"""The walk over statements: the flow of realms and of locals' terms, and what is defined."""

from typing import Final

from toolgun_glua.realms import ALL, Realms
from toolgun_glua.summary import annotations, conditions, terms
from toolgun_glua.summary.annotations import Annotation
from toolgun_glua.summary.model import (
    CONDITIONAL,
    FUNCTION_SHIFT,
    INDEXED,
    OWNER,
    FunctionInfo,
    FunctionSite,
    Identity,
)
from toolgun_glua.summary.terms import UNKNOWN, step
from toolgun_glua.summary.walker import ExpressionWalker
from toolgun_glua.syntax.lexer import NAME
from toolgun_glua.syntax.tree import (
    Assign,
    Call,
    Do,
    Field,
    For,
    Function,
    If,
    Index,
    Jump,
    Label,
    Local,
    LocalAssign,
    Name,
    Node,
    Repeat,
    Return,
    Table,
    Tree,
    While,
)

_PAIRS: Final = frozenset(
    f"{name}.:1" for name in ("pairs", "ipairs", "SortedPairs", "RandomPairs", "SortedPairsByValue")
)
_ITERATORS: Final = {"player.Iterator.:1": "@Player", "ents.Iterator.:1": "@Entity"}
_PLAIN: Final = Annotation()
_MAX_ALTERNATIVES: Final = 4


class Walker(ExpressionWalker):
    def __init__(self, tree: Tree, identity: Identity) -> None:
        super().__init__(tree, identity)
        self.returned: list[list[str]] = []
        """The results of each `return` in the current function."""
        self.annotations = annotations.collect(tree.tokens, self)
        self._annotation = _PLAIN

    def block(self, body: list[Node]) -> Realms:
        """Walk a block, and return the realms in which its end is reached."""
        entry, mark = self.context, len(self.changed)
        reached = True
        for node in body:
            if type(node) is Call:
                reached = self._call_statement(node)
            elif type(node) is Assign:
                self._assign(node)
            elif type(node) is If:
                self._if(node)
            elif type(node) is LocalAssign:
                self._local(node)
            elif type(node) is Return:
                self.returned.append([self.expression(value) for value in node.values])
                reached = False
            elif type(node) is Jump:
                reached = False
            elif type(node) is Label:
                self.context, reached = entry | CONDITIONAL, True
                self.restore(mark)
            else:
                self._rarer_statement(node)
        realms = self.context & ALL if reached else 0
        self.context = entry
        if len(self.changed) > mark:
            self.restore(mark)
        return realms

    def _call_statement(self, node: Call) -> bool:
        """Return whether the next statement can be reached."""
        term = self.call(node)
        if type(node.callee) is Name and node.callee.term == "assert":
            self.assume(conditions.REALM_TESTS.get(term, conditions.NEUTRAL), True)
        return term != "error.:1"

    def _rarer_statement(self, node: Node) -> None:
        outer, mark = self.context, len(self.changed)
        if type(node) is For:
            self._loop_variables(node)
            self.context |= CONDITIONAL
            self.block(node.body)
        elif type(node) is While:
            self.assume(self.condition(node.condition), True)
            self.block(node.body)
        elif type(node) is Repeat:
            self.block(node.body)
            self.condition(node.condition)
        elif type(node) is Do:
            outer &= ~ALL | self.block(node.body)
        else:
            self.expression(node)
        self.context = outer
        self.restore(mark)

    def _loop_variables(self, node: For) -> None:
        source, *rest = node.values
        first = self.expression(source) if node.numeric else self.operand(source, "in")
        values = [first, *map(self.expression, rest)]
        found = [terms.NUMBER] if node.numeric else []
        if values[0] in _ITERATORS:
            found = [terms.NUMBER, _ITERATORS[values[0]]]
        elif values[0] in _PAIRS and type(source) is Call and source.args:
            listed = source.args[0]
            if type(listed) is Name or type(listed) is Field or type(listed) is Call:
                key = terms.NUMBER if values[0] == "ipairs.:1" else UNKNOWN
                found = [key, step(listed.term, terms.ELEMENT)]
        for local, term in zip(node.locals, found, strict=False):
            _bind(local, term)

    def _if(self, node: If) -> None:
        entry, mark = self.context, len(self.changed)
        onward = 0
        exits = 0
        for branch in node.branches:
            if branch.condition is None:
                reached = self.block(branch.body)
                onward |= reached
                break
            outcome = self.condition(branch.condition)
            before, inner = self.context, len(self.changed)
            self.assume(outcome, True)
            reached = self.block(branch.body)
            self.restore(inner)
            self.context = before
            self.assume(outcome, False)
            onward |= reached
            exits += not reached
        else:
            onward |= self.context & ALL
            if exits == len(node.branches):
                # Early exits: what they ruled out stays ruled out.
                return
        self.context = entry & (~ALL | onward) | (self.context & CONDITIONAL if exits else 0)
        self.restore(mark)

    def _local(self, node: LocalAssign) -> None:
        self._annotation = annotation = self.annotations.get(node.start, _PLAIN)
        names, values = node.locals, node.values
        found: list[str] = []
        for value in values:
            if len(found) < len(names):
                found.append(self._local_value(value, names[len(found)]))
            else:
                found.append(self.expression(value))
        if len(found) < len(names):
            found += _further_results(values, found, len(names))
        if annotation is not _PLAIN and found:
            found[0] = self._annotated(annotation, found[0], found[0])
            self._annotation = _PLAIN
        for index, local in enumerate(names):
            _bind(local, found[index])

    def _annotated(self, annotation: Annotation, target: str, term: str) -> str:
        if annotation.declares:
            self.inherit(annotation.declares, target)
            self.inherit(target, annotation.declares)
        typed = annotation.type and not terms.is_path(term) and term[0] != "$"
        return terms.of_type(annotation.type) if typed else term

    def _local_value(self, node: Node, local: Local) -> str:
        if type(node) is Table:
            path = self.fresh("#", local.name)
            self.table(node, path)
            self.note(path, terms.TABLE)
            if local.name == "PANEL":
                self.inherit(path, terms.of_class("PANEL", "?"))
            return path
        if type(node) is Function:
            # Bound first, so that a recursive call is known.
            node.term = self.fresh("$", local.name)
            if not local.assignments:
                local.term = node.term
            return self.function(node, local.name)
        return self.expression(node)

    def _assign(self, node: Assign) -> None:
        self._annotation = annotation = self.annotations.get(node.start, _PLAIN)
        values = node.values
        places = []
        for target in node.targets:
            places.append(self._place(target))
        found: list[str] = []
        for value in values:
            place = places[len(found)] if len(found) < len(places) else None
            if place is None:
                found.append(self.expression(value))
            elif isinstance(place, Local):
                found.append(self._local_value(value, place))
            else:
                found.append(self.value(value, place[0], place[1]))
        if len(found) < len(places):
            found += _further_results(values, found, len(places))
        self._annotation = _PLAIN
        for index, place in enumerate(places):
            target, term = node.targets[index], found[index]
            if isinstance(place, Local):
                self._assign_local(place, term)
            elif place is not None:
                owner, name = place
                if annotation is not _PLAIN:
                    term = self._annotated(annotation, f"{owner}.{name}".lstrip("."), term)
                at = target.key.start + 1 if type(target) is Index else target.end - len(name)
                self.define(owner, name, term, at)

    def _assign_local(self, local: Local, term: str) -> None:
        if term == terms.NIL or (term[0] == "?" and "." not in term):
            term = UNKNOWN
        if local.forward and local.assignments == 1:
            local.term = local.declared_term = term
        elif not local.unstable:
            self.changed.append((local, UNKNOWN))
            local.term = term

    def _place(self, target: Node) -> Local | tuple[str, str] | None:
        """What an assignment writes to: a local, or an owner and a name."""
        if type(target) is Name:
            target.context = self.context
            if target.local is not None:
                target.term = target.local.term
                return target.local
            if target.name in self.roots and target.name not in ("GM", "GAMEMODE"):
                return None
            target.term = self.global_term(target.name)
            owner, _, name = target.term.rpartition(".")
        elif type(target) is Field and target.name:
            owner, name = self.owner(target.owner, OWNER), target.name
            target.term = name if owner == "_G" else f"{owner}.{name}"
            target.context = self.context
        elif type(target) is Index:
            owner, key = self.owner(target.owner, INDEXED), self.expression(target.key)
            name = terms.literal(key) or ""
            if not NAME.fullmatch(name):
                if key[0] not in '"=' and key != terms.NUMBER:
                    self.open(owner)
                return None
        else:
            self.expression(target)
            return None
        return owner, name

    def function(self, node: Function, name: str, owner: str = "", attachment: str = "") -> str:
        annotation = self._annotation if name else _PLAIN
        self._annotation = _PLAIN
        if node.term == UNKNOWN:
            node.term = self.fresh("$", name) if name else terms.FUNCTION
        node.context = self.context
        outer = self.context, self.returned, self.required
        site = FunctionSite(node.start, node.end, node.term, outer[0], attachment, bool(owner))
        if attachment:
            used = enumerate(node.params)
            site.used = tuple(
                [(at, it.name, it.start) for at, it in used if it.mentions > it.assignments]
            )
        self.functions.append(site)
        self.function_nodes.append(node)
        self.context = outer[0] & ALL | len(self.functions) - 1 << FUNCTION_SHIFT
        self.returned, self.required = [], 0
        self.depth += 1
        self._parameters(node, owner, attachment, annotation)
        self.block(node.body)
        self.depth -= 1
        if name:
            self.describe_function(node.term, self._function_info(node, annotation))
        self.context, self.returned, self.required = outer
        return node.term

    def _parameters(
        self, node: Function, owner: str, attachment: str, annotation: Annotation
    ) -> None:
        for index, local in enumerate(node.params):
            if local.name in annotation.params:
                term = terms.of_type(annotation.params[local.name])
            elif (
                index == 0
                and local.name == "self"
                and owner
                and owner != terms.TABLE
                and node.method
            ):
                term = owner
            elif not attachment:
                term = f"?{index + 1}"
            elif ".:>" in attachment and not owner:
                term = f"{attachment},{index + 1}"
            else:
                term = f"{attachment}.:<{index if owner else index + 1}"
            _bind(local, term, True)

    def _function_info(self, node: Function, annotation: Annotation) -> FunctionInfo:
        names = tuple([local.name for local in node.params])
        returns = annotation.returns and tuple((terms.of_type(it),) for it in annotation.returns)
        return FunctionInfo(
            names,
            # An empty function is there to be overridden, by one that may take more.
            node.vararg or annotation.overloaded or not node.body,
            node.method,
            bool(names) and node.params[0].mentions > 0,
            self.required,
            returns or results(self.returned),
            tuple(annotation.params.get(name, "") for name in names) if annotation.params else (),
            annotation.deprecated,
        )


def results(returned: list[list[str]]) -> tuple[tuple[str, ...], ...]:
    """For each position, the terms that these `return` statements put there."""
    if not returned:
        return ()
    found = []
    for position in range(min(max(map(len, returned)), _MAX_ALTERNATIVES)):
        options = {
            _general(values[position]): None for values in returned if position < len(values)
        }
        found.append(tuple(options) if len(options) <= _MAX_ALTERNATIVES else (UNKNOWN,))
    return tuple(found)


def _general(term: str) -> str:
    return step(term, "") if term[0] in '?"=' else term


def _bind(local: Local, term: str, parameter: bool = False) -> None:
    local.declared_term = term
    shares_parameter = term[0] == "?" and "." not in term and not parameter
    local.term = UNKNOWN if local.unstable or term == terms.NIL or shares_parameter else term


def _further_results(values: list[Node], found: list[str], wanted: int) -> list[str]:
    """Terms for the variables beyond the last value: the other results, if that is a call."""
    last = values[-1] if values else None
    count = range(2, wanted - len(found) + 2)
    if type(last) is Call and found[-1].endswith(".:1"):
        return [f"{found[-1][:-1]}{position}" for position in count]
    return [UNKNOWN for _ in count]
