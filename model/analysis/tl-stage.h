/* One task or interrupt as a stage of a chain: which of its inputs it is working on at a time, and for how long.
 *
 * It follows the trace forwards, so a walk whose times mostly rise costs what it passes. Times may go back too. */
#pragma once

#include "tl-flows.h"

typedef struct {
    const TlSnapshot *snapshot;
    TlEntityId id;
    TlEntityId from;     /* the stage before it; with none, any sender will do */
    bool takes_wake_ups; /* as inputs, since that stage sends it nothing better */

    /* These are private. */
    int64_t now_ns;
    TlFlowReader reader;
    const TlFlow *next;
    TlFlow input;
    TlSeriesCursor states;
    TlRange work; /* from the end of its last rest to its first run since */
    bool is_start_known;
} TlStage;

/* The job or run of a stage. */
typedef struct {
    int64_t begun_ns;   /* nothing that came before belongs to it */
    int64_t started_ns; /* when it first ran */
    bool is_start_known;
} TlStageWork;

void tl_stage_init(TlStage *self, const TlSnapshot *snapshot, TlEntityId id, TlEntityId from, bool takes_wake_ups);

/* Whether the stage takes @flow as an input. */
bool tl_stage_accepts(const TlStage *self, const TlFlow *flow);

/* The work in which the stage sends something at @time_ns. */
TlStageWork tl_stage_find_work(TlStage *self, int64_t time_ns);

/* The input on which it works then, or NULL. */
const TlFlow *tl_stage_find_input(TlStage *self, int64_t time_ns);

/* When its job ends that receives something at @time_ns, or @limit_ns if that is earlier. It is TL_TIME_MAX if the
 * trace does not show the end. */
int64_t tl_stage_find_end(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, int64_t limit_ns);
