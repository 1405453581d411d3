"""What the game link costs, against the stand-in game: python -m benchmarks.game_link"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.standin.control import StandinGame
from toolgun.game.dump import dump_realm
from toolgun.game.execute import execute
from toolgun.game.game import Game
from toolgun.game.games import Games

IDLE = """local pump, start = toolgun_module.pump, SysTime()
for _ = 1, 1e5 do pump(0) end
return (SysTime() - start) * 10"""
FLOOD = "for i = 1, 100000 do Msg('a console line of the usual length, number ' .. i .. '\\n') end"


async def round_trips(game: Game, code: str, count: int) -> str:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        await execute(game, "server", code)
        times.append((time.perf_counter() - start) * 1000)
    return (
        f"median {statistics.median(times):.2f} ms, p95 {sorted(times)[count * 95 // 100]:.2f} ms"
    )


async def measure(standin: StandinGame) -> None:
    games = Games()
    games.start()
    game = await games.choose()
    print("lua_exec of 1 + 1:", await round_trips(game, "1 + 1", 1000))
    print("lua_exec of _G:", await round_trips(game, "_G", 100))
    print("lua_exec of 1 MB of code:", await round_trips(game, "x = 1\n" * 170_000, 20))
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


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["TOOLGUN_HOME"] = home
        with StandinGame(Path(home), fps=2000) as standin:
            asyncio.run(measure(standin))
            times = []
            for _ in range(10):
                start = time.perf_counter()
                command = [sys.executable, "-m", "toolgun", "run", "1"]
                subprocess.run(command, check=True, capture_output=True)
                times.append((time.perf_counter() - start) * 1000)
            print(f"toolgun run, whole process: median {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
