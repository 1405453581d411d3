"""A fault found in a file, placed by character offsets into its text."""

from typing import Final, Literal, TypeAlias, get_args

import msgspec

Severity: TypeAlias = Literal["error", "warning", "info", "hint"]
SEVERITIES: Final[tuple[Severity, ...]] = get_args(Severity)
"""The worst first."""


class Edit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    start: int
    end: int
    text: str


class Fix(msgspec.Struct, frozen=True, array_like=True, gc=False):
    title: str
    edits: tuple[Edit, ...]
    safe: bool = False
    """A safe fix needs no review: it cannot change what working code does."""


class Related(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Another place that explains a finding."""

    path: str
    start: int
    end: int
    message: str


class Finding(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    start: int
    end: int
    rule: str
    severity: Severity
    message: str
    fixes: tuple[Fix, ...] = ()
    related: tuple[Related, ...] = ()
