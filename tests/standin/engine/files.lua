-- The virtual file system. Paths on disk are relative to the game's root, the working directory.
local host = require("host")

local MOD = "garrysmod/"
local files = {}
local addons, gamemodes, sent = {}, {}, {}

function files.read_disk(path)
    local file = io.open(path, "rb")
    if file then
        local content = file:read("*a")
        file:close()
        return content
    end
end

local function sorted_list(folder)
    local names = host.list(folder)
    table.sort(names)
    return names
end

-- Resolves `.` and `..`. Returns nil for a path that leaves its root.
function files.normalize(path)
    local parts = {}
    for part in path:gmatch("[^/\\]+") do
        if part == ".." then
            if not table.remove(parts) then
                return nil
            end
        elseif part ~= "." then
            parts[#parts + 1] = part
        end
    end
    return table.concat(parts, "/")
end

local function content_roots()
    local roots = { unpack(addons) }
    roots[#roots + 1] = MOD
    return roots
end

local function lua_roots()
    local roots = {}
    for _, root in ipairs(content_roots()) do
        roots[#roots + 1] = root .. "lua/"
        roots[#roots + 1] = root .. "gamemodes/"
        for _, gamemode in ipairs(gamemodes) do
            roots[#roots + 1] = root .. "gamemodes/" .. gamemode .. "/entities/"
        end
    end
    return roots
end

local FIXED_ROOTS = {
    base_path = { "./" },
    data = { MOD .. "data/" },
    luamenu = { MOD .. "lua/" },
    mod = { MOD },
}

local function roots_of(id)
    id = id:lower()
    if id == "lsv" or id == "lcl" then
        return lua_roots()
    elseif id == "game" then
        return content_roots()
    elseif id == "thirdparty" then
        return addons
    end
    return FIXED_ROOTS[id] or {}
end

-- Returns the path on disk, then what host.stat says. Upper case is tolerated in the argument
-- alone: as on Linux, an addon's files with upper case in their names are never found.
function files.locate(path, id)
    path = files.normalize(path)
    for _, root in ipairs(path and roots_of(id) or {}) do
        local is_addon = root:find(MOD .. "addons/", 1, true)
        for _, candidate in ipairs({ path:lower(), not is_addon and path or nil }) do
            local on_disk = (root .. candidate):gsub("/$", "")
            if host.stat(on_disk) then
                return on_disk, host.stat(on_disk)
            end
        end
    end
end

function files.read(path, id)
    local on_disk, kind = files.locate(path, id)
    if kind == "file" and not on_disk:find("cfg/config%.cfg$") then
        return files.read_disk(on_disk), on_disk:sub(#MOD + 1)
    end
end

-- Returns the names of the files and of the folders that match `folder/wild*card`, sorted.
function files.find(wildcard, id)
    local folder, name = (files.normalize(wildcard) or ""):match("^(.-)([^/]*)$")
    local pattern = "^" .. name:lower():gsub("%p", "%%%0"):gsub("%%%*", ".*") .. "$"
    local found, seen = { file = {}, folder = {} }, {}
    for _, root in ipairs(roots_of(id)) do
        for _, entry in ipairs(host.list(root .. folder)) do
            local _, kind = files.locate(folder .. entry, id)
            if kind and not seen[entry] and entry:lower():find(pattern) then
                seen[entry] = true
                table.insert(found[kind], entry)
            end
        end
    end
    table.sort(found.file)
    table.sort(found.folder)
    return found.file, found.folder
end

local function in_data(path)
    path = files.normalize(path:lower())
    return path and path ~= "" and MOD .. "data/" .. path or nil
end

function files.write(path, content, mode)
    local file = in_data(path) and io.open(in_data(path), mode)
    if file then
        file:write(content)
        file:close()
    end
    return file ~= nil
end

function files.make_folder(path)
    local on_disk = (in_data(path) or "") .. "/"
    for after in on_disk:gmatch("()/") do
        host.mkdir(on_disk:sub(1, after - 1))
    end
end

function files.delete(path)
    return in_data(path) ~= nil and os.remove(in_data(path)) == true
end

function files.rename(from, to)
    return in_data(from) ~= nil and in_data(to) ~= nil and os.rename(in_data(from), in_data(to)) == true
end

-- Keeps the file's present text for the client. Returns whether there is such a file.
function files.send(path)
    local content, name = files.read(path, "lsv")
    if content then
        sent[files.normalize(path):lower()] = { content, name }
    end
    return content ~= nil
end

local function is_stock(name)
    return name:find("^lua/includes/") or name:find("^gamemodes/base/") or name:find("^gamemodes/sandbox/")
end

-- A script's text and chunk name. The client has the game's own files, and those that were sent.
function files.script(realm, path)
    if realm ~= "client" then
        return files.read(path, realm == "menu" and "LuaMenu" or "lsv")
    end
    local copy = sent[(files.normalize(path) or ""):lower()]
    if copy then
        return copy[1], copy[2]
    end
    local content, name = files.read(path, "lcl")
    if content and is_stock(name) then
        return content, name
    end
end

function files.gamemode_info(name)
    local text = files.read("gamemodes/" .. name .. "/" .. name .. ".txt", "GAME")
    return text and { name = name, title = text:match('"title"%s*"(.-)"'), base = text:match('"base"%s*"(.-)"') }
end

function files.start_map(gamemode)
    gamemodes, sent = {}, {}
    local info = files.gamemode_info(gamemode)
    while info and not gamemodes[info.name] do
        gamemodes[#gamemodes + 1], gamemodes[info.name] = info.name, true
        info = files.gamemode_info(info.base or "base")
    end
end

for _, name in ipairs(sorted_list(MOD .. "addons")) do
    if name == name:lower() and host.stat(MOD .. "addons/" .. name) == "folder" then
        addons[#addons + 1] = MOD .. "addons/" .. name .. "/"
    end
end

return files
