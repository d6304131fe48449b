/* The single calls of regions. They come from three places: the lanes of nested regions, a region's own spans, and the
 * events between which a rule defines an interval. Like jobs they are walked and never stored, in legs as in tl-pass.h.
 */
#pragma once

#include "tl-rules.h"

typedef enum {
    TL_CALL_WHOLE,
    TL_CALL_UNFINISHED, /* it goes on when the trace ends */
    TL_CALL_CUT,        /* its entry or its exit is not recorded */
    TL_CALL_DAMAGED,    /* a loss cuts it short */
} TlCallOutcome;

typedef struct {
    TlEntityId region;      /* none for an interval of the rules */
    const TlRule *interval; /* or NULL */
    TlEntityId task;        /* that began it, if known */
    TlEntityId lane;        /* where to look; never none */
    TlCallOutcome outcome;
    TlRange range; /* that it surely covers */
    int64_t self_ns;
    int64_t most_ns; /* that it may have lasted within the recorded time, if that is more; else 0 */
} TlCall;

typedef struct {
    const TlSnapshot *snapshot;
    void (*func)(const TlCall *call, void *data);
    void *data;
    const TlProgress *progress;
} TlCallQuery;

/* Hands on @call, as far as it goes before the first loss. */
void tl_call_report(const TlCallQuery *query, TlCall call);

static inline TlSample tl_call_get_sample(const TlCall *self, TlMetric metric)
{
    return (TlSample){ metric, self->lane, metric == TL_METRIC_SELF_TIME ? self->self_ns : tl_range_length(self->range),
                       self->range, self->outcome == TL_CALL_WHOLE ? TL_JOB_SURE : TL_JOB_STATE_UNKNOWN };
}

/* How far one lane, one region's spans or one interval has been followed. A zeroed one is at the start. */
typedef struct {
    TlEntityId source;
    TlSeriesPlace place; /* in spans and events, only the index counts */
    TlCall call;         /* that is open; its lane is none between two */
    bool has_entry, lacks_exit;
    bool has_had_exit, has_lacked_exit;
} TlCallWalk;

/* Both go on through the calls that nothing from @settled_ns on can change. With TL_TIME_MAX they go through all, and
 * cannot go on again. @walks holds a TlCallWalk for each source, and is empty at first. */
void tl_calls_walk_on(GArray *walks, const TlCallQuery *query, int64_t settled_ns);
void tl_interval_walk_on(TlCallWalk *self, const TlRule *interval, const TlCallQuery *query, int64_t settled_ns);
