// The way into each Lua state, and its coming and going. Main thread only.
#pragma once

#include "lua_shared.h"

// `reason` is the error that ends the calls which were open in the realm.
typedef void (*RealmLost)(int realm, const char *reason);

void realms_start(RealmLost on_lost);
// The realm's state as of now; NULL if it is absent, half built or locked.
lua_State *realm_enter(int realm);
// Why `realm_enter` last gave NULL.
const char *realm_refusal(int realm);
// The realm that `L` belongs to, or REALM_NONE. Lua has no way to influence the answer.
int realm_of(lua_State *L);
