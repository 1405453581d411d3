SWEP.PrintName = "Tool Gun"
SWEP.Tool = {}

-- As in the game, this global lasts only while the tools load.
ToolObj = {}
ToolObj.__index = ToolObj

function ToolObj:Create()
    return setmetatable({ ClientConVar = {}, ServerConVar = {}, Objects = {}, Stage = 0 }, self)
end

function ToolObj:CreateConVars()
    for name, default in pairs(CLIENT and self.ClientConVar or {}) do
        CreateClientConVar(self.Mode .. "_" .. name, default, true, true)
    end
end

function ToolObj:GetMode()
    return self.Mode
end

for _, name in ipairs((file.Find(SWEP.Folder .. "/stools/*.lua", "LUA"))) do
    AddCSLuaFile("stools/" .. name)
    TOOL = ToolObj:Create()
    TOOL.Mode = name:StripExtension():lower()
    include("stools/" .. name)
    TOOL:CreateConVars()
    if hook.Run("PreRegisterTOOL", TOOL, TOOL.Mode) ~= false then
        SWEP.Tool[TOOL.Mode] = TOOL
    end
end
TOOL, ToolObj = nil, nil
