/* The transports, each in a file of its own. */
#pragma once

#include "tl-transport.h"

extern const TlTransport tl_serial_transport;
extern const TlTransport tl_tcp_transport;
extern const TlTransport tl_openocd_transport;
extern const TlTransport tl_jlink_transport;

/* It has no flag: the serial transport hands over to it when a port turns out to be a pseudo-terminal. So it has only
 * what is asked of an open connection. */
extern const TlTransport tl_pty_transport;
