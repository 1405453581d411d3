import shutil

import pytest

from tests.game.support import values
from tests.standin.control import StandinGame
from toolgun.errors import ToolgunError
from toolgun.game.build import TARGETS, build_module, find_compiler
from toolgun.game.deploy import CRASH_MARKER, MENU_SCRIPT, deploy, without_menu_block
from toolgun.game.discovery import discovery_files


@pytest.mark.parametrize("script", [b"a()\r\nb()\r\n", b"a()\n", b"-- \xe9 no final newline"])
def test_the_menu_block_is_added_once_and_comes_out_whole(tmp_path, script):
    module, menu = tmp_path / "gmsv_toolgun_win64.dll", tmp_path / MENU_SCRIPT
    module.write_bytes(b"MZ")
    menu.parent.mkdir(parents=True)
    menu.write_bytes(script)
    deploy(tmp_path, module)
    deployed = menu.read_bytes()
    deploy(tmp_path, module)
    assert menu.read_bytes() == deployed != script
    assert without_menu_block(deployed) == script
    assert deployed.count(b"\r\n") == (deployed.count(b"\n") if b"\r" in script else 0)


async def test_the_server_restores_a_block_that_an_update_removed(toolgun_home, games):
    standin = StandinGame(toolgun_home)
    menu = standin.root / MENU_SCRIPT
    deployed = menu.read_bytes()
    menu.write_bytes(without_menu_block(deployed))
    with standin:
        game = await games.choose()
        await values(game, "server", "1")
        standin.disconnect()
        assert await values(game, "menu", "MENU_DLL") == ["true"]
        assert menu.read_bytes() == deployed


@pytest.mark.parametrize("damage", ["module", "marker", "record"])
def test_a_broken_install_lets_the_game_start(toolgun_home, damage):
    standin = StandinGame(toolgun_home)
    folder = standin.root / "garrysmod/lua/bin"
    damaged = {
        "module": folder / "gmsv_toolgun_linux64.dll",
        "marker": standin.root / CRASH_MARKER,
        "record": folder / "toolgun_discovery.txt",
    }[damage]
    damaged.parent.mkdir(exist_ok=True)
    damaged.write_bytes(b"junk")
    with standin:
        assert standin.eval("server", "return game.GetMap()") == "gm_construct"
        assert discovery_files() == []
        assert "toolgun" in standin.console()


def test_a_missing_compiler_is_explained(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ToolgunError, match="pip install ziglang"):
        find_compiler("win64")


@pytest.mark.heavy
@pytest.mark.parametrize("target", TARGETS)
def test_every_target_builds_without_a_warning(tmp_path, target):
    try:
        find_compiler(target)
    except ToolgunError as error:
        pytest.skip(str(error))
    module = build_module(target, tmp_path, ["-Werror"])
    assert b"gmod13_open" in module.read_bytes()
    built = module.stat().st_mtime_ns
    assert build_module(target, tmp_path, ["-Werror"]).stat().st_mtime_ns == built
