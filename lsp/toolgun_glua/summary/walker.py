"""The one walk over a file's expressions: it gives each a term and records the reads and calls."""

from abc import ABC, abstractmethod
from typing import Final

from toolgun_glua.realms import ALL
from toolgun_glua.summary import conditions, idioms, terms
from toolgun_glua.summary.conditions import NEUTRAL, Outcome
from toolgun_glua.summary.model import (
    CALLED,
    CALLED_AS_METHOD,
    CONDITIONAL,
    INDEXED,
    OWNER,
    RECEIVER,
    SINGLE_PLAYER,
    TESTED,
    VALUE,
    CallSite,
    Identity,
    Operand,
)
from toolgun_glua.summary.recorder import Recorder
from toolgun_glua.summary.terms import UNKNOWN, is_path, step
from toolgun_glua.syntax.lexer import NAME
from toolgun_glua.syntax.tree import (
    Binary,
    Call,
    Constant,
    Field,
    Function,
    Index,
    Local,
    Name,
    Node,
    Number,
    Paren,
    String,
    Table,
    Tree,
    Unary,
)

_CONSTANTS: Final = {"nil": terms.NIL, "true": terms.BOOLEAN, "false": terms.BOOLEAN, "...": "?"}
_COMPARISONS: Final = frozenset(("<", ">", "<=", ">=", "~=", "=="))
_SCRIPTED: Final = ("ENT", "SWEP", "TOOL", "EFFECT")
_MAX_FOLDED: Final = 300
_MAX_SOURCE: Final = 60


