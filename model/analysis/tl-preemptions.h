/* Who kept a task from its CPU during a stretch of time. Once made, it answers for any part of that stretch without
 * going through the switches again, which matters when thousands wait for one holder of a lock. */
#pragma once

#include "tl-urgency.h"
#include "tl-why.h"

typedef struct TlPreemptions TlPreemptions;

TlPreemptions *tl_preemptions_new(const TlSnapshot *snapshot, TlEntityId task, TlRange range,
                                  const TlProgress *progress);
void tl_preemptions_free(TlPreemptions *self);

/* How many switches it holds. */
size_t tl_preemptions_get_size(const TlPreemptions *self);

/* Of the tasks that are less urgent than @waiter, as surely as @how_surely at least, the one that preempted longest in
 * @range, if for at least @least_ns. */
TlShare tl_preemptions_find_bystander(const TlPreemptions *self, TlEntityId waiter, TlRange range, int64_t least_ns,
                                      TlLessUrgent how_surely);
