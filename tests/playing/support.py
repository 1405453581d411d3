import base64
import io
import re

from PIL import Image

CRATE = "models/props_junk/wood_crate001a.mdl"
DRUM = "models/props_c17/oildrum001.mdl"

RESET = """
for event in pairs(hook.GetTable()) do hook.Remove(event, "test") end
if CLIENT then
    for _, panel in ipairs(vgui.GetWorldPanel():GetChildren()) do panel:Remove() end
    if not MENU_DLL then LocalPlayer():SetEyeAngles(Angle()) end
    return
end
for _, entity in ipairs(ents.GetAll()) do
    if entity:IsPlayer() and not entity:IsBot() then
        entity:SetPos(Vector())
        entity:SetMoveType(MOVETYPE_WALK)
    else
        entity:Remove()
    end
end
"""
OWN_HOOKS = """(function()
    local count = 0
    for _, hooks in pairs(hook.GetTable()) do
        for name in pairs(hooks) do
            if tostring(name):find("^toolgun.scene") then count = count + 1 end
        end
    end
    return count
end)()"""


def own_hooks(game, realm):
    return game.eval(realm, f"return {OWN_HOOKS}")


def id_in(text):
    return int(re.search(r"#(\d+)", text)[1])


async def spawn(seat, pos, model=CRATE, **more):
    arguments = {"class": "prop_physics", "model": model, "pos": pos} | more
    return id_in(await seat.call("ent_spawn", **arguments))


async def picture(seat, tool="screenshot", **arguments):
    """The image that the tool returns, and its caption."""
    result = await seat.ai.client.call_tool(tool, {"instance": seat.id, **arguments})
    assert not result.is_error, result.content[0].text
    text, content = result.content
    image = Image.open(io.BytesIO(base64.b64decode(content.data)))
    assert content.mime_type == Image.MIME[image.format]
    return image, text.text.partition("\n")[2]


def colours(image):
    return {colour for _, colour in image.getcolors(1 << 20)}


def close_to(pixel, colour):
    return all(abs(a - b) <= 6 for a, b in zip(pixel, colour, strict=True))
