"""Time `toolgun lsp` and `toolgun mcp` on an addon, through real clients.

    python -m benchmarks.process ADDON

Set TOOLGUN_HOME to a scratch folder with the wiki synced. The addon is not written to.
"""

import asyncio
import shutil
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import psutil

from tests.e2e.clients import Editor, agent, editor, eventually, records
from toolgun import home
from toolgun_glua.text import decode, printable

IDLE_SECONDS = 5


async def measure(label: str, action: Callable[[], Awaitable[object]], runs: int = 30) -> None:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        await action()
        times.append((time.perf_counter() - started) * 1000)
    p95 = f", p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms" if runs >= 20 else ""
    print(f"{label}: {statistics.median(times):.1f} ms{p95}")


async def type_a_key(ed: Editor, name: str) -> None:
    ed.edit(name, " ", (0, 0))
    await diagnosed(ed, name)


async def diagnosed(ed: Editor, name: str) -> None:
    await eventually(lambda: ed.latest(name), every=0.001)


def read_texts(root: Path) -> dict[str, str]:
    return {
        str(path.relative_to(root)): printable(decode(path.read_bytes()).replace("\r", ""))
        for path in root.rglob("*.lua")
    }


async def main(root: Path) -> None:
    texts = read_texts(root)
    lines = {name: text.count("\n") for name, text in texts.items()}
    usual, largest = (
        min(lines, key=lambda n: abs(lines[n] - 1000)),
        max(lines, key=lines.__getitem__),
    )
    print(f"{len(lines)} files, {sum(lines.values())} lines")
    shutil.rmtree(home.cache("analysis"), ignore_errors=True)
    started = time.perf_counter()
    async with editor(root) as ed:
        print(f"cold start to initialize: {time.perf_counter() - started:.2f} s")
        ed.open(usual, "print(1)\n" + texts[usual])
        await measure("hover while indexing", partial(ed.hover, usual, 0, 1))
        await diagnosed(ed, usual)
        print(f"cold start to first diagnostics: {time.perf_counter() - started:.2f} s")
        joining = time.perf_counter()
        async with agent(root) as ai:
            print(f"first agent joins: {time.perf_counter() - joining:.2f} s")
            await measure("first lua_check of the addon", partial(ai.call, "lua_check"), 1)
            await measure("lua_check of the addon", partial(ai.call, "lua_check"), 5)
            await measure("lua_check of a file", partial(ai.call, "lua_check", path=usual))
            await measure("lua_check of a snippet", partial(ai.call, "lua_check", code="print(1)"))
            await measure("status", partial(ai.call, "status"), 5)
            await measure("hover", partial(ed.hover, usual, 0, 1))
            ed.open(largest, texts[largest])
            for name in (usual, largest):
                label = f"keystroke to diagnostics, {lines[name]} lines"
                await measure(label, partial(type_a_key, ed, name))
            joining = time.perf_counter()
            async with agent(root):
                print(f"second agent joins: {time.perf_counter() - joining:.2f} s")
            await asyncio.sleep(2)
            process = psutil.Process(records()[0].pid)
            before = sum(process.cpu_times()[:2])
            await asyncio.sleep(IDLE_SECONDS)
            used = sum(process.cpu_times()[:2]) - before
            mebibytes = process.memory_info().rss >> 20
            print(f"idle: {used:.2f} s of CPU in {IDLE_SECONDS} s, {mebibytes} MiB")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve()))
