-- toolgun.report(value, channel), through which the user's scripts send values to their agent.
local agent = ...
local show = agent.import("core/show")

local MAX_CHANNEL = 64

local reports = {}

function reports.report(value, channel)
	local shown, text = pcall(show, value)
	if not shown then text = "<a value that cannot be shown: " .. tostring(text) .. ">" end
	agent.record("report", { string.sub(tostring(channel or "default"), 1, MAX_CHANNEL), text })
end

-- It stays when the link drops, as scripts may hold it, and the module keeps what they report.
local public = rawget(_G, "toolgun")
if public == nil then
	public = { early = {} }
	rawset(_G, "toolgun", public)
end
-- An addon may have a global of this name. Ours has `early`, until an agent takes it over.
local early = type(public) == "table" and rawget(public, "early")
if early or rawequal(public, agent.shared.toolgun) then
	public.report, public.early, agent.shared.toolgun = reports.report, nil, public
	if type(early) == "table" then
		for _, entry in ipairs(early) do reports.report(entry[1], entry[2]) end
		if early.lost then reports.report(tostring(early.lost) .. " reports were lost before toolgun linked") end
	end
end

return reports
