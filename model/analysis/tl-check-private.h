/* Shared by the files that judge rules. */
#pragma once

#include "tl-check.h"

typedef struct {
    const TlSnapshot *snapshot;
    const GArray *timings, *findings;
    const TlProgress *progress;
    GHashTable *by_name; /* to a GPtrArray of TlTiming */
} TlCheck;

static inline void tl_verdict_note_miss(TlVerdict *self, const TlSample *sample)
{
    self->outcome = TL_OUTCOME_FAIL;
    if (self->n_misses++ < TL_CHECK_MOST_MISSES)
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

/* tl-check-subjects.c: for a rule on tasks or interrupts. */
void tl_check_subjects(const TlCheck *check, TlVerdict *self);
