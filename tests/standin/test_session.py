"""Frames, the console, and the life of the process."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.standin.cache import HERE
from tests.standin.control import StandinError, StandinGame

COUNT = """
counts = { Think = 0, DrawOverlay = 0, timer = 0 }
for event in pairs(counts) do
    hook.Add(event, "count", function() counts[event] = counts[event] + 1 end)
end
timer.Create("count", 0, 0, function() counts.timer = counts.timer + 1 end)
"""


def firing(game, realm):
    game.eval(realm, COUNT)
    game.wait_frames(2)
    return {event for event, count in game.eval(realm, "return counts").items() if count}


def test_a_pause_stops_all_but_the_menu_and_drawing():
    with StandinGame(None, install=False) as game:
        game.pause()
        assert firing(game, "server") == set()
        assert firing(game, "client") == {"DrawOverlay"}
        assert firing(game, "menu") == {"Think", "DrawOverlay", "timer"}
        game.pause(False)
        assert firing(game, "server") == {"Think", "timer"}
        game.freeze()
        assert game.state()["frames"] == game.state()["frames"]
        with pytest.raises(StandinError, match="frozen"):
            game.wait_frames()


@pytest.mark.parametrize("wake", ["sv_hibernate_think 1", "bot"])
def test_an_empty_server_hibernates(wake):
    with StandinGame(None, dedicated=True, install=False) as game:
        assert firing(game, "server") == set()
        game.command(wake)
        assert firing(game, "server") == {"Think", "timer"}


@pytest.mark.parametrize(
    ("typed", "calls"),
    [
        ("SAY a b", [["a", "b"]]),
        ('say "a;b";say c', [["a;b"], ["c"]]),
        ('say "a\nsay b', [["a"], ["b"]]),
        ("say a // ;say b", [["a"]]),
        ('say "http://a"', [["http://a"]]),
        ("say:x{y}", [[":", "x", "{", "y", "}"]]),
        (r'say "a\"b', [["a\\", "b"]]),
        ("say " + "x" * 512, []),
    ],
)
def test_command_splitting(game, typed, calls):
    game.eval(
        "server",
        "calls = {} concommand.Add('say', function(_, _, words) table.insert(calls, words) end)",
    )
    game.command(typed)
    assert game.eval("server", "return calls") == calls


def test_blocked_and_unknown_commands(game):
    code = "return pcall(RunConsoleCommand, 'Quit')"
    assert game.eval("menu", code) == (
        False,
        "RunConsoleCommand: Command is blocked! (Quit)",
    )
    game.eval("server", r"game.ConsoleCommand('status; bind x y\n')")
    assert game.console().endswith("game.ConsoleCommand blocked! (bind)\n")
    assert game.command("nonsense 1") == "Unknown command: nonsense\n"
    game.eval("menu", "RunConsoleCommand('connect', '203.0.113.7:27015')")
    game.settle()
    assert "Bad server address" in game.console()


def test_convars(game):
    game.eval(
        "server",
        """size = CreateConVar("size", "2", FCVAR_ARCHIVE, "", 1, 5)
        cvars.AddChangeCallback("size", function(...) change = { ... } end)""",
    )
    game.command("size 9; mat_wireframe 1")
    assert game.eval("server", "return size:GetInt(), size:GetFlags(), change") == (
        5,
        128 + 524288,
        ["size", "2", "5.000000"],
    )
    assert game.eval("client", "return GetConVarNumber('mat_wireframe')") == 0
    assert game.eval("server", "return GetConVar('rcon_password')") is None
    assert "total convars" in (listed := game.command("cvarlist siz"))
    assert "size" in listed


def test_connecting_while_hosting_crashes():
    with (
        StandinGame(None, install=False) as game,
        pytest.raises(StandinError, match="connect while hosting"),
    ):
        game.command("connect 203.0.113.7:27015")


def test_a_crashed_game_starts_again_with_its_files():
    with StandinGame(None, install=False) as game:
        game.eval("server", "file.Write('a.txt', 'kept') hook.Add('ShutDown', 'x', print)")
        game.crash()
        assert game.console() == ""
        game.start()
        assert game.eval("server", "return file.Read('a.txt')") == "kept"
    assert not game.running
    assert not game.root.exists()


def test_a_game_in_an_endless_loop_ends_with_its_control_channel():
    with StandinGame(None, install=False) as game:
        game.eval("server", "timer.Simple(0, function() while true do end end)")
        game.process.stdin.close()
        assert game.wait_for_exit() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in game needs Linux")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_the_script_announces_the_game_and_takes_it_along(toolgun_home, addon, ending, tmp_path):
    folder = addon({"lua/autorun/hello.lua": "print('hello')"})
    command = [HERE.parents[1] / "scripts/standin", "--dedicated", "--addon", folder.name]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=folder.parent, env=env, **pipes) as script:
        try:
            assert script.stdout.readline() == b"ready\n"
            assert script.stderr.readline() == b"hello\n"
            assert any((toolgun_home / "games").iterdir())
            (child,) = psutil.Process(script.pid).children()
        finally:
            script.send_signal(getattr(signal, ending))
    # An orphan may stay a zombie where nothing reaps it.
    while child.is_running() and not is_zombie(child):
        psutil.wait_procs([child], timeout=0.05)


def is_zombie(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
