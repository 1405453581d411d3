"""What the name under the cursor is."""

import re
from pathlib import Path

from msgspec import Struct

from toolgun_glua import realms
from toolgun_glua.api.model import Entry
from toolgun_glua.api.signature import format_entry
from toolgun_glua.link import targets
from toolgun_glua.link.check import Check
from toolgun_glua.link.values import Value
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import FunctionInfo
from toolgun_glua.syntax.tree import Call, Field, Local, Name, Node, String, path_to
from toolgun_glua.text import LineIndex, printable
from toolgun_glua.workspace import Workspace

_LAYERS = {"built-in": "built-in table", "wiki": "wiki", "live": "live game"}
_HOOK_CALLS = ("hook.Add", "hook.Remove", "hook.Run", "hook.Call")


class Hover(Struct, frozen=True):
    start: int
    end: int
    markdown: str
    address: str = ""
    """The wiki page that says more."""


def hover(workspace: Workspace, path: Path, offset: int) -> Hover | None:
    nodes = path_to(workspace.tree(path), offset)
    subject = _subject(nodes, offset)
    if subject is None:
        return None
    node, start, term = subject
    check = workspace.examine(workspace.source(path))
    value = check.resolve(term)
    if isinstance(node, Field) and node.colon:
        value = targets.likeliest(check, term, value)
    local = node if isinstance(node, Local) else node.local if isinstance(node, Name) else None
    if value.entries and (not value.functions or value.entries[0].kind == "hook"):
        entry = value.entries[0]
        if local is None or entry.kind != "value":
            return Hover(start, node.end, _of_entry(check, entry), entry.address)
    if isinstance(node, String) or (local is None and not value.own):
        return None
    name = local.name if local else term if terms.is_global_path(term) else terms.last_name(term)
    parts = [_code([("local " if local else "") + _declaration(name, term, value)])]
    if local:
        parts.append(comment_above(workspace.text(path), local.start))
    else:
        parts += _origin(workspace, check, term, value)
    return Hover(start, node.end, printable("\n\n".join(filter(None, parts))))


def _subject(nodes: list[Node], offset: int) -> tuple[Node, int, str] | None:
    """The node that names something, where its name starts, and its term."""
    node = nodes[-1] if nodes else None
    if isinstance(node, Name):
        return node, node.start, node.term
    if isinstance(node, Local):
        return node, node.start, node.declared_term
    if isinstance(node, Field) and node.name and offset >= node.end - len(node.name):
        return node, node.end - len(node.name), node.term
    call = nodes[-2] if len(nodes) > 1 else None
    if isinstance(node, String) and isinstance(call, Call) and call.args[:1] == [node]:
        if isinstance(call.callee, Field) and call.callee.term in _HOOK_CALLS:
            return node, node.start, f"GM.{node.value}" if node.value.isidentifier() else "?"
    return None


def _code(lines: list[str]) -> str:
    return "```lua\n" + "\n".join(lines) + "\n```"


def _of_entry(check: Check, entry: Entry) -> str:
    where = realms.describe(entry.realms) if entry.realms else "not in your game"
    parts = [_code(format_entry(entry)), f"**Realm:** {where} · from the {_LAYERS[entry.source]}"]
    if entry.deprecated is not None:
        parts.append(f"**Deprecated.** {entry.deprecated}".rstrip())
    return "\n\n".join(filter(None, [*parts, entry.summary]))


def _declaration(name: str, term: str, value: Value) -> str:
    if value.functions:
        return f"function {_signature(name, value.functions[0])}"
    if term[0] in '"=':
        return f"{name} = {term[1:61]!r}" if term[0] == '"' else f"{name} = {term[1:]}"
    kinds = [it.rstrip(".") for it in value.types] or [
        terms.unescape(it.partition(" ")[2])
        if it[0] == "%" and "." not in it and "?" not in it
        else "table"
        for it in value.tables[:1]
        if value.sure
    ]
    return f"{name}: {'|'.join(kinds)}" if kinds else name


def _signature(name: str, function: FunctionInfo) -> str:
    types = function.types or [""] * len(function.params)
    params = [
        f"{it}: {kind}" if kind else it for it, kind in zip(function.params, types, strict=True)
    ]
    if function.method:
        name = ":".join(name.rsplit(".", 1))
    return f"{name}({', '.join(params[function.method :] + ['...'] * function.vararg)})"


def _origin(workspace: Workspace, check: Check, term: str, value: Value) -> list[str]:
    owner, _, name = term.rpartition(".")
    keys = [f"{it}.{name}" for it in check.scope(check.resolve(owner)).tables] if owner else [term]
    for key in keys:
        for source in check.holders(key):
            offset = workspace.examine(source).body.writes[key][0]
            text = workspace.text(source.path)
            line = LineIndex(text).position(offset)[0] + 1
            where = realms.describe(value.realms & realms.SHARED or value.realms)
            place = f"**Realm:** {where} · from `{source.path.name}`, line {line}"
            return [place, comment_above(text, offset)]
    return []


def comment_above(text: str, offset: int) -> str:
    """The run of line comments that ends just above the line at `offset`."""
    lines = []
    for line in reversed(text[max(offset - 4000, 0) : offset + 1].splitlines()[:-1]):
        match = re.match(r"\s*(?:--+|//+) ?(?!\[=*\[)(.*)", line)
        if match is None:
            break
        lines.append(match[1].rstrip() + ("  " if match[1].startswith("@") else ""))
    return "\n".join(reversed(lines)).strip()
