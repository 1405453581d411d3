"""`toolgun mcp`: the relay for coding agents."""

import argparse
from pathlib import Path

from toolgun.errors import ToolgunError
from toolgun.process.dialects import Mcp
from toolgun.process.relay import Relay, standard_streams
from toolgun.tools import TOOLSETS, parse_toolsets


def add_root_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root", default=".", metavar="DIR", help="the workspace (default: the current folder)"
    )


def root_of(args: argparse.Namespace) -> Path:
    root = Path(args.root).expanduser().resolve()
    if not root.is_dir():
        raise ToolgunError(f"--root must be a folder, and there is none at {root}.")
    return root


def configure(parser: argparse.ArgumentParser) -> None:
    add_root_option(parser)
    parser.add_argument(
        "--toolsets", metavar="A,B|all", help=f"offer only these: {', '.join(TOOLSETS)}"
    )
    parser.add_argument(
        "--read-only", action="store_true", help="offer no tool that can change a game or a file"
    )


def hello(protocol: str, args: argparse.Namespace) -> dict[str, object]:
    toolsets = None if args.toolsets is None else parse_toolsets(args.toolsets)
    return {"protocol": protocol, "toolsets": toolsets, "read_only": args.read_only}


def run(args: argparse.Namespace) -> int:
    greeting = hello("mcp", args)
    source, output = standard_streams()
    return Relay(Mcp(), root_of(args), greeting, output).run(source)
