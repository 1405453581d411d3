-- The screen of the client and the menu. Nothing is drawn, but the hooks fire, also in a pause.
local native = use("native")
local output = use("output")

G.ScrW, G.ScrH = native.constant(1280), native.constant(720)

G.gui = {}

function G.gui.IsGameUIVisible()
    return engine("session.get", "paused") or not engine("session.get", "in_game")
end

function events.draw()
    if CLIENT then
        output.fire("PreRender")
        output.fire("HUDPaint")
    end
    if engine("convars.number", "r_drawvgui") ~= 0 then
        output.fire("DrawOverlay")
    end
    if CLIENT then
        output.fire("PostRender")
    end
end
