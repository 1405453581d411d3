GM.Name = "Base Gamemode"

function GM.Initialize() end

function GM.Think() end
