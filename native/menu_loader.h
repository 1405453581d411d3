#pragma once

#include "lua_shared.h"

// A game update takes our block out of menu.lua. This puts it back, and runs it in `menu`.
void menu_loader_restore(const char *module_folder, lua_State *menu);
