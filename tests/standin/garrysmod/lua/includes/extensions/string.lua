local string = string

-- A number indexes a character: ("abc")[2] is "b".
getmetatable("").__index = function(text, key)
    return string[key] or tonumber(key) and string.sub(text, key, key) or nil
end

function string.PatternSafe(text)
    return (text:gsub("[][().%%+*?^$-]", "%%%0"))
end

function string.Explode(separator, text, is_pattern)
    local parts, at = {}, 1
    while at <= #text do
        local first, last = text:find(separator, at, not is_pattern)
        if not first then
            break
        elseif last < first then
            first, last = at + 1, at
        end
        parts[#parts + 1], at = text:sub(at, first - 1), last + 1
    end
    parts[#parts + 1] = separator ~= "" and text:sub(at) or nil
    return parts
end

function string.Split(text, separator)
    return string.Explode(separator, text)
end

function string.Replace(text, old, new)
    return table.concat(string.Explode(old, text), new)
end

function string.TrimLeft(text, character)
    return (text:gsub("^" .. (character and character:PatternSafe() or "%s") .. "+", ""))
end

function string.TrimRight(text, character)
    return text:reverse():TrimLeft(character):reverse()
end

function string.Trim(text, character)
    return text:TrimLeft(character):TrimRight(character)
end

function string.StartsWith(text, start)
    return text:sub(1, #start) == start
end
string.StartWith = string.StartsWith

function string.EndsWith(text, ending)
    return ending == "" or text:sub(-#ending) == ending
end

function string.Left(text, count)
    return text:sub(1, count)
end

function string.Right(text, count)
    return text:sub(-count)
end

function string.GetExtensionFromFilename(path)
    return path:match("%.([^./\\]+)$")
end

function string.StripExtension(path)
    return (path:gsub("%.[^./\\]*$", ""))
end

function string.GetFileFromFilename(path)
    return path:match("[^/\\]*$")
end

function string.GetPathFromFilename(path)
    return path:match("^.*[/\\]") or ""
end
