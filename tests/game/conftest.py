import pytest

from tests.game.support import linked
from tests.standin.control import StandinGame
from toolgun.game.games import Games


@pytest.fixture
async def games():
    games = Games()
    games.start()
    yield games
    await games.close()


@pytest.fixture
def listen(toolgun_home):
    with StandinGame(toolgun_home) as standin:
        yield standin


@pytest.fixture
def dedicated(toolgun_home):
    with StandinGame(toolgun_home, dedicated=True) as standin:
        yield standin


@pytest.fixture
async def game(listen, games):
    return await linked(games)
