"""Many clients at once, and one that stops reading."""

import asyncio
import time
from contextlib import AsyncExitStack, ExitStack
from itertools import count

import psutil

from tests.e2e.clients import PATIENCE, records
from tests.faults.peers import Agent, Editor
from tests.faults.support import MARKS, ROUNDS, SOAK_SECONDS, share_a_process
from tests.standin.control import StandinGame
from toolgun.game.discovery import discovery_files, read_address

pytestmark = MARKS


async def test_ten_relays_at_once_and_again_after_a_death(addon):
    editors, agents = [Editor(addon) for _ in range(5)], [Agent(addon) for _ in range(5)]

    async def all_share():
        for number, editor in enumerate(editors):
            await share_a_process(editor, agents[0], number)
        for number, agent in enumerate(agents):
            await share_a_process(editors[0], agent, number)

    async with AsyncExitStack() as stack:
        await asyncio.gather(*map(stack.enter_async_context, editors + agents))
        await all_share()
        psutil.Process(records()[0].pid).kill()
        await all_share()


async def test_clients_that_stop_reading_hold_nobody_up(addon):
    editor, deaf_editor, agent, deaf_agent = (
        Editor(addon),
        Editor(addon),
        Agent(addon),
        Agent(addon),
    )
    async with editor, agent, deaf_editor, deaf_agent:
        deaf_editor.reading.clear()
        deaf_agent.reading.clear()
        replies = [deaf_agent.post("tools/list") for _ in range(500)]
        for number in range(10 * ROUNDS):
            deaf_editor.type("lua/autorun/server/deaf.lua", f"surface.PlaySound({number})\n" * 900)
            await share_a_process(editor, agent, number)
        assert not all(reply.done() for reply in replies)

        deaf_editor.reading.set()
        deaf_agent.reading.set()
        await deaf_editor.shows("lua/autorun/server/deaf.lua", "PlaySound")
        replies = await asyncio.wait_for(asyncio.gather(*replies), PATIENCE)
        assert all("tools" in reply["result"] for reply in replies)


async def test_eight_clients_and_three_games_lose_and_cross_no_reply(
    addon, site, toolgun_home, chance
):
    async def turns():
        for number in count():
            yield number
            await asyncio.sleep(chance.uniform(0, 0.6))
            if time.monotonic() > end:
                return

    async def execute(agent, word):
        instance, realm = chance.choice(places)
        code = f"print('{word}') return '{word}', WhoAmI"
        reply = await agent.call("lua_exec", instance=instance, realm=realm, code=code)
        assert reply.startswith(f"[{instance}, ")
        assert (reply.count("word-"), reply.count(word)) == (2, 2), reply
        assert f"{instance} {realm}" in reply

    async def check(agent, word):
        assert word in await agent.call(
            "lua_check", realm="server", code=f"surface.PlaySound('{word}')"
        )

    async def act(agent, name):
        async for number in turns():
            jobs = execute, execute, check
            words = (f"word-{name}-{number}-{it}." for it in count())
            await asyncio.gather(*(job(agent, next(words)) for job in jobs))
        return 3 * (number + 1)

    async def edit(editor, name):
        async for number in turns():
            file, word = f"lua/autorun/server/e{name}.lua", f"Word_{name}_{number}"
            editor.type(file, f"function {word}() end\nsurface.PlaySound()")
            assert await editor.symbols(file) == [word]
            await editor.shows(file, "PlaySound")
        return number + 1

    with ExitStack() as games:
        places = []
        for dedicated in (False, False, True):
            game = games.enter_context(StandinGame(toolgun_home, dedicated, fps=66))
            addresses = map(read_address, discovery_files())
            (port,) = (it.port for it in addresses if it.pid == game.process.pid)
            instance = f"{'srcds' if dedicated else 'game'}-{port}"
            for realm in ["server"] if dedicated else ["menu", "client", "server"]:
                game.eval(realm, f"WhoAmI = '{instance} {realm}'")
                places.append((instance, realm))
        async with AsyncExitStack() as stack:
            peers = [await stack.enter_async_context(it(addon)) for it in (Agent, Editor) * 4]
            (record,) = records()
            process, end = psutil.Process(record.pid), time.monotonic() + SOAK_SECONDS
            jobs = enumerate(zip((act, edit) * 4, peers, strict=True))
            replies = sum(await asyncio.gather(*(job(peer, name) for name, (job, peer) in jobs)))
            assert records() == [record]
            print(
                f"{replies} replies; {process.memory_info().rss >> 20} MiB; {process.cpu_times()}"
            )
            await share_a_process(peers[1], peers[0], "end")
