-- MessagePack, the encoding of arguments and results.
local byte, char, find, format, sub = string.byte, string.char, string.find, string.format, string.sub
local floor, frexp, huge, ldexp = math.floor, math.frexp, math.huge, math.ldexp

local MAX_DEPTH = 100
local BYTES, MAP = {}, {}

local wire = {}

--- Sends a string as it is. Other strings arrive as text, with \xNN for what is not UTF-8.
function wire.bytes(data)
	return setmetatable({ data }, BYTES)
end

--- Sends a table as a map, even when it is empty.
function wire.map(entries)
	return setmetatable(entries, MAP)
end

local SEQUENCES = {
	"^[\194-\223][\128-\191]",
	"^\224[\160-\191][\128-\191]",
	"^[\225-\236\238\239][\128-\191][\128-\191]",
	"^\237[\128-\159][\128-\191]",
	"^\240[\144-\191][\128-\191][\128-\191]",
	"^[\241-\243][\128-\191][\128-\191][\128-\191]",
	"^\244[\128-\143][\128-\191][\128-\191]",
}

local function sequence_end(text, at)
	for i = 1, #SEQUENCES do
		local _, last = find(text, SEQUENCES[i], at)
		if last then return last end
	end
end

local function as_text(text)
	local pieces, copied, at = {}, 0, find(text, "[\128-\255]")
	while at do
		local last = sequence_end(text, at)
		if not last then
			pieces[#pieces + 1] = sub(text, copied + 1, at - 1) .. format("\\x%02x", byte(text, at))
			copied = at
		end
		at = find(text, "[\128-\255]", (last or at) + 1)
	end
	return copied == 0 and text or table.concat(pieces) .. sub(text, copied + 1)
end

local function u32(n)
	return char(floor(n / 2 ^ 24), floor(n / 2 ^ 16) % 256, floor(n / 256) % 256, n % 256)
end

local function encode_number(n)
	if n ~= n then return "\203\127\248\0\0\0\0\0\0" end
	local negative = n < 0 or 1 / n < 0
	if n % 1 == 0 and n >= -2 ^ 53 and n <= 2 ^ 53 and not (n == 0 and negative) then
		if n >= 0 and n < 128 then return char(n) end
		return "\211" .. u32(floor(n / 2 ^ 32) % 2 ^ 32) .. u32(n % 2 ^ 32)
	end
	local size = negative and -n or n
	local fraction, exponent = frexp(size)
	if size == huge then
		fraction, exponent = 0, 2047
	elseif size < ldexp(1, -1022) then
		fraction, exponent = ldexp(fraction, exponent + 1074), 0
	else
		fraction, exponent = ldexp(fraction, 53) - 2 ^ 52, exponent + 1022
	end
	local high = (negative and 2 ^ 31 or 0) + exponent * 2 ^ 20 + floor(fraction / 2 ^ 32)
	return "\203" .. u32(high) .. u32(fraction % 2 ^ 32)
end

local encode

local function encode_table(value, out, depth)
	if depth > MAX_DEPTH then error("a table holds itself or nests too deeply", 0) end
	local count, is_list = 0, getmetatable(value) ~= MAP
	for _ in next, value do
		count = count + 1
		is_list = is_list and rawget(value, count) ~= nil
	end
	if is_list then
		out[#out + 1] = count < 16 and char(0x90 + count) or "\221" .. u32(count)
		for i = 1, count do encode(value[i], out, depth + 1) end
	else
		out[#out + 1] = count < 16 and char(0x80 + count) or "\223" .. u32(count)
		for key, item in next, value do
			encode(key, out, depth + 1)
			encode(item, out, depth + 1)
		end
	end
end

function encode(value, out, depth)
	local kind = type(value)
	if kind == "string" then
		value = as_text(value)
		out[#out + 1] = #value < 32 and char(0xa0 + #value) or "\219" .. u32(#value)
		out[#out + 1] = value
	elseif kind == "number" then
		out[#out + 1] = encode_number(value)
	elseif kind == "nil" then
		out[#out + 1] = "\192"
	elseif kind == "boolean" then
		out[#out + 1] = value and "\195" or "\194"
	elseif kind ~= "table" then
		error("a value of type " .. kind .. " cannot be sent", 0)
	elseif getmetatable(value) == BYTES then
		out[#out + 1] = "\198" .. u32(#value[1])
		out[#out + 1] = value[1]
	else
		encode_table(value, out, depth)
	end
end

function wire.encode(value)
	local out = {}
	encode(value, out, 1)
	return table.concat(out)
end

-- Each reader takes the data and a position, and returns a value and the next position.
local decode

local function unsigned(data, at, size)
	local n = 0
	for i = at, at + size - 1 do n = n * 256 + byte(data, i) end
	return n, at + size
end

local function signed(data, at, size)
	local top, scale = byte(data, at), 256 ^ (size - 1)
	return (top < 128 and top or top - 256) * scale + unsigned(data, at + 1, size - 1), at + size
end

local function double(data, at)
	local high = unsigned(data, at, 4)
	local exponent = floor(high / 2 ^ 20) % 2048
	local fraction = high % 2 ^ 20 * 2 ^ 32 + unsigned(data, at + 4, 4)
	local size
	if exponent == 2047 then
		size = fraction == 0 and huge or 0 / 0
	elseif exponent == 0 then
		size = ldexp(fraction, -1074)
	else
		size = ldexp(fraction + 2 ^ 52, exponent - 1075)
	end
	return high >= 2 ^ 31 and -size or size, at + 8
end

local function text(data, at, count)
	return sub(data, at, at + count - 1), at + count
end

local function list(data, at, count)
	local items = {}
	for i = 1, count do items[i], at = decode(data, at) end
	return items, at
end

local function map(data, at, count)
	local entries = {}
	for _ = 1, count do
		local key, start = decode(data, at)
		entries[key], at = decode(data, start)
	end
	return entries, at
end

local function counted(reader)
	return function(data, at, size)
		local count, start = unsigned(data, at, size)
		return reader(data, start, count)
	end
end

local function constant(_, at, value)
	return value, at
end

local READERS = {
	[0xc0] = { constant }, [0xc2] = { constant, false }, [0xc3] = { constant, true },
	[0xc4] = { counted(text), 1 }, [0xc5] = { counted(text), 2 }, [0xc6] = { counted(text), 4 },
	[0xcb] = { double },
	[0xcc] = { unsigned, 1 }, [0xcd] = { unsigned, 2 }, [0xce] = { unsigned, 4 },
	[0xcf] = { unsigned, 8 },
	[0xd0] = { signed, 1 }, [0xd1] = { signed, 2 }, [0xd2] = { signed, 4 },
	[0xd3] = { function(data, at)
		return signed(data, at, 4) * 2 ^ 32 + unsigned(data, at + 4, 4), at + 8
	end },
	[0xd9] = { counted(text), 1 }, [0xda] = { counted(text), 2 }, [0xdb] = { counted(text), 4 },
	[0xdc] = { counted(list), 2 }, [0xdd] = { counted(list), 4 },
	[0xde] = { counted(map), 2 }, [0xdf] = { counted(map), 4 },
}

function decode(data, at)
	local tag = byte(data, at)
	if tag < 0x80 then return tag, at + 1 end
	if tag < 0x90 then return map(data, at + 1, tag - 0x80) end
	if tag < 0xa0 then return list(data, at + 1, tag - 0x90) end
	if tag < 0xc0 then return text(data, at + 1, tag - 0xa0) end
	if tag >= 0xe0 then return tag - 256, at + 1 end
	local reader = READERS[tag] or error(format("unsupported MessagePack tag 0x%02x", tag), 0)
	return reader[1](data, at + 1, reader[2])
end

function wire.decode(data)
	return (decode(data, 1))
end

return wire
