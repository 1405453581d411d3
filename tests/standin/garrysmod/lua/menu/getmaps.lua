function GetMapList()
    local maps = {}
    for index, name in ipairs((file.Find("maps/*.bsp", "GAME"))) do
        maps[index] = string.StripExtension(name)
    end
    return { Sandbox = maps }
end
