/* The greatest key in any run of an append-only list, in O(log n).
 *
 * The list is the leaves of a forest of perfect binary trees, stored in post-order: a parent is written as soon as
 * its last leaf is, and never changes. So the forest is one column, and a copy of the struct is a snapshot. */
#pragma once

#include "tl-column.h"

typedef struct {
    int64_t key, payload;
} TlPeak;

typedef struct {
    TlColumn nodes;
    size_t length;
} TlPeaks;

void tl_peaks_append(TlPeaks *self, TlArena *arena, TlPeak peak);

static inline void tl_peaks_store(TlPeaks *self, TlStore *store)
{
    tl_column_store(&self->nodes, sizeof(TlPeak), store, NULL, NULL);
}

/* The earliest of the greatest among items [first, end), which must not be empty. */
TlPeak tl_peaks_max(const TlPeaks *self, size_t first, size_t end);

/* The first item from @first on whose key is at least @key. With none, the greater of @first and the length. */
size_t tl_peaks_find(const TlPeaks *self, size_t first, int64_t key);
