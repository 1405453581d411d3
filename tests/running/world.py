"""A listen server, a dedicated one and an MCP client around one addon, shared by a file's tests."""

import asyncio
import re
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.e2e.clients import Agent, agent, eventually, write
from tests.standin.control import StandinGame
from tests.support import isolate


@dataclass
class World:
    root: Path
    home: Path
    ai: Agent
    listen: StandinGame
    dedicated: StandinGame
    game: str = ""
    srcds: str = ""

    async def call(self, tool, /, **arguments):
        return await self.ai.call(tool, **{"instance": self.game, **arguments})

    async def fail(self, tool, /, **arguments):
        return await self.ai.fail(tool, **{"instance": self.game, **arguments})

    def write(self, files):
        write(self.root, files)

    async def ready(self):
        """Wait until both games have loaded, and learn their ids."""

        async def loaded():
            status = await self.ai.call("status")
            game = re.search(r"\[(game-\d+).*client ready.*", status)
            srcds = re.search(r"\[(srcds-\d+).*server ready", status)
            return game and "server ready" in game[0] and srcds and (game[1], srcds[1])

        self.game, self.srcds = await eventually(loaded)


@asynccontextmanager
async def world_of(
    tmp_path_factory, files, dedicated_arguments=(), *, listen_arguments=(), name="Kit"
):
    home = tmp_path_factory.mktemp("home")
    root = write(tmp_path_factory.mktemp("work") / name, files)
    connected, finished = asyncio.get_running_loop().create_future(), asyncio.Event()

    # The SDK's client has to be closed by the task that opened it.
    async def hold_client():
        async with agent(root) as ai:
            connected.set_result(ai)
            await finished.wait()

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        isolate(patch, home)
        listen = stack.enter_context(StandinGame(home, addons=[root], arguments=listen_arguments))
        dedicated = stack.enter_context(
            StandinGame(home, dedicated=True, addons=[root], arguments=dedicated_arguments)
        )
        holding = asyncio.create_task(hold_client())
        try:
            await asyncio.wait([connected, holding], return_when=asyncio.FIRST_COMPLETED)
            world = World(root, home, connected.result(), listen, dedicated)
            await world.ready()
            yield world
        finally:
            finished.set()
            await holding
