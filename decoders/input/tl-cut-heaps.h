/* How the heaps of a trace stand at the place where it is cut. */
#pragma once

#include "tl-snapshot.h"

/* Returns: (transfer full): the TlCarriedHeap before the event at @row. They borrow their names from @snapshot. */
GArray *tl_cut_heaps_list(const TlSnapshot *snapshot, uint64_t row);

/* Whether each level that @part has carried on is that of @whole, after the events up to @time_ns. */
bool tl_cut_heaps_agree(const TlSnapshot *whole, const TlSnapshot *part, int64_t time_ns);
