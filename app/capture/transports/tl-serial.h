/* One open serial port: raw, 8 bits, no parity, and ours alone.
 *
 * libserialport sets up real ports. It cannot open a pseudo-terminal, so those take a plain route through termios. */
#pragma once

#include "tl-link.h"

typedef struct TlSerial TlSerial;

TlSerial *tl_serial_open(const char *device, const TlLinkSettings *settings, GError **error);
void tl_serial_close(TlSerial *self);

/* Non-blocking. */
int tl_serial_get_fd(const TlSerial *self);
