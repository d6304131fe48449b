/* Who waits for which lock in the part of a trace that is in view. The index has waits by task, and none by lock. */
#pragma once

#include "tl-snapshot.h"

typedef struct {
    TlEntityId lock, task;
    TlRange range;
} TlLockWait;

/* It keeps its last answer, for one snapshot. A zeroed one is empty. */
typedef struct {
    GArray *tasks; /* TlEntityId, of those that ever wait for something */
    GArray *waits; /* TlLockWait, by lock, then by task, then by time */
    TlRange range;
    bool are_too_many; /* to be found within a frame's time. There are none then, rather than some */
} TlLockWaits;

void tl_lock_waits_clear(TlLockWaits *self);

/* The waits for @lock that touch @range are those from @first up to @end. */
void tl_lock_waits_get(TlLockWaits *self, const TlSnapshot *snapshot, TlRange range, TlEntityId lock,
                       const TlLockWait **first, const TlLockWait **end);
