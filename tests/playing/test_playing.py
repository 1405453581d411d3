"""Buttons, view and panels, through a real MCP client."""

import asyncio
import re
import subprocess

import pytest

from tests.e2e.clients import TOOLGUN, agent
from tests.playing.support import OWN_HOOKS, id_in, spawn

pytestmark = pytest.mark.asyncio(loop_scope="module")

COUNT_PRESSES = """presses = {}
hook.Add("KeyPress", "test", function(ply, key) presses[#presses + 1] = key end)"""
SHOP = """
log = {}
shop = vgui.Create("DFrame", nil, "shop") shop:SetPos(100, 50) shop:SetSize(300, 200)
local function button(text, y)
    local it = vgui.Create("DButton", shop) it:SetText(text) it:SetPos(10, y)
    for _, name in ipairs({ "DoClick", "DoRightClick", "DoDoubleClick" }) do
        it[name] = function() log[#log + 1] = text .. " " .. name end
    end
    return it
end
buy = button("Buy", 10)
vgui.Create("DLabel", buy):SetText("5 coins")
button("Buy all", 40):SetEnabled(false)
button("Secret", 70):SetVisible(false)
entry = vgui.Create("DTextEntry", shop)
function entry:OnChange() log[#log + 1] = "change " .. self:GetText() end
function entry:OnEnter(text) log[#log + 1] = "enter " .. text shop:Remove() end
"""


def position(seat, id=1):
    return seat.game.eval("server", f"return Entity({id}):GetPos():Unpack()")


async def test_holding_walks_and_ends_by_itself(listen):
    await listen.call("look", ang=[0, 90, 0])
    said = await listen.call("input", hold=["forward"], duration_s=0.1)
    x, y, _ = position(listen)
    assert abs(x) < 0.01 < y
    assert said.startswith(f'Released. #1 player "Player" moved {y:.0f} to')
    assert not listen.game.eval("server", "return Entity(1):KeyDown(IN_FORWARD)")
    await listen.call("input", hold=["moveright"], duration_s=0.05, wait=False)
    listen.game.wait_until("client", f"{OWN_HOOKS} == 0")
    assert position(listen)[0] > 1


async def test_each_tap_is_one_press(listen):
    listen.game.eval("server", COUNT_PRESSES)
    for button in ("attack", "attack", "use"):
        await listen.call("input", tap=[button])
    assert listen.game.eval("server", "return presses") == [1, 1, 32]


async def test_the_gamemode_still_gets_each_command(listen):
    await listen.call("input", hold=["duck"], duration_s=60, wait=False)
    listen.game.eval("client", "function GAMEMODE:CreateMove(cmd) seen = cmd:GetButtons() end")
    assert listen.game.wait_until("client", "seen") == 4
    listen.game.wait_until("server", "Entity(1):Crouching()")
    assert await listen.call("input", clear=True) == "Released all."
    listen.game.wait_until("server", "not Entity(1):Crouching()")
    listen.game.wait_until("client", f"{OWN_HOOKS} == 0")


async def test_a_cancelled_call_lets_go(listen):
    holding = asyncio.create_task(listen.call("input", hold=["duck"], duration_s=60))
    await asyncio.to_thread(listen.game.wait_until, "server", "Entity(1):Crouching()")
    holding.cancel()
    await asyncio.to_thread(listen.game.wait_until, "server", "not Entity(1):Crouching()")


async def test_a_lost_link_lets_go(listen, tmp_path):
    async with agent(tmp_path) as other:
        await other.call("input", hold=["duck"], duration_s=60, wait=False, instance=listen.id)
        mark = {"type": "sphere", "pos": [0, 0, 0]}
        await other.call("debug_draw", primitives=[mark], duration=600, instance=listen.id)
        listen.game.wait_until("server", "Entity(1):Crouching()")
    listen.game.wait_until("server", "not Entity(1):Crouching()")


