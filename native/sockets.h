// Non-blocking sockets on the loopback address, the same on Winsock and POSIX.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#include <winsock2.h>
typedef SOCKET Socket;
#define NO_SOCKET INVALID_SOCKET
#else
#include <poll.h>
typedef int Socket;
#define NO_SOCKET (-1)
#endif

// Listens on a free port.
Socket socket_listen(int *port);
Socket socket_accept(Socket listener);
// A datagram socket connected to itself: sending to it ends a `socket_poll`.
Socket socket_waker(void);
// These return the bytes moved, 0 when they would block, and -1 when the connection is over.
int socket_receive(Socket socket, char *data, size_t size);
int socket_send(Socket socket, const char *data, size_t size);
void socket_poll(struct pollfd *sockets, int count, int milliseconds);
void socket_close(Socket socket);
