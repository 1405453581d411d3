/* The engine's interfaces. They have no virtual destructor, so the slots are the same on every OS.
 */
#include <string.h>

#include "engine.h"
#include "vtable.h"

enum { CLIENT_CMD = 7, GET_NET_CHANNEL_INFO = 72, CLIENT_CMD_UNRESTRICTED = 106 };
enum { SERVER_COMMAND = 36 };
enum { GET_ADDRESS = 1 };

VTABLE(VEngineClient015);
VTABLE(VEngineServer021);
VTABLE(INetChannelInfo);

static Object client = {VEngineClient015}, server = {VEngineServer021};
static int has_client;

typedef struct {
    const Function *vtable;
    char address[];
} Channel;

static Channel *channel;

static void expect(const void *self, const void *object, const char *method) {
    if (self != object) fatal("%s was called on a wrong or stale object", method);
    require_main_thread(method);
}

static void queue_command(const char *route, const char *text) {
    lua_State *caller = luaL_newstate();
    lua_pushstring(caller, route);
    lua_pushstring(caller, text);
    if (call_dispatcher(caller, engine_state) < 0) fatal("%s", lua_tostring(caller, -1));
    lua_close(caller);
}

static void THISCALL client_cmd(const Object *self, const char *text) {
    expect(self, &client, "ClientCmd");
    queue_command("console.add", text);
}

static void THISCALL server_command(const Object *self, const char *text) {
    expect(self, &server, "ServerCommand");
    queue_command("console.add_terminated", text);
}

static Channel *THISCALL get_net_channel_info(const Object *self) {
    expect(self, &client, "GetNetChannelInfo");
    return channel;
}

static const char *THISCALL get_address(const Channel *self) {
    expect(self, channel, "GetAddress");
    return self->address;
}

/* set_address(text or nil): each connection has a channel of its own. */
int host_set_address(lua_State *L) {
    const char *address = luaL_optstring(L, 1, NULL);
    free(channel);
    channel = NULL;
    if (address) {
        channel = malloc(sizeof *channel + strlen(address) + 1);
        channel->vtable = INetChannelInfo;
        strcpy(channel->address, address);
    }
    return 0;
}

void start_interfaces(int dedicated) {
    has_client = !dedicated;
    VEngineClient015[CLIENT_CMD] = (Function)client_cmd;
    VEngineClient015[CLIENT_CMD_UNRESTRICTED] = (Function)client_cmd;
    VEngineClient015[GET_NET_CHANNEL_INFO] = (Function)get_net_channel_info;
    VEngineServer021[SERVER_COMMAND] = (Function)server_command;
    INetChannelInfo[GET_ADDRESS] = (Function)get_address;
}

EXPORT void *CreateInterface(const char *name, int *code) {
    Object *found = NULL;
    if (has_client && strcmp(name, "VEngineClient015") == 0)
        found = &client;
    else if (strcmp(name, "VEngineServer021") == 0)
        found = &server;
    return interface_result(found, code);
}
