"""Running copies of Hammer, and the commands of their shell channel."""

import re
from pathlib import Path
from typing import Final

from msgspec import Struct

from toolgun.errors import ToolgunError
from toolgun.maps.win32 import Desktop, Window

_CHANNEL: Final = "Worldcraft_ShellMessageWnd"
_KINDS: Final = {"hammer.exe": "Hammer", "hammerplusplus.exe": "Hammer++"}
_OPEN_MAP: Final = re.compile(r"\[(.+\.vmf)(?=\]|[ *:])", re.IGNORECASE)
_MAX_COMMAND: Final = 2048


class Editor(Struct, frozen=True):
    pid: int
    kind: str
    main: Window | None
    channel: Window | None
    map: Path | None

    def __str__(self) -> str:
        return f"{self.kind} (pid {self.pid}) with {self.map or 'no saved map'}"


def find_editors(desktop: Desktop) -> list[Editor]:
    by_process: dict[int, list[Window]] = {}
    for window in desktop.windows():
        by_process.setdefault(window.pid, []).append(window)
    found = []
    for pid, windows in sorted(by_process.items()):
        channel = next((it for it in windows if it.kind == _CHANNEL), None)
        titled = [it for it in windows if it.visible and it.title.startswith("Hammer")]
        kind = _KINDS.get(Path(desktop.program(pid)).name.lower()) if titled or channel else None
        if kind or channel:
            main = max(titled, key=lambda it: "[" in it.title, default=None)
            named = _OPEN_MAP.search(main.title) if main else None
            path = Path(named[1]) if named else None
            found.append(Editor(pid, kind or "Hammer", main, channel, path))
    return found


def choose(editors: list[Editor], pid: int | None) -> Editor:
    fitting = [it for it in editors if pid in (None, it.pid)]
    with_map = [it for it in fitting if it.map]
    if len(with_map or fitting) == 1:
        return (with_map or fitting)[0]
    if not editors:
        raise ToolgunError("Hammer is not running. Start it and open the map.")
    raise ToolgunError(f"Choose an editor by its pid: {'; '.join(map(str, editors))}.")


def send_edit(desktop: Desktop, editor: Editor, version: int, command: str) -> None:
    """Run one command in a session of its own."""
    if (channel := editor.channel) is None:
        raise ToolgunError(f"This {editor.kind} has no shell channel. Hammer++ needs build 8867.")
    assert editor.map
    name, edit = editor.map.stem, _encoded(command)
    # A client that crashed leaves its session open, and a second one is refused.
    desktop.send_text(channel, b"session_end")
    # The version in Hammer's memory drifts from the saved one.
    begins = (_encoded(f"session_begin {name} {version + drift}") for drift in (0, 1, -1))
    if not any(desktop.send_text(channel, begin) for begin in begins):
        advice = "Save it under a name without spaces" if " " in name else "Save the map in Hammer"
        raise ToolgunError(f"Hammer refused a session for {name}. {advice}, and try again.")
    accepted = desktop.send_text(channel, edit)
    desktop.send_text(channel, b"session_end")
    if not accepted:
        raise ToolgunError(
            f"Hammer refused `{command}`, and gives no reason. "
            "If the entity has changed since the last save, save the map and try again."
        )


def _encoded(command: str) -> bytes:
    try:
        data = command.encode("mbcs")
    except UnicodeEncodeError as error:
        letter = command[error.start : error.end]
        raise ToolgunError(f"Hammer's code page has no {letter!a}.") from error
    if len(data) >= _MAX_COMMAND:
        raise ToolgunError(f"Hammer takes commands of under {_MAX_COMMAND} bytes.")
    return data
