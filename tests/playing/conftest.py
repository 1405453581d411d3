"""The games and the client of tests/session, put back in order after each test."""

import pytest

from tests.playing.support import RESET, own_hooks
from tests.session.conftest import seat, toolgun_home, world

__all__ = ["seat", "toolgun_home", "world"]


@pytest.fixture
def listen(world):
    return world.listen


@pytest.fixture(autouse=True)
def tidy(world):
    yield
    world.listen.game.pause(False)
    world.listen.game.minimise(False)
    for place in (world.listen, world.dedicated):
        for realm in place.realms:
            assert own_hooks(place.game, realm) == 0
            place.game.eval(realm, RESET)
        place.game.wait_frames(4)
        assert "[ERROR]" not in place.game.console()
