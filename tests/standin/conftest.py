import pytest

from tests.standin.control import StandinGame


@pytest.fixture(scope="module")
def game():
    """A listen server without toolgun, shared by the tests of a file."""
    with StandinGame(None, install=False, arguments=["+maxplayers", "4"]) as running:
        yield running


@pytest.fixture
def addon(tmp_path):
    """Writes an addon from texts by path."""

    def write(files, name="sample"):
        for path, text in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
