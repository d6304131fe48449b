/* Where a task's time went. The parts add up to the range, to the nanosecond.
 *
 * On several CPUs, a ready task counts as waiting for the one on which it next runs. */
#pragma once

#include "tl-jobs.h"

typedef enum {
    TL_CAUSE_OWN,
    TL_CAUSE_PREEMPTED,   /* by: a task; itself, where an earlier job of it had yet to finish */
    TL_CAUSE_INTERRUPTED, /* by: the interrupt, if known */
    TL_CAUSE_BLOCKED,     /* by: the holder, if known */
    TL_CAUSE_HELD,        /* by: the task or interrupt that held the scheduler or interrupts, if known */
    TL_CAUSE_OTHER,       /* by: the idle or less urgent task that kept the CPU although this one was ready */
    TL_N_CAUSES,
} TlCause;

/* Of a task or an interrupt. */
typedef struct {
    TlEntityId by;
    int64_t ns;
} TlShare;

typedef struct {
    TlCause cause;
    TlEntityId by;
    TlEntityId on; /* what it was blocked on, if known */
    TlState state; /* for OTHER, the task's */
    int64_t ns;
    TlRange longest;   /* of the stretches that make it up */
    GArray *meanwhile; /* for BLOCKED, a TlShare for each that ran, the longest first; else NULL */
} TlPart;

/* Returns: (transfer full): TlPart, the longest first. */
GArray *tl_why_list_parts(const TlSnapshot *snapshot, const TlJob *job, const TlProgress *progress);

/* Calls @func for each stretch of @range in which another task had the CPU that @task wanted, in time order. */
void tl_why_walk_preemptions(const TlSnapshot *snapshot, TlEntityId task, TlRange range,
                             void (*func)(TlEntityId by, TlRange range, void *data), void *data,
                             const TlProgress *progress);

/* The CPU that @task wants in that interval of its series, if that is known. */
TlEntityId tl_why_find_cpu(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval);

/* How far ahead that has to look. */
int64_t tl_why_find_cpu_time(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval);

/* The word that scripts see, such as "preempted". */
const char *tl_cause_get_key(TlCause cause);

/* Returns: (transfer full): translated; phrases such as "Preempted by Fast" and "Net ran meanwhile", and one sentence
 * on the whole. */
char *tl_part_dup_label(const TlPart *self, const TlSnapshot *snapshot, TlEntityId task);
char *tl_share_dup_label(const TlShare *self, const TlSnapshot *snapshot);
char *tl_why_dup_sentence(const TlSnapshot *snapshot, const TlJob *job, const GArray *parts);
