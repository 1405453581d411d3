"""All of the language's access to the disk: finding Lua files and reading them."""

import os
import re
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path, PurePath
from typing import Final

from toolgun_glua.project.source import Stamp
from toolgun_glua.settings.model import FILES
from toolgun_glua.text import MAX_SIZE, TOO_LARGE, decode

_LUA_FOLDERS: Final = (
    *("autorun", "entities", "weapons", "effects", "vgui", "includes", "postprocess"),
    *("matproxy", "skins", "menu", "tests"),
)
_CONTENT_FOLDERS: Final = frozenset(
    ("materials", "models", "sound", "maps", "data", "cache", "download", "downloads", "content")
)
"""Beside a `lua` folder these are large and hold no code that the game runs."""
_SETTINGS_ENTRIES: Final = frozenset(name.partition("/")[0] for name in FILES)
_SETTINGS_NAMES: Final = frozenset(name.rpartition("/")[2] for name in FILES)
_ENGINE_PARTS: Final = frozenset(("hook.lua", "net.lua", "surface.lua", "entity.lua", "player.lua"))
_META: Final = re.compile(r"\s*---\s*@meta\b")
_ENGINE_FUNCTION: Final = re.compile(r"\nfunction (hook\.Add|(_G\.)?CurTime|Entity:GetPos)\(")
GAME_MARKS: Final = ("includes/init.lua", "derma/init.lua")
"""A `lua` folder with all of these is the game's own."""
MAX_SETTINGS: Final = 256 * 1024


class Refused(Exception):
    """The file is not checked. The message names the cause."""


class Vanished(Refused):
    """The file was there a moment ago."""


def digest_of(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def key_of(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def stamp_of(path: Path | str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ctime_ns)


def _refuse_disguise(link: Path) -> None:
    """Findings quote their file, so a workspace must not pass off any other file as its own."""
    target = Path(os.path.realpath(link))
    if link.suffix.lower() == ".lua" and target.suffix.lower() != ".lua":
        raise Refused("This is a link to a file that is not a .lua file, so it is not read.")
    if link.name in _SETTINGS_NAMES and target.name.lstrip(".") != link.name.lstrip("."):
        raise Refused("This is a link to a file of another name, so it is not read.")


def read(path: Path, limit: int = MAX_SIZE) -> str:
    if os.path.islink(path):
        _refuse_disguise(path)
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size or limit, limit) + 1)
    except FileNotFoundError as error:
        raise Vanished("This file no longer exists.") from error
    except OSError as error:
        kind = "folder" if os.path.isdir(path) else "file"
        raise Refused(f"This {kind} cannot be read: {error.strerror}.") from error
    if len(data) > limit:
        raise Refused(TOO_LARGE if limit == MAX_SIZE else f"This file is over {limit // 1024} KB.")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Refused("This file is saved as UTF-16, which cannot be loaded. Save it as UTF-8.")
    if data.startswith((b"\x1bLJ", b"\x1bLua")):
        raise Refused("This file is compiled Lua bytecode. Check its source instead.")
    if b"\0" in data[:1024]:
        raise Refused("This file holds zero bytes: it is binary or UTF-16. Save it as UTF-8 text.")
    return decode(data)


def describes_engine(text: str) -> bool:
    """Whether this is another checker's annotations for the game's API, which we know already."""
    return bool(_META.match(text) and _ENGINE_FUNCTION.search(text))


def _holds_engine_annotations(entries: list[os.DirEntry[str]]) -> bool:
    parts = {it.name.lower(): it.path for it in entries if it.name.lower() in _ENGINE_PARTS}
    try:
        return len(parts) > 2 and describes_engine(read(Path(parts["hook.lua"])))
    except (KeyError, Refused):
        return False


def game_folders(folder: Path) -> list[Path]:
    """The folders of the game's own Lua, given the game's folder, its `garrysmod` or its `lua`."""
    for lua in (folder, folder / "lua", folder / "garrysmod" / "lua"):
        if lua.name == "lua" and all(os.path.isfile(lua / mark) for mark in GAME_MARKS):
            modes = (lua.parent / "gamemodes" / it for it in ("base", "sandbox", "terrortown"))
            return [lua, *filter(os.path.isdir, modes)]
    return []


def lua_files(
    root: Path, on_settings: Callable[[Path], object] | None = None
) -> Iterator[tuple[str, str]]:
    """The path and key of each Lua file at or below `root`.

    Links are followed once, after all real folders. A folder that may not be listed is given as
    a file, so that it is reported. `on_settings` hears of the folders that may hold settings.
    """
    if not os.path.isdir(root):
        if os.path.exists(root):
            yield str(root), key_of(root)
        return
    seen: set[str] = set()
    pending = [(str(root), key_of(root))]
    links: list[tuple[str, str]] = []
    while pending or links:
        folder, folder_key = (pending or links).pop()
        if folder_key in seen:
            continue
        seen.add(folder_key)
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
        except PermissionError:
            yield folder, folder_key
            continue
        except OSError:
            continue
        if _holds_engine_annotations(entries):
            continue
        if on_settings and any(entry.name in _SETTINGS_ENTRIES for entry in entries):
            on_settings(Path(folder))
        holds_code = any(entry.name in ("lua", "gamemode") for entry in entries)
        inside = os.path.join(folder_key, "")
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
            key = plain_key = inside + os.path.normcase(name)
            # Windows junctions are not symbolic links, so there every folder is resolved.
            if entry.is_symlink() or (is_folder and os.name == "nt"):
                key = key_of(Path(entry.path))
            if not is_folder:
                yield entry.path, key
            elif key == plain_key:
                pending.append((entry.path, key))
            elif not Path(folder_key).is_relative_to(key):
                links.append((entry.path, key))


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
