"""Findings with lines and columns, as every format needs them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from toolgun_glua.findings import Finding, Severity
from toolgun_glua.text import LineIndex


class Spot(Struct, frozen=True):
    """A range in a file. Lines and columns count from 1, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    source: str
    """The text of the first line."""


class Located(Struct, frozen=True):
    spot: Spot
    rule: str
    severity: Severity
    message: str
    related: tuple[tuple[Spot, str], ...] = ()


def spot(label: str, lines: LineIndex, start: int, end: int) -> Spot:
    line, column = lines.position(start)
    end_line, end_column = lines.position(end)
    return Spot(label, line + 1, column + 1, end_line + 1, end_column + 1, lines.line(line))


def locate(
    label: str,
    text: str,
    findings: Sequence[Finding],
    other_file: Callable[[Path], tuple[str, str]] | None = None,
) -> list[Located]:
    """`other_file` gives the label and text of a file that a finding refers to."""
    lines = LineIndex(text)
    located = []
    for finding in findings:
        related = []
        for other in finding.related if other_file else ():
            assert other_file
            other_label, other_text = other_file(Path(other.path))
            related.append(
                (spot(other_label, LineIndex(other_text), other.start, other.end), other.message)
            )
        where = spot(label, lines, finding.start, finding.end)
        located.append(
            Located(where, finding.rule, finding.severity, finding.message, tuple(related))
        )
    return located


def tally(findings: Iterable[Located]) -> Counter[Severity]:
    return Counter(finding.severity for finding in findings)
