#include "tl-link.h"

#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
    TIMEOUT_S = 5,
    HURRIED_TIMEOUT_S = 2,
};

struct TlLink {
    GSocket *socket;
    GSocketConnection *connection; /* closes the socket when it goes; may be NULL */
    char *address;
    int64_t deadline_us;
    bool is_hurried, is_closed;
    size_t offset, size;
    char received[4096];
};

TlLink *tl_link_new(GSocket *socket, const char *address)
{
    TlLink *self = g_new0(TlLink, 1);
    self->socket = g_object_ref(socket);
    self->address = g_strdup(address);
    g_socket_set_timeout(socket, 0);
    g_socket_set_blocking(socket, FALSE);
    /* Otherwise each request would wait until the small acknowledgement before it has arrived. */
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    return self;
}

TlLink *tl_link_connect(const char *address, GCancellable *cancellable, GError **error)
{
    g_autoptr(GSocketConnectable) peer = g_network_address_parse(address, 0, NULL);
    if (peer == NULL || g_network_address_get_port(G_NETWORK_ADDRESS(peer)) == 0) {
        tl_probe_fail(error, TL_PROBE_ERROR_INVALID, _("“%s” is not an address. Write it as HOST:PORT."), address);
        return NULL;
    }
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GError) failure = NULL;
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, TIMEOUT_S);
    GSocketConnection *connection = g_socket_client_connect(client, peer, cancellable, &failure);
    if (connection == NULL) {
        if (!g_cancellable_set_error_if_cancelled(cancellable, error))
            tl_probe_fail(error, TL_PROBE_ERROR_NO_SERVER,
                          _("No debug server listens at %s (%s). Start the server, and check its port."), address,
                          failure->message);
        return NULL;
    }
    TlLink *self = tl_link_new(g_socket_connection_get_socket(connection), address);
    self->connection = connection;
    return self;
}

void tl_link_free(TlLink *self)
{
    g_clear_object(&self->connection);
    g_object_unref(self->socket);
    g_free(self->address);
    g_free(self);
}

const char *tl_link_get_address(const TlLink *self)
{
    return self->address;
}

void tl_link_start_waiting(TlLink *self)
{
    self->deadline_us =
        g_get_monotonic_time() + (self->is_hurried ? HURRIED_TIMEOUT_S : TIMEOUT_S) * G_TIME_SPAN_SECOND;
}

void tl_link_hurry(TlLink *self)
{
    self->is_hurried = true;
    self->deadline_us = MIN(self->deadline_us, g_get_monotonic_time() + HURRIED_TIMEOUT_S * G_TIME_SPAN_SECOND);
}

bool tl_link_is_closed(const TlLink *self)
{
    return self->is_closed;
}

static bool wait_for(TlLink *self, GIOCondition condition, GCancellable *cancellable, GError **error)
{
    int64_t left_us = self->deadline_us - g_get_monotonic_time();
    if (left_us > 0 && g_socket_condition_timed_wait(self->socket, condition, left_us, cancellable, NULL))
        return true;
    return !g_cancellable_set_error_if_cancelled(cancellable, error) &&
           tl_probe_fail(error, TL_PROBE_ERROR_LOST,
                         _("The debug server at %s has stopped answering. Check its log, and the probe’s cable."),
                         self->address);
}

/* Judges what a send or a receive returned. */
static bool is_open(TlLink *self, gssize n_moved, const GError *failure, GError **error)
{
    self->is_closed = n_moved <= 0 && !g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
    return !self->is_closed ||
           tl_probe_fail(error, TL_PROBE_ERROR_LOST,
                         _("The debug server at %s has closed the connection. Check its log, and the probe’s cable."),
                         self->address);
}

bool tl_link_send(TlLink *self, const char *data, size_t size, GError **error)
{
    for (size_t n_sent = 0; n_sent < size;) {
        g_autoptr(GError) failure = NULL;
        gssize n_taken = g_socket_send(self->socket, data + n_sent, size - n_sent, NULL, &failure);
        if (!is_open(self, n_taken, failure, error) || (n_taken < 0 && !wait_for(self, G_IO_OUT, NULL, error)))
            return false;
        n_sent += MAX(n_taken, 0);
    }
    return true;
}

int tl_link_read_byte(TlLink *self, GCancellable *cancellable, GError **error)
{
    while (self->offset == self->size) {
        if (!wait_for(self, G_IO_IN, cancellable, error))
            return -1;
        g_autoptr(GError) failure = NULL;
        gssize size = g_socket_receive(self->socket, self->received, sizeof self->received, NULL, &failure);
        if (!is_open(self, size, failure, error))
            return -1;
        self->offset = 0;
        self->size = MAX(size, 0);
    }
    return (uint8_t)self->received[self->offset++];
}
