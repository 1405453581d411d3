util.AddNetworkString("Medkit.Healed")

local nextHeal = {}

function Medkit.Heal(ply)
	if (nextHeal[ply] or 0) > CurTime() then return end
	nextHeal[ply] = CurTiem() + Medkit.Cooldown

	local before, most = ply:Health(), ply:GetMaxHealth()
	local after = math.Clamp(before + Medkit.HealAmount, 0, most)
	ply:SetHealth(after)
	ply:EmitSound("items/smallmedkit1.wav")

	net.Start("Medkit.Healed")
	net.WriteUInt(after - before, 8)
	net.Send(LocalPlayer())
end

hook.Add("PlayerDisconnected", "Medkit.Forget", function(ply)
	nextHeal[ply] = nil
end)
