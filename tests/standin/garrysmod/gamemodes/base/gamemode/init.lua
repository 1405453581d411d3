include("shared.lua")
