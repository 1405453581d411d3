/* Starts the engine's Lua and runs it until the game quits. */
#include <signal.h>
#include <string.h>

#include "engine.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

lua_State *engine_state;
const char *scripts_folder;

static _Thread_local int on_main_thread;
static volatile sig_atomic_t terminated;

void require_main_thread(const char *what) {
    if (!on_main_thread) fatal("%s was called off the main thread", what);
}

static void note_termination(int number) {
    terminated = number;
}

static int host_terminated(lua_State *L) {
    lua_pushboolean(L, terminated);
    return 1;
}

static const luaL_Reg controls[] = {
    {"terminated", host_terminated},
    {"set_address", host_set_address},
    {NULL, NULL},
};

static void publish_command_line(lua_State *L, int argc, char **argv) {
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 0; i < argc; i++) {
        const char *quote = strchr(argv[i], ' ') ? "\"" : "";
        lua_pushfstring(L, "%s%s%s%s", i ? " " : "", quote, argv[i], quote);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    standin_set_command_line(lua_tostring(L, -1));
    luaL_ref(L, LUA_REGISTRYINDEX);
}

EXPORT int standin_main(int argc, char **argv) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    on_main_thread = 1;
    scripts_folder = getenv("STANDIN_SCRIPTS");
    if (!scripts_folder) fatal("STANDIN_SCRIPTS is not set: start it with scripts/standin");
    signal(SIGTERM, note_termination);
    standin_lua_start();
    start_interfaces(DEDICATED);
    start_reading_stdin();

    lua_State *L = engine_state = luaL_newstate();
    publish_command_line(L, argc, argv);
    lua_newtable(L);
    luaL_setfuncs(L, realm_controls, 0);
    lua_pushboolean(L, DEDICATED);
    lua_setfield(L, -2, "dedicated");
    start_script(L, "engine/main.lua", controls);

    lua_State *caller = luaL_newstate();
    luaL_checkstack(caller, argc, "arguments");
    lua_pushliteral(caller, "run");
    for (int i = 1; i < argc; i++) lua_pushstring(caller, argv[i]);
    if (call_dispatcher(caller, L) < 0) fatal("%s", lua_tostring(caller, -1));
    lua_close(caller);
    return 0;
}
