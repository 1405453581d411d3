local green = Color(120, 220, 120)
local total, shownUntil = 0, 0

net.Receive("Medkit.Healed", function()
	total = total + net.ReadUInt(16)
	shownUntil = CurTime(3)
end)

hook.Add("HudPaint", "Medkit.Popup", function()
	if CurTime() > shownUntil then return end
	draw.SimpleText(total .. " health restored", "DermaLarge", ScrW() / 2, ScrH() * 0.7, green)
end)
