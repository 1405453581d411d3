"""Start, question and end toolgun's own processes, with the least of an MCP client."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

TOOLGUN = [sys.executable, "-P", "-m", "toolgun"]


def _records() -> list[Path]:
    return list(Path(os.environ["TOOLGUN_HOME"]).glob("processes/*.json"))


def shared_processes() -> list[psutil.Process]:
    found = []
    for record in _records():
        with suppress(OSError, psutil.Error):
            found.append(psutil.Process(json.loads(record.read_bytes())["pid"]))
    return found


def end_shared(patience: float = 0) -> None:
    """The shared process stays a moment after its last client. Given time, it saves its cache."""
    for process in psutil.wait_procs(shared_processes(), patience)[1]:
        with suppress(psutil.Error):
            process.terminate()
    for record in _records():
        record.unlink(missing_ok=True)


def forget_analysis() -> None:
    shutil.rmtree(Path(os.environ["TOOLGUN_HOME"], "analysis"), ignore_errors=True)


class Agent:
    def __init__(self, root: Path) -> None:
        started = time.perf_counter()
        self._process = subprocess.Popen(
            [*TOOLGUN, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        client = {"name": "benchmark", "version": "1"}
        greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self._request("initialize", greeting)
        self.start_seconds = time.perf_counter() - started
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> "Agent":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def call(self, tool: str, /, **arguments: object) -> float:
        """The seconds that the answer took."""
        started = time.perf_counter()
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {result['content']}")
        return time.perf_counter() - started

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self._send({"id": (number := time.monotonic_ns()), "method": method, "params": params})
        for line in self._process.stdout or ():
            if (message := json.loads(line)).get("id") == number:
                return message["result"]
        raise ConnectionError("toolgun mcp ended")
