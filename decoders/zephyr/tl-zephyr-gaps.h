/* Where events are missing: marks the loss, says why, and forgets what may have changed in it. */
#pragma once

#include "tl-zephyr-system.h"

/* A full buffer drops events with no mark, and that shows only some time later. The hole is then taken to be the
 * longest of the recent silences. All zeroes is a start. */
typedef struct {
    struct {
        int64_t length_ns, switched_ns; /* the last switch before it */
    } longest[2];                       /* of the present stretch of time, and of the one before */
    int64_t stretch_end_ns;
    int64_t known_since_ns; /* the end of the last loss */
} TlZephyrSilences;

/* Call it for each record, before the system's core moves on to it. */
void tl_zephyr_silences_note(TlZephyrSilences *self, const TlZephyrCore *core, int64_t time_ns);

/* These are about the system's present core. */
void tl_zephyr_begin_gap(TlZephyrSystem *system, const TlZephyrSilences *silences, TlZephyrGap gap);
void tl_zephyr_end_gap(TlZephyrSystem *system, TlZephyrSilences *silences, TlZephyrGap gap, const TlZephyrRecord *next);
