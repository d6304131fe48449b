/* Shared by the files that judge a capture. */
#pragma once

#include "tl-triggers.h"

#include "tl-analysis.h"
#include "tl-stats.h"
#include "tl-text.h"
#include "tl-total.h"

#include <glib/gi18n.h>
#include <stdlib.h>

/* In a shorter trace, less counts as starvation: too little to call someone for. */
#define SETTLED_NS INT64_C(2000000000)

#define LATENESS_NS INT64_C(2000000000)   /* of one core's events behind another's */
#define LOCK_CYCLE_NS INT64_C(2000000000) /* a younger one may yet time out */
#define STARVED_NS INT64_C(1000000000)    /* as the finding asks */

/* What the whole stretches have shown of a rule. */
typedef struct {
    bool is_decided; /* in any */
    bool is_spoilt;  /* a miss may have gone unseen, whatever the other stretches show */
    char *reason;
    int64_t open_ns; /* the start of the oldest sample that the last of them left unfinished, or TL_TIME_MAX */
    TlTotal *total;  /* NULL for most rules */
} TlRuleEvidence;

struct TlTriggers {
    const TlPlan *plan;
    TlHitFunc func;
    TlUnjudgedFunc unjudged_func;
    void *data;
    GArray *rules; /* the plan's, then one that forbids each of its kinds of finding; the names are borrowed */
    TlRuleEvidence *evidence;
    char *lack; /* the first sign that events are missing, if that matters to a trigger */

    GHashTable *latest;      /* from a trigger and the names concerned, to the start of the latest hit */
    int64_t trusted_from_ns; /* the stretch before this one knew better what ended earlier */
    int64_t horizon_ns;
    int64_t losses_from_ns; /* those that ended earlier have been told */
    uint64_t n_searched_events;

    /* Of the judging in progress */
    TlStage stage;
    int64_t sure_until_ns; /* late events may still change what follows */
};

/* The hits of one trigger among the same entities, which come in the order of their starts. */
typedef struct {
    TlTriggers *triggers;
    size_t trigger;
    int64_t *latest_ns;
} TlHitSeries;

/* tl-triggers-open.c */
bool tl_triggers_is_whole(const TlTriggers *self);
int64_t tl_triggers_get_lateness(const TlTriggers *self, const TlSnapshot *snapshot);
bool tl_triggers_has_settled(const TlTriggers *self, const TlSnapshot *snapshot, TlFindingKind kind, TlRange place);

/* The start of the oldest sample of @metric that has not ended, or TL_TIME_MAX. */
int64_t tl_triggers_get_open_start(const TlTiming *timing, TlMetric metric, const TlSnapshot *snapshot);

/* Whether the stretch's start or end, or a loss, cuts it short. */
bool tl_triggers_is_cut(const TlAnalysis *analysis, const TlSample *sample);

/* What an open sample had come to at the last moment that is sure. */
int64_t tl_triggers_measure_surely(const TlTriggers *self, const TlSnapshot *snapshot, const TlSample *open);

/* tl-triggers-hits.c */
TlHitSeries tl_triggers_open_series(TlTriggers *self, size_t trigger, const TlSnapshot *snapshot,
                                    const TlEntityId *entities, size_t n_entities);

/* Of @miss, only the rule, the value and the lane of the worst count. */
void tl_triggers_tell_miss(const TlHitSeries *series, const TlSnapshot *snapshot, const TlVerdict *miss, TlRange range);
void tl_triggers_tell_verdict(TlTriggers *self, size_t trigger, const TlAnalysis *analysis, const TlSeam *start);

/* tl-triggers-doubts.c */

/* "Any finding" asks only for the kinds that the trace can show. */
bool tl_triggers_must_be_decided(const TlTriggers *self, guint trigger);
char *tl_triggers_dup_rule_doubt(const TlTriggers *self, guint trigger, const char *reason);
void tl_triggers_leave_unjudged(TlTriggers *self, guint trigger, TlRange range, const char *reason);
void tl_rule_evidence_note_reason(TlRuleEvidence *self, const char *reason, bool spoils);

/* A verdict that fails does not say what else it could not tell. */
void tl_triggers_look_behind_failure(TlTriggers *self, guint trigger, const TlVerdict *verdict,
                                     const TlAnalysis *analysis);

/* A rule that has been decided before, and has no sample in a flawless stretch, only had nothing to judge there. */
bool tl_triggers_is_in_doubt(const TlTriggers *self, guint trigger, const TlVerdict *verdict,
                             const TlAnalysis *analysis);
void tl_triggers_weigh(TlTriggers *self, guint trigger, const TlVerdict *verdict, const TlSnapshot *snapshot,
                       bool has_doubt);

/* @open_ns: the start of the rule's oldest sample that has not ended in this whole stretch. */
void tl_triggers_weigh_open(TlTriggers *self, guint trigger, const TlSnapshot *snapshot, int64_t open_ns);

/* What the stretch before left unfinished, and this one does not see begin, is whole in neither. */
void tl_triggers_check_overlap(TlTriggers *self, guint trigger, const TlSnapshot *snapshot);

/* Apart from the verdicts, since a message has none, and one that fails says nothing of further misses. */
void tl_triggers_look_for_lacks(TlTriggers *self, const TlSnapshot *snapshot);

/* tl-triggers.c */
bool tl_triggers_is_of_rules_file(const TlTriggers *self, size_t trigger);
