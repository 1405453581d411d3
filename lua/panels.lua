-- The VGUI tree: reading it, and clicking and typing without the real mouse and keyboard.
local agent = ...
if SERVER then return end
local pretend_pointer = agent.import("pointer")
local scene = agent.import("scene")
local show = agent.import("core/show")

local MAX_TEXT, MAX_CANDIDATES = 120, 10
local panels = {}

-- Every link sees the same ids, and none is used twice.
agent.shared.panels = agent.shared.panels or { last = 0, ids = setmetatable({}, { __mode = "k" }) }
local known = agent.shared.panels

local function id_of(panel)
	if not known.ids[panel] then
		known.last = known.last + 1
		known.ids[panel] = "#" .. known.last
	end
	return known.ids[panel]
end

local function is_entry(panel)
	return panel:GetClassName() == "TextEntry"
end

local function is_alive(panel)
	return IsValid(panel) and not panel:IsMarkedForDeletion()
end

-- Not every engine class has a text, and Lua classes override the method. An icon has only its tooltip.
local function text_of(panel)
	local ok, text = pcall(panel.GetText, panel)
	if ok and type(text) == "string" and text ~= "" then return text end
	return not is_entry(panel) and type(panel.strTooltipText) == "string" and panel.strTooltipText or ""
end

local function class_of(panel)
	return type(panel.ClassName) == "string" and panel.ClassName or panel:GetClassName()
end

function panels.bounds(panel)
	local x, y = panel:LocalToScreen(0, 0)
	return x, y, panel:GetSize()
end

