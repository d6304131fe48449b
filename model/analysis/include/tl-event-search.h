/* The events that pass a filter. It is worked out a slice at a time, and goes on as its trace grows. */
#pragma once

#include "tl-snapshot.h"

/* A zeroed one passes everything. */
typedef struct {
    const char *text;   /* in any case, in the event's name, call, arguments, task or object */
    TlEntityId subject; /* the event's task or its object */
    uint64_t kinds;     /* a bit for each TlEventKind */
    bool has_range;
    TlRange range;
    bool hides_ticks; /* unless `kinds` has them, or the text is in their name or begins with "tick" */
    GBytes *wanted;   /* a bool for each entity, false beyond its end: the event's task or its object must be wanted */
} TlEventFilter;

G_STATIC_ASSERT(TL_N_EVENT_KINDS <= 64);
#define TL_KIND(name) (UINT64_C(1) << TL_EVENT_##name)

typedef struct {
    int64_t time_ns;
    uint64_t row;
    TlEntityId task;
} TlEventMatch;

typedef struct TlEventSearch TlEventSearch;

TlEventSearch *tl_event_search_new(const TlEventFilter *filter);
void tl_event_search_free(TlEventSearch *self);

/* The copy shares the matches so far. Only one of the two may step on, and another thread may read the other. */
TlEventSearch *tl_event_search_copy(const TlEventSearch *self);

/* Moves the range from the next step on, as a view of a growing trace does. Fails if either end would go back. */
bool tl_event_search_advance_range(TlEventSearch *self, TlRange range);

/* Looks at up to @n_rows more events. Returns the part of them that is done, from 0 to 1. */
double tl_event_search_step(TlEventSearch *self, const TlSnapshot *snapshot, size_t n_rows);

uint64_t tl_event_search_get_length(const TlEventSearch *self);
uint64_t tl_event_search_get_row(const TlEventSearch *self, uint64_t index);

/* The index of the first match at or after @row; with none, the length. */
uint64_t tl_event_search_find(const TlEventSearch *self, uint64_t row);

/* TlEventMatch in time order; NULL unless the filter has a text, or asks for ticks alone. */
const TlColumn *tl_event_search_get_text_matches(const TlEventSearch *self);

/* @description is that of tl_snapshot_describe_event(). For many events, a TlEventMatcher is far quicker. */
bool tl_event_holds_text(const TlSnapshot *snapshot, const TlEvent *event, const char *description, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlEventSearch, tl_event_search_free)
