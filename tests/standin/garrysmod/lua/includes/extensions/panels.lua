-- Panel classes written in Lua, and a few of Derma's controls with their habits.
local classes, create_native = {}, vgui.Create

function vgui.Register(name, class, base)
    classes[name], class.Base = class, base or "Panel"
    return class
end

function vgui.Create(name, parent, panel_name)
    local class = classes[name]
    if not class then
        return create_native(name, parent, panel_name or name)
    end
    local panel = vgui.Create(class.Base, parent, panel_name or name)
    table.Merge(panel:GetTable(), class)
    panel.ClassName = name
    if class.Init then
        class.Init(panel)
    end
    return panel
end

local function nothing() end

local function painter(shade)
    return function(_, w, h)
        surface.SetDrawColor(shade, shade, shade)
        surface.DrawRect(0, 0, w, h)
    end
end

local function mouse_input(enabled)
    return function(self)
        self:SetMouseInputEnabled(enabled)
    end
end

vgui.Register("DPanel", { Paint = painter(230) })
vgui.Register("DFrame", { Paint = painter(100) }, "EditablePanel")

local Label = { Init = mouse_input(false) }
for _, name in ipairs({ "DoClick", "DoClickInternal", "DoDoubleClick", "DoRightClick" }) do
    Label[name] = nothing
end

function Label:OnMousePressed(button)
    if button == MOUSE_LEFT then
        if self.LastClickTime and SysTime() - self.LastClickTime < 0.2 then
            return self:DoDoubleClick()
        end
        self.LastClickTime = SysTime()
    end
    self.Depressed = self:IsEnabled()
end

function Label:OnMouseReleased(button)
    local clicked = self.Depressed and self.Hovered
    self.Depressed = nil
    if clicked and button == MOUSE_RIGHT then
        self:DoRightClick()
    elseif clicked and button == MOUSE_LEFT then
        self:DoClickInternal()
        self:DoClick()
    end
end

vgui.Register("DLabel", Label, "Label")
vgui.Register("DButton", { Init = mouse_input(true), Paint = painter(240) }, "DLabel")

local Entry = { Paint = painter(255), OnChange = nothing, OnEnter = nothing }
AccessorFunc(Entry, "numeric", "Numeric")

function Entry:AllowInput(character)
    return self.numeric and not character:find("[%d.-]")
end

function Entry:OnTextChanged()
    self:OnChange()
end

function Entry:OnKeyCodeTyped(key)
    if key == KEY_ENTER then
        self:OnEnter(self:GetText())
    end
end

vgui.Register("DTextEntry", Entry, "TextEntry")
