/* What the event log says about the two ends of a wait. */
#pragma once

#include "tl-snapshot.h"

/* Finds the call by which @task blocked at @start_ns. @object is what it waited for, or none for a delay.
 * Returns false if no such call was recorded shortly before. */
bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object);

/* The task or interrupt in which @task was made ready at @end_ns, if that was recorded. */
TlEntityId tl_wait_find_waker(const TlSnapshot *snapshot, TlEntityId task, int64_t end_ns);
