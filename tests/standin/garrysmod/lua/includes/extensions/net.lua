local HEADER_BITS, ENTITY_BITS = 16, 13
TYPE_COLOR = 255
net.Receivers = {}

function net.Receive(name, action)
    net.Receivers[name:lower()] = action
end

function net.Incoming(bits, player)
    local name = util.NetworkIDToString(net.ReadHeader())
    local action = name and net.Receivers[name:lower()]
    if action then
        action(bits - HEADER_BITS, player)
    end
end

net.WriteBool = net.WriteBit

function net.ReadBool()
    return net.ReadBit() == 1
end

function net.WriteEntity(entity)
    net.WriteUInt(IsValid(entity) and entity:EntIndex() or 0, ENTITY_BITS)
end

function net.ReadEntity()
    return Entity(net.ReadUInt(ENTITY_BITS))
end

function net.WriteColor(colour)
    for _, channel in ipairs({ "r", "g", "b", "a" }) do
        net.WriteUInt(colour[channel], 8)
    end
end

function net.ReadColor()
    return Color(net.ReadUInt(8), net.ReadUInt(8), net.ReadUInt(8), net.ReadUInt(8))
end

local SUFFIXES = {
    [TYPE_ANGLE] = "Angle",
    [TYPE_BOOL] = "Bool",
    [TYPE_COLOR] = "Color",
    [TYPE_ENTITY] = "Entity",
    [TYPE_NUMBER] = "Double",
    [TYPE_STRING] = "String",
    [TYPE_TABLE] = "Table",
    [TYPE_VECTOR] = "Vector",
}

function net.WriteType(value)
    local id = IsColor(value) and TYPE_COLOR or TypeID(value)
    net.WriteUInt(id, 8)
    if value ~= nil then
        net["Write" .. (SUFFIXES[id] or error("net.WriteType: Couldn't write " .. type(value)))](value)
    end
end

function net.ReadType(id)
    local suffix = SUFFIXES[id or net.ReadUInt(8)]
    return suffix and net["Read" .. suffix]()
end

function net.WriteTable(source)
    for key, value in pairs(source) do
        net.WriteType(key)
        net.WriteType(value)
    end
    net.WriteType(nil)
end

function net.ReadTable()
    local result, key = {}, net.ReadType()
    while key ~= nil do
        result[key] = net.ReadType()
        key = net.ReadType()
    end
    return result
end
