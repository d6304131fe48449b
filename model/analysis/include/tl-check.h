/* Holds a trace against rules. A rule fails if what was seen already breaks it, and passes if the trace shows that it
 * held throughout the recorded time. Otherwise it cannot be told. */
#pragma once

#include "tl-regions.h"

/* From best to worst. */
typedef enum {
    TL_OUTCOME_PASS,
    TL_OUTCOME_UNDECIDED,
    TL_OUTCOME_FAIL,
} TlOutcome;

/* The word that scripts see: "pass", "cannot-tell" or "fail"; and that, translated. */
const char *tl_outcome_get_key(TlOutcome outcome);
const char *tl_outcome_get_label(TlOutcome outcome);

enum {
    TL_CHECK_MOST_MISSES = 20000, /* kept for each rule; all are counted */
};

/* A rule holds for every task or interrupt of its name, and has one verdict. */
typedef struct {
    const TlRule *rule;
    TlOutcome outcome;
    bool has_value;
    int64_t value; /* the worst, in the unit of the rule's limit */
    bool is_bound; /* the value is at least that */
    bool has_moment;
    TlSample worst; /* its lane and range say where */
    const TlFinding *finding;
    uint64_t n_misses;
    GArray *misses;     /* TlSample */
    const char *reason; /* translated: why it is undecided, or what else the value does not say; or NULL */

    /* From the first to the last job that may have missed unseen, also where others have missed for sure. Like the
     * misses, it leaves out what tl_analyser_list_from() says. */
    TlRange unsure;
    TlJobDoubt unsure_doubt; /* of the last of them; TL_JOB_SURE if there is none */
} TlVerdict;

/* Whether a rule is about that entity or region; and whether one that forbids is broken by that kind of finding. */
bool tl_rule_concerns(const TlRule *rule, const TlEntity *entity);
bool tl_rule_concerns_region(const TlRule *rule, const TlRegionTiming *region, const TlSnapshot *snapshot);
bool tl_rule_forbids(const TlRule *rule, TlFindingKind kind);

/* Why the trace may lack events, as a translated sentence; or NULL if it has them all. The second heeds only the
 * losses in @range. */
const char *tl_check_explain_missing(const TlSnapshot *snapshot);
const char *tl_check_explain_missing_in(const TlSnapshot *snapshot, TlRange range);

/* A translated sentence for a region that has calls without an entry or an exit. */
const char *tl_check_explain_cut_calls(void);

/* Returns: (transfer full): such as "deadline" or "forbid deadlock"; and a translated sentence with task, value, limit
 * and time. */
char *tl_rule_dup_title(const TlRule *self);
char *tl_verdict_dup_sentence(const TlVerdict *self, const TlSnapshot *snapshot);

/* A number in the unit of the rule's limit. */
TlTimeText tl_rule_format(const TlRule *self, int64_t number);

/* Its value, with a sign before it if that is a bound. */
TlTimeText tl_verdict_format(const TlVerdict *self);

/* Returns: (transfer full): translated, such as "Fail: 1. Cannot tell: 0. Pass: 7.". */
char *tl_outcomes_dup_summary(const unsigned counts[TL_OUTCOME_FAIL + 1]);
