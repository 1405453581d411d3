// Feeds the module's frame reader any bytes, in pieces of any size, with no socket or thread.
// The first byte chooses the size of the pieces, and whether the peer has shown the token.

// The reader's functions are static.
#include "link.c"

#include <assert.h>
#include <stdlib.h>

static const char TOKEN[SECRET_SIZE] = "the token";
static const uint8_t *input;
static size_t left, piece;
static bool token_shown;

int socket_receive(Socket socket, char *data, size_t size) {
    if (!left) return -1;
    if (size > piece) size = piece;
    if (size > left) size = left;
    memcpy(data, input, size);
    input += size;
    left -= size;
    return (int)size;
}

int socket_send(Socket socket, const char *data, size_t size) {
    assert(token_shown);
    return (int)(size < piece ? size : piece);
}

bool discovery_is_token(const char *text, size_t size) {
    token_shown = size == SECRET_SIZE && !memcmp(text, TOKEN, size);
    return token_shown;
}

const char *discovery_answer(void) {
    return TOKEN;
}

size_t status_json(char json[STATUS_SIZE]) {
    memset(json, ' ', STATUS_SIZE);
    return STATUS_SIZE;
}

void platform_terminate(void) {
    assert(token_shown);
}

double platform_now(void) {
    return 0;
}

bool platform_start_thread(void (*start)(void)) {
    return false;
}

Socket socket_listen(int *port) {
    return NO_SOCKET;
}

Socket socket_accept(Socket socket) {
    return NO_SOCKET;
}

Socket socket_waker(void) {
    return NO_SOCKET;
}

void socket_poll(struct pollfd *sockets, int count, int milliseconds) {}
void status_notice_stall(void) {}
void discovery_repair(void) {}
void platform_lock(void) {}
void platform_unlock(void) {}
void discovery_withdraw(void) {}
void socket_close(Socket socket) {}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    Peer *peer = peers;
    token_shown = data[0] & 1;
    *peer = (Peer){.used = true, .link = token_shown ? ++last_link : 0};
    links = token_shown;
    piece = 1 + (size_t)(data[0] >> 1) * (data[0] >> 1);
    input = data + 1;
    left = size - 1;
    while (peer->used) serve(peer, POLLIN);

    assert(!links && !followers);
    for (Request *request; (request = queue_take()); free(request)) {
        assert(token_shown && request->type == FRAME_CLOSED);
    }
    return 0;
}
