// The network thread: it admits peers, answers what needs no Lua, and queues the rest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns the port, or 0.
int link_listen(void);
bool link_start(void);
// Frames for a link that has closed are dropped.
void link_send(uint32_t link, int type, int realm, uint32_t id, const char *payload, size_t size);

// These need the lock to be held.
void link_broadcast_status(void);
void link_journal_grew(void);
