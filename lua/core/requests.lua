-- Handlers, the requests that they serve, and the function through which the module drives both.
local agent, native = ...
local wire = agent.import("core/wire")

local RESULT, FAILURE, PROGRESS = 64, 65, 66
local Failure = {}

local handlers, tasks, closers = {}, {}, {}

local function run_last_first(callbacks)
	while #callbacks > 0 do
		local ok, problem = pcall(table.remove(callbacks))
		if not ok then agent.record("agent_error", tostring(problem)) end
	end
end

local Request = {}
Request.__index = Request

local function send(request, kind, value)
	if not request.id then return end
	if not native.send(native.link, kind, request.id, wire.encode(value)) then
		agent.fail("result_too_large", "The result is over 32 MB. Ask for less.")
	end
end

--- Ends the request with no reply. Its task never runs again.
function Request:cancel()
	self.over = true
	run_last_first(self.finalizers)
end

local function finish(request, ok, value)
	if request.over then return end
	request:cancel()
	if ok then ok, value = pcall(send, request, RESULT, value) end
	if ok then return end
	if getmetatable(value) ~= Failure then value = { "agent_failed", tostring(value) } end
	send(request, FAILURE, value)
end

function Request:progress(value)
	send(self, PROGRESS, value)
end

--- Runs when the request ends in any way: a reply, an error, a cancel or a lost link.
function Request:finally(callback)
	self.finalizers[#self.finalizers + 1] = callback
end

-- The next three are for tasks.
function Request.frames(_, count)
	for _ = 1, count do coroutine.yield() end
end

--- Tries `condition` in each frame. Returns its first true value, or nil after `seconds`.
function Request:wait(condition, seconds)
	local deadline = agent.now() + (seconds or math.huge)
	local value = condition()
	while not value and agent.now() < deadline do
		self:frames(1)
		value = condition()
	end
	return value or nil
end

function Request:sleep(seconds)
	self:wait(function() end, seconds)
end

local function traced(problem, thread)
	if getmetatable(problem) == Failure then return problem end
	return thread and debug.traceback(thread, tostring(problem)) or debug.traceback(tostring(problem))
end

local function step(request, ...)
	local thread = request.thread
	local ok, value = coroutine.resume(thread, ...)
	if coroutine.status(thread) == "dead" then
		if not ok then value = traced(value, thread) end
		finish(request, ok, value)
	end
end

local function start(request, body, ...)
	request.thread = coroutine.create(body)
	tasks[#tasks + 1] = request
	step(request, ...)
	return request
end

local function new_request(id)
	return setmetatable({ id = id, finalizers = {} }, Request)
end

--- Ends the current request with a named error.
function agent.fail(code, message)
	error(setmetatable({ code, message }, Failure))
end

local function register(name, handler)
	if handlers[name] then error("two handlers are named " .. name, 3) end
	handlers[name] = handler
end

--- `body(args, request)` runs within one frame, outside any coroutine, and returns the reply.
function agent.handle(name, body)
	register(name, function(args, request)
		finish(request, xpcall(function() return body(args, request) end, traced))
	end)
end

--- As `handle`, but the body is a coroutine that may wait for later frames.
function agent.task(name, body)
	register(name, function(args, request) start(request, body, args, request) end)
end

--- Starts `body(request)` as a task that nobody waits for. Call it from a handler or a task.
function agent.spawn(body)
	local request = new_request(nil)
	return start(request, function()
		local ok, problem = pcall(body, request)
		if not ok and getmetatable(problem) == Failure then problem = problem[2] end
		if not ok then agent.record("agent_error", tostring(problem)) end
	end)
end

--- Runs when the link drops or the agent is replaced.
function agent.on_close(callback)
	closers[#closers + 1] = callback
end

--- Adds an event that every link sees.
function agent.record(kind, value)
	native.record(kind, wire.encode(value))
end

local verbs = {}

function verbs.call(id, payload)
	local call, request = wire.decode(payload), new_request(id)
	local handler = handlers[call[1]]
	if handler then return handler(call[2], request) end
	send(request, FAILURE, { "unsupported", "The " .. agent.realm .. " realm has no " .. call[1] .. "." })
end

function verbs.cancel(id)
	for _, request in ipairs(tasks) do
		if request.id == id then request:cancel() end
	end
end

function verbs.tick()
	for i = 1, #tasks do
		if not tasks[i].over then step(tasks[i]) end
	end
	for i = #tasks, 1, -1 do
		if tasks[i].over then table.remove(tasks, i) end
	end
end

function verbs.close()
	for i = #tasks, 1, -1 do tasks[i]:cancel() end
	run_last_first(closers)
end

-- Returns whether the agent wants a tick. An idle agent costs the game no Lua call.
return function(verb, id, payload)
	verbs[verb](id, payload)
	return #tasks > 0
end
