/* Whether one task is less urgent than another: by their priorities, or else by what the scheduler has shown. */
#pragma once

#include "tl-snapshot.h"

typedef enum {
    TL_LESS_URGENT_NO,
    TL_LESS_URGENT_PERHAPS,
    TL_LESS_URGENT_SURELY,
} TlLessUrgent;

/* Only what was seen before @time_ns counts, so the answer stays as a trace grows. */
TlLessUrgent tl_task_is_less_urgent(const TlSnapshot *snapshot, TlEntityId task, TlEntityId other, int64_t time_ns);
