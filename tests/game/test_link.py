"""The link through everything that a game does. The heavy ones repeat it on other builds."""

import asyncio

import pytest

from tests.game.support import (
    REALMS,
    console_text,
    events,
    failure_code,
    linked,
    open_request,
    until,
    values,
)
from tests.standin.control import StandinGame
from toolgun.game.discovery import discovery_files
from toolgun.game.errors import GameError
from toolgun.game.execute import execute
from toolgun.game.games import Games

KINDS = pytest.mark.parametrize("is_dedicated", [False, True], ids=["listen", "dedicated"])
TARGETS = pytest.mark.parametrize(
    "target",
    ["linux64", *(pytest.param(it, marks=pytest.mark.heavy) for it in ("linux32", "win64"))],
)


@KINDS
@TARGETS
async def test_the_link_survives_map_changes(toolgun_home, games, is_dedicated, target):
    with StandinGame(toolgun_home, is_dedicated, target=target) as standin:
        game = await linked(games)
        assert game.dedicated == is_dedicated
        assert game.address.folder.samefile(standin.root)
        assert game.address.file.stat().st_mode & 0o077 == 0
        for name in ("gm_flatgrass", "gm_construct"):
            await values(game, "server", "KEPT = true")
            held = await open_request(game, "server")
            standin.change_map(name)
            assert await failure_code(held) == "realm_lost"
            outcome = await execute(game, "server", "print(game.GetMap()) return KEPT")
            assert (outcome.output, outcome.values) == (f"{name}\n", ["nil"])
            await until(lambda: events(game, "map_loaded")[-1].data == name)  # noqa: B023
        assert await games.choose() is game
        assert standin.quit() == 0
        await until(lambda: events(game, "game_gone"))
        assert discovery_files() == []


@pytest.mark.heavy
@KINDS
async def test_sanitizers_find_nothing_in_200_map_changes(toolgun_home, games, is_dedicated):
    with StandinGame(toolgun_home, is_dedicated, sanitize=True, fps=2000) as standin:
        game = await linked(games)
        for _ in range(200):
            held = await open_request(game, "server")
            standin.change_map()
            assert await failure_code(held) == "realm_lost"
            visitor = Games()
            assert await values(await visitor.choose(), "server", "print(1)") == []
            await visitor.close()
        assert standin.quit() == 0
        assert "Sanitizer" not in standin.console()
        assert "runtime error" not in standin.console()


async def test_pause_and_disconnect(listen, game):
    listen.pause()
    for realm in REALMS:
        assert await game.call(realm, "count", {"to": 2}) == "done"
    listen.pause(False)
    held = await open_request(game, "menu")
    listen.disconnect()
    assert await failure_code(execute(game, "client", "1")) == "realm_unavailable"
    await values(game, "menu", "ANSWER = 42")
    assert await held == 42


async def test_hibernation_and_a_hook_that_starves_the_others(dedicated, games):
    game = await linked(games)
    dedicated.hibernate()
    dedicated.change_map()
    assert await values(game, "server", "1") == ["1"]
    assert await failure_code(execute(game, "menu", "1")) == "realm_unavailable"
    dedicated.eval("server", "hook.Remove('Think', 'toolgun')")
    assert await values(game, "server", "2") == ["2"]


@pytest.mark.parametrize("stage", ["interface", "bare"])
async def test_a_half_built_client_is_left_alone(listen, game, stage):
    listen.change_map(wait=False)
    listen.freeze_at("client", stage)
    assert (await game.refresh()).realms["client"] == "down"
    await until(lambda: "client" not in game.loaded)
    listen.freeze(False)
    await until(lambda: "client" in game.loaded)
    assert await values(game, "client", "IsValid(LocalPlayer())") == ["true"]


async def test_a_frozen_game_answers_status_and_never_runs_what_timed_out(listen, game):
    listen.freeze()
    late = game.call("server", "exec", {"code": "LATE = 1", "name": "", "seconds": 1}, timeout=0.1)
    assert await failure_code(late) == "main_thread_timeout"
    await until(lambda: events(game, "main_thread_stalled"))
    assert "frozen" in game.status_line()
    listen.freeze(False)
    await until(lambda: events(game, "main_thread_resumed"))
    assert await values(game, "server", "LATE") == ["nil"]


async def test_a_crash_ends_calls_and_a_restart_is_found(listen, games, game):
    held = await open_request(game, "client")
    listen.crash()
    assert await failure_code(held) == "instance_gone"
    assert await failure_code(games.choose()) == "game_not_running"
    assert discovery_files() == []
    listen.start()
    assert await values(await games.choose(), "client", "1") == ["1"]


async def test_terminate_works_while_frozen(listen, game):
    listen.freeze()
    await game.terminate()
    assert listen.wait_for_exit() == 1
    listen.start()


