/* The starts and ends of spans in time order, although spans are stored in the order in which they closed.
 *
 * Time is taken in slices that hold a few dozen ends. The spans' own index finds those that touch a slice, and only
 * their edges are sorted. So memory follows the number of spans that are open at once, not that of all. */
#pragma once

#include "tl-spans.h"

typedef struct {
    int64_t time_ns; /* clipped to the range */
    size_t index;    /* of the span */
    bool is_end;
} TlSpanEdge;

typedef struct TlSpanEdges TlSpanEdges;

TlSpanEdges *tl_span_edges_new(const TlSpans *spans, TlRange range);
void tl_span_edges_free(TlSpanEdges *self);

/* Returns NULL at the end. The edge is valid until the next call. */
const TlSpanEdge *tl_span_edges_next(TlSpanEdges *self);
