/* Analyses a large trace on a second core while the first still loads it. */
#pragma once

#include "tl-analyser.h"

typedef struct TlHeadStart TlHeadStart;

/* @rules may be NULL. */
TlHeadStart *tl_head_start_new(GArray *rules);
void tl_head_start_free(TlHeadStart *self);

/* Takes each snapshot of the load, and never waits. */
void tl_head_start_offer(TlHeadStart *self, TlSnapshot *snapshot);

/* Stops, and lends the analyser, for its update with the whole trace. */
TlAnalyser *tl_head_start_finish(TlHeadStart *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlHeadStart, tl_head_start_free)
