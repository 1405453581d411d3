local definitions = {}
effects = {}

function effects.Register(definition, name)
    definitions[name:lower()] = definition
end

function effects.Create(name)
    return table.Copy(definitions[name:lower()])
end
