-- What a line hits: the first surface, or every one.
local agent = ...
if MENU_DLL then return end
local scene = agent.import("scene")

-- Past the 1/32 of a unit by which a trace stops short of a surface.
local NUDGE = 0.125
local traces = {}

local function material_of(hit)
	local material = util.GetSurfacePropName(hit.SurfaceProps)
	return hit.HitSky and "sky" or string.format("%s (%s)", hit.HitTexture, material)
end

function traces.describe(hit, start)
	if not hit.Hit and not hit.StartSolid then return "nothing up to " .. scene.triple(hit.HitPos) end
	local what = IsValid(hit.Entity) and scene.label(hit.Entity) or "the world"
	if hit.StartSolid then return "starts inside " .. what end
	return string.format("%s at %s, %.1f away, normal %s, %s", what, scene.triple(hit.HitPos),
		hit.HitPos:Distance(start), scene.triple(hit.HitNormal), material_of(hit))
end

local function line_of(args)
	local filter = {}
	for i, id in ipairs(args.filter or {}) do filter[i] = scene.entity(id) end
	local mask = _G["MASK_" .. string.upper(args.mask)]
	return { start = scene.vector(args.start), endpos = scene.vector(args["end"]), mask = mask, filter = filter }
end

agent.handle("trace", function(args)
	local line = line_of(args)
	return { traces.describe(util.TraceLine(line), line.start) }
end)

local function no_entity()
	return false
end

-- Each of the next two gives the trace that meets the far side from behind, and where to go on.
local function leave_entity(line, hit)
	local entity = hit.Entity
	line.filter[#line.filter + 1] = entity
	local back = util.TraceLine({
		start = line.endpos, endpos = line.start, mask = line.mask, ignoreworld = true,
		filter = function(other) return other == entity end,
	})
	return back, line.start
end

-- FractionLeftSolid knows only brushes, so this walks on until a point is free.
local function leave_world(line, entry, direction)
	local function trace(from, to)
		return util.TraceLine({ start = from, endpos = to, mask = line.mask, filter = no_entity })
	end
	local depth, length = NUDGE, entry:Distance(line.endpos)
	local point = entry + direction * depth
	while trace(point, point).StartSolid do
		if depth >= length then return { StartSolid = true } end
		depth = math.min(depth + math.max(0.5, depth / 64), length)
		point = entry + direction * depth
	end
	local back = trace(point, entry)
	return back, back.Hit and back.HitPos + direction * NUDGE or point
end

local function far_side(hit, back, entry)
	if back.StartSolid then return "; the line ends inside" end
	if not back.Hit then return "; no far side" end
	local other = material_of(back) ~= material_of(hit) and " through " .. material_of(back) or ""
	return string.format("; %.1f thick, out at %s%s", back.HitPos:Distance(entry), scene.triple(back.HitPos), other)
end

agent.handle("trace_through", function(args)
	local line, lines = line_of(args), {}
	local origin, direction = line.start, (line.endpos - line.start):GetNormalized()
	while line.start and (line.endpos - line.start):Dot(direction) > 0 do
		local hit = util.TraceLine(line)
		if not hit.Hit and not hit.StartSolid then break end
		if #lines == args.most then
			lines[#lines + 1] = "... (more beyond max_surfaces)"
			break
		end
		local entry = hit.StartSolid and line.start or hit.HitPos
		local back, onward
		if IsValid(hit.Entity) then
			back, onward = leave_entity(line, hit)
		else
			back, onward = leave_world(line, entry, direction)
		end
		lines[#lines + 1] = traces.describe(hit, origin) .. far_side(hit, back, entry)
		line.start = onward
	end
	return lines
end)

return traces
