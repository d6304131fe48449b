/* Who was really running or waiting while a task waited.
 *
 * A wait that another task ended is replaced by what that task did meanwhile, and so are its waits in turn. A wait that
 * an interrupt ended keeps all but that interrupt's run, and any other stays as it is. */
#pragma once

#include "tl-flows.h"

typedef struct {
    TlEntityId task; /* or an interrupt */
    TlState state;
    TlRange range;
    unsigned depth; /* how many wakers lie between the task that was asked about and this one */
} TlPathStep;

/* Returns: (transfer full): TlPathStep, in time order. They cover @range to the nanosecond. */
GArray *tl_critical_path_list(const TlSnapshot *snapshot, TlEntityId task, TlRange range, const TlProgress *progress);

/* Returns: (transfer full): a step for each task and state of @steps, the longest first. Each begins where its longest
 * stretch does, and is as long as they all are. */
GArray *tl_critical_path_sum(const GArray *steps);

/* Returns: (transfer full): translated, such as "ls: waits for pipe". */
char *tl_path_step_dup_label(const TlPathStep *self, const TlSnapshot *snapshot);
