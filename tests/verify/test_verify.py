import re

import pytest
import pytest_asyncio

from tests.e2e.clients import agent, editor, eventually, write
from tests.running.world import world_of
from toolgun.game.printed_errors import without_errors

in_world = pytest.mark.asyncio(loop_scope="module")

LOADER, PART, HUD = "lua/autorun/kit.lua", "lua/kit/part.lua", "lua/autorun/client/hud.lua"
TEST = "lua/tests/kit/price.lua"
FILES = {
    LOADER: 'Kit = Kit or {}\nAddCSLuaFile("kit/part.lua")\ninclude("kit/part.lua")\n',
    PART: "function Kit.Price() return 1 end\n",
    HUD: 'hook.Add("Think", "hud", function() Kit.Price() end)\n',
    "lua/autorun/server/old.lua": "function Kit.Old() return LocalPlayer() end\n",
    TEST: "return { cases = { { name = 'price', func = function()\n"
    "expect(Kit.Price()).to.equal(1) end } } }\n",
}
OLD = " Older problems that lua_check still lists: 1."


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    async with world_of(tmp_path_factory, FILES) as world:
        assert await verify(world) == ["Nothing new is wrong." + OLD, "No file has changed."]
        yield world


@pytest_asyncio.fixture(loop_scope="module")
async def kit(world, monkeypatch):
    monkeypatch.setenv("TOOLGUN_HOME", str(world.home))
    yield world
    world.write(FILES)
    await verify(world)
    assert (await verify(world))[0] == "Nothing new is wrong." + OLD


async def verify(world, **arguments):
    result = await world.ai.client.call_tool("verify", {"instance": world.game, **arguments})
    lines = re.sub(r"(, \d+ times)?, \d+ s ago", "", result.content[0].text).splitlines()[1:]
    assert bool(result.is_error) == lines[0].startswith("Failed"), result.content[0].text
    return lines


@in_world
async def test_an_edit_is_reloaded_and_tested_until_its_test_passes(kit):
    kit.write({PART: "function Kit.Price() return 2 end\nif SERVER then print('two') end"})
    failure = [
        "Tests: 1 failed.",
        f"{TEST}:2: failed (server): price",
        "  Expected 2 to equal 1",
    ]
    assert await verify(kit) == [
        "Failed: tests." + OLD,
        f"{PART}: reloaded in server+client.",
        *failure,
        "Console:",
        "two",
    ]
    assert [kit.listen.eval(it, "return Kit.Price()") for it in ("server", "client")] == [2, 2]
    assert (await verify(kit))[1:] == ["No file has changed.", *failure]
    kit.write({TEST: FILES[TEST].replace("equal(1)", "equal(2)")})
    assert (await verify(kit))[1:] == ["Tests: 1 passed."]
    assert (await verify(kit))[1:] == ["No file has changed."]


@in_world
async def test_a_problem_in_another_file_is_told_once_and_its_errors_until_they_stop(kit):
    kit.write({PART: "rawset(Kit, 'Price', nil)\nif SERVER then function Kit.Price() end end\n"})
    first = await verify(kit, tests=False)
    assert first[0] == "Failed: 1 new problem, 1 runtime error." + OLD
    assert first[2].startswith(f"{HUD}:1:")
    assert first[5].startswith(f"client: {HUD}:1: attempt to call field 'Price'")
    assert "Console:" not in first

    kit.write({HUD: FILES[HUD] + "\n"})
    second = await verify(kit, tests=False)
    assert second[0] == "Failed: 1 runtime error." + OLD.replace("1", "2")
    assert second[3].startswith("client, as before: ")

    kit.write(FILES)
    third = await verify(kit)
    assert third[0] == "Nothing new is wrong." + OLD
    assert "Tests: 1 passed." in third


