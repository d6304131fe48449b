/* A serial port. One on USB is found again after unplugging, under whatever name it has then. */
#include "tl-transports.h"

#include "tl-ports.h"
#include "tl-tty.h"

#include <glib/gi18n.h>
#include <stdlib.h>

typedef struct {
    TlTty tty;
    TlPort *usb_port;          /* what was opened last, or NULL if that is not on USB */
    char *found_device;        /* where that is now, or NULL while it is away, */
    struct timespec listed_at; /* as of this change to /dev */
} Serial;

static bool open_port(Serial *self, const char *name, GError **error)
{
    /* libserialport knows a port only by its own name, not by a link such as those in /dev/serial/by-id. */
    g_autofree char *resolved = realpath(name, NULL);
    const char *device = resolved != NULL ? resolved : name;
    if (!tl_tty_open(&self->tty, device, error))
        return false;
    g_clear_pointer(&self->usb_port, tl_port_free);
    self->usb_port = tl_port_new_if_usb(device);
    return true;
}

static TlConnection *serial_open(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error)
{
    g_autofree char *device = realpath(settings->address, NULL);
    if (device != NULL && g_str_has_prefix(device, "/dev/pts/"))
        return tl_pty_transport.open(settings, cancellable, error);
    Serial self = { { { &tl_serial_transport, settings } } };
    return open_port(&self, settings->address, error) ? g_memdup2(&self, sizeof self) : NULL;
}

static char *serial_dup_board_key(const TlConnection *connection)
{
    const TlPort *port = ((const Serial *)connection)->usb_port;
    if (port == NULL)
        return g_canonicalize_filename(connection->settings->address, NULL);
    bool is_unique = port->serial_number[0] != '\0' && !port->has_twin;
    return g_strdup_printf("%04x:%04x %s %s", port->vendor_id, port->product_id,
                           is_unique ? port->serial_number : port->device, port->interface);
}

static bool serial_disconnect(TlConnection *self, GError **error G_GNUC_UNUSED)
{
    tl_tty_close((TlTty *)self);
    return true;
}

/* Listing the ports opens some of them, so it is done only when /dev has changed. */
static const char *find_usb_board(Serial *self)
{
    struct stat folder = { 0 };
    stat("/dev", &folder);
    if (!tl_timespec_equal(folder.st_mtim, self->listed_at)) {
        g_autoptr(GPtrArray) ports = tl_ports_list();
        const TlPort *port = tl_port_find_again(self->usb_port, ports);
        g_free(self->found_device);
        self->found_device = port != NULL ? g_strdup(port->device) : NULL;
        self->listed_at = folder.st_mtim;
    }
    return self->found_device;
}

static bool serial_reopen(TlConnection *connection, GCancellable *cancellable G_GNUC_UNUSED)
{
    Serial *self = (Serial *)connection;
    const char *name = self->usb_port != NULL ? find_usb_board(self) : connection->settings->address;
    return name != NULL && open_port(self, name, NULL);
}

static void serial_free(TlConnection *connection)
{
    Serial *self = (Serial *)connection;
    tl_tty_close(&self->tty);
    g_clear_pointer(&self->usb_port, tl_port_free);
    g_free(self->found_device);
    g_free(self);
}

const TlTransport tl_serial_transport = {
    .name = "port",
    .placeholder = N_("DEVICE"),
    .description = N_("Record from this serial port"),
    .is_path = true,
    .has_baud = true,
    .retry_ms = TL_TTY_RETRY_MS,
    .no_bytes_advice =
        N_("Check that this is the right port, that the board’s transmit pin is wired to it, and that the "
           "firmware starts its recorder. Some firmware waits for DTR, or for the start command."),
    .console_advice = N_("The baud rate is right, but this is no trace. Choose the board’s other port, or give the "
                         "recorder a line of its own."),
    .open = serial_open,
    .send = tl_tty_send,
    .dup_board_key = serial_dup_board_key,
    .disconnect = serial_disconnect,
    .reopen = serial_reopen,
    .free = serial_free,
};
