-- Tool packages. toolgun holds the consents, and sends back the very content that the user allowed.
local agent = ...
local exec = agent.import("exec")
local guard = agent.import("core/guard")
local wire = agent.import("core/wire")

-- A client cannot read the files that a server sent it, only compile them.
local function compiled(path)
	local ok, chunk = pcall(CompileFile, path)
	if ok and type(chunk) == "function" then return chunk, string.dump(chunk) end
end

local function read(path, most)
	local size = file.Size(path, "LUA") or -1
	if size > most then return { path = path, size = size } end
	local source = file.Read(path, "LUA")
	local content = source or select(2, compiled(path))
	return { path = path, size = #(content or ""), content = content and wire.bytes(content), compiled = not source }
end

agent.handle("package_files", function(args)
	local files = {}
	for _, folder in ipairs(args.folders) do
		for _, name in ipairs(file.Find(folder .. "/*.lua", "LUA") or {}) do
			if #files <= args.count then files[#files + 1] = read(folder .. "/" .. name, args.bytes) end
		end
	end
	return { address = game.GetIPAddress(), files = files }
end)

local function chunk_of(args)
	if args.compiled then
		local chunk, content = compiled(args.path)
		if content ~= args.content then agent.fail("forbidden", args.path .. " has changed since it was allowed.") end
		return chunk
	end
	local source = string.gsub(args.content, "DEFINE_BASECLASS", "local BaseClass = baseclass.Get")
	local chunk, problem = agent.compile(source, "@lua/" .. args.path)
	return chunk or agent.fail("lua_syntax_error", problem)
end

local function definition_of(chunk)
	local definition = chunk()
	if type(definition) ~= "table" or type(definition.tools) ~= "table" then
		error("the file must return a table that has `tools`", 0)
	end
	return definition
end

local function manifest_of(definition)
	local tools = {}
	for i, tool in ipairs(definition.tools) do
		if type(tool) ~= "table" or type(tool.run) ~= "function" then error("tools[" .. i .. "] has no `run`", 0) end
		tools[i] = wire.map({
			name = tool.name, description = tool.description, inputSchema = tool.inputSchema, realm = tool.realm,
		})
	end
	return { description = definition.description, server = definition.server, tools = tools }
end

agent.handle("package_manifest", function(args)
	local chunk = chunk_of(args)
	local ran = guard.run(function()
		return wire.bytes(wire.encode(manifest_of(definition_of(chunk))))
	end, args.seconds)
	if ran.values then return ran.values[1] end
	agent.fail(ran.timed_out and "budget_exceeded" or "lua_error", tostring(ran.error))
end)

agent.handle("package_call", function(args)
	local chunk = chunk_of(args)
	return exec.run(function()
		for _, tool in ipairs(definition_of(chunk).tools) do
			if tool.name == args.tool then
				return select(1, tool.run(args.json and util.JSONToTable(args.json) or args.arguments))
			end
		end
		error("the package has no such tool in the " .. agent.realm .. " realm", 0)
	end, args)
end)
