import pytest
from hypothesis import settings

from tests.standin.cache import UnsupportedSystem

settings.register_profile("toolgun", derandomize=True, deadline=None, database=None)
settings.load_profile("toolgun")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """On Windows and macOS, skip whatever turns out to need the stand-in game."""
    try:
        return (yield)
    except UnsupportedSystem as reason:
        pytest.skip(str(reason))


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture(autouse=True)
def toolgun_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's files and from the real wiki."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TOOLGUN_HOME", str(home))
    monkeypatch.setenv("TOOLGUN_WIKI_URL", "http://127.0.0.1:9/gmod")
    monkeypatch.setenv("TOOLGUN_GAME", "none")
    return home
