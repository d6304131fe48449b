/* A board, or a bridge in front of one, that listens at HOST:PORT. */
#include "tl-transports.h"

#include "tl-socket.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct {
    TlConnection base;
    GSocketConnection *stream;
} Tcp;

static bool tcp_claims(const char *address)
{
    return strchr(address, ':') != NULL && strchr(address, '/') == NULL;
}

static bool connect_to_peer(Tcp *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->base.settings->address;
    g_autoptr(GSocketConnectable) peer = tl_socket_parse_address(address, error);
    if (peer == NULL)
        return false;
    g_autoptr(GError) failure = NULL;
    self->stream = tl_socket_connect(peer, cancellable, &failure);
    if (self->stream == NULL) {
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
            _("There is no connection to %s (%s). Check the address, and that the board or its bridge is listening."),
            address, failure->message);
        return false;
    }
    self->base.fd = tl_socket_get_fd(self->stream);
    return true;
}

static TlConnection *tcp_open(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error)
{
    Tcp self = { { &tl_tcp_transport, settings } };
    return connect_to_peer(&self, cancellable, error) ? g_memdup2(&self, sizeof self) : NULL;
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
    .has_link_per_core = true,
    .retry_ms = 1000,
    .no_bytes_advice = N_("The connection is open. Check that this TCP port carries the trace, and that the firmware "
                          "starts its recorder. Some firmware waits for the start command."),
    .console_advice = N_("This is no trace. Choose another TCP port, or give the recorder one of its own."),
    .claims = tcp_claims,
    .open = tcp_open,
    .send = tl_socket_send,
    .dup_board_key = tl_socket_dup_board_key,
    .disconnect = tcp_disconnect,
    .reopen = tcp_reopen,
    .free = tcp_free,
};
