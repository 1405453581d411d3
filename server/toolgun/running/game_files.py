"""Read a game's files, through its virtual file system or on disk, and no others."""

from __future__ import annotations

import asyncio
import fnmatch
import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal

import msgspec

from toolgun import home
from toolgun.game.errors import GameError
from toolgun.running.scratch import DEVICE

if TYPE_CHECKING:
    from toolgun.game.frames import Realm
    from toolgun.game.game import Game

MAX_READ: Final = 16 << 20
# A command that sets a secret, in a cfg file, a start script or a log; or a discovery record.
_SECRET: Final = re.compile(
    rb"(?:^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?|[+;\]\r])[ \t]*\"?"
    rb"(?:rcon_password|sv_password|tv_\w*password|sv_setsteamaccount)\"?[ \t]*[ \t\"]\"?[^\s\"=]"
    rb"|[ \t]-authkey[ \t]+\"?\w{32}|\Atoolgun \d+\n\d+\n[0-9a-f]{64}\n",
    re.IGNORECASE | re.MULTILINE,
)
_SECRET_WORDS: Final = (b"password", b"steamaccount", b"authkey", b"toolgun ")
_SECRET_SETTING: Final = re.compile(
    rb"(?:passw|token|secret|steamaccount|api_?key|webhook)\w{0,40}\"?[ \t=]+\"?[^\s\"]",
    re.IGNORECASE,
)
_SETTINGS_FILE: Final = re.compile(r"\.(cfg|vdf|rc)$|(^|/)cfg/", re.IGNORECASE)


class Entry(msgspec.Struct):
    kind: Literal["file", "folder", "missing"]
    size: int = 0
    content: bytes | None = None


class Listing(msgspec.Struct):
    files: list[str]
    folders: list[str]


def path_parts(path: str) -> list[str]:
    """Refuses what could leave the folder, or be another name of a file, on any system."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    if (
        len(path) > 1000
        or path.startswith(("/", "\\"))
        or re.search("[\0-\x1f:\ud800-\udfff]", path)
        or any(part.endswith((".", " ")) or DEVICE.fullmatch(part) for part in parts)
    ):
        raise GameError(
            "forbidden",
            f"{path[:200]!r} is not a path inside the game. Give a relative one, with no .. or"
            " drive letter.",
        )
    return parts


def _content(path: str, entry: Entry) -> bytes:
    if entry.kind != "file":
        problem = "is a folder" if entry.kind == "folder" else "does not exist"
        raise GameError("not_found", f"{path} {problem}. game_file_list shows what is there.")
    if entry.size > MAX_READ:
        raise GameError("result_too_large", f"{path} has {entry.size:,} bytes, over 16 MB.")
    if entry.content is None:
        raise GameError("io_error", f"The game does not let Lua read {path}.")
    # Without its zero bytes, UTF-16 reads as ASCII does.
    plain = entry.content.replace(b"\0", b"")
    lower = plain.lower()
    if (any(word in lower for word in _SECRET_WORDS) and _SECRET.search(plain)) or (
        _SETTINGS_FILE.search(path) and _SECRET_SETTING.search(plain)
    ):
        raise GameError("forbidden", f"{path} holds a password or a token, so it is not shown.")
    return entry.content


def _require_inside(path: Path, folders: Sequence[Path], shown: str) -> None:
    real = Path(os.path.realpath(path))
    if real.is_relative_to(os.path.realpath(home.state(""))):
        raise GameError("forbidden", f"{shown} is one of toolgun's private files.")
    if not any(real.is_relative_to(os.path.realpath(folder)) for folder in folders):
        raise GameError(
            "forbidden",
            f"{shown} is behind a link that leaves the game's folder. The files of a linked addon"
            " are in the search paths GAME and LUA.",
        )


class DiskFiles:
    """Paths start at the folder that holds `garrysmod`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    async def stat(self, paths: Sequence[str]) -> list[Entry]:
        return await asyncio.to_thread(lambda: [_entry(self._path(path)) for path in paths])

    async def find(self, path: str, pattern: str) -> Listing:
        return await asyncio.to_thread(self._find, path, pattern)

    async def read(self, path: str) -> bytes:
        return await asyncio.to_thread(self._read, path)

    def _path(self, path: str) -> Path:
        named = self.folder.joinpath(*path_parts(path))
        _require_inside(named, [self.folder], path)
        return named

    def _find(self, path: str, pattern: str) -> Listing:
        try:
            with os.scandir(self._path(path)) as scan:
                found = [it for it in scan if fnmatch.fnmatchcase(it.name.lower(), pattern.lower())]
        except (FileNotFoundError, NotADirectoryError):
            found = []
        except OSError as error:
            raise GameError("io_error", f"{path} cannot be listed: {error.strerror}.") from None
        folders = {it.name for it in found if os.path.isdir(it)}
        return Listing(sorted({it.name for it in found} - folders), sorted(folders))

    def _read(self, path: str) -> bytes:
        file = self._path(path)
        entry = _entry(file)
        try:
            if entry.kind == "file" and entry.size <= MAX_READ:
                entry.content = file.read_bytes()
        except OSError as error:
            raise GameError("io_error", f"{path} cannot be read: {error.strerror}.") from None
        # By its real name, since a link may have another extension.
        real = Path(os.path.realpath(file)).relative_to(os.path.realpath(self.folder))
        return _content(real.as_posix(), entry)


