/* The builder's life, its snapshots and its event log. */
#include "tl-builder-private.h"

#include "tl-naming.h"

#include <glib/gi18n.h>

enum {
    /* A rewrite costs as much as the CPU lanes hold, so a trace must not be able to ask for many. */
    MAX_EARLY_IDLING_REWRITES = 8,
};

/* Takes the arena. */
static TlBuilder *create(TlArena *arena)
{
    TlBuilder *self = g_new0(TlBuilder, 1);
    self->trace.arena = arena;
    self->trace.is_lean = tl_arena_is_lean(arena);
    self->published_ns = TL_TIME_MIN;
    self->revised_ns = TL_TIME_MAX;
    self->names = g_hash_table_new(g_str_hash, g_str_equal);
    self->regions = g_hash_table_new(NULL, NULL);
    self->paired_lanes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->cpus = g_array_new(FALSE, TRUE, sizeof(TlEntityId));
    self->scratch = g_string_new(NULL);
    self->warnings = g_array_new(FALSE, FALSE, sizeof(TlWarning));
    self->properties = g_array_new(FALSE, FALSE, sizeof(TlProperty));
    self->offers = g_array_new(FALSE, FALSE, sizeof(TlOffer));
    tl_builder_init_objects(self);
    self->trace.format = self->trace.system = "";
    self->known_since_ns = TL_TIME_MIN;
    tl_series_init(&self->trace.lost_time, TL_SERIES_STATES, TL_STATE_NONE);
    tl_builder_add_entity(self, TL_ENTITY_NONE, "");
    tl_builder_add_event_type(self, "", NULL, 0);
    return self;
}

TlBuilder *tl_builder_new(void)
{
    return create(tl_arena_new());
}

TlBuilder *tl_builder_new_lean(const char *spare_folder)
{
    return create(tl_arena_new_lean(spare_folder));
}

void tl_builder_free(TlBuilder *self)
{
    for (size_t id = 0; id < self->trace.n_entities; id++) {
        g_clear_pointer(&self->drafts[id].indexed_lanes, g_array_unref);
        g_clear_pointer(&self->drafts[id].mailbox, tl_mailbox_free);
    }
    g_free(self->entities);
    g_free(self->drafts);
    g_hash_table_unref(self->names);
    g_hash_table_unref(self->regions);
    g_hash_table_unref(self->paired_lanes);
    g_hash_table_unref(self->blocks);
    g_array_unref(self->used_objects);
    g_array_unref(self->cpus);
    g_clear_pointer(&self->signals, tl_signals_free);
    g_clear_pointer(&self->plots, tl_plots_free);
    g_string_free(self->scratch, TRUE);
    g_array_unref(self->warnings);
    g_array_unref(self->properties);
    g_array_unref(self->offers);
    tl_arena_unref(self->trace.arena);
    g_free(self);
}

void tl_builder_reset(TlBuilder *self)
{
    g_autoptr(TlBuilder) other = create(tl_arena_new_like(self->trace.arena));
    tl_builder_copy_plots(other, self);
    TlBuilder fresh = *other;
    *other = *self;
    *self = fresh;
}

static const void *copy_array(GArray *array, size_t *length)
{
    *length = array->len;
    return g_memdup2(array->data, (size_t)array->len * g_array_get_element_size(array));
}

TlSnapshot *tl_builder_snapshot(TlBuilder *self)
{
    if (self->idling_changed && self->n_idling_rewrites++ < MAX_EARLY_IDLING_REWRITES)
        tl_builder_rewrite_idling(self);
    tl_builder_name_signals(self);
    tl_builder_publish_revisions(self);

    TlSnapshot *snapshot = g_atomic_rc_box_dup(sizeof *snapshot, &self->trace);
    tl_arena_ref(snapshot->arena);
    TlEntity *entities = g_memdup2(self->entities, snapshot->n_entities * sizeof *self->entities);
    tl_entities_mark_namesakes(entities, snapshot->n_entities);
    snapshot->entities = entities;
    snapshot->warnings = copy_array(self->warnings, &snapshot->n_warnings);
    snapshot->properties = copy_array(self->properties, &snapshot->n_properties);
    snapshot->offers = copy_array(self->offers, &snapshot->n_offers);
    GArray *cpus = snapshot->cpus = tl_snapshot_list(snapshot, TL_ENTITY_CPU);
    if (cpus->len > 0)
        snapshot->n_cpus = self->entities[g_array_index(cpus, TlEntityId, cpus->len - 1)].number + 1;
    return snapshot;
}

void tl_builder_finish(TlBuilder *self)
{
    self->trace.is_finished = true;
    tl_builder_resume_heaps(self);
    tl_builder_add_tracepoints(self);
    if (self->plots != NULL)
        tl_builder_warn_of_empty_plots(self);
    if (self->idling_changed)
        tl_builder_rewrite_idling(self);
}

const char *tl_builder_get_exceeded_limit(const TlBuilder *self)
{
    return self->exceeded_limit;
}

int tl_builder_get_failure(const TlBuilder *self)
{
    return tl_arena_get_failure(self->trace.arena);
}

uint64_t tl_builder_get_n_events(const TlBuilder *self)
{
    return self->trace.events.length;
}

uint64_t tl_builder_get_n_lost_events(const TlBuilder *self)
{
    return self->trace.n_lost_events;
}

size_t tl_builder_get_n_entities(const TlBuilder *self)
{
    return self->trace.n_entities;
}

TlRange tl_builder_get_range(const TlBuilder *self)
{
    return self->trace.range;
}

