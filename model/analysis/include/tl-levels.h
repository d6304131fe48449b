/* A lane of numbers as people read it: heaps with what was allocated before the trace, and stacks in bytes. */
#pragma once

#include "tl-snapshot.h"

typedef struct {
    const TlEntity *source; /* has the series, and a heap's peak in its tally */
    int64_t base, unit;
} TlLevels;

TlLevels tl_levels_of(const TlSnapshot *snapshot, TlEntityId lane);

/* What a value of the source's series stands for. A heap is at its base until its first event. */
int64_t tl_levels_convert(const TlLevels *self, int64_t value);

/* The highest level in @range that the series lacks, since it held for no time. Its `level` is 0 if there is none. */
TlClue tl_levels_find_spike(const TlEntity *source, TlRange range);
