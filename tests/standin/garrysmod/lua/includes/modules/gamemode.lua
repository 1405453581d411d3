local gamemodes = {}
gamemode = {}

function gamemode.Register(definition, name, base)
    if gamemodes[name] then
        definition = table.Merge(gamemodes[name], definition)
    elseif name ~= "base" and gamemodes[base] then
        table.Inherit(definition, gamemodes[base])
    end
    gamemodes[name] = definition
    baseclass.Set("gamemode_" .. name, definition)
end

function gamemode.Get(name)
    return gamemodes[name]
end

function gamemode.Call(event, ...)
    return hook.Run(event, ...)
end
