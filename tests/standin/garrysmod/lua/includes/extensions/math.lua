function math.Clamp(value, low, high)
    return math.min(math.max(value, low), high)
end

function math.Round(value, decimals)
    local scale = 10 ^ (decimals or 0)
    return math.floor(value * scale + 0.5) / scale
end

function math.Rand(low, high)
    return low + (high - low) * math.random()
end

function math.NormalizeAngle(degrees)
    return (degrees + 180) % 360 - 180
end
