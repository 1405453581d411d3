import pytest

from tests.maps.writing import SAMPLE, game_folder
from tests.support import write
from toolgun.tools.catalog import Catalog
from toolgun.tools.declare import Call


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "my addon", {"mapsrc/sample.vmf": SAMPLE})


@pytest.fixture
def game(tmp_path, monkeypatch):
    folder = game_folder(tmp_path / "Steam")
    monkeypatch.setenv("TOOLGUN_GAME", str(folder))
    monkeypatch.delenv("TOOLGUN_HAMMER", raising=False)
    return folder


@pytest.fixture
def reply(services):
    tools = Catalog.load().tools
    return lambda tool, /, **arguments: tools[tool].invoke(Call(services), arguments)


@pytest.fixture
def ask(reply):
    async def text(tool, /, **arguments):
        return (await reply(tool, **arguments)).text

    return text
