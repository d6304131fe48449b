/* What changed between two traces, or ranges of them. Things are matched by name, and those that share one count
 * together. */
#pragma once

#include "tl-analysis.h"

typedef enum {
    TL_MEASURE_MAXIMUM, /* of `metric` */
    TL_MEASURE_MEAN,
    TL_MEASURE_LOAD,     /* of TL_WHOLE_SHARE. It depends on how long a run lasted, so it never fails */
    TL_MEASURE_FINDINGS, /* how many of one kind; nor does this fail */
    TL_MEASURE_LEVEL,    /* a queue's or a heap's peak, or a task's least free stack; nor this */
} TlMeasure;

typedef struct {
    bool is_known;
    int64_t value;
    bool is_bound;   /* the value is at least that */
    bool is_sampled; /* it has whole samples, and not only something that was cut off */
    int64_t most;    /* what it may have come to; `doubt` says why */
    TlJobDoubt doubt;
    bool has_moment;
    TlSample worst;
} TlFigure;

typedef struct {
    const char *name; /* "" for findings */
    TlEntityKind subject_kind;
    TlMeasure measure;
    TlMetric metric;
    TlFindingKind finding;
    TlFigure before, after;
    TlOutcome outcome;
    bool is_of_chain;   /* whose name is its path, and whose times are latencies */
    const char *reason; /* translated; or NULL */
} TlChange;

/* A time fails if it has grown by more than both. */
typedef struct {
    int64_t share, ns;
} TlThreshold;

/* Returns: (transfer full): TlChange, which point into both snapshots. It walks through their chains, so it blocks. */
GArray *tl_comparison_list(const TlAnalysis *before, const TlAnalysis *after, TlThreshold threshold);

/* Returns: (transfer full): for scripts, such as "response_max"; and translated, such as "Response time, maximum". */
char *tl_change_dup_key(const TlChange *self);
char *tl_change_dup_label(const TlChange *self);

/* The word for its subject, as in a rules file; and the unit of its figures. */
const char *tl_change_get_section(const TlChange *self);
TlUnit tl_change_get_unit(const TlChange *self);

/* Both are "" if there is no such number. The growth is such as "+12.5%". */
TlTimeText tl_change_format(const TlChange *self, const TlFigure *figure);
TlTimeText tl_change_format_growth(const TlChange *self);
