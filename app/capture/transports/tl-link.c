#include "tl-link.h"

#include "tl-ports.h"
#include "tl-serial.h"

#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CONNECT_TIMEOUT_S = 5,
    IDLE_S = 3, /* before a quiet peer is probed, once a second */
    N_PROBES = 5,
};

struct TlLink {
    TlLinkSettings settings;
    TlSerial *serial;
    GSocketConnection *connection;

    /* What was opened last, in order to know it again. */
    TlPort *usb_port;
    bool was_pseudo_terminal;
    struct stat name_status;
    struct timespec listed_at; /* when /dev had last changed, as of the last list of ports */
    char *found_device;
};

static const char *const flow_names[] = {
    [TL_FLOW_CONTROL_NONE] = "none", [TL_FLOW_CONTROL_HARDWARE] = "rts-cts", [TL_FLOW_CONTROL_SOFTWARE] = "xon-xoff"
};

const char *tl_flow_control_get_name(TlFlowControl flow)
{
    return flow_names[flow];
}

bool tl_flow_control_from_name(const char *name, TlFlowControl *flow)
{
    for (TlFlowControl each = 0; each < G_N_ELEMENTS(flow_names); each++) {
        if (g_strcmp0(name, flow_names[each]) == 0) {
            *flow = each;
            return true;
        }
    }
    return false;
}

TlLink *tl_link_new(const TlLinkSettings *settings)
{
    TlLink *self = g_new0(TlLink, 1);
    self->settings = *settings;
    self->settings.address = g_strdup(settings->address);
    return self;
}

void tl_link_free(TlLink *self)
{
    tl_link_close(self);
    g_clear_pointer(&self->usb_port, tl_port_free);
    g_free(self->found_device);
    g_free(self->settings.address);
    g_free(self);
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

static bool connect_by_tcp(TlLink *self, GCancellable *cancellable, GError **error)
{
    const char *address = self->settings.address;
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
    self->connection = g_socket_client_connect(client, peer, cancellable, &failure);
    if (self->connection == NULL) {
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
            _("There is no connection to %s (%s). Check the address, and that the board or its bridge is listening."),
            address, failure->message);
        return false;
    }
    watch_peer(g_socket_connection_get_socket(self->connection));
    return true;
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static const char *find_usb_board(TlLink *self)
{
    struct stat folder = { 0 };
    stat("/dev", &folder);
    if (!is_same_time(folder.st_mtim, self->listed_at)) {
        g_autoptr(GPtrArray) ports = tl_ports_list();
        const TlPort *port = tl_port_find_again(self->usb_port, ports);
        g_free(self->found_device);
        self->found_device = port != NULL ? g_strdup(port->device) : NULL;
        self->listed_at = folder.st_mtim;
    }
    return self->found_device;
}

/* The name to open, or NULL while the board is away. */
static const char *find_device(TlLink *self)
{
    struct stat now;
    if (self->usb_port != NULL)
        return find_usb_board(self);
    /* A link that was left behind leads to whoever got that pseudo-terminal next. */
    bool is_stale = self->was_pseudo_terminal && lstat(self->settings.address, &now) == 0 &&
                    now.st_ino == self->name_status.st_ino && is_same_time(now.st_ctim, self->name_status.st_ctim);
    return is_stale ? NULL : self->settings.address;
}

bool tl_link_open(TlLink *self, GCancellable *cancellable, GError **error)
{
    if (self->settings.is_tcp)
        return connect_by_tcp(self, cancellable, error);
    const char *name = find_device(self);
    if (name == NULL) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("The board is not plugged in."));
        return false;
    }

    /* libserialport knows a port only by its own name, not by a link such as those in /dev/serial/by-id. */
    g_autofree char *resolved = realpath(name, NULL);
    const char *device = resolved != NULL ? resolved : name;
    self->serial = tl_serial_open(device, &self->settings, error);
    if (self->serial == NULL)
        return false;
    g_clear_pointer(&self->usb_port, tl_port_free);
    self->usb_port = tl_port_new_if_usb(device);
    self->was_pseudo_terminal = g_str_has_prefix(device, "/dev/pts/");
    lstat(self->settings.address, &self->name_status);
    return true;
}

void tl_link_close(TlLink *self)
{
    g_clear_pointer(&self->serial, tl_serial_close);
    g_clear_object(&self->connection);
}

bool tl_link_can_return(const TlLink *self)
{
    return !self->was_pseudo_terminal || S_ISLNK(self->name_status.st_mode);
}

int tl_link_get_fd(const TlLink *self)
{
    return self->serial != NULL ? tl_serial_get_fd(self->serial)
                                : g_socket_get_fd(g_socket_connection_get_socket(self->connection));
}

void tl_link_send(TlLink *self, const uint8_t *data, size_t size)
{
    /* A link that has failed shows that to the reader, and a command that was not taken is repeated. */
    ssize_t n_sent = self->serial != NULL ? write(tl_link_get_fd(self), data, size)
                                          : send(tl_link_get_fd(self), data, size, MSG_NOSIGNAL);
    (void)n_sent;
}
