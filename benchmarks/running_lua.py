"""Time the Lua tools through `toolgun mcp`, in a stand-in game at 2,000 frames a second.

python -m benchmarks.running_lua [ADDON FILE]    FILE is reloaded; give its path in ADDON
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.e2e.clients import agent, eventually, write
from tests.standin.control import StandinGame

SMALL = "lua/entities/crate.lua"


async def main(addon: Path, file: str) -> None:
    with StandinGame(None, fps=2000):
        async with agent(addon) as ai:

            async def ready() -> bool:
                return "client ready" in await ai.call("status")

            async def measure(label: str, tool: str, **arguments: object) -> None:
                times = []
                for _ in range(30):
                    start = time.perf_counter()
                    result = await ai.client.call_tool(tool, arguments)
                    times.append((time.perf_counter() - start) * 1000)
                note = " (an error)" * result.is_error
                median = statistics.median(times)
                print(f"{label}: first {times[0]:.1f} ms, median {median:.1f} ms{note}")

            await eventually(ready)
            await measure("lua_exec, just started", "lua_exec", realm="server", code="1 + 1")
            await measure("lua_check of the workspace", "lua_check")
            await measure("lua_exec", "lua_exec", realm="server", code="1 + 1")
            await measure(
                "lua_inspect, which is unchecked", "lua_inspect", realm="server", expr="1"
            )
            await measure("lua_job", "lua_job", code="return 1")
            await measure("lua_reload", "lua_reload", path=file)
            await measure("game_file_read", "game_file_read", path="lua/includes/init.lua")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"TOOLGUN_HOME": f"{folder}/home", "TOOLGUN_GAME": "none"}
        os.environ.setdefault("TOOLGUN_WIKI_URL", "http://127.0.0.1:9/gmod")
        small = write(Path(folder, "addon"), {SMALL: 'AddCSLuaFile() ENT.Type = "anim"'})
        addon, file = sys.argv[1:] or (small, SMALL)
        asyncio.run(main(Path(addon), file))
