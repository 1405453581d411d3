-- The table of network strings, which the server fills and the client reads.
local network, names, ids = {}, {}, {}

function network.clear()
    names, ids = {}, {}
end

function network.add(name)
    if not ids[name:lower()] then
        names[#names + 1] = name
        ids[name:lower()] = #names
    end
    return ids[name:lower()]
end

function network.id(name)
    return ids[name:lower()] or 0
end

function network.name(id)
    return names[id]
end

return network
