"""Time `verify` and `tests_run` through `toolgun mcp`, in a stand-in game at 2,000 frames a second.

python -m benchmarks.verify [ADDON]    ADDON is copied, and is not loaded in the game
"""

import asyncio
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.e2e.clients import agent, write
from tests.standin.control import StandinGame

EDITED = "lua/autorun/server/bench.lua"


def suites(files: int) -> dict[str, str]:
    case = "{ func = function() stub(_G, 'Bench') expect({ 1 }).to.deepEqual({ 1 }) end },\n"
    return {
        f"lua/tests/bench/{n}.lua": f"return {{ cases = {{ {case * 20} }} }}" for n in range(files)
    }


async def main(addon: Path) -> None:
    write(addon, {EDITED: "Bench = 0"} | suites(1))
    with StandinGame(None, fps=2000):
        async with agent(addon) as ai:

            async def measure(label: str, tool: str, *, edit: bool = False) -> None:
                times = []
                for turn in range(15):
                    write(addon, {EDITED: f"Bench = {turn + 1}"} if edit else {})
                    start = time.perf_counter()
                    await ai.call(tool)
                    times.append((time.perf_counter() - start) * 1000)
                print(f"{label}: first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms")

            await measure("verify, no change", "verify")
            await measure("verify, one edit and 20 cases", "verify", edit=True)
            write(addon, suites(50))
            await measure("tests_run, 1,000 cases in 50 files", "tests_run")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"TOOLGUN_HOME": f"{folder}/home", "TOOLGUN_GAME": "none"}
        os.environ.setdefault("TOOLGUN_WIKI_URL", "http://127.0.0.1:9/gmod")
        if sys.argv[1:]:
            shutil.copytree(Path(sys.argv[1], "lua"), Path(folder, "addon/lua"))
        asyncio.run(main(Path(folder, "addon")))
