"""A global is read that neither the game nor the workspace defines, so it is nil.

The usual causes are a misspelt name and a local that is used outside its block or before its
declaration. A global that the code tests for, as in `if PiggyBank then`, is an optional
dependency and is not reported. One that looks like another addon's is only `info`.

Until the wiki has been synced, only misspellings and locals out of scope are reported.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolgun_glua.findings import Finding, Severity
from toolgun_glua.link.spelling import Suggestion, suggest
from toolgun_glua.rules.rule import Rule, did_you_mean
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import (
    CALLED,
    OWNER,
    RECEIVER,
    SPELLS,
    TESTED,
    USES,
    sites,
)

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

_TEST_GLOBALS = frozenset(("expect", "stub", "done", "fail"))
"""GLuaTest gives these to its test cases."""


def _check(check: Check) -> Iterator[Finding]:
    for name, value, flat in check.reads:
        if (
            not value.realms
            and "." not in name
            and not value.entries
            and not _exists(check, name, value.own)
        ):
            yield from _report(check, name, flat)


def _exists(check: Check, name: str, own: bool) -> bool:
    module = check.body.module
    return (
        own
        or check.api.foreign("", name)
        or bool(module and (check.holders(f"{module}.{name}") or name in ("_NAME", "_PACKAGE")))
        or (name in _TEST_GLOBALS and "tests/" in check.source.place.virtual)
    )


def _report(check: Check, name: str, flat: list[int]) -> Iterator[Finding]:
    found = [
        site
        for site in sites(flat)
        if check.realms(site[1])[0]
        and not any(start <= site[0] < end for start, end in check.body.sandboxes)
    ]
    if not found:
        return
    roles = {role for _, _, role in found}
    tested = check.tested(name)
    globally = suggest(name, check.children(""), check.api.members(""))
    elsewhere = [local for local in check.body.locals if local.name == name]
    suggestions: dict[tuple[str, ...], Suggestion | None] = {}
    for offset, _, role in found:
        visible = tuple(check.locals_at(offset))
        if visible not in suggestions:
            suggestions[visible] = _nearest(suggest(name, visible), globally)
        suggestion = suggestions[visible]
        slip = suggestion is not None and suggestion.slip
        if name == "self":
            problem = "`self` exists only in a function that is declared with `:`."
            suggestion = None
        elif elsewhere and not (tested and name[0].isupper()):
            later = any(
                it.start > offset or it.start <= offset < it.visible_from for it in elsewhere
            )
            where = "declared further down" if later else "of another block"
            problem = f"`{name}` is nil here: the local `{name}` {where} is out of scope."
            suggestion = suggestion if slip else None
        elif tested and not (slip and _tested_by_mistake(check, name, roles)):
            return
        else:
            problem = f"`{name}` is not defined."
        severity = "warning" if elsewhere or name == "self" else _severity(check, name, roles, slip)
        if severity == "info":
            if offset != found[0][0] or role == TESTED:
                continue
            problem += " If another addon provides it, test for it or list it under `globals` in toolgun.toml."
            suggestion = suggestion if slip else None
        if severity:
            end = offset + len(name)
            hint, fixes = did_you_mean(suggestion, offset, end)
            yield Finding(offset, end, RULE.name, severity, problem + hint, fixes)


def _nearest(local: Suggestion | None, other: Suggestion | None) -> Suggestion | None:
    return local if local and (local.slip or not other or not other.slip) else other


def _tested_by_mistake(check: Check, name: str, roles: set[int]) -> bool:
    """A test that guards no use at all is as likely to be misspelt as any other read."""
    return (
        roles == {TESTED}
        and len(check.holders(USES + name)) == 1
        and len(check.body.reads[name]) == 3
    )


def _severity(check: Check, name: str, roles: set[int], slip: bool) -> Severity | None:
    users = len(check.holders(USES + name))
    if slip and users < 3:
        return "warning"
    if not check.api.complete:
        return None
    if check.holders(SPELLS + name) and check.holders(f"_G.{terms.ANY_KEY}"):
        return None
    plain_word = name.isalpha() and name.islower()
    is_namespace = OWNER in roles or RECEIVER in roles
    if is_namespace and (
        name[0].isupper() or users > 1 or (RECEIVER not in roles and _has_calls(check, name))
    ):
        return "info"
    if name.isupper() or (users > 2 and not plain_word):
        return "info"
    return (
        "info"
        if not check.source.place.root and CALLED not in roles and name[0].isupper()
        else "warning"
    )


def _has_calls(check: Check, name: str) -> bool:
    return any(callee.startswith(name + ".") for callee in check.body.calls)


RULE = Rule(
    name="undefined-global",
    explanation=__doc__,
    bad="print(CurTiem())",
    good="print(CurTime())",
    on_file=_check,
)