uint32_t tl_builder_add_event_type(TlBuilder *self, const char *name, const TlField *fields, size_t n_fields)
{
    return tl_builder_add_call_type(self, name, fields, n_fields, (TlApiCall){ 0 });
}

uint32_t tl_builder_add_call_type(TlBuilder *self, const char *name, const TlField *fields, size_t n_fields,
                                  TlApiCall call)
{
    TlColumn *types = &self->trace.event_types;
    if (types->length == TL_MAX_EVENT_TYPES) {
        self->exceeded_limit = _("The trace has more than 65,536 types of event, which is the limit.");
        return 0;
    }
    TlField *copies = tl_arena_alloc(self->trace.arena, MAX(n_fields, 1) * sizeof *copies);
    for (size_t i = 0; i < n_fields; i++)
        copies[i] = (TlField){ tl_builder_intern(self, fields[i].name), fields[i].format,
                               fields[i].constant != NULL ? tl_builder_intern(self, fields[i].constant) : NULL };
    call.name = call.name != NULL ? tl_builder_intern(self, call.name) : NULL;
    call.name_for_locks = call.name_for_locks != NULL ? tl_builder_intern(self, call.name_for_locks) : NULL;
    TlEventType type = { tl_builder_intern(self, name), copies, n_fields, call };
    *tl_column_add(types, TlEventType, self->trace.arena) = type;
    if (self->plots != NULL)
        tl_builder_plan_plots(self, types->length - 1, &type);
    return types->length - 1;
}

/* A job whose activation is known has just become a span. */
static void note_finish(TlBuilder *self, const TlEvent *event)
{
    const TlSpans *jobs = &self->entities[event->object].spans;
    if (tl_spans_get_length(jobs) > 0 && tl_spans_get(jobs, tl_spans_get_length(jobs) - 1)->end_ns == event->time_ns)
        return;
    self->entities[event->object].flags |= TL_ENTITY_ENDS_JOBS;
    tl_builder_add_clue(self, event->object, (TlClue){ event->time_ns, TL_CLUE_FINISH });
}

G_GNUC_NO_INLINE static void fold_event(TlBuilder *self, const TlEvent *event)
{
    tl_builder_fold_flow_event(self, event);
    TlEntity *object = &self->entities[event->object];
    if ((event->kind == TL_EVENT_INTERRUPT_ENTER && object->kind == TL_ENTITY_INTERRUPT) ||
        (event->kind == TL_EVENT_JOB_ACTIVATE && object->kind == TL_ENTITY_TASK))
        *tl_column_add(&object->entries, int64_t, self->trace.arena) = event->time_ns;
    else if (event->kind == TL_EVENT_INTERRUPT_LEAVE && object->kind == TL_ENTITY_INTERRUPT &&
             object->entries.length == 0)
        object->settled_ns = event->time_ns;
    else if (event->kind == TL_EVENT_JOB_FINISH && object->kind == TL_ENTITY_TASK)
        note_finish(self, event);
    else if (event->kind == TL_EVENT_PRIORITY)
        tl_builder_set_priority(self, event->object, event->time_ns, (int32_t)event->value);
    else if (event->kind == TL_EVENT_COUNTER)
        tl_builder_add_sample(self, event->object, event->time_ns, event->value);
    else if (event->kind == TL_EVENT_MACHINE_STATE)
        tl_builder_set_machine_state(self, event->object, event->time_ns, (TlEntityId)event->value);
    else if (event->kind == TL_EVENT_MESSAGE)
        tl_builder_fold_message(self, event);
    else if (event->kind == TL_EVENT_TICK)
        self->trace.has_ticks = true;
    else if (event->kind == TL_EVENT_JOB_REFUSED)
        tl_builder_add_clue(self, event->object, (TlClue){ event->time_ns, TL_CLUE_REFUSAL });
    else
        tl_builder_fold_object_event(self, event);
}

static inline void log_event(TlBuilder *self, const TlEvent *event)
{
    self->trace.range.end_ns = event->time_ns;
    if (event->kind != TL_EVENT_SWITCH && (event->kind != TL_EVENT_OTHER || event->manner != 0))
        fold_event(self, event);
    if (G_UNLIKELY(self->plots != NULL))
        tl_builder_plot_event(self, event);
    tl_event_log_append(&self->trace.events, self->trace.arena, event);
}

G_GNUC_NO_INLINE static void log_first_or_misplaced_event(TlBuilder *self, const TlEvent *given)
{
    TlEvent event = *given;
    TlSnapshot *trace = &self->trace;
    int64_t earliest_ns = trace->events.length > 0 ? trace->range.end_ns : TL_TIME_MIN + 1;
    if (event.time_ns < earliest_ns || event.time_ns >= TL_TIME_MAX)
        tl_builder_doubt(self, TL_DOUBT_SILENCE, TL_NOWHERE,
                         _("An event’s time was impossible; it is shown at the nearest possible time."));
    event.time_ns = CLAMP(event.time_ns, earliest_ns, TL_TIME_MAX - 1);
    if (trace->events.length == 0)
        trace->range.start_ns = event.time_ns;
    if (trace->events.length == 0 && self->before_events != NULL)
        self->before_events(self->before_events_data);
    log_event(self, &event);
}

void tl_builder_add_event(TlBuilder *self, const TlEvent *event)
{
    if (G_LIKELY(event->time_ns >= self->trace.range.end_ns && event->time_ns < TL_TIME_MAX &&
                 self->trace.events.length > 0))
        log_event(self, event);
    else
        log_first_or_misplaced_event(self, event);
}
