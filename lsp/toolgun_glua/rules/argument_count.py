"""A call has too few or too many arguments.

Lua fills missing arguments with nil and drops surplus ones without a word, so the fault shows
elsewhere, or the call quietly does something else. For the addon's own functions, an argument
counts as missing only when the function is sure to fail without it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolgun_glua.api.signature import format_entry
from toolgun_glua.findings import Finding
from toolgun_glua.link import arity
from toolgun_glua.link.arity import Arity
from toolgun_glua.link.values import Value
from toolgun_glua.rules.rule import Rule, count
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import CallSite

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check


def _check(check: Check) -> Iterator[Finding]:
    for term, resolved, calls in check.calls:
        callee = arity.direct_targets(check, term, resolved)
        arities = _arities(check, callee)
        if not arities:
            continue
        for call in calls:
            if not _fits(call, arities) and (call.colon or callee is resolved):
                targets = arity.all_targets(check, term, callee)
                if (
                    targets
                    and not _fits(call, _arities(check, targets))
                    and check.realms(call.context)[0]
                ):
                    yield from _report(term, targets, _arities(check, targets), call)


def _arities(check: Check, callee: Value) -> list[Arity]:
    found = [arity.of_function(function) for function in callee.functions]
    for entry in callee.entries:
        found += arity.of_entry(entry)
    return found


def _fits(call: CallSite, arities: list[Arity]) -> bool:
    args = call.args
    given = len(args) + call.colon
    for it in arities:
        if it.least <= given <= it.most or (
            call.open and given - 1 <= it.most and given <= it.most
        ):
            return True
        if given > it.most and all(arg == terms.NIL for arg in args[it.most - given :]):
            return True
    return False


def _report(term: str, callee: Value, arities: list[Arity], call: CallSite) -> Iterator[Finding]:
    takes_self = all(map(arity.takes_self, callee.entries)) and all(
        it.method or it.params[:1] == ("self",) for it in callee.functions
    )
    given = len(call.args)
    least = max(min(it.least for it in arities) - call.colon, 0)
    most = max(it.most for it in arities) - call.colon
    if (call.colon and most < 0) or (takes_self and not call.colon and given <= least):
        return
    if callee.entries and not callee.functions:
        name = format_entry(callee.entries[0])[0].partition(" -> ")[0]
    else:
        function = callee.functions[0]
        shown = term if terms.is_global_path(term) else _bare_name(term)
        name = f"{shown}({', '.join(function.params[call.colon :])})"
    if given > most:
        problem = f"takes {'at most ' if least < most else ''}{count(most, 'argument')}"
        start, end = call.span(most)[0], call.span(given - 1)[1]
        start = call.start if start - call.start < 120 else start
    else:
        problem = f"needs {'at least ' if least < most else ''}{count(least, 'argument')}"
        start, end = call.start, call.end
    message = f"`{name}` {problem}, but gets {given or 'none'}."
    yield Finding(start, end, RULE.name, "warning", message)


def _bare_name(term: str) -> str:
    name = terms.last_name(term)
    return terms.given_name(name) if name[0] == "$" else name


RULE = Rule(
    name="argument-count",
    explanation=__doc__,
    bad="print(math.Clamp(CurTime(), 0))",
    good="print(math.Clamp(CurTime(), 0, 60))",
    on_file=_check,
)
