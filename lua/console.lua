-- Console variables and commands.
local agent = ...
local wire = agent.import("core/wire")

local PROTECTED = 32

local function describe(name)
	-- GetConVar caches, and a convar made by Lua can end with its map.
	local convar = GetConVar_Internal(name)
	if not convar then return { name = name, flags = PROTECTED } end
	local about = { name = convar:GetName(), flags = convar:GetFlags(), help = convar:GetHelpText() }
	if not convar:IsFlagSet(PROTECTED) then
		about.value, about.default = convar:GetString(), convar:GetDefault()
		about.min, about.max = convar:GetMin(), convar:GetMax()
	end
	return about
end

agent.handle("convars", function(args)
	local found = wire.map({})
	for _, name in ipairs(args.names) do
		if ConVarExists(name) then found[name] = describe(name) end
	end
	return found
end)

agent.handle("concommands", function()
	local places = wire.map({})
	for name, action in pairs((concommand.GetTable())) do
		local info = type(action) == "function" and debug.getinfo(action, "S")
		places[tostring(name)] = info and { info.short_src, info.linedefined, "" } or { "?", 0, "" }
	end
	return places
end)
