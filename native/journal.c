#include "journal.h"

#include <stdlib.h>
#include <string.h>

#include "platform.h"
#include "protocol.h"

#define MAX_ENTRIES 32768
#define MAX_BYTES (4u << 20)
#define MAX_TEXT (256u << 10)

typedef struct {
    char *frames[MAX_ENTRIES];
    uint64_t first, next;
    size_t bytes;
} Ring;

static Ring rings[JOURNAL_COUNT];

static size_t frame_size(const char *frame) {
    return frame ? HEADER_SIZE + read_u32(frame) : 0;
}

// The payload is the time, `head`, then `text`.
static void add(Ring *ring, int type, int realm, const void *head, size_t head_size,
                const char *text, size_t text_size) {
    double now = platform_now();
    if (text_size > MAX_TEXT) text_size = MAX_TEXT;
    size_t size = sizeof now + head_size + text_size;
    while (ring->next - ring->first == MAX_ENTRIES || ring->bytes + size > MAX_BYTES) {
        char *oldest = ring->frames[ring->first++ % MAX_ENTRIES];
        ring->bytes -= frame_size(oldest);
        free(oldest);
    }
    char *frame = malloc(HEADER_SIZE + size);
    if (frame) {
        write_header(frame, type, realm, (uint32_t)ring->next, size);
        memcpy(frame + HEADER_SIZE, &now, sizeof now);
        memcpy(frame + HEADER_SIZE + sizeof now, head, head_size);
        memcpy(frame + HEADER_SIZE + sizeof now + head_size, text, text_size);
    }
    ring->bytes += frame_size(frame);
    ring->frames[ring->next++ % MAX_ENTRIES] = frame;
}

void journal_add_console(int level, const unsigned char *color, const char *text, size_t size) {
    unsigned char head[] = {(unsigned char)level, color[0], color[1], color[2], color[3]};
    for (size_t at = 0; at < size; at += MAX_TEXT) {
        add(&rings[JOURNAL_CONSOLE], FRAME_CONSOLE, REALM_NONE, head, sizeof head, text + at,
            size - at);
    }
}

void journal_add_event(int realm, const char *kind, const char *data, size_t size) {
    add(&rings[JOURNAL_EVENTS], FRAME_EVENT, realm, kind, strlen(kind) + 1, data, size);
}

uint32_t journal_end(int journal) {
    return (uint32_t)rings[journal].next;
}

void journal_read(int journal, uint64_t *cursor, Buffer *out, size_t limit) {
    const Ring *ring = &rings[journal];
    if (*cursor < ring->first) *cursor = ring->first;
    while (*cursor < ring->next && out->size < limit) {
        const char *frame = ring->frames[(*cursor)++ % MAX_ENTRIES];
        buffer_add(out, frame, frame_size(frame));
    }
}
