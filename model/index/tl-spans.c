#include "tl-spans.h"

enum {
    BLOCK_LENGTH = 32,
};

void tl_spans_append(TlSpans *self, TlArena *arena, const TlSpan *span)
{
    *tl_column_add(&self->items, TlSpan, arena) = *span;
    if (self->items.length % BLOCK_LENGTH != 0)
        return;

    TlRange extent = { span->start_ns, span->end_ns };
    for (size_t i = self->items.length - BLOCK_LENGTH; i < self->items.length; i++) {
        extent.start_ns = MIN(extent.start_ns, tl_spans_get(self, i)->start_ns);
        extent.end_ns = MAX(extent.end_ns, tl_spans_get(self, i)->end_ns);
    }
    tl_peaks_append(&self->starts, arena, (TlPeak){ .key = ~extent.start_ns });
    tl_peaks_append(&self->ends, arena, (TlPeak){ .key = extent.end_ns });
}

static size_t find_block(const TlSpans *self, size_t block, TlRange range)
{
    for (;;) {
        size_t late_enough = tl_peaks_find(&self->ends, block, range.start_ns);
        block = tl_peaks_find(&self->starts, late_enough, ~range.end_ns);
        if (block == late_enough)
            return block;
    }
}

size_t tl_spans_find(const TlSpans *self, size_t first, TlRange range)
{
    for (size_t i = first; i < self->items.length; i++) {
        if (i % BLOCK_LENGTH == 0) {
            i = find_block(self, i / BLOCK_LENGTH, range) * BLOCK_LENGTH;
            if (i >= self->items.length)
                break;
        }
        const TlSpan *span = tl_spans_get(self, i);
        if (span->end_ns >= range.start_ns && span->start_ns <= range.end_ns)
            return i;
    }
    return self->items.length;
}
