"""The record of the game folders that `toolgun install` has written to."""

from pathlib import Path
from typing import Final

import msgspec

from toolgun import home
from toolgun.errors import ToolgunError

VERSION: Final = 1


class Install(msgspec.Struct):
    game: str
    folders: list[str] = []
    """The folders that did not exist before, relative to `game`."""
    links: dict[str, str] = {}
    """Each link that toolgun made, relative to `game`, with the workspace that it points to."""


class _Head(msgspec.Struct):
    version: int


class _Record(_Head):
    installs: list[Install]


def record_file() -> Path:
    return home.data("installs") / "installs.json"


def _read() -> list[Install]:
    """A damaged record counts as empty. Raises ToolgunError for one of another version."""
    try:
        content = record_file().read_bytes()
        version = msgspec.json.decode(content, type=_Head).version
        if version == VERSION:
            return msgspec.json.decode(content, type=_Record).installs
    except (OSError, ValueError, msgspec.DecodeError):
        return []
    raise ToolgunError(
        f"{record_file()} has version {version}, and this toolgun knows version {VERSION}. "
        "Upgrade toolgun, or delete that file."
    )


def recorded_folders() -> list[Path]:
    """Newest first."""
    try:
        return [Path(install.game) for install in _read()]
    except ToolgunError:
        return []


def recorded(game: Path) -> Install:
    """What is known of this folder, which may be nothing."""
    return next((it for it in _read() if Path(it.game) == game), Install(str(game)))


def store(game: Path, install: Install | None) -> None:
    """Make `install` the newest, or forget the folder. Raises OSError."""
    from filelock import FileLock

    from toolgun_glua.saving import replace_users_file

    file = record_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        others = [it for it in _read() if Path(it.game) != game]
        record = _Record(VERSION, [install, *others] if install else others)
        replace_users_file(file, msgspec.json.format(msgspec.json.encode(record)))
