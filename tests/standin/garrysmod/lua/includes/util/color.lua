-- A colour is a table with a metatable, not userdata.
local COLOR = {}
COLOR.__index = COLOR
RegisterMetaTable("Color", COLOR)

local function channel(value)
    return math.min(tonumber(value), 255)
end

function Color(r, g, b, a)
    return setmetatable({ r = channel(r), g = channel(g), b = channel(b), a = channel(a or 255) }, COLOR)
end

function IsColor(value)
    return getmetatable(value) == COLOR
end

function COLOR:__tostring()
    return string.format("%d %d %d %d", self.r, self.g, self.b, self.a)
end

function COLOR:__eq(other)
    return tostring(self) == tostring(other)
end

color_white, color_black = Color(255, 255, 255), Color(0, 0, 0)
