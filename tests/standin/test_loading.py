from tests.standin.control import StandinGame

SEND = "AddCSLuaFile() "


def logging(*paths, before=""):
    code = "order = order or {} table.insert(order, %r)"
    return {path: before + code % path for path in paths}


def test_load_order(addon):
    shared = ["lua/autorun/a.lua", "lua/autorun/b.lua"]
    server, client = "lua/autorun/server/a.lua", "lua/autorun/client/a.lua"
    classes = [
        "lua/weapons/gmod_tool/stools/paint.lua",
        "lua/weapons/gun.lua",
        "lua/entities/crate/shared.lua",
    ]
    unsent, effect, panel = "lua/entities/unsent.lua", "lua/effects/fire.lua", "lua/vgui/box.lua"
    first = addon(
        logging(shared[1], server, client, unsent, effect, panel, "lua/autorun/Upper.lua")
    )
    second = addon(logging(shared[0], *classes, before=SEND), "second")
    with StandinGame(None, addons=[first, second], install=False) as game:
        assert game.eval("server", "return order") == [*shared, server, *classes, unsent]
        assert game.eval("client", "return order") == [*shared, client, panel, *classes, effect]
        assert game.eval("menu", "return order") is None
        assert game.eval("client", "return ENT or SWEP or TOOL or GM or EFFECT") is None
        assert game.eval("server", "return weapons.Get('gmod_tool').Tool.paint.Mode") == "paint"
        assert game.console() == ""
        assert (game.root / "garrysmod/lua/menu/menu.lua").read_bytes().endswith(b")\r\n")


def test_the_client_runs_the_copy_that_was_sent(addon):
    folder = addon(
        {
            "lua/autorun/start.lua": "AddCSLuaFile('lib/sent.lua') where = include('lib/sent.lua')",
            "lua/lib/sent.lua": "return debug.getinfo(1).source",
            "lua/lib/unsent.lua": "return include('sent.lua')",
        }
    )
    with StandinGame(None, addons=[folder], install=False) as game:
        (folder / "lua/lib/sent.lua").write_text("return 'edited'")
        name = "@addons/sample/lua/lib/sent.lua"
        assert game.eval("client", "return where, include('lib/sent.lua')") == (name, name)
        assert game.eval("server", "return include('LIB/unsent.lua')") == "edited"
        assert game.eval("client", "return include('lib/unsent.lua')") is None
        assert "Couldn't include file 'lib/unsent.lua'" in game.console()


def test_a_gamemode_of_an_addon(addon):
    folder = addon(
        {
            "gamemodes/race/race.txt": '"race" { "base" "sandbox" }',
            "gamemodes/race/gamemode/init.lua": "DeriveGamemode('sandbox') include('rules.lua')",
            "gamemodes/race/gamemode/rules.lua": "function GM:Initialize() laps = 3 end",
            "gamemodes/race/entities/entities/flag.lua": """DEFINE_BASECLASS("base_anim")
                function ENT:Initialize() self.kind = BaseClass.Type end""",
        }
    )
    options = {"addons": [folder], "arguments": ["+gamemode", "race"], "install": False}
    with StandinGame(None, dedicated=True, **options) as game:
        assert game.eval("server", "return laps, GAMEMODE.IsSandboxDerived") == (3, True)
        assert (
            game.eval("server", "local e = ents.Create('flag') e:Spawn() return e.kind") == "anim"
        )


def test_errors_reach_their_realm_the_menu_and_the_server(addon):
    folder = addon({"lua/autorun/fail.lua": "function Fail()\n  local x = nil + 1\nend"})
    with StandinGame(None, addons=[folder], install=False) as game:
        for realm in ("menu", "server", "client"):
            game.eval(realm, "hook.Add('OnLuaError', 'x', function(...) heard = { ... } end)")
        game.eval("server", "hook.Add('OnClientLuaError', 'x', function(_, by) culprit = by end)")
        game.eval("client", "pcall(Fail)")
        assert game.eval("menu", "return heard") is None

        game.eval("client", "timer.Simple(0, Fail)")
        assert game.wait_until("server", "culprit") == "Player [1][Player]"
        file = "addons/sample/lua/autorun/fail.lua"
        message = f"{file}:2: attempt to perform arithmetic on a nil value"
        stack = [{"File": file, "Line": 2, "Function": ""}]
        assert game.eval("menu", "return heard") == [message, "client", stack, "sample", "0"]
        assert game.eval("client", "return heard[1]") == message
        assert game.eval("server", "return heard") is None
        assert game.console() == f"\n[sample] {message}\n  1. unknown - {file}:2\n\n"
