"""A field or method is used that its table or class does not have.

A call into one of the game's libraries or into the addon's own tables is reported when the table
is known in full. Entities, panels and values of unknown type can get methods from any addon, so
there a name is reported only when it is defined nowhere and is a slip away from one that is.
A member that the code tests for is not reported.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from toolgun_glua.findings import Finding
from toolgun_glua.link.spelling import suggest
from toolgun_glua.link.values import Scope, Value
from toolgun_glua.rules.rule import Rule, did_you_mean
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import CALLED, CALLED_AS_METHOD, NAMED, SPELLS, TESTED, sites

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

_EXTENSIBLE = frozenset(("Entity", "Panel", "GM", "Tool", "TOOL", "PhysObj"))
"""Classes whose objects commonly get members from other addons."""


def _check(check: Check) -> Iterator[Finding]:
    named = check.index.holders
    class_members = check.engine.class_members
    for term, value, flat in check.reads:
        if term[0] == "?":
            name = term[2:]
            check.needs.add(name)
            if name not in class_members and NAMED + name not in named:
                yield from _report(check, term, flat)
        elif not value.realms and "." in term and not value.own and not value.entries:
            yield from _report(check, term, flat)


def _report(check: Check, term: str, flat: list[int]) -> Iterator[Finding]:
    owner_term, _, name = term.rpartition(".")
    owner = check.resolve(owner_term)
    roles = set(flat[2::3])
    called = CALLED in roles or CALLED_AS_METHOD in roles
    if not owner.realms and "." not in owner_term:
        return
    if TESTED in roles or (not called and not (owner.sure and owner.tables)):
        return
    scope = check.scope(owner)
    if (
        check.tested(term)
        or any(check.possible_definitions(term))
        or _in_engine(check, owner, scope, name)
    ):
        return
    closed = _is_closed(check, owner_term, owner, scope)
    if not closed and (check.holders(SPELLS + name) or _is_generated(check, name)):
        return
    pools = _members(check, scope)
    if not closed and CALLED_AS_METHOD in roles:
        pools += [
            check.children(NAMED[:-1]),
            check.engine.class_members,
            check.api.members("string."),
        ]
    suggestion = suggest(name, *pools)
    slip = suggestion is not None and suggestion.slip
    if not slip and not (closed and (called or _holds_functions(check, scope))):
        return
    label = _label(owner_term, owner, scope)
    noun = "method" if CALLED_AS_METHOD in roles else "function" if called else "member"
    problem = (
        f"{label} has no {noun} `{name}`." if label else f"No {noun} `{name}` is defined anywhere."
    )
    for offset, context, _ in sites(flat):
        if check.realms(context)[0]:
            hint, fixes = did_you_mean(suggestion, offset, offset + len(name))
            yield Finding(offset, offset + len(name), RULE.name, "warning", problem + hint, fixes)


def _in_engine(check: Check, owner: Value, scope: Scope, name: str) -> bool:
    """Whether the game may have the member, though not where the value's type says."""
    groups = [
        *scope.libraries,
        *(f"{it}:" for start in scope.classes for it in check.engine.lineage(start)),
    ]
    if any(check.api.foreign(group, name) for group in groups) or name.startswith("__"):
        return True
    if owner.sure and (scope.libraries or scope.classes) and not _is_extensible(check, scope):
        return False
    if owner.sure and not scope.classes and not scope.partial:
        return False
    return (
        name in check.engine.class_members
        or check.api.get("string.", name) is not None
        or any(check.api.foreign(f"{it}:", name) for it in ("Entity", "Player", "Weapon", "Panel"))
    )


def _is_extensible(check: Check, scope: Scope) -> bool:
    return any(not _EXTENSIBLE.isdisjoint(check.engine.lineage(name)) for name in scope.classes)


def _is_generated(check: Check, name: str) -> bool:
    """Accessors that a helper makes from a name in a string, as `NetworkVar` does."""
    stem = name[3:]
    return name[:3].lower() in ("get", "set") and any(
        check.holders(SPELLS + it) for it in (stem, stem[:1].lower() + stem[1:])
    )


def _is_closed(check: Check, owner_term: str, owner: Value, scope: Scope) -> bool:
    """Whether all of the owner's members are known."""
    if not owner.sure or scope.partial or _is_extensible(check, scope):
        return False
    if scope.libraries or scope.classes:
        is_structure = any(group.endswith(":") for group in scope.libraries)
        return check.api.complete and not is_structure
    if not owner.tables or not terms.is_path(owner_term):
        return False
    if not check.source.place.root and terms.is_global_path(owner_term):
        # A lone file shows only a part of a global table.
        return False
    return not any(check.holders(f"{table}.{terms.ANY_KEY}") for table in scope.tables)


def _holds_functions(check: Check, scope: Scope) -> bool:
    return False


def _members(check: Check, scope: Scope) -> list[Collection[str]]:
    groups = [*scope.libraries]
    groups += (f"{it}:" for start in scope.classes for it in check.engine.lineage(start))
    return [*map(check.children, scope.tables), *map(check.api.members, groups)]


def _label(owner_term: str, owner: Value, scope: Scope) -> str:
    if owner_term[0] == "%":
        name = terms.unescape(owner_term.partition(" ")[2].removesuffix(terms.INSTANCE))
        if "." not in name and name[0] != "?":
            return f"`{name}`"
    if terms.is_global_path(owner_term):
        return f"`{owner_term}`" if owner.realms else ""
    if owner.types and owner.sure:
        return f"`{owner.types[0].rstrip('.')}`"
    return "This table" if owner.sure and not scope.classes else ""


RULE = Rule(
    name="unknown-member",
    explanation=__doc__,
    bad='hook.Add("Think", "Demo", function()\n\tprint(math.Clmap(CurTime(), 0, 1))\nend)',
    good='hook.Add("Think", "Demo", function()\n\tprint(math.Clamp(CurTime(), 0, 1))\nend)',
    on_file=_check,
)
