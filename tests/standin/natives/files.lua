-- The `file` library. Only data/ can be written, and only with the game's list of extensions.
local native = use("native")

local WRITABLE = " txt dat json xml csv dem vcd gma mdl phy vvd vtx ani vtf vmt png jpg jpeg mp3 wav ogg "
local LUA_PATH = SERVER and "lsv" or CLIENT and "lcl" or "LuaMenu"

local file = {}
G.file = file

local function path_id(id)
    return native.check(id, "string", 2):upper() == "LUA" and LUA_PATH or id
end

local function stat(path, id)
    return select(2, engine("files.locate", native.check(path, "string", 1), path_id(id)))
end

local function is_writable(path)
    local extension = path:lower():match("%.(%w+)$")
    return extension ~= nil and WRITABLE:find(" " .. extension .. " ", 1, true) ~= nil and not path:find('[":]')
end

function file.Exists(path, id)
    return stat(path, id) ~= nil
end

function file.IsDir(path, id)
    return stat(path, id) == "folder"
end

function file.Size(path, id)
    local _, size = stat(path, id)
    return size or -1
end

function file.Time(path, id)
    local _, _, time = stat(path, id)
    return time or 0
end

function file.Find(wildcard, id)
    return engine("files.find", native.check(wildcard, "string", 1), path_id(id))
end

function file.CreateDir(path)
    engine("files.make_folder", native.check(path, "string", 1))
end

function file.Delete(path)
    return engine("files.delete", native.check(path, "string", 1))
end

function file.Rename(from, to)
    return is_writable(to) and engine("files.rename", from, to)
end

local File, new_file, handles = native.class("File", 34)

function file.Open(path, mode, id)
    path, id = native.check(path, "string", 1), path_id(id)
    if mode:find("^r") then
        local content = engine("files.read", path, id)
        return content and new_file({ path = path, content = content, at = 0 })
    elseif id:upper() == "DATA" and is_writable(path) and engine("files.write", path, "", mode:sub(1, 1) .. "b") then
        return new_file({ path = path, content = "", at = 0, writing = true })
    end
end

function File:Read(length)
    local handle = handles[self]
    local text = handle.content:sub(handle.at + 1, length and handle.at + length)
    handle.at = handle.at + #text
    return text ~= "" and text or nil
end

function File:ReadLine()
    local handle = handles[self]
    return self:Read(#handle.content:match("[^\n]*\n?", handle.at + 1))
end

function File:Write(text)
    if handles[self].writing then
        engine("files.write", handles[self].path, native.check(text, "string", 1), "ab")
    end
end

function File:Size()
    return handles[self].writing and file.Size(handles[self].path, "DATA") or #handles[self].content
end

function File:Tell()
    return handles[self].at
end

function File:Seek(position)
    handles[self].at = math.min(math.max(position, 0), self:Size())
end

function File:Skip(amount)
    self:Seek(self:Tell() + amount)
end

function File:EndOfFile()
    return self:Tell() >= self:Size()
end

function File.Flush() end

function File:Close()
    handles[self] = { content = "", at = 0 }
end

function File:__tostring()
    return "File [" .. (handles[self].path or "NULL") .. "]"
end
