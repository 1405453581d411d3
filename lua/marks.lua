-- Shapes and labels drawn over the world. Unlike debugoverlay, they need no `developer 1`.
local agent = ...
if SERVER or MENU_DLL then return end
local scene = agent.import("scene")

local MAX_MARKS = 1000
local SPHERE_STEPS = 12
-- World units for each pixel of a label and each unit of distance, so it keeps its size on screen.
local TEXT_SCALE = 0.0012

local DRAW = {}

function DRAW.line(mark)
	render.DrawLine(mark.pos, mark.stop, mark.color, false)
end

function DRAW.box(mark)
	render.DrawWireframeBox(mark.pos, Angle(), Vector(), mark.stop - mark.pos, mark.color, false)
end

function DRAW.sphere(mark)
	render.DrawWireframeSphere(mark.pos, mark.radius, SPHERE_STEPS, SPHERE_STEPS, mark.color, false)
end

function DRAW.text(mark)
	local view = EyeAngles()
	cam.IgnoreZ(true)
	cam.Start3D2D(mark.pos, Angle(0, view.y - 90, 90 - view.p), mark.pos:Distance(EyePos()) * TEXT_SCALE)
	surface.SetFont("DermaLarge")
	surface.SetTextColor(mark.color.r, mark.color.g, mark.color.b, 255)
	surface.SetTextPos(0, 0)
	surface.DrawText(mark.text)
	cam.End3D2D()
	cam.IgnoreZ(false)
end

-- The marks of each call, by the task that draws them.
local batches = {}

local function count()
	local total = 0
	for _, marks in pairs(batches) do total = total + #marks end
	return total
end

agent.handle("debug_draw", function(args)
	local marks = args.primitives
	if count() + #marks > MAX_MARKS then
		agent.fail("busy", "At most " .. MAX_MARKS .. " shapes show at once. debug_clear removes them.")
	end
	for _, mark in ipairs(marks) do
		mark.pos, mark.stop = scene.vector(mark.pos), mark["end"] and scene.vector(mark["end"])
		mark.color = Color(mark.color[1], mark.color[2], mark.color[3])
	end
	agent.spawn(function(task)
		batches[task] = marks
		task:finally(function() batches[task] = nil end)
		scene.listen(task, "PostDrawTranslucentRenderables", function(depth_pass, _, in_3d_skybox)
			if depth_pass or in_3d_skybox then return end
			for _, mark in ipairs(marks) do
				render.SetColorMaterial()
				DRAW[mark.type](mark)
			end
		end)
		task:sleep(args.seconds)
	end)
	return { string.format("Drawing %d for %g s.", #marks, args.seconds) }
end)

agent.handle("debug_clear", function()
	local removed = count()
	for task in pairs(batches) do task:cancel() end
	return { string.format("Removed %d.", removed) }
end)
