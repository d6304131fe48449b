#pragma once

#include "tl-targets.h"

/* A snapshot's whole visit, to a server that sends the input and hangs up. */
void tl_target_run_gdb(const TlTarget *self, const uint8_t *data, size_t size);
void tl_target_run_tcl(const TlTarget *self, const uint8_t *data, size_t size);

/* The same, to a sound server whose target's memory is the input. */
void tl_target_run_buffers(const TlTarget *self, const uint8_t *data, size_t size);
