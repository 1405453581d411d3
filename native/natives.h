// The C functions that Lua gets. An addon can steal any of them, so each acts only in the name of
// the realm that calls it, and none reads anything back.
#pragma once

#include <stdint.h>

#include "lua_shared.h"

// record(kind, data): adds an event to the journal.
int native_record(lua_State *L);
// Pushes the table that an agent starts with.
void natives_push(lua_State *L, uint32_t link, int realm);
