#include "tl-span-edges.h"

enum {
    LEAST_SLICE_LENGTH = 64, /* spans */
};

struct TlSpanEdges {
    const TlSpans *spans;
    TlRange range;
    int64_t next_slice_ns;
    size_t first;     /* no span before this one reaches the next slice */
    size_t n_carried; /* spans that were still open at the end of the last slice */
    GArray *edges;
    size_t n_taken;
};

TlSpanEdges *tl_span_edges_new(const TlSpans *spans, TlRange range)
{
    TlSpanEdges *self = g_new(TlSpanEdges, 1);
    *self = (TlSpanEdges){ spans, range, range.start_ns, .edges = g_array_new(FALSE, FALSE, sizeof(TlSpanEdge)) };
    return self;
}

void tl_span_edges_free(TlSpanEdges *self)
{
    g_array_unref(self->edges);
    g_free(self);
}

static int compare_times(const void *a, const void *b)
{
    const TlSpanEdge *first = a;
    const TlSpanEdge *second = b;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

/* Open spans are visited again in each slice, so slices grow with their number to keep the time linear. */
static TlRange choose_slice(TlSpanEdges *self)
{
    TlRange slice = { self->next_slice_ns, self->range.end_ns };
    self->first = tl_spans_find(self->spans, self->first, slice);
    size_t last = self->first + LEAST_SLICE_LENGTH + self->n_carried;
    if (last < tl_spans_get_length(self->spans)) {
        int64_t end_ns = MAX(tl_spans_get(self->spans, self->first)->end_ns, tl_spans_get(self->spans, last)->end_ns);
        slice.end_ns = MIN(slice.end_ns, end_ns);
    }
    return slice;
}

static void read_slice(TlSpanEdges *self)
{
    TlRange slice = choose_slice(self);
    size_t length = tl_spans_get_length(self->spans);
    g_array_set_size(self->edges, 0);
    self->n_taken = self->n_carried = 0;
    for (size_t i = self->first; (i = tl_spans_find(self->spans, i, slice)) < length; i++) {
        const TlSpan *span = tl_spans_get(self->spans, i);
        TlRange clipped = tl_range_clip((TlRange){ span->start_ns, span->end_ns }, self->range);
        const TlSpanEdge edges[] = { { clipped.start_ns, i, false }, { clipped.end_ns, i, true } };
        if (clipped.start_ns >= slice.start_ns)
            g_array_append_val(self->edges, edges[0]);
        if (clipped.end_ns <= slice.end_ns)
            g_array_append_val(self->edges, edges[1]);
        else
            self->n_carried++;
    }
    g_array_sort(self->edges, compare_times); /* stable, so a span of no length starts before it ends */
    self->next_slice_ns = slice.end_ns + 1;
}

const TlSpanEdge *tl_span_edges_next(TlSpanEdges *self)
{
    while (self->n_taken == self->edges->len) {
        if (self->next_slice_ns > self->range.end_ns)
            return NULL;
        read_slice(self);
    }
    return &g_array_index(self->edges, TlSpanEdge, self->n_taken++);
}
