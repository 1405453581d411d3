"""Score toolgun, LuaLS and glua_check on bugs that the maintainers of real addons went on to fix.

    python benchmarks/real_bugs.py CHECKOUTS [--clones FOLDER]

CHECKOUTS holds, for each row of real-bugs.tsv, the commit before the fix, in a folder named by the
first 8 digits of `fix_commit`. A bug is found when an error or a warning covers its line, or one
within two of it, and has the row's identifier in its range or its message. For a syntax error, any
syntax error there counts. The kinds and descriptions in the table are model-labelled.
"""

import argparse
import csv
import io
import json
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import asdict
from pathlib import Path

import checkers
from checkers import Checker, Report

from toolgun_glua.text import LineIndex, decode

TABLE = Path(__file__).with_name("real-bugs.tsv")
REACH = 2

Bug = dict[str, str]


def read_bugs() -> list[Bug]:
    with TABLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def finds(report: Report, bug: Bug, lines: LineIndex) -> bool:
    line = int(bug["line"])
    if report.path != bug["path"] or not report.line - REACH <= line <= report.end_line + REACH:
        return False
    if bug["kind"] == report.rule == "syntax-error":
        return True
    start = lines.offset(report.line - 1, report.column - 1)
    end = lines.offset(report.end_line - 1, report.end_column - 1)
    return bug["identifier"] in lines.text[start:end] or bug["identifier"] in report.message


def check_out(bug: Bug, clones: Path, folder: Path) -> None:
    clone = clones / bug["repo"].partition("/")[2]
    command = ["git", "-C", str(clone), "archive", "--format=zip", "-0", bug["fix_commit"] + "^"]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    draft = folder.with_suffix(".partial")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(draft)
    draft.rename(folder)


def faults(check: Checker, checkout: Path, kept: Path | None) -> list[Report]:
    if kept and kept.exists():
        return [Report(**row) for row in json.loads(kept.read_text("utf-8"))]
    with tempfile.TemporaryDirectory() as scratch:
        found = check(checkers.plain_copy(checkout, Path(scratch))).faults
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(list(map(asdict, found))), "utf-8")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--clones", type=Path, help="make missing checkouts from the clones here")
    parser.add_argument("--only", nargs="+", metavar="COMMIT", help="just these fixes")
    parser.add_argument("--keep", type=Path, help="keep the peers' findings here, and reuse them")
    checkers.add_peer_arguments(parser)
    args = parser.parse_args()
    checkers.require_synced_wiki()
    tools = {"toolgun": checkers.toolgun("--no-cache"), **checkers.peers(args)}
    bugs = [bug for bug in read_bugs() if bug["fix_commit"].startswith(tuple(args.only or [""]))]

    rows: list[list[object]] = [["Fix", "Repository", "Kind", "Identifier", *tools]]
    found, printed = dict.fromkeys(tools, 0), dict.fromkeys(tools, 0)
    for number, bug in enumerate(bugs, 1):
        checkout = args.checkouts / bug["fix_commit"][:8]
        print(f"{number} of {len(bugs)}: {checkout}", file=sys.stderr)
        if not checkout.exists():
            if not args.clones:
                sys.exit(f"{checkout} is missing. --clones makes it from a clone of {bug['repo']}.")
            check_out(bug, args.clones, checkout)
        lines = LineIndex(decode((checkout / bug["path"]).read_bytes()))
        rows.append([checkout.name, bug["repo"], bug["kind"], f"`{bug['identifier']}`"])
        for name, check in tools.items():
            keep = args.keep and name != "toolgun"
            kept = args.keep / f"{checkout.name}-{name}.json" if keep else None
            reports = faults(check, checkout, kept)
            rule = next((it.rule for it in reports if finds(it, bug, lines)), None)
            found[name] += rule is not None
            printed[name] += len(reports)
            rows[-1].append("missed" if rule is None else rule)
    rows.append(["Found", "", "", "", *(f"{it} of {len(bugs)}" for it in found.values())])
    rows.append(["Errors and warnings in all", "", "", "", *(f"{it:,}" for it in printed.values())])
    checkers.print_table(rows)


if __name__ == "__main__":
    main()
