/* Shared by the files that judge rules. */
#pragma once

#include "tl-check.h"
#include "tl-pass.h"

typedef struct {
    const TlPass *pass;
    const TlSnapshot *snapshot; /* the pass's */
    const GArray *timings, *findings;
    GHashTable *by_name; /* to a GPtrArray of TlTiming */
} TlCheck;

static inline void tl_verdict_note_miss(TlVerdict *self, const TlSample *sample, const TlPass *pass)
{
    self->outcome = TL_OUTCOME_FAIL;
    self->n_misses++;
    if (self->misses->len < TL_CHECK_MOST_MISSES && sample->range.end_ns >= pass->listed_from_ns)
        g_array_append_vals(self->misses, sample, 1);
}

/* Takes a pass away, for the first reason that is not NULL. */
static inline void tl_verdict_doubt(TlVerdict *self, const char *reason)
{
    if (self->outcome != TL_OUTCOME_PASS || reason == NULL)
        return;
    self->outcome = TL_OUTCOME_UNDECIDED;
    self->reason = reason;
}

/* tl-check-times.c: adds one subject to the verdict of a rule on a metric. */
void tl_check_times(const TlCheck *check, TlVerdict *self, const TlTiming *timing);

/* tl-check-subjects.c: for a rule on tasks or interrupts. */
void tl_check_subjects(const TlCheck *check, TlVerdict *self);
