-- JSON for the control channel and for `util`. Strings are bytes, and pass unchanged.
local byte, char, concat, find, format = string.byte, string.char, table.concat, string.find, string.format
local gsub, match, sub = string.gsub, string.match, string.sub

local json = {}
local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
local ESCAPED = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }
local WORDS = { ["true"] = true, ["false"] = false }

local function quote(text)
    return '"' .. gsub(text, '[%c"\\]', function(special)
        return ESCAPED[special] or format("\\u%04x", byte(special))
    end) .. '"'
end

local function encode_number(number)
    if number ~= number then
        return "NaN"
    elseif math.abs(number) == math.huge then
        return number > 0 and "Infinity" or "-Infinity"
    end
    local short = format("%.14g", number)
    return tonumber(short) == number and short or format("%.17g", number)
end

local function is_sequence(value)
    local count = 0
    for _ in next, value do
        count = count + 1
        if rawget(value, count) == nil then
            return false
        end
    end
    return true
end

-- With `indent`, which starts as "\n", each member gets a line.
function json.encode(value, indent)
    if type(value) == "string" then
        return quote(value)
    elseif type(value) == "number" then
        return encode_number(value)
    elseif type(value) == "boolean" then
        return tostring(value)
    elseif type(value) ~= "table" then
        return "null"
    end
    local inner, members, sequence = indent and indent .. "\t", {}, is_sequence(value)
    for key, member in (sequence and ipairs or pairs)(value) do
        local label = sequence and "" or quote(tostring(key)) .. (indent and ": " or ":")
        members[#members + 1] = (inner or "") .. label .. json.encode(member, inner)
    end
    local body = concat(members, ",") .. (members[1] and indent or "")
    return sequence and "[" .. body .. "]" or "{" .. body .. "}"
end

function json.utf8(code)
    if code < 0x80 then
        return char(code)
    end
    local tail, room = "", 0x40
    repeat
        tail, code, room = char(0x80 + code % 64) .. tail, math.floor(code / 64), room / 2
    until code < room
    return char(256 - 2 * room + code) .. tail
end

local function decode_string(text, at)
    local parts = {}
    while true do
        local plain, special, after = match(text, '^([^"\\]*)(["\\])()', at)
        parts[#parts + 1] = assert(plain, "unfinished string")
        if special == '"' then
            return concat(parts), after
        end
        local high, low = match(text, "^u([dD][89abAB]%x%x)\\u(%x%x%x%x)", after)
        local single = match(text, "^u(%x%x%x%x)", after)
        if high then
            local code = 0x10000 + (tonumber(high, 16) - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00
            parts[#parts + 1], at = json.utf8(code), after + 11
        elseif single then
            parts[#parts + 1], at = json.utf8(tonumber(single, 16)), after + 5
        else
            parts[#parts + 1], at = assert(ESCAPES[sub(text, after, after)], "bad escape"), after + 1
        end
    end
end

local decode_value

local function decode_members(text, at, closer)
    local result, count = {}, 0
    local separator, after = match(text, "^%s*(%" .. closer .. ")()", at)
    while separator ~= closer do
        count = count + 1
        local key = count
        if closer == "}" then
            key, at = decode_string(text, assert(match(text, '^%s*"()', at), "key expected"))
            at = assert(match(text, "^%s*:()", at), "colon expected")
        end
        result[key], at = decode_value(text, at)
        separator, after = match(text, "^%s*([,%" .. closer .. "])()", at)
        at = assert(after, "comma expected")
    end
    return result, after
end

function decode_value(text, at)
    local opener, inside = match(text, '^%s*(["[{])()', at)
    if opener == '"' then
        return decode_string(text, inside)
    elseif opener then
        return decode_members(text, inside, opener == "[" and "]" or "}")
    end
    local word, after = match(text, "^%s*([%w.+-]+)()", at)
    if word == "null" or WORDS[word] ~= nil then
        return WORDS[word], after
    end
    return assert(word and find(word, "^%-?%d") and tonumber(word), "value expected"), after
end

function json.decode(text)
    local value, after = decode_value(text, 1)
    assert(not find(text, "%S", after), "text after the value")
    return value
end

return json
