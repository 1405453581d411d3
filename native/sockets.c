#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include "sockets.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

static void enable(Socket socket, int level, int option) {
    int on = 1;
    setsockopt(socket, level, option, (const char *)&on, sizeof on);
}

// Makes the socket non-blocking and keeps it from the game's child processes.
static Socket prepared(Socket socket) {
    if (socket == NO_SOCKET) return socket;
#ifdef _WIN32
    u_long on = 1;
    ioctlsocket(socket, FIONBIO, &on);
    SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0);
#else
    fcntl(socket, F_SETFL, O_NONBLOCK);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
#endif
#ifdef SO_NOSIGPIPE
    enable(socket, SOL_SOCKET, SO_NOSIGPIPE);
#endif
    return socket;
}

static Socket kept_if(bool usable, Socket socket) {
    if (!usable && socket != NO_SOCKET) socket_close(socket);
    return usable ? socket : NO_SOCKET;
}

static Socket bound_to_loopback(int type, struct sockaddr_in *address) {
#ifdef _WIN32
    WSADATA winsock;
    if (WSAStartup(MAKEWORD(2, 2), &winsock)) return NO_SOCKET;
#endif
    Socket bound = prepared(socket(AF_INET, type, 0));
#ifdef _WIN32
    enable(bound, SOL_SOCKET, SO_EXCLUSIVEADDRUSE);
#endif
    socklen_t size = sizeof *address;
    address->sin_family = AF_INET;
    address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return kept_if(!bind(bound, (struct sockaddr *)address, size) &&
                       !getsockname(bound, (struct sockaddr *)address, &size),
                   bound);
}

Socket socket_listen(int *port) {
    struct sockaddr_in address = {0};
    Socket listener = bound_to_loopback(SOCK_STREAM, &address);
    *port = ntohs(address.sin_port);
    return kept_if(!listen(listener, 64), listener);
}

Socket socket_waker(void) {
    struct sockaddr_in address = {0};
    Socket waker = bound_to_loopback(SOCK_DGRAM, &address);
    return kept_if(!connect(waker, (struct sockaddr *)&address, sizeof address), waker);
}

Socket socket_accept(Socket listener) {
    Socket peer = prepared(accept(listener, NULL, NULL));
    if (peer != NO_SOCKET) enable(peer, IPPROTO_TCP, TCP_NODELAY);
    return peer;
}

static int outcome(long moved) {
    if (moved > 0) return (int)moved;
#ifdef _WIN32
    return moved < 0 && WSAGetLastError() == WSAEWOULDBLOCK ? 0 : -1;
#else
    return moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
#endif
}

int socket_receive(Socket socket, char *data, size_t size) {
    return outcome(recv(socket, data, (int)size, 0));
}

int socket_send(Socket socket, const char *data, size_t size) {
    return outcome(send(socket, data, (int)size, MSG_NOSIGNAL));
}

void socket_poll(struct pollfd *sockets, int count, int milliseconds) {
#ifdef _WIN32
    WSAPoll(sockets, count, milliseconds);
#else
    poll(sockets, count, milliseconds);
#endif
}

void socket_close(Socket socket) {
#ifdef _WIN32
    closesocket(socket);
#else
    close(socket);
#endif
}
