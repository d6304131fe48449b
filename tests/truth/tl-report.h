/* Counts and prints contradictions and verdicts over many seeds. */
#pragma once

#include "tl-check.h"
#include "tl-recording.h"

typedef struct {
    unsigned n_verdicts[TL_OUTCOME_FAIL + 1];
} TlOutcomeCounts;

typedef struct {
    bool tells_all;  /* else only the simplest case of each kind and format */
    GTree *kinds;    /* "kind, format" to its counts */
    GTree *outcomes; /* "format, spoiler" to its counts */
    GTree *rules;    /* the same for each kind of rule */
    unsigned n_bad_seeds;
    uint64_t n_samples, n_bounds;

    uint32_t seed; /* of the recording that is being judged */
    const TlRecording *recording;
    TlOutcomeCounts *recording_outcomes;
    bool is_seed_bad;
} TlReport;

TlReport tl_report_new(bool tells_all);
void tl_report_clear(TlReport *self);

void tl_report_begin(TlReport *self, uint32_t seed, const TlRecording *recording);
void tl_report_count_outcome(TlReport *self, const char *rule, TlOutcome outcome);

/* The kind is such as "false pass" of "deadline". */
void tl_report_contradiction(TlReport *self, const char *fault, const char *of, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void tl_report_print(const TlReport *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlReport, tl_report_clear)
