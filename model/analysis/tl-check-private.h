/* Shared by the files that judge rules. */
#pragma once

#include "tl-check.h"
#include "tl-pass.h"

#include <glib/gi18n.h>

typedef struct {
    const TlPass *pass;
    const TlSnapshot *snapshot; /* the pass's */
    const GArray *timings, *regions, *findings;
    const GArray *whole_timings; /* whatever the range, as the findings had them */
    GHashTable *by_name;         /* to a GPtrArray of TlTiming */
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

/* For a verdict that is complete: a doubt is no reason for a pass or a failure. */
static inline void tl_verdict_conclude(TlVerdict *self)
{
    if (self->outcome != TL_OUTCOME_UNDECIDED)
        self->reason = self->is_bound ? _("The trace shows only a part of it, so it is at least that.") : NULL;
}

/* tl-check-times.c */

/* Why events may be missing that bear on @rule within the pass's range; or NULL. */
const char *tl_check_explain_gaps(const TlCheck *check, const TlRule *rule);

/* Keeps @sample as the worst if it is. */
void tl_verdict_note_value(TlVerdict *self, const TlSample *sample, bool is_bound);

/* For the verdict in a checkpoint: the first forgets what is no longer listed, and the second adds it to another. */
void tl_verdict_drop_unlisted(TlVerdict *self, const TlPass *pass);
void tl_verdict_add(TlVerdict *self, const TlVerdict *other, const TlPass *pass);

/* Adds one subject to the verdict of a rule on a metric. */
void tl_check_times(const TlCheck *check, TlVerdict *self, const TlTiming *timing);

/* tl-check-legs.c */

/* Judges what lies in @range, ends included, but stops before anything that lasts until @settled_ns. Returns the time
 * from which to go on. */
typedef int64_t (*TlLegFunc)(const TlCheck *check, TlVerdict *self, TlRange range, int64_t settled_ns, void *data);

/* Walks the pass's range from a checkpoint on. Of @request, only the subject, the steps and the premises count. */
void tl_check_in_legs(const TlCheck *check, TlVerdict *self, TlCheckpointRequest request, TlLegFunc walk, void *data);

/* tl-check-levels.c: each adds one subject to a verdict. */
void tl_check_level(const TlCheck *check, TlVerdict *self, TlEntityId id);
void tl_check_stack(const TlCheck *check, TlVerdict *self, TlEntityId task);

/* tl-check-regions.c */
void tl_check_regions(const TlCheck *check, TlVerdict *self);

/* tl-check-chains.c */
void tl_check_chain(const TlCheck *check, TlVerdict *self);

/* tl-check-subjects.c: for a rule on the entities of some name. */
void tl_check_subjects(const TlCheck *check, TlVerdict *self);
