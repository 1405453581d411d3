"""Time toolgun, LuaLS and glua_check on each addon in TOOLGUN_CORPUS, one after the other.

    python benchmarks/check.py [ADDON ...]

The wiki must be synced. Ratios are to toolgun's cold run: 10x means ten times as long or as large.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import checkers
from checkers import Checker, Run

_HEADINGS = (
    *("Addon", "Checker", "Wall time", "CPU time", "Peak memory", "Errors and warnings"),
    "Per 1,000 lines",
)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.cost.seconds)[len(runs) // 2]


def after_one_change(addon: Path, files: list[Path], repeats: int) -> Run:
    """A function is added to the file of median size, with the cache of the run before."""
    settled = time.time() - 60
    for path in files:
        os.utime(path, (settled, settled))
    check = checkers.toolgun()
    check(addon)
    changed = sorted(files, key=lambda path: (path.stat().st_size, path))[len(files) // 2]
    original = changed.read_bytes()
    runs = []
    for number in range(repeats):
        added = f"function BenchmarkEdit{number}() return CurTime() end\n"
        changed.write_bytes(added.encode() + original.removeprefix(b"\xef\xbb\xbf"))
        runs.append(check(addon))
    changed.write_bytes(original)
    return median(runs)


def compare(addon: Path, peers: dict[str, Checker], repeats: int) -> list[list[object]]:
    files = sorted(path for path in addon.rglob("*.lua") if path.is_file())
    lines = sum(len(path.read_bytes().splitlines()) for path in files)
    cold = median([checkers.toolgun("--no-cache")(addon) for _ in range(repeats)])
    runs = {
        "toolgun, cold": cold,
        "toolgun, one file changed": after_one_change(addon, files, repeats),
    }
    runs |= {name: check(addon) for name, check in peers.items()}
    base = cold.cost
    return [
        [
            f"{addon.name}, {lines:,} lines" if run is cold else "",
            name,
            f"{run.cost.seconds:.2f} s ({run.cost.seconds / base.seconds:.1f}x)",
            f"{run.cost.cpu_seconds:.2f} s ({run.cost.cpu_seconds / base.cpu_seconds:.1f}x)",
            f"{run.cost.peak_bytes / 2**20:,.0f} MB ({run.cost.peak_bytes / base.peak_bytes:.1f}x)",
            f"{len(run.faults):,}",
            f"{1000 * len(run.faults) / lines:.2f}",
        ]
        for name, run in runs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("addons", nargs="*", type=Path, help="default: all in TOOLGUN_CORPUS")
    parser.add_argument("--repeats", type=int, default=3, help="toolgun's runs; the median counts")
    checkers.add_peer_arguments(parser)
    args = parser.parse_args()
    if not args.addons and not os.environ.get("TOOLGUN_CORPUS"):
        sys.exit("Name some addons, or set TOOLGUN_CORPUS to the folder that holds them.")
    addons = args.addons or sorted(
        filter(Path.is_dir, Path(os.environ["TOOLGUN_CORPUS"]).iterdir())
    )
    checkers.require_synced_wiki()
    peers = checkers.peers(args)
    rows: list[list[object]] = [list(_HEADINGS)]
    for addon in addons:
        print(f"Checking {addon}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            rows += compare(checkers.plain_copy(addon, Path(scratch)), peers, args.repeats)
    checkers.print_table(rows)


if __name__ == "__main__":
    main()
