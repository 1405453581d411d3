"""A game's console: its lines, running commands in it, and its variables."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Final, NamedTuple

import msgspec

from toolgun.game.commands import Command, split
from toolgun.game.errors import GameError
from toolgun.game.frames import Realm
from toolgun.game.game import Game
from toolgun.game.journal import ConsoleText, Page

PROTECTED: Final = 32
ARCHIVE: Final = 128
FLAG_NAMES: Final = {
    PROTECTED: "protected",
    ARCHIVE: "archive",
    256: "notify",
    512: "userinfo",
    8192: "replicated",
    16384: "cheat",
    262144: "lua_client",
    524288: "lua_server",
}
_SAVED_IN: Final = ("config.cfg", "client.vdf", "server.vdf")
_MAX_CONFIG_BYTES: Final = 4 << 20


class Line(NamedTuple):
    cursor: int
    """The cursor of what follows it."""
    pieces: list[ConsoleText]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces).rstrip("\r\n")

    @property
    def colored(self) -> str:
        runs = groupby(self.pieces, lambda piece: bytes(piece.color[:3]).hex())
        texts = ((color, "".join(it.text for it in run).rstrip("\r\n")) for color, run in runs)
        return "".join(f"{{#{color}}}{text}" for color, text in texts if text)


def lines_of(entries: Iterable[tuple[int, ConsoleText]]) -> Iterator[Line]:
    """The last line may be unfinished."""
    pieces: list[ConsoleText] = []
    for number, piece in entries:
        pieces.append(piece)
        if piece.text.endswith("\n"):
            yield Line(number + 1, pieces)
            pieces = []
    if pieces:
        yield Line(number + 1, pieces)


def some_lines(
    entries: list[tuple[int, ConsoleText]], limit: int, *, last: bool
) -> tuple[list[Line], int]:
    """The first or the last lines, and how many there are in all."""
    starts = [0, *(at for at, (_, it) in enumerate(entries[:-1], 1) if it.text.endswith("\n"))]
    first = max(len(starts) - limit, 0) if last else 0
    end = starts[first + limit] if first + limit < len(starts) else None
    return list(lines_of(entries[starts[first] : end])), len(starts) if entries else 0


class Output(NamedTuple):
    page: Page[ConsoleText]
    interruption: GameError | None
    """What ended the wait after the commands were handed over."""

    @property
    def lines(self) -> list[str]:
        return [line.text for line in lines_of(self.page.entries)]


async def run(game: Game, commands: list[Command], realm: Realm | None, frames: int) -> Output:
    """Run commands, and return what the console prints in the next frames."""
    async with game.typing:
        await game.catch_up()
        start, interruption = game.console.end, None
        # One on each line, so that no build can split them in another way than we did.
        await game.command("\n".join(it.text for it in commands), server=realm == "server")
        try:
            await game.call(game.host, "frames", {"count": frames})
        except GameError as error:
            interruption = error
        with suppress(GameError):
            await game.catch_up()
        return Output(game.console.since(start), interruption)


class ConVar(msgspec.Struct):
    name: str
    flags: int
    help: str = ""
    value: str | None = None
    """None when it is protected."""
    default: str = ""
    min: float | None = None
    max: float | None = None


async def convars(game: Game, names: Collection[str], realm: Realm | None) -> dict[str, ConVar]:
    """Those of the names that are convars."""
    if not names:
        return {}
    args = {"names": list(names)}
    found = await game.call(realm or game.host, "convars", args, returns=dict[str, ConVar])
    if not found:
        return found
    # Some convars that Lua made are saved although they lack the flag.
    saved = {it.name for file in _SAVED_IN for it in split(read_config(game, file) or "")}
    for convar in found.values():
        if convar.name.lower() in saved:
            convar.flags |= ARCHIVE
    return found


def read_config(game: Game, name: str) -> str | None:
    """A file of the game's `cfg` folder, named as for `exec`."""
    if re.search(r"\.\.|:|^[/\\]", name):
        return None
    file = game.address.folder / "garrysmod/cfg" / (name if "." in name else f"{name}.cfg")
    with suppress(OSError):
        if file.stat().st_size <= _MAX_CONFIG_BYTES:
            return file.read_text("utf-8-sig", "replace")
    return None
