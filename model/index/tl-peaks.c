#include "tl-peaks.h"

/* The node over the 2^height items that begin at @first, which is a multiple of that. */
static inline TlPeak node(const TlPeaks *self, size_t first, unsigned height)
{
    size_t last = first + ((size_t)1 << height) - 1;
    return *tl_column_get(&self->nodes, TlPeak, 2 * last - __builtin_popcountll(last) + height);
}

static unsigned tallest_within(size_t first, size_t end)
{
    unsigned height = 63 - __builtin_clzll(end - first);
    return first == 0 ? height : MIN(height, (unsigned)__builtin_ctzll(first));
}

void tl_peaks_append(TlPeaks *self, TlArena *arena, TlPeak peak)
{
    size_t end = ++self->length;
    *tl_column_add(&self->nodes, TlPeak, arena) = peak;
    for (unsigned height = 0; (end >> height & 1) == 0; height++) {
        TlPeak left = node(self, end - ((size_t)2 << height), height);
        if (left.key >= peak.key)
            peak = left;
        *tl_column_add(&self->nodes, TlPeak, arena) = peak;
    }
}

TlPeak tl_peaks_max(const TlPeaks *self, size_t first, size_t end)
{
    TlPeak best = node(self, first, 0);
    while (first < end) {
        unsigned height = tallest_within(first, end);
        TlPeak peak = node(self, first, height);
        if (peak.key > best.key)
            best = peak;
        first += (size_t)1 << height;
    }
    return best;
}

size_t tl_peaks_find(const TlPeaks *self, size_t first, int64_t key)
{
    while (first < self->length) {
        unsigned height = tallest_within(first, self->length);
        if (node(self, first, height).key >= key) {
            while (height-- > 0)
                if (node(self, first, height).key < key)
                    first += (size_t)1 << height;
            break;
        }
        first += (size_t)1 << height;
    }
    return first;
}
