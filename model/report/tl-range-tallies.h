/* The totals that the builder keeps for a whole trace, for any range of it. */
#pragma once

#include "tl-query.h"

/* Returns: (transfer full): by entity, the waits for each object and the samples of each stack lane. A wait is cut to
 * the range, and counted if it begins there. Unless the range is the whole trace, this reads all that is in it. */
TlTally *tl_query_dup_tallies(const TlQuery *query);
