#include "tl-event-search.h"

#include "tl-api-calls.h"
#include "tl-event-matcher.h"
#include "tl-row-set.h"
#include "tl-text.h"

#include <string.h>

struct TlEventSearch {
    TlEventFilter filter;
    char *text;
    TlArena *arena;
    TlRowSet rows;
    TlColumn matches;             /* the same, if the timeline shows them */
    TlEventMatcher *matcher;      /* for the text in the snapshot of the latest step, or NULL */
    bool hides_ticks;             /* and the trace has had some */
    uint64_t first_row, next_row; /* without a test for each event, the matches are simply these rows */
};

TlEventSearch *tl_event_search_new(const TlEventFilter *filter)
{
    TlEventSearch *self = g_new(TlEventSearch, 1);
    bool has_text = filter->text != NULL && filter->text[0] != '\0';
    *self = (TlEventSearch){ *filter, has_text ? g_strdup(filter->text) : NULL, tl_arena_new() };
    self->filter.text = self->text;
    self->filter.wanted = filter->wanted != NULL ? g_bytes_ref(filter->wanted) : NULL;
    if (!filter->has_range)
        self->filter.range = (TlRange){ TL_TIME_MIN, TL_TIME_MAX };
    return self;
}

TlEventSearch *tl_event_search_copy(const TlEventSearch *self)
{
    TlEventSearch *copy = g_memdup2(self, sizeof *self);
    copy->filter.text = copy->text = g_strdup(self->text);
    copy->filter.wanted = self->filter.wanted != NULL ? g_bytes_ref(self->filter.wanted) : NULL;
    copy->arena = tl_arena_ref(self->arena);
    copy->matcher = NULL;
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
    g_bytes_unref(self->filter.wanted);
    tl_arena_unref(self->arena);
    g_clear_pointer(&self->matcher, tl_event_matcher_free);
    g_free(self);
}

static bool tests_each(const TlEventSearch *self)
{
    return self->text != NULL || self->filter.subject != TL_NO_ENTITY || self->filter.kinds != 0 || self->hides_ticks ||
           self->filter.wanted != NULL;
}

static bool is_wanted(GBytes *wanted, TlEntityId id)
{
    size_t size;
    const bool *flags = g_bytes_get_data(wanted, &size);
    return id < size / sizeof(bool) && flags[id];
}

static bool keeps_matches(const TlEventSearch *self)
{
    return self->text != NULL || self->filter.kinds == TL_KIND(TICK);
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

static bool asks_for_tick(const TlEventSearch *self, const TlSnapshot *snapshot, const TlEvent *tick)
{
    return self->filter.kinds & TL_KIND(TICK) ||
           (self->text != NULL && (tl_text_contains(tl_snapshot_get_event_type(snapshot, tick)->name, self->text) ||
                                   g_ascii_strncasecmp(self->text, "tick", strlen("tick")) == 0));
}

static bool passes(TlEventSearch *self, const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEventFilter *filter = &self->filter;
    if ((filter->kinds != 0 && !(filter->kinds >> event->kind & 1)) ||
        (filter->subject != TL_NO_ENTITY && event->task != filter->subject && event->object != filter->subject))
        return false;
    if (filter->wanted != NULL && !is_wanted(filter->wanted, event->task) && !is_wanted(filter->wanted, event->object))
        return false;
    if (self->text != NULL && !tl_event_matcher_test(self->matcher, event))
        return false;
    return event->kind != TL_EVENT_TICK || !filter->hides_ticks || asks_for_tick(self, snapshot, event);
}

static void prepare_matcher(TlEventSearch *self, const TlSnapshot *snapshot)
{
    if (self->text == NULL || (self->matcher != NULL && tl_event_matcher_is_for(self->matcher, snapshot)))
        return;
    g_clear_pointer(&self->matcher, tl_event_matcher_free);
    self->matcher = tl_event_matcher_new(snapshot, self->text);
}

double tl_event_search_step(TlEventSearch *self, const TlSnapshot *snapshot, size_t n_rows)
{
    if (self->filter.hides_ticks && snapshot->has_ticks && !tests_each(self)) {
        self->hides_ticks = true;
        self->next_row = 0;
    }
    self->first_row = tl_event_log_find(&snapshot->events, self->filter.range.start_ns);
    uint64_t end_row = tl_event_log_find(&snapshot->events, self->filter.range.end_ns + 1);
    self->next_row = tests_each(self) ? MAX(self->next_row, self->first_row) : end_row;

    prepare_matcher(self, snapshot);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, self->next_row);
    for (; n_rows > 0 && self->next_row < end_row; n_rows--, self->next_row++) {
        const TlEvent *event = tl_event_reader_next(&reader);
        if (!passes(self, snapshot, event))
            continue;
        tl_row_set_add(&self->rows, self->arena, self->next_row);
        if (keeps_matches(self))
            *tl_column_add(&self->matches, TlEventMatch, self->arena) =
                (TlEventMatch){ event->time_ns, self->next_row, event->task };
    }
    return self->next_row >= end_row ? 1
                                     : (double)(self->next_row - self->first_row) / (double)(end_row - self->first_row);
}

/* Counts those too that the range has left behind. */
static uint64_t count_before(const TlEventSearch *self, uint64_t row)
{
    return tests_each(self) ? tl_row_set_count_before(&self->rows, row) : row;
}

uint64_t tl_event_search_get_length(const TlEventSearch *self)
{
    return tl_event_search_find(self, self->next_row);
}

uint64_t tl_event_search_get_row(const TlEventSearch *self, uint64_t index)
{
    index += count_before(self, self->first_row);
    return tests_each(self) ? tl_row_set_get(&self->rows, index) : index;
}

uint64_t tl_event_search_find(const TlEventSearch *self, uint64_t row)
{
    return count_before(self, MAX(MIN(row, self->next_row), self->first_row)) - count_before(self, self->first_row);
}

const TlColumn *tl_event_search_get_text_matches(const TlEventSearch *self)
{
    return keeps_matches(self) ? &self->matches : NULL;
}
