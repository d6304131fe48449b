/* RTT through OpenOCD. The recorder's channels are found by their names, and served on ports that are opened for this
 * capture alone. */
#include "tl-transports.h"

#include "tl-openocd-rtt.h"
#include "tl-probe-snapshot.h"
#include "tl-registry.h"
#include "tl-rtt-block.h"
#include "tl-socket.h"
#include "tl-symbols.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define CONTROL_BLOCK_SYMBOL "_SEGGER_RTT"

typedef struct {
    TlConnection base;
    uint64_t start, size; /* where the control block is sought */
    TlOpenOcdRtt *rtt;
    TlRttChannel up;
    GSocketConnection *stream;
    bool takes_commands;
    GSocketConnectable *command_port; /* only if the down channel has another number than the up channel */
} OpenOcd;

static bool locate(OpenOcd *self, GError **error)
{
    const TlConnectionSettings *settings = self->base.settings;
    if (settings->memory != NULL)
        return tl_memory_range_parse(settings->memory, &self->start, &self->size, error);
    if (settings->elf_path == NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_INVALID,
                             _("To find RTT’s control block, give the firmware’s ELF file with --elf, or the RAM to "
                               "search with --memory ADDR+SIZE."));
    g_autoptr(TlSymbols) symbols = tl_symbols_open(settings->elf_path, error);
    if (symbols == NULL)
        return false;
    g_autofree char *name = g_filename_display_name(settings->elf_path);
    uint64_t block_size;
    self->size = TL_RTT_SIGNATURE_SIZE;
    return tl_symbols_look_up(symbols, CONTROL_BLOCK_SYMBOL, &self->start, &block_size) ||
           tl_probe_fail(error, TL_PROBE_ERROR_NO_SYMBOL,
                         _("“%s” has no symbol %s, so that firmware does not use RTT, or the file is stripped. Build "
                           "it with the recorder’s RTT port, or take a snapshot of its buffer."),
                         name, CONTROL_BLOCK_SYMBOL);
}

/* Channels */

static bool is_wanted(const OpenOcd *self, const TlRecorder *recorder)
{
    const char *chosen = self->base.settings->recorder;
    return recorder->rtt_up_name != NULL && (chosen == NULL || g_str_equal(chosen, recorder->name));
}

/* The up channel that the user has named, or else the first that a recorder has. */
static const TlRttChannel *choose_channel(OpenOcd *self, const TlRttChannelList *list)
{
    const char *name = self->base.settings->channel;
    const TlRttChannel *named = tl_rtt_channel_list_find(list, name);
    const TlRecorder *recorder;
    for (size_t i = 0; (recorder = tl_registry_get_recorder(i)) != NULL; i++) {
        const TlRttChannel *own = tl_rtt_channel_list_find(list, recorder->rtt_up_name);
        if (own != NULL && is_wanted(self, recorder) && (name == NULL || own == named)) {
            self->base.recorder = recorder;
            return own;
        }
    }
    self->base.recorder = NULL;
    return named;
}

static char *dup_wanted_names(const OpenOcd *self)
{
    if (self->base.settings->channel != NULL)
        return tl_probe_dup_quote(self->base.settings->channel);
    GString *names = g_string_new(NULL);
    const TlRecorder *recorder;
    for (size_t i = 0; (recorder = tl_registry_get_recorder(i)) != NULL; i++)
        if (is_wanted(self, recorder))
            g_string_append_printf(names, "%s%s", names->len > 0 ? "”, “" : "", recorder->rtt_up_name);
    return g_string_free(names, FALSE);
}

static bool fail_without_channel(const OpenOcd *self, const TlRttChannelList *list, GError **error)
{
    g_autofree char *wanted = dup_wanted_names(self);
    g_autofree char *present = tl_rtt_channel_list_dup_text(list);
    g_autofree char *text = g_strdup_printf(
        _("The target has no RTT channel “%s”. Those that it has: %s. The recorder adds its channel when the firmware "
          "starts it, if it is built to use RTT. To record another channel, name it with --channel."),
        wanted, present);
    if (!tl_openocd_rtt_is_borrowed(self->rtt))
        return tl_probe_fail(error, TL_PROBE_ERROR_NOT_STARTED, "%s", text);
    return tl_probe_fail(error, TL_PROBE_ERROR_NOT_STARTED, "%s %s", text,
                         _("RTT was already set up in OpenOCD, and is used as it is. If the firmware has changed "
                           "since, start OpenOCD again."));
}

static bool list_channels(OpenOcd *self, TlRttChannels *channels, GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (tl_openocd_rtt_start(self->rtt, channels, cancellable, &failure))
        return true;
    if (!g_error_matches(failure, TL_PROBE_ERROR, TL_PROBE_ERROR_NO_BUFFER)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    const char *memory = self->base.settings->memory;
    g_autofree char *place =
        memory != NULL ? g_strdup(memory) : g_strdup_printf(CONTROL_BLOCK_SYMBOL ", 0x%" PRIx64, self->start);
    return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER,
                         _("There is no RTT control block at %s. The firmware writes it when it starts its recorder. "
                           "Check that the target runs, and that the ELF file or the range is that of its firmware."),
                         place);
}

/* A port passes what it is sent to the down channel of its own number, which may be another program's. */
static bool prepare_commands(OpenOcd *self, const TlRttChannelList *list, GError **error)
{
    const TlConnectionSettings *settings = self->base.settings;
    const TlRecorder *recorder =
        self->base.recorder != NULL ? self->base.recorder : tl_registry_find_recorder(settings->recorder);
    const TlRttChannel *down = tl_rtt_channel_list_find(list, recorder != NULL ? recorder->rtt_down_name : NULL);
    self->takes_commands = down != NULL && !settings->only_listens;
    if (!self->takes_commands || down->number == self->up.number)
        return true;
    self->command_port = tl_openocd_rtt_serve(self->rtt, down->number, error);
    return self->command_port != NULL;
}

