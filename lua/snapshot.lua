-- Frame times, memory and entities of one realm.
local agent = ...
local wire = agent.import("core/wire")

if MENU_DLL then return end

agent.task("perf_snapshot", function(args, request)
	-- The frame in which a request arrives has begun already.
	request:frames(1)
	local times, allocated, started = {}, 0, agent.now()
	local last, memory = started, collectgarbage("count")
	repeat
		request:frames(1)
		local now, used = agent.now(), collectgarbage("count")
		times[#times + 1], allocated = now - last, allocated + math.max(used - memory, 0)
		last, memory = now, used
	until last - started >= args.seconds

	local classes = {}
	for _, entity in ipairs(ents.GetAll()) do
		local class = entity:GetClass()
		classes[class] = (classes[class] or 0) + 1
	end
	return {
		frame_seconds = times,
		memory_kb = memory,
		allocated_kb = allocated,
		classes = wire.map(classes),
		players = player.GetCount(),
		tick_seconds = engine.TickInterval(),
		edicts = SERVER and ents.GetEdictCount and ents.GetEdictCount() or nil,
		physics_seconds = physenv and physenv.GetLastSimulationTime and physenv.GetLastSimulationTime() or nil,
	}
end)
