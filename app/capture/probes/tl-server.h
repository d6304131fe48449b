/* One visit to a debug server: halt, read, leave. Nothing here can write to the target, reset it or end it. */
#pragma once

#include "tl-link.h"
#include "tl-probe-snapshot.h"

typedef struct {
    /* Takes @link. */
    void *(*create)(TlLink *link);
    bool (*halt)(void *server, GCancellable *cancellable, GError **error);

    /* Appends at least one of those bytes to @out. Memory that cannot be read gives TL_PROBE_ERROR_TORN. */
    bool (*read)(void *server, uint64_t address, size_t size, GByteArray *out, GCancellable *cancellable,
                 GError **error);

    /* Called whatever came of `halt`. Closes the connection, and frees the server. */
    TlTargetState (*leave)(void *server, bool stays_halted, GCancellable *cancellable);
} TlServerClass;

extern const TlServerClass tl_gdb_server, tl_openocd_server;
