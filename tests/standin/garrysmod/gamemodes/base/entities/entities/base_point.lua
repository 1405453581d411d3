ENT.Type = "point"
ENT.Spawnable = false
