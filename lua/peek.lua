-- A value for an editor's hover. Pointing at a name must not run the addon's code.
local agent = ...
local guard = agent.import("core/guard")
local show = agent.import("core/show")

local SECONDS = 0.05
local LIMITS = { depth = 1, items = 12, room = 800, raw = true }

local function describe(keys)
	local value = _G
	for i, key in ipairs(keys) do
		if type(value) ~= "table" then
			return string.format("-- %s is %s", table.concat(keys, ".", 1, i - 1), show(value, LIMITS))
		end
		local owner, meta = value, debug.getmetatable(value)
		value = rawget(owner, key)
		if rawequal(value, nil) and meta and rawget(meta, "__index") then
			return "nil -- unless its metatable has it"
		end
	end
	return show(value, LIMITS)
end

agent.handle("peek", function(args)
	local outcome = guard.run(function() return describe(args.keys) end, SECONDS, "keep")
	if outcome.values then return outcome.values[1] end
	return outcome.timed_out and "-- too large to show" or "-- could not be read"
end)
