local callbacks = {}
cvars = {}

function cvars.AddChangeCallback(name, action, identifier)
    callbacks[name] = callbacks[name] or {}
    callbacks[name][identifier or action] = action
end

function cvars.RemoveChangeCallback(name, identifier)
    if callbacks[name] then
        callbacks[name][identifier] = nil
    end
end

function cvars.OnConVarChanged(name, old, new)
    for _, action in pairs(callbacks[name] or {}) do
        action(name, old, new)
    end
end

for name, getter in pairs({ String = "GetString", Number = "GetFloat", Bool = "GetBool" }) do
    cvars[name] = function(convar_name, default)
        local convar = GetConVar(convar_name)
        if not convar then
            return default
        end
        return convar[getter](convar)
    end
end