async def test_a_command_stays_until_the_release(listen, tmp_path):
    words = ["input", 'hold=["back"]', "duration_s=0.05", "wait=false", f"instance={listen.id}"]
    done = await asyncio.to_thread(
        subprocess.run, [*TOOLGUN, "call", *words], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"Released." in done.stdout
    assert position(listen)[0] < -1


async def test_nothing_is_pressed_in_a_pause(listen):
    listen.game.eval("server", COUNT_PRESSES)
    listen.game.pause()
    assert "paused" in await listen.fail("input", tap=["attack"], wait=False)
    listen.game.pause(False)
    listen.game.wait_frames(20)
    assert listen.game.eval("server", "return #presses") == 0
    assert "invalid_params" in await listen.ai.fail("input")
    assert "It has: attack, " in await listen.ai.fail("input", hold=["+quit"])


async def test_one_bot_is_steered(seat):
    walker, idler = map(id_in, (await seat.call("bots_add", n=2)).splitlines())
    await seat.call("player_set", id=walker, pos=[0, -200, 0])
    await seat.call("look", id=walker, at=[-100, -200, 64])
    await seat.call("input", id=walker, hold=["forward", "speed"], duration_s=0.05)
    assert position(seat, walker)[0] < -1
    assert position(seat, idler) == (0, 0, 0)


async def test_looking(listen):
    crate = await spawn(listen, [0, -100, 164])
    listen.game.wait_until("client", f"IsValid(Entity({crate}))")
    assert (await listen.call("look", ent=crate)).endswith("[-45, -90, 0]")
    listen.game.wait_until("server", "Entity(1):EyeAngles() == Angle(-45, -90, 0)")
    await listen.call("look", ang=[120, 10, 30])
    listen.game.wait_until("server", "Entity(1):EyeAngles() == Angle(89, 10, 0)")
    assert "invalid_params" in await listen.ai.fail("look", ang=[0, 0, 0], ent=crate)


async def test_looking_from_a_seat(listen):
    seated = """local meta = FindMetaTable("Player")
        local in_vehicle, car = meta.InVehicle, {}
        function car:WorldToLocalAngles(angle) return Angle(angle.p, angle.y - 30, 0) end
        function meta:InVehicle() return true end
        function meta:GetVehicle() meta.InVehicle, meta.GetVehicle = in_vehicle return car end"""
    listen.game.eval("client", seated)
    assert (await listen.call("look", ang=[0, 90, 0])).endswith("[0, 90, 0]")
    assert listen.game.eval("client", "return LocalPlayer():EyeAngles().y") == 60


@pytest.mark.parametrize("realm", ["client", "menu"])
async def test_the_tree_of_panels(listen, realm):
    async def dump(**arguments):
        return re.sub(r"#\d+ ", "", await listen.call("vgui_dump", realm=realm, **arguments))

    assert await dump() == "No panel is open."
    listen.game.eval(realm, SHOP)
    listen.game.wait_frames(2)
    assert (await dump()).splitlines() == [
        "DFrame name=shop [100, 50, 300, 200]",
        '  DButton "Buy" [110, 60, 64, 24]',
        '    DLabel "5 coins" [110, 60, 64, 24]',
        '  DButton "Buy all" [110, 90, 64, 24] disabled',
        "  DTextEntry [100, 50, 64, 24]",
    ]
    assert await dump(depth=1) == "DFrame name=shop [100, 50, 300, 200] (+4 below)"
    assert (await dump(limit=2)).endswith("... (3 more)")
    assert (await dump(panel="Secret", hidden=True)).endswith("hidden")
    await listen.call("vgui_click", realm=realm, panel="Buy")
    assert listen.game.eval(realm, "return log") == ["Buy DoClick"]


async def test_clicks_do_what_a_user_could(listen):
    listen.game.eval("client", SHOP)
    id = f"#{id_in(await listen.call('vgui_click', panel='buy'))}"
    await listen.call("vgui_click", panel="coins")
    await listen.call("vgui_click", panel=id, button="right")
    await listen.call("vgui_click", panel=id, button="double")
    assert "forbidden" in await listen.fail("vgui_click", panel="Buy all")
    assert "No visible panel" in await listen.fail("vgui_click", panel="Secret")
    assert "2 panels match" in await listen.fail("vgui_click", panel="DButton")
    assert "Nothing takes a click" in await listen.fail("vgui_click", panel="shop")
    clicks = ["DoClick", "DoClick", "DoRightClick", "DoClick", "DoDoubleClick"]
    assert listen.game.eval("client", "return log") == [f"Buy {click}" for click in clicks]
    listen.game.eval("client", "function buy:DoClick() error('sold out') end")
    assert "lua_error: eval:1: sold out" in await listen.fail("vgui_click", panel=id)
    assert listen.game.eval("client", "return buy.Hovered") is None
    listen.game.eval("client", "function buy:DoClick() shop:Remove() end")
    await listen.call("vgui_click", panel=id)
    assert "not_found" in await listen.fail("vgui_click", panel=id)


async def test_a_click_has_a_place_and_leaves_the_real_pointer_alone(listen):
    slider = """log, get = {}, input.GetCursorPos input.SetCursorPos(1, 2)
        local it = vgui.Create("DPanel") it:SetPos(100, 50) it:SetSize(200, 20)
        it.strTooltipText = "Volume"
        hook.Add("VGUIMousePressed", "test", function(panel) pressed = panel == it end)
        function it:OnMousePressed()
            input.SetCursorPos(7, 7)
            log[#log + 1] = { (self:CursorPos()), input.GetCursorPos() }
        end"""
    listen.game.eval("client", slider)
    listen.game.wait_frames(2)
    await listen.call("vgui_click", panel="volume")
    await listen.call("vgui_click", panel="volume", at=[110, 55])
    assert "outside" in await listen.fail("vgui_click", panel="volume", at=[10, 5])
    assert listen.game.eval("client", "return log") == [[100, 200, 60], [10, 110, 55]]
    after = "return pressed, input.GetCursorPos == get, input.GetCursorPos()"
    assert listen.game.eval("client", after) == (True, True, 1, 2)


async def test_typing(listen):
    listen.game.eval("client", f"{SHOP} entry:SetMouseInputEnabled(false)")
    assert "forbidden" in await listen.fail("vgui_type", panel="DTextEntry", text="x")
    listen.game.eval("client", "entry:SetMouseInputEnabled(true)")
    await listen.call("vgui_type", panel="DTextEntry", text='é"]]')
    assert "no text entry" in await listen.fail("vgui_type", panel="Buy", text="x")
    listen.game.eval("client", "entry:SetNumeric(true)")
    assert "refused" in await listen.call("vgui_type", panel="shop", text="1é2", enter=True)
    assert listen.game.eval("client", "return log") == ['change é"]]', "change 12", "enter 12"]
