-- The `util` library: JSON, Base64 and checksums.
local json = use("../engine/json")
local native = use("native")
local vectors = use("vector")

local MAX_JSON_KEYS = 15000
local BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local util = {}
G.util = util

-- Vectors and angles become text. Other userdata, functions and cycles are left out.
local function to_text(value)
    if host.type(value) == "Vector" then
        return string.format("[%g %g %g]", vectors.xyz(value))
    elseif host.type(value) == "Angle" then
        return string.format("{%g %g %g}", vectors.pyr(value))
    end
end

function util.TableToJSON(value, pretty)
    return json.encode(native.plain(native.check(value, "table", 1), to_text), pretty and "\n" or nil)
end

function util.JSONToTable(text, ignore_limits, keep_keys)
    local keys = 0
    local function revive(value)
        if type(value) == "string" then
            local opener, numbers = value:match("^([[{])([%d.e-]+ [%d.e-]+ [%d.e-]+)[]}]$")
            return opener and (opener == "[" and vectors.vector or vectors.angle)(numbers) or value
        elseif type(value) ~= "table" then
            return value
        end
        local revived = {}
        for key, member in pairs(value) do
            keys = keys + 1
            revived[not keep_keys and tonumber(key) or key] = revive(member)
        end
        return revived
    end
    local parsed, value = pcall(json.decode, native.check(text, "string", 1))
    value = parsed and type(value) == "table" and revive(value) or nil
    return (ignore_limits or keys <= MAX_JSON_KEYS) and value or nil
end

function util.Base64Encode(data, inline)
    local text = native.check(data, "string", 1):gsub("..?.?", function(group)
        local a, b, c = group:byte(1, 3)
        local bits, digits = a * 65536 + (b or 0) * 256 + (c or 0), ""
        for index = 0, #group do
            local digit = bit.band(bit.rshift(bits, 18 - 6 * index), 63) + 1
            digits = digits .. BASE64:sub(digit, digit)
        end
        return digits .. string.rep("=", 3 - #group)
    end)
    return inline and text or (text:gsub(string.rep(".", 76), "%0\n"))
end

function util.Base64Decode(text)
    return (native.check(text, "string", 1):gsub("[^%w+/]", ""):gsub("..?.?.?", function(group)
        local bits = 0
        for index = 1, 4 do
            bits = bits * 64 + BASE64:find(group:sub(index, index), 1, true) - 1
        end
        local bytes = string.char(bit.rshift(bits, 16), bit.band(bit.rshift(bits, 8), 255), bit.band(bits, 255))
        return bytes:sub(1, #group - 1)
    end))
end

if not MENU then
    function util.CRC(data)
        data = native.check(data, "string", 1)
        local sum = -1
        for index = 1, #data do
            sum = bit.bxor(sum, data:byte(index))
            for _ = 1, 8 do
                sum = bit.bxor(bit.rshift(sum, 1), bit.band(-bit.band(sum, 1), 0xEDB88320))
            end
        end
        return tostring(bit.bnot(sum) % 2 ^ 32)
    end
end
