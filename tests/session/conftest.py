"""A listen server, a dedicated one and one process, shared by all the tests of a module."""

from types import SimpleNamespace

import pytest
import pytest_asyncio

from tests.running.world import world_of
from tests.session.support import ADDON, Seat


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    slots = ["+maxplayers", "4"]
    async with world_of(tmp_path_factory, ADDON, listen_arguments=slots, name="my addon") as it:
        yield SimpleNamespace(
            ai=it.ai,
            home=it.home,
            root=it.root,
            listen=Seat(it.ai, it.listen, it.game),
            dedicated=Seat(it.ai, it.dedicated, it.srcds),
        )


@pytest.fixture
def toolgun_home(world):
    return world.home


@pytest.fixture(params=["listen", "dedicated"])
def seat(world, request):
    return getattr(world, request.param)
