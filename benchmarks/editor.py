"""How long an editor waits, through real LSP on a copy of wiremod/wire.

    TOOLGUN_CORPUS=... TOOLGUN_WIKI_URL=... python benchmarks/editor.py \
        [--luals PROGRAM --luals-library DIR] [--glua-ls PROGRAM --glua-annotations DIR]

A keystroke changes the name in a call of an undefined global in the middle of the file, and counts
as answered when a diagnostic names the new one. The call's table has a key twice, so that there is
also something to report that needs no other file. Requests go to seeded places in the 1,000-line
file. Every server has its default settings, so its figure includes any delay that it adds itself.
"""

import argparse
import itertools
import json
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from lsp_client import PATIENCE, Client, Message

TOOLGUN = [sys.executable, "-P", "-m", "toolgun"]
CAPABILITIES = {
    "workspace": {"configuration": True, "workspaceFolders": True},
    "window": {"workDoneProgress": True},
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True, "labelDetailsSupport": True}},
    },
}
REQUESTS: dict[str, Message] = {
    "hover": {},
    "definition": {},
    "completion": {"context": {"triggerKind": 1}},
    "references": {"context": {"includeDeclaration": True}},
    "rename": {"newName": "renamed"},
}
TYPING_PAUSE = 0.1


@dataclass
class Server:
    name: str
    command: list[str]
    settings: Message = field(default_factory=dict)
    files: Message = field(default_factory=dict)
    """Settings files for the workspace."""


