/* What serial ports and pseudo-terminals share: a terminal device that is raw, 8 bits, no parity, and ours alone.
 *
 * libserialport sets up real ports. It cannot open one without modem lines, so those take a plain route through
 * termios. */
#pragma once

#include "tl-transport.h"

#include <sys/stat.h>

enum {
    TL_TTY_RETRY_MS = 200,
};

typedef struct {
    TlConnection base;
    struct sp_port *port; /* NULL on the plain route */
} TlTty;

/* `base` must have its settings. */
bool tl_tty_open(TlTty *self, const char *device, GError **error);

/* It may be closed already. */
void tl_tty_close(TlTty *self);

void tl_tty_send(TlConnection *self, const uint8_t *data, size_t size);

static inline bool tl_timespec_equal(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}
