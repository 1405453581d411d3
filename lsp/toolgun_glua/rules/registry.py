"""The list of rules, and running them so that a fault in one costs only that rule on that file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Final, TypeVar

from toolgun_glua.findings import Finding
from toolgun_glua.rules import syntax_error
from toolgun_glua.rules.rule import Rule
from toolgun_glua.text import printable

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check
    from toolgun_glua.syntax.tree import Tree

_MODULES: Final = (
    "syntax_error",
    "unreadable_file",
    "invalid_settings",
    "undefined_global",
    "unknown_member",
    "wrong_realm",
    "argument_count",
    "argument_type",
    "operand_type",
    "colon_call",
    "deprecated",
    "unknown_hook",
    "hook_signature",
    "format_string",
    "duplicate_key",
    "suspicious_logic",
    "accidental_global",
    "net_unregistered",
    "net_unreceived",
    "net_mismatch",
    "missing_include",
    "missing_addcslua",
    "missing_asset",
    "file_case",
    "client_injection",
    "per_frame_cost",
)
RULES: Final[dict[str, Rule]] = {
    rule.name: rule for rule in (import_module(f"{__package__}.{name}").RULE for name in _MODULES)
}

_Subject = TypeVar("_Subject")


def _run(
    name: str, rule: Callable[[_Subject], Iterable[Finding]], subject: _Subject
) -> list[Finding]:
    try:
        return list(rule(subject))
    except Exception as error:
        message = f"The rule {name} failed on this file: {error!r}. Please report this to toolgun."
        return [Finding(0, 0, "internal-error", "info", message)]


def unchecked(error: Exception) -> Finding:
    """For a fault outside the rules. It fails a check, which would else pass the file unseen."""
    message = f"This file was not checked: {error!r}. Please report this to toolgun."
    return _printable(Finding(0, 0, "internal-error", "warning", message))


def check_syntax(tree: Tree) -> list[Finding]:
    return [
        it for rule in RULES.values() if rule.on_tree for it in _run(rule.name, rule.on_tree, tree)
    ]


def check_file(check: Check, *, syntax_only: bool = False) -> list[Finding]:
    body = check.body
    if note := syntax_error.foreign_file_note(check):
        return [note]
    findings = list(body.findings)
    for rule in RULES.values():
        if rule.on_file and not syntax_only:
            findings += _run(rule.name, rule.on_file, check)
    sound = [
        it for it in findings if not any(start <= it.start < end for start, end in body.damaged)
    ]
    # The wrong one of `.` and `:` shifts every argument, so it explains the call's other faults.
    shifted = {it.start for it in sound if it.rule == "colon-call"}
    calls = (
        [call for found in body.calls.values() for call in found if call.start in shifted]
        if shifted
        else []
    )
    echoes = {start for call in calls for start in (call.start, *call.spans[::2])}
    sound = [it for it in sound if it.start not in echoes or not it.rule.startswith("argument-")]
    unique = {(it.start, it.end, it.rule): it for it in (*body.errors, *sound)}
    return [_printable(unique[key]) for key in sorted(unique)]


def _printable(finding: Finding) -> Finding:
    if finding.message.isprintable():
        return finding
    from msgspec.structs import replace

    return replace(finding, message=printable(" ".join(finding.message.split())))
