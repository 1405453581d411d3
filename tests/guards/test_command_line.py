"""The arguments of the tools that start a game end up on its command line."""

import pytest

from tests.e2e.clients import write
from tests.guards.test_every_tool import ATTEMPTS
from toolgun.game import launch
from toolgun.game.errors import GameError


@pytest.mark.parametrize("text", [*ATTEMPTS, "a +exec b", "-insecure", "$(a)", "../a", "a\n"])
def test_a_map_or_gamemode_stays_one_word(tmp_path, text):
    write(tmp_path, {"srcds.exe": "", "garrysmod/lua/bin/gmsv_toolgun_win32.dll": ""})

    def command(map_name, gamemode):
        return launch.server_command(tmp_path, map_name, gamemode, 2, test=False, system="win32")

    assert command("gm_a", "b")[-4:] == ["+gamemode", "b", "+map", "gm_a"]
    for arguments in ((text, "b"), ("gm_a", text)):
        with pytest.raises(GameError, match="command line"):
            command(*arguments)


@pytest.mark.parametrize("path", ["//localhost/share", "\\\\localhost\\share", "\\\\?\\C:\\game"])
def test_a_game_folder_on_the_network_is_not_looked_at(path):
    with pytest.raises(GameError, match="network or device path"):
        launch.folder_for(path, dedicated=False)
