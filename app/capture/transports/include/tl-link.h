/* The way to a board: a serial port, a pseudo-terminal or a TCP connection, as one non-blocking file descriptor. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TL_FLOW_CONTROL_NONE,
    TL_FLOW_CONTROL_HARDWARE, /* RTS and CTS */
    TL_FLOW_CONTROL_SOFTWARE, /* XON and XOFF, which takes those two bytes out of the stream: only for text */
} TlFlowControl;

enum {
    TL_DEFAULT_BAUD = 115200,
    TL_MAX_BAUD = 1000000000,
};

typedef struct {
    char *address; /* a device's path, or HOST:PORT */
    bool is_tcp;
    int baud;
    TlFlowControl flow;
    bool lowers_dtr, lowers_rts;
    bool only_listens;
} TlLinkSettings;

/* "none", "rts-cts" and "xon-xoff". */
const char *tl_flow_control_get_name(TlFlowControl flow);
bool tl_flow_control_from_name(const char *name, TlFlowControl *flow);

typedef struct TlLink TlLink;

/* Copies the settings. The link is not open yet. */
TlLink *tl_link_new(const TlLinkSettings *settings);
void tl_link_free(TlLink *self);

/* The error says what to try. Once it has been open, this finds the same board again, also under another name. */
bool tl_link_open(TlLink *self, GCancellable *cancellable, GError **error);
void tl_link_close(TlLink *self);

/* False for a bare pseudo-terminal, whose name will next belong to some other program. */
bool tl_link_can_return(const TlLink *self);

int tl_link_get_fd(const TlLink *self);

/* Sends what the link takes at once. */
void tl_link_send(TlLink *self, const uint8_t *data, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLink, tl_link_free)
