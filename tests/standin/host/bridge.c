/* Calls between Lua states. Values are copied; whatever is not plain data arrives as nil. */
#include "engine.h"

enum { MAX_DEPTH = 200 };
static const char DISPATCHER[] = "standin.dispatcher";

/* Completes the host table on top of the stack and runs the script, which returns a dispatcher. */
void start_script(lua_State *L, const char *file, const luaL_Reg *functions) {
    int host = lua_gettop(L);
    luaL_setfuncs(L, services, 0);
    luaL_setfuncs(L, functions, 0);
    lua_pushstring(L, scripts_folder);
    lua_setfield(L, host, "scripts");
    luaL_openlibs(L);
    if (luaL_loadfile(L, lua_pushfstring(L, "%s/%s", scripts_folder, file)))
        fatal("%s", lua_tostring(L, -1));
    lua_pushvalue(L, host);
    if (lua_pcall(L, 1, 1, 0)) fatal("%s", lua_tostring(L, -1));
    lua_setfield(L, LUA_REGISTRYINDEX, DISPATCHER);
    lua_settop(L, host - 1);
}

static void copy(lua_State *from, int index, lua_State *to, int depth) {
    if (depth > MAX_DEPTH || !lua_checkstack(from, 3) || !lua_checkstack(to, 3))
        fatal("a value is too deep to pass between states");
    size_t length;
    const char *text;
    switch (lua_type(from, index)) {
    case LUA_TBOOLEAN:
        lua_pushboolean(to, lua_toboolean(from, index));
        break;
    case LUA_TNUMBER:
        lua_pushnumber(to, lua_tonumber(from, index));
        break;
    case LUA_TSTRING:
        text = lua_tolstring(from, index, &length);
        lua_pushlstring(to, text, length);
        break;
    case LUA_TTABLE:
        lua_newtable(to);
        for (lua_pushnil(from); lua_next(from, index); lua_pop(from, 1)) {
            copy(from, lua_gettop(from) - 1, to, depth + 1);
            copy(from, lua_gettop(from), to, depth + 1);
            if (lua_isnil(to, -2))
                lua_pop(to, 2);
            else
                lua_rawset(to, -3);
        }
        break;
    default:
        lua_pushnil(to);
    }
}

/* Passes the whole stack of `from`. Returns the number of results, or -1 with an error pushed. */
int call_dispatcher(lua_State *from, lua_State *to) {
    int base = lua_gettop(to), arguments = lua_gettop(from);
    lua_checkstack(to, 1);
    lua_getfield(to, LUA_REGISTRYINDEX, DISPATCHER);
    for (int i = 1; i <= arguments; i++) copy(from, i, to, 0);
    int failed = lua_pcall(to, arguments, LUA_MULTRET, 0);
    int results = lua_gettop(to) - base;
    for (int i = 1; i <= results; i++) copy(to, base + i, from, 0);
    lua_settop(to, base);
    return failed ? -1 : results;
}
