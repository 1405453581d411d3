"""Finds the running games, keeps a link to each, and picks the one that a call means."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from toolgun.game.discovery import Address, discovery_files, read_address
from toolgun.game.dump import dump_realm
from toolgun.game.errors import GameError
from toolgun.game.frames import Realm
from toolgun.game.game import Game
from toolgun.game.journal import GameEvent
from toolgun.game.link import Link

if TYPE_CHECKING:
    from toolgun_glua.api.dump import RealmDump

SCAN_SECONDS: Final = 2
HOW_TO_START: Final = (
    "Run `toolgun install` once, then start Garry's Mod or srcds with -mcp "
    "(in Steam: Properties, Launch Options)."
)


class Games:
    """Until `start`, it links only when asked, and neither follows consoles nor takes dumps."""

    def __init__(self, on_dump: Callable[[RealmDump], None] | None = None) -> None:
        self._on_dump = on_dump
        self._games: dict[Path, Game] = {}
        self._problems: dict[Path, GameError] = {}
        self._listeners: list[Callable[[GameEvent], None]] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._scanning = asyncio.Lock()
        self._started = False

    def start(self) -> None:
        self._started = True
        self._spawn(self._keep_scanning())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(game.close() for game in self._games.values()))

    def listen(self, callback: Callable[[GameEvent], None]) -> Callable[[], None]:
        """Hear the events of every game. Returns the function that stops it."""
        self._listeners.append(callback)
        return lambda: self._listeners.remove(callback)

    async def scan(self) -> list[Game]:
        """Link to any new game, and return all that are running."""
        async with self._scanning:
            self._games = {file: game for file, game in self._games.items() if not game.gone}
            self._problems.clear()
            found = (read_address(file) for file in discovery_files() if file not in self._games)
            await asyncio.gather(*(self._connect(address) for address in found if address))
            return [game for game in self._games.values() if not game.gone]

    async def choose(self, instance: str | None = None) -> Game:
        """The game with this id, or the only one. Raises GameError."""
        games = await self.scan()
        matching = [game for game in games if not instance or game.id == instance]
        if len(matching) == 1:
            return matching[0]
        running = ", ".join(game.status_line() for game in games)
        if matching:
            message = f"Several games are running. Name one as `instance`: {running}."
            raise GameError("ambiguous_instance", message)
        if games:
            raise GameError("instance_gone", f"No game is {instance!r}. Running: {running}.")
        raise next(
            iter(self._problems.values()),
            GameError("game_not_running", f"No game is running. {HOW_TO_START}"),
        )

    async def describe(self) -> str:
        lines = await asyncio.gather(*map(_describe, await self.scan()))
        lines += [problem.message for problem in self._problems.values()]
        if not lines:
            return f"none running. {HOW_TO_START}"
        return lines[0] if len(lines) == 1 else "".join(f"\n  {line}" for line in lines)

    async def _keep_scanning(self) -> None:
        while True:
            await self.scan()
            await asyncio.sleep(SCAN_SECONDS)

    async def _connect(self, address: Address) -> None:
        try:
            game = Game(address, await Link.connect(address), self._on_event)
            self._games[address.file] = game
            if self._started:
                game.follow()
            await game.refresh()
        except (OSError, EOFError):
            address.forget()
        except GameError as error:
            self._problems[address.file] = error
        else:
            game.emit("game_connected")

    def _on_event(self, event: GameEvent) -> None:
        if event.kind == "realm_ready" and self._started and self._on_dump:
            for game in self._games.values():
                for realm in game.loaded:
                    if (game.id, realm) == (event.game, event.realm):
                        self._spawn(self._dump(game, realm, self._on_dump))
        # Through the loop, so that a listener's fault cannot break the link.
        for listener in self._listeners:
            asyncio.get_running_loop().call_soon(listener, event)

    async def _dump(self, game: Game, realm: Realm, keep: Callable[[RealmDump], None]) -> None:
        try:
            if loaded := game.loaded.get(realm):
                keep(await dump_realm(game, realm, loaded))
        except GameError as error:
            # Otherwise the realm has gone, and the next one brings its own dump.
            if error.code == "agent_failed":
                game.emit("agent_error", realm, error.message)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _describe(game: Game) -> str:
    try:
        status = await game.refresh()
    except GameError as error:
        return f"{game.status_line()} {error.message}"
    realms = ", ".join(
        f"{realm} {'ready' if realm in game.loaded else 'loading' if state == 'up' else state}"
        for realm, state in status.realms.items()
        if realm == "server" or not game.dedicated
    )
    idle = status.since_frame_ms / 1000
    frozen = f"; no frame for {idle:.0f} s" if idle >= 1 else ""
    return f"{game.status_line()} {realms}{frozen}; in {game.address.folder}"
