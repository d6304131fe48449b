/* What the event log says about the two ends of a wait. */
#pragma once

#include "tl-snapshot.h"

/* Finds the call by which @task blocked at @start_ns. @object is what it waited for, or none for a delay.
 * Returns false if no such call was recorded shortly before. */
bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object);

/* One task or interrupt making another ready. */
typedef struct {
    TlEntityId waker, woken; /* none if there is no such wake-up */
    int64_t time_ns;
} TlWake;

/* The wake-up that ends the wait in which @task is at @time_ns, or else ended its last one shortly before.
 * A delay or a time-out has none: the tick ends it, in whichever task happens to run. */
TlWake tl_wake_find_of(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns);

/* The first wake-up by @waker in @range, unless that is too many events away. */
TlWake tl_wake_find_by(const TlSnapshot *snapshot, TlEntityId waker, TlRange range);

/* The task that holds a lock at that time, if that is known. */
TlEntityId tl_lock_find_holder(const TlSnapshot *snapshot, TlEntityId lock, int64_t time_ns);

/* For each entity, the waits for it. Those that are still open count up to the trace's end. */
TlTally *tl_waits_dup_tallies(const TlSnapshot *snapshot);