@in_world
async def test_a_file_that_did_not_load_is_tried_again(kit):
    kit.write({PART: "function Kit.Price( return 2 end"})
    for _ in range(2):
        assert f"{PART}: not reloaded, as it has a syntax error." in await verify(kit)
    kit.write({PART: FILES[PART] + "assert(Kit.Ready or CLIENT, 'not yet')\n"})
    assert f"{PART}: failed to reload." in await verify(kit)
    kit.listen.eval("server", "Kit.Ready = true")
    assert f"{PART}: reloaded in server+client." in await verify(kit)


@in_world
async def test_a_file_runs_once_though_its_loader_changed_too(kit):
    kit.write({it: FILES[it] + "Kit.Runs = (Kit.Runs or 0) + 1\n" for it in (PART, LOADER)})
    await verify(kit)
    assert kit.listen.eval("server", "return Kit.Runs") == 2
    await verify(kit, paths=["lua/kit"])
    assert kit.listen.eval("client", "return Kit.Runs") == 3
    assert "not_found" in await kit.fail("verify", paths=["lua/none.lua"])


@in_world
async def test_errors_of_playing_and_a_flood_of_output(kit):
    code = "timer.Simple(0, function() Raised = true error('while playing') end)"
    kit.listen.eval("server", code)
    kit.listen.wait_until("server", "Raised")
    assert "server: eval:1: while playing" in await verify(kit)
    kit.write({PART: FILES[PART] + "for i = 1, SERVER and 500 or 0 do print('tick ' .. i) end"})
    assert (await verify(kit))[-2:] == ["Console:", "tick 500 (500 times)"]


@in_world
async def test_unsaved_text_removed_files_and_a_new_map(kit):
    async with editor(kit.root) as ed:
        ed.open(PART)
        ed.edit(PART, FILES[PART] + "Kit.Unsaved = true\n")

        async def arrived():
            await verify(kit)
            return kit.listen.eval("server", "return Kit.Unsaved")

        await eventually(arrived)
        await kit.call("map_load", map="gm_flatgrass")
        assert f"{PART}: reloaded in server+client." in await verify(kit)
        assert kit.listen.eval("server", "return Kit.Unsaved")
    (kit.root / HUD).unlink()
    assert HUD in await verify(kit)


@in_world
async def test_a_screenshot_comes_along_or_says_why_not(kit):
    arguments = {"instance": kit.game, "screenshot": True}
    result = await kit.ai.client.call_tool("verify", arguments)
    assert [it.type for it in result.content] == ["text", "image"], result.content[0].text
    lines = await verify(kit, instance=kit.srcds, screenshot=True)
    assert any(it.startswith("No screenshot: realm_unavailable") for it in lines)


@in_world
async def test_a_pause_is_not_taken_for_success(kit):
    waiting = "async = true, timeout = 0.1, func = function() timer.Simple(0, done) end"
    kit.listen.pause()
    kit.write({HUD: 'hook.Add("Think", "hud", function() end)\n'})
    kit.write({TEST: f"return {{ cases = {{ {{ {waiting} }} }} }}"})
    lines = await verify(kit)
    watched = await kit.call("hook_trace", event="Think", duration_s=0.01)
    kit.listen.pause(False)
    assert lines[0].startswith("Failed: the game is paused")
    assert "  no done() within 0.1 s: the game is paused, so no timer ran" in lines
    assert "paused" in watched


async def test_without_a_game_it_only_checks(tmp_path):
    async with agent(write(tmp_path / "kit", FILES)) as ai:
        lines = (await ai.fail("verify")).splitlines()
        assert lines[0] == "Failed: 1 new problem, nothing was run."
        assert lines[-1].startswith("game_not_running")


def test_only_errors_are_taken_out_of_the_console():
    error = ["[kit] a.lua:1: no", "second line", "  1. f - a.lua:1", "   2. unknown - b.lua:2", ""]
    lines = [error[3], "[kit] loaded", *error, "[ERROR] bare", "after"]
    assert without_errors(lines, {"bare"}) == ["[kit] loaded", "", "after"]
