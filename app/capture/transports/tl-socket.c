#include "tl-socket.h"

#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum {
    CONNECT_TIMEOUT_S = 5,
    IDLE_S = 3, /* before a quiet peer is probed, once a second */
    N_PROBES = 5,
};

/* A peer that loses power closes nothing. No probes go out while a command is unacknowledged, hence the timeout. */
static void watch_peer(GSocket *socket)
{
    g_socket_set_keepalive(socket, TRUE);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, IDLE_S, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, N_PROBES, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, (IDLE_S + N_PROBES) * 1000, NULL);
}

GSocketConnectable *tl_socket_parse_address(const char *address, GError **error)
{
    g_autoptr(GSocketConnectable) peer = g_network_address_parse(address, 0, NULL);
    if (peer != NULL && g_network_address_get_port(G_NETWORK_ADDRESS(peer)) != 0)
        return g_steal_pointer(&peer);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("“%s” is not an address. Write it as HOST:PORT."),
                address);
    return NULL;
}

GSocketConnection *tl_socket_connect(GSocketConnectable *peer, GCancellable *cancellable, GError **error)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, CONNECT_TIMEOUT_S);
    GSocketConnection *stream = g_socket_client_connect(client, peer, cancellable, error);
    if (stream != NULL)
        watch_peer(g_socket_connection_get_socket(stream));
    return stream;
}

void tl_socket_send(TlConnection *self, const uint8_t *data, size_t size)
{
    send(self->fd, data, size, MSG_NOSIGNAL);
}

char *tl_socket_dup_board_key(const TlConnection *self)
{
    return g_strdup(self->settings->address);
}
