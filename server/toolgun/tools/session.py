"""Maps, waiting, and ending a game."""

import asyncio
from typing import Annotated

from msgspec import Meta

from toolgun.game import session
from toolgun.game.frames import Realm
from toolgun.game.game import Game
from toolgun.tools.declare import UNLISTED, Call, Reply, tool
from toolgun.tools.live import Instance, Seconds, choose_game, live_reply, waiting
from toolgun.tools.paging import Limit, fitting

Players = Annotated[int, Meta(ge=1, le=128)]

QUIT_SECONDS = 30
STILL_LOADING = "the map has not loaded. `status` and console_read tell how far it is."
_GRACE_SECONDS = 3


@tool(toolset="session", read_only=True)
async def map_list(
    call: Call,
    filter: Annotated[str, "Part of the name"] = "",
    limit: Limit = 1000,
    instance: Instance = None,
) -> Reply:
    """The game's maps and gamemodes."""
    game = await choose_game(call, instance)
    known = await session.installed(game)
    maps = sorted({name for name in known.maps if filter.lower() in name.lower()}, key=str.lower)
    shown = fitting(maps, limit)
    more = f" and {len(maps) - len(shown)} more" if len(shown) < len(maps) else ""
    modes = " ".join(sorted(known.gamemodes))
    return live_reply(game, "", f"Maps: {' '.join(shown) or 'none'}{more}\nGamemodes: {modes}")


@tool(toolset="core", read_only=False)
async def map_load(
    call: Call,
    map: str,
    gamemode: str | None = None,
    maxplayers: Annotated[Players | None, "1 is single player"] = None,
    timeout_s: Seconds = 180,
    instance: Instance = None,
) -> Reply:
    """Load or reload a map, which runs all addons afresh. Returns when every realm is ready."""
    game = await choose_game(call, instance)
    await game.catch_up()
    cursor = call.services.games.errors.end
    async with waiting(call, timeout_s, f"Loading {map}"), session.within(timeout_s, STILL_LOADING):
        await session.load_map(game, map, gamemode, maxplayers)
    return live_reply(game, "", await readiness(call, game, cursor))


async def readiness(call: Call, game: Game, cursor: int = 0) -> str:
    """What has loaded, and whether it raised errors from the cursor on."""
    await game.catch_up()
    server = game.loaded.get("server")
    text = f"Ready on {server.map} ({server.gamemode})." if server else "Ready, with no map hosted."
    if errors := call.services.games.errors.since(cursor, game.id):
        text += f" Lua errors: {len(errors)}; see errors_since cursor={cursor}."
    return text


@tool(toolset="session", read_only=False, idempotent=True)
async def disconnect(call: Call, timeout_s: Seconds = 30, instance: Instance = None) -> Reply:
    """Leave the map or server for the main menu."""
    game = await choose_game(call, instance)
    async with session.within(timeout_s, "the game has not reached its menu."):
        await session.disconnect(game)
    return live_reply(game, "", "At the main menu.")


@tool(toolset="session", read_only=False)
async def game_quit(call: Call, instance: Instance = None) -> Reply:
    """Quit the game or server cleanly."""
    game = await choose_game(call, instance)
    async with session.within(QUIT_SECONDS, "the game still runs. game_terminate ends it."):
        await session.close(game)
    return live_reply(game, "", "It has quit.")


@tool(toolset="core", read_only=False)
async def game_terminate(
    call: Call,
    delay_ms: Annotated[float, Meta(ge=0, le=60_000), UNLISTED] = 0,
    instance: Instance = None,
) -> Reply:
    """End a frozen game's process at once. Nothing is saved."""
    game = await choose_game(call, instance)
    await asyncio.sleep(delay_ms / 1000)
    await game.terminate()
    return live_reply(game, "", "It was ended.")


@tool(toolset="core", read_only=False, open_world=True)
async def wait_for(
    call: Call,
    condition: Annotated[str, "A Lua expression"],
    realm: Realm = "server",
    timeout_s: Seconds = 10,
    interval_s: Annotated[float, "0 is each frame", Meta(ge=0)] = 0,
    instance: Instance = None,
) -> Reply:
    """Let the game run until a condition is true, and give its value."""
    game = await choose_game(call, instance)
    args = {"code": condition, "seconds": timeout_s, "interval": interval_s}
    async with waiting(call, timeout_s, "Waiting for the condition"):
        value = await game.call(
            realm, "wait_for", args, returns=str, timeout=timeout_s + _GRACE_SECONDS
        )
    return live_reply(game, realm, f"=> {value}")


@tool(toolset="session", read_only=True)
async def wait_frames(
    call: Call, n: Limit, timeout_s: Seconds = 30, instance: Instance = None
) -> Reply:
    """Let the game run n frames."""
    game = await choose_game(call, instance)
    async with waiting(call, timeout_s, f"Waiting for {n} frames"):
        await game.call(game.host, "frames", {"count": n}, timeout=timeout_s)
    return live_reply(game, "", f"Frames passed: {n}.")


@tool(toolset="session", read_only=False)
async def agent_reload(call: Call, instance: Instance = None) -> Reply:
    """Send toolgun's Lua agent to the game again. Ends the calls and jobs under way."""
    game = await choose_game(call, instance)
    game.reload_agent()
    realms = [realm for realm, presence in game.status.realms.items() if presence == "up"]
    for realm in realms:
        await game.call(realm, "frames", {"count": 0})
    return live_reply(game, "", f"The agent runs anew in: {', '.join(realms)}.")
