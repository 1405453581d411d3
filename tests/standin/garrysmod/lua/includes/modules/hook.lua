local hooks = {}
hook = {}

function hook.GetTable()
    return hooks
end

function hook.Add(event, name, action)
    if not isstring(event) or not isfunction(action) or not isstring(name) and not (name and name.IsValid) then
        return ErrorNoHaltWithStack("bad argument to 'Add'")
    end
    hooks[event] = hooks[event] or {}
    hooks[event][name] = action
end

function hook.Remove(event, name)
    if hooks[event] then
        hooks[event][name] = nil
    end
end

-- Hooks run in no fixed order. An error, or the first value other than nil, stops the rest.
function hook.Call(event, gamemode, ...)
    for name, action in pairs(hooks[event] or {}) do
        local a, b, c, d, e, f
        if isstring(name) then
            a, b, c, d, e, f = action(...)
        elseif IsValid(name) then
            a, b, c, d, e, f = action(name, ...)
        else
            hooks[event][name] = nil
        end
        if a ~= nil then
            return a, b, c, d, e, f
        end
    end
    if gamemode and gamemode[event] then
        return gamemode[event](gamemode, ...)
    end
end

function hook.Run(event, ...)
    return hook.Call(event, gmod and gmod.GetGamemode(), ...)
end
