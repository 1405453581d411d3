"""Starting games, and working with several."""

import asyncio
from pathlib import Path
from typing import Annotated, TypeAlias

from msgspec import Meta

from toolgun.game import launch, session
from toolgun.game.errors import GameError
from toolgun.game.game import Game
from toolgun.tools.declare import UNLISTED, Call, Reply, tool
from toolgun.tools.live import Seconds, live_reply, waiting
from toolgun.tools.session import QUIT_SECONDS, STILL_LOADING, Players, readiness

GameDir: TypeAlias = Annotated[str | None, "A folder that toolgun is installed in"]

SERVER_MAP = "gm_construct"
SERVER_SLOTS = 8
_NO_LINK = (
    "the game is not ready, and was left running. Is Steam running, and no other copy open "
    "without -mcp? `toolgun doctor` checks the rest."
)


@tool(toolset="core", read_only=False, destructive=False, idempotent=True, open_world=True)
async def game_launch(
    call: Call,
    map: str | None = None,
    gamemode: str | None = None,
    maxplayers: Players | None = None,
    dedicated: bool = False,
    game_dir: GameDir = None,
    timeout_s: Seconds = 300,
) -> Reply:
    """Start Garry's Mod, or a LAN server, and wait until it is ready. It stays open.

    If one is running, it is left as it is.
    """
    games = call.services.games
    folder = launch.folder_for(game_dir, dedicated=dedicated) if game_dir else None
    for game in await games.scan():
        if game.dedicated == dedicated and not game.status.test and _is_in(game, folder):
            return live_reply(game, "", "It was running already. map_load changes the map.")
    if not dedicated and not map and (gamemode or maxplayers):
        raise GameError("invalid_params", "`gamemode` and `maxplayers` need a `map`.")
    folder = folder or launch.folder_for(None, dedicated=dedicated)
    if dedicated:
        slots = maxplayers or SERVER_SLOTS
        command = launch.server_command(folder, map or SERVER_MAP, gamemode, slots, test=False)
    else:
        command = launch.client_command(folder, test=False)
    async with waiting(call, timeout_s, "Starting the game"), session.within(timeout_s, _NO_LINK):
        game = await launch.launch(games, folder, command, dedicated=dedicated)
        call.game = game
        if call.connection.game not in {it.id for it in await games.scan()}:
            call.connection.game = None
        if map and not dedicated:
            await _load(game, map, gamemode, maxplayers)
    return live_reply(game, "", await readiness(call, game))


def _is_in(game: Game, folder: Path | None) -> bool:
    # Under Proton the game knows its folder by a Windows path.
    return not folder or not game.address.pid or game.address.folder.resolve() == folder.resolve()


async def _load(game: Game, name: str, gamemode: str | None, slots: int | None = None) -> None:
    try:
        await session.load_map(game, name, gamemode, slots)
    except GameError as error:
        raise GameError(error.code, f"The game has started. {error.message}") from None


@tool(toolset="session", read_only=True)
async def instances_list(call: Call) -> str:
    """The running games and servers, with their ids."""
    selected = f"\nSelected: {call.connection.game}" if call.connection.game else ""
    return f"Games: {await call.services.games.describe()}{selected}"


@tool(toolset="session", read_only=True)
async def instance_select(
    call: Call, instance: Annotated[str, "An id; empty for none"] = ""
) -> Reply:
    """Choose the game that your calls without `instance` go to."""
    if not instance:
        call.connection.game = None
        return Reply("No game is selected.")
    game = await call.services.games.choose(instance)
    call.connection.game = game.id
    return live_reply(game, "", "Selected.")


@tool(toolset="session", read_only=False, destructive=False, open_world=True)
async def instances_launch(
    call: Call,
    count: Annotated[int, Meta(ge=1, le=8)] = 1,
    map: str | None = None,
    dedicated: bool = False,
    game_dir: GameDir = None,
    timeout_s: Seconds = 600,
) -> str:
    """Start more games for a test: small windows, about 1.5 GB each, that save no settings."""
    folder = launch.folder_for(game_dir, dedicated=dedicated)
    if dedicated:
        command = launch.server_command(folder, map or SERVER_MAP, None, SERVER_SLOTS, test=True)
    else:
        command = launch.client_command(folder, test=True)
    started: list[Game] = []
    advice = _NO_LINK
    try:
        async with waiting(call, timeout_s, "Starting the games"), asyncio.timeout(timeout_s):
            for _ in range(count):
                games = call.services.games
                started.append(await launch.launch(games, folder, command, dedicated=dedicated))
            # Only now, since a start can crash a game that is loading.
            advice = STILL_LOADING
            if map and not dedicated:
                for game in started:
                    await session.load_map(game, map)
    except (GameError, TimeoutError) as error:
        late = GameError("timeout", f"After {timeout_s:g} s, {advice}")
        failure = error if isinstance(error, GameError) else late
        running = " ".join(game.status_line() for game in started) or "none"
        raise GameError(failure.code, f"{failure.message} Started: {running}") from None
    return "\n".join([f"{game.status_line()} {await readiness(call, game)}" for game in started])


@tool(toolset="session", read_only=False, idempotent=True, aliases={"instance": "ids"})
async def instances_close(
    call: Call,
    ids: tuple[str, ...] = (),
    all: Annotated[bool, "All that instances_launch started"] = False,
    pids: Annotated[tuple[int, ...], UNLISTED] = (),
) -> str:
    """Close games that instances_launch started."""
    if not (ids or pids or all):
        raise GameError("invalid_params", "Give `ids`, or all=true.")
    games = call.services.games
    chosen = [await games.choose(name) for name in ids]
    by_pid = {game.address.pid: game for game in await games.scan() if game.address.pid}
    if unknown := set(pids) - by_pid.keys():
        message = f"No game is process {min(unknown)}, so nothing was closed."
        raise GameError("instance_gone", message)
    chosen += (by_pid[pid] for pid in pids)
    for game in chosen:
        if not game.status.test:
            message = f"{game.id} is no test instance, so nothing was closed. Use game_quit."
            raise GameError("forbidden", message)
    if all:
        chosen = [game for game in await games.scan() if game.status.test]
    await asyncio.gather(*map(_close, set(chosen)))
    return "\n".join(f"{game.status_line()} Closed." for game in chosen) or "None was running."


async def _close(game: Game) -> None:
    try:
        async with session.within(QUIT_SECONDS, "it still runs."):
            await session.close(game)
    except GameError:
        await game.terminate()
