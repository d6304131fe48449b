#include "tl-event-search.h"

#include "tl-api-calls.h"
#include "tl-text.h"

#include <string.h>

struct TlEventSearch {
    TlEventFilter filter;
    char *text;
    TlArena *arena;
    TlColumn matches;
    size_t first_match; /* those before it have been left behind by the range */
    GString *description;
    uint64_t first_row, next_row; /* without a test for each event, the matches are simply these rows */
};

TlEventSearch *tl_event_search_new(const TlEventFilter *filter)
{
    TlEventSearch *self = g_new(TlEventSearch, 1);
    bool has_text = filter->text != NULL && filter->text[0] != '\0';
    *self = (TlEventSearch){ *filter, has_text ? g_strdup(filter->text) : NULL, tl_arena_new(),
                             .description = g_string_new(NULL) };
    self->filter.text = self->text;
    if (!filter->has_range)
        self->filter.range = (TlRange){ TL_TIME_MIN, TL_TIME_MAX };
    return self;
}

TlEventSearch *tl_event_search_copy(const TlEventSearch *self)
{
    TlEventSearch *copy = g_memdup2(self, sizeof *self);
    copy->filter.text = copy->text = g_strdup(self->text);
    copy->arena = tl_arena_ref(self->arena);
    copy->description = g_string_new(NULL);
    return copy;
}

bool tl_event_search_advance_range(TlEventSearch *self, TlRange range)
{
    if (range.start_ns < self->filter.range.start_ns || range.end_ns < self->filter.range.end_ns)
        return false;
    self->filter.range = range;
    return true;
}

void tl_event_search_free(TlEventSearch *self)
{
    g_free(self->text);
    tl_arena_unref(self->arena);
    g_string_free(self->description, TRUE);
    g_free(self);
}

static bool tests_each(const TlEventSearch *self)
{
    return self->text != NULL || self->filter.subject != TL_NO_ENTITY || self->filter.kinds != 0;
}

/* Only a text with a bracket can span the call's name and its object. */
static bool call_holds_text(const TlSnapshot *snapshot, const TlEvent *event, const char *text)
{
    const char *name = tl_api_call_get_name(snapshot, event);
    if (name == NULL)
        return false;
    g_autofree char *call = strpbrk(text, "()") != NULL ? tl_api_call_dup_text(snapshot, event) : NULL;
    return tl_text_contains(call != NULL ? call : name, text);
}

bool tl_event_holds_text(const TlSnapshot *snapshot, const TlEvent *event, const char *description, const char *text)
{
    return tl_text_contains(description, text) || call_holds_text(snapshot, event, text) ||
           tl_text_contains(tl_snapshot_get_event_type(snapshot, event)->name, text) ||
           tl_text_contains(snapshot->entities[event->task].name, text) ||
           tl_text_contains(snapshot->entities[event->object].name, text);
}

static bool passes(TlEventSearch *self, const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEventFilter *filter = &self->filter;
    if ((filter->kinds != 0 && !(filter->kinds >> event->kind & 1)) ||
        (filter->subject != TL_NO_ENTITY && event->task != filter->subject && event->object != filter->subject))
        return false;
    if (self->text == NULL)
        return true;
    tl_snapshot_describe_event(snapshot, event, g_string_truncate(self->description, 0));
    return tl_event_holds_text(snapshot, event, self->description->str, self->text);
}

double tl_event_search_step(TlEventSearch *self, const TlSnapshot *snapshot, size_t n_rows)
{
    self->first_row = tl_event_log_find(&snapshot->events, self->filter.range.start_ns);
    self->first_match =
        tl_column_count_until(&self->matches, sizeof(TlEventMatch), self->first_match, self->filter.range.start_ns - 1);
    uint64_t end_row = tl_event_log_find(&snapshot->events, self->filter.range.end_ns + 1);
    self->next_row = tests_each(self) ? MAX(self->next_row, self->first_row) : end_row;

    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, self->next_row);
    for (; n_rows > 0 && self->next_row < end_row; n_rows--, self->next_row++) {
        const TlEvent *event = tl_event_reader_next(&reader);
        if (passes(self, snapshot, event))
            *tl_column_add(&self->matches, TlEventMatch, self->arena) =
                (TlEventMatch){ event->time_ns, self->next_row, event->task };
    }
    return self->next_row >= end_row ? 1
                                     : (double)(self->next_row - self->first_row) / (double)(end_row - self->first_row);
}

uint64_t tl_event_search_get_length(const TlEventSearch *self)
{
    return tests_each(self) ? self->matches.length - self->first_match : self->next_row - self->first_row;
}

uint64_t tl_event_search_get_row(const TlEventSearch *self, uint64_t index)
{
    return tests_each(self) ? tl_column_get(&self->matches, TlEventMatch, self->first_match + index)->row
                            : self->first_row + index;
}

uint64_t tl_event_search_find(const TlEventSearch *self, uint64_t row)
{
    uint64_t low = 0;
    uint64_t high = tl_event_search_get_length(self);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (tl_event_search_get_row(self, middle) < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const TlColumn *tl_event_search_get_text_matches(const TlEventSearch *self)
{
    return self->text != NULL ? &self->matches : NULL;
}
