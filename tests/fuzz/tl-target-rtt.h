#pragma once

#include "tl-targets.h"

/* Reads the input as OpenOCD's list of RTT channels, as J-Link's banner, and as one core's stream. */
void tl_target_run_rtt(const TlTarget *self, const uint8_t *data, size_t size);