local function describe(panel)
	local words, name, text = { id_of(panel), class_of(panel) }, panel:GetName() or "", text_of(panel)
	local function add(word) words[#words + 1] = word or nil end
	add(name ~= "" and name ~= words[2] and "name=" .. name)
	add(text ~= "" and show(string.sub(text, 1, MAX_TEXT)) .. (#text > MAX_TEXT and "..." or ""))
	add(string.format("[%d, %d, %d, %d]", panels.bounds(panel)))
	add(not panel:IsVisible() and "hidden")
	add(not panel:IsEnabled() and "disabled")
	add(panel.m_bChecked == true and "checked")
	return table.concat(words, " ")
end

local function top_level()
	local roots, found, seen = { vgui.GetWorldPanel() }, {}, {}
	if MENU_DLL then roots[2] = GetOverlayPanel() else roots[2] = GetHUDPanel() end
	for _, root in ipairs(roots) do
		for _, child in ipairs(IsValid(root) and root:GetChildren() or {}) do
			if not seen[child] then found[#found + 1], seen[child] = child, true end
		end
	end
	return found
end

-- These panels and all below them, parents first, and the depth of each.
local function flatten(tops, with_hidden)
	local found, depths = {}, {}
	local function visit(siblings, depth)
		for _, panel in ipairs(siblings) do
			if is_alive(panel) and not depths[panel] and (with_hidden or panel:IsVisible()) then
				found[#found + 1], depths[panel] = panel, depth
				visit(panel:GetChildren(), depth + 1)
			end
		end
	end
	visit(tops, 0)
	return found, depths
end

local function only(candidates, accept, what)
	local found = {}
	for _, panel in ipairs(candidates) do found[#found + 1] = accept(panel) and panel or nil end
	if #found > 1 then
		local lines = table.concat(scene.lines(found, MAX_CANDIDATES, describe), "\n")
		agent.fail("invalid_params", string.format("%d panels match %s. Give the id of one:\n%s", #found, what, lines))
	end
	return found[1]
end

--- The one panel with this id, else this text, else this name or class, else this part of a text.
function panels.find(wanted, with_hidden)
	local candidates, lower = flatten(top_level(), with_hidden), string.lower(wanted)
	local tests = {
		function(panel) return string.lower(text_of(panel)) == lower end,
		function(panel) return panel:GetName() == wanted or class_of(panel) == wanted end,
		function(panel) return string.find(string.lower(text_of(panel)), lower, 1, true) end,
	}
	if string.find(wanted, "^#%d+$") then tests = { function(panel) return known.ids[panel] == wanted end } end
	for _, test in ipairs(tests) do
		local found = only(candidates, test, show(wanted))
		if found then return found end
	end
	agent.fail("not_found", string.format("No %spanel matches %s. vgui_dump lists them.",
		with_hidden and "" or "visible ", show(wanted)))
end

agent.handle("vgui_dump", function(args)
	local all, depths = flatten(args.panel and { panels.find(args.panel, args.hidden) } or top_level(), args.hidden)
	local shown, below = {}, {}
	for _, panel in ipairs(all) do
		if depths[panel] < args.depth then
			shown[#shown + 1] = panel
		else
			below[shown[#shown]] = (below[shown[#shown]] or 0) + 1
		end
	end
	return scene.lines(shown, args.limit, function(panel)
		local more = below[panel] and string.format(" (+%d below)", below[panel]) or ""
		return string.rep("  ", depths[panel]) .. describe(panel) .. more
	end)
end)

-- SetEditable(false) leaves an entry enabled, and takes the mouse and the keyboard from it.
local function is_locked(panel)
	return is_entry(panel) and not panel:IsMouseInputEnabled() and panel:GetParent():IsMouseInputEnabled()
end

local function refuse_disabled(panel)
	if not panel:IsEnabled() or is_locked(panel) then
		agent.fail("forbidden", "A user could not either: " .. describe(panel))
	end
end

-- Calls a method of a panel that has it. An earlier one may have removed the panel.
local function notify(panel, method, ...)
	if IsValid(panel) and panel[method] then return panel[method](panel, ...) end
end

local function takes_clicks(panel)
	return panel:IsMouseInputEnabled() and (panel.OnMousePressed or panel.OnMouseReleased or panel.DoClick)
end

local function point_in(panel, at)
	local x, y, w, h = panels.bounds(panel)
	if not at then return x + math.floor(w / 2), y + math.floor(h / 2) end
	if at[1] < x or at[2] < y or at[1] > x + w or at[2] > y + h then
		agent.fail("invalid_params", "That point of the screen is outside " .. describe(panel))
	end
	return at[1], at[2]
end

local function press(panel, button)
	-- This closes the menus that are open elsewhere.
	hook.Run("VGUIMousePressed", panel, button)
	if not IsValid(panel) then return end
	if not panel.OnMousePressed and not panel.OnMouseReleased then
		return notify(panel, button == MOUSE_LEFT and "DoClick" or "DoRightClick")
	end
	notify(panel, "OnMousePressed", button)
	notify(panel, "OnMouseReleased", button)
end

agent.handle("vgui_click", function(args, request)
	local named = panels.find(args.panel)
	local panel = named
	while IsValid(panel) and not takes_clicks(panel) do panel = panel:GetParent() end
	if not IsValid(panel) then agent.fail("not_found", "Nothing takes a click on " .. describe(named)) end
	refuse_disabled(panel)
	pretend_pointer(request, point_in(named, args.at))
	-- Derma clicks only what is hovered, and takes two presses within 0.2 s for a double click.
	local clicked, hovered = describe(panel), panel.Hovered
	panel.Hovered, panel.LastClickTime = true, nil
	request:finally(function()
		if IsValid(panel) then panel.Hovered = hovered end
	end)
	scene.guarded(function()
		press(panel, args.button == "right" and MOUSE_RIGHT or MOUSE_LEFT)
		if args.button == "double" and is_alive(panel) then press(panel, MOUSE_LEFT) end
	end)
	return { "Clicked " .. clicked }
end)

local function type_into(entry, args)
	local kept = {}
	for character in string.gmatch(args.text, "[^\128-\191][\128-\191]*") do
		-- True forbids the character.
		if not notify(entry, "AllowInput", character) then
			kept[#kept + 1] = character
		end
	end
	entry:SetText(table.concat(kept))
	entry:SetCaretPos(#kept)
	notify(entry, "OnTextChanged")
	local typed = IsValid(entry) and describe(entry) or "a panel that then closed"
	if args.enter then notify(entry, "OnKeyCodeTyped", KEY_ENTER) end
	-- Leaving a field is what saves it to its convar.
	if is_alive(entry) and not entry:HasFocus() then notify(entry, "OnLoseFocus") end
	return { "Typed into " .. typed, table.concat(kept) ~= args.text and "It refused some characters." or nil }
end

agent.handle("vgui_type", function(args)
	local named = panels.find(args.panel)
	local entry = is_entry(named) and named or only(flatten({ named }), is_entry, "a text entry in " .. id_of(named))
	if not entry then agent.fail("not_found", "There is no text entry in " .. describe(named)) end
	refuse_disabled(entry)
	return scene.guarded(function() return type_into(entry, args) end)
end)

return panels
