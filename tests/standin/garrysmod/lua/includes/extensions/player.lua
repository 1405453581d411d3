local Player = FindMetaTable("Player")

function Player:GetUserGroup()
    return self:GetNWString("UserGroup", self:IsListenServerHost() and "superadmin" or "user")
end

function Player:IsSuperAdmin()
    return self:GetUserGroup() == "superadmin"
end

function Player:IsAdmin()
    return self:IsSuperAdmin() or self:GetUserGroup() == "admin"
end

function player.Iterator()
    return ipairs(player.GetAll())
end

function ents.Iterator()
    return ipairs(ents.GetAll())
end
