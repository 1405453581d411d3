local actions, completions = {}, {}
concommand = {}

function concommand.GetTable()
    return actions, completions
end

function concommand.Add(name, action, complete, help, flags)
    actions[name:lower()], completions[name:lower()] = action, complete
    AddConsoleCommand(name, help, flags)
end

function concommand.Remove(name)
    actions[name:lower()], completions[name:lower()] = nil, nil
end

function concommand.Run(player, name, arguments, text)
    local action = actions[name:lower()]
    if action then
        action(player, name, arguments, text)
    else
        Msg("Unknown command: ", name, "\n")
    end
    return action ~= nil
end
