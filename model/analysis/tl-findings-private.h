/* Shared by the files that look for findings. */
#pragma once

#include "tl-finder.h"

/* Each looks at one entity. tl-findings-locks.c */
void tl_find_deadlocks(TlFinder *self, TlEntityId task);
void tl_find_inversions(TlFinder *self, TlEntityId task);

/* These say, as a translated sentence, why there may be one although none was found; or return NULL. */
const char *tl_doubt_deadlocks(const TlPass *pass, const GArray *timings);
const char *tl_doubt_holds(const TlPass *pass, const GArray *timings);
const char *tl_doubt_inversions(const TlPass *pass, const GArray *timings);

/* tl-findings-held.c: these look at the whole trace. */
void tl_find_holds(TlFinder *self, TlEntityId none);
void tl_find_lost_activations(TlFinder *self, TlEntityId none);
void tl_find_losses(TlFinder *self, TlEntityId none);

/* tl-findings-time.c */
const char *tl_doubt_missed_periods(const TlPass *pass, const GArray *timings);
const char *tl_doubt_starvation(const TlPass *pass, const GArray *timings);
void tl_find_starvation(TlFinder *self, TlEntityId id);
void tl_find_missed_periods(TlFinder *self, TlEntityId task);
void tl_find_storms(TlFinder *self, TlEntityId interrupt);

/* tl-findings-memory.c */
void tl_find_heap_growth(TlFinder *self, TlEntityId heap);
void tl_find_failed_allocations(TlFinder *self, TlEntityId heap);
void tl_find_low_stack(TlFinder *self, TlEntityId stack_lane);
const char *tl_doubt_low_stacks(const TlPass *pass, const GArray *timings);
