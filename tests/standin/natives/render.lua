-- 3D drawing, render targets and captures. The world is the traces' boxes in flat colours.
local canvas = use("surface")
local images = use("images")
local native = use("native")
local output = use("output")
local players = use("players")
local traces = use("traces")
local vectors = use("vector")

local RAY_PIXELS, LINE_POINTS, HORIZON = 4, 400, 0x80B0F0
local render, cam, stack, targets, view = {}, {}, {}, {}, nil
local _, new_texture, textures = native.class("ITexture", 25)
G.render, G.cam = render, cam
G.RT_SIZE_LITERAL, G.MATERIAL_RT_DEPTH_SEPARATE, G.IMAGE_FORMAT_RGB888 = 8, 1, 2

function G.GetRenderTargetEx(name, w, h)
    if math.frexp(w) ~= 0.5 or math.frexp(h) ~= 0.5 then
        native.raise("a render target's sides must be powers of 2")
    end
    targets[name] = targets[name] or new_texture({ w = w, h = h, painters = {} })
    return targets[name]
end

function render.PushRenderTarget(texture)
    stack[#stack + 1] = canvas.target or false
    canvas.target = canvas.target and textures[native.check(texture, "ITexture", 1)]
end

function render.PopRenderTarget()
    if #stack == 0 then
        host.crash("render.PopRenderTarget without a push")
    end
    canvas.target = table.remove(stack) or nil
end

function render.Clear(r, g, b)
    local target, color = canvas.target or {}, canvas.color(r, g, b)
    target.painters = { function(fill) fill(0, 0, target.w, target.h, color) end }
end

local function cast(boxes, from, ray)
    local nearest, color = math.huge, HORIZON
    for _, box in ipairs(boxes) do
        local enter = traces.cross(box, from, ray)
        if enter and enter > 0 and enter < nearest then
            nearest, color = enter, box.color
        end
    end
    return color
end

local function focal_length(camera)
    return camera.w / 2 / math.tan(math.rad(camera.fov / 2))
end

local function paint_world(camera, fill)
    local boxes = traces.boxes(function(entity)
        return not entity:GetNoDraw() and (camera.drawviewer or entity ~= players.host_player())
    end)
    local from, ahead = camera.origin:ToTable(), (camera.angles:Forward() * focal_length(camera)):ToTable()
    local right, up, ray = camera.angles:Right():ToTable(), camera.angles:Up():ToTable(), {}
    for y = 0, camera.h - 1, RAY_PIXELS do
        for x = 0, camera.w - 1, RAY_PIXELS do
            for i = 1, 3 do
                ray[i] = ahead[i] + right[i] * (x - camera.w / 2) + up[i] * (camera.h / 2 - y)
            end
            fill(x, y, RAY_PIXELS, RAY_PIXELS, cast(boxes, from, ray))
        end
    end
end

local function own_view()
    local viewer = players.host_player()
    return { origin = viewer:EyePos(), angles = viewer:EyeAngles(), fov = 90, w = G.ScrW(), h = G.ScrH() }
end

function render.RenderView(wanted)
    local camera, outer = own_view(), view
    for key, value in pairs(wanted or {}) do
        camera[key] = value
    end
    canvas.add(function(fill) paint_world(camera, fill) end)
    view = camera
    output.fire("PostDrawTranslucentRenderables", false, false, false)
    view = outer
end

function G.EyePos()
    return vectors.vector((view or own_view()).origin)
end

function G.EyeAngles()
    return vectors.angle((view or own_view()).angles)
end

-- The pixel of a point; far off the target for one behind the camera.
local function project(camera, point)
    local offset = point - camera.origin
    local scale = focal_length(camera) / offset:Dot(camera.angles:Forward())
    if scale <= 0 or scale == math.huge then
        return -1e6, -1e6
    end
    local right, up = offset:Dot(camera.angles:Right()), offset:Dot(camera.angles:Up())
    return camera.w / 2 + right * scale, camera.h / 2 - up * scale
end

-- Nothing hides a line, and outside a 3D hook there is none.
function render.DrawLine(from, to, color)
    local camera, span, packed = view, to - from, canvas.color(color or G.color_white)
    canvas.add(function(fill)
        for step = 0, camera and LINE_POINTS or -1 do
            local x, y = project(camera, from + span * (step / LINE_POINTS))
            fill(x, y, 2, 2, packed)
        end
    end)
end
local draw_line = render.DrawLine

function render.DrawWireframeBox(position, _, mins, maxs, color)
    local function corner(bits)
        local point = vectors.vector()
        for i = 1, 3 do
            point[i] = (bit.band(bits, 2 ^ (i - 1)) == 0 and mins or maxs)[i]
        end
        return position + point
    end
    for bits = 0, 7 do
        for _, axis in ipairs({ 1, 2, 4 }) do
            if bit.band(bits, axis) == 0 then
                draw_line(corner(bits), corner(bits + axis), color)
            end
        end
    end
end

-- Its three diameters.
function render.DrawWireframeSphere(position, radius, _, _, color)
    for i = 1, 3 do
        local arm = vectors.vector()
        arm[i] = radius
        draw_line(position - arm, position + arm, color)
    end
end

render.SetColorMaterial, cam.IgnoreZ = native.constant(), native.constant()

-- It moves the origin of 2D drawing, and neither turns nor scales it.
function cam.Start3D2D(position)
    canvas.origin = view and { project(view, position) } or canvas.origin
end

function cam.End3D2D()
    canvas.origin = { 0, 0 }
end

-- Black outside a frame, and nil under the escape menu. A PNG is clear unless `alpha` is false.
function render.Capture(wanted)
    if G.gui.IsGameUIVisible() then
        return nil
    end
    local target = canvas.target or { w = G.ScrW(), h = G.ScrH() }
    local left, top, w, h = wanted.x, wanted.y, wanted.w, wanted.h
    if left < 0 or top < 0 or w < 1 or h < 1 or left + w > target.w or top + h > target.h then
        native.raise("render.Capture: the area is not within the render target")
    end
    local pixels, stride = canvas.pixels(target), target.w
    local function pixel(x, y)
        return pixels[(top + y) * stride + left + x]
    end
    if wanted.format == "png" then
        return images.png(w, h, pixel, wanted.alpha == false and 255 or 0)
    elseif wanted.format == "jpeg" or wanted.format == "jpg" then
        return images.jpeg(w, h, pixel, native.check(wanted.quality, "number", 1))
    end
    native.raise("render.Capture: unknown format")
end

return {
    draw_world = render.RenderView,
    check_stack = function()
        if #stack > 0 then
            host.crash("a render target was left pushed")
        end
    end,
}
