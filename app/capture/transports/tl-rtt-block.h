/* Reads RTT's control block from the target's memory, for when OpenOCD cannot list its channels: it also reads the name
 * of an unused channel, at address 0, and gives up on a target that has no memory there. */
#pragma once

#include "tl-rtt-replies.h"
#include "tl-tcl.h"

enum {
    TL_RTT_SIGNATURE_SIZE = 16,
    TL_RTT_SEARCH_STEP = 8 << 10, /* so that a slow probe answers each command in time, and a search can be stopped */
};

/* Of the first block in the @size bytes at @start. Without one, the error is TL_PROBE_ERROR_NO_BUFFER. */
bool tl_rtt_block_find(TlTcl *tcl, uint64_t start, uint64_t size, uint64_t *address, GCancellable *cancellable,
                       GError **error);

bool tl_rtt_block_read_channels(TlTcl *tcl, uint64_t address, TlRttChannels *channels, GCancellable *cancellable,
                                GError **error);
