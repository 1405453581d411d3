"""Lua errors in a dedicated server's console, where `OnLuaError` does not always see them."""

import re
from collections.abc import Collection, Hashable
from typing import Final

from toolgun.game.journal import LuaError, StackFrame

_HEAD: Final = re.compile(r"\[([^\]]+)\] (.+)")
_FRAME: Final = re.compile(r" +(\d{1,3})\. (.*?) - (.+):(-?\d{1,9})")
_PLACE: Final = re.compile(r"[^:]+:\d+: ")
_MAX_LINE: Final = 8192
_MAX_LINES: Final = 64
_MAX_UNMATCHED: Final = 1000


class PrintedErrors:
    """Reads `[addon] message`, then rows such as `  1. name - file:line`, then an empty line."""

    def __init__(self) -> None:
        self._partial = ""
        self._previous = ""
        self._realm = self._tag = ""
        self._message: list[str] = []
        self._stack: list[StackFrame] = []

    def feed(self, piece: str) -> tuple[str, LuaError] | None:
        """Take up to one line. Returns the realm and the error that it ends, if it ends one."""
        line = (self._partial + piece)[:_MAX_LINE]
        self._partial = "" if piece.endswith("\n") else line
        if self._partial:
            return None
        line = line.rstrip("\r\n")
        if self._message and (row := _FRAME.fullmatch(line)) and len(self._stack) < _MAX_LINES:
            name = "" if row[2] == "unknown" else row[2]
            self._stack.append(StackFrame(row[3], int(row[4]), name))
            return None
        head, ended = _HEAD.fullmatch(line), None
        if head or not line or self._stack or len(self._message) == _MAX_LINES:
            ended = self._end()
        if head:
            self._tag, self._message = head[1], [head[2]]
            # The server prints its clients' errors under `[name|id|steam id] Lua Error:`.
            self._realm = "client" if self._previous.endswith("] Lua Error:") else "server"
        elif self._message:
            self._message.append(line)
        self._previous = line or self._previous
        return ended

    def _end(self) -> tuple[str, LuaError] | None:
        message, stack = self._message, self._stack
        self._message, self._stack = [], []
        # Many addons print `[name] text`, so that alone is no error.
        if not stack and not (message and self._tag == "ERROR" and _PLACE.match(message[0])):
            return None
        text = "\n".join(message) if stack else message[0]
        return self._realm, LuaError(text, "" if self._tag == "ERROR" else self._tag, tuple(stack))


def without_errors(lines: list[str], messages: Collection[str]) -> list[str]:
    """The lines that are no part of a printed error. `messages` finds those without a stack."""
    kept: list[str] = []
    head = None
    for line in lines:
        if tagged := _HEAD.fullmatch(line):
            head = len(kept)
        elif not line:
            head = None
        if _FRAME.fullmatch(line):
            del kept[len(kept) if head is None else head :]
        elif (tagged[2] if tagged else line) not in messages:
            kept.append(line)
    return kept


class Echoes:
    """Pairs the hook's report of an error with the console's, whichever comes first."""

    def __init__(self) -> None:
        self._hook_ahead: dict[Hashable, int] = {}

    def is_new(self, realm: str, error: LuaError, *, printed: bool) -> bool:
        key, step = (realm, error.identity), -1 if printed else 1
        before = self._hook_ahead.pop(key, 0)
        if before + step:
            self._hook_ahead[key] = before + step
        if len(self._hook_ahead) > _MAX_UNMATCHED:
            del self._hook_ahead[next(iter(self._hook_ahead))]
        return before * step >= 0
