"""An argument is of a type that the function cannot take.

Only types that are certain count: literals, results of engine functions, hook parameters, and
locals that hold them. Numbers and strings pass for each other where Lua converts them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from toolgun_glua.api.model import Param
from toolgun_glua.findings import Finding
from toolgun_glua.link import targets
from toolgun_glua.link.engine import PRIMITIVES, STRUCTURE
from toolgun_glua.link.values import Value
from toolgun_glua.rules.rule import Rule
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import ALIASES, CallSite
from toolgun_glua.syntax.literals import NUMBER

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

_OBJECTS: Final = frozenset(("Vector", "Angle", "VMatrix", "Entity", "Panel", "PhysObj"))
_MAX_ALIASES: Final = 3
_TEXT: Final = "text"
"""A string that cannot be read as a number."""
_EITHER: Final = re.compile(r" or |[a-z]Or[A-Z]|^[dD]efault|^fallback")
_ALSO_BY_NAME: Final = re.compile(r"(?i)id$|type|sequence|index|name|ammo|flex|pose|bone|level")
_Form = tuple[tuple[Param, ...], bool]
"""One way to call: the parameters, and whether a `self` comes before them."""


def _check(check: Check) -> Iterator[Finding]:
    for term, callee, calls in check.known_calls:
        forms = _forms(callee)
        for call in calls if forms else ():
            if call.args and _misfit(check, forms, call) and (call.colon or callee.realms):
                every = targets.possible(check, term, callee)
                if every and check.realms(call.context)[0]:
                    yield from _report(check, term, every, call)


def _forms(callee: Value) -> list[_Form]:
    """Empty when any target takes anything."""
    forms: list[_Form] = []
    for function in callee.functions:
        if not function.types:
            return []
        typed = zip(function.params, function.types, strict=True)
        forms.append(
            (tuple(Param(name, kind or "any", optional=True) for name, kind in typed), False)
        )
    for entry in callee.entries:
        if not entry.signatures or entry.kind == "hook":
            return []
        forms += ((it.params, targets.takes_self(entry)) for it in entry.signatures)
    return forms


def _misfit(check: Check, forms: list[_Form], call: CallSite) -> tuple[int, Param] | None:
    """The latest argument at which a form fails, if all of them do."""
    worst = None
    for params, with_self in forms:
        failure = None
        for index, term in enumerate(call.args):
            position = index + call.colon - with_self
            if position >= len(params) or (position >= 0 and params[position].type == "vararg"):
                break
            term = term.removeprefix(terms.FALLBACK)
            if position >= 0 and term[0] != "?" and not _accepts(check, params[position], term):
                failure = index, params[position]
                break
        # An optional parameter in the middle may be left out, which shifts the rest.
        if failure is None or (
            len(call.args) + call.colon - with_self < len(params) and not params[-1].optional
        ):
            return None
        worst = max(worst or failure, failure, key=lambda it: it[0])
    return worst


def _accepts(check: Check, param: Param, term: str) -> bool:
    given: tuple[str, ...]
    if term[0] == '"':
        given = (
            ("string",)
            if NUMBER.fullmatch(terms.unescape(term[1:]).strip().lstrip("-"))
            else (_TEXT,)
        )
    else:
        value = check.resolve(term)
        if not value.sure or not value.types:
            return True
        given = value.types
    if param.type in given or _EITHER.search(param.name):
        return True
    wanted = _options(check, param.type)
    return not all(
        _clash(_family(check, a), _family(check, b), param) for a in given for b in wanted
    )


def _options(check: Check, notation: str, aliases: int = 0) -> list[str]:
    """The alternatives of a type, with what each `---@alias` stands for."""
    found = []
    for name in check.engine.options(notation):
        is_own = (
            name not in PRIMITIVES and not check.engine.is_type(name) and aliases < _MAX_ALIASES
        )
        meanings = check.facts(ALIASES + terms.escape(name)) if is_own else []
        found += [
            option
            for _, fact in meanings
            for option in _options(check, terms.unescape(fact.term[1:]), aliases + 1)
        ] or [name]
    return list(dict.fromkeys(found))


def _family(check: Check, name: str) -> str:
    if name.startswith(("table<", STRUCTURE)) or name == "Color":
        return "table"
    return check.engine.lineage(name)[-1]


def _clash(given: str, wanted: str, param: Param) -> bool:
    """Only the mix-ups that no engine function tolerates: the wiki omits many looser forms."""
    if given in _OBJECTS:
        return given != wanted and (
            wanted in _OBJECTS or wanted in ("number", "string", "function")
        )
    if given in ("number", "string", _TEXT):
        if wanted == "number":
            return given == _TEXT and not _ALSO_BY_NAME.search(param.name)
        return wanted in _OBJECTS or wanted in ("table", "function")
    if given == "boolean" and not param.optional:
        return wanted in ("Vector", "Angle", "number", "string")
    return given == "function" and (wanted in _OBJECTS or wanted == "table")


def _report(check: Check, term: str, callee: Value, call: CallSite) -> Iterator[Finding]:
    forms = _forms(callee)
    if forms and (misfit := _misfit(check, forms, call)):
        index, param = misfit
        given = " or ".join(
            check.resolve(call.args[index].removeprefix(terms.FALLBACK)).types
        ).replace("Structures/", "")
        wanted = param.type.replace("|", " or ")
        name = targets.name_of(term, callee)
        message = f"`{name}` takes {_a(wanted)} as `{param.name}`, but gets {_a(given)}."
        yield Finding(*call.span(index), RULE.name, "warning", message)


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'AEIOaeio' else 'a'} {noun}"


RULE = Rule(
    name="argument-type",
    explanation=__doc__,
    bad='hook.Add("PlayerSpawn", "Lift", function(ply)\n\tply:SetPos(Angle(0, 0, 64))\nend)',
    good='hook.Add("PlayerSpawn", "Lift", function(ply)\n\tply:SetPos(Vector(0, 0, 64))\nend)',
    on_file=_check,
)
