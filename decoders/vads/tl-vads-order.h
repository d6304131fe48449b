/* Puts a log's records in time order. A buffer may have wrapped around, and so may its timer; in a distributed log
 * each node has a buffer of its own. */
#pragma once

#include "tl-builder.h"
#include "tl-vads-layout.h"

typedef struct {
    uint64_t time_us;
    size_t offset;
} TlVadsEntry;

typedef struct {
    const TlVadsLayout *layout;
    const uint8_t *data;
    bool is_distributed; /* each node is a program of its own, not a processor of one */
    bool is_threaded;    /* the runtime leaves scheduling to the system, and logs no switches */
    GArray *entries;     /* TlVadsEntry: the valid records, oldest first */
} TlVadsLog;

/* Borrows @data. Warns about whatever it leaves out or moves. */
TlVadsLog tl_vads_log_new(const TlVadsLayout *layout, const uint8_t *data, size_t size, TlBuilder *builder);
void tl_vads_log_clear(TlVadsLog *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlVadsLog, tl_vads_log_clear)
