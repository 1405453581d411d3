"""The game's files: what it has mounted, and what is in its folder."""

import asyncio
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from toolgun.errors import ToolgunError
from toolgun.game.errors import GameError
from toolgun.game.locate import game_folder
from toolgun.running.game_files import DiskFiles, VirtualFiles
from toolgun.tools.declare import MAX_REPLY_CHARACTERS, Call, tool
from toolgun.tools.live import Instance, choose_game
from toolgun_glua.text import count, decode, printable

Where: TypeAlias = Annotated[
    Literal["GAME", "LUA", "DATA", "MOD", "THIRDPARTY", "WORKSHOP", "DOWNLOAD", "disk"],
    "A search path (GAME has all mounted content), or the install folder on disk",
]
ROOM = MAX_REPLY_CHARACTERS - 2000


@tool(toolset="files", read_only=True)
async def game_file_list(
    call: Call,
    path: Annotated[str, "A folder, such as models/props_c17"] = "",
    pattern: str = "*",
    where: Where = "GAME",
    offset: Annotated[int, Meta(ge=0)] = 0,
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200,
    instance: Instance = None,
) -> str:
    """List a folder of the game, mounted addons included."""
    files, status = await _open(call, where, instance)
    found = await files.find(path, pattern)
    names = [*(f"{name}/" for name in found.folders), *found.files]
    if not names and path and (await files.stat([path]))[0].kind != "folder":
        raise GameError("not_found", f"{where} has no folder {path}.")
    lines = [status, f"{count(len(found.folders), 'folder')}, {count(len(found.files), 'file')}."]
    lines += names[offset : offset + limit]
    if offset + limit < len(names):
        lines.append(f"There are more. Call again with offset={offset + limit}.")
    return printable("\n".join(lines))


@tool(toolset="files", read_only=True)
async def game_file_read(
    call: Call,
    path: str,
    where: Where = "GAME",
    line: Annotated[int, "The first to show", Meta(ge=1)] = 1,
    limit: Annotated[int, Meta(ge=1)] = 400,
    instance: Instance = None,
) -> str:
    """Read a text file of the game or of a mounted addon."""
    files, status = await _open(call, where, instance)
    data = await files.read(path)
    if b"\0" in data[:8192]:
        return f"{status}\n{path} is binary or UTF-16, with {len(data):,} bytes."
    lines = data.splitlines()
    if line > max(len(lines), 1):
        raise ToolgunError(f"invalid_params: {path} has only {count(len(lines), 'line')}.")
    shown: list[str] = []
    room = ROOM
    for text in lines[line - 1 : line - 1 + limit]:
        if (room := room - len(text) - 1) < 0 and shown:
            break
        shown.append(decode(text))
    last = line - 1 + len(shown)
    heading = f"{path}, lines {line}-{last} of {len(lines)}:" if lines else f"{path} is empty."
    return printable("\n".join([status, heading, *shown]))


@tool(toolset="files", read_only=True, aliases={"path": "paths"})
async def game_file_exists(
    call: Call,
    paths: Annotated[list[str], Meta(min_length=1, max_length=200)],
    where: Where = "GAME",
    instance: Instance = None,
) -> str:
    """Test paths in the game, such as models/x.mdl, materials/x.vmt or sound/x.wav."""
    files, status = await _open(call, where, instance)
    lines = [
        f"{path}: {f'file, {entry.size:,} bytes' if entry.kind == 'file' else entry.kind}"
        for path, entry in zip(paths, await files.stat(paths), strict=False)
    ]
    return "\n".join([status, *lines])


async def _open(
    call: Call, where: str, instance: str | None
) -> tuple[DiskFiles | VirtualFiles, str]:
    """The files, and the status line. The disk needs no running game."""
    try:
        game = await choose_game(call, instance)
    except GameError as error:
        is_closed = where == "disk" and error.code == "game_not_running"
        if not is_closed or not (folder := await asyncio.to_thread(game_folder)):
            raise
        return DiskFiles(folder), f"[no game is running; {folder}]"
    if where == "disk":
        return DiskFiles(game.address.folder), game.status_line()
    files = VirtualFiles(game, where)
    return files, game.status_line(files.realm)
