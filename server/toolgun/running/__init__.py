"""Running and reloading Lua in a game, as plain functions for tools and editors alike."""
