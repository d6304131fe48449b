/* The RTT port of SEGGER's J-Link software, which finds the control block by itself. It knows channels only by number.
 */
#include "tl-transports.h"

#include "tl-probe-error.h"
#include "tl-rtt-replies.h"
#include "tl-socket.h"

#include <glib/gi18n.h>

enum {
    USUAL_CHANNEL = 1, /* the first after the terminal's, which is what the recorders take */
    BANNER_US = 3000000,
};

typedef struct {
    TlConnection base;
    unsigned channel;
    GSocketConnection *stream;
} JLink;

static TlBannerState read_banner(GSocket *socket, GString *banner, GCancellable *cancellable)
{
    int64_t deadline_us = g_get_monotonic_time() + BANNER_US;
    TlBannerState state = TL_BANNER_INCOMPLETE;
    char byte;
    while (state == TL_BANNER_INCOMPLETE &&
           g_socket_condition_timed_wait(socket, G_IO_IN, MAX(deadline_us - g_get_monotonic_time(), 0), cancellable,
                                         NULL) &&
           g_socket_receive_with_blocking(socket, &byte, 1, FALSE, cancellable, NULL) == 1) {
        g_string_append_c(banner, byte);
        state = tl_jlink_judge_banner(banner->str, banner->len);
    }
    return state;
}

static bool skip_banner(JLink *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->base.settings->address;
    g_autoptr(GString) banner = g_string_new(NULL);
    TlBannerState state = read_banner(g_socket_connection_get_socket(self->stream), banner, cancellable);
    if (state == TL_BANNER_WHOLE)
        return true;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    if (state != TL_BANNER_REFUSAL)
        return tl_probe_fail(error, TL_PROBE_ERROR_WRONG_SERVER,
                             _("What listens at %s does not greet as J-Link’s RTT port does. That port is usually "
                               "19021, and serves one program at a time. Record a plain stream with --tcp."),
                             address);
    const char *last_line = strrchr(g_strchomp(banner->str), '\n');
    g_autofree char *quote = tl_probe_dup_quote(last_line != NULL ? last_line + 1 : banner->str);
    return tl_probe_fail(error, TL_PROBE_ERROR_BUSY,
                         _("J-Link at %s turned the connection down (%s). Close the IDE’s RTT console, or whatever "
                           "else reads that port."),
                         address, quote);
}

static bool connect_to_server(JLink *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->base.settings->address;
    g_autoptr(GSocketConnectable) peer = tl_socket_parse_address(address, error);
    if (peer == NULL)
        return false;
    g_autofree char *request = g_strdup_printf("$$SEGGER_TELNET_ConfigStr=RTTCh;%u$$", self->channel);
    g_autoptr(GError) failure = NULL;
    if ((self->stream = tl_socket_connect(peer, cancellable, &failure)) == NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_SERVER,
                             _("There is no connection to %s (%s). J-Link’s RTT port is open only while its GDB "
                               "server, J-Link Commander or an IDE is connected to the target."),
                             address, failure->message);

    /* After 100 ms, or after any other byte, the server would pass this on to the board. */
    self->base.fd = tl_socket_get_fd(self->stream);
    tl_socket_send(&self->base, (const uint8_t *)request, strlen(request));
    if (!skip_banner(self, cancellable, error))
        g_clear_object(&self->stream);
    return self->stream != NULL;
}

static TlConnection *jlink_open(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error)
{
    guint64 channel = USUAL_CHANNEL;
    if (settings->channel != NULL &&
        !g_ascii_string_to_unsigned(settings->channel, 10, 0, G_MAXUINT8, &channel, NULL)) {
        tl_probe_fail(error, TL_PROBE_ERROR_INVALID, _("J-Link knows an RTT channel only by its number, such as 1."));
        return NULL;
    }
    JLink self = { { &tl_jlink_transport, settings }, (unsigned)channel };
    return connect_to_server(&self, cancellable, error) ? g_memdup2(&self, sizeof self) : NULL;
}

static bool jlink_disconnect(TlConnection *self, GError **error G_GNUC_UNUSED)
{
    g_clear_object(&((JLink *)self)->stream);
    return true;
}

static bool jlink_reopen(TlConnection *self, GCancellable *cancellable)
{
    return connect_to_server((JLink *)self, cancellable, NULL);
}

static void jlink_free(TlConnection *self)
{
    jlink_disconnect(self, NULL);
    g_free(self);
}

const TlTransport tl_jlink_transport = {
    .name = "jlink",
    .placeholder = N_("HOST:PORT"),
    .description = N_("Record RTT from J-Link’s RTT port"),
    .is_rtt = true,
    .retry_ms = 1000,
    .no_bytes_advice = N_("J-Link is connected. Check that the target runs, that the firmware starts its recorder, "
                          "and that this is its RTT channel: 1, unless --channel gives another."),
    .console_advice = N_("This RTT channel is no trace. Choose the recorder’s with --channel."),
    .open = jlink_open,
    .send = tl_socket_send,
    .dup_board_key = tl_socket_dup_board_key,
    .disconnect = jlink_disconnect,
    .reopen = jlink_reopen,
    .free = jlink_free,
};
