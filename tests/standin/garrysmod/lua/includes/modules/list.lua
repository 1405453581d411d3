local lists = {}
list = {}

function list.GetForEdit(name)
    lists[name] = lists[name] or {}
    return lists[name]
end

function list.Get(name)
    return table.Copy(list.GetForEdit(name))
end

function list.Set(name, key, value)
    list.GetForEdit(name)[key] = value
end

function list.Add(name, value)
    return table.insert(list.GetForEdit(name), value)
end
