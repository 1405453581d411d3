#include "realms.h"

#include "client_lock.h"
#include "protocol.h"
#include "status.h"

typedef struct {
    Presence presence;
    void *interface;
    lua_State *state;
    const void *registry;
    // A userdata whose finalizer tells of the state's end. Addresses cannot: they are reused.
    void *sentinel;
} Realm;

static Realm realms[REALM_COUNT];
static RealmLost on_lost;

void realms_start(RealmLost lost) {
    on_lost = lost;
}

static void detach(int realm, Presence presence) {
    Presence before = realms[realm].presence;
    if (before == presence) return;
    realms[realm] = (Realm){.presence = presence};
    status_set_realm(realm, presence);
    if (before == PRESENCE_UP) {
        on_lost(realm, presence == PRESENCE_LOCKED ? "client_locked" : "realm_lost");
    }
}

static int on_state_closing(lua_State *L) {
    const void *sentinel = lua.touserdata(L, 1);
    for (int realm = 0; sentinel && realm < REALM_COUNT; realm++) {
        if (realms[realm].sentinel == sentinel) detach(realm, PRESENCE_DOWN);
    }
    return 0;
}

// A new state exists for some frames before the game's libraries are in it.
static bool has_libraries(lua_State *L) {
    lua.pushstring(L, "hook");
    lua.rawget(L, LUA_GLOBALS);
    bool loaded = lua.type(L, -1) == LUA_TABLE;
    lua.settop(L, -2);
    return loaded;
}

static void attach(int realm, void *interface) {
    lua_State *L = lua_shared_state(interface);
    if (!L || lua.status(L) || !has_libraries(L)) return;
    Realm *entry = &realms[realm];
    *entry = (Realm){PRESENCE_UP, interface, L, lua.topointer(L, LUA_REGISTRY), NULL};

    // The interface may name a coroutine, which must then outlive its owner's interest in it.
    lua.pushthread(L);
    registry_set(L, &entry->state);

    entry->sentinel = lua.newuserdata(L, 1);
    lua.createtable(L, 0, 1);
    set_function(L, "__gc", on_state_closing);
    lua.setmetatable(L, -2);
    registry_set(L, &entry->sentinel);
    status_set_realm(realm, PRESENCE_UP);
}

lua_State *realm_enter(int realm) {
    const Realm *entry = &realms[realm];
    void *interface = lua_shared_interface(realm);
    if (interface && realm == REALM_CLIENT && !client_lock_allows()) {
        detach(realm, PRESENCE_LOCKED);
    } else if (!interface || interface != entry->interface || lua.status(entry->state)) {
        detach(realm, PRESENCE_DOWN);
        if (interface) attach(realm, interface);
    }
    return entry->state;
}

const char *realm_refusal(int realm) {
    return realms[realm].presence == PRESENCE_LOCKED ? "client_locked" : "realm_unavailable";
}

int realm_of(lua_State *L) {
    const void *registry = lua.topointer(L, LUA_REGISTRY);
    int realm = 0;
    while (realm < REALM_COUNT && realms[realm].registry != registry) realm++;
    return realm;
}
