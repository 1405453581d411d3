std = "luajit"
max_line_length = 120
self = false

-- The private environment of natives/boot.lua.
files["**/natives/*.lua"] = {
    globals = { "G", "events" },
    read_globals = { "host", "engine", "realm", "use", "SERVER", "CLIENT", "MENU" },
}
files["**/natives/boot.lua"] = { globals = { "jit", "package" } }

-- These files define and use the game's globals, which fakes.py checks.
files["**/garrysmod/**/*.lua"] = { ignore = { "11", "12", "14" } }
