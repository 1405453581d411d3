"""`toolgun check`."""

import argparse
import gc
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from toolgun import home, knowledge, wiki_access
from toolgun.errors import ToolgunError
from toolgun.report import terminal, text
from toolgun.report.model import Located, locate
from toolgun_glua.api.view import Api
from toolgun_glua.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        default=[Path()],
        metavar="PATH",
        help="an addon, a gamemode, a folder of them, or a file (default: the current folder)",
    )
    parser.add_argument("--format", choices=("text", "json", "github", "sarif"), default="text")
    parser.add_argument(
        "--no-cache", action="store_true", help="neither read nor write results of earlier runs"
    )
    parser.add_argument("--offline", action="store_true", help="never contact the wiki")


def run(args: argparse.Namespace) -> int:
    started = time.monotonic()
    # Analysis makes millions of objects and no cycles, so collecting would only cost time.
    gc.disable()
    for path in args.paths:
        if not path.exists():
            raise ToolgunError(f"{path} does not exist.")
    workspace = Workspace(
        args.paths, Api(), cache=None if args.no_cache else home.cache("analysis")
    )
    terminal.follow(workspace.refresh(), "Reading")
    files = workspace.files()
    if not files:
        raise ToolgunError(f"there are no Lua files in {', '.join(map(str, args.paths))}.")
    layer = wiki_access.layer_for(workspace.used_names, offline=args.offline)
    workspace.set_api(knowledge.load_api(layer, workspace))

    findings: list[Located] = []
    absolute = any(path.is_absolute() for path in args.paths)
    terminal.follow(_check(workspace, files, findings, absolute), "Checking")
    workspace.save_cache()

    if args.format == "text":
        pieces = [piece for finding in findings for piece in text.excerpt(finding)]
        pieces += text.summary(findings, len(files), time.monotonic() - started)
        if not workspace.api.complete:
            pieces.append(
                (
                    "Checked against the built-in API table. `toolgun wiki sync` gets the whole API.\n",
                    "dim",
                )
            )
        terminal.write(pieces)
    else:
        from toolgun.report.machine import FORMATS

        sys.stdout.write(FORMATS[args.format](findings))
    return int(any(finding.severity in ("error", "warning") for finding in findings))


def _check(
    workspace: Workspace, files: list[Path], findings: list[Located], absolute: bool
) -> Iterator[tuple[int, int]]:
    def labelled(path: Path) -> tuple[str, str]:
        return str(path) if absolute else os.path.relpath(path), workspace.text(path)

    for done, path in enumerate(files, 1):
        if workspace.findings(path):
            # Reading the text first notices a file that changed during the run.
            findings += locate(*labelled(path), workspace.findings(path), labelled)
        yield done, len(files)
