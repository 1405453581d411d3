#include "buffer.h"

#include <stdlib.h>
#include <string.h>

#include "protocol.h"

#define KEPT_WHEN_EMPTY (256u << 10)

bool buffer_reserve(Buffer *buffer, size_t more) {
    size_t needed = buffer->size + more;
    if (needed <= buffer->capacity) return true;
    size_t capacity = needed + needed / 2;
    char *data = realloc(buffer->data, capacity);
    if (!data) return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_add(Buffer *buffer, const void *data, size_t size) {
    if (!size) return true;
    if (!buffer_reserve(buffer, size)) return false;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

bool buffer_add_frame(Buffer *buffer, int type, int realm, uint32_t id, const void *payload,
                      size_t size) {
    char header[HEADER_SIZE];
    write_header(header, type, realm, id, size);
    return buffer_reserve(buffer, HEADER_SIZE + size) && buffer_add(buffer, header, HEADER_SIZE) &&
           buffer_add(buffer, payload, size);
}

void buffer_drop_front(Buffer *buffer, size_t size) {
    if (!size) return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
    if (!buffer->size && buffer->capacity > KEPT_WHEN_EMPTY) buffer_free(buffer);
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

// Every platform of the game is little-endian.
void write_header(char *header, int type, int realm, uint32_t id, size_t size) {
    uint32_t length = (uint32_t)size;
    memcpy(header, &length, 4);
    header[4] = (char)type;
    header[5] = (char)realm;
    memcpy(header + 6, &id, 4);
}

uint32_t read_u32(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, 4);
    return value;
}
