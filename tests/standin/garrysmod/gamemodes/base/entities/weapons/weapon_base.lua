SWEP.PrintName = "Scripted Weapon"
SWEP.Spawnable = false
