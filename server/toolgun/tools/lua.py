"""Running Lua in the game: code, a file, a reload, a look at a value."""

from functools import partial
from typing import Annotated, Final, TypeAlias

from msgspec import Meta

from toolgun.errors import ToolgunError
from toolgun.game.execute import DEFAULT_SECONDS, MAX_SECONDS, execute
from toolgun.game.frames import Realm
from toolgun.running import run
from toolgun.running.precheck import finding_lines, run_checked
from toolgun.running.scripts import load_script, locate
from toolgun.running.wording import outcome_lines, reload_lines
from toolgun.tools.declare import Call, Reply, tool
from toolgun.tools.live import Instance, choose_game, live_reply

Timeout: TypeAlias = Annotated[float, Meta(gt=0, le=MAX_SECONDS)]
Depth: TypeAlias = Annotated[int, "Levels of tables to show", Meta(ge=0, le=20)]
Limit: TypeAlias = Annotated[int, "Entries to show of each table", Meta(ge=1, le=10_000)]
Jit: TypeAlias = Annotated[bool, "Keep the JIT on, for timing; a runaway loop then hangs the game"]

_BUDGET: Final = {"budget": "timeout_s"}
_NO_VALUES: Final = dict.fromkeys(("depth", "limit"))


@tool(toolset="core", read_only=False, aliases=_BUDGET, open_world=True)
async def lua_exec(
    call: Call,
    realm: Realm,
    code: Annotated[str, "Statements, or a bare expression"],
    timeout_s: Timeout = DEFAULT_SECONDS,
    depth: Depth = 4,
    limit: Limit = 100,
    jit: Jit = False,
    instance: Instance = None,
) -> Reply:
    """Run GLua in the running game. Gives what it printed and returned, or its error and stack.

    The game waits while it runs. Globals persist until the map changes; locals do not.
    """
    game = await choose_game(call, instance)
    running = partial(
        execute, game, realm, code, seconds=timeout_s, depth=depth, limit=limit, jit=jit
    )
    outcome, found = await run_checked(call.services, game, realm, code, running)
    text = "\n".join([*outcome_lines(outcome), *found])
    return live_reply(game, realm, text, failed=bool(outcome.failure))


@tool(toolset="core", read_only=False, aliases=_BUDGET, open_world=True)
async def lua_exec_file(
    call: Call,
    path: Annotated[str, "A workspace file or a scratch script"],
    realm: Annotated[Realm | None, "Default: the file's, if it has just one"] = None,
    timeout_s: Timeout = DEFAULT_SECONDS,
    depth: Depth = 4,
    limit: Limit = 100,
    jit: Jit = False,
    instance: Instance = None,
) -> Reply:
    """As lua_exec, for a file's current text. To apply an edit to an addon, use lua_reload."""
    game, services = await choose_game(call, instance), call.services
    script = await load_script(services, locate(services.root, path), game.address.folder)
    if realm is None:
        realm, *others = run.realms_of(script)
        if others:
            raise ToolgunError(f"invalid_params: {script.name} is shared. Name the realm.")
    running = partial(
        run.run_file, game, realm, script, seconds=timeout_s, depth=depth, limit=limit, jit=jit
    )
    outcome, found = await run_checked(services, game, realm, script.text, running)
    text = "\n".join([*outcome_lines(outcome), *found])
    return live_reply(game, realm, text, failed=bool(outcome.errors))


@tool(
    toolset="core",
    read_only=False,
    aliases=_BUDGET | {"realm": "realms"} | _NO_VALUES,
    open_world=True,
)
async def lua_reload(
    call: Call,
    path: Annotated[str, "An addon's or gamemode's file"],
    realms: Annotated[tuple[Realm, ...], "Default: where the file runs"] = (),
    timeout_s: Timeout = DEFAULT_SECONDS,
    instance: Instance = None,
) -> Reply:
    """Apply an edit to the running game: run the file and its includes from their current text.

    An entity, weapon, tool, effect or gamemode is registered again, and live entities get it.
    """
    game, services = await choose_game(call, instance), call.services
    script = await load_script(services, locate(services.root, path), game.address.folder)
    outcomes = await run.reload(game, script, realms, seconds=timeout_s)
    lines = [*reload_lines(script, outcomes), *finding_lines(script.text, script.findings or ())]
    where = "+".join(realm for realm, outcome in outcomes.items() if outcome)
    failed = any(outcome and outcome.errors for outcome in outcomes.values())
    return live_reply(game, where, "\n".join(lines), failed=failed)


@tool(toolset="core", read_only=False, open_world=True)
async def lua_inspect(
    call: Call,
    realm: Realm,
    expr: str,
    depth: Depth = 1,
    limit: Limit = 100,
    instance: Instance = None,
) -> Reply:
    """Evaluate an expression and describe it: a table's members and metatable, an entity's fields,
    a function's file, parameters and upvalues.
    """
    game = await choose_game(call, instance)
    outcome = await run.inspect(game, realm, expr, depth=depth, limit=limit)
    text = "\n".join(outcome_lines(outcome, prefix=""))
    return live_reply(game, realm, text, failed=bool(outcome.failure))
