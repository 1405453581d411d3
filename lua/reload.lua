-- Runs an addon's file: once, or again with the table that the game gave it when it was loaded.
local agent = ...
local exec = agent.import("exec")
local new_overlay = agent.import("overlay")

-- Each loader sets its globals, calls `run`, which tells whether all went well, and registers.
-- It returns what it registered.
local loaders = {}

local function shallow_copy(source)
	local copy = {}
	for key, value in pairs(source or {}) do copy[key] = value end
	return copy
end

-- For a class whose first file is in another addon, or that a gamemode's own loader brought.
local function existing(unit, definition)
	return definition or error("the game has no " .. unit.kind .. " " .. unit.name .. " for this file to join", 0)
end

local function class_loader(global, library_name, definitions)
	return function(unit, run)
		local library = _G[library_name]
		local definition = { Folder = unit.folder }
		if global == "SWEP" then definition.Primary, definition.Secondary = {}, {} end
		if unit.entry == "" then definition = shallow_copy(existing(unit, definitions(unit.name)[unit.name])) end
		_G[global] = definition
		if not run() or not rawget(_G, global) then return end
		definition, _G[global] = _G[global], nil
		library.Register(definition, unit.name)
		if global == "EFFECT" then return unit.name end

		local class, all = definition.ClassName, definitions()
		if all[class] ~= definition then return end
		-- The game does this for all classes, in OnLoaded. It is what DEFINE_BASECLASS reads.
		for name in pairs(all) do
			if name == class or library.IsBasedOn(name, class) then baseclass.Set(name, library.Get(name)) end
		end
		return class
	end
end

loaders.ENT = class_loader("ENT", "scripted_ents", function()
	local all = {}
	for class, stored in pairs(scripted_ents.GetList()) do all[class] = stored.t end
	return all
end)

loaders.SWEP = class_loader("SWEP", "weapons", function()
	local all = {}
	for _, definition in pairs(weapons.GetList()) do all[definition.ClassName] = definition end
	return all
end)

loaders.EFFECT = class_loader("EFFECT", "effects", function(name)
	return { [name] = effects.Create(name) }
end)

-- Sandbox clears the global ToolObj after loading, but its tools still have it as their metatable.
local function tool_class(gun)
	for _, tool in pairs(gun and gun.Tool or {}) do
		local class = getmetatable(tool)
		if type(class) == "table" and rawget(class, "Create") and rawget(class, "CreateConVars") then return class end
	end
	error("this gamemode has no Tool Gun with tools", 0)
end

-- Each Tool Gun has its own copy of each tool.
local function hand_out(tool, mode)
	for _, gun in ipairs(ents.FindByClass("gmod_tool")) do
		local copy = table.Copy(tool)
		if gun.Tool and gun.Tool[mode] then
			for key, value in pairs(copy) do
				if key ~= "Objects" and key ~= "Stage" then gun.Tool[mode][key] = value end
			end
		elseif gun.Tool then
			copy.SWEP, copy.Weapon, copy.Owner = gun, gun, gun:GetOwner()
			gun.Tool[mode] = copy
			copy:Init()
		end
	end
end

function loaders.TOOL(unit, run)
	local gun = weapons.GetStored("gmod_tool")
	local class = tool_class(gun)
	local tool = unit.entry == "" and existing(unit, gun.Tool[unit.name]) or class:Create()
	tool.Mode = unit.name
	_G.SWEP, _G.ToolObj, _G.TOOL = gun, class, tool
	if not run() then return end
	tool = rawget(_G, "TOOL")
	tool:CreateConVars()
	if hook.Run("PreRegisterTOOL", tool, unit.name) == false then return end
	gun.Tool[unit.name] = tool
	hand_out(tool, unit.name)
	return unit.name
end

-- The named gamemode, and the running ones that derive from it, the nearest first.
local function find_gamemode(name)
	local mode, heirs = GAMEMODE, {}
	while mode and name ~= "" and string.lower(mode.FolderName or "") ~= name do
		table.insert(heirs, 1, mode)
		mode = mode.BaseClass
	end
	if not mode then error("the gamemode " .. name .. " is not running", 0) end
	return mode, heirs
end

-- gamemode.Register would replace the stored gamemode with this one file's part of it. So the file
-- writes to the live table, and what it changed goes where Register would have put it.
function loaders.GM(unit, run)
	local mode, heirs = find_gamemode(unit.name)
	local before = shallow_copy(mode)
	_G.GM = mode
	local ok = run()
	local copies = { gamemode.Get(mode.FolderName), baseclass.Get("gamemode_" .. mode.FolderName) }
	for key, value in pairs(mode) do
		if not rawequal(value, before[key]) then
			for _, copy in pairs(copies) do copy[key] = value end
			for _, heir in ipairs(heirs) do
				if rawequal(heir[key], before[key]) then heir[key] = value end
			end
		end
	end
	if not ok then return end
	hook.Run("OnReloaded")
	return mode.FolderName
end

local function load_unit(overlay, unit, path)
	local name = loaders[unit.kind](unit, function()
		local problems = #overlay.problems
		overlay.has_run[path] = nil
		if unit.entry ~= "" then overlay:run(unit.entry) end
		if not overlay.has_run[path] then overlay:run(path) end
		return #overlay.problems == problems
	end)
	return name and unit.kind .. " " .. name
end

local LOADING_GLOBALS = { "ENT", "SWEP", "EFFECT", "TOOL", "ToolObj", "GM" }

local function reporting(overlay, outcome)
	outcome.ran, outcome.borrowed, outcome.problems = overlay.ran, overlay.borrowed, overlay.problems
	return outcome
end

agent.handle("reload", function(args)
	local overlay, registered, saved = new_overlay(args.files), {}, {}
	-- Otherwise a class's other files would run for nothing.
	if not overlay:compile(args.path) then return reporting(overlay, {}) end
	-- The gamemode that it derives from is loaded already.
	overlay:replace("DeriveGamemode", function() end)

	local function restore_globals()
		for _, name in ipairs(LOADING_GLOBALS) do _G[name] = saved[name] end
	end
	for _, name in ipairs(LOADING_GLOBALS) do saved[name] = rawget(_G, name) end

	overlay:enter()
	local outcome = exec.run(function()
		if #args.units == 0 then overlay:run(args.path) end
		for _, unit in ipairs(args.units) do
			registered[#registered + 1] = load_unit(overlay, unit, args.path)
			restore_globals()
		end
	end, args)
	overlay:leave()
	if #args.units > 0 then restore_globals() end
	outcome.registered = registered
	return reporting(overlay, outcome)
end)

agent.handle("exec_file", function(args)
	local overlay = new_overlay(args.files, args.path)
	local chunk = overlay:compile(args.path)
	if not chunk then return reporting(overlay, {}) end
	overlay:enter()
	local outcome = exec.run(chunk, args)
	overlay:leave()
	return reporting(overlay, outcome)
end)
