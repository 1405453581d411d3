"""`hook.Add` names an event that nothing runs, or a hook method is misspelt.

Events are known from the game, from game events, and from `hook.Run` and `hook.Call` in the
workspace. Other addons run events of their own, so a name is reported only when it looks like a
slip for a known one, or like one that was cut short.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from toolgun_glua.api.model import EVENTS
from toolgun_glua.findings import Finding
from toolgun_glua.link.spelling import Suggestion, suggest, words
from toolgun_glua.realms import ALL
from toolgun_glua.rules.rule import Rule, did_you_mean
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import FIRES

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

_LOST_ENDING: Final = 2
"""As in `PlayerDisconnect` for `PlayerDisconnected`."""


def _check(check: Check) -> Iterator[Finding]:
    yield from _added(check)
    for function in check.body.functions:
        if (
            function.assigned
            and function.attachment
            and not check.resolve(function.attachment).entries
        ):
            yield from _defined(check, function.attachment)


def _defined(check: Check, member: str) -> Iterator[Finding]:
    """A method such as `ENT:Initalize`, which the game never calls and nor does the addon."""
    owner, _, name = member.rpartition(".")
    if (
        member not in check.body.writes
        or len(check.namesakes(name)) != 1
        or check.is_generated(name)
    ):
        return
    classes = check.scope(check.resolve(owner)).classes
    hooks = [
        check.api.members(f"{it}:")
        for start in classes
        for it in check.engine.lineage(start)
        if it.isupper()
    ]
    meant = suggest(name, *hooks)
    if (
        meant
        and meant.slip
        and name[0].isupper()
        and not check.holders(f"{owner}.{meant.name}")
        and not any(terms.last_name(term) == name for term in check.body.reads)
    ):
        start = check.body.writes[member][0]
        hint, fixes = did_you_mean(meant, start, start + len(name))
        yield Finding(
            start,
            start + len(name),
            RULE.name,
            "warning",
            f"The game has no hook `{name}`.{hint}",
            fixes,
        )


def _added(check: Check) -> Iterator[Finding]:
    for call in check.calls_to("hook.Add"):
        event = terms.literal(call.args[0]) if call.args else None
        if not event or _is_known(check, event):
            continue
        engine = [*check.api.members("GM:"), *check.api.members("SANDBOX:")]
        own = [terms.unescape(it) for it in check.children(FIRES[:-1]) if "*" not in it]
        suggestion = suggest(event, engine, own, check.api.members(EVENTS))
        if not (suggestion and suggestion.slip and suggestion.name[0].isupper()):
            slip = suggestion if suggestion and suggestion.slip else None
            suggestion = (_cut_short(event, engine) if check.api.complete else None) or slip
        if suggestion and check.realms(call.context)[0]:
            start, end = call.span(0)
            hint, fixes = did_you_mean(suggestion, start + 1, end - 1)
            message = f"Nothing runs the hook `{event}`.{hint}"
            yield Finding(
                start,
                end,
                RULE.name,
                "warning",
                message,
                fixes if end - start == len(event) + 2 else (),
            )


def _is_known(check: Check, event: str) -> bool:
    return bool(
        check.engine_hook(event)
        or check.api.get(EVENTS, event)
        or check.fires(event, ALL, computed=True)
    )


def _cut_short(event: str, known: list[str]) -> Suggestion | None:
    """A known event that differs only in the last letters, such as a missing `ed` or `s`."""
    for name in sorted(known) if len(words(event)) > 1 else ():
        short, long = sorted((name, event), key=len)
        if long.startswith(short) and len(long) - len(short) <= _LOST_ENDING and long[-1].isalpha():
            return Suggestion(name, slip=True)
    return None


RULE = Rule(
    name="unknown-hook",
    explanation=__doc__,
    bad='hook.Add("InitPostEntitiy", "Ready", function() print("ready") end)',
    good='hook.Add("InitPostEntity", "Ready", function() print("ready") end)',
    on_file=_check,
)
