/* Heaps that grow, allocations that fail, and stacks that run low. */
#include "tl-findings-private.h"

#include <glib/gi18n.h>

enum {
    N_SLICES = 10, /* of the trace; the first is start-up, and does not count */
    FEWEST_RISES = 3,
    FEWEST_RISES_WITH_DIP = 7,
    LONGEST_LULL = 4, /* slices from one rise to the next */
    LOW_STACK = 32,
};

int64_t tl_heap_find_floor(const TlEntity *heap, TlRange range)
{
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    tl_series_cursor_init(&cursor, &heap->series, range.start_ns);
    bool is_unused = cursor.interval.state == TL_STATE_NONE;
    tl_series_cursor_summarize(&cursor, range, &summary);
    return is_unused ? 0 : summary.min;
}

/* The task with the most bytes not freed, among those whose share still grew after @time_ns. */
static TlEntityId find_leaker(const TlSnapshot *snapshot, TlEntityId heap, int64_t time_ns)
{
    const TlEntity *most = NULL;
    for (TlEntityId id = TL_NO_ENTITY;
         (id = tl_snapshot_next_lane(snapshot, heap, TL_ENTITY_HEAP_SHARE, id)) != TL_NO_ENTITY;) {
        const TlEntity *share = &snapshot->entities[id];
        if (share->tally.peak_ns >= time_ns && share->tally.total > (most != NULL ? most->tally.total : 0))
            most = share;
    }
    return most != NULL ? most->number : TL_NO_ENTITY;
}

/* Where sizes are not recorded, a counter that belongs to the heap has the number of its blocks. */
static TlEntityId find_block_counter(const TlSnapshot *snapshot, TlEntityId heap)
{
    const TlEntity *entity = &snapshot->entities[heap];
    for (TlEntityId id = heap; id < snapshot->n_entities && entity->tally.peak == 0 && entity->tally.count > 0; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_COUNTER && snapshot->entities[id].parent == heap)
            return id;
    return TL_NO_ENTITY;
}

static void report_leaked_blocks(TlFinder *self, TlEntityId heap, TlRange range, unsigned long n_blocks)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *most = &snapshot->entities[TL_NO_ENTITY];
    for (TlEntityId id = TL_NO_ENTITY;
         (id = tl_snapshot_next_lane(snapshot, heap, TL_ENTITY_HEAP_SHARE, id)) != TL_NO_ENTITY;)
        most = snapshot->entities[id].tally.count > most->tally.count ? &snapshot->entities[id] : most;
    tl_finding_say(
        tl_finder_report(self, (TlFinding){ TL_FINDING_HEAP_GROWTH, { heap, most->number }, .range = range }),
        ngettext("The heap grew steadily, by %'lu block in %s, which may be a leak.",
                 "The heap grew steadily, by %'lu blocks in %s, which may be a leak.", n_blocks),
        n_blocks, tl_duration_format(tl_range_length(range)).text);
}

