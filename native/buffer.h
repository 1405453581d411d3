// A growing run of bytes, and frames written into one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

// These return false when memory runs out, and then add nothing.
bool buffer_reserve(Buffer *buffer, size_t more);
bool buffer_add(Buffer *buffer, const void *data, size_t size);
bool buffer_add_frame(Buffer *buffer, int type, int realm, uint32_t id, const void *payload,
                      size_t size);

void buffer_drop_front(Buffer *buffer, size_t size);
void buffer_free(Buffer *buffer);

void write_header(char *header, int type, int realm, uint32_t id, size_t size);
uint32_t read_u32(const char *bytes);
