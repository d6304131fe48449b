/* A board, or a bridge in front of one, that listens at HOST:PORT. */
#include "tl-transports.h"

#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CONNECT_TIMEOUT_S = 5,
    IDLE_S = 3, /* before a quiet peer is probed, once a second */
    N_PROBES = 5,
};

typedef struct {
    TlConnection base;
    GSocketConnection *stream;
} Tcp;

static bool tcp_claims(const char *address)
{
    return strchr(address, ':') != NULL && strchr(address, '/') == NULL;
}

/* A peer that loses power closes nothing. No probes go out while a command is unacknowledged, hence the timeout. */
static void watch_peer(GSocket *socket)
{
    g_socket_set_keepalive(socket, TRUE);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, IDLE_S, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, N_PROBES, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, (IDLE_S + N_PROBES) * 1000, NULL);
}

static bool connect_to_peer(Tcp *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->base.settings->address;
    g_autoptr(GSocketConnectable) peer = g_network_address_parse(address, 0, NULL);
    if (peer == NULL || g_network_address_get_port(G_NETWORK_ADDRESS(peer)) == 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("“%s” is not an address. Write it as HOST:PORT."),
                    address);
        return false;
    }
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GError) failure = NULL;
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, CONNECT_TIMEOUT_S);
    self->stream = g_socket_client_connect(client, peer, cancellable, &failure);
    if (self->stream == NULL) {
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
            _("There is no connection to %s (%s). Check the address, and that the board or its bridge is listening."),
            address, failure->message);
        return false;
    }
    GSocket *socket = g_socket_connection_get_socket(self->stream);
    watch_peer(socket);
    self->base.fd = g_socket_get_fd(socket);
    return true;
}

static TlConnection *tcp_open(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error)
{
    Tcp self = { { &tl_tcp_transport, settings } };
    return connect_to_peer(&self, cancellable, error) ? g_memdup2(&self, sizeof self) : NULL;
}

static void tcp_send(TlConnection *self, const uint8_t *data, size_t size)
{
    send(self->fd, data, size, MSG_NOSIGNAL);
}

static char *tcp_dup_board_key(const TlConnection *self)
{
    return g_strdup(self->settings->address);
}

static bool tcp_disconnect(TlConnection *self, GError **error G_GNUC_UNUSED)
{
    g_clear_object(&((Tcp *)self)->stream);
    return true;
}

static bool tcp_reopen(TlConnection *self, GCancellable *cancellable)
{
    return connect_to_peer((Tcp *)self, cancellable, NULL);
}

static void tcp_free(TlConnection *self)
{
    tcp_disconnect(self, NULL);
    g_free(self);
}

const TlTransport tl_tcp_transport = {
    .name = "tcp",
    .placeholder = N_("HOST:PORT"),
    .description = N_("Record from this address"),
    .retry_ms = 1000,
    .no_bytes_advice = N_("The connection is open. Check that this TCP port carries the trace, and that the firmware "
                          "starts its recorder. Some firmware waits for the start command."),
    .console_advice = N_("This is no trace. Choose another TCP port, or give the recorder one of its own."),
    .claims = tcp_claims,
    .open = tcp_open,
    .send = tcp_send,
    .dup_board_key = tcp_dup_board_key,
    .disconnect = tcp_disconnect,
    .reopen = tcp_reopen,
    .free = tcp_free,
};
