"""The Lua errors that games have raised."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from toolgun.game.error_log import LoggedError
from toolgun.game.frames import Realm
from toolgun.game.game import Game
from toolgun.game.journal import StackFrame
from toolgun.game.paths import WorkspacePaths
from toolgun.tools.declare import Call, Reply, tool
from toolgun.tools.live import Instance, live_reply, recall_game
from toolgun.tools.paging import Cursor, Limit, check_cursor, clipped, fitting, page
from toolgun.tools.resource import resource

if TYPE_CHECKING:
    from pathlib import Path


@tool(toolset="core", read_only=True)
async def errors_since(
    call: Call,
    cursor: Cursor = 0,
    limit: Limit = 100,
    realm: Realm | None = None,
    instance: Instance = None,
) -> Reply:
    """The game's Lua errors, each once with a count and a stack in the workspace's files."""
    game = await recall_game(call, instance)
    return live_reply(game, realm or "", await _listing(call, game, cursor, limit, realm or ""))


@tool(toolset="core", read_only=False, idempotent=True)
async def errors_clear(call: Call, instance: Instance = None) -> Reply:
    """Forget the game's Lua errors so far."""
    game = await recall_game(call, instance)
    cleared = call.services.games.errors.clear(lambda error: error.game == game.id)
    return live_reply(game, "", f"Errors cleared: {cleared}.")


@resource("gmod://errors", revision=lambda services: services.games.errors.revision)
async def errors(call: Call) -> str:
    """The Lua errors of each running game."""
    games = await call.services.games.current()
    parts = [f"{it.status_line()}\n{await _listing(call, it, 0, 100, '')}" for it in games]
    return "\n\n".join(parts) or "No game is running."


async def _listing(call: Call, game: Game, cursor: int, limit: int, realm: str) -> str:
    log, paths = call.services.games.errors, WorkspacePaths(())
    check_cursor(cursor, log.end)
    if log.since(cursor, game.id, realm):
        paths = await call.services.analysis.query(WorkspacePaths.of)
    found = log.since(cursor, game.id, realm)
    shown = fitting((_described(it, cursor, paths, call.services.root) for it in found), limit)
    more = len(found) - len(shown)
    return page(
        shown,
        found[len(shown) - 1].last + 1 if more else log.end,
        more=more,
        lost="some errors may have been too old to keep" if log.has_lost(cursor, game.id) else "",
        empty="No new errors." if cursor else "No errors.",
    )


def _described(logged: LoggedError, cursor: int, paths: WorkspacePaths, root: Path) -> str:
    def place(frame: StackFrame) -> str:
        path = paths.find(frame.file)
        if path is None:
            return f"{frame.file}:{frame.line} (not in the workspace)"
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path
        return f"{name}:{frame.line}"

    message, origin = logged.error.message, logged.error.origin
    if origin and paths.find(origin.file):
        message = f"{place(origin)}: {message.partition(': ')[2]}"
    times = f", {logged.count} times" if logged.count > 1 else ""
    head = f"{logged.realm}{times}, {max(time.time() - logged.time, 0):.0f} s ago"
    if logged.first < cursor:
        return f"{head}, as before: {clipped(message.splitlines()[0] if message else '', 200)}"
    lines = [f"{head}: {message}"]
    for frame in logged.error.stack:
        where = place(frame) if frame.line > 0 else frame.file
        lines.append(f"  at {where} in {frame.function}" if frame.function else f"  at {where}")
    return "\n".join(lines)
