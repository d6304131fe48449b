/* What a trace says about the two ends of a wait. */
#pragma once

#include "tl-snapshot.h"

/* For a task that blocked at @start_ns: @object is what it waited for, or none for a delay.
 * Returns false if no call said so. */
bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object);

/* The name of that object; translated words for a delay and for the task's own notification,
 * which stand alone and not in a sentence. */
const char *tl_wait_name_cause(const TlSnapshot *snapshot, TlEntityId task, TlEntityId object);

/* Returns: (transfer full): what the bar says that @task is blocked in at that time: the call, such as
 * "xQueueReceive(RawQ)"; or else "waits for RawQ"; or NULL. It reads a few hundred events at most. */
char *tl_wait_dup_label(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns);

/* The lock for which @task is blocked in that interval of its series, if that is what it does. */
TlEntityId tl_wait_find_lock(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait);

/* Whether the work goes on after that wait: one for a lock, for a page from a disk, or for another task to accept a
 * call. */
bool tl_wait_is_part_of_job(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait);

/* Whether @object is a semaphore that another task than @waiter has taken, and that may yet prove to be a lock. */
bool tl_semaphore_may_be_held(const TlSnapshot *snapshot, TlEntityId object, TlEntityId waiter, int64_t time_ns);

/* Whether the trace ends while @task sleeps on past its time, and ticks have stopped. Whatever it returns, `hold` is
 * since when a tick is overdue, or empty; and `earliest_ns` is since when nothing has shown that wake-ups get through.
 */
bool tl_task_find_overdue(const TlSnapshot *snapshot, TlEntityId task, TlLateness *lateness);

/* Whether @task has ended by @time_ns, and when. */
bool tl_task_find_end(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns, int64_t *end_ns);

/* The run of @interrupt that holds @time_ns, with the time of those nested in it; or just that instant. */
TlRange tl_interrupt_find_run(const TlSnapshot *snapshot, TlEntityId interrupt, int64_t time_ns);

/* An empty series if the lock was never taken. */
const TlSeries *tl_lock_get_holders(const TlSnapshot *snapshot, TlEntityId lock);

/* The task that holds a lock at that time, if that is known. */
TlEntityId tl_lock_find_holder(const TlSnapshot *snapshot, TlEntityId lock, int64_t time_ns);

/* For each entity, the waits for it. Those that are still open count up to the trace's end. */
TlTally *tl_waits_dup_tallies(const TlSnapshot *snapshot);
