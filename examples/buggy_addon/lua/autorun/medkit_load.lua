Medkit = Medkit or {}
Medkit.HealAmount = 25
Medkit.Cooldown = 10

if SERVER then
	AddCSLuaFile("medkit/cl_hud.lua")
	include("medkit/sv_healing.lua")
else
	include("medkit/cl_hud.lua")
end
