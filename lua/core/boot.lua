-- The module runs this once for each link in each realm. `bundle` holds the agent's other files,
-- as \0name\0source. Each is called with `agent`, and may import the others by name.
local native, bundle = ...

-- Addons replace library functions at will, so the agent keeps the ones that it started with.
local env = {}
for _, name in ipairs({ "coroutine", "debug", "jit", "math", "string", "table" }) do
	env[name] = {}
	for key, value in pairs(_G[name] or {}) do env[name][key] = value end
end
for name in string.gmatch("error getmetatable ipairs next pairs pcall rawequal rawget select "
	.. "setmetatable tonumber tostring type unpack xpcall", "%a+") do
	env[name] = _G[name]
end
setmetatable(env, { __index = _G, __newindex = _G })

local names, sources, imported = {}, {}, {}
for name, source in string.gmatch(bundle, "%z(%Z+)%z(%Z*)") do
	names[#names + 1], sources[name] = name, source
end

local agent = {
	realm = ({ [0] = "client", "server", "menu" })[native.realm],
	shared = native.shared,
	now = native.now,
	compile = native.compile,
}

function agent.import(name)
	if imported[name] == nil then
		local chunk, problem = native.compile(sources[name], "@toolgun/" .. name .. ".lua")
		if not chunk then error(problem or "the agent has no file " .. name, 0) end
		imported[name] = setfenv(chunk, env)(agent, native) or true
	end
	return imported[name]
end

local dispatch = agent.import("core/requests")
local loaded, problem = pcall(function()
	for _, name in ipairs(names) do agent.import(name) end
end)
if not loaded then
	dispatch("close")
	error(problem, 0)
end
return dispatch
