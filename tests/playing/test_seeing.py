"""Screenshots, marks and sounds, through a real MCP client."""

import asyncio
import base64
import io

import pytest
from PIL import Image, ImageChops

from tests.e2e.clients import agent
from tests.playing.support import OWN_HOOKS, close_to, colours, picture, spawn

pytestmark = pytest.mark.asyncio(loop_scope="module")

RED, GREEN, CRATE_BROWN, WALL_BROWN = (255, 0, 0), (0, 255, 0), (160, 96, 32), (96, 64, 32)
CAPTURE = """util.Base64Encode(render.Capture(
    { format = "%s", x = 0, y = 0, w = 45, h = 30, quality = 95, alpha = false }), true)"""
DRAW = """
hook.Add("HUDPaint", "test", function()
    surface.SetDrawColor(255, 0, 0) surface.DrawRect(10, 20, 30, 40)
end)
box = vgui.Create("DPanel", nil, "box") box:SetPos(1200, 100) box:SetSize(200, 50)
function box:Paint(w, h) surface.SetDrawColor(0, 255, 0) surface.DrawRect(0, 0, w, h) end
"""


async def test_a_screenshot_has_the_world_the_hud_and_the_panels(listen):
    listen.game.eval("client", DRAW)
    image, caption = await picture(listen)
    assert caption == "1280x720 JPEG of the 1280x720 screen."
    for point, colour in [((25, 40), RED), ((1240, 125), GREEN), ((640, 360), WALL_BROWN)]:
        assert close_to(image.getpixel(point), colour)
    image, _ = await picture(listen, w=320)
    assert image.size == (320, 180)


async def test_a_part_is_enlarged_and_kept_on_the_screen(listen):
    listen.game.eval("client", DRAW)
    image, caption = await picture(listen, region=[10, 20, 31, 40], format="png")
    assert caption == "124x160 PNG of [10, 20, 31, 40] of the 1280x720 screen."
    assert image.getpixel((119, 159)) == RED != image.getpixel((120, 159))
    image, _ = await picture(listen, panel="box", format="png")
    assert (image.size, colours(image)) == ((320, 200), {GREEN})
    assert "Nothing of" in await listen.fail("screenshot", region=[1280, 0, 5, 5])
    assert "not_found" in await listen.fail("screenshot", panel="none")


async def test_the_screen_is_seen_without_vgui(listen):
    listen.game.eval("client", DRAW)
    listen.game.command("r_drawvgui 0")
    image, _ = await picture(listen, region=[10, 20, 30, 40], format="png")
    listen.game.command("r_drawvgui 1")
    assert colours(image) == {RED}


async def test_no_picture_comes_with_the_reason(world, listen):
    camera = {"pos": [0, 0, 64], "ang": [0, 0, 0]}
    listen.game.pause()
    async with agent(world.root, "--read-only") as ai:
        assert "escape menu" in await ai.fail("screenshot", instance=listen.id)
        assert "escape menu" in await ai.fail("screenshot_from", instance=listen.id, **camera)
    listen.game.minimise()
    assert "minimised" in await listen.fail("screenshot")
    assert listen.game.eval("menu", "return gui.IsGameUIVisible()")
    assert "dedicated server" in await world.dedicated.fail("screenshot")


async def test_the_escape_menu_makes_way_and_comes_back(listen):
    listen.game.eval("client", DRAW)
    listen.game.pause()
    image, caption = await picture(listen, region=[10, 20, 30, 40], format="png")
    assert colours(image) == {RED}
    assert "escape menu" in caption
    await picture(listen, "screenshot_from", pos=[0, 0, 64], ang=[0, 0, 0], w=16, h=16)
    assert listen.game.eval("menu", "return gui.IsGameUIVisible()")
    listen.game.pause(False)
    await picture(listen, region=[0, 0, 8, 8])
    assert not listen.game.eval("menu", "return gui.IsGameUIVisible()")


async def test_another_camera_leaves_the_player_alone(listen):
    await spawn(listen, [0, -500, 20])
    camera = {"pos": [0, -500, 200], "ang": [90, 0, 0], "w": 300, "h": 200, "format": "png"}
    wide, caption = await picture(listen, "screenshot_from", **camera)
    narrow, _ = await picture(listen, "screenshot_from", **camera, fov=10)
    assert caption == "300x200 PNG of that view."
    assert wide.getpixel((150, 100)) == CRATE_BROWN != wide.getpixel((20, 20))
    assert colours(narrow) == {CRATE_BROWN}
    assert listen.game.eval("client", "return tostring(EyePos())") == "0.000000 0.000000 64.000000"


