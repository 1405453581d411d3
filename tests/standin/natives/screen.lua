-- The frames of the client and the menu. They go on in a pause, and stop while the window is minimised.
local canvas = use("surface")
local native = use("native")
local output = use("output")
local panels = use("panels")
local render = CLIENT and use("render")

local screen = canvas.screen
G.ScrW, G.ScrH = native.constant(screen.w), native.constant(screen.h)

G.gui = {}

function G.gui.IsGameUIVisible()
    return engine("session.get", "paused") or not engine("session.get", "in_game")
end

function G.gui.HideGameUI()
    engine("session.set_paused", false)
end

function G.gui.ActivateGameUI()
    engine("session.set_paused", true)
end

local cursor = { 0, 0 }
G.input = {}

function G.input.GetCursorPos()
    return unpack(cursor)
end

function G.input.SetCursorPos(x, y)
    cursor = { x, y }
end

function native.metatables.Panel:CursorPos()
    local x, y = self:LocalToScreen(0, 0)
    return cursor[1] - x, cursor[2] - y
end

function events.draw()
    if engine("session.get", "minimised") then
        return
    end
    canvas.target, screen.painters = screen, {}
    if CLIENT then
        output.fire("PreRender")
        render.draw_world()
        output.fire("HUDPaint")
    end
    local under_panels = #screen.painters
    if engine("convars.number", "r_drawvgui") ~= 0 then
        panels.paint()
        output.fire("DrawOverlay")
    end
    if CLIENT then
        -- Sources disagree on whether a capture here has the panels, so it does not.
        for index = #screen.painters, under_panels + 1, -1 do
            screen.painters[index] = nil
        end
        output.fire("PostRender")
        render.check_stack()
    end
    canvas.target = nil
end
