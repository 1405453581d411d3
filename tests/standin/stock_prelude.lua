-- luacheck: globals sql duplicator MENU_DLL
-- Runs before the game's own libraries, with STANDIN_STOCK_LUA. They touch these as they load.
local function nothing() end

sql = { TableExists = function() return true end, Query = nothing }
if not MENU_DLL then
    duplicator = { Allow = nothing }
end
