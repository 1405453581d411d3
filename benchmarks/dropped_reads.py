"""How many `net.Read*` calls, dropped one at a time from real addons, does `net-mismatch` find?

Usage: python benchmarks/dropped_reads.py [ADDON...]. The default is each folder in TOOLGUN_CORPUS.
Every read that stands directly in a function given to `net.Receive` is tried. The API is the
built-in table. Each miss is printed.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from toolgun_glua.api.view import Api
from toolgun_glua.summary.build import body_of
from toolgun_glua.summary.model import FUNCTION_SHIFT
from toolgun_glua.workspace import Workspace


def reads(workspace: Workspace, path: Path) -> Iterator[tuple[int, int]]:
    body = body_of(workspace.source(path).summary)
    named = {call.args[1] for call in body.calls.get("net.Receive", ()) if len(call.args) > 1}
    for callee, calls in body.calls.items():
        for call in calls if re.fullmatch(r"net\.Read\w+", callee) else ():
            function = body.functions[call.context >> FUNCTION_SHIFT]
            is_named = function.term[:1] == "$" and function.term in named
            if call.mark and (is_named or function.attachment == "net.Receive.:>2"):
                yield call.mark - len("net"), call.end


def mismatches(workspace: Workspace, paths: list[Path]) -> set[tuple[Path, str]]:
    return {
        (path, finding.message)
        for path in paths
        for finding in workspace.findings(path)
        if finding.rule == "net-mismatch"
    }


def measure(addon: Path) -> tuple[int, int]:
    workspace = Workspace([addon], Api())
    list(workspace.refresh())
    paths = [path for path in workspace.files() if "net." in workspace.text(path)]
    before = mismatches(workspace, paths)
    found = tried = 0
    for path in paths:
        text = workspace.text(path)
        for start, end in list(reads(workspace, path)):
            workspace.set_buffer(path, text[:start] + "tobool(0)" + text[end:])
            tried += 1
            if mismatches(workspace, [path]) - before or mismatches(workspace, paths) - before:
                found += 1
            else:
                line = text.count("\n", 0, start) + 1
                print(
                    f"  missed {path.relative_to(addon)}:{line} {text[start:end].partition('(')[0]}"
                )
        workspace.close_buffer(path)
    return found, tried


def main() -> None:
    addons = [Path(it).resolve() for it in sys.argv[1:]]
    found = tried = 0
    for addon in addons or sorted(
        filter(Path.is_dir, Path(os.environ["TOOLGUN_CORPUS"]).iterdir())
    ):
        hits, count = measure(addon)
        print(f"{addon.name}: {hits} of {count}")
        found, tried = found + hits, tried + count
    print(f"all: {found} of {tried}, {found / max(tried, 1):.1%}")


if __name__ == "__main__":
    main()
