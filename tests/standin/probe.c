/* A binary module for the stand-in's own tests. It finds its way as a real one has to, from slot
   numbers and offsets that are written out here a second time. */
#include <string.h>

#include "lauxlib.h"
#include "platform.h"

#ifdef _WIN32
#define loaded(name) GetModuleHandleA(name)
enum { GET_LUA_INTERFACE = 6 };
#else
#define loaded(name) dlopen(name, RTLD_LAZY | RTLD_NOLOAD)
enum { GET_LUA_INTERFACE = 7 };
#endif

static int opened;
static char heard[256];
static int (*previous_spew)(int, const char *);

static Function slot(void *object, int number) {
    return (*(Function **)object)[number];
}

static Function tier0(const char *name) {
    return library_function(loaded(TIER0), name);
}

static void *create(const char *library, const char *name) {
    Function factory = library_function(loaded(library), "CreateInterface");
    return ((void *(*)(const char *, int *))factory)(name, NULL);
}

static int stage(lua_State *L) {
    void *shared = create(LUA_SHARED, "LUASHARED003");
    Function get = slot(shared, GET_LUA_INTERFACE + luaL_optint(L, 2, 0));
    char *found = ((char *(*)(void *, unsigned char))get)(shared, luaL_checkint(L, 1));
    char *state = found ? *(char **)(found + 0x8) : NULL;
    int linked = state && *(char **)(state + 0x78) == found;
    lua_pushstring(L, !found ? "absent" : !state ? "no state" : linked ? "linked" : "broken");
    return 1;
}

static int has_luabase(lua_State *L) {
    lua_pushboolean(L, *(void **)((char *)L + 0x78) != NULL);
    return 1;
}

static int address(lua_State *L) {
    void *client = create(ENGINE, "VEngineClient015");
    void *channel = client ? ((void *(*)(void *))slot(client, 72))(client) : NULL;
    lua_pushstring(L, channel ? ((const char *(*)(void *))slot(channel, 1))(channel) : NULL);
    return 1;
}

static int command(lua_State *L) {
    void *object = create(ENGINE, luaL_checkstring(L, 1));
    ((void (*)(void *, const char *))slot(object, luaL_checkint(L, 2)))(object, lua_tostring(L, 3));
    return 0;
}

static void hear(int level, const unsigned char *colour, const char *text) {
    snprintf(heard, sizeof heard, "%d %d,%d,%d %s", level, colour[0], colour[1], colour[2], text);
}

static int on_spew(int level, const char *text) {
    hear(level, ((const unsigned char *(*)(void))tier0("GetSpewOutputColor"))(), text);
    return previous_spew(level, text);
}

static void on_log(void *self, const int *context, const char *text) {
    (void)self;
    hear(context[2], (const unsigned char *)context + 12, text);
}

static int listen_to_console(lua_State *L) {
    static const Function methods[] = {(Function)on_log};
    static const Function *listener = methods;
    Function add_listener = tier0("LoggingSystem_RegisterLoggingListener");
    Function set_spew = tier0("SpewOutputFunc");
    if (add_listener) ((void (*)(void *))add_listener)(&listener);
    if (set_spew) {
        previous_spew = ((int (*(*)(void))(int, const char *))tier0("GetSpewOutputFunc"))();
        ((void (*)(Function))set_spew)((Function)on_spew);
    }
    lua_pushstring(L, add_listener ? "listener" : set_spew ? "spew" : "none");
    return 1;
}

static int report(lua_State *L) {
    lua_pushinteger(L, opened);
    lua_pushstring(L, heard);
    lua_pushstring(L, ((const char *(*)(void))tier0("Plat_GetCommandLine"))());
    return 3;
}

static const luaL_Reg functions[] = {
    {"stage", stage},     {"has_luabase", has_luabase},  {"address", address},
    {"command", command}, {"listen", listen_to_console}, {"report", report},
    {NULL, NULL},
};

EXPORT int gmod13_open(lua_State *L) {
    opened++;
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    lua_setglobal(L, "probe");
    return 0;
}

EXPORT int gmod13_close(lua_State *L) {
    (void)L;
    ((void (*)(const char *, ...))tier0("Msg"))("probe closed\n");
    return 0;
}