def _entry(path: Path) -> Entry:
    try:
        status = path.stat()
    except OSError:
        return Entry("missing")
    if stat.S_ISDIR(status.st_mode):
        return Entry("folder")
    return Entry("file", status.st_size) if stat.S_ISREG(status.st_mode) else Entry("missing")


class VirtualFiles:
    """One of the game's search paths, such as GAME or LUA."""

    def __init__(self, game: Game, search_path: str) -> None:
        self.game = game
        self.realm: Realm = "server" if game.status.realms["server"] == "up" else "menu"
        self._args = {"search_path": search_path}

    async def stat(self, paths: Sequence[str]) -> list[Entry]:
        args = {**self._args, "paths": await self._checked(paths)}
        return await self.game.call(self.realm, "file_stat", args, returns=list[Entry])

    async def find(self, path: str, pattern: str) -> Listing:
        if re.search(r"[/\\:\0]|^\.\.", pattern):
            raise GameError("invalid_params", "A pattern matches names, as *.lua does.")
        (folder,) = await self._checked([path])
        args = {**self._args, "pattern": f"{folder}/{pattern}".lstrip("/")}
        return await self.game.call(self.realm, "file_list", args, returns=Listing)

    async def read(self, path: str) -> bytes:
        (path,) = await self._checked([path])
        args = {**self._args, "path": path, "most": MAX_READ}
        entry = await self.game.call(self.realm, "file_read", args, returns=Entry)
        return await asyncio.to_thread(_content, path, entry)

    async def _checked(self, paths: Sequence[str]) -> list[str]:
        plain = ["/".join(path_parts(path)) for path in paths]
        await asyncio.to_thread(_refuse_links, self.game.address.folder, plain)
        return plain


def _refuse_links(game_folder: Path, paths: Sequence[str]) -> None:
    """The game follows links. An addon or a gamemode may be one, but not a file inside it."""
    mod = game_folder / "garrysmod"
    addons = list(mod.glob("addons/*"))
    gamemodes = [it for top in (mod, *addons) for it in top.glob("gamemodes/*")]
    mounted = [game_folder, *addons, *mod.glob("gamemodes/*")]
    for root in _search_roots([mod, *addons], gamemodes):
        for path in paths:
            for spelling in {path, path.lower()}:
                if os.path.lexists(root / spelling):
                    _require_inside(root / spelling, mounted, path)


def _search_roots(tops: Sequence[Path], gamemodes: Sequence[Path]) -> Iterator[Path]:
    for top in tops:
        yield from (top / name for name in ("", "lua", "gamemodes", "data", "download"))
    for gamemode in gamemodes:
        yield from (gamemode / "content", gamemode / "entities")
