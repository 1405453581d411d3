-- Reads the game's virtual file system. toolgun has checked the paths.
local agent = ...
local wire = agent.import("core/wire")

local function stat(path, search_path)
	if file.IsDir(path, search_path) then return { kind = "folder" } end
	if not file.Exists(path, search_path) then return { kind = "missing" } end
	return { kind = "file", size = file.Size(path, search_path) }
end

agent.handle("file_stat", function(args)
	local answers = {}
	for i, path in ipairs(args.paths) do answers[i] = stat(path, args.search_path) end
	return answers
end)

agent.handle("file_list", function(args)
	local files, folders = file.Find(args.pattern, args.search_path)
	return { files = files or {}, folders = folders or {} }
end)

agent.handle("file_read", function(args)
	local found = stat(args.path, args.search_path)
	if found.kind == "file" and found.size <= args.most then
		local content = file.Read(args.path, args.search_path)
		found.content = content and wire.bytes(content)
	end
	return found
end)