/* Blocks come and go, so only the least that is in use shows a leak. A lost free would look like one. */
void tl_find_heap_growth(TlFinder *self, TlEntityId heap)
{
    const TlSnapshot *snapshot = self->snapshot;
    int64_t slice_ns = tl_range_length(snapshot->range) / N_SLICES;
    if (slice_ns == 0 || tl_spans_get_length(&snapshot->losses) > 0)
        return;
    TlRange range = { snapshot->range.start_ns + slice_ns, snapshot->range.end_ns };
    TlRange slice = { range.start_ns, range.start_ns + slice_ns };
    TlEntityId block_counter = find_block_counter(snapshot, heap);
    const TlEntity *use = &snapshot->entities[block_counter != TL_NO_ENTITY ? block_counter : heap];
    int64_t first = tl_heap_find_floor(use, slice);
    int64_t last = first;
    int n_rises = 0;
    int64_t fallen = 0;
    int64_t last_rise_ns = range.start_ns;
    for (int i = 2; i < N_SLICES; i++) {
        slice = (TlRange){ slice.end_ns, slice.end_ns + slice_ns };
        int64_t floor = tl_heap_find_floor(use, slice);
        if (floor > last && slice.start_ns - last_rise_ns > LONGEST_LULL * slice_ns)
            return;
        fallen += MAX(last - floor, 0);
        n_rises += floor > last;
        last_rise_ns = floor > last ? slice.start_ns : last_rise_ns;
        last = floor;
    }
    /* A heap that levels off early was only being filled, unless that is because it is full. */
    bool goes_on =
        slice.end_ns - last_rise_ns <= LONGEST_LULL * slice_ns || snapshot->entities[heap].entries.length > 0;
    if (n_rises < (fallen > 0 ? FEWEST_RISES_WITH_DIP : FEWEST_RISES) || fallen > (last - first) / 4 || !goes_on)
        return;
    if (block_counter != TL_NO_ENTITY) {
        report_leaked_blocks(self, heap, range, last - first);
        return;
    }

    TlEntityId task = find_leaker(snapshot, heap, last_rise_ns - slice_ns);
    TlFinding *finding = tl_finder_report(self, (TlFinding){ TL_FINDING_HEAP_GROWTH, { heap, task }, .range = range });
    unsigned long bytes = last - first;
    TlTimeText time = tl_duration_format(tl_range_length(range));
    if (task != TL_NO_ENTITY)
        tl_finding_say(finding,
                       ngettext("The heap grew steadily, by %'lu byte in %s: %s may be leaking.",
                                "The heap grew steadily, by %'lu bytes in %s: %s may be leaking.", bytes),
                       bytes, time.text, tl_finder_name(self, task));
    else
        tl_finding_say(finding,
                       ngettext("The heap grew steadily, by %'lu byte in %s, which may be a leak.",
                                "The heap grew steadily, by %'lu bytes in %s, which may be a leak.", bytes),
                       bytes, time.text);
}

static void search_failures(TlSearch *search)
{
    TlFinder *self = search->finder;
    TlEntityId heap = search->subject;
    const TlColumn *failures = &self->snapshot->entities[heap].entries;
    for (const int64_t *failure; (failure = tl_search_next_item(search, failures, sizeof *failure)) != NULL;) {
        int64_t time_ns = *failure;
        TlEvent event = { .value = -1 };
        tl_event_log_find_at(&self->snapshot->events, time_ns, TL_EVENT_ALLOCATION_FAILED, heap, &event);
        TlFinding *finding = tl_finder_report(
            self, (TlFinding){ TL_FINDING_ALLOCATION_FAILED, { heap, event.task }, .range = { time_ns, time_ns } });
        unsigned long bytes = event.value;
        if (finding != NULL && event.value >= 0 && event.task != TL_NO_ENTITY)
            tl_finding_say(finding,
                           ngettext("%s asked for %'lu byte and did not get it.",
                                    "%s asked for %'lu bytes and did not get them.", bytes),
                           tl_finder_name(self, event.task), bytes);
        else if (finding != NULL)
            tl_finding_say(finding, _("A request for memory failed."));
    }
}

void tl_find_failed_allocations(TlFinder *self, TlEntityId heap)
{
    tl_finder_search(self, (TlSearch){ search_failures, heap, self->snapshot->entities[heap].entries.length });
}

void tl_find_low_stack(TlFinder *self, TlEntityId stack_lane)
{
    const TlEntity *lane = &self->snapshot->entities[stack_lane];
    if (lane->tally.peak >= LOW_STACK || lane->tally.peak < 0)
        return;
    TlRange range = { lane->tally.peak_ns, lane->tally.peak_ns };
    tl_finding_say(tl_finder_report(self, (TlFinding){ TL_FINDING_STACK_LOW, { lane->parent }, .range = range }),
                   _("The unused stack of %s fell to %d, in the kernel’s unit of words or bytes."),
                   tl_finder_name(self, lane->parent), (int)lane->tally.peak);
}

const char *tl_doubt_low_stacks(const TlPass *pass, const GArray *timings)
{
    const TlSnapshot *snapshot = pass->snapshot;
    for (guint i = 0; i < timings->len; i++) {
        TlEntityId id = g_array_index(timings, TlTiming, i).subject;
        const TlEntity *task = &snapshot->entities[id];
        if (task->kind == TL_ENTITY_TASK && !(task->flags & TL_ENTITY_IS_IDLE) &&
            tl_snapshot_next_lane(snapshot, id, TL_ENTITY_STACK_LANE, TL_NO_ENTITY) == TL_NO_ENTITY)
            return _(
                "The stacks of some tasks are not in the trace. Give the stack monitor a slot for each, and record "
                "for longer.");
    }
    return NULL;
}
