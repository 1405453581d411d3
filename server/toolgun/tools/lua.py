"""Running Lua in the game."""

from typing import Annotated

from msgspec import Meta

from toolgun.game.execute import DEFAULT_SECONDS, MAX_SECONDS, Outcome, execute
from toolgun.game.frames import Realm
from toolgun.tools.declare import Call, Reply, tool
from toolgun.tools.live import Instance, choose_game, live_reply


@tool(toolset="core", read_only=False)
async def lua_exec(
    call: Call,
    realm: Realm,
    code: Annotated[str, "Statements, or a bare expression"],
    timeout_s: Annotated[float, Meta(gt=0, le=MAX_SECONDS)] = DEFAULT_SECONDS,
    depth: Annotated[int, "Levels of tables to show", Meta(ge=0, le=20)] = 4,
    limit: Annotated[int, "Entries to show of each table", Meta(ge=1, le=10_000)] = 100,
    jit: Annotated[bool, "Keep the JIT on, for timing; a runaway loop then hangs the game"] = False,
    instance: Instance = None,
) -> Reply:
    """Run GLua in the running game. Gives what it printed and returned, or its error and stack.

    The game waits while it runs. Globals persist until the map changes; locals do not.
    """
    game = await choose_game(call, instance)
    outcome = await execute(game, realm, code, seconds=timeout_s, depth=depth, limit=limit, jit=jit)
    return live_reply(game, realm, outcome_text(outcome), failed=bool(outcome.failure))


def outcome_text(outcome: Outcome) -> str:
    lines = ["Printed:", outcome.output.removesuffix("\n")] if outcome.output else []
    if outcome.failure:
        lines.append(outcome.error_text())
    else:
        lines += [f"=> {value}" for value in outcome.values] or ["No values were returned."]
    return "\n".join(lines)
