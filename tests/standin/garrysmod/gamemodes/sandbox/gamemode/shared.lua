DeriveGamemode("base")

GM.Name = "Sandbox"
GM.IsSandboxDerived = true
