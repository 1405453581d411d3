-- `toolgun check lua/` checks the names of the game's API, so undefined globals are left to it.
std = "luajit"
max_line_length = 120
ignore = { "113", "143" }
