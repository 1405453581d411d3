function file.Read(path, id)
    local handle = file.Open(path, "rb", id == true and "GAME" or id or "DATA")
    if handle then
        local content = handle:Read(handle:Size())
        handle:Close()
        return content or ""
    end
end

for name, mode in pairs({ Write = "wb", Append = "ab" }) do
    file[name] = function(path, content)
        local handle = file.Open(path, mode, "DATA")
        if handle then
            handle:Write(content)
            handle:Close()
        end
        return handle ~= nil
    end
end
