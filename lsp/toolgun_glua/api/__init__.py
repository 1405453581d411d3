"""What the engine offers to Lua, from three layers: built in, the wiki and the live game."""
