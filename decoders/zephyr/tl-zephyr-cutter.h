/* Finds the seams of a stream of one CPU: see TlDecoding. */
#pragma once

#include "tl-zephyr-system.h"

/* All zeroes is a start. */
typedef struct {
    uint64_t end_offset; /* of the previous record */
    uint32_t stamp, size;
    TlZephyrHabits habits;
    unsigned n_waited;
} TlZephyrCutter;

/* Call it before each record is applied. */
void tl_zephyr_cutter_take(TlZephyrCutter *self, const TlSeamRequest *request, const TlZephyrSystem *system,
                           const TlZephyrRecord *record);
