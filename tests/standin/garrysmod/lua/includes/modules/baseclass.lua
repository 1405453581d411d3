local classes = {}
baseclass = {}

-- The table may be asked for before its class is loaded; it is filled in later.
function baseclass.Get(name)
    if ENT then
        ENT.Base = name
    end
    if SWEP then
        SWEP.Base = name
    end
    classes[name] = classes[name] or {}
    return classes[name]
end

function baseclass.Set(name, class)
    classes[name] = table.Merge(classes[name] or {}, class)
end
