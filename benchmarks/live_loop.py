"""Time the live loop through `toolgun lsp`, with a large addon open and the stand-in game running.

    python -m benchmarks.live_loop ADDON

The addon is copied, and the game runs one added file only.
"""

import asyncio
import shutil
import sys
from functools import partial
from pathlib import Path

import psutil

from benchmarks.timing import measure, scratch_folder
from tests.e2e.clients import editor, eventually, records, write
from tests.lsp.live import LiveEditor
from tests.standin.control import StandinGame
from toolgun_lsp.features.commands import RELOAD, RUN

FILE = "lua/autorun/server/timed.lua"
TEXT = "Timed = {}\nfunction Timed.Fail(what)\n\terror(what)\nend\n" + "".join(
    f"function Timed.F{n}(ply)\n\tlocal health = ply:Health()\n\treturn health + {n}\nend\n"
    for n in range(250)
)
SECONDS = 5
STORMS = {
    "no errors": "",
    "one error, 10 times a frame": "'again'",
    "10 different errors a frame": "'number ' .. SysTime()",
}


async def main(addon: Path, scratch: Path) -> None:
    root = write(shutil.copytree(addon, scratch / "workspace"), {FILE: TEXT})
    live, options = LiveEditor(), {"toolgun": {"live": True}}
    with StandinGame(None, addons=[write(scratch / "mounted", {FILE: TEXT})], fps=66) as game:
        async with editor(root, options=options, prepare=live.attach) as ed:
            ed.open(FILE)
            await live.sees_game()
            await live.command("toolgun.call", tool="lua_check")
            await asyncio.sleep(SECONDS)
            await measure("hover with a live value", partial(ed.hover, FILE, 0, 2))
            await measure("run", partial(live.command, RUN, realm="server", code="1"))
            await measure("reload", partial(live.command, RELOAD, uri=ed.uri(FILE)), 5)

            async def fail() -> None:
                game.eval("server", "timer.Simple(0, function() Timed.Fail('once') end)")
                await eventually(lambda: live.errors(FILE), 0.001)

            async def type_a_key() -> None:
                ed.edit(FILE, " ", (0, 0))
                await eventually(lambda: ed.latest(FILE), 0.001)

            await asyncio.sleep(1)
            await measure("error to its line", fail, 1)
            process = psutil.Process(records()[0].pid)
            for label, message in STORMS.items():
                think = f"for _ = 1, 10 do ProtectedCall(function() Timed.Fail({message}) end) end"
                game.eval("server", f"hook.Add('Think', 's', function() {message and think} end)")
                before = sum(process.cpu_times()[:2])
                await asyncio.sleep(SECONDS)
                share = (sum(process.cpu_times()[:2]) - before) / SECONDS
                print(f"{label}: {share:.1%} of a core")
                await measure("  keystroke to diagnostics", type_a_key)
            game.freeze()
            await measure("hover in a frozen game", partial(ed.hover, FILE, 1, 11), 3)
            game.freeze(False)


if __name__ == "__main__":
    with scratch_folder() as folder:
        asyncio.run(main(Path(sys.argv[1]), folder))
