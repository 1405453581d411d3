-- PNG and baseline JPEG files of `pixel(x, y)`, which gives 0xRRGGBB and counts from 0.
local band, bxor, rshift, char = bit.band, bit.bxor, bit.rshift, string.char
local images = {}

-- This stands for C++, so a test should not depend on what a beta of the JIT makes of it.
jit.off(true, true)

local function u16(n)
    return char(band(rshift(n, 8), 255), band(n, 255))
end

local function u32(n)
    return u16(rshift(n, 16)) .. u16(n)
end

local CRC = {}
for byte = 0, 255 do
    local sum = byte
    for _ = 1, 8 do
        sum = bxor(rshift(sum, 1), band(-band(sum, 1), 0xEDB88320))
    end
    CRC[byte] = sum
end

local function chunk(body)
    local sum = -1
    for index = 1, #body do
        sum = bxor(CRC[band(bxor(sum, body:byte(index)), 255)], rshift(sum, 8))
    end
    return u32(#body - 4) .. body .. u32(bit.bnot(sum))
end

-- Each row is one stored deflate block. `alpha` is that of every pixel.
function images.png(width, height, pixel, alpha)
    local blocks, a, b = { "IDAT\120\1" }, 1, 0
    for y = 0, height - 1 do
        local parts = { "\0" }
        for x = 0, width - 1 do
            parts[x + 2] = u32(bit.lshift(pixel(x, y), 8) + alpha)
        end
        local row = table.concat(parts)
        for index = 1, #row do
            a = a + row:byte(index)
            b = b + a
        end
        a, b = a % 65521, b % 65521
        blocks[y + 2] = char(y == height - 1 and 1 or 0) .. (u16(bit.bnot(#row)) .. u16(#row)):reverse() .. row
    end
    local header = "IHDR" .. u32(width) .. u32(height) .. "\8\6\0\0\0"
    return "\137PNG\r\n\26\n" .. chunk(header) .. chunk(table.concat(blocks) .. u16(b) .. u16(a)) .. chunk("IEND")
end

-- The 64 basis functions, in zigzag order.
local BASIS = {}
for diagonal = 0, 14 do
    for step = math.max(0, diagonal - 7), math.min(diagonal, 7) do
        local u = diagonal % 2 == 0 and step or diagonal - step
        local v, weights = diagonal - u, {}
        local scale = 0.25 * (u == 0 and math.sqrt(0.5) or 1) * (v == 0 and math.sqrt(0.5) or 1)
        for at = 0, 63 do
            weights[at] = scale * math.cos((at % 8 * 2 + 1) * u * math.pi / 16)
                * math.cos((rshift(at, 3) * 2 + 1) * v * math.pi / 16)
        end
        BASIS[#BASIS + 1] = weights
    end
end

-- Every code has one length: 4 bits for the 12 DC symbols, 8 for the 162 AC symbols.
local AC_SYMBOLS, AC_CODES = { 0x00, 0xF0 }, { [0x00] = 0, [0xF0] = 1 }
for run = 0, 15 do
    for size = 1, 10 do
        AC_CODES[run * 16 + size], AC_SYMBOLS[#AC_SYMBOLS + 1] = #AC_SYMBOLS, run * 16 + size
    end
end

local function segment(marker, body)
    return char(255, marker) .. u16(#body + 2) .. body
end

local function huffman(class, length, symbols)
    return segment(0xC4, char(class) .. ("\0"):rep(length - 1) .. char(#symbols) .. ("\0"):rep(16 - length) .. symbols)
end

local function bit_writer(bytes)
    local held, count = 0, 0
    return function(value, size)
        held, count = bit.lshift(held, size) + band(value, 2 ^ size - 1), count + size
        while count >= 8 do
            count = count - 8
            local byte = band(rshift(held, count), 255)
            bytes[#bytes + 1] = byte == 255 and "\255\0" or char(byte)
        end
        held = band(held, 255)
    end
end

local function size_of(value)
    return select(2, math.frexp(value))
end

-- Writes one block of one component, and returns its DC coefficient.
local function write_block(write, samples, is_flat, step, last_dc)
    local run, dc = 0, nil
    for index = 1, is_flat and 1 or 64 do
        local sum, weights = 0, BASIS[index]
        for at = 0, is_flat and 0 or 63 do
            sum = sum + samples[at] * weights[at] * (is_flat and 64 or 1)
        end
        local value = math.floor(sum / step + 0.5)
        if index == 1 then
            dc, value = value, value - last_dc
            write(size_of(value), 4)
        elseif value == 0 then
            run = run + 1
        else
            for _ = 1, rshift(run, 4) do
                write(AC_CODES[0xF0], 8)
            end
            write(AC_CODES[run % 16 * 16 + size_of(value)], 8)
            run = 0
        end
        write(value < 0 and value - 1 or value, size_of(value))
    end
    if is_flat or run > 0 then
        write(AC_CODES[0x00], 8)
    end
    return dc
end

-- Returns whether the block has one colour. Past the picture's edge, the last pixel repeats.
local function read_block(colors, pixel, left, top, width, height)
    local at, is_flat = 0, true
    for y = top, top + 7 do
        for x = left, left + 7 do
            colors[at] = pixel(x < width and x or width - 1, y < height and y or height - 1)
            at, is_flat = at + 1, is_flat and colors[at] == colors[0]
        end
    end
    return is_flat
end

function images.jpeg(width, height, pixel, quality)
    local step = math.max(1, math.floor((100 - quality) / 2))
    local bytes, dc, planes, colors = {}, { 0, 0, 0 }, { {}, {}, {} }, {}
    local write = bit_writer(bytes)
    for top = 0, height - 1, 8 do
        for left = 0, width - 1, 8 do
            local is_flat = read_block(colors, pixel, left, top, width, height)
            for at = 0, is_flat and 0 or 63 do
                local color = colors[at]
                local r, g, b = rshift(color, 16), band(rshift(color, 8), 255), band(color, 255)
                local luma = 0.299 * r + 0.587 * g + 0.114 * b
                planes[1][at], planes[2][at], planes[3][at] = luma - 128, (b - luma) / 1.772, (r - luma) / 1.402
            end
            for index, samples in ipairs(planes) do
                dc[index] = write_block(write, samples, is_flat, step, dc[index])
            end
        end
    end
    write(127, 7)
    return "\255\216" .. segment(0xDB, "\0" .. char(step):rep(64))
        .. segment(0xC0, "\8" .. u16(height) .. u16(width) .. "\3\1\17\0\2\17\0\3\17\0")
        .. huffman(0x00, 4, "\0\1\2\3\4\5\6\7\8\9\10\11") .. huffman(0x10, 8, char(unpack(AC_SYMBOLS)))
        .. segment(0xDA, "\3\1\0\2\0\3\0\0\63\0") .. table.concat(bytes) .. "\255\217"
end

return images
