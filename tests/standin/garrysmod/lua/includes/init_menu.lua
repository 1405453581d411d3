-- What every realm has.
include("util.lua")
include("util/color.lua")

require("hook")
require("concommand")
require("cvars")
require("list")
require("baseclass")

include("extensions/string.lua")
include("extensions/table.lua")
include("extensions/math.lua")
include("extensions/file.lua")
if CLIENT then
    include("extensions/panels.lua")
end
