"""`toolgun console`: the game's console in a terminal, with what the agents do."""

import argparse
import asyncio
import sys

from toolgun.cli.mcp import add_root_option, root_of
from toolgun.console.terminal import Terminal
from toolgun.errors import ToolgunError


def configure(parser: argparse.ArgumentParser) -> None:
    add_root_option(parser)


def run(args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ToolgunError(
            "The console needs a terminal. In a script, use `toolgun run` or "
            "`toolgun call console_exec cmd=...`."
        )
    asyncio.run(Terminal(root_of(args)).run())
    return 0
