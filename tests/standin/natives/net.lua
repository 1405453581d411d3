-- Net messages: streams of bits, kept as text of 0 and 1, which arrive in the next frame.
local native = use("native")
local output = use("output")
local players = use("players")
local vectors = use("vector")

local HEADER_BITS, MAX_BYTES = 16, 65533
local net, writing, reading = {}, nil, { bits = "", at = 0 }
G.net = net

function G.util.NetworkStringToID(name)
    return engine("network.id", native.check(name, "string", 1))
end

function G.util.NetworkIDToString(id)
    return engine("network.name", native.check(id, "number", 1))
end

function net.WriteUInt(value, size)
    value, size = native.check(value, "number", 1), native.check(size, "number", 2)
    if writing then
        for index = 0, size - 1 do
            writing[#writing + 1] = math.floor(value / 2 ^ index) % 2
        end
    end
end
net.WriteInt = net.WriteUInt

-- Past the end of the message, every bit is zero.
function net.ReadUInt(size)
    local bits = reading.bits:sub(reading.at + 1, reading.at + native.check(size, "number", 1))
    reading.at = reading.at + #bits
    return tonumber("0" .. bits:reverse(), 2)
end

function net.ReadInt(size)
    local value = net.ReadUInt(size)
    return value >= 2 ^ (size - 1) and value - 2 ^ size or value
end

function net.WriteBit(value)
    net.WriteUInt(value and 1 or 0, 1)
end

function net.ReadBit()
    return net.ReadUInt(1)
end

function net.ReadHeader()
    return net.ReadUInt(HEADER_BITS)
end

function net.WriteData(data, length)
    for index = 1, length or #native.check(data, "string", 1) do
        net.WriteUInt(data:byte(index) or 0, 8)
    end
end

function net.ReadData(length)
    local bytes = {}
    for index = 1, length do
        bytes[index] = string.char(net.ReadUInt(8))
    end
    return table.concat(bytes)
end

function net.WriteString(text)
    net.WriteData(native.check(text, "string", 1):match("^%Z*") .. "\0")
end

function net.ReadString()
    local bytes = {}
    repeat
        bytes[#bytes + 1] = net.ReadData(1)
    until bytes[#bytes] == "\0"
    return table.concat(bytes, "", 1, #bytes - 1)
end

for name, size in pairs({ Float = 4, Double = 8 }) do
    net["Write" .. name] = function(number)
        net.WriteData(host.pack(native.check(number, "number", 1), size))
    end
    net["Read" .. name] = function()
        return host.unpack(net.ReadData(size))
    end
end

for name, create in pairs({ Vector = vectors.vector, Angle = vectors.angle }) do
    net["Write" .. name] = function(value)
        for index = 1, 3 do
            net.WriteFloat(native.check(value, name, 1)[index])
        end
    end
    net["Read" .. name] = function()
        return create(net.ReadFloat(), net.ReadFloat(), net.ReadFloat())
    end
end

function net.Start(name)
    local id = G.util.NetworkStringToID(name)
    if id == 0 then
        native.raise("Calling net.Start with unpooled message name! (" .. name .. ")")
    elseif writing then
        output.warn("Warning! A net message is already started! Discarding in favor of " .. name .. "\n")
    end
    writing = {}
    net.WriteUInt(id, HEADER_BITS)
    return true
end

function net.Abort()
    writing = nil
end

function net.BytesWritten()
    if writing then
        return math.ceil(#writing / 8), #writing
    end
end

function net.BytesLeft()
    local bits = #reading.bits - reading.at
    return math.ceil(bits / 8), bits
end

local function send(receiver)
    local message = writing or native.raise("Tried to send a net message that was not started")
    writing = nil
    if #message - HEADER_BITS > MAX_BYTES * 8 then
        native.raise("Trying to send an overflowed net message!")
    elseif receiver then
        engine("session.post", receiver, "net_message", table.concat(message))
    end
end

function events.net_message(bits)
    reading = { bits = bits, at = 0 }
    output.call_library("net", "Incoming", #bits, SERVER and players.host_player() or nil)
    reading = { bits = "", at = 0 }
end

if CLIENT then
    function net.SendToServer()
        send("server")
    end
    return
end

function G.util.AddNetworkString(name)
    return engine("network.add", native.check(name, "string", 1))
end

local function names_host(recipients)
    for _, recipient in pairs(type(recipients) == "table" and recipients or { recipients }) do
        if recipient == players.host_player() then
            return true
        end
    end
    return false
end

function net.Send(recipients)
    send(names_host(recipients) and "client")
end

function net.SendOmit(recipients)
    send(not names_host(recipients) and "client")
end

function net.Broadcast()
    send("client")
end
