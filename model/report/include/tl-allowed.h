/* The values that rules allow for one measure of one task, interrupt or region. */
#pragma once

#include "tl-check.h"

/* An end that no rule gives is TL_TIME_MIN or TL_TIME_MAX. */
typedef struct {
    int64_t least_ns, most_ns;
} TlAllowed;

/* Of all @rules together, which may be NULL. Either @timing or @region is given. */
TlAllowed tl_allowed_find(const GArray *rules, const TlSnapshot *snapshot, const TlTiming *timing,
                          const TlRegionTiming *region, TlMetric metric);
