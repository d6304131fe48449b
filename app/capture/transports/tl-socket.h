/* What the transports over TCP share. */
#pragma once

#include "tl-transport.h"

/* Returns: (transfer full): the peer at HOST:PORT. */
GSocketConnectable *tl_socket_parse_address(const char *address, GError **error);

/* Tries once, for a few seconds. The connection goes down if the peer vanishes. The error is the system's bare one. */
GSocketConnection *tl_socket_connect(GSocketConnectable *peer, GCancellable *cancellable, GError **error);

static inline int tl_socket_get_fd(GSocketConnection *stream)
{
    return g_socket_get_fd(g_socket_connection_get_socket(stream));
}

/* For a TlTransport. */
void tl_socket_send(TlConnection *self, const uint8_t *data, size_t size);
char *tl_socket_dup_board_key(const TlConnection *self);
