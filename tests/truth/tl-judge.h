/* Holds all that Tracelane says about a recording against the truth. */
#pragma once

#include "tl-analysis.h"
#include "tl-measures.h"
#include "tl-report.h"

typedef struct {
    const TlTruth *truth;
    const TlRecording *recording;
    const TlAnalysis *analysis;
    const TlSnapshot *snapshot;
    TlReport *report;
    GArray *trace_times, *true_times; /* int64_t: of each event */
} TlJudge;

void tl_judge_run(const TlTruth *truth, const TlAnalysis *analysis, TlReport *report);

/* A trace's clock has its own origin, and does not know how long a reset took. So a time is placed by the event next to
 * it, within the range. */
TlRange tl_judge_to_truth(const TlJudge *self, TlRange range);

/* A true range in the times that tracelane-cli prints. */
typedef struct {
    char text[48];
} TlRangeText;
TlRangeText tl_judge_format(const TlJudge *self, TlRange true_range);

/* The entity of that name, or none. */
TlEntityId tl_judge_find(const TlJudge *self, const TlTrueSubject *subject);

void tl_judge_samples(const TlJudge *self, const TlTrueSubject *subject); /* tl-judge-samples.c */
void tl_judge_states(const TlJudge *self, const TlTrueSubject *subject);  /* tl-judge-states.c */
void tl_judge_flows(const TlJudge *self);                                 /* tl-judge-flows.c */

/* Rules on chains and levels, for comparing the analysis in pieces with that at once. */
char *tl_judge_dup_flow_rules(const TlWorld *world);
