-- Constants, and the functions that tell types apart.
local native = use("native")

G.SERVER, G.CLIENT = SERVER, not SERVER
G[SERVER and "GAME_DLL" or CLIENT and "CLIENT_DLL" or "MENU_DLL"] = true
G.BRANCH, G.VERSION, G.VERSIONSTR = "standin", 1, "stand-in"

G.type = host.type
G.math.mod, G.string.gfind = math.fmod, string.gmatch

local TESTS = {
    isangle = "Angle",
    isbool = "boolean",
    isfunction = "function",
    ismatrix = "VMatrix",
    isnumber = "number",
    ispanel = "Panel",
    isstring = "string",
    istable = "table",
    isvector = "Vector",
}
for name, kind in pairs(TESTS) do
    G[name] = function(value)
        return host.type(value) == kind
    end
end

local TYPE_IDS = {
    ["nil"] = 0,
    boolean = 1,
    number = 3,
    string = 4,
    table = 5,
    ["function"] = 6,
    userdata = 7,
    thread = 8,
}

local function type_id(value)
    local meta = type(value) == "userdata" and debug.getmetatable(value)
    return meta and meta.MetaID or TYPE_IDS[type(value)]
end

function G.isentity(value)
    return type_id(value) == 9
end

if not MENU then
    G.TypeID = type_id
    for name, id in pairs(TYPE_IDS) do
        G["TYPE_" .. (name == "boolean" and "BOOL" or name:upper())] = id
    end
    G.TYPE_ENTITY, G.TYPE_VECTOR, G.TYPE_ANGLE, G.TYPE_CONVAR, G.TYPE_FILE = 9, 10, 11, 27, 34
    G.TYPE_MATRIX, G.MAX_EDICT_BITS = 29, 13
end

function G.FindMetaTable(name)
    return native.metatables[name]
end

function G.RegisterMetaTable(name, meta)
    meta.MetaName = name
    native.metatables[name] = native.metatables[name] or meta
end

function G.debug.getregistry()
    return {}
end
