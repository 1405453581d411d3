-- Runs files from the text that toolgun sent, in place of the copies that the game has.
local agent = ...
local guard = agent.import("core/guard")
local show = agent.import("core/show")

local MAX_PROBLEMS = 20
local MAX_MESSAGE = 2000

local Overlay = {}
Overlay.__index = Overlay

local function normalize(path)
	local parts = {}
	for part in string.gmatch(string.lower(path), "[^/\\]+") do
		if part == ".." then
			table.remove(parts)
		elseif part ~= "." then
			parts[#parts + 1] = part
		end
	end
	return table.concat(parts, "/")
end

--- Between `enter` and `leave`, the global function `name` is `body(original, ...)`.
--- Code that keeps the replacement gets the original's behaviour at other times.
function Overlay:replace(name, body)
	local original = rawget(_G, name)
	if not original then return end
	self.swaps[name] = { original, function(...)
		if self.entered then return body(original, ...) end
		return original(...)
	end }
end

-- A detour that the user's code has made meanwhile stays.
local function swap(overlay, from, to)
	for name, pair in pairs(overlay.swaps) do
		if rawget(_G, name) == pair[from] then _G[name] = pair[to] end
	end
end

function Overlay:enter()
	self.entered = true
	swap(self, 1, 2)
end

function Overlay:leave()
	self.entered = false
	swap(self, 2, 1)
end

function Overlay:note(failure, message, stack)
	if #self.problems == MAX_PROBLEMS or message == guard.OUT_OF_TIME then return end
	if type(message) ~= "string" then message = show(message) end
	self.problems[#self.problems + 1] = { failure = failure, error = string.sub(message, 1, MAX_MESSAGE), stack = stack }
end

function Overlay:compile(path)
	local chunk, problem = agent.compile(self.files[path].text, "@" .. self.files[path].name)
	if not chunk then self:note("lua_syntax_error", problem) end
	return chunk
end

local function finish(overlay, outer, ok, ...)
	overlay.current = outer
	if ok then return ... end
end

--- As with `include`, an error ends this file and the caller goes on. `path` is from the Lua root.
function Overlay:run(path)
	local chunk
	if self.files[path] then
		self.ran[#self.ran + 1], self.has_run[path] = self.files[path].name, true
		chunk = self:compile(path)
		if not chunk then return end
	else
		self.borrowed[#self.borrowed + 1] = path
		chunk = function() return self.swaps.include[1](path) end
	end
	local outer = self.current
	self.current = path
	return finish(self, outer, xpcall(chunk, function(problem)
		self:note("lua_error", problem, guard.stack())
	end))
end

function Overlay:resolve(path)
	for _, candidate in ipairs({ normalize(string.match(self.current, "^(.-)[^/]*$") .. path), normalize(path) }) do
		if self.files[candidate] or file.Exists(candidate, "LUA") then return candidate end
	end
end

local function replace_loaders(overlay)
	overlay:replace("include", function(include, path)
		if type(path) ~= "string" then return include(path) end
		local found = overlay:resolve(path)
		if found then return overlay:run(found) end
		overlay:note("lua_error", "Couldn't include file '" .. path .. "': not found", guard.stack())
	end)
	overlay:replace("CompileFile", function(compile, path, ...)
		local sent = type(path) == "string" and normalize(path)
		if not overlay.files[sent] then return compile(path, ...) end
		overlay.has_run[sent] = true
		return overlay:compile(sent)
	end)
	-- The engine does not know which file is running, so it gets paths from the Lua root.
	overlay:replace("AddCSLuaFile", function(send, path)
		if path ~= nil and type(path) ~= "string" then return send(path) end
		local found = path and (overlay:resolve(path) or path) or overlay.current
		if not overlay.files[found] or file.Exists(found, "LUA") then send(found) end
	end)
end

--- `files` maps lower-case paths from the Lua root to { name, text }. `current` is the running one.
return function(files, current)
	local overlay = setmetatable({
		files = files,
		current = current or "",
		swaps = {},
		ran = {},
		has_run = {},
		borrowed = {},
		problems = {},
	}, Overlay)
	replace_loaders(overlay)
	return overlay
end