static bool connect_to_channel(OpenOcd *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->base.settings->address;
    if (self->rtt == NULL)
        self->rtt = tl_openocd_rtt_new(address, self->start, self->size, cancellable, error);
    TlRttChannels channels;
    if (self->rtt == NULL || !list_channels(self, &channels, cancellable, error))
        return false;
    const TlRttChannel *up = choose_channel(self, &channels.up);
    if (up == NULL)
        return fail_without_channel(self, &channels.up, error);
    self->up = *up;
    g_autoptr(GSocketConnectable) port = tl_openocd_rtt_serve(self->rtt, up->number, error);
    if (port == NULL || !prepare_commands(self, &channels.down, error))
        return false;

    g_autoptr(GError) failure = NULL;
    if ((self->stream = tl_socket_connect(port, cancellable, &failure)) == NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_SERVER,
                             _("OpenOCD at %s opened a port for RTT, but that cannot be reached (%s). A tunnel or a "
                               "firewall must let more through than the Tcl port."),
                             address, failure->message);
    self->base.fd = tl_socket_get_fd(self->stream);
    return true;
}

/* The transport */

static bool openocd_disconnect(TlConnection *connection, GError **error G_GNUC_UNUSED)
{
    OpenOcd *self = (OpenOcd *)connection;
    g_clear_object(&self->stream);
    g_clear_object(&self->command_port);
    g_clear_pointer(&self->rtt, tl_openocd_rtt_free);
    return true;
}

/* If it is only the firmware that is not ready, that becomes the obstacle, and OpenOCD stays connected. */
static bool try_to_connect(OpenOcd *self, GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    bool is_connected = connect_to_channel(self, cancellable, &failure);
    if (!g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        g_clear_error(&self->base.obstacle);
    if (g_error_matches(failure, TL_PROBE_ERROR, TL_PROBE_ERROR_NO_BUFFER) ||
        g_error_matches(failure, TL_PROBE_ERROR, TL_PROBE_ERROR_NOT_STARTED)) {
        self->base.obstacle = g_steal_pointer(&failure);
    } else if (!is_connected) {
        openocd_disconnect(&self->base, NULL);
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return is_connected;
}

static void openocd_free(TlConnection *self)
{
    openocd_disconnect(self, NULL);
    g_clear_error(&self->obstacle);
    g_free(self);
}

static bool check_recorder(const TlConnectionSettings *settings, GError **error)
{
    const TlRecorder *recorder = tl_registry_find_recorder(settings->recorder);
    return recorder == NULL || recorder->rtt_up_name != NULL || settings->channel != NULL ||
           tl_probe_fail(error, TL_PROBE_ERROR_INVALID,
                         _("%s has no RTT channel of its own. Name the one to record with --channel."),
                         recorder->title);
}

static TlConnection *openocd_open(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error)
{
    OpenOcd self = { { &tl_openocd_transport, settings, -1 } };
    bool is_open = check_recorder(settings, error) && locate(&self, error) &&
                   (try_to_connect(&self, cancellable, error) || self.base.obstacle != NULL);
    return is_open ? g_memdup2(&self, sizeof self) : NULL;
}

static bool openocd_reopen(TlConnection *self, GCancellable *cancellable)
{
    return try_to_connect((OpenOcd *)self, cancellable, NULL);
}

/* A connection also empties the up channel of its number, so the one for commands lasts only a moment. */
static void openocd_send(TlConnection *connection, const uint8_t *data, size_t size)
{
    OpenOcd *self = (OpenOcd *)connection;
    if (self->command_port != NULL) {
        g_autoptr(GSocketConnection) stream = tl_socket_connect(self->command_port, NULL, NULL);
        if (stream != NULL)
            g_socket_send(g_socket_connection_get_socket(stream), (const char *)data, size, NULL, NULL);
    } else if (self->takes_commands) {
        tl_socket_send(connection, data, size);
    }
}

/* After a reset or with new firmware, the channel may be gone, or have another number. */
static bool openocd_check(TlConnection *connection, GCancellable *cancellable)
{
    OpenOcd *self = (OpenOcd *)connection;
    TlRttChannels channels;
    if (!tl_openocd_rtt_revive(self->rtt, &channels, cancellable, NULL))
        return g_cancellable_is_cancelled(cancellable);
    for (size_t i = 0; i < channels.up.n_items; i++)
        if (channels.up.items[i].number == self->up.number)
            return g_str_equal(channels.up.items[i].name, self->up.name);
    return false;
}

const TlTransport tl_openocd_transport = {
    .name = "openocd",
    .placeholder = N_("HOST:PORT"),
    .description = N_("Record RTT through OpenOCD’s Tcl port"),
    .is_rtt = true,
    .needs_location = true,
    .retry_ms = 500,
    .no_bytes_advice = N_("The RTT channel is there, but the recorder has not started. Check that the target is not "
                          "halted, and that the firmware starts its recorder or reads its commands."),
    .console_advice = N_("This RTT channel is no trace. Choose the recorder’s with --channel."),
    .open = openocd_open,
    .send = openocd_send,
    .dup_board_key = tl_socket_dup_board_key,
    .check = openocd_check,
    .disconnect = openocd_disconnect,
    .reopen = openocd_reopen,
    .free = openocd_free,
};
