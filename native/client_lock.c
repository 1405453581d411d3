#include "client_lock.h"

#include <string.h>

#include "engine.h"
#include "lua_shared.h"
#include "platform.h"
#include "protocol.h"

// Reads a decimal number up to `most`, or returns -1.
static long read_number(const char **text, long most) {
    const char *start = *text;
    long value = 0;
    while (**text >= '0' && **text <= '9' && value <= most) value = value * 10 + *(*text)++ - '0';
    return *text > start && value <= most ? value : -1;
}

static bool ends_or_has_port(const char *text) {
    if (*text == ':') {
        text++;
        if (read_number(&text, 65535) < 0) return false;
    }
    return !*text;
}

static bool is_this_machine(const char *text) {
    if (!strncmp(text, "loopback", 8)) return ends_or_has_port(text + 8);
    unsigned char octets[4];
    for (int i = 0; i < 4; i++) {
        long octet = read_number(&text, 255);
        if (octet < 0 || (i < 3 && *text++ != '.')) return false;
        octets[i] = (unsigned char)octet;
    }
    // Windows lists an adapter that is down as 0.0.0.0.
    if (!ends_or_has_port(text) || octets[0] == 0) return false;
    uint32_t address;
    memcpy(&address, octets, 4);
    return octets[0] == 127 || platform_is_own_address(address);
}

bool client_lock_allows(void) {
    // Listing the machine's addresses is too slow for every frame.
    static char judged[32];
    static bool verdict;

    if (lua_shared_interface(REALM_SERVER)) return true;
    const char *address = engine_server_address();
    if (!address || strlen(address) >= sizeof judged) {
        judged[0] = 0;
        return verdict = false;
    }
    if (strcmp(address, judged)) {
        strcpy(judged, address);
        verdict = is_this_machine(address);
    }
    return verdict;
}
