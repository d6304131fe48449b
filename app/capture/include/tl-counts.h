/* What a recording has come to so far. */
#pragma once

#include "tl-format.h"

typedef struct {
    const TlFormat *format; /* NULL until it is known */
    uint64_t n_events, n_lost_events;
    bool counts_losses; /* else the number of lost events is not known */
    TlRange range;
    int64_t disorder_ns;       /* see TlSorterBounds */
    GArray *warnings;          /* TlWarning; complete only once the recording has ended */
    GError *refusal;           /* why no more of it is decoded, or NULL */
    const char *needed_option; /* that would overcome the refusal, or NULL */
} TlCounts;
