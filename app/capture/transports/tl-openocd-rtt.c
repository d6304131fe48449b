#include "tl-openocd-rtt.h"

#include "tl-rtt-block.h"
#include "tl-socket.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define SET_UP "rtt setup 0x%" PRIx64 " %" PRIu64 " {SEGGER RTT}"

/* Gives its status, and then as much of the list as it had when it failed. */
#define LIST_CHANNELS "format {%d %s} [catch {rtt channels} _tracelane] [set _tracelane]"

enum {
    N_PORT_TRIES = 5,
};

struct TlOpenOcdRtt {
    GSocketConnection *stream;
    TlTcl *tcl;
    uint64_t start, size;
    uint64_t near_start, near_size; /* the part of that in which the block is thought to be */
    bool is_borrowed;

    /* What there is to undo */
    bool is_set_up, is_paused;
    guint64 old_interval_ms; /* 0 if it has not been changed */
    GArray *ports;           /* guint16 */
};

static bool is_refusal(const GError *error)
{
    return g_error_matches(error, TL_PROBE_ERROR, TL_PROBE_ERROR_REFUSED);
}

static bool tells_of_block(const char *list)
{
    return strstr(list, "Channels:") != NULL;
}

/* For a command whose result is of no interest. */
static bool run(TlOpenOcdRtt *self, const char *command, GCancellable *cancellable, GError **error)
{
    g_autofree char *result = tl_tcl_run(self->tcl, cancellable, error, "%s", command);
    return result != NULL;
}

static bool connect_to_server(TlOpenOcdRtt *self, const char *address, GCancellable *cancellable, GError **error)
{
    g_autoptr(GSocketConnectable) peer = tl_socket_parse_address(address, error);
    if (peer == NULL)
        return false;
    g_autoptr(GError) failure = NULL;
    if ((self->stream = tl_socket_connect(peer, cancellable, &failure)) == NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_SERVER,
                             _("No debug server listens at %s (%s). Start the server, and check its port."), address,
                             failure->message);
    self->tcl = tl_tcl_new(tl_link_new(g_socket_connection_get_socket(self->stream), address), cancellable, error);
    return self->tcl != NULL;
}

TlOpenOcdRtt *tl_openocd_rtt_new(const char *address, uint64_t start, uint64_t size, GCancellable *cancellable,
                                 GError **error)
{
    g_autoptr(TlOpenOcdRtt) self = g_new(TlOpenOcdRtt, 1);
    *self = (TlOpenOcdRtt){ .start = start,
                            .size = size,
                            .near_start = start,
                            .near_size = size,
                            .ports = g_array_new(FALSE, FALSE, sizeof(guint16)) };
    if (!connect_to_server(self, address, cancellable, error))
        return NULL;
    g_autofree char *list = tl_tcl_run(self->tcl, cancellable, error, "%s", LIST_CHANNELS);
    if (list == NULL)
        return NULL;
    self->is_borrowed = tells_of_block(list);
    return g_steal_pointer(&self);
}

/* It is one command, so that a server that has stopped answering is waited for only once. */
static void undo(TlOpenOcdRtt *self)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (guint i = 0; i < self->ports->len; i++)
        g_string_append_printf(script, "catch {rtt server stop %u}; ", g_array_index(self->ports, guint16, i));
    if (self->old_interval_ms > 0) /* this starts polling, so it comes before "stop" */
        g_string_append_printf(script, "rtt polling_interval %" G_GUINT64_FORMAT "; ", self->old_interval_ms);
    if (self->is_borrowed && self->is_paused)
        g_string_append(script, "rtt start");
    /* Only a search in vain makes OpenOCD forget the block. Otherwise the next capture would take it for an IDE's, and
     * use it though the firmware has changed. */
    if (self->is_set_up)
        g_string_append_printf(script, "rtt stop; " SET_UP "; rtt start; " SET_UP, self->start, (uint64_t)1,
                               self->start, self->size);
    if (script->len > 0)
        run(self, script->str, NULL, NULL);
}

void tl_openocd_rtt_free(TlOpenOcdRtt *self)
{
    if (self->tcl != NULL)
        undo(self);
    g_clear_pointer(&self->tcl, tl_tcl_free);
    g_clear_object(&self->stream);
    g_array_unref(self->ports);
    g_free(self);
}

bool tl_openocd_rtt_is_borrowed(const TlOpenOcdRtt *self)
{
    return self->is_borrowed;
}

