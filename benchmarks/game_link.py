"""What the game link costs, against the stand-in game: python -m benchmarks.game_link"""

import asyncio
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.timing import measure, scratch_folder
from tests.e2e.clients import agent, records
from tests.standin.control import StandinGame
from toolgun.game.dump import dump_realm
from toolgun.game.execute import execute
from toolgun.game.games import Games

IDLE = """local pump, start = toolgun_module.pump, SysTime()
for _ = 1, 1e5 do pump(0) end
return (SysTime() - start) * 10"""
FLOOD = "for i = 1, 100000 do Msg('a console line of the usual length, number ' .. i .. '\\n') end"
STEADY_RATE, STEADY_SECONDS = 10_000, 15
STEADY = f"""local start, sent = SysTime(), 0
hook.Add("Think", "steady", function()
    while sent < math.min(SysTime() - start, {STEADY_SECONDS}) * {STEADY_RATE} do
        sent = sent + 1
        print("a console line of the usual length, number " .. sent)
    end
end)"""


async def measure_link(standin: StandinGame) -> None:
    games = Games()
    games.start()
    game = await games.choose()
    run = partial(execute, game, "server")
    await measure("lua_exec of 1 + 1", partial(run, "1 + 1"), 1000)
    await measure("lua_exec of _G", partial(run, "_G"), 100)
    await measure("lua_exec of 1 MB of code", partial(run, "x = 1\n" * 170_000), 20)
    print(f"idle, three realms and one link: {standin.eval('menu', IDLE):.2f} µs a frame")

    start = time.perf_counter()
    dump = await dump_realm(game, "server", game.loaded["server"])
    names = sum(map(len, dump.groups.values()))
    print(f"dump of {names} names: {(time.perf_counter() - start) * 1000:.0f} ms")

    first, start = game.console.end, time.perf_counter()
    await execute(game, "server", FLOOD, seconds=60)
    await game.console.wait(first + 99_999)
    print(f"console: {100_000 / (time.perf_counter() - start):,.0f} lines a second")
    await games.close()

    command = [sys.executable, "-m", "toolgun", "run", "1"]
    start_one = partial(asyncio.to_thread, subprocess.run, command, check=True, capture_output=True)
    await measure("toolgun run, whole process", start_one, 10)


async def measure_agent(standin: StandinGame, root: Path) -> None:
    """What an agent sees, through the MCP client, the relay and the workspace's process."""
    async with agent(root) as ai:

        async def timed(tool: str, count: int, **arguments: object) -> None:
            await measure(f"MCP {tool} {arguments}", partial(ai.call, tool, **arguments), count)

        await timed("lua_exec", 500, realm="server", code="1 + 1")
        await timed("console_exec", 50, cmd="echo 1")
        await timed("errors_since", 50)

        processes = [psutil.Process(standin.process.pid), psutil.Process(records()[0].pid)]
        cursor = int((await ai.call("console_read")).rpartition("=")[2])
        before = [sum(process.cpu_times()[:2]) for process in processes]
        await ai.call("lua_exec", realm="server", code=STEADY)
        total, seen, noticed, sizes = STEADY_RATE * STEADY_SECONDS, [], False, []
        while not seen or seen[-1] < total:
            text = await ai.call("console_read", cursor=cursor, limit=5000)
            cursor = int(re.findall(r"cursor=(\d+)", text)[-1])
            seen += map(int, re.findall(r"number (\d+)", text))
            noticed |= "too old" in text
            if len(seen) >= total * (len(sizes) + 1) // 3 or seen[-1:] == [total]:
                sizes.append([process.memory_info().rss >> 20 for process in processes])
            if "more from there" not in text:
                await asyncio.sleep(0.05)
        assert noticed or seen == list(range(1, total + 1)), "lines were lost silently"
        print(f"{STEADY_RATE} lines a second: the agent read {len(seen)} of {total}")
        for at, name in enumerate(("game", "toolgun")):
            share = (sum(processes[at].cpu_times()[:2]) - before[at]) / STEADY_SECONDS
            print(f"  {name}: {share:.0%} of a core, MB by thirds {[it[at] for it in sizes]}")
        await timed("console_read", 20)
        await timed("console_read", 20, regex="number 149999$")


def main() -> None:
    with scratch_folder() as folder:
        (folder / "addon").mkdir()
        with StandinGame(None, dedicated=True, fps=2000) as standin:
            asyncio.run(measure_agent(standin, folder / "addon"))
        with StandinGame(None, fps=2000) as standin:
            asyncio.run(measure_link(standin))


if __name__ == "__main__":
    main()
