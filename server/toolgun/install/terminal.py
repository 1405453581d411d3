"""What the three commands share in talking to the user."""

import argparse
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolgun.errors import ToolgunError


class Declined(ToolgunError):
    exit_code = 1


def add_options(parser: argparse.ArgumentParser, *, yes: bool) -> None:
    parser.add_argument(
        "--game", type=Path, metavar="DIR", help="the game's or dedicated server's folder"
    )
    if yes:
        parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


@contextmanager
def session() -> Iterator[None]:
    """Each step shows at once, and a failure of the disk is a message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = "No file is half written. Mend that, and run the command again."
        raise ToolgunError(f"{place}{error.strerror or error}. {advice}") from error


def ask(question: str) -> bool | None:
    """None when nobody is there to answer."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    from rich.prompt import Confirm
    from rich.text import Text

    try:
        return Confirm.ask(Text(question), default=False)
    except EOFError:
        # Windows takes NUL for a terminal.
        return None


def confirm(heading: str, steps: list[str], *, yes: bool) -> None:
    """Show a plan. Raises ToolgunError unless the user agrees to it."""
    print(heading, *steps, sep="\n  ")
    answer = yes or ask("Go ahead?")
    if answer is None:
        raise ToolgunError("Nothing was changed: there is no terminal to ask in. Add --yes.")
    if not answer:
        raise Declined("Nothing was changed.")
