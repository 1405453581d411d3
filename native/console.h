// Console output, for the journal and for the call that printed it. Lua can read none of it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Call on the main thread. Returns false if the engine offers no way to listen.
bool console_start(void);
// Until `console_end_call`, what the main thread prints belongs to this call.
void console_begin_call(uint32_t link, int realm, uint32_t id);
// Sends what the call has printed so far. This has to come before its reply.
void console_flush_call(void);
void console_end_call(void);
