"""The least of an LSP client, so that its own cost stays out of the figures."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

PATIENCE = 120.0
Message = dict[str, Any]


class Client:
    def __init__(
        self, command: Sequence[str], root: Path, env: Mapping[str, str], settings: Message
    ) -> None:
        """`settings` answers `workspace/configuration`, by section."""
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=root,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._settings = settings
        self._inbox: queue.Queue[tuple[float, Message] | None] = queue.Queue()
        self._writing = threading.Lock()
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()

    def notify(self, method: str, params: Message | None) -> None:
        self._send({"method": method, "params": params})

    def ask(self, method: str, params: Message | None) -> int:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def request(self, method: str, params: Message | None) -> tuple[float, Any]:
        """The seconds that the answer took, and its result."""
        start, number = time.perf_counter(), self.ask(method, params)
        arrived, answer = self.wait(lambda it: it.get("id") == number)
        return arrived - start, answer.get("result")

    def wait(
        self, wanted: Callable[[Message], object], patience: float = PATIENCE
    ) -> tuple[float, Message]:
        """The next such message, and when it came. Those before it are dropped."""
        deadline = time.perf_counter() + patience
        while True:
            try:
                item = self._inbox.get(timeout=max(deadline - time.perf_counter(), 0))
            except queue.Empty:
                raise TimeoutError(f"no answer in {patience:g} s") from None
            if item is None:
                self._inbox.put(None)
                raise ConnectionError("the server ended")
            if wanted(item[1]):
                return item

    def close(self) -> None:
        try:
            number = self.ask("shutdown", None)
            self.wait(lambda it: it.get("id") == number, 3)
            self.notify("exit", None)
            self.process.wait(3)
        except (OSError, subprocess.TimeoutExpired):
            self.process.kill()
            self.process.wait()

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _read(self) -> None:
        stream, length = self.process.stdout, 0
        assert stream
        for line in stream:
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
            elif not line.strip():
                body = stream.read(length)
                arrived, message = time.perf_counter(), json.loads(body)
                if "id" in message and "method" in message:
                    self._answer(message)
                else:
                    self._inbox.put((arrived, message))
        self._inbox.put(None)

    def _answer(self, request: Message) -> None:
        result = None
        if request["method"] == "workspace/configuration":
            result = [self._settings.get(it.get("section")) for it in request["params"]["items"]]
        self._send({"id": request["id"], "result": result})
