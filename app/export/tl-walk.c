#include "tl-walk.h"

#include "tl-builder.h"
#include "tl-span-edges.h"

enum {
    PROGRESS_PERIOD = 4096, /* steps */
};

typedef struct TlWalkSource Source;
struct TlWalkSource {
    TlStep step;
    uint32_t index;
    /* Makes `step` the next one. Returns false if there is none. */
    bool (*advance)(Source *self, const TlWalk *walk);
    bool has_begun;
    const TlSpans *spans;
    TlSpanEdges *edges;
    TlEventReader *reader;
    TlInterval piece; /* of a call; the cursor is one ahead */
    TlSeriesCursor cursor;
};

static void source_free(void *data)
{
    Source *self = data;
    g_clear_pointer(&self->edges, tl_span_edges_free);
    g_free(self->reader);
    g_free(self);
}

static bool begin_interval(Source *self, const TlWalk *walk, const TlInterval *interval)
{
    self->step.interval = interval;
    self->step.time_ns = MAX(interval->start_ns, walk->range.start_ns);
    self->step.is_cut = interval->start_ns < walk->range.start_ns;
    return interval->start_ns <= walk->range.end_ns;
}

static bool advance_series(Source *self, const TlWalk *walk)
{
    return (!self->has_begun || tl_series_cursor_next(&self->cursor)) &&
           begin_interval(self, walk, &self->cursor.interval);
}

static void leave_piece(Source *self, const TlWalk *walk)
{
    const TlInterval *next = &self->cursor.interval;
    self->step.kind = TL_STEP_LEAVE;
    self->step.time_ns = MIN(self->piece.end_ns, walk->range.end_ns);
    self->step.is_cut = self->piece.end_ns > walk->range.end_ns;
    self->step.goes_on = !self->step.is_cut && tl_series_cursor_next(&self->cursor) &&
                         next->value == self->piece.value &&
                         (next->state == TL_REGION_CONTINUED || next->state == TL_REGION_PAUSED);
}

static bool advance_calls(Source *self, const TlWalk *walk)
{
    if (self->has_begun && self->step.kind == TL_STEP_ENTER) {
        leave_piece(self, walk);
        return true;
    }
    if (self->step.is_cut)
        return false;
    while (self->cursor.interval.state == TL_REGION_NONE)
        if (!tl_series_cursor_next(&self->cursor))
            return false;
    self->piece = self->cursor.interval;
    self->step.kind = TL_STEP_ENTER;
    return begin_interval(self, walk, &self->piece);
}

static bool advance_events(Source *self, const TlWalk *walk)
{
    const TlEvent *event = self->step.event = tl_event_reader_next(self->reader);
    if (event == NULL)
        return false;
    self->step.time_ns = event->time_ns;
    return event->time_ns <= walk->range.end_ns;
}

static bool advance_spans(Source *self, const TlWalk *walk G_GNUC_UNUSED)
{
    const TlSpanEdge *edge = tl_span_edges_next(self->edges);
    if (edge == NULL)
        return false;
    const TlSpan *span = self->step.span = tl_spans_get(self->spans, edge->index);
    self->step.time_ns = edge->time_ns;
    self->step.index = edge->index;
    self->step.is_end = edge->is_end;
    self->step.is_cut = edge->time_ns != (edge->is_end ? span->end_ns : span->start_ns);
    return true;
}

static bool advance_note(Source *self, const TlWalk *walk)
{
    return !self->has_begun && self->step.time_ns >= walk->range.start_ns && self->step.time_ns <= walk->range.end_ns;
}

/* Steps of one instant are ordered by their kind, and then by their source. Lanes are made from the outermost on, so
 * that is also the order of depth, which is reversed for leaving. */
static TlHeapItem make_item(const Source *source)
{
    uint32_t rank = source->step.kind == TL_STEP_LEAVE ? ~source->index : source->index;
    return (TlHeapItem){ source->step.time_ns, (uint64_t)source->step.kind << 32 | rank };
}

static Source *get_first_source(const TlWalk *self)
{
    uint64_t id = self->heap.items[0].id;
    return self->sources->pdata[(uint32_t)(id >> 32 == TL_STEP_LEAVE ? ~id : id)];
}

static void add_source(TlWalk *self, const Source *draft)
{
    Source *source = g_memdup2(draft, sizeof *draft);
    source->index = self->sources->len;
    g_ptr_array_add(self->sources, source);
    if (source->advance(source, self))
        tl_heap_add(&self->heap, make_item(source));
    source->has_begun = true;
}

static void add_spans(TlWalk *self, TlStepKind kind, TlEntityId id, const TlSpans *spans)
{
    if (tl_spans_get_length(spans) > 0)
        add_source(self, &(Source){ { .kind = kind, .entity = id },
                                    .advance = advance_spans,
                                    .spans = spans,
                                    .edges = tl_span_edges_new(spans, self->range) });
}

bool tl_walk_get_step_kind(const TlEntity *entity, TlStepKind *kind)
{
    switch (entity->kind) {
    case TL_ENTITY_TASK:
    case TL_ENTITY_INTERRUPT_LANE:
        *kind = TL_STEP_STATE;
        return true;
    case TL_ENTITY_CPU:
        *kind = TL_STEP_CPU;
        return true;
    case TL_ENTITY_REGION_LANE:
    case TL_ENTITY_MACHINE:
        *kind = TL_STEP_ENTER;
        return true;
    case TL_ENTITY_COUNTER:
    case TL_ENTITY_QUEUE:
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_HEAP:
        *kind = TL_STEP_VALUE;
        return tl_series_is_used(&entity->series);
    default:
        return false;
    }
}

