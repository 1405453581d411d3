"""Colour and progress. rich is slow to import, so it is loaded only when it has work."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Final

from toolgun.report.text import Styled

_PATIENCE: Final = 0.4
"""Seconds before a progress bar appears."""


def write(pieces: Iterable[Styled]) -> None:
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        sys.stdout.write("".join(text for text, _ in pieces))
        return
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console(soft_wrap=True)
    console.print(
        Segments(Segment(text, console.get_style(style or "none")) for text, style in pieces),
        end="",
    )


def follow(steps: Iterator[tuple[int, int]], title: str) -> None:
    """Run the steps, each `(done, total)`, with a bar on stderr if they take long."""
    deadline = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
    for done, total in steps:
        if time.monotonic() > deadline and done < total:
            from rich import progress
            from rich.console import Console

            columns = title, progress.BarColumn(), progress.MofNCompleteColumn()
            with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task(title, completed=done, total=total)
                for later, _ in steps:
                    bar.update(task, completed=later)
