/* The builder's entities: making them, and their names and flags. */
#include "tl-builder-private.h"

#include "tl-demangle.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <string.h>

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
    case TL_ENTITY_GROWTH_LANE:
        tl_series_init(&entity->series, TL_SERIES_NUMBERS, TL_STATE_NONE);
        break;
    default:
        tl_series_init(&entity->series, TL_SERIES_STATES, TL_STATE_NONE);
        break;
    }
}

static bool is_address(const char *name)
{
    return g_str_has_prefix(name, "0x") && name[2 + strspn(name + 2, "0123456789abcdefABCDEF")] == '\0';
}

/* An object that has only an address goes by its kind. The word is not translated, since rules may use it. */
static void update_label(TlBuilder *self, TlEntityId id)
{
    static const char *const nouns[TL_N_ENTITY_KINDS] = {
        [TL_ENTITY_MUTEX] = "mutex",
        [TL_ENTITY_SEMAPHORE] = "semaphore",
        [TL_ENTITY_QUEUE] = "queue",
        [TL_ENTITY_HEAP] = "heap",
    };
    TlEntity *entity = &self->entities[id];
    const TlEntityDraft *draft = &self->drafts[id];
    const char *noun = entity->kind == TL_ENTITY_OBJECT ? draft->noun : nouns[entity->kind];
    entity->label = draft->label != NULL ? draft->label : entity->recorded_name;
    if (draft->label == NULL && noun != NULL && is_address(entity->recorded_name)) {
        g_autofree char *label = g_strconcat(noun, " ", entity->recorded_name, NULL);
        entity->label = tl_builder_intern(self, label);
    }
    entity->name = entity->label;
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
    g_autofree char *readable = kind == TL_ENTITY_REGION ? tl_demangle(name, TL_MAX_NAME_SIZE) : NULL;
    self->entities[id] = (TlEntity){ .kind = kind,
                                     .recorded_name = tl_builder_intern(self, readable != NULL ? readable : name),
                                     .id = readable != NULL ? tl_builder_intern(self, name) : "",
                                     .due_ns = TL_TIME_MAX,
                                     .settled_ns = TL_TIME_MAX,
                                     .undelivered_ns = TL_TIME_MAX };
    self->entities[id].number = self->n_of_kind[kind]++;
    self->drafts[id] = (TlEntityDraft){ .since_ns = kind == TL_ENTITY_CPU ? TL_TIME_MIN : self->published_ns,
                                        .woken_ns = TL_TIME_MIN };
    init_series(&self->entities[id]);
    update_label(self, id);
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
    if (id == TL_NO_ENTITY)
        return;
    self->entities[id].recorded_name = tl_builder_intern(self, name);
    update_label(self, id);
}

void tl_builder_set_label(TlBuilder *self, TlEntityId id, const char *label)
{
    if (id == TL_NO_ENTITY || label[0] == '\0')
        return;
    self->drafts[id].label = tl_builder_intern(self, label);
    update_label(self, id);
}

void tl_builder_set_noun(TlBuilder *self, TlEntityId id, const char *noun)
{
    if (id == TL_NO_ENTITY || noun == NULL || self->drafts[id].noun != NULL)
        return;
    self->drafts[id].noun = noun;
    update_label(self, id);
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
    update_label(self, id);
}

void tl_builder_set_real(TlBuilder *self, TlEntityId counter)
{
    TlEntity *entity = &self->entities[counter];
    if (counter == TL_NO_ENTITY || entity->flags & TL_ENTITY_IS_REAL)
        return;
    entity->flags |= TL_ENTITY_IS_REAL;
    TlSeries old = entity->series;
    tl_series_init(&entity->series, old.kind, old.initial_state);
    TlSeriesCursor cursor;
    for (tl_series_cursor_init(&cursor, &old, TL_TIME_MIN); tl_series_cursor_next(&cursor);)
        tl_builder_push_step(self, counter, cursor.interval.start_ns, cursor.interval.state,
                             tl_real_pack((double)cursor.interval.value));
}

void tl_builder_set_idle(TlBuilder *self, TlEntityId task, bool idle)
{
    if (task == TL_NO_ENTITY || idle == ((self->entities[task].flags & TL_ENTITY_IS_IDLE) != 0))
        return;
    self->entities[task].flags ^= TL_ENTITY_IS_IDLE;
    self->idling_changed |= self->drafts[task].has_held_cpu;
}

TlEntityId tl_builder_add_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind, uint32_t number)
{
    TlEntityId lane = tl_builder_add_entity(self, kind, "");
    if (lane == TL_NO_ENTITY)
        return lane;
    self->entities[lane].parent = owner;
    self->entities[lane].number = number;
    TlEntityId last = self->drafts[owner].last_lane;
    *(last != TL_NO_ENTITY ? &self->entities[last].next_lane : &self->entities[owner].first_lane) = lane;
    self->drafts[owner].last_lane = lane;
    return lane;
}

TlEntityId tl_builder_get_own_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind)
{
    if (owner != TL_NO_ENTITY && self->drafts[owner].own_lane == TL_NO_ENTITY) {
        TlEntityId lane = tl_builder_add_lane(self, owner, kind, 0);
        self->drafts[owner].own_lane = lane;
    }
    return self->drafts[owner].own_lane;
}

TlEntityId tl_builder_get_paired_lane(TlBuilder *self, TlEntityId owner, TlEntityId other, TlEntityKind kind)
{
    int64_t key = (int64_t)owner * TL_MAX_ENTITIES + other;
    TlEntityId lane = GPOINTER_TO_UINT(g_hash_table_lookup(self->paired_lanes, &key));
    if (lane == TL_NO_ENTITY && owner != TL_NO_ENTITY && kind != TL_ENTITY_NONE) {
        lane = tl_builder_add_lane(self, owner, kind, other);
        g_hash_table_insert(self->paired_lanes, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(lane));
    }
    return lane;
}
