-- Runs the user's code: under a time limit, and with the stack of any error.
local agent = ...

local OWN_SOURCE = debug.getinfo(1, "S").source
local CHECK_EVERY = 1000
local MAX_FRAMES = 24

local guard = { OUT_OF_TIME = "the time limit has passed" }

local function pack(...)
	return { n = select("#", ...), ... }
end

--- The frames from here down to `guard.run`, or those of a waiting coroutine, without the agent's own.
function guard.stack(thread)
	local stack = {}
	for level = 1, MAX_FRAMES + 3 do
		local frame
		if thread then frame = debug.getinfo(thread, level, "Slnf") else frame = debug.getinfo(level, "Slnf") end
		if not frame or frame.func == guard.run then break end
		if frame.func ~= xpcall and not string.find(frame.source, "^@toolgun/") then
			stack[#stack + 1] = { frame.short_src, frame.currentline, frame.what ~= "main" and frame.name or "" }
		end
	end
	return stack
end

-- Compiled code never calls a hook. So no more is compiled, and with `flush` none is left either.
local function pause_jit(flush)
	local was_on = jit.status()
	jit.off()
	if flush then jit.flush() end
	return was_on
end

--- Calls `body()`. Returns { values } or { error, stack, timed_out }; `values.n` counts nils too.
--- `compiled` is "flush" (the default) to stop any loop, "keep" to spare the game's compiled code
--- where the call is repeated in every frame, or "on" to leave the JIT alone. Only "flush" can stop
--- a loop that is already compiled. The body must not yield; it may resume a coroutine.
function guard.run(body, seconds, compiled)
	local deadline, outcome = agent.now() + seconds, {}

	local function check()
		if not outcome.timed_out then
			if agent.now() < deadline then return end
			outcome.timed_out, outcome.stack = true, guard.stack()
			-- From now on every instruction fails, so that no pcall can carry on.
			debug.sethook(check, "", 1)
		end
		if debug.getinfo(2, "S").source ~= OWN_SOURCE then error(guard.OUT_OF_TIME, 0) end
	end

	local function on_error(problem)
		outcome.stack = outcome.stack or guard.stack()
		return problem
	end

	local jit_was_on = compiled ~= "on" and pause_jit(compiled ~= "keep")
	local hook, mask, count = debug.gethook()
	debug.sethook(check, "", CHECK_EVERY)
	local ok, result = xpcall(function() return pack(body()) end, on_error)
	-- First of all: the game writes even `type` in Lua, so past the limit it would fail here too.
	debug.sethook()
	if type(hook) == "function" then debug.sethook(hook, mask, count) end
	if jit_was_on then jit.on() end

	if outcome.timed_out then
		outcome.error = string.format("stopped at the time limit of %g s", seconds)
	elseif ok then
		outcome.values = result
	else
		outcome.error, outcome.stack = result, outcome.stack or {}
	end
	return outcome
end

return guard
