/* The builder's life, its entities and its event log. */
#include "tl-builder-private.h"

#include "tl-text.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    /* A rewrite costs as much as the CPU lanes hold, so a trace must not be able to ask for many. */
    MAX_EARLY_IDLING_REWRITES = 8,
};

TlBuilder *tl_builder_new(void)
{
    TlBuilder *self = g_new0(TlBuilder, 1);
    self->trace.arena = tl_arena_new();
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

void tl_builder_free(TlBuilder *self)
{
    for (size_t id = 0; id < self->trace.n_entities; id++)
        g_clear_pointer(&self->drafts[id].indexed_lanes, g_array_unref);
    g_free(self->entities);
    g_free(self->drafts);
    g_hash_table_unref(self->names);
    g_hash_table_unref(self->regions);
    g_hash_table_unref(self->paired_lanes);
    g_hash_table_unref(self->blocks);
    g_array_unref(self->used_objects);
    g_array_unref(self->cpus);
    g_string_free(self->scratch, TRUE);
    g_array_unref(self->warnings);
    g_array_unref(self->properties);
    g_array_unref(self->offers);
    tl_arena_unref(self->trace.arena);
    g_free(self);
}

void tl_builder_reset(TlBuilder *self)
{
    g_autoptr(TlBuilder) other = tl_builder_new();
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

    TlSnapshot *snapshot = g_atomic_rc_box_dup(sizeof *snapshot, &self->trace);
    tl_arena_ref(snapshot->arena);
    snapshot->entities = g_memdup2(self->entities, snapshot->n_entities * sizeof *self->entities);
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

const char *tl_builder_intern(TlBuilder *self, const char *text)
{
    GString *valid = g_string_truncate(self->scratch, 0);
    tl_text_append_valid(valid, text, strnlen(text, TL_MAX_NAME_SIZE));
    char *name = g_hash_table_lookup(self->names, valid->str);
    if (name == NULL) {
        name = memcpy(tl_arena_alloc(self->trace.arena, valid->len + 1), valid->str, valid->len);
        g_hash_table_add(self->names, name);
    }
    return name;
}

uint32_t tl_builder_add_event_type(TlBuilder *self, const char *name, const TlField *fields, size_t n_fields)
{
    TlColumn *types = &self->trace.event_types;
    if (types->length == TL_MAX_EVENT_TYPES) {
        self->exceeded_limit = _("The trace has more than 65,536 types of event, which is the limit.");
        return 0;
    }
    TlField *copies = tl_arena_alloc(self->trace.arena, MAX(n_fields, 1) * sizeof *copies);
    for (size_t i = 0; i < n_fields; i++)
        copies[i] = (TlField){ tl_builder_intern(self, fields[i].name), fields[i].format };
    TlEventType type = { tl_builder_intern(self, name), copies, n_fields };
    *tl_column_add(types, TlEventType, self->trace.arena) = type;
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
    else if (event->kind == TL_EVENT_JOB_REFUSED)
        tl_builder_add_clue(self, event->object, (TlClue){ event->time_ns, TL_CLUE_REFUSAL });
    else
        tl_builder_fold_object_event(self, event);
}

static inline void log_event(TlBuilder *self, const TlEvent *event)
{
    self->trace.range.end_ns = event->time_ns;
    if (event->kind != TL_EVENT_SWITCH && event->kind != TL_EVENT_OTHER)
        fold_event(self, event);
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

static void init_series(TlEntity *entity)
{
    switch (entity->kind) {
    case TL_ENTITY_CPU:
        tl_series_init(&entity->series, TL_SERIES_LABELS, TL_STATE_UNKNOWN);
        break;
    case TL_ENTITY_MACHINE:
    case TL_ENTITY_REGION_LANE:
    case TL_ENTITY_HOLDER_LANE:
        tl_series_init(&entity->series, TL_SERIES_LABELS, TL_REGION_NONE);
        break;
    case TL_ENTITY_COUNTER:
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_QUEUE:
    case TL_ENTITY_HEAP:
    case TL_ENTITY_PRIORITY_LANE:
    case TL_ENTITY_STACK_LANE:
        tl_series_init(&entity->series, TL_SERIES_NUMBERS, TL_STATE_NONE);
        break;
    default:
        tl_series_init(&entity->series, TL_SERIES_STATES, TL_STATE_NONE);
        break;
    }
}

TlEntityId tl_builder_add_entity(TlBuilder *self, TlEntityKind kind, const char *name)
{
    if (self->trace.n_entities == TL_MAX_ENTITIES) {
        self->exceeded_limit =
            _("The trace has more than 1,048,576 tasks, objects and other named things, which is the limit.");
        return TL_NO_ENTITY;
    }
    if (self->trace.n_entities == self->entity_capacity) {
        self->entity_capacity = MAX(64, self->entity_capacity * 2);
        self->entities = g_renew(TlEntity, self->entities, self->entity_capacity);
        self->drafts = g_renew(TlEntityDraft, self->drafts, self->entity_capacity);
    }
    TlEntityId id = self->trace.n_entities++;
    self->entities[id] = (TlEntity){
        .kind = kind, .name = tl_builder_intern(self, name), .id = "", .due_ns = TL_TIME_MAX, .settled_ns = TL_TIME_MAX
    };
    self->entities[id].number = self->n_of_kind[kind]++;
    self->drafts[id] = (TlEntityDraft){ 0 };
    init_series(&self->entities[id]);
    return id;
}

const TlEntity *tl_builder_get_entity(const TlBuilder *self, TlEntityId id)
{
    return &self->entities[id];
}

static bool check_cpu_number(TlBuilder *self, uint32_t number)
{
    if (number >= TL_MAX_CPUS)
        self->exceeded_limit = _("The trace has more than 4,096 CPUs, which is the limit.");
    return number < TL_MAX_CPUS;
}

TlEntityId tl_builder_get_cpu(TlBuilder *self, uint32_t number)
{
    if (!check_cpu_number(self, number))
        return TL_NO_ENTITY;
    if (number >= self->cpus->len)
        g_array_set_size(self->cpus, number + 1);
    TlEntityId *cpu = &g_array_index(self->cpus, TlEntityId, number);
    if (*cpu == TL_NO_ENTITY) {
        g_autofree char *name = g_strdup_printf("CPU %u", number);
        *cpu = tl_builder_add_entity(self, TL_ENTITY_CPU, name);
        tl_builder_set_cpu_number(self, *cpu, number);
    }
    return *cpu;
}

void tl_builder_set_cpu_number(TlBuilder *self, TlEntityId cpu, uint32_t number)
{
    if (cpu != TL_NO_ENTITY && check_cpu_number(self, number))
        self->entities[cpu].number = number;
}

TlEntityId tl_builder_get_unnamed_heap(TlBuilder *self)
{
    if (self->unnamed_heap == TL_NO_ENTITY)
        self->unnamed_heap = tl_builder_add_entity(self, TL_ENTITY_HEAP, "Heap");
    return self->unnamed_heap;
}

TlEntityId tl_builder_get_region(TlBuilder *self, const char *name)
{
    const char *key = tl_builder_intern(self, name);
    TlEntityId region = GPOINTER_TO_UINT(g_hash_table_lookup(self->regions, key));
    if (region == TL_NO_ENTITY) {
        region = tl_builder_add_entity(self, TL_ENTITY_REGION, name);
        g_hash_table_insert(self->regions, (char *)key, GUINT_TO_POINTER(region));
    }
    return region;
}

void tl_builder_set_name(TlBuilder *self, TlEntityId id, const char *name)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].name = tl_builder_intern(self, name);
}

void tl_builder_set_id(TlBuilder *self, TlEntityId id, const char *text)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].id = tl_builder_intern(self, text);
}

