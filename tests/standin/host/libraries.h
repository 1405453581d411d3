/* What the stand-in's libraries export to each other. The game has none of these names. */
#ifndef STANDIN_LIBRARIES_H
#define STANDIN_LIBRARIES_H

#include "lua.h"
#include "platform.h"

enum { REALM_CLIENT, REALM_SERVER, REALM_MENU, REALM_COUNT };

typedef struct {
    const Function *vtable;
    lua_State *state;
} LuaInterface;

/* lua_shared */
void standin_lua_start(void);
LuaInterface *standin_interface(int realm);
void standin_create_interface(int realm);
void standin_destroy_interface(int realm);
lua_State *standin_create_state(int realm);

/* tier0 */
void standin_set_command_line(const char *line);
void standin_replace_spew(void);
void standin_spew(int level, const unsigned char colour[4], const char *text);

#endif
