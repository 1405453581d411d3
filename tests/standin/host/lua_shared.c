/* What lua_shared adds to LuaJIT: ILuaShared, and an ILuaInterface for each realm. */
#include <string.h>

#include "lauxlib.h"
#include "libraries.h"
#include "vtable.h"

#ifdef _WIN32
enum { GET_LUA_INTERFACE = 6 };
#else
enum { GET_LUA_INTERFACE = 7 }; /* the Itanium ABI gives the destructor two slots */
#endif
enum { LUABASE_OFFSET = sizeof(void *) == 8 ? 0x78 : 0x48 };

VTABLE(ILuaShared);
VTABLE(ILuaInterface);

static Object shared = {ILuaShared};
static LuaInterface *interfaces[REALM_COUNT];

static LuaInterface *THISCALL get_lua_interface(const Object *self, unsigned char realm) {
    if (self != &shared || realm >= REALM_COUNT)
        fatal("GetLuaInterface got a wrong object or realm");
    return interfaces[realm];
}

EXPORT void *CreateInterface(const char *name, int *code) {
    return interface_result(strcmp(name, "LUASHARED003") == 0 ? &shared : NULL, code);
}

EXPORT void standin_lua_start(void) {
    ILuaShared[GET_LUA_INTERFACE] = (Function)get_lua_interface;
}

EXPORT LuaInterface *standin_interface(int realm) {
    return interfaces[realm];
}

EXPORT void standin_create_interface(int realm) {
    LuaInterface *created = malloc(sizeof *created);
    *created = (LuaInterface){ILuaInterface, NULL};
    interfaces[realm] = created;
}

EXPORT void standin_destroy_interface(int realm) {
    free(interfaces[realm]);
    interfaces[realm] = NULL;
}

EXPORT lua_State *standin_create_state(int realm) {
    lua_State *L = luaL_newstate();
    memcpy((char *)L + LUABASE_OFFSET, &interfaces[realm], sizeof(void *));
    return interfaces[realm]->state = L;
}
