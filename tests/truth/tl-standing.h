/* How the truth stands to a rule, and rules that are made to lie around it. */
#pragma once

#include "tl-measures.h"
#include "tl-rules.h"

/* Four values of the worst case, each at least the one before, in the unit of the rule's bar. They are one and the same
 * unless the recording is spoiled or an allowance applies. */
typedef struct {
    int64_t proven; /* with a bar below this, an intact recording must fail */
    int64_t seen;   /* with a bar below this, a pass is false */
    int64_t most;   /* with a bar from here up, a failure is false */
    int64_t clear;  /* with a bar from here up, a whole recording must pass */

    int64_t far;     /* the same for one that lacks an end */
    bool can_pass;   /* an intact recording holds what a pass needs */
    TlRange example; /* of `seen` */
} TlStanding;

/* What the worst case may be at most: the limit, a period's tolerance, or no occurrence of a finding. */
int64_t tl_rule_get_bar(const TlRule *rule);

TlStanding tl_truth_weigh(const TlTruth *self, const TlRule *rule);

/* Returns: (transfer full): the text of a rules file. */
char *tl_truth_dup_rules(const TlTruth *self);