async def test_progress_cancel_and_failures(listen, game):
    seen = []
    assert await game.call("client", "count", {"to": 3}, on_progress=seen.append) == "done"
    assert seen == [1, 2, 3]
    (await open_request(game, "client")).cancel()
    await until(lambda: listen.eval("client", "return RELEASED") == 1)
    assert (await failure_code(game.call("server", "hold", timeout=0.2))).endswith("timeout")

    assert await failure_code(game.call("menu", "refuse")) == "not_found"
    assert await failure_code(game.call("menu", "absent")) == "unsupported"
    assert await failure_code(game.call("menu", "huge")) == "result_too_large"
    assert await failure_code(game.call("menu", "echo", returns=int)) == "agent_failed"
    assert await failure_code(game.call("menu", "echo", {"x": b"x" * 2**25})) == "invalid_params"
    with pytest.raises(GameError, match=r"agent_failed.*probes.lua:\d+: a fault in a handler"):
        await game.call("menu", "break")

    await game.call("server", "background")
    (report,) = await until(lambda: events(game, "report"))
    assert (report.realm, report.data) == ("server", {"channel": "test"})


async def test_each_link_has_its_own_agent_and_cleans_up(listen, game):
    others = Games()
    other = await linked(others)
    await other.call("server", "mark_on_close", {"name": "OTHER_CLOSED"})
    await game.call("server", "mark_on_close", {"name": "CLOSED"})
    held = await open_request(other, "server")
    calls = [link.call("server", "echo", {"value": n}) for n, link in enumerate([game, other] * 50)]
    assert await asyncio.gather(*calls) == list(range(100))

    await others.close()
    assert await failure_code(held) == "instance_gone"
    await until(lambda: listen.eval("server", "return OTHER_CLOSED"))
    assert await values(game, "server", "RELEASED, CLOSED") == ["1", "nil"]

    held = await open_request(game, "server")
    game.reload_agent(b"this is not Lua")
    assert await failure_code(held) == "agent_reloaded"
    assert await failure_code(execute(game, "server", "1")) == "agent_failed"
    game.reload_agent()
    assert await values(game, "server", "RELEASED, CLOSED") == ["2", "true"]


async def test_several_games(listen, dedicated, games):
    ids = {game.dedicated: game.id for game in await games.scan()}
    with pytest.raises(GameError, match="ambiguous_instance") as caught:
        await games.choose()
    description = await games.describe()
    for is_dedicated, name in ids.items():
        assert name in str(caught.value)
        assert name in description
        game = await games.choose(name)
        assert await values(game, "server", "game.IsDedicated()") == [str(is_dedicated).lower()]
    assert len(ids) == 2


@KINDS
@TARGETS
async def test_console_and_errors_are_kept_from_load(toolgun_home, is_dedicated, target):
    with StandinGame(toolgun_home, is_dedicated, target=target) as standin:
        standin.eval("server", "MsgC(Color(1, 2, 3), 'early')")
        standin.print_from_thread("from a thread\n")
        standin.eval("server", "timer.Simple(0, function() error('unhandled') end)")
        await until(lambda: "unhandled" in standin.console())
        games = Games()
        games.start()
        game = await linked(games)
        await until(lambda: "from a thread\n" in console_text(game) and events(game, "lua_error"))
        colors = {part.text: part.color for _, part in game.console.since().entries}
        assert colors["early"] == (1, 2, 3, 255)
        (error,) = events(game, "lua_error")
        assert error.realm == "server"
        assert error.data.message.endswith("unhandled")
        assert any(frame.line == 1 for frame in error.data.stack)

        await game.command("echo blocked in Lua")
        await until(lambda: "blocked in Lua" in console_text(game))
        await games.close()


async def test_console_losses_are_counted(dedicated):
    dedicated.eval(
        "server", "for i = 1, 6000 do Msg(string.rep(' ', 995) .. string.format('%5d', i)) end"
    )
    games = Games()
    games.start()
    game = await linked(games)
    await until(lambda: game.console.end >= 6000)
    page = game.console.since()
    numbers = [int(part.text) for _, part in page.entries if len(part.text) == 1000]
    assert numbers == list(range(numbers[0], 6001))
    assert page.dropped >= numbers[0] - 1 > 1000
    await games.close()


async def test_the_console_is_taken_back_after_a_reset(listen, game):
    listen.replace_spew_function()
    listen.wait_frames(2)
    assert (await execute(game, "menu", "print(1)")).output == "1\n"


async def test_each_realm_is_dumped_once_it_has_loaded(listen):
    dumps = []
    listen.eval("server", "OnlyLive = { Nested = { Run = function() end }, size = 1 }")
    games = Games(dumps.append)
    games.start()
    await until(lambda: len(dumps) == 3)
    by_realm = {dump.realm: dump for dump in dumps}
    server = by_realm["server"]
    assert (server.standin, server.gamemode) == (True, "sandbox")
    assert server.groups["OnlyLive."]["size"].lua_type == "number"
    assert server.groups["OnlyLive.Nested."]["Run"].lua_type == "function"
    assert server.groups["hook."]["Add"].origin == "lua/includes/modules/hook.lua"
    assert server.groups["Entity:"]["SetPos"].origin == ""
    assert "OnlyLive" not in by_realm["client"].groups[""]
    assert "LocalPlayer" in by_realm["client"].groups[""]
    listen.change_map()
    await until(lambda: len(dumps) == 5)
    await games.close()


async def test_a_damaged_discovery_file_is_written_again(listen, games):
    (file,) = discovery_files()
    whole = file.read_bytes()
    file.write_bytes(b"\xff")
    await until(lambda: discovery_files() and file.read_bytes() == whole)
    assert await values(await games.choose(), "menu", "1") == ["1"]
