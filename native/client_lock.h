// Nothing of ours runs in the client realm on someone else's server.
#pragma once

#include <stdbool.h>

// True only when the server is known to be on this machine. Never enters a Lua state.
bool client_lock_allows(void);
