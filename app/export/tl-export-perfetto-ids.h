/* The numbers by which Perfetto knows processes and threads. They are the traced system's own where it has such. */
#pragma once

#include "tl-snapshot.h"

typedef struct {
    GHashTable *real_ids; /* by entity */
    uint32_t highest_real_id;
} TlPerfettoIds;

void tl_perfetto_ids_init(TlPerfettoIds *self, const TlSnapshot *snapshot);
void tl_perfetto_ids_clear(TlPerfettoIds *self);

/* @track is an entity, or any number beyond them. None gives 0, which Perfetto takes for an idle CPU. */
uint32_t tl_perfetto_ids_get(const TlPerfettoIds *self, uint32_t track);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlPerfettoIds, tl_perfetto_ids_clear)
