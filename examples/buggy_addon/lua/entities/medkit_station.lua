AddCSLuaFile()

ENT.Type = "anim"
ENT.PrintName = "Medkit Station"
ENT.Spawnable = true

if SERVER then
	function ENT:Initialize()
		self:SetModel("models/items/healthkit.mdl")
		self:PhysicsInit(SOLID_VPHYSICS)
		self:SetUseType(SIMPLE_USE)
	end

	function ENT:Use(activator)
		if activator:IsPlayer()
			Medkit.heal(activator)
		end
	end
end
