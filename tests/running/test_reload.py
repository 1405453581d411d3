import pytest
import pytest_asyncio

from tests.e2e.clients import editor, eventually, write
from tests.running.world import world_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

LOADER = "lua/autorun/kit.lua"
CRATE = "lua/entities/kit_crate/"
PAINT = "lua/weapons/gmod_tool/stools/paint.lua"
RULES = "gamemodes/kitmode/gamemode/rules.lua"
FILES = {
    LOADER: """\
Kit = Kit or {}
function Kit.Load(path) AddCSLuaFile(path) return include(path) end
for _, name in ipairs(file.Find("kit/parts/*.lua", "LUA")) do Kit.Load("kit/parts/" .. name) end
""",
    "lua/kit/parts/a.lua": 'Kit.a = Kit.Load("inner/b.lua")',
    "lua/kit/parts/inner/b.lua": "return 1",
    "lua/autorun/client/hud.lua": "Hud = 1",
    "lua/autorun/server/sv.lua": "Sv = 1",
    CRATE + "init.lua": 'AddCSLuaFile("cl_init.lua") AddCSLuaFile("shared.lua")\n'
    'include("shared.lua") include("kit/lid.lua") ENT.OnServer = true',
    CRATE + "cl_init.lua": 'include("shared.lua")',
    CRATE + "shared.lua": 'ENT.Type = "anim" ENT.Old = true function ENT:Weight() return 1 end',
    "lua/kit/lid.lua": "ENT.Lid = 1",
    "lua/entities/kit_safe.lua": 'AddCSLuaFile() DEFINE_BASECLASS("kit_crate")\n'
    "function ENT:Weight() return BaseClass.Weight(self) + 100 end",
    "lua/weapons/kit_gun.lua": "AddCSLuaFile() SWEP.Primary.ClipSize = 1",
    "lua/effects/kit_puff.lua": "EFFECT.Size = 1",
    PAINT: "function TOOL:LeftClick() return 1 end",
    "gamemodes/kitmode/kitmode.txt": '"kitmode" { "base" "base" "title" "Kit" }',
    "gamemodes/kitmode/gamemode/init.lua": 'DeriveGamemode("sandbox") GM.Kept = true\n'
    'include("rules.lua")',
    RULES: "function GM:Score() return 1 end",
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    async with world_of(tmp_path_factory, FILES, ["+gamemode", "kitmode"]) as world:
        yield world


@pytest.fixture(autouse=True)
def leaves_the_games_as_they_were(world):
    yield
    world.write(FILES)
    probe = "return (ENT or SWEP or TOOL or ToolObj or EFFECT or GM), debug.getinfo(include).what"
    for game, realm in [(world.listen, "client"), (world.listen, "server")]:
        assert game.eval(realm, probe) == (None, "C")


async def test_nested_and_computed_includes_are_current_on_the_client_too(world):
    world.write({"lua/kit/parts/inner/b.lua": "print('two') return 2"})
    reply = (await world.call("lua_reload", path=LOADER)).splitlines()
    assert reply[0] == f"[{world.game}, stand-in, server+client, gm_construct]"
    assert reply[1] == "addons/kit/lua/autorun/kit.lua"
    assert reply[2].startswith("server: reloaded; also ran addons/kit/lua/kit/parts/a.lua, ")
    assert reply[3:5] == ["Printed:", "two"]
    assert [world.listen.eval(it, "return Kit.a") for it in ("server", "client")] == [2, 2]
    assert world.dedicated.eval("server", "return Kit.a") == 1

    assert "client: skipped" in await world.call("lua_reload", path=LOADER, instance=world.srcds)
    assert world.dedicated.eval("server", "return Kit.a") == 2


async def test_realms_come_from_the_analysis(world):
    hud = "lua/autorun/client/hud.lua"
    world.write({hud: "Hud = 2", "lua/loose.lua": "Loose = SERVER"})
    await world.call("lua_reload", path=hud)
    assert [world.listen.eval(it, "return Hud") for it in ("server", "client")] == [None, 2]
    assert "realm_unavailable" in await world.fail("lua_reload", path=hud, instance=world.srcds)
    assert "ambiguous_instance" in await world.ai.fail("lua_reload", path=hud)
    assert "Name the realm" in await world.fail("lua_reload", path="lua/loose.lua")
    await world.call("lua_reload", path="lua/loose.lua", realms=["server"])
    assert world.listen.eval("server", "return Loose") is True


async def test_an_entity_is_registered_again_and_its_heirs_follow(world):
    server = world.listen
    server.eval("server", "Crate, Safe = ents.Create('kit_crate'), ents.Create('kit_safe')")
    world.write(
        {
            CRATE + "shared.lua": 'ENT.Type = "anim" function ENT:Weight() return 2 end\n'
            "function ENT:OnReloaded() self.Reloaded = true end"
        }
    )
    reply = await world.call("lua_reload", path=CRATE + "shared.lua")
    assert reply.count("registered ENT kit_crate") == 2
    probe = "return Crate:Weight(), Crate.Reloaded, Safe:Weight()"
    assert server.eval("server", probe) == (2, True, 102)
    stored = "local t = scripted_ents.GetStored('kit_crate').t return t.Old, t.OnServer, t.Folder"
    assert server.eval("server", stored) == (None, True, "entities/kit_crate")
    assert server.eval("client", stored) == (None, None, "entities/kit_crate")

    safe = "lua/entities/kit_safe.lua"
    world.write({safe: FILES[safe].replace("100", "200"), "lua/kit/lid.lua": "ENT.Lid = 2"})
    await world.call("lua_reload", path=safe)
    assert "registered ENT kit_crate" in await world.call("lua_reload", path="lua/kit/lid.lua")
    assert server.eval("server", "return Safe:Weight(), Safe.Base, Crate.Lid") == (
        202,
        "kit_crate",
        2,
    )


async def test_a_broken_class_is_not_registered(world):
    world.write({"lua/kit/lid.lua": "ENT.Lid = 3\nlocal lid\nlid.open = true"})
    reply = await world.fail("lua_reload", path=CRATE + "init.lua")
    assert "server: failed; nothing was registered" in reply
    assert "lua_error: addons/kit/lua/kit/lid.lua:3: " in reply
    assert f"  at addons/kit/{CRATE}init.lua:2" in reply
    assert world.listen.eval("server", "return scripted_ents.Get('kit_crate').Lid") != 3

    world.write({CRATE + "shared.lua": "\nif"})
    reply = await world.fail("lua_reload", path=CRATE + "shared.lua")
    assert f"lua_syntax_error: addons/kit/{CRATE}shared.lua:2:" in reply
    assert "also ran" not in reply
    assert "line 2: [syntax-error]" in reply


async def test_weapons_effects_and_new_classes(world):
    new = "lua/weapons/kit_new/shared.lua"
    world.write(
        {
            "lua/weapons/kit_gun.lua": "AddCSLuaFile() SWEP.Secondary.ClipSize = 2",
            "lua/effects/kit_puff.lua": "EFFECT.Size = 2",
            new: "AddCSLuaFile() SWEP.Slot = 4",
        }
    )
    for path in ("lua/weapons/kit_gun.lua", "lua/effects/kit_puff.lua", new):
        assert "Printed" not in await world.call("lua_reload", path=path)
    probe = """return weapons.Get('kit_gun').Secondary.ClipSize, effects.Create('kit_puff').Size,
        weapons.Get('kit_new').Slot"""
    assert world.listen.eval("client", probe) == (2, 2, 4)


async def test_a_file_in_another_addons_class_does_not_empty_it(world):
    extension = "lua/entities/base_anim/extra.lua"
    world.listen.eval("server", "scripted_ents.GetStored('base_anim').t.Kept = true")
    for text, registers in [("Extra = 1", False), ("ENT.Extra = 1", True)]:
        world.write({extension: text})
        reply = await world.call("lua_reload", path=extension, realms=["server"])
        assert ("registered" in reply) == registers
    probe = "local t = scripted_ents.GetStored('base_anim').t return t.Kept, t.Extra"
    assert world.listen.eval("server", probe) == (True, 1)


async def test_classes_that_the_game_does_not_load_itself(world):
    path = "lua/kit/entities/kit_own.lua"
    world.write({path: "ENT.Size = 0"})
    assert "no ENT kit_own" in await world.fail("lua_reload", path=path, realms=["server"])
    own = "local ENT = { Type = 'anim', Size = %d } scripted_ents.Register(ENT, 'kit_own')"
    for size, text in enumerate([own % 0, own % 1, "ENT.Size = 2"]):
        world.write({path: text})
        await world.call("lua_reload", path=path, realms=["server"])
        probe = "local t = scripted_ents.Get('kit_own') return t.Size, t.Type"
        assert world.listen.eval("server", probe) == (size, "anim")


async def test_a_tool_reaches_the_tool_guns_that_exist(world):
    world.listen.eval("server", "Gun = ents.Create('gmod_tool') Gun.Tool.paint.Stage = 2")
    text = "TOOL.ClientConVar.size = '7' function TOOL:LeftClick() return self:GetMode() end"
    world.write({PAINT: text})
    assert "registered TOOL paint" in await world.call("lua_reload", path=PAINT)
    probe = "return Gun.Tool.paint:LeftClick(), Gun.Tool.paint.Stage"
    assert world.listen.eval("server", probe) == ("paint", 2)
    probe = (
        "return weapons.Get('gmod_tool').Tool.paint:LeftClick(), GetConVar('paint_size'):GetInt()"
    )
    assert world.listen.eval("client", probe) == ("paint", 7)


async def test_a_gamemode_keeps_the_rest_of_its_table(world):
    text = """DEFINE_BASECLASS("gamemode_sandbox")
function GM:Score() return BaseClass.Name end
function GM:OnReloaded() self.Reloaded = true end"""
    world.write({RULES: text})
    reply = await world.call("lua_reload", path=RULES, instance=world.srcds)
    assert f"addons/kit/{RULES}\nserver: reloaded; registered GM kitmode" in reply
    probe = """return hook.Run('Score'), GAMEMODE.Kept, GAMEMODE.Reloaded,
        baseclass.Get('gamemode_kitmode'):Score()"""
    assert world.dedicated.eval("server", probe) == ("Sandbox", True, True, "Sandbox")
    await world.call("lua_reload", path="gamemodes/kitmode/gamemode/init.lua", instance=world.srcds)
    assert world.dedicated.eval("server", probe)[:2] == ("Sandbox", True)
    assert "kitmode is not running" in await world.fail("lua_reload", path=RULES)


async def test_a_base_gamemode_reaches_the_running_one(world, tmp_path):
    path = "gamemodes/sandbox/gamemode/init.lua"
    write(tmp_path, {path: "function GM:Fresh() return 1 end function GM:Score() return 0 end"})
    await world.call("lua_reload", path=str(tmp_path / path), instance=world.srcds)
    fresh, score = world.dedicated.eval("server", "return hook.Run('Fresh'), hook.Run('Score')")
    assert (fresh, score != 0) == (1, True)


async def test_unsaved_text_wins_in_the_file_and_in_its_includes(world, monkeypatch):
    monkeypatch.setenv("TOOLGUN_HOME", str(world.home))
    async with editor(world.root) as ed:
        ed.open("lua/kit/parts/inner/b.lua", "return 'unsaved'")
        ed.open(LOADER, FILES[LOADER] + "Kit.edited = true")
        await eventually(lambda: ed.latest(LOADER))
        assert "as it is in the editor" in await world.call("lua_reload", path=LOADER)
    assert world.listen.eval("client", "return Kit.a, Kit.edited") == ("unsaved", True)


@pytest.mark.parametrize(
    "text", ["while true do end", "include('kit/spin.lua') while true do pcall(print) end"]
)
async def test_a_runaway_file_is_stopped(world, text):
    path = "lua/autorun/server/sv.lua"
    world.write({path: text, "lua/kit/spin.lua": "repeat until false"})
    reply = await world.fail("lua_reload", path=path, timeout_s=0.05)
    assert "budget_exceeded" in reply
    assert "lua_error" not in reply


async def test_files_as_users_save_them(world):
    path = "lua/autorun/server/sv.lua"
    world.write({path: b"\xef\xbb\xbf-- hi\r\nSv = #'caf\xe9'\r\ninclude('nowhere.lua')\r\n"})
    reply = await world.fail("lua_reload", path=path.replace("/", "\\"))
    assert "Couldn't include file 'nowhere.lua'" in reply
    assert f"at addons/kit/{path}:3" in reply
    assert world.listen.eval("server", "return Sv") == 4
    world.write({path: "Sv = 1".encode("utf-16")})
    assert "UTF-16" in await world.fail("lua_reload", path=path)
    assert "does not exist" in await world.fail("lua_reload", path="lua/no.lua")
    assert "not a .lua file" in await world.fail("lua_reload", path="lua")


async def test_exec_file_returns_values_and_registers_nothing(world):
    path = "lua/autorun/server/sv.lua"
    world.write({path: "return include('kit/parts/inner/b.lua') + 1, debug.getinfo(1).short_src"})
    for instance in (world.game, world.srcds):
        reply = await world.call("lua_exec_file", path=path, instance=instance)
        assert reply.splitlines()[1:] == ["=> 2", f'=> "addons/kit/{path}"']
    assert "Name the realm" in await world.fail("lua_exec_file", path=LOADER)
    assert "'ENT'" in await world.fail("lua_exec_file", path="lua/kit/lid.lua", realm="server")
    world.write({path: "return include('includes/util/classes.lua') ~= nil"})
    assert (await world.call("lua_exec_file", path=path)).endswith("=> true")
