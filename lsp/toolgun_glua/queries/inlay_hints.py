"""Parameter names in front of the arguments that do not explain themselves: the literals."""

import re
from pathlib import Path
from typing import Final

from msgspec import Struct

from toolgun_glua.queries.overloads import Overload, best_fit, overloads
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import CallSite
from toolgun_glua.workspace import Workspace

_LITERAL: Final = re.compile(r"""-?\.?\d[\w.]*|true|false|nil|"[^"]*"|'[^']*'""")
_OBVIOUS: Final = re.compile(
    r"Vector|Angle|Color|print|assert|error|select|math\.(min|max)|string\.format|table\.insert"
    r"|hook\.\w+|net\.Receive"
)


class Hint(Struct, frozen=True, order=True):
    offset: int
    name: str


def inlay_hints(workspace: Workspace, path: Path, start: int, end: int) -> list[Hint]:
    text = workspace.text(path)
    check = workspace.examine(workspace.source(path))
    hints = []
    for term, calls in check.body.calls.items():
        for call in () if _OBVIOUS.fullmatch(term) else calls:
            if call.end < start or call.start > end or not (literals := _literals(text, call)):
                continue
            found = overloads(check, term, colon=call.colon)
            if not found or not _agree(found):
                continue
            best = found[best_fit(check, found, call.args, len(call.args))]
            for position in literals:
                param, offset = best.param(position), call.span(position)[0]
                if param and start <= offset <= end and _tells(param.name, term, call):
                    hints.append(Hint(offset, param.name))
    return sorted(hints)


def _literals(text: str, call: CallSite) -> list[int]:
    return [at for at in range(len(call.args)) if _LITERAL.fullmatch(text, *call.span(at))]


def _agree(found: list[Overload]) -> bool:
    """Methods that merely share a name give no hints unless they take equally many arguments."""
    owners = {it.entry.qualified if it.entry else number for number, it in enumerate(found)}
    return len(owners) == 1 or len({len(it.signature.params) for it in found}) == 1


def _tells(name: str, callee: str, call: CallSite) -> bool:
    """`SetModel(model: "a.mdl")` and `SetVisible(visible: true)` would only be noise."""
    if len(call.args) == 1 and (call.args[0][0] == '"' or ".Set" in callee):
        return False
    return name.isidentifier() and name != "_" and name.lower() != terms.last_name(callee).lower()
