"""All of the language's access to the disk: finding Lua files and reading them."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Final

from toolgun_glua.project.source import Stamp
from toolgun_glua.text import MAX_SIZE, TOO_LARGE, decode

_LUA_FOLDERS: Final = (
    *("autorun", "entities", "weapons", "effects", "vgui", "includes", "postprocess"),
    *("matproxy", "skins", "menu", "tests"),
)
_CONTENT_FOLDERS: Final = frozenset(
    ("materials", "models", "sound", "maps", "data", "cache", "download", "downloads", "content")
)
"""Beside a `lua` folder these are large and hold no code that the game runs."""


class Refused(Exception):
    """The file is not checked. The message names the cause."""


def key_of(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def stamp_of(path: Path | str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size)


def read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise Refused(f"This file cannot be read: {error.strerror}.") from error
    if len(data) > MAX_SIZE:
        raise Refused(TOO_LARGE)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Refused("This file is saved as UTF-16, which the game cannot run. Save it as UTF-8.")
    if data.startswith((b"\x1bLJ", b"\x1bLua")):
        raise Refused("This file is compiled Lua bytecode. Check its source instead.")
    if b"\0" in data[:1024]:
        raise Refused("This file holds zero bytes: it is binary or UTF-16. Save it as UTF-8 text.")
    return decode(data)


def lua_files(root: Path) -> Iterator[tuple[str, str]]:
    """The path and key of each Lua file at or below `root`, following each link once."""
    if not root.is_dir():
        if root.exists():
            yield str(root), key_of(root)
        return
    seen: set[str] = set()
    pending = [(str(root), key_of(root))]
    while pending:
        folder, folder_key = pending.pop()
        if folder_key in seen:
            continue
        seen.add(folder_key)
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
        except OSError:
            continue
        holds_code = any(entry.name in ("lua", "gamemode") for entry in entries)
        for entry in entries:
            name = entry.name
            if (
                name[0] == "."
                or name == "node_modules"
                or (holds_code and name in _CONTENT_FOLDERS)
            ):
                continue
            try:
                is_folder = entry.is_dir()
                if not is_folder and not (name.lower().endswith(".lua") and entry.is_file()):
                    continue
            except OSError:
                continue
            # Windows junctions are not symbolic links, so every folder is resolved.
            resolve = is_folder or entry.is_symlink()
            key = (
                key_of(Path(entry.path))
                if resolve
                else folder_key + os.sep + os.path.normcase(name)
            )
            if is_folder:
                pending.append((entry.path, key))
            else:
                yield entry.path, key


class Mounts(dict[PurePath, tuple[PurePath, str] | None]):
    """For each folder, the Lua root that it is in, and that root's name if it is a gamemode."""

    def __missing__(self, folder: PurePath) -> tuple[PurePath, str] | None:
        above = self[folder.parent] if folder.parent != folder else None
        here = Path(folder)
        mount = above
        if any(
            os.path.exists(here / "gamemode" / name)
            for name in ("init.lua", "cl_init.lua", "shared.lua")
        ):
            mount = above if above and not above[1] else (folder, _gamemode_name(here))
        elif folder.name.lower() == "lua" and (
            os.path.exists(here.parent / "addon.json")
            or any(os.path.isdir(here / name) for name in _LUA_FOLDERS)
        ):
            mount = (folder, "")
        self[folder] = mount
        return mount


def _gamemode_name(folder: Path) -> str:
    """The name that the game knows a gamemode by, which a checkout's folder need not have."""
    for manifest in sorted(folder.glob("*.txt")):
        try:
            if read(manifest).lstrip().lower().startswith(f'"{manifest.stem.lower()}"'):
                return manifest.stem.lower()
        except Refused:
            continue
    return folder.name.lower()
