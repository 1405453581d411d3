#include "engine.h"

#include "platform.h"

// None of these classes has a virtual destructor, so the slots are the same on every system.
#define CLIENT "VEngineClient015"
#define SLOT_CLIENT_COMMAND 7
#define SLOT_GET_NET_CHANNEL_INFO 72
#define SLOT_CHANNEL_GET_ADDRESS 1
#define SERVER "VEngineServer021"
#define SLOT_SERVER_COMMAND 36

typedef void *(*CreateInterface)(const char *, int *);
typedef void *(METHOD *Getter)(void *);
typedef void(METHOD *Command)(void *, const char *);

static void *client, *server;

static void find_interfaces(void) {
    static bool searched;
    if (searched) return;
    searched = true;
    CreateInterface create =
        (CreateInterface)platform_symbol(platform_library("engine"), "CreateInterface");
    if (!create) return;
    client = create(CLIENT, NULL);
    server = create(SERVER, NULL);
}

static void *get(void *object, int slot) {
    return object ? ((Getter)virtual_method(object, slot))(object) : NULL;
}

static bool command(void *object, int slot, const char *line) {
    if (object) ((Command)virtual_method(object, slot))(object, line);
    return object != NULL;
}

const char *engine_server_address(void) {
    find_interfaces();
    return get(get(client, SLOT_GET_NET_CHANNEL_INFO), SLOT_CHANNEL_GET_ADDRESS);
}

bool engine_client_command(const char *line) {
    find_interfaces();
    return command(client, SLOT_CLIENT_COMMAND, line);
}

bool engine_server_command(const char *line) {
    find_interfaces();
    return command(server, SLOT_SERVER_COMMAND, line);
}
