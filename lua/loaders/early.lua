-- Starts toolgun before the addons' shared scripts, so that their errors and reports are heard.
-- `toolgun install` wrote this, and `toolgun uninstall` removes it, with any edits.
local loader = "autorun/server/toolgun.lua"
if SERVER and file.Exists(loader, "LUA") then include(loader) end

-- Every player gets this file, but only the process that hosts with -mcp has the convar.
if SERVER and rawget(_G, "toolgun_module") then CreateConVar("toolgun_host", "1") end
if not ConVarExists("toolgun_host") or rawget(_G, "toolgun") ~= nil then return end

-- The agent arrives with the first frame. Until then, what scripts report waits here.
local early = {}
rawset(_G, "toolgun", {
	early = early,
	report = function(value, channel)
		if not toolgun.early then return toolgun.report(value, channel) end
		if #early < 1000 then early[#early + 1] = { value, channel } else early.lost = (early.lost or 0) + 1 end
	end,
})
