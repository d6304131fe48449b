/* Intervals that may overlap: user intervals, jobs, messages, losses.
 *
 * They are appended as they close. Each block of 32 keeps its earliest start and latest end, so a search skips
 * whole runs of blocks and still finds the span that crosses the entire view. Any order of appending gives right
 * answers; order by end gives quick ones. A copy of the struct is a snapshot, and a zeroed one is empty. */
#pragma once

#include "tl-event.h"
#include "tl-peaks.h"
#include "tl-time.h"

typedef struct {
    int64_t start_ns, end_ns;
    TlEntityId from, to; /* who was concerned at the start, and at the end */
    int64_t value, detail;
    bool reversed; /* a message that arrived before it was sent: `from` is its sender, at `end_ns` */
} TlSpan;

typedef struct {
    TlColumn items;
    TlPeaks ends, starts;
} TlSpans;

void tl_spans_append(TlSpans *self, TlArena *arena, const TlSpan *span);

static inline void tl_spans_store(TlSpans *self, TlStore *store)
{
    tl_column_store(&self->items, sizeof(TlSpan), store, NULL, NULL);
    tl_peaks_store(&self->ends, store);
    tl_peaks_store(&self->starts, store);
}

static inline size_t tl_spans_get_length(const TlSpans *self)
{
    return self->items.length;
}

static inline const TlSpan *tl_spans_get(const TlSpans *self, size_t index)
{
    return tl_column_get(&self->items, TlSpan, index);
}

/* The first span from index @first on that touches @range, ends included; with none, the length. */
size_t tl_spans_find(const TlSpans *self, size_t first, TlRange range);
