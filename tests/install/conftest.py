import io
from types import SimpleNamespace

import pytest

from tests.install.support import make_game, toolgun
from tests.support import write
from toolgun.game import locate
from toolgun.install import plan


@pytest.fixture(autouse=True)
def elsewhere(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def no_compiling(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("modules")
    monkeypatch.setattr(
        plan, "obtain_module", lambda target, _: write(folder, {target: target.encode()}) / target
    )


@pytest.fixture
def game(tmp_path, no_compiling):
    return make_game(tmp_path / "Garry's Mod [é]")


@pytest.fixture
def user(tmp_path, monkeypatch, no_compiling):
    """A home folder in which Steam is looked for."""
    monkeypatch.delenv("TOOLGUN_GAME")
    monkeypatch.setattr(locate, "sys", SimpleNamespace(platform="linux"))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture
def typed(monkeypatch):
    """Puts these answers into a terminal."""

    def answer(text):
        stdin = io.StringIO(text)
        stdin.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", stdin)

    return answer


@pytest.fixture
def run(capsys):
    """The exit code and all the output of a command."""

    def command(*words):
        capsys.readouterr()
        return toolgun(*words), "".join(capsys.readouterr())

    return command
