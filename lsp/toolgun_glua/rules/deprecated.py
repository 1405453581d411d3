"""A function is used that the wiki, or a `---@deprecated` annotation, marks as deprecated.

It still works, but may be removed, and usually has a better replacement.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolgun_glua.findings import Finding
from toolgun_glua.rules.rule import Rule
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import CALLED, CALLED_AS_METHOD, sites

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check


def _check(check: Check) -> Iterator[Finding]:
    for term, value, flat in check.reads:
        target = value.functions or value.entries
        if (
            not target
            or target[0].deprecated is None
            or not value.sure
            or not value.types
            or value.types[0].endswith(".")
        ):
            continue
        if any(it.deprecated is None for it in target) or (value.own and not value.functions):
            continue
        name = terms.last_name(term)
        shown = name if value.functions else value.entries[0].qualified
        message = f"`{shown}` is deprecated. {target[0].deprecated}".rstrip()
        for offset, _, role in sites(flat):
            if role in (CALLED, CALLED_AS_METHOD) or value.types != ("function",):
                yield Finding(offset, offset + len(name), RULE.name, "hint", message)


RULE = Rule(
    name="deprecated",
    explanation=__doc__,
    bad='print(GetConVarNumber("sv_gravity"))',
    good='print(GetConVar("sv_gravity"):GetFloat())',
    on_file=_check,
)
