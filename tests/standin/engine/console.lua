-- The command buffer: how text becomes commands, and who runs each.
local convars = require("convars")
local host = require("host")
local realms = require("realms")

local MAX_BYTES, MAX_TOKENS = 512, 64
local MESSAGE, WARNING = 0, 1
local GREY, RED = { 200, 200, 200, 255 }, { 255, 90, 90, 255 }

local function set_of(words)
    local set = {}
    for word in words:gmatch("%S+") do
        set[word] = true
    end
    return set
end

local BLOCKED = set_of([[
    alias askconnect_accept bind bindtoggle buildcubemaps clear echo exit quit unbindall _restart]])
local BLOCKED_IN_GAME = set_of([[
    connect exec lua_openscript lua_openscript_cl lua_run lua_run_cl rcon_password]])

local console = { builtin = {}, aliases = {} }
local buffer, lua_commands = {}, { client = {}, server = {}, menu = {} }

function console.print(text)
    host.spew(MESSAGE, GREY, text)
end

function console.warn(text)
    host.spew(WARNING, RED, text)
end

-- A line ends at a line break, or at a semicolon outside quotes. `//` hides the rest of the line.
function console.split(text)
    local commands = {}
    for line in text:gmatch("[^\r\n]+") do
        local start, finish, quoted = 1, #line, false
        for at, byte in line:gmatch('()([";/])') do
            if byte == '"' then
                quoted = not quoted
            elseif not quoted and byte == ";" then
                commands[#commands + 1], start = line:sub(start, at - 1), at + 1
            elseif not quoted and line:sub(at, at + 1) == "//" then
                finish = at - 1
                break
            end
        end
        commands[#commands + 1] = line:sub(start, finish)
    end
    return commands
end

-- Returns the tokens, and the text after the first one. There are no escapes.
function console.tokenize(command)
    local tokens, rest, at = {}, "", command:find("%S")
    while at do
        if #tokens == 1 then
            rest = command:sub(at):match("^(.-)%s*$")
        end
        local token, after = command:match('^"([^"]*)"?()', at)
        if not token then
            token, after = command:match("^([{}()':])()", at)
        end
        if not token then
            token, after = command:match("^([^%s\"{}()':]+)()", at)
        end
        tokens[#tokens + 1], at = token, command:find("%S", after)
    end
    return tokens, rest
end

-- `source` is the realm whose player issued the text, if any.
function console.add(text, source)
    for _, command in ipairs(console.split(text)) do
        buffer[#buffer + 1] = { command, source }
    end
end

function console.add_terminated(text, source)
    if text:find("[\n;]$") then
        console.add(text, source)
    else
        console.warn("Error, bad server command " .. text .. "\n")
    end
end

function console.is_blocked(realm, text)
    for _, command in ipairs(console.split(text)) do
        local name = (console.tokenize(command)[1] or ""):lower()
        if BLOCKED[name] or realm ~= "menu" and BLOCKED_IN_GAME[name] then
            return true, name
        end
    end
    return false
end

function console.register(realm, name)
    lua_commands[realm][name:lower()] = true
end

function console.command_names()
    local names = {}
    for _, commands in ipairs({ console.builtin, lua_commands.menu, lua_commands.client, lua_commands.server }) do
        for name in pairs(commands) do
            names[name] = true
        end
    end
    return names
end

function console.forget(realm)
    lua_commands[realm] = {}
end

local function run_convar(convar, tokens, rest)
    if #tokens > 0 then
        local refusal = convars.set_from_console(convar.name, #tokens == 1 and tokens[1] or rest)
        if refusal then
            console.print(refusal .. "\n")
        end
    else
        local text = '"%s" = "%s" ( def. "%s" )\n - %s\n'
        console.print(text:format(convar.name, convar.value, convar.default, convar.help))
    end
end

local function run(command, source)
    if #command >= MAX_BYTES then
        return console.warn("WARNING: Command too long... ignoring!\n")
    end
    local tokens, rest = console.tokenize(command)
    if #tokens > MAX_TOKENS then
        console.warn("CCommand::Tokenize: Encountered command which overflows the argument buffer.. Clamped!\n")
        tokens = { unpack(tokens, 1, MAX_TOKENS) }
    end
    local typed = table.remove(tokens, 1)
    if not typed then
        return
    end
    local name = typed:lower()
    if console.aliases[name] then
        return console.add(console.aliases[name], source)
    elseif console.builtin[name] then
        return console.builtin[name](tokens, rest)
    elseif convars.get(name) then
        return run_convar(convars.get(name), tokens, rest)
    end
    for _, realm in ipairs({ "menu", "client", "server" }) do
        if lua_commands[realm][name] then
            return realms.send(realm, "concommand", typed, tokens, rest, source ~= "server")
        end
    end
    console.print("Unknown command: " .. typed .. "\n")
end

-- Commands that these commands queue wait for the next frame.
function console.execute()
    local due = buffer
    buffer = {}
    for _, entry in ipairs(due) do
        run(entry[1], entry[2])
    end
end

function console.is_empty()
    return buffer[1] == nil
end

return console
