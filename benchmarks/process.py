"""How long an agent waits, through real MCP, and what an editor's processes cost while idle."""

import random
import time
from pathlib import Path

import editor
import ours
import psutil

EDITS = 10_000
IDLE_SECONDS = 5
_PATTERNS = ("SetPos", "Player:Get*Speed", "net.Write", "color", "trace", "KEY_*")
_SNIPPET = """hook.Add("PlayerSpawn", "Heal{0}", function(ply)
\tif not IsValid(ply) then return end
\tply:SetHealth(math.Clamp(ply:Health() + {0}, 0, ply:GetMaxHelth()))
end)
"""


def agent_times(root: Path, count: int, starts: int) -> dict[str, list[float]]:
    # Imported late: a child's own peak of memory shows only if it is above this process's.
    from wiki import QUERIES, open_wiki

    search = open_wiki().search()
    assert search is not None
    pages = [topic.qualified for topic in random.Random(0).sample(search.index.topics, count)]
    times: dict[str, list[float]] = {"start, no process": []}
    for _ in range(starts):
        ours.end_shared()
        ours.forget_analysis()
        with ours.Agent(root) as agent:
            times["start, no process"].append(agent.start_seconds)
    with ours.Agent(root) as agent:
        agent.call("lua_check")
        times["lua_check of the addon, again"] = [agent.call("lua_check") for _ in range(5)]
        for tool, key, texts in (
            ("wiki_page", "name", pages),
            ("wiki_search", "query", [*QUERIES]),
            ("api_search", "pattern", _PATTERNS),
            ("lua_check", "code", [_SNIPPET.format(it) for it in range(count)]),
        ):
            times[tool] = [agent.call(tool, **{key: texts[n % len(texts)]}) for n in range(count)]
        for _ in range(2 * starts - 1):
            with ours.Agent(root) as second:
                times.setdefault("start, process up", []).append(second.start_seconds)
    ours.end_shared()
    return times


def idle(root: Path, edits: int = EDITS) -> dict[str, object]:
    """Each edit defines another global and calls another undefined one, in a small file."""
    small = root / "lua" / "autorun" / "benchmark_edits.lua"
    small.parent.mkdir(parents=True, exist_ok=True)
    small.write_text("function Edited() end\n", encoding="utf-8")
    run = editor.Run(editor.TOOLGUN, root, count=0)
    with run.session(cold=True) as opened:
        opened.client.notify("textDocument/didClose", {"textDocument": {"uri": opened.uri}})
        document = editor.Document(opened.client, small)
        document.client.wait(document.shows_probe)
        processes = [psutil.Process(opened.client.process.pid), *ours.shared_processes()]

        def memory_after(count: int) -> int:
            for _ in range(count):
                document.type(defining=True)
                document.client.wait(document.shows_probe)
            run.wait_until_quiet(document)
            return int(sum(it.memory_info().rss for it in processes))

        run.wait_until_quiet(document)
        sizes = [memory_after(edits // 5) for _ in range(6)]
        used = sum(sum(it.cpu_times()[:2]) for it in processes)
        time.sleep(IDLE_SECONDS)
        used = sum(sum(it.cpu_times()[:2]) for it in processes) - used
    small.unlink()
    return {"edits": edits, "sizes": sizes, "cpu_share": used / IDLE_SECONDS}
