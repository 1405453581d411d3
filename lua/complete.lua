-- Names for the terminal console's completion. It calls no metamethod.
local agent = ...

local MAX_NAMES, MAX_BASES = 500, 8

--- The tables in which a member of the value may be.
local function holders(value)
	local found = {}
	for _ = 1, MAX_BASES do
		if type(value) == "table" then found[#found + 1] = value end
		local meta = debug.getmetatable(value)
		local index = meta and rawget(meta, "__index")
		if index == nil or rawequal(index, value) then break end
		-- The engine's classes keep their methods in the metatable itself.
		value = type(index) == "table" and index or meta
	end
	return found
end

local function member(value, key)
	for _, holder in ipairs(holders(value)) do
		if rawget(holder, key) ~= nil then return rawget(holder, key) end
	end
end

agent.handle("complete", function(args)
	local value, names = _G, {}
	for _, key in ipairs(args.keys) do value = member(value, key) end
	for _, holder in ipairs(holders(value)) do
		for key in next, holder do
			local fits = type(key) == "string" and string.lower(string.sub(key, 1, #args.start)) == args.start
			if fits and #names < MAX_NAMES and string.find(key, "^[%a_][%w_]*$") then names[#names + 1] = key end
		end
	end
	return names
end)
