/* The regions that are open on each task. An end closes the latest one of its family, whatever has been opened since.
 */
#pragma once

#include "tl-vads-tasks.h"

typedef struct {
    TlBuilder *builder;
    GTree *stacks;
} TlVadsRegions;

TlVadsRegions tl_vads_regions_new(TlBuilder *builder);
void tl_vads_regions_clear(TlVadsRegions *self);

/* @family is the region itself, or none for all functions. */
void tl_vads_regions_open(TlVadsRegions *self, const TlVadsTask *task, TlEntityId family, TlEntityId region,
                          int64_t time_ns);

/* Returns the region that was closed, or none. */
TlEntityId tl_vads_regions_close(TlVadsRegions *self, const TlVadsTask *task, TlEntityId family, int64_t time_ns);

/* Abandons those that are open: where their task ended, or else at @end_ns. */
void tl_vads_regions_finish(TlVadsRegions *self, int64_t end_ns);
