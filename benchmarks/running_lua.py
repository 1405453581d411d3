"""Time the Lua tools through `toolgun mcp`, in a stand-in game at 2,000 frames a second.

python -m benchmarks.running_lua [ADDON FILE]    FILE is reloaded; give its path in ADDON
"""

import asyncio
import sys
from functools import partial
from pathlib import Path

from benchmarks.timing import measure, scratch_folder
from tests.e2e.clients import agent, eventually, write
from tests.standin.control import StandinGame

SMALL = "lua/entities/crate.lua"


async def main(addon: Path, file: str) -> None:
    with StandinGame(None, fps=2000):
        async with agent(addon) as ai:

            async def ready() -> bool:
                return "client ready" in await ai.call("status")

            async def timed(label: str, tool: str, **arguments: object) -> None:
                call = partial(ai.client.call_tool, tool, arguments)
                await measure(label, call)
                if (await call()).is_error:
                    print("  Its result is an error.")

            await eventually(ready)
            await timed("lua_exec, just started", "lua_exec", realm="server", code="1 + 1")
            await timed("lua_check of the workspace", "lua_check")
            await timed("lua_exec", "lua_exec", realm="server", code="1 + 1")
            await timed("lua_inspect, which is unchecked", "lua_inspect", realm="server", expr="1")
            await timed("lua_job", "lua_job", code="return 1")
            await timed("lua_reload", "lua_reload", path=file)
            await timed("game_file_read", "game_file_read", path="lua/includes/init.lua")


if __name__ == "__main__":
    with scratch_folder() as folder:
        small = write(Path(folder, "addon"), {SMALL: 'AddCSLuaFile() ENT.Type = "anim"'})
        addon, file = sys.argv[1:] or (small, SMALL)
        asyncio.run(main(Path(addon), file))
