-- Handlers that only the tests send.
local agent, native = ...
local wire = agent.import("core/wire")

agent.handle("echo", function(args) return args.value end)
agent.handle("echo_bytes", function(args) return wire.bytes(args.value) end)
agent.handle("refuse", function() agent.fail("not_found", "No such thing.") end)
agent.handle("break", function() error("a fault in a handler") end)
agent.handle("huge", function() return wire.bytes(string.rep("x", 33 * 2 ^ 20)) end)

-- An addon can get the same table with debug.getupvalue.
agent.handle("leak", function() STOLEN = native end)

agent.handle("mark_on_close", function(args)
	agent.on_close(function() _G[args.name] = true end)
end)

agent.task("hold", function(_, request)
	request:finally(function() RELEASED = (RELEASED or 0) + 1 end)
	request:progress("begun")
	return request:wait(function() return ANSWER end)
end)

agent.task("count", function(args, request)
	for i = 1, args.to do
		request:progress(i)
		request:frames(1)
	end
	return "done"
end)

agent.handle("background", function()
	agent.spawn(function(request)
		request:sleep(0.01)
		agent.record("report", { channel = "test" })
	end)
end)
