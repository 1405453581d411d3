"""Outcomes as the lines that an agent or a person reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Final

from toolgun.running.run import FileOutcome

if TYPE_CHECKING:
    from toolgun.game.execute import Outcome
    from toolgun.game.frames import Realm
    from toolgun.running.jobs import Job
    from toolgun.running.scripts import Script

NAMED: Final = 8


def outcome_lines(outcome: Outcome, prefix: str = "=> ") -> Iterator[str]:
    yield from _printed(outcome.output)
    errors = (
        outcome.errors if isinstance(outcome, FileOutcome) else [outcome] * bool(outcome.failure)
    )
    yield from (error.error_text() for error in errors)
    yield from (prefix + value for value in outcome.values)
    if not errors and not outcome.values:
        yield "No values were returned."


def reload_lines(script: Script, outcomes: Mapping[Realm, FileOutcome | None]) -> Iterator[str]:
    yield script.name + (", as it is in the editor" if script.unsaved else "")
    for realm, outcome in outcomes.items():
        if outcome is None:
            yield f"{realm}: skipped, as this game is not running that realm."
            continue
        notes = ["failed" if outcome.errors else "reloaded"]
        if outcome.registered:
            notes.append(f"registered {_some(outcome.registered)}")
        elif script.units and outcome.errors:
            notes.append("nothing was registered")
        if others := [name for name in outcome.ran if name != script.name]:
            notes.append(f"also ran {_some(others)}")
        if outcome.borrowed:
            notes.append(f"ran the game's copy of {_some(outcome.borrowed)}")
        yield f"{realm}: {'; '.join(notes)}."
        yield from _printed(outcome.output)
        yield from (error.error_text() for error in outcome.errors)


def job_headline(job: Job) -> str:
    if job.outcome:
        state = job.outcome.errors[-1].failure if job.outcome.errors else "done"
        line = f"Job {job.id}: {state} after {job.seconds:.1f} s"
    else:
        line = f"Job {job.id}: running for {job.seconds:.1f} s"
    if (progress := job.progress) and (not job.outcome or job.outcome.errors):
        total = "" if progress.total is None else f" of {progress.total:.15g}"
        line += f", at {progress.done:.15g}{total} {progress.message}".rstrip()
    return line + "."


def job_lines(job: Job) -> Iterator[str]:
    yield job_headline(job)
    yield from _printed(job.printed)
    if job.reports:
        yield from ("Latest reports:", *job.reports)
    if job.outcome:
        yield from outcome_lines(job.outcome)


def _printed(output: str) -> list[str]:
    return ["Printed:", output.removesuffix("\n")] if output else []


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more
