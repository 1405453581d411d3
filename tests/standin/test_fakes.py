import base64
import json
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.standin.control import LuaError
from tests.standin.fakes import disagreements, functions
from toolgun_glua.api.view import Api

JSON = st.recursive(
    st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e15, 1e15) | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.text('abc"é').filter(bool), inner, min_size=1)
    ),
    max_leaves=8,
)


def literal(data):
    return '"' + "".join(f"\\{byte}" for byte in data) + '"'


def test_functions_are_only_in_their_realms(game):
    assert list(disagreements(game, Api())) == []
    game.eval("server", "LocalPlayer = print")
    try:
        assert list(disagreements(game, Api())) == [
            "LocalPlayer is in the server realm, but belongs to client"
        ]
    finally:
        game.eval("server", "LocalPlayer = nil")


def test_a_fake_takes_no_more_than_the_game(game):
    game.eval("server", "real, game.GetMap = game.GetMap, function(_) end")
    try:
        assert list(disagreements(game, Api())) == [
            "game.GetMap takes 1 arguments in the server realm, but at most 0"
        ]
    finally:
        game.eval("server", "game.GetMap = real")
    assert ("server", "Entity:", "Fire", 5) in functions(game)


@pytest.mark.parametrize("realm", ["client", "server", "menu"])
def test_what_the_game_removes_is_gone(game, realm):
    gone = "io, load, loadstring, loadfile, dofile, os.execute, os.getenv, package.loadlib, ffi"
    gone += ", package.loaded.io, debug.setupvalue, debug.setlocal, next(debug.getregistry())"
    assert set(game.eval(realm, f"return {gone}")) == {None}
    assert game.eval(realm, "return BRANCH") == "standin"


def test_the_menu_is_also_a_client_but_cannot_compile(game):
    code = "return MENU_DLL, CLIENT, SERVER, CompileString, ProtectedCall"
    assert game.eval("menu", code) == (True, True, False, None, None)


def test_engine_functions_are_c_functions_that_blame_their_caller(game):
    assert game.eval("server", "return debug.getinfo(ents.Create).what") == "C"
    assert game.eval("server", "return debug.getinfo(hook.Add).what") == "Lua"
    wrong = r"^eval:2: bad argument #2 to 'Simple' \(function expected, got Vector\)$"
    with pytest.raises(LuaError, match=wrong):
        game.eval("server", "\ntimer.Simple(1, Vector())")
    with pytest.raises(LuaError, match=r"^eval:1: Tried to use a NULL entity!$"):
        game.eval("server", "NULL:GetPos()")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 * Vector(1, 2, 3) - Vector(0, 0, 1)", "2.000000 4.000000 5.000000"),
        ("Vector(0.1).x == 0.1", False),
        ("Vector(3, 4):Length()", 5),
        ("Vector(0, 1, 0):Angle()", "0.000 90.000 0.000"),
        ("Angle():Right() == Vector(0, -1, 0)", True),
        ("type(Angle()), type(Color(1, 2, 3)), type(Entity(1))", ("Angle", "table", "Player")),
        ("IsValid(game.GetWorld()), Entity(999) == NULL", (False, True)),
        ("getmetatable(Entity(1)) == FindMetaTable('Player')", True),
        ("util.JSONToTable(util.TableToJSON({ Vector(1, 2, 3) }))[1].z", 3),
        ("util.JSONToTable('{\"7\": true}')[7], util.JSONToTable('{')", (True, None)),
        ("('a,,b'):Split(','), ('abc')[2]", (["a", "", "b"], "b")),
        ("file.Write('x.lua', ''), file.Write('../x.txt', '')", (False, False)),
        ("file.Write('X.txt', 'a\\0'), file.Read('data/x.txt', 'GAME')", (True, "a\0")),
        ("file.Find('maps/*grass.bsp', 'GAME')", (["gm_flatgrass.bsp"], [])),
        ("0 / 0 ~= 0 / 0, -1 / 0, '\\255'", (True, float("-inf"), "\udcff")),
    ],
)
def test_values(game, expression, value):
    assert game.eval("server", f"return {expression}") == value


@settings(max_examples=30)
@given(st.lists(JSON))
def test_json_agrees_with_python(game, value):
    code = f"return util.TableToJSON(util.JSONToTable({literal(json.dumps(value).encode())}), true)"
    assert json.loads(game.eval("server", code)) == value


@settings(max_examples=20)
@given(st.binary())
def test_base64_and_crc_agree_with_python(game, data):
    code = f"""local data = {literal(data)}
        local text = util.Base64Encode(data, true)
        return text, util.Base64Decode(text) == data, util.CRC(data)"""
    expected = (base64.b64encode(data).decode(), True, str(zlib.crc32(data)))
    assert game.eval("server", code) == expected


def test_a_hook_that_returns_a_value_stops_the_rest(game):
    code = """local calls = 0
        for _, name in ipairs({ "a", "b" }) do
            hook.Add("Ask", name, function() calls = calls + 1 return false end)
        end
        return hook.Run("Ask"), calls"""
    assert game.eval("server", code) == (False, 1)


def test_a_timer_repeats_as_often_as_asked(game):
    game.eval("server", "runs = 0 timer.Create('t', 0.01, 3, function() runs = runs + 1 end)")
    assert game.wait_until("server", "not timer.Exists('t') and runs") == 3


def test_entities_reach_the_client_and_die_at_the_end_of_the_frame(game):
    code = "box = ents.Create('prop_physics') box:SetPos(Vector(1, 2, 3)) return box:EntIndex()"
    index = game.eval("server", code)
    assert (
        game.wait_until("client", f"IsValid(Entity({index})) and Entity({index}):GetPos().y") == 2
    )
    assert game.eval("server", "box:Remove() return IsValid(box)")
    game.wait_until("client", f"Entity({index}) == NULL")
    assert game.eval("server", "return box") == "[NULL Entity]"


def test_net_messages_go_both_ways(game):
    with pytest.raises(LuaError, match="unpooled"):
        game.eval("server", "net.Start('echo')")
    game.eval(
        "client",
        """net.Receive("echo", function()
            local number, sent = net.ReadInt(5), net.ReadTable()
            net.Start("echo") net.WriteInt(number, 32) net.WriteString(sent.text) net.SendToServer()
        end)""",
    )
    game.eval(
        "server",
        """util.AddNetworkString("echo")
        net.Receive("echo", function(bits, by)
            got = { bits, by, net.ReadInt(32), net.ReadString() }
        end)
        net.Start("echo") net.WriteInt(-3, 5) net.WriteTable({ text = "hi", 0.5 })
        net.Send(Entity(1))""",
    )
    assert game.wait_until("server", "got") == [56, "Player [1][Player]", -3, "hi"]