class ExpressionWalker(Recorder, ABC):
    def __init__(self, tree: Tree, identity: Identity) -> None:
        super().__init__(tree, identity)
        self._text = tree.tokens.text
        self.depth = 0
        self.required = 0
        """The last parameter that the current function indexes on every path."""
        self.changed: list[tuple[Local, str]] = []
        """Locals whose term holds only to the end of a block, with the term to go back to."""
        self.roots = {name: terms.of_class(name, "?" + identity.tag) for name in _SCRIPTED}
        self.roots |= {"GAMEMODE": "GM", "GM": "GM", **identity.classes}

    @abstractmethod
    def function(self, node: Function, name: str, owner: str = "", attachment: str = "") -> str: ...

    def expression(self, node: Node, role: int = VALUE) -> str:
        if type(node) is Name:
            local = node.local
            node.context = self.context
            if local is None:
                term = self._global(node, role)
            else:
                term = local.term
                if local.depth != self.depth and (term[0] == "?" or _may_have_changed(local)):
                    term = UNKNOWN
                elif role == TESTED:
                    self.tested[term] = None
            node.term = term
            return term
        if type(node) is Field:
            return self._field(node, role)
        if type(node) is Call:
            return self.call(node)
        if type(node) is Number:
            return "=" + node.text
        if type(node) is String:
            self.spelled.add(node.value)
            return '"' + node.value
        if type(node) is Binary:
            return self._binary(node, role)
        if type(node) is Constant:
            node.context = self.context
            return _CONSTANTS[node.word]
        if type(node) is Index:
            return self._index(node, role)
        if type(node) is Table:
            return self.table(node, UNKNOWN)
        if type(node) is Paren:
            return self.expression(node.inner, role)
        if type(node) is Unary:
            if node.op == "not":
                self.condition(node.operand)
                return terms.BOOLEAN
            operand = self.operand(node.operand, node.op)
            return terms.NUMBER if node.op == "#" or operand[0] == "=" else step(operand, ".:+")
        if type(node) is Function:
            return self.function(node, "")
        return UNKNOWN

    def operand(self, node: Node, op: str) -> str:
        term = self.expression(node)
        if term[0] == '"':
            doubtful = op == "+"
        elif term[0] in "?=" or term == terms.NUMBER or term == terms.STRING:
            doubtful = False
        else:
            # What a call returns is never known to be a function.
            doubtful = op == ".." or op == "in" or type(node) is Name or type(node) is Field
        if doubtful:
            self.operands.append(Operand(node.start, node.end, self.context, op, term))
        return term

    def global_term(self, name: str) -> str:
        if name in self.roots:
            return self.roots[name]
        if self.module and (name in self.tree.assigned_globals or name == "_M"):
            return self.module if name == "_M" else f"{self.module}.{name}"
        return name

    def _global(self, node: Name, role: int) -> str:
        term = node.name
        if self.module or term in self.roots:
            term = self.global_term(term)
            if node.name in self.roots or node.name == "_M":
                self.class_reads[node.name] += (node.start, self.context, role)
                return term
        self.reads[term] += (node.start, self.context, role)
        if role == TESTED:
            self.tested[term] = None
        return term

    def owner(self, node: Node, role: int) -> str:
        """The term of something that is about to be indexed."""
        owner = self.expression(node, role)
        first = owner[0]
        if first == "?":
            if owner != UNKNOWN and owner[1].isdigit() and not self.context & CONDITIONAL:
                self.required = max(self.required, int(owner[1:]))
            return UNKNOWN
        if first in '"=' or len(owner) > terms.MAX_LENGTH:
            return step(owner, "")
        return owner

    def _field(self, node: Field, role: int) -> str:
        owner = self.owner(node.owner, RECEIVER if node.colon else OWNER)
        name = node.name
        node.context = self.context
        if not name:
            return UNKNOWN
        if owner == "_G":
            term, role = name, TESTED
        else:
            term = f"{owner}.{name}"
        node.term = term
        if role == TESTED:
            self.tested[term] = None
        self.reads[term] += (node.end - len(name), self.context, role)
        return term

    def _index(self, node: Index, role: int) -> str:
        owner = self.owner(node.owner, INDEXED)
        key = terms.literal(self.expression(node.key))
        if key is None or not NAME.fullmatch(key):
            return step(owner, terms.ELEMENT)
        term = key if owner == "_G" else f"{owner}.{key}"
        self.unlisted[term] += (node.key.start, self.context, role)
        if role == TESTED or owner == "_G":
            self.tested[term] = None
        return term

    def call(self, node: Call) -> str:
        target = node.callee
        if type(target) is Field:
            colon = target.colon
            callee = self._field(target, CALLED_AS_METHOD if colon else CALLED)
        else:
            colon = False
            callee = self.expression(target, CALLED)
            if callee[0] in '?"=':
                callee = UNKNOWN
        node.context = context = self.context
        args: list[str] = []
        spans: list[int] = []
        many = False
        if node.args:
            role = TESTED if callee in conditions.TESTING_CALLS else VALUE
            for argument in node.args:
                if type(argument) is Function:
                    args.append(self.function(argument, "", "", idioms.attachment(callee, args)))
                else:
                    args.append(self.expression(argument, role))
                spans.append(argument.start)
                spans.append(argument.end)
            many = type(argument) is Call or (type(argument) is Constant and argument.word == "...")
        if callee != UNKNOWN:
            site = CallSite(target.start, target.end, node.end, context, colon, args, spans, many)
            if type(target) is Field:
                text, owner = self._text, target.owner
                site.start = start = target.end - len(target.name)
                site.mark = text.rfind(":" if colon else ".", 0, start)
                if callee == "@string.format":
                    site.receiver = _literal_receiver(owner)
                elif owner.end - owner.start <= _MAX_SOURCE:
                    site.receiver = text[owner.start : owner.end]
                shows_first = args and (not colon or site.receiver.endswith("BaseClass"))
                if shows_first and spans[1] - spans[0] <= _MAX_SOURCE:
                    site.first = text[spans[0] : spans[1]]
            self.calls[callee].append(site)
        node.term = term = idioms.apply(self, node, callee, colon, args)
        return term

    def value(self, node: Node, owner: str, name: str) -> str:
        """The term of a value that is assigned to `owner.name`."""
        owner = "" if owner == "_G" else owner
        if type(node) is Function:
            return self.function(node, name, owner, idioms.implemented_hook(owner, name))
        if type(node) is Table:
            return self.table(node, f"{owner}.{name}" if owner else name)
        if type(node) is Binary and node.op == "or" and type(node.operands[-1]) is Table:
            return self._logical(node, VALUE, f"{owner}.{name}" if owner else name)[0]
        return self.expression(node)

    def table(self, node: Table, path: str) -> str:
        owner = path if is_path(path) else terms.TABLE
        for item in node.items:
            key = item.key
            if type(key) is String and (key.value.isidentifier() or NAME.fullmatch(key.value)):
                name = key.value
                if self._text[key.start] in "\"'":
                    self.spelled.add(name)
                self.define(owner, name, self.value(item.value, owner, name), key.start)
                item.term = f"{owner}.{name}"
                continue
            if key is not None and self.expression(key)[0] not in '"=':
                self.open(owner)
            self.expression(item.value)
        return terms.TABLE

    def _binary(self, node: Binary, role: int) -> str:
        op = node.op
        if op == "and" or op == "or":
            return self._logical(node, role)[0]
        if op in _COMPARISONS:
            self._comparison(node)
            return terms.BOOLEAN
        operands = [self.operand(operand, op) for operand in node.operands]
        if op == "..":
            if all(part[0] == '"' for part in operands) and sum(map(len, operands)) < _MAX_FOLDED:
                return '"' + "".join(part[1:] for part in operands)
            return terms.STRING
        unsure = [term for term in operands if term[0] != "=" and term != terms.NUMBER]
        if not unsure or op == "^":
            return terms.NUMBER
        return step(unsure[0], ".:+" if op in "+-" or len(unsure) == 1 else ".:*")

    def _logical(self, node: Binary, role: int, path: str = UNKNOWN) -> tuple[str, Outcome]:
        """Each operand runs only where those before it let it."""
        is_and = node.op == "and"
        outer, mark = self.context, len(self.changed)
        outcomes = []
        *guards, last = node.operands
        for operand in guards:
            outcome = self.condition(operand)
            outcomes.append(outcome)
            self.assume(outcome, is_and)
        if role == TESTED:
            outcomes.append(self.condition(last))
            term = UNKNOWN
        elif type(last) is Table:
            # In `X = X or {}`, the new table is X.
            self.table(last, path)
            term = UNKNOWN if is_and else _term_of(guards[0])
        else:
            term = self.expression(last)
            term = terms.FALLBACK + terms.escape(term) if type(last) is String else UNKNOWN
        self.context = outer
        self.restore(mark)
        return term, conditions.join(outcomes, is_and)

    def _comparison(self, node: Binary) -> Outcome:
        left, right = node.operands
        if node.op != "==" and node.op != "~=":
            self.operand(left, node.op)
            self.operand(right, node.op)
            return NEUTRAL
        if type(left) is Constant or type(left) is String:
            left, right = right, left
        if type(right) is Constant and right.word != "...":
            outcome = self.condition(left)
            return outcome if (right.word == "true") == (node.op == "==") else outcome.inverted()
        self.expression(left)
        outcome = conditions.of_type_test(left, self.expression(right))
        return outcome if node.op == "==" else outcome.inverted()

    def condition(self, node: Node) -> Outcome:
        """Walk an expression whose truth is tested."""
        while type(node) is Paren:
            node = node.inner
        if type(node) is Unary and node.op == "not":
            return self.condition(node.operand).inverted()
        if type(node) is Binary:
            if node.op == "and" or node.op == "or":
                return self._logical(node, TESTED)[1]
            if node.op in _COMPARISONS:
                return self._comparison(node)
        term = self.expression(node, TESTED)
        if type(node) is Call:
            return conditions.of_call(node)
        return conditions.REALM_TESTS.get(term, NEUTRAL)

    def assume(self, outcome: Outcome, truth: bool) -> None:
        """Go on where the condition had this result."""
        if outcome is NEUTRAL:
            self.context |= CONDITIONAL
            return
        self.context &= ~ALL | (outcome.if_true if truth else outcome.if_false)
        if not outcome.realms_alone:
            self.context |= CONDITIONAL
        if outcome.single_player_if is truth:
            self.context |= SINGLE_PLAYER
        for local, term in outcome.narrowed_if_true if truth else outcome.narrowed_if_false:
            if not local.unstable:
                self.changed.append((local, local.term))
                local.term = term

    def restore(self, mark: int) -> None:
        changed = self.changed
        while len(changed) > mark:
            local, term = changed.pop()
            local.term = UNKNOWN if local.assignments else term


def _may_have_changed(local: Local) -> bool:
    """Whether a closure may see another value than the one at its place in the text.

    `PANEL = {}` written again and again in one file gives each run of methods its own table.
    """
    return local.assignments > local.forward and local.term[0] != "#"


def _literal_receiver(owner: Node) -> str:
    owner = owner.inner if type(owner) is Paren else owner
    term = '"' + owner.value if type(owner) is String else _term_of(owner)
    return term if term[0] == '"' else ""


def _term_of(node: Node) -> str:
    return node.term if type(node) is Name or type(node) is Field else UNKNOWN