async def test_a_failed_view_gives_the_screen_back(listen):
    listen.game.eval("client", "real = render.RenderView render.RenderView = error")
    said = await listen.fail("screenshot_from", pos=[0, 0, 9], ang=[0, 0, 0])
    listen.game.eval("client", "render.RenderView = real")
    assert "capture_failed" in said
    # The stand-in ends if a frame leaves a render target pushed.
    listen.game.wait_frames(2)


async def test_marks_show_until_they_are_cleared_or_expire(listen):
    shapes = [
        {"type": "line", "pos": [100, -20, 64], "end": [100, 20, 64], "color": [1, 0, 0]},
        {"type": "box", "pos": [100, 30, 50], "end": [110, 40, 60], "color": [2, 0, 0]},
        {"type": "sphere", "pos": [100, -40, 80], "color": [3, 0, 0]},
        {"type": "text", "pos": [100, 0, 90], "text": "here"},
    ]
    camera = {"pos": [0, 0, 64], "ang": [0, 0, 0], "w": 320, "h": 180, "format": "png"}

    async def seen():
        return colours((await picture(listen, "screenshot_from", **camera))[0])

    before = await seen()
    await listen.call("debug_draw", primitives=shapes, duration=600)
    assert await seen() - before == {(1, 0, 0), (2, 0, 0), (3, 0, 0), (255, 0, 255)}
    assert "busy" in await listen.fail("debug_draw", primitives=shapes * 250)
    assert await listen.call("debug_clear") == "Removed 4."
    assert await seen() == before
    await listen.call("debug_draw", primitives=shapes, duration=0.05)
    listen.game.wait_until("client", f"{OWN_HOOKS} == 0")
    no_end = [{"type": "line", "pos": [0, 0, 0]}]
    assert "needs `end`" in await listen.ai.fail("debug_draw", primitives=no_end)


async def test_sounds_are_played_and_traced(seat):
    crate = await spawn(seat, [99, 0, 20])
    seat.game.eval(
        "server",
        """heard = {} sound.Add({ name = "Bell", sound = "bell.wav" })
        hook.Add("EntityEmitSound", "test", function(s) heard[#heard + 1] = s.DSP end)""",
    )
    tracing = asyncio.create_task(seat.call("sound_trace", max_calls=2, duration_s=30))
    await asyncio.to_thread(seat.game.wait_until, "server", f"{OWN_HOOKS} == 1")
    said = await seat.call("sound_emit", name="Bell", ent=crate, pitch=50, dsp=7)
    assert said == f"Emitted at #{crate} prop_physics"
    said = await seat.call("sound_emit", name=")no.wav", pos=[1, 2, 3], level=90, volume=0.5)
    assert "no such file" in said
    assert [line.split(" s ")[-1] for line in (await tracing).splitlines()] == [
        f"bell.wav (Bell) from #{crate} prop_physics, level 75, pitch 50, volume 1",
        ")no.wav from the world at [1, 2, 3], level 90, pitch 100, volume 0.5",
        "Stopped at max_calls.",
    ]
    assert seat.game.eval("server", "return heard") == [7, 0]
    assert await seat.call("sound_trace", duration_s=0.01) == "No sounds."


async def test_the_standin_captures_only_within_a_frame(listen):
    def decoded(text):
        return Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB")

    code = f"""hook.Add("HUDPaint", "test", function()
        for i = 1, 20 do
            surface.SetDrawColor(i * 12, 255 - i * 9, i % 2 * 255) surface.DrawRect(i * 2, i, 3, 7)
        end
        shots = shots or {{ {CAPTURE % "png"}, {CAPTURE % "jpeg"} }}
    end)"""
    listen.game.eval("client", code)
    exact, lossy = map(decoded, listen.game.wait_until("client", "shots"))
    assert exact.getpixel((2, 1)) == (12, 246, 255)
    assert max(high for _, high in ImageChops.difference(exact, lossy).getextrema()) <= 6
    assert colours(decoded(listen.game.eval("client", f"return {CAPTURE % 'png'}"))) == {(0, 0, 0)}
