// The newest console output and events, kept as numbered frames. All of it needs the lock.
#pragma once

#include <stdint.h>

#include "buffer.h"

// Two rings, so that a flood of console output cannot push out an error.
enum { JOURNAL_CONSOLE, JOURNAL_EVENTS, JOURNAL_COUNT };

void journal_add_console(int level, const unsigned char *color, const char *text, size_t size);
// `realm` is the realm whose Lua wrote the event, or REALM_NONE for the module itself.
void journal_add_event(int realm, const char *kind, const char *data, size_t size);
// The id that the next frame gets.
uint32_t journal_end(int journal);
// Adds the frames from `*cursor` on while `out` is under `limit`. A gap in their ids is a loss.
void journal_read(int journal, uint64_t *cursor, Buffer *out, size_t limit);
