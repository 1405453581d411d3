-- 2D drawing. A target only lists what was drawn; its pixels are worked out for a capture.
local native = use("native")

local GLYPH_WIDTH, GLYPH_HEIGHT = 8, 12
local canvas = { screen = { w = 1280, h = 720 }, origin = { 0, 0 } }
local surface, draw_color, text_color, text_at = {}, nil, nil, { 0, 0 }
G.surface = surface

-- 0xRRGGBB, or nil for a clear colour. There is no blending.
function canvas.color(r, g, b, a)
    if type(r) == "table" then
        r, g, b, a = r.r, r.g, r.b, r.a
    end
    return a ~= 0 and math.floor(native.check(r, "number", 1)) * 65536 + math.floor(g) * 256 + math.floor(b) or nil
end

-- `painter(fill)` is called for a capture. Outside a frame there is no target, and it is dropped.
function canvas.add(painter)
    if canvas.target then
        table.insert(canvas.target.painters, painter)
    end
end

local function rectangle(x, y, w, h, color)
    x, y = x + canvas.origin[1], y + canvas.origin[2]
    canvas.add(function(fill)
        fill(x, y, w, h, color)
    end)
end

-- The pixels of a target by y * w + x.
function canvas.pixels(target)
    local pixels, width = {}, target.w
    for at = 0, width * target.h - 1 do
        pixels[at] = 0
    end
    local function fill(x, y, w, h, color)
        local left, right = math.max(math.floor(x), 0), math.min(math.floor(x + w), width) - 1
        for row = math.max(math.floor(y), 0), color and math.min(math.floor(y + h), target.h) - 1 or -1 do
            for at = row * width + left, row * width + right do
                pixels[at] = color
            end
        end
    end
    for _, painter in ipairs(target.painters or {}) do
        painter(fill)
    end
    return pixels
end

function surface.SetDrawColor(r, g, b, a)
    draw_color = canvas.color(r, g, b, a)
end

function surface.DrawRect(x, y, w, h)
    rectangle(x, y, w, h, draw_color)
end

function surface.SetFont(name)
    native.check(name, "string", 1)
end

function surface.SetTextColor(r, g, b, a)
    text_color = canvas.color(r, g, b, a)
end

function surface.SetTextPos(x, y)
    text_at = { x, y }
end

-- A text is a bar of its length.
function surface.DrawText(text)
    rectangle(text_at[1], text_at[2], #native.check(text, "string", 1) * GLYPH_WIDTH, GLYPH_HEIGHT, text_color)
end

return canvas