void tl_builder_set_parent(TlBuilder *self, TlEntityId id, TlEntityId parent)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].parent = parent;
}

void tl_builder_set_color(TlBuilder *self, TlEntityId id, uint32_t rgb)
{
    if (id == TL_NO_ENTITY)
        return;
    self->entities[id].color = rgb;
    self->entities[id].flags |= TL_ENTITY_HAS_COLOR;
}

void tl_builder_add_flags(TlBuilder *self, TlEntityId id, TlEntityFlags flags)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].flags |= flags;
}

void tl_builder_refine_kind(TlBuilder *self, TlEntityId id, TlEntityKind kind)
{
    if (self->entities[id].kind != TL_ENTITY_OBJECT)
        return;
    self->entities[id].kind = kind;
    self->entities[id].number = self->n_of_kind[kind]++;
    init_series(&self->entities[id]);
}

void tl_builder_set_real(TlBuilder *self, TlEntityId counter)
{
    if (counter != TL_NO_ENTITY)
        self->entities[counter].flags |= TL_ENTITY_IS_REAL;
}

void tl_builder_set_idle(TlBuilder *self, TlEntityId task, bool idle)
{
    if (task == TL_NO_ENTITY || idle == ((self->entities[task].flags & TL_ENTITY_IS_IDLE) != 0))
        return;
    self->entities[task].flags ^= TL_ENTITY_IS_IDLE;
    self->idling_changed |= self->drafts[task].has_held_cpu;
}
