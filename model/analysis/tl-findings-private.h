/* Shared by the files that look for findings. */
#pragma once

#include "tl-findings.h"

typedef struct {
    const TlSnapshot *snapshot;
    const GArray *timings;
    const TlProgress *progress;
    GArray *findings;
    GHashTable *groups;      /* GBytes of a kind and its entities, to the finding's index plus 1 */
    GHashTable *preemptions; /* TlPreemptions of the long holds of locks, by GBytes of their holder and start */
} TlFinder;

/* Counts one occurrence, of which @like has the kind, entities, range and weight. If it is the worst so far, returns
 * its finding, which needs a new summary and is valid until the next call. */
TlFinding *tl_finder_report(TlFinder *self, TlFinding like);

void tl_finding_say(TlFinding *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *tl_finder_name(const TlFinder *self, TlEntityId id)
{
    return self->snapshot->entities[id].name;
}

/* Each looks at one entity. tl-findings-locks.c */
void tl_find_deadlocks(TlFinder *self, TlEntityId task);
void tl_find_inversions(TlFinder *self, TlEntityId task);

/* These say, as a translated sentence, why there may be one although none was found; or return NULL. */
const char *tl_doubt_deadlocks(const TlSnapshot *snapshot, const GArray *timings);
const char *tl_doubt_holds(const TlSnapshot *snapshot, const GArray *timings);
const char *tl_doubt_inversions(const TlSnapshot *snapshot, const GArray *timings);

/* tl-findings-held.c: these look at the whole trace. */
void tl_find_holds(TlFinder *self, TlEntityId none);
void tl_find_lost_activations(TlFinder *self, TlEntityId none);

/* tl-findings-time.c */
const char *tl_doubt_missed_periods(const TlSnapshot *snapshot, const GArray *timings);
const char *tl_doubt_starvation(const TlSnapshot *snapshot, const GArray *timings);
void tl_find_starvation(TlFinder *self, TlEntityId id);
void tl_find_missed_periods(TlFinder *self, TlEntityId task);
void tl_find_storms(TlFinder *self, TlEntityId interrupt);

/* tl-findings-memory.c */
void tl_find_heap_growth(TlFinder *self, TlEntityId heap);
void tl_find_failed_allocations(TlFinder *self, TlEntityId heap);
void tl_find_low_stack(TlFinder *self, TlEntityId stack_lane);
const char *tl_doubt_low_stacks(const TlSnapshot *snapshot, const GArray *timings);
