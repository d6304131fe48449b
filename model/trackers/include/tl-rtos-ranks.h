/* Learns which tasks are more urgent than which, where a recorder does not send priorities. On one CPU, a scheduler
 * chooses no task that is less urgent than one that is ready, and preempts only for one that is more so.
 *
 * What follows from that goes to tl_builder_add_ranking(). Only the first 64 tasks are ranked. */
#pragma once

#include "tl-builder.h"

typedef struct TlRtosRanks TlRtosRanks;

TlRtosRanks *tl_rtos_ranks_new(TlBuilder *builder);
void tl_rtos_ranks_free(TlRtosRanks *self);

/* A task becomes ready; or it stops being so without having run. */
void tl_rtos_ranks_wake(TlRtosRanks *self, TlEntityId task);
void tl_rtos_ranks_withdraw(TlRtosRanks *self, TlEntityId task);

/* The running task offers the CPU to its equals. */
void tl_rtos_ranks_yield(TlRtosRanks *self);

/* The two steps of a switch. @preempted is the task that leaves, if it is still ready. Either may be none. */
void tl_rtos_ranks_leave(TlRtosRanks *self, TlEntityId preempted);
void tl_rtos_ranks_choose(TlRtosRanks *self, TlEntityId task, int64_t time_ns);

/* @holder runs with the priority of @lender from now on, or with its own again if that is none. */
void tl_rtos_ranks_lend(TlRtosRanks *self, TlEntityId lender, TlEntityId holder);

/* The task has been given another priority. */
void tl_rtos_ranks_forget(TlRtosRanks *self, TlEntityId task, int64_t time_ns);

/* Events are missing, so nobody is known to be ready. */
void tl_rtos_ranks_break(TlRtosRanks *self);
