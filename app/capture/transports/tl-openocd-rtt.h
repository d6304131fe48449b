/* Sets RTT up in OpenOCD through its Tcl port, and takes it down again.
 *
 * OpenOCD has one RTT set-up for all its clients, and cannot be asked what that is. So if a control block has been
 * found already, as for an IDE's console, that set-up is used and left as it is. */
#pragma once

#include "tl-rtt-replies.h"
#include "tl-tcl.h"

typedef struct TlOpenOcdRtt TlOpenOcdRtt;

/* Connects to HOST:PORT. The control block is to be sought in the @size bytes at @start. */
TlOpenOcdRtt *tl_openocd_rtt_new(const char *address, uint64_t start, uint64_t size, GCancellable *cancellable,
                                 GError **error);

/* Undoes all that has been done, if OpenOCD still answers. */
void tl_openocd_rtt_free(TlOpenOcdRtt *self);

bool tl_openocd_rtt_is_borrowed(const TlOpenOcdRtt *self);

/* Seeks the control block and reads its channels. It may be called again after TL_PROBE_ERROR_NO_BUFFER, whose message
 * is not for the user. @error must not be NULL. */
bool tl_openocd_rtt_start(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error);

/* Reads the channels again, and takes polling up again, which OpenOCD gives up after one failed read. */
bool tl_openocd_rtt_revive(TlOpenOcdRtt *self, TlRttChannels *channels, GCancellable *cancellable, GError **error);

/* Has OpenOCD open a free port for the up and down channels of that number. Returns: (transfer full): its address. */
GSocketConnectable *tl_openocd_rtt_serve(TlOpenOcdRtt *self, unsigned channel, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOpenOcdRtt, tl_openocd_rtt_free)
