"""Scratch scripts, the game's files, resources and prompts."""

import re

import mcp_types as types
import pytest
import pytest_asyncio
from mcp.shared.exceptions import MCPError

from tests.e2e.clients import agent, write
from tests.running.world import world_of
from tests.wiki.fake_wiki import FakeWiki
from toolgun.tools.catalog import Catalog
from toolgun.tools.prompts import PROMPTS

pytestmark = pytest.mark.asyncio(loop_scope="module")

FILES = {
    "lua/autorun/kit.lua": b"\xef\xbb\xbf-- caf\xe9\r\n-- two\r\n-- three\r\n",
    "lua/tests/kit/a.lua": "return { cases = {} }",
    "models/kit/crate.mdl": b"IDST\0\0\0",
    "maps/src/Arena.vmf": "",
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    async with world_of(tmp_path_factory, FILES) as world:
        yield world


async def test_scratch_scripts(world):
    ai = world.ai
    assert "no scratch scripts" in await ai.call("lua_file_list")
    await ai.call("lua_file_write", name="Lib", content="return 'é'")
    await ai.call(
        "lua_file_write", name="main.lua", content="return include('lib.lua'), job ~= nil"
    )
    assert await ai.call("lua_file_read", name="lib.lua") == "return 'é'"
    assert (await ai.call("lua_file_list")).startswith("lib.lua (11 bytes)\nmain.lua")
    assert '=> "é"\n=> false' in await world.call("lua_exec_file", path="main", realm="menu")
    assert '=> "é"\n=> true' in await world.call("lua_job", path="main.lua", instance=world.srcds)
    assert "No problems" in await ai.call("lua_check", path="lib.lua")
    assert not list(world.root.rglob("main.lua"))

    world.write({"main.lua": ""})
    assert "could be" in await world.fail("lua_exec_file", path="main.lua", realm="menu")
    await ai.call("lua_file_delete", name="main")
    assert "There are: lib.lua" in await ai.fail("lua_file_delete", name="main")
    assert (world.root / "main.lua").exists()


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", "/x", "C:x", "nul", "", "a.txt", "x\n"])
async def test_scratch_names_stay_in_their_folder(world, name):
    assert "invalid_params" in await world.ai.fail("lua_file_write", name=name, content="")
    for tool in ("lua_file_read", "lua_file_delete"):
        assert "invalid_params" in await world.ai.fail(tool, name=name)


@pytest.mark.parametrize("which", ["game", "srcds"])
async def test_mounted_files(world, which):
    async def call(tool, **arguments):
        reply = await world.call(tool, instance=getattr(world, which), **arguments)
        assert reply.startswith(f"[{getattr(world, which)}, ")
        return reply.splitlines()[1:]

    assert await call("game_file_list", path="models") == ["1 folder, no files.", "kit/"]
    assert await call("game_file_list", path="maps\\", pattern="*.bsp", limit=1) == [
        "no folders, 2 files.",
        "gm_construct.bsp",
        "There are more. Call again with offset=1.",
    ]
    assert await call("game_file_exists", paths=["models/kit/crate.mdl", "models", "no.wav"]) == [
        "models/kit/crate.mdl: file, 7 bytes",
        "models: folder",
        "no.wav: missing",
    ]
    assert await call("game_file_read", path="autorun/kit.lua", where="LUA", limit=2) == [
        "autorun/kit.lua, lines 1-2 of 3:",
        "-- caf\ufffd",
        "-- two",
    ]
    assert "binary" in (await call("game_file_read", path="models/kit/crate.mdl"))[0]
    assert "garrysmod/" in await call("game_file_list", where="disk")
    assert "garrysmod/lua: folder" in await call(
        "game_file_exists", paths=["garrysmod/lua"], where="disk"
    )
    assert "not_found" in await world.fail("game_file_list", path="nowhere")
    assert "not_found" in await world.fail("game_file_read", path="nowhere")


@pytest.mark.parametrize("where", ["GAME", "disk"])
async def test_no_way_out(world, tmp_path, where):
    outside = write(tmp_path, {"note.txt": "outside"})
    link = f"out-{where.lower()}"
    (world.listen.root / "garrysmod" / link).symlink_to(outside)
    (world.root / f"{link}.txt").symlink_to(outside / "note.txt")
    top = "garrysmod/" * (where == "disk")
    in_addon = f"garrysmod/addons/kit/{link}.txt" if top else f"{link}.txt"
    relative = "../" * len(world.listen.root.parts) + f"{outside}/note.txt"
    for path in [
        *(f"{top}{link}/note.txt", in_addon, relative, relative.replace("/", "\\")),
        *(str(outside / "note.txt"), "C:note.txt", "a/.. /b", "a.txt::$DATA", "a\0", "CON"),
    ]:
        assert "forbidden" in await world.fail("game_file_read", path=path, where=where)
        assert "forbidden" in await world.fail("game_file_exists", paths=[path], where=where)
    assert "forbidden" in await world.fail("game_file_list", path=top + link, where=where)
    assert "A pattern" in await world.fail("game_file_list", pattern="../*")


SECRETS = {
    "cfg/server.cfg": b'hostname "a"\r\nrcon_password "made-up"\r\n',
    "cfg/bom.cfg": b"\xef\xbb\xbfSV_PASSWORD made-up",
    "cfg/old.cfg": b"// rcon_password made-up",
    "cfg/wide.cfg": "sv_password made-up".encode("utf-16"),
    "cfg/server.vdf": b'"Settings" {\n\t"mysql_password"\t"made-up"\n}',
    "start.bat": b"srcds.exe -console +sv_setsteamaccount MADEUP",
    "data/copy.txt": b"toolgun 1\n1\n" + (b"0" * 64 + b"\n") * 2 + b"1\n/x\n",
}


@pytest.mark.parametrize("where", ["MOD", "disk"])
async def test_secrets_are_not_shown(world, where):
    harmless = {"cfg/open.cfg": 'sv_password ""\nsv_lan 1', "a.lua": "-- uses sv_password here"}
    write(world.listen.root / "garrysmod", SECRETS | harmless)
    top = "garrysmod/" * (where == "disk")
    for name in SECRETS:
        assert "holds a password" in await world.fail(
            "game_file_read", path=top + name, where=where
        )
    for name, text in harmless.items():
        assert text in await world.call("game_file_read", path=top + name, where=where)


async def read(ai, uri):
    return (await ai.client.read_resource(uri)).contents[0].text


async def complete(ai, name, argument, typed):
    if "://" in name:
        ref = types.ResourceTemplateReference(uri=name)
    else:
        ref = types.PromptReference(name=name)
    return (await ai.client.complete(ref, {"name": argument, "value": typed})).completion.values


async def test_the_games_lua_as_a_resource(world):
    assert "GetTable()" in await read(world.ai, "gmod://lua/includes/modules/hook.lua")
    assert (await read(world.ai, "gmod://lua/autorun/kit.lua")).endswith("-- two\n-- three\n")
    found = await complete(world.ai, "gmod://lua/{+path}", "path", "includes/modules/ho")
    assert found == ["includes/modules/hook.lua"]
    for path in ("no.lua", "%2E%2E/x.lua", "bin/toolgun_discovery.txt"):
        with pytest.raises(MCPError, match=r"not_found|forbidden|invalid_params"):
            await read(world.ai, f"gmod://lua/{path}")


async def test_prompts(world):
    client = world.ai.client
    offered = {it.name: it for it in (await client.list_prompts()).prompts}
    assert [it.required for it in offered["write-lua-job"].arguments] == [True, False]
    prompt = await client.get_prompt("write-lua-job", {"task": "count {props}"})
    assert re.search(r"server realm.*count \{props\}", prompt.messages[0].content.text, re.S)
    for name, arguments, message in [
        ("write-lua-job", {}, "needs task"),
        ("write-lua-job", {"task": "a", "realm": "clent"}, "Did you mean 'client'"),
        ("debug-erors", {}, "Did you mean 'debug-errors'"),
    ]:
        with pytest.raises(MCPError, match=message):
            await client.get_prompt(name, arguments)
    assert await complete(world.ai, "debug-errors", "realm", "m") == ["menu"]
    assert await complete(world.ai, "check-map", "path", "arena") == ["maps/src/Arena.vmf"]
    tests = await complete(world.ai, "run-tests", "path", "lua\\t")
    assert tests == ["lua/tests/kit", "lua/tests/kit/a.lua"]


async def test_the_guide_and_the_prompts_name_only_real_tools(world):
    tools = Catalog.load().tools
    areas = {name.partition("_")[0] for name in tools}
    texts = [await read(world.ai, "gmod://guide"), *(it.template for it in PROMPTS)]
    named = {it for text in texts for it in re.findall(r"\b[a-z]+_[a-z_]+", text)}
    errors = {"lua_error", "lua_syntax_error", "game_not_running", "instance_gone"}
    assert {it for it in named - errors if it.partition("_")[0] in areas} <= tools.keys()
    example = re.search(r"```lua\n(.*?)```", texts[0], re.S)[1]
    assert "Vector(" in await world.call("lua_job", code=example, args={"class": "player"})


async def test_without_a_game_in_the_older_protocol(world, tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLGUN_GAME", str(world.listen.root))
    with FakeWiki() as wiki:
        monkeypatch.setenv("TOOLGUN_WIKI_URL", wiki.url)
        async with agent(tmp_path, "--read-only", mode="legacy") as ai:
            assert "hook.Add(" in await read(ai, "gmod://wiki/hook.Add")
            assert "hook.Add" in await complete(ai, "gmod://wiki/{+page}", "page", "hook.Ad")
            assert "Sandbox" in await read(ai, "gmod://lua/sandbox/gamemode/shared.lua")
            assert "garrysmod/" in await ai.call("game_file_list", where="disk")
            assert "game_not_running" in await ai.fail("game_file_list")
            names = [it.name for it in (await ai.client.list_prompts()).prompts]
            assert "debug-errors" not in names
            assert "write-lua-job" not in names
