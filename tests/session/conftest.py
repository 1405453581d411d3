"""A listen server, a dedicated one and one process, shared by all the tests of a module."""

import asyncio
import re
from types import SimpleNamespace

import pytest
import pytest_asyncio

from tests.e2e.clients import agent, write
from tests.session.support import ADDON, Seat
from tests.standin.control import StandinGame


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    root = write(tmp_path_factory.mktemp("work") / "my addon", ADDON)
    started, finished = asyncio.Future(), asyncio.Event()

    # A client has to be opened and closed by one task.
    async def hold_client():
        async with agent(root) as ai:
            started.set_result(ai)
            await finished.wait()

    with (
        pytest.MonkeyPatch.context() as patch,
        StandinGame(home, addons=[root], arguments=["+maxplayers", "4"]) as listen,
        StandinGame(home, dedicated=True, addons=[root]) as dedicated,
    ):
        patch.setenv("TOOLGUN_HOME", str(home))
        patch.setenv("TOOLGUN_WIKI_URL", "http://127.0.0.1:9/gmod")
        patch.setenv("TOOLGUN_GAME", "none")
        holder = asyncio.create_task(hold_client())
        await asyncio.wait([holder, started], return_when=asyncio.FIRST_COMPLETED)
        ai = started.result() if started.done() else holder.result()
        ids = await ai.call("instances_list")
        yield SimpleNamespace(
            ai=ai,
            home=home,
            root=root,
            listen=Seat(ai, listen, re.search(r"game-\d+", ids)[0]),
            dedicated=Seat(ai, dedicated, re.search(r"srcds-\d+", ids)[0]),
        )
        finished.set()
        await holder


@pytest.fixture
def toolgun_home(world):
    return world.home


@pytest.fixture(params=["listen", "dedicated"])
def seat(world, request):
    return getattr(world, request.param)
