"""The outline of a file, and the names of its functions."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from toolgun_glua.queries import registered
from toolgun_glua.queries.reader import Reader, Site
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import FunctionSite
from toolgun_glua.syntax.tree import (
    Assign,
    Call,
    Field,
    For,
    Function,
    Item,
    LocalAssign,
    Name,
    Node,
    String,
    Table,
    children,
)
from toolgun_glua.text import portable, printable
from toolgun_glua.workspace import Workspace

Shape: TypeAlias = Literal["function", "method", "table", "variable", "constant", "field", "file"]
Kind: TypeAlias = "Shape | registered.Kind"

_BEFORE_FUNCTION: Final = re.compile(r"""["'\]\s]*=\s*function\b""")
_ACCESSOR_CALLS: Final = ("NetworkVar", "NetworkVarElement", "AccessorFunc")
_MAX_NAME: Final = 80
_MAX_DEPTH: Final = 12


class Symbol(Struct):
    name: str
    kind: Kind
    start: int
    end: int
    name_start: int
    name_end: int
    detail: str = ""
    children: "list[Symbol]" = []


def shown_name(term: str) -> str:
    """A term as code would write it: `Shop.Open`, `ENT.Fuel`, `Player.Pay`."""
    root, dot, rest = term.partition(".")
    if root[0] == "#":
        root = terms.given_name(root)
    elif root[0] == "%":
        kind, _, name = root[1:].partition(" ")
        root = name if kind == "META" or (kind == "PANEL" and name != "?") else kind
    if ":" in rest.replace(":~", "").replace(":<0", "") or root[0] in "?$" or root == terms.TABLE:
        return terms.last_name(term)
    rest = re.sub(r":~\.|\w+\.:<0\.", "", rest)
    return terms.unescape(root.lstrip("@")) + dot + rest


def function_at(reader: Reader, site: Site) -> FunctionSite | None:
    """The function that the name at a definition stands for, or that a listener is given."""
    text, body = reader.text(site.source), reader.body(site.source)
    assigned = _BEFORE_FUNCTION.match(text, site.end)
    for function in body.functions[1:]:
        if assigned and function.start == assigned.end() - len("function"):
            return function
        if (
            function.start < site.start < function.end
            and text.find("(", function.start, site.start) < 0
        ):
            return function
    starts = {
        start
        for calls in body.calls.values()
        for call in calls
        if call.spans and call.spans[0] <= site.start < call.spans[1]
        for start in call.spans[::2]
    }
    return next((it for it in body.functions[1:] if it.start in starts), None)


def document_symbols(workspace: Workspace, path: Path) -> list[Symbol]:
    reader = Reader(workspace, path)
    return _Outline(reader).inside(reader.tree(reader.source).body, 0, nested=False)


class _Outline:
    def __init__(self, reader: Reader) -> None:
        self.text = portable(reader.text(reader.source))
        self.registrations = {
            site.start: (named.kind, site.role)
            for named, sites in registered.listing(reader, reader.source).sites.items()
            for site in sites
            if site.role in ("define", "listen")
        }

    def inside(self, nodes: list[Node], depth: int, *, nested: bool) -> list[Symbol]:
        """Inside a function, only further functions and registrations count."""
        found: list[Symbol] = []
        pending = nodes[::-1] if depth < _MAX_DEPTH else []
        while pending:
            node = pending.pop()
            if isinstance(node, (Assign, LocalAssign)):
                names: list[Node] = [*node.targets] if isinstance(node, Assign) else [*node.locals]
                for at, name in enumerate(names):
                    value = node.values[at] if at < len(node.values) else None
                    found += self._definition(node, name, value, depth, nested)
            elif type(node) is Item and type(node.key) is String:
                found += self._definition(node, node.key, node.value, depth, nested)
            elif type(node) is Call and (symbol := self._registration(node, depth)):
                found.append(symbol)
            elif type(node) is Function or type(node) is For:
                found += self.inside(node.body, depth, nested=True)
            elif type(node) is Item and type(node.value) is Table:
                found += self.inside([node.value], depth, nested=True)
            else:
                pending += reversed(list(children(node)))
        for symbol in found:
            # A block that lacks its `end` may reach past the statement around it.
            symbol.end = max([symbol.end, symbol.name_end, *(it.end for it in symbol.children)])
        return found

    def _definition(
        self, whole: Node, name: Node, value: Node | None, depth: int, nested: bool
    ) -> Iterator[Symbol]:
        written = name.value if type(name) is String else self.text[name.start : name.end]
        start = name.end - len(name.name) if type(name) is Field else name.start
        changes_local = type(name) is Name and name.local is not None
        if type(value) is not Function and (nested or changes_local):
            yield from self.inside([value] if value else [], depth, nested=True)
            return
        symbol = Symbol(_short(written), "variable", whole.start, whole.end, start, name.end)
        if type(value) is Function:
            symbol.kind = "method" if value.method else "function"
            symbol.detail = _parameters(value)
            symbol.children = self.inside(value.body, depth + 1, nested=True)
        else:
            symbol.children = self.inside([value] if value else [], depth + 1, nested=False)
            source = self.text[value.start : value.end] if value else ""
            if type(value) is Table or source.endswith("}"):
                symbol.kind = "table"
            else:
                is_field = type(name) is Field or type(name) is String
                symbol.kind = (
                    "constant" if written.isupper() else "field" if is_field else "variable"
                )
                symbol.detail = _short(source) if source and not symbol.children else ""
        if written:
            yield symbol

    def _registration(self, call: Call, depth: int) -> Symbol | None:
        strings = [it for it in call.args if type(it) is String and it.value]
        callee = self.text[call.callee.start : call.callee.end]
        if strings and callee.endswith(_ACCESSOR_CALLS):
            name = strings[-1]
            return Symbol(
                _short(name.value), "field", call.start, call.end, name.start, name.end, callee
            )
        for argument in call.args:
            start, end = registered.inside_quotes(self.text, argument.start, argument.end)
            if found := self.registrations.get(start):
                kind, detail = found[0], callee
                if kind == "hook" and call.args[1:]:
                    detail += " " + self.text[call.args[1].start : call.args[1].end]
                inner = self.inside(call.args, depth + 1, nested=True)
                title = _short(self.text[start:end])
                return Symbol(title, kind, call.start, call.end, start, end, _short(detail), inner)
        return None


def _short(text: str) -> str:
    line = " ".join(text[: 4 * _MAX_NAME].split()) or '""'
    return printable(line if len(line) <= _MAX_NAME else line[:_MAX_NAME] + "…")


def _parameters(function: Function) -> str:
    names = [it.name for it in function.params[function.method :]] + ["..."] * function.vararg
    return printable(f"({', '.join(names)})")
