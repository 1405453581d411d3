"""Time `verify` and `tests_run` through `toolgun mcp`, in a stand-in game at 2,000 frames a second.

python -m benchmarks.verify [ADDON]    ADDON is copied, and is not loaded in the game
"""

import asyncio
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.timing import measure, scratch_folder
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

            def edit(turn: int) -> None:
                write(addon, {EDITED: f"Bench = {turn + 1}"})

            verify = partial(ai.call, "verify")
            await measure("verify, no change", verify, 15)
            await measure("verify, one edit and 20 cases", verify, 15, edit)
            write(addon, suites(50))
            await measure("tests_run, 1,000 cases in 50 files", partial(ai.call, "tests_run"), 15)


if __name__ == "__main__":
    with scratch_folder() as folder:
        if sys.argv[1:]:
            shutil.copytree(Path(sys.argv[1], "lua"), Path(folder, "addon/lua"))
        asyncio.run(main(Path(folder, "addon")))
