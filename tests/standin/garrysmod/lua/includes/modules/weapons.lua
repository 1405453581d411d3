local definitions

weapons, definitions = include("includes/util/classes.lua")("PreRegisterSWEP", function()
    return "weapon_base"
end)

function weapons.GetStored(class)
    return definitions[class]
end

function weapons.GetList()
    local stored = {}
    for _, definition in pairs(definitions) do
        stored[#stored + 1] = definition
    end
    return stored
end
