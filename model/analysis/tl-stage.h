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
    bool takes_hidden;   /* its only inputs are the items of interrupts that are not recorded */

    /* These are private. */
    int64_t now_ns;
    TlFlowReader reader;
    const TlFlow *next;
    TlFlow input, previous, first; /* the latest input, the one before, and the first of its job */
    int64_t sent_before_ns, unpaired_ns;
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

/* What a send of a stage in the middle may carry on. */
typedef struct {
    const TlFlow *input;    /* the likeliest, or NULL */
    const TlFlow *oldest;   /* another, where the stage has taken several items at once */
    bool is_guess;          /* the stage may have dropped it. With no input: it has taken an item that is unpaired */
    int64_t sent_before_ns; /* when the input before `input` was sent */
} TlStageCause;

/* @last_ns is the time of the stage's previous send to the same receiver, or TL_TIME_MIN. */
TlStageCause tl_stage_find_cause(TlStage *self, const TlFlow *send, int64_t last_ns);

/* A stage that waits for another object may still be at work on an item, as when its own send finds a queue full. Takes
 * the end of its job, and returns that of the last one that follows such waits, or @limit_ns if that is earlier. */
int64_t tl_stage_find_latest_end(const TlSnapshot *snapshot, TlEntityId id, const TlFlow *input, int64_t end_ns,
                                 int64_t limit_ns);

/* When its job ends that receives something at @time_ns, or @limit_ns if that is earlier. It is TL_TIME_MAX if the
 * trace does not show the end. */
int64_t tl_stage_find_end(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, int64_t limit_ns);
