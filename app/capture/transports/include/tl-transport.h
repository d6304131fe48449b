/* A transport is a kind of way to a board, such as a serial port or TCP. A connection is one that has been opened.
 *
 * All that differs between transports is in TlTransport. Flags, settings and the Record dialog are made from the list
 * in tl-transport.c, so a new transport needs only a row there. */
#pragma once

#include "tl-live-format.h"

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TlTransport TlTransport;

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
    const TlTransport *transport;
    char *address;
    bool only_listens;
    const char *recorder; /* the static name of the one that the user has chosen, or NULL */

    int baud; /* these count only where the transport `has_baud` */
    TlFlowControl flow;
    bool lowers_dtr, lowers_rts;

    /* Where the transport `needs_location`, one of the first two says where RTT's control block is. Each may be NULL */
    const char *elf_path; /* a capture takes it from its option "elf" if neither is given */
    const char *memory;   /* ADDR+SIZE, as the user typed it */
    const char *channel;  /* RTT's up channel, by name or number, in place of the recorder's usual one */
} TlConnectionSettings;

/* Each transport's own struct begins with this. */
typedef struct {
    const TlTransport
        *transport; /* the settings' transport may have handed over to one that suits the address better */
    const TlConnectionSettings *settings;
    int fd; /* non-blocking; the board's bytes are read from it */

    /* A TL_PROBE_ERROR that may pass, or NULL. While there is one, there is no `fd`, and `reopen` tries again. */
    GError *obstacle;
    const TlRecorder *recorder; /* that the connection itself has shown the board to run, or NULL */
} TlConnection;

/* The texts are not translated yet. */
struct TlTransport {
    const char *name;                      /* of its flag, and in the settings */
    const char *placeholder, *description; /* for --help */
    bool is_path;                          /* its address names a file */
    bool has_baud;                         /* a baud rate limits it, and can be the wrong one */
    bool is_rtt;                           /* it reaches the board's RTT buffers through a debug server */
    bool needs_location;                   /* of RTT's control block */
    bool has_link_per_core;                /* the board may want a further connection for each core */
    int retry_ms;                          /* between tries to reopen */
    const char *no_bytes_advice, *console_advice;

    /* Whether an address that was typed looks like one of its own, by the text alone. Optional. */
    bool (*claims)(const char *address);

    /* @settings must outlast the connection. The error says what to try. */
    TlConnection *(*open)(const TlConnectionSettings *settings, GCancellable *cancellable, GError **error);

    /* Sends what is taken at once. A failure shows when reading, and the handshake repeats a command that is lost. */
    void (*send)(TlConnection *self, const uint8_t *data, size_t size);

    /* Returns: (transfer full): a text by which the same board is known another day, or NULL if there is none. */
    char *(*dup_board_key)(const TlConnection *self);

    /* Optional; called every few seconds while no bytes come. Returns false if none can come on this connection. */
    bool (*check)(TlConnection *self, GCancellable *cancellable);

    /* For when the board has gone. Fails, with the reason, if it could not be known again. */
    bool (*disconnect)(TlConnection *self, GError **error);

    /* One try to find the same board again, also under another name. */
    bool (*reopen)(TlConnection *self, GCancellable *cancellable);

    void (*free)(TlConnection *self);
};

/* Those that a user can choose, ending in NULL. */
const TlTransport *const *tl_transport_list(void);

/* NULL if none has that name. */
const TlTransport *tl_transport_find(const char *name);

/* The first that claims @address. There always is one. */
const TlTransport *tl_transport_for_address(const char *address);

/* From "none", "rts-cts" or "xon-xoff". */
bool tl_flow_control_from_name(const char *name, TlFlowControl *flow);