static bool list_from_memory(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    uint64_t address;
    if (!tl_rtt_block_find(self->tcl, self->near_start, self->near_size, &address, cancellable, error))
        return false;
    self->near_start = address;
    self->near_size = TL_RTT_SIGNATURE_SIZE;
    return tl_rtt_block_read_channels(self->tcl, address, channels, cancellable, error);
}

/* "rtt start" succeeds without a control block; only "rtt channels" then fails. */
static bool start_and_list(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    g_autofree char *list = tl_tcl_run(self->tcl, cancellable, error, "rtt start; %s", LIST_CHANNELS);
    if (list == NULL)
        return false;
    if (!tells_of_block(list))
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER, "no control block");
    if (list[0] != '0')
        return list_from_memory(self, channels, cancellable, error);
    tl_rtt_channels_read(channels, list);
    return true;
}

/* Memory that cannot be read holds no block, and may become readable, as after a reset. */
static bool try_here(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    if (start_and_list(self, channels, cancellable, error))
        return true;
    if (is_refusal(*error))
        (*error)->code = TL_PROBE_ERROR_NO_BUFFER;
    return false;
}

static bool search(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    self->is_set_up = true;
    for (uint64_t offset = 0;; offset += TL_RTT_SEARCH_STEP) {
        uint64_t size = MIN(self->size - offset, TL_RTT_SEARCH_STEP + TL_RTT_SIGNATURE_SIZE);
        self->near_start = self->start + offset;
        self->near_size = size;
        g_autofree char *command = g_strdup_printf(SET_UP "; rtt stop", self->near_start, size);
        if (!run(self, command, cancellable, error))
            return false;
        if (try_here(self, channels, cancellable, error))
            return true;
        if (!g_error_matches(*error, TL_PROBE_ERROR, TL_PROBE_ERROR_NO_BUFFER) || offset + size == self->size)
            return false;
        g_clear_error(error);
    }
}

bool tl_openocd_rtt_start(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    return (self->is_borrowed ? try_here : search)(self, channels, cancellable, error);
}

bool tl_openocd_rtt_revive(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    self->is_paused = true;
    if (!run(self, "rtt stop", cancellable, error) || !start_and_list(self, channels, cancellable, error))
        return false;
    self->is_paused = false;
    return true;
}

/* A poll takes at most 1024 bytes, so the usual 100 ms would carry only 10 kB/s. Setting the interval before RTT has
 * been set up crashes OpenOCD. */
static bool hasten_polling(TlOpenOcdRtt *self, GError **error)
{
    g_autofree char *interval = tl_tcl_run(self->tcl, NULL, error, "rtt polling_interval");
    if (interval == NULL)
        return false;
    self->old_interval_ms = g_ascii_strtoull(interval, NULL, 10);
    return run(self, "rtt polling_interval 1", NULL, error);
}

/* One that is free on this computer, where OpenOCD usually runs; or 0. */
static guint16 find_free_port(GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, error);
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    if (socket == NULL || !g_socket_bind(socket, any, FALSE, error))
        return 0;
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, error);
    return bound != NULL ? g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)) : 0;
}

/* Returns 0 on failure. It cannot be cancelled, or it would not be known whether the port is ours to close. */
static guint16 open_port(TlOpenOcdRtt *self, unsigned channel, GError **error)
{
    for (unsigned n_tries = 1;; n_tries++) {
        guint16 port = find_free_port(error);
        if (port == 0)
            return 0;
        g_autoptr(GError) failure = NULL;
        g_autofree char *command = g_strdup_printf("rtt server start %u %u", port, channel);
        if (run(self, command, NULL, &failure))
            return port;
        if (!is_refusal(failure) || n_tries == N_PORT_TRIES) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return 0;
        }
    }
}

GSocketConnectable *tl_openocd_rtt_serve(TlOpenOcdRtt *self, unsigned channel, GError **error)
{
    /* The host's name may have other addresses too, where that port is some other program's. */
    g_autoptr(GSocketAddress) server = g_socket_connection_get_remote_address(self->stream, error);
    if (server == NULL || (self->ports->len == 0 && !hasten_polling(self, error)))
        return NULL;
    guint16 port = open_port(self, channel, error);
    if (port == 0)
        return NULL;
    g_array_append_val(self->ports, port);
    return G_SOCKET_CONNECTABLE(
        g_inet_socket_address_new(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(server)), port));
}
