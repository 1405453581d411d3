"""Who listens to a hook event and who runs it, directly or through the addon's wrappers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolgun_glua.link.origins import Origins
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import ADDS_HOOK, RUNS_HOOK, SPELLS, Body, CallSite

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

Mention = tuple[str, CallSite, int]
"""An event, the call that names it, and the number of that argument."""


def listened(check: Check) -> Iterator[Mention]:
    """Each event that the file adds a hook for."""
    for call in check.calls_to("hook.Add"):
        if call.args and (event := terms.literal(call.args[0])):
            yield event, call, 0
    yield from _through_wrappers(check, check.body, ADDS_HOOK)


def has_running_wrapper(check: Check) -> bool:
    return bool(check.holders(RUNS_HOOK))


def is_run_by_wrapper(check: Check, event: str) -> bool:
    return has_running_wrapper(check) and any(
        named == event
        for source in check.holders(SPELLS + event)
        if not source.from_game
        for named, _, _ in _through_wrappers(check, check.body_of(source), RUNS_HOOK)
    )


def _through_wrappers(check: Check, body: Body, kind: str) -> Iterator[Mention]:
    positions = {fact.term: int(fact.owner) for _, fact in check.facts(kind)}
    names = {*positions, *map(terms.given_name, positions)}
    origins = Origins(check)
    for callee, calls in body.calls.items() if names else ():
        reached = origins.of(callee) if terms.last_name(callee) in names else []
        # An object of unknown type may have a method of its own by that name.
        if len(reached) != 1 or reached[0] not in positions or callee[0] == "?":
            continue
        for call in calls:
            index = positions[reached[0]] - 1 - call.colon
            if 0 <= index < len(call.args) and (event := terms.literal(call.args[index])):
                yield event, call, index
