-- Questions about values and code: what is this, does this name exist, does this compile.
local agent = ...
local exec = agent.import("exec")
local show = agent.import("core/show")

local SLICE_SECONDS = 0.004

local function describe_function(value, add)
	local info = debug.getinfo(value, "Su")
	if info.what == "C" then return add("defined", "in the engine or a binary module") end
	add("defined", string.format("%s:%d-%d", info.short_src, info.linedefined, info.lastlinedefined))
	local parameters, upvalues = {}, {}
	for i = 1, info.nparams do parameters[i] = debug.getlocal(value, i) or "?" end
	if info.isvararg then parameters[#parameters + 1] = "..." end
	add("parameters", "(" .. table.concat(parameters, ", ") .. ")")
	for i = 1, info.nups do
		local name, held = debug.getupvalue(value, i)
		upvalues[name] = held
	end
	if next(upvalues) then add("upvalues", upvalues) end
end

local function describe_entity(value, add)
	if not value:IsValid() and not value:IsWorld() then return end
	add("class", value:GetClass())
	add("position", value:GetPos())
	add("fields", value:GetTable())
end

local function describe_metatable(meta, add, limit)
	local names = {}
	for key in next, meta do
		if type(key) == "string" then names[#names + 1] = key end
	end
	table.sort(names)
	local more = #names > limit and string.format(", ... (%d more)", #names - limit) or ""
	add("metatable", table.concat(names, ", ", 1, math.min(#names, limit)) .. more)
end

local function describe(value, args)
	local lines, limits = {}, { depth = args.depth, items = args.limit }
	local function add(label, detail)
		lines[#lines + 1] = label .. ": " .. (type(detail) == "string" and detail or show(detail, limits))
	end
	add("type", type(value))
	add("value", show(value, limits))
	local meta = getmetatable(value)
	if type(value) == "function" then
		describe_function(value, add)
	elseif agent.realm ~= "menu" and isentity(value) then
		describe_entity(value, add)
	elseif type(meta) == "table" and type(value) ~= "string" then
		describe_metatable(meta, add, args.limit)
	end
	return lines
end

agent.handle("inspect", function(args)
	local chunk, problem = agent.compile("return (" .. args.expr .. "\n)", "=lua_inspect")
	if not chunk then return { failure = "lua_syntax_error", error = problem } end
	local lines
	local outcome = exec.run(function() lines = describe(chunk(), args) end, args)
	outcome.values = lines
	return outcome
end)

-- Whether each path of names leads to a value. It runs no metamethod.
agent.handle("defined", function(args)
	local answers = {}
	for i, path in ipairs(args.paths) do
		local value = _G
		for _, name in ipairs(path) do
			if type(value) == "table" then value = rawget(value, name) else value = nil end
		end
		answers[i] = value ~= nil
	end
	return answers
end)

-- The compiler's message for each text, or "". Nothing is run.
agent.task("compile", function(args, request)
	local messages, slice_end = {}, agent.now() + SLICE_SECONDS
	for i, text in ipairs(args.texts) do
		if agent.now() > slice_end then
			request:frames(1)
			slice_end = agent.now() + SLICE_SECONDS
		end
		messages[i] = select(2, agent.compile(text, "=")) or ""
	end
	return messages
end)
