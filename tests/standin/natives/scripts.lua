-- Compiling and running Lua: include, AddCSLuaFile, require and their kin.
local native = use("native")
local output = use("output")

local scripts, running, required = {}, {}, {}

local function compile(code, name)
    return load(code, "@" .. name, "t")
end

local function compile_file(path)
    local code, name = engine("files.script", realm, path)
    if code and code ~= "" then
        local chunk, message = compile(string.gsub(code, "DEFINE_BASECLASS", "local BaseClass = baseclass.Get"), name)
        if not chunk then
            output.report(message, {})
        end
        return true, chunk
    end
    return false
end

local function current_path()
    if running[1] then
        return running[#running]
    end
    local _, caller = native.caller()
    local name = caller and caller.source:gsub("^@", ""):gsub("^addons/[^/]+/", "") or ""
    return name:match("^lua/(.+)") or name:match("^gamemodes/[^/]+/entities/(.+)") or name:match("^gamemodes/(.+)")
end

function scripts.exists(path)
    return engine("files.script", realm, path) ~= nil
end

local function resolve(path)
    local beside = (current_path() or ""):match("^(.-)[^/]*$") .. path
    return engine("files.normalize", scripts.exists(beside) and beside or path) or path
end

local function leave(_, ...)
    running[#running] = nil
    return ...
end

-- Runs a file by its path from the Lua root. An error in it is reported, and the caller goes on.
function scripts.run(path)
    local found, chunk = compile_file(path)
    if not found then
        output.report("Couldn't include file '" .. path .. "' - File not found or is empty")
    elseif chunk then
        running[#running + 1] = path
        return leave(output.protect(chunk))
    end
end

function G.include(path)
    return scripts.run(resolve(native.check(path, "string", 1)))
end

function G.RunString(code, name, handle_error)
    local chunk, message = compile(native.check(code, "string", 1), name or "RunString")
    if handle_error == false then
        if not chunk then
            return message
        end
        local succeeded, failure = pcall(chunk)
        return not succeeded and tostring(failure) or nil
    elseif chunk then
        output.protect(chunk)
    else
        output.report(message)
    end
end
G.RunStringEx = G.RunString

if not MENU then
    function G.AddCSLuaFile(path)
        if SERVER then
            path = path and resolve(path) or current_path() or ""
            if path:find("%s") or not engine("files.send", path) then
                output.report("AddCSLuaFile: Couldn't find '" .. path .. "'")
            end
        end
    end

    function G.CompileString(code, name, handle_error)
        local chunk, message = compile(native.check(code, "string", 1), native.check(name, "string", 2))
        if chunk or handle_error == false then
            return chunk or message
        end
        output.report(message)
    end

    function G.CompileFile(path)
        return (select(2, compile_file(native.check(path, "string", 1))))
    end
end

local function binary_path(name)
    local suffix = (jit.os == "Windows" and "win" or "linux") .. (jit.arch == "x64" and "64" or "32")
    local file = string.format("%s_%s_%s.dll", CLIENT and "gmcl" or "gmsv", name, suffix)
    local path = "garrysmod/lua/bin/" .. file
    return not name:find("[/\\]") and host.stat(path) and path
end

-- The failure is printed even when the caller catches it.
local function refuse(name, reason)
    output.warn("Couldn't load module '" .. name .. "' (" .. reason .. ")\n")
    native.raise("Module not found!")
end

function G.require(name)
    name = native.check(name, "string", 1)
    if required[name] then
        return
    end
    local binary, script = binary_path(name), "includes/modules/" .. name .. ".lua"
    if binary then
        local open, reason = host.load_module(binary)
        required[name] = open or refuse(name, reason)
        open()
    else
        required[name] = scripts.exists(script) or refuse(name, "File not found")
        scripts.run(script)
    end
end

function events.lua_run(code)
    G.Msg("> " .. code .. "...\n")
    G.RunString(code, SERVER and "lua_run" or "LuaCmd")
end

function events.lua_openscript(path)
    scripts.run(path)
end

return scripts
