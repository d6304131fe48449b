/* Threads that hold up others: by sending late, by having more work, or by holding a lock. Each of these looks at the
 * whole trace. */
#pragma once

#include "tl-finder.h"

/* tl-findings-senders.c */
void tl_find_late_senders(TlFinder *self, TlEntityId none);
const char *tl_doubt_late_senders(const TlPass *pass, const GArray *timings);

/* tl-findings-imbalance.c */
void tl_find_imbalance(TlFinder *self, TlEntityId none);
const char *tl_doubt_imbalance(const TlPass *pass, const GArray *timings);

/* tl-findings-contention.c */
void tl_find_contention(TlFinder *self, TlEntityId none);
const char *tl_doubt_contention(const TlPass *pass, const GArray *timings);
