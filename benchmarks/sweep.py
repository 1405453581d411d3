"""Time every command, tool and lesser editor request, on a small and a large input.

    python -m benchmarks.sweep LARGE_ADDON [--parts ...] [--only REGEX]

It needs TOOLGUN_WIKI_URL, a local copy of the wiki. The cases are in sweep_cases.py.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from string import Template
from typing import Any

from benchmarks import ours, report
from benchmarks import sweep_cases as cases
from benchmarks.lsp_client import Client
from benchmarks.sweep_inputs import Inputs
from benchmarks.timing import scratch_folder
from toolgun.cli import COMMANDS
from toolgun.tools.catalog import Catalog

Timer = Callable[[str], float]
"""Runs a row, and gives its seconds."""


def filled(row: str, words: dict[str, object]) -> list[str]:
    return [Template(word).substitute(words) for word in shlex.split(row)]


@contextmanager
def terminal(inputs: Inputs) -> Iterator[Timer]:
    def run(row: str) -> float:
        words, env = filled(row, inputs.words), dict(os.environ)
        if "=" in words[0]:
            env.update([words.pop(0).split("=", 1)])
        start = time.perf_counter()
        done = subprocess.run(
            [*ours.TOOLGUN, *words], cwd=inputs.addon, env=env, capture_output=True
        )
        seconds = time.perf_counter() - start
        # 1 stands for findings, but Python also exits with it after a crash.
        if done.returncode > 1 or b"Traceback" in done.stderr:
            raise RuntimeError(f"{row} failed: {done.stderr.decode()}")
        return seconds

    yield run


class Agent(ours.Agent):
    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self.answer = super()._request(method, params)
        return self.answer


@contextmanager
def agent(inputs: Inputs) -> Iterator[Timer]:
    tools = Catalog.load().tools

    def run(row: str) -> float:
        name, *words = filled(row, inputs.words)
        arguments = dict(map(tools[name].parse_word, words))
        seconds = ai.call(name, **arguments)
        if found := re.search(r"(?:[Jj]ob |#)(\d+)", ai.answer["content"][0]["text"]):
            inputs.words["id"] = found[1]
        return seconds

    with Agent(inputs.addon) as ai:
        ai.call("lua_check")
        yield run


@contextmanager
def editor(inputs: Inputs) -> Iterator[Timer]:
    """Each request follows a keystroke and its diagnostics, so no answer is a remembered one."""
    client, uri = Client([*ours.TOOLGUN, "lsp"], inputs.addon, os.environ, {}), inputs.file.as_uri()
    words = {name: json.dumps(it) for name, it in inputs.places.items()}
    version = 0

    def type_a_key() -> None:
        nonlocal version
        version += 1
        changed = {"uri": uri, "version": version}
        change = {"text": f"{inputs.text}\nzq_probe_{version}()"}
        client.notify(
            "textDocument/didChange", {"textDocument": changed, "contentChanges": [change]}
        )
        client.wait(lambda it: f"`zq_probe_{version}`" in json.dumps(it))

    def run(row: str) -> float:
        method, *pairs = row.split()
        params = {"textDocument": {"uri": uri}}
        for key, _, value in (it.partition("=") for it in pairs):
            params[key] = json.loads(Template(value).substitute(words))
        type_a_key()
        start, number = time.perf_counter(), client.ask(method, params)
        arrived, answer = client.wait(lambda it: it.get("id") == number)
        if "error" in answer:
            raise RuntimeError(f"{row} failed: {answer['error']}")
        if method.endswith("prepareCallHierarchy"):
            words["item"] = json.dumps(answer["result"][0])
        return arrived - start

    try:
        client.request("initialize", {"rootUri": inputs.addon.as_uri(), "capabilities": {}})
        client.notify("initialized", {})
        item = {"uri": uri, "languageId": "lua", "version": 0, "text": inputs.text}
        client.notify("textDocument/didOpen", {"textDocument": item})
        yield run
    finally:
        client.close()


Caller = Callable[[Inputs], AbstractContextManager[Timer]]
Setting = Callable[[Inputs], AbstractContextManager[object]]
# The rows, who calls them, and what runs meanwhile.
PARTS: dict[str, tuple[str, Caller, Setting]] = {
    "commands": (cases.COMMANDS, terminal, nullcontext),
    "wiki": (cases.WIKI, terminal, nullcontext),
    "maps": (cases.MAPS, terminal, nullcontext),
    "in-game": (cases.IN_GAME, terminal, Inputs.busy_game),
    "tools": (cases.TOOLS, agent, nullcontext),
    "game-tools": (cases.GAME_TOOLS, agent, Inputs.busy_game),
    "launching": (cases.LAUNCHING, agent, Inputs.launchable_game),
    "editor": (cases.REQUESTS, editor, nullcontext),
}


def forgotten() -> set[str]:
    """The commands and tools that are neither timed nor excused."""
    names = set(Catalog.load().tools)
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"toolgun.cli.{name}").configure(parser)
        groups = [it for it in parser._actions if it.nargs == argparse.PARSER]
        names |= {f"{name} {action}" for it in groups for action in it.choices or ()} or {name}
    rows = "".join(part[0] for part in PARTS.values())
    timed = {it for it in names if re.search(rf"(?m)^(\w+=\S+ )?{it}( |$)", rows)}
    return names - timed - cases.NOT_TIMED.keys()


def measure(part: str, inputs: Inputs, args: argparse.Namespace) -> dict[str, list[float]]:
    rows, caller, setting = PARTS[part]
    times = defaultdict(list)
    os.environ["TOOLGUN_GAME"] = str(inputs.game)
    try:
        with setting(inputs), caller(inputs) as run:
            for _ in range(args.rounds):
                if caller is terminal:
                    inputs.reset()
                for row in filter(args.only.search, rows.strip().splitlines()):
                    times[row].append(run(row))
    finally:
        ours.end_shared()
    return times


def figures(times: list[float]) -> Iterator[str]:
    return map(report.duration, (times[0], statistics.median(times[1:] or times)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("addon", type=Path, help="a large one. It is copied")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", type=re.compile, default="", help="the rows to run")
    parser.add_argument("--rounds", type=int, default=2, help="default: %(default)s")
    args, known = parser.parse_args(), os.environ.get("TOOLGUN_HOME")
    if missing := forgotten():
        sys.exit(f"sweep_cases.py lacks: {', '.join(sorted(missing))}")
    if not os.environ.get("TOOLGUN_WIKI_URL"):
        sys.exit("Set TOOLGUN_WIKI_URL to a local copy of the wiki.")
    with scratch_folder() as folder:
        if known and Path(known, "wiki").is_dir():
            shutil.copytree(Path(known, "wiki"), folder / "home" / "wiki")
        # The search builds the wiki's index, which a copied cache may lack.
        for words in (["sync"], ["search", "print"]):
            subprocess.run([*ours.TOOLGUN, "wiki", *words], check=True, stdout=subprocess.DEVNULL)
        sizes = Inputs(folder / "small", None), Inputs(folder / "large", args.addon)
        for part in args.parts:
            small, large = (measure(part, it, args) for it in sizes)
            rows = ((f"`{row}`", *figures(small[row]), *figures(large[row])) for row in small)
            heads = part, "Small, first", "again", "Large, first", "again"
            print(report.table(heads, rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
