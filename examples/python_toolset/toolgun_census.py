from toolgun.game.execute import execute
from toolgun.tools.declare import Call, Reply, tool
from toolgun.tools.live import Instance, choose_game, live_reply


@tool(toolset="census", read_only=True)
async def player_count(call: Call, instance: Instance = None) -> Reply:
    """Count the players."""
    game = await choose_game(call, instance)
    outcome = await execute(game, "server", "player.GetCount()")
    text = outcome.error or f"Players: {outcome.values[0]}"
    return live_reply(game, "server", text, failed=bool(outcome.failure))
