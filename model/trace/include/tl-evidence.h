/* How much of a stretch of time a trace really shows. */
#pragma once

#include "tl-snapshot.h"

/* Whether events are missing in @range, ends included; and a time in it before which none are. */
bool tl_loss_find_start(const TlSnapshot *snapshot, TlRange range, int64_t *start_ns);

/* From when on nothing was lost up to @time_ns: the trace's start, or the end of a loss. */
int64_t tl_loss_find_end(const TlSnapshot *snapshot, int64_t time_ns);

/* The time in which CPUs executed a task or an interrupt. Logarithmic. */
int64_t tl_snapshot_sum_busy_time(const TlSnapshot *snapshot, TlEntityId id, TlRange range);

/* The time in which a CPU executed instructions for whoever these times belong to. */
int64_t tl_state_times_get_busy(const TlStateTimes *times);

/* How busy a task, an interrupt or a CPU was. Its load is `busy_ns` over `known_ns`. */
typedef struct {
    int64_t busy_ns;
    int64_t known_ns; /* in which the trace shows whether it was busy */
    int64_t whole_ns;
    int64_t most_ns; /* that it can have been busy */
} TlBusyShare;

/* What the loads of one range have in common. */
typedef struct {
    const TlSnapshot *snapshot;
    TlRange range;
    int64_t lost_ns;
    int64_t unknown_ns;       /* of all CPUs together, up to the range's length */
    int64_t silent_ns;        /* of the CPU of which least is known */
    int64_t later_unknown_ns; /* the part of `unknown_ns` that follows each CPU's first switch */
    TlRange unsettled;        /* until every CPU that ever switches has done so */
} TlCoverage;

/* Takes time in proportion to the number of CPUs. */
TlCoverage tl_coverage_measure(const TlSnapshot *snapshot, TlRange range);

/* The most that @task can have run unseen. */
int64_t tl_coverage_get_hidden(const TlCoverage *self, TlEntityId task);

/* @id may also be an interrupt's lane. Logarithmic. */
TlBusyShare tl_coverage_get_load(const TlCoverage *self, TlEntityId id);

/* Whether so much is not known that people should be told. */
static inline bool tl_busy_share_is_partial(TlBusyShare self)
{
    return self.whole_ns - self.known_ns > self.whole_ns / 100;
}

/* Of TL_WHOLE_SHARE, rounded up; 0 if @whole_ns is. */
int64_t tl_share_of(int64_t part_ns, int64_t whole_ns);

/* "34.1%"; "~34.1%" if it is partial; "?" if nothing is known. */
TlTimeText tl_busy_share_format(TlBusyShare self);

/* Returns: (transfer full): a translated sentence on how much is not known; or NULL if that is next to nothing. */
char *tl_coverage_dup_remark(const TlCoverage *self);

/* Whether the trace shows how much of a heap was in use when it began. If not, its levels are lower bounds. */
bool tl_heap_is_first_level_known(const TlSnapshot *snapshot, TlEntityId id);