static int64_t get_lane_key(TlEntityId interrupt, TlEntityId cpu)
{
    return (int64_t)interrupt * TL_MAX_ENTITIES + cpu;
}

static void add_entity(TlWalk *self, TlEntityId id)
{
    const TlEntity *entity = &self->snapshot->entities[id];
    TlStepKind kind;
    if (tl_walk_get_step_kind(entity, &kind)) {
        Source source = { { .kind = kind, .entity = id },
                          .advance = kind == TL_STEP_ENTER ? advance_calls : advance_series };
        tl_series_cursor_init_before(&source.cursor, &entity->series, self->range.start_ns);
        add_source(self, &source);
    }
    if (entity->kind == TL_ENTITY_REGION)
        add_spans(self, TL_STEP_INTERVAL, id, &entity->spans);
    if (entity->kind == TL_ENTITY_INTERRUPT_LANE) {
        int64_t key = get_lane_key(entity->parent, entity->number);
        g_hash_table_insert(self->interrupt_lanes, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id));
    }
}

TlWalk *tl_walk_new(const TlExport *request, TlSink *sink)
{
    const TlSnapshot *snapshot = request->snapshot;
    TlWalk *self = g_new(TlWalk, 1);
    *self = (TlWalk){
        .snapshot = snapshot,
        .range = request->range,
        .origin_ns = MIN(snapshot->range.start_ns, 0),
        .out = tl_sink_get_buffer(sink),
        .request = request,
        .sink = sink,
        .sources = g_ptr_array_new_with_free_func(source_free),
        .interrupt_lanes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        add_entity(self, id);
    add_spans(self, TL_STEP_FLOW, TL_NO_ENTITY, &snapshot->flows);
    add_spans(self, TL_STEP_LOSS, TL_NO_ENTITY, &snapshot->losses);

    TlEventReader *reader = g_new(TlEventReader, 1);
    tl_event_reader_init(reader, &snapshot->events, tl_event_log_find(&snapshot->events, self->range.start_ns));
    add_source(self, &(Source){ { .kind = TL_STEP_EVENT }, .advance = advance_events, .reader = reader });
    for (guint i = 0; request->bookmarks != NULL && i < request->bookmarks->len; i++) {
        /* One that reaches into the range is noted where it enters. */
        const TlBookmark *bookmark = &g_array_index(request->bookmarks, TlBookmark, i);
        TlStep step = { CLAMP(self->range.start_ns, bookmark->range.start_ns, bookmark->range.end_ns), TL_STEP_NOTE,
                        .note = bookmark->note };
        add_source(self, &(Source){ step, .advance = advance_note });
    }
    return self;
}

void tl_walk_free(TlWalk *self)
{
    g_hash_table_unref(self->interrupt_lanes);
    g_ptr_array_unref(self->sources);
    tl_heap_clear(&self->heap);
    g_free(self);
}

static bool report_progress(const TlWalk *self, int64_t time_ns)
{
    const TlExport *request = self->request;
    if (request->progress != NULL)
        request->progress((double)(time_ns - self->range.start_ns) / (double)MAX(tl_range_length(self->range), 1),
                          request->progress_data);
    return !g_cancellable_is_cancelled(request->cancellable);
}

bool tl_walk_keep_going(TlWalk *self, int64_t time_ns)
{
    return tl_sink_drain(self->sink) && (++self->n_steps % PROGRESS_PERIOD != 0 || report_progress(self, time_ns));
}

const TlStep *tl_walk_next(TlWalk *self)
{
    Source *source = self->current;
    if (source != NULL && source->advance(source, self))
        tl_heap_replace_first(&self->heap, make_item(source));
    else if (source != NULL)
        tl_heap_remove_first(&self->heap);
    self->current = source = self->heap.length > 0 ? get_first_source(self) : NULL;
    return source != NULL && tl_walk_keep_going(self, source->step.time_ns) ? &source->step : NULL;
}

TlEntityId tl_walk_get_runner(const TlWalk *self, TlEntityId id, TlEntityId cpu)
{
    TlEntityKind kind = tl_snapshot_get_entity(self->snapshot, id)->kind;
    if (kind != TL_ENTITY_INTERRUPT)
        return kind == TL_ENTITY_TASK ? id : TL_NO_ENTITY;
    void *lane = g_hash_table_lookup(self->interrupt_lanes, &(int64_t){ get_lane_key(id, cpu) });
    if (lane == NULL)
        lane = g_hash_table_lookup(self->interrupt_lanes, &(int64_t){ get_lane_key(id, TL_NO_ENTITY) });
    return GPOINTER_TO_UINT(lane);
}

TlEntityId tl_walk_find_runner(const TlWalk *self, TlEntityId id, int64_t time_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    if (snapshot->entities[id].kind != TL_ENTITY_INTERRUPT)
        return tl_walk_get_runner(self, id, TL_NO_ENTITY);
    /* What an interrupt does last may share an instant with its end. */
    TlEntityId cpu = tl_snapshot_find_cpu_of(snapshot, id, time_ns);
    TlEntityId lane =
        tl_walk_get_runner(self, id, cpu != TL_NO_ENTITY ? cpu : tl_snapshot_find_cpu_of(snapshot, id, time_ns - 1));
    return lane != TL_NO_ENTITY ? lane : tl_snapshot_next_lane(snapshot, id, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
}
