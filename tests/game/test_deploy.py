import pytest

from tests.game.support import values
from tests.standin.control import StandinGame
from toolgun.game.deploy import MENU_SCRIPT, deploy, without_menu_block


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
