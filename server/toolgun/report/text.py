"""Findings for people: the source line with the fault underlined, and a summary."""

from collections.abc import Iterator, Sequence
from typing import Final

from toolgun.report.model import Located, Spot, locate, tally
from toolgun_glua.findings import Finding, Severity
from toolgun_glua.rules.rule import count
from toolgun_glua.text import printable

Styled = tuple[str, str]
"""A piece of text and its style, in rich's words."""

_COLOURS: Final[dict[Severity, str]] = {
    "error": "bold red",
    "warning": "bold yellow",
    "info": "bold cyan",
    "hint": "bold green",
}
_MARGIN: Final = "blue"
_WIDTH: Final = 120


def render(label: str, text: str, findings: Sequence[Finding]) -> str:
    """Plain excerpts for one file."""
    return plain(piece for finding in locate(label, text, findings) for piece in excerpt(finding))


def plain(pieces: Iterator[Styled]) -> str:
    return "".join(text for text, _ in pieces)


def excerpt(finding: Located) -> Iterator[Styled]:
    colour = _COLOURS[finding.severity]
    yield f"{_address(finding.spot)}: ", "bold"
    yield f"{finding.severity}[{finding.rule}]", colour
    yield f": {finding.message}\n", ""
    yield from _underlined(finding.spot, "^", colour)
    for spot, message in finding.related:
        yield f"  {_address(spot)}: {message}\n", "dim"
        yield from _underlined(spot, "-", _MARGIN)
    yield "\n", ""


def summary(findings: Sequence[Located], files: int, seconds: float) -> Iterator[Styled]:
    counts = tally(findings)
    if not counts["error"] and not counts["warning"]:
        yield "No errors or warnings", "bold green"
    for position, severity in enumerate(it for it in _COLOURS if counts[it]):
        if position or not (counts["error"] or counts["warning"]):
            yield ", ", ""
        noun = "note" if severity == "info" else severity
        yield count(counts[severity], noun), _COLOURS[severity]
    yield f" in {count(files, 'file')} ({seconds:.2f} s)\n", ""


def _address(spot: Spot) -> str:
    return f"{printable(spot.path)}:{spot.line}:{spot.column}"


def _underlined(spot: Spot, mark: str, colour: str) -> Iterator[Styled]:
    if (spot.line, spot.column) == (spot.end_line, spot.end_column) == (1, 1):
        return
    line, start = spot.source, spot.column - 1
    end = spot.end_column - 1 if spot.end_line == spot.line else len(line)
    before, fault = line[max(start - _WIDTH // 2, 0) : start].lstrip(), line[start:end][:_WIDTH]
    after = line[start + len(fault) :][: _WIDTH // 2]
    before, fault, after = (printable(it).replace("\t", " ") for it in (before, fault, after))
    number = f"{spot.line:>5}"
    yield f"{number} | ", _MARGIN
    yield f"{before}{fault}{after}".rstrip() + "\n", ""
    yield f"{'':>{len(number)}} | ", _MARGIN
    yield f"{' ' * _cells(before)}{mark * max(_cells(fault), 1)}\n", colour


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
