-- The VGUI tree. There is no layout and no focus.
local canvas = use("surface")
local native = use("native")
local output = use("output")

local CLASSES = { EditablePanel = "LuaEditablePanel", Label = "Label", Panel = "Panel", TextEntry = "TextEntry" }
local LONGEST_TEXT = 1023
local Panel, create, records = native.class("Panel", 22)
local vgui, panels, doomed = {}, {}, {}
G.vgui = vgui
G.MOUSE_LEFT, G.MOUSE_RIGHT, G.MOUSE_MIDDLE, G.KEY_ENTER = 107, 108, 109, 64

local function data(panel)
    return records[panel] or native.raise("Tried to use a NULL Panel!")
end

function Panel:__index(key)
    local value = records[self] and records[self].table[key]
    if value == nil then
        return Panel[key]
    end
    return value
end

function Panel:__newindex(key, value)
    if records[self] then
        records[self].table[key] = value
    end
end

function Panel:IsValid()
    return records[self] ~= nil and not doomed[self]
end

local function detach(panel)
    local siblings = data(panel).parent and data(data(panel).parent).children or {}
    for index = #siblings, 1, -1 do
        if siblings[index] == panel then
            table.remove(siblings, index)
        end
    end
end

local function new_panel(class, name)
    local fields = { class = class, name = name, x = 0, y = 0, w = 64, h = 24, table = {}, children = {} }
    fields.visible, fields.enabled, fields.mouse, fields.focus = true, true, true, false
    return create(fields)
end

local world, second_root = new_panel("Panel", "GModBase"), new_panel("Panel", MENU and "Overlay" or "HudGMOD")
vgui.GetWorldPanel = native.constant(world)
G[MENU and "GetOverlayPanel" or "GetHUDPanel"] = native.constant(second_root)

function Panel:SetParent(parent)
    detach(self)
    data(self).parent = parent or world
    table.insert(data(parent or world).children, self)
end

function vgui.Create(class, parent, name)
    if not CLASSES[native.check(class, "string", 1)] then
        return output.warn("vgui.Create failed to create the VGUI component (" .. class .. ")\n")
    end
    local panel = new_panel(CLASSES[class], name or class)
    panel:SetParent(parent)
    return panel
end

for field, names in pairs({
    class = { "GetClassName" },
    enabled = { "IsEnabled", "SetEnabled" },
    focus = { "HasFocus" },
    mouse = { "IsMouseInputEnabled", "SetMouseInputEnabled" },
    name = { "GetName", "SetName" },
    parent = { "GetParent" },
    table = { "GetTable" },
    visible = { "IsVisible", "SetVisible" },
}) do
    Panel[names[1]] = function(self)
        return data(self)[field]
    end
    if names[2] then
        Panel[names[2]] = function(self, value)
            data(self)[field] = value
        end
    end
end

for name, pair in pairs({ Pos = { "x", "y" }, Size = { "w", "h" } }) do
    Panel["Get" .. name] = function(self)
        return data(self)[pair[1]], data(self)[pair[2]]
    end
    Panel["Set" .. name] = function(self, first, second)
        data(self)[pair[1]], data(self)[pair[2]] = math.floor(first), math.floor(second)
    end
end

function Panel:GetChildren()
    return { unpack(data(self).children) }
end

-- The place on screen is that of the last frame drawn.
function Panel:LocalToScreen(x, y)
    local at = data(self).on_screen or { 0, 0 }
    return at[1] + x, at[2] + y
end

-- Setting a text calls no Lua.
function Panel:SetText(text)
    data(self).text = native.check(text, "string", 1)
end

function Panel:GetText()
    local fields = data(self)
    if fields.class == "TextEntry" or fields.class == "Label" then
        return (fields.text or ""):sub(1, fields.class == "Label" and LONGEST_TEXT or -1)
    end
end

function Panel:SetCaretPos(offset)
    data(self).caret = native.check(offset, "number", 1)
end

function Panel:MakePopup()
    data(self).mouse = true
end

-- It stays among its parent's children until the next frame.
function Panel:Remove()
    doomed[self] = data(self) and true
end

function Panel:IsMarkedForDeletion()
    return data(self) and doomed[self] == true
end

local function destroy(panel)
    for _, child in ipairs(Panel.GetChildren(panel)) do
        destroy(child)
    end
    detach(panel)
    records[panel], doomed[panel] = nil, nil
end

local function paint(panel, x, y)
    local fields = data(panel)
    if fields.visible then
        fields.on_screen = { x + fields.x, y + fields.y }
        canvas.origin = fields.on_screen
        if panel.Paint then
            output.protect(panel.Paint, panel, fields.w, fields.h)
        end
        for _, child in ipairs(fields.children) do
            paint(child, unpack(fields.on_screen))
        end
    end
end

function panels.paint()
    while next(doomed) do
        destroy((next(doomed)))
    end
    paint(second_root, 0, 0)
    paint(world, 0, 0)
    canvas.origin = { 0, 0 }
end

return panels