class Document:
    def __init__(self, client: Client, path: Path) -> None:
        self.client, self.uri, self.version = client, path.as_uri(), 1
        self.lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
        starts = [n for n, it in enumerate(self.lines) if re.match(r"(local )?function ", it)]
        self.line = min(starts, key=lambda n: abs(n - len(self.lines) // 2))
        self.lines.insert(self.line, f"{self.probe}({{key = 1, key = 2}})")
        item = {"uri": self.uri, "languageId": "lua", "version": 1, "text": "\n".join(self.lines)}
        client.notify("textDocument/didOpen", {"textDocument": item})

    @property
    def probe(self) -> str:
        return f"zq_probe_{self.version:04}"

    def is_report(self, message: Message) -> bool:
        is_push = message.get("method") == "textDocument/publishDiagnostics"
        return is_push and message["params"]["uri"] == self.uri

    def shows_probe(self, message: Message) -> bool:
        return self.is_report(message) and self.probe in json.dumps(message["params"])

    def type(self) -> None:
        self.version += 1
        span = {"start": place(self.line, 0), "end": place(self.line, len(self.probe))}
        changed = {"uri": self.uri, "version": self.version}
        change = {"range": span, "text": self.probe}
        self.client.notify(
            "textDocument/didChange", {"textDocument": changed, "contentChanges": [change]}
        )

    def keystroke(self) -> float:
        time.sleep(TYPING_PAUSE)
        start = time.perf_counter()
        self.type()
        return self.client.wait(self.shows_probe)[0] - start

    def places(self) -> Iterator[Message]:
        """Without end: a seeded choice of names, with the cursor after their first letter."""
        spots = [
            place(number, name.start() + 1)
            for number, line in enumerate(self.lines)
            if line.isascii() and not re.search("--|//|[\"']", line)
            for name in re.finditer(r"(?<=[.:])[A-Za-z_]\w\w+|\b[A-Za-z_]\w\w+(?=[.:(,)])", line)
        ]
        chance = random.Random(1)
        while True:
            yield {"textDocument": {"uri": self.uri}, "position": chance.choice(spots)}


def place(line: int, character: int) -> Message:
    return {"line": line, "character": character}


class Run:
    def __init__(self, server: Server, root: Path, home: Path, count: int) -> None:
        self.server, self.root, self.home, self.count = server, root, home, count
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        sizes = {it: it.read_bytes().count(b"\n") for it in sorted(root.rglob("*.lua"))}
        # Expression 2's extensions are a dialect, which its own preprocessor turns into Lua.
        plain = [it for it in sizes if not re.search(rb"(?m)^\s*e2function", it.read_bytes())]
        plain = [it for it in plain if re.search(rb"(?m)^(local )?function ", it.read_bytes())]
        self.medium = min(plain, key=lambda it: abs(sizes[it] - 1000))
        self.largest = max(plain, key=sizes.__getitem__)
        for path in (self.medium, self.largest):
            print(f"{server.name}: {path.relative_to(root)}, {sizes[path]} lines", file=sys.stderr)

    @contextmanager
    def session(self, *, cold: bool) -> Iterator[Document]:
        for cache in self.home.rglob("analysis") if cold else ():
            shutil.rmtree(cache)
        env = {**os.environ, "TOOLGUN_HOME": str(self.home), "TOOLGUN_GAME": "none"}
        client = Client(self.server.command, self.root, env, self.server.settings)
        try:
            uri = self.root.as_uri()
            folders = [{"uri": uri, "name": "wire"}]
            greeting = {"processId": os.getpid(), "rootUri": uri, "workspaceFolders": folders}
            client.request("initialize", {**greeting, "capabilities": CAPABILITIES})
            client.notify("initialized", {})
            yield Document(client, self.medium)
        finally:
            # toolgun's shared process stays a moment. Until it has gone, a start is no start.
            shared = [psutil.Process(pid) for pid in self._shared_processes()]
            client.close()
            for process in psutil.wait_procs(shared, 30)[1]:
                process.terminate()

    def _shared_processes(self) -> list[int]:
        records = self.home.rglob("processes/*.json")
        pids = (json.loads(it.read_bytes())["pid"] for it in records)
        return [pid for pid in pids if psutil.pid_exists(pid)]

    def start(self, label: str, document: Document) -> None:
        client = document.client
        arrived, report = client.wait(
            lambda it: document.is_report(it) and it["params"]["diagnostics"]
        )
        self.times[f"{label}: first diagnostics"].append(arrived - client.started)
        if not document.shows_probe(report):
            arrived = client.wait(document.shows_probe)[0]
        self.times[f"{label}: diagnostics that need all files"].append(arrived - client.started)

    def while_indexing(self, document: Document) -> None:
        """A request every 50 ms, until the diagnostics show that the server knows the workspace."""
        client, places = document.client, document.places()
        methods = itertools.cycle(("hover", "definition", "completion"))
        waiting: dict[int, tuple[str, float]] = {}
        is_indexed, due = False, 0.0
        while (waiting or not is_indexed) and time.perf_counter() - client.started < PATIENCE:
            if not is_indexed and (now := time.perf_counter()) >= due:
                method, due = next(methods), now + 0.05
                number = client.ask(f"textDocument/{method}", next(places) | REQUESTS[method])
                waiting[number] = method, now
            with suppress(TimeoutError):
                arrived, message = client.wait(lambda _: True, 0.01)
                is_indexed |= document.shows_probe(message)
                if asked := waiting.pop(message.get("id", 0), None):
                    self.times[f"while indexing: {asked[0]}"].append(arrived - asked[1])

    def repeat(self, label: str, measure: Callable[[], float], count: int) -> None:
        self.times[label] += (measure() for _ in range(count))

    def requests(self, document: Document) -> None:
        client = document.client
        for method, extra in REQUESTS.items():
            answered = 0
            for _, params in zip(range(self.count), document.places(), strict=False):
                seconds, result = client.request(f"textDocument/{method}", params | extra)
                self.times[method].append(seconds)
                answered += bool(result)
            print(f"  {method}: {answered} of {self.count} had a result", file=sys.stderr)
        for _, params in zip(range(self.count // 2), document.places(), strict=False):
            time.sleep(TYPING_PAUSE)
            document.type()
            seconds, _ = client.request("textDocument/completion", params | REQUESTS["completion"])
            self.times["completion straight after a keystroke"].append(seconds)

    def measure(self, starts: int) -> None:
        for _ in range(starts):
            with self.session(cold=True) as document:
                self.while_indexing(document)
        for _ in range(starts - 1):
            with self.session(cold=True) as document:
                self.start("cold start", document)
        with self.session(cold=True) as document:
            self.start("cold start", document)
            self.repeat("keystroke, 1,000 lines", document.keystroke, self.count // 2)
            self.requests(document)
            largest = Document(document.client, self.largest)
            document.client.wait(largest.shows_probe)
            self.repeat("keystroke, largest file", largest.keystroke, self.count // 2)
        for _ in range(starts):
            with self.session(cold=False) as document:
                self.start("restart", document)


def figure(label: str, times: list[float]) -> str:
    if not times:
        return "none"
    times = sorted(times)
    median, p95 = times[len(times) // 2], times[math.ceil(0.95 * len(times)) - 1]
    if "start:" in label:
        return f"{median:.2f} s"
    return f"{p95 * 1000:.0f} ms ({median * 1000:.0f})"


def servers(options: argparse.Namespace) -> Iterator[Server]:
    yield Server("toolgun", [*TOOLGUN, "lsp"])
    if options.luals:
        luarc = {
            "runtime.version": "LuaJIT",
            "runtime.special": {"include": "dofile", "IncludeCS": "dofile"},
            "runtime.nonstandardSymbol": ["!", "!=", "&&", "||", "//", "/**/", "continue"],
            "workspace.library": [os.path.abspath(options.luals_library)],
            "workspace.checkThirdParty": False,
        }
        yield Server("LuaLS", [options.luals], {"Lua": {}}, {".luarc.json": luarc})
    if options.glua_ls:
        gluarc = {"gmod": {"annotationsPath": os.path.abspath(options.glua_annotations)}}
        yield Server("glua_ls", [options.glua_ls], files={".gluarc.json": gluarc})


def synced_home(home: Path) -> Path:
    """A wiki that `TOOLGUN_HOME` already holds spares most of the sync."""
    if (known := os.environ.get("TOOLGUN_HOME")) and Path(known, "wiki").is_dir():
        shutil.copytree(Path(known, "wiki"), home / "wiki")
    env = {**os.environ, "TOOLGUN_HOME": str(home)}
    subprocess.run([*TOOLGUN, "wiki", "sync"], env=env, check=True, stdout=sys.stderr)
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("luals", "luals-library", "glua-ls", "glua-annotations"):
        parser.add_argument(f"--{name}", default=os.environ.get(name.upper().replace("-", "_")))
    parser.add_argument("--only", help="the name of the one server to run")
    parser.add_argument("--count", type=int, default=100, help="requests of each kind")
    parser.add_argument("--starts", type=int, default=3, help="starts of each kind")
    options = parser.parse_args()
    if not {"TOOLGUN_CORPUS", "TOOLGUN_WIKI_URL"} <= os.environ.keys():
        parser.error("set TOOLGUN_CORPUS and TOOLGUN_WIKI_URL")
    if (options.luals and not options.luals_library) or (
        options.glua_ls and not options.glua_annotations
    ):
        parser.error("each peer needs the annotations of the game's API")
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        home = synced_home(Path(scratch).resolve() / "home")
        for server in servers(options):
            if options.only not in (None, server.name):
                continue
            root = Path(scratch).resolve() / server.name / "wire"
            shutil.copytree(Path(os.environ["TOOLGUN_CORPUS"], "wire", "lua"), root / "lua")
            for name, content in server.files.items():
                (root / name).write_text(json.dumps(content), encoding="utf-8")
            runs.append(run := Run(server, root, home, options.count))
            try:
                run.measure(options.starts)
            except OSError as error:
                print(f"{server.name} did not finish: {error}", file=sys.stderr)
    print(
        "| p95 (median); for starts, the median |", " | ".join(it.server.name for it in runs), "|"
    )
    print("| --- " * (len(runs) + 1) + "|")
    for label in dict.fromkeys(label for run in runs for label in run.times):
        print(f"| {label} |", " | ".join(figure(label, run.times[label]) for run in runs), "|")


if __name__ == "__main__":
    main()
