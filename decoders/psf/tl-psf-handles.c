#include "tl-psf-handles.h"

#include "tl-percepio.h"
#include "tl-text.h"

#include <inttypes.h>
#include <string.h>

enum {
    CACHE_BITS = 10,
};

typedef struct {
    uint64_t handle;
    uint64_t hash;
    TlEntityId living[TL_ENTITY_OBJECT + 1]; /* by kind: a Zephyr work queue, say, has the address of its thread */
    TlEntityId newest, deleted_task;
    TlEntityId deleted[TL_ENTITY_OBJECT - TL_ENTITY_MUTEX + 1]; /* the last object of each kind */
    unsigned n_deletions;
    char *name, *lasting_name;
    bool is_name_stale; /* its object was deleted, so the next one here does not get the name */
    bool has_priority;
    int32_t priority;
} Slot;

struct TlPsfHandles {
    TlBuilder *builder;
    TlSymbols *symbols;
    GHashTable *slots;
    uint64_t multiplier; /* random, so that no input can make its handles collide */
    GString *scratch;
    char *idle_name;
    Slot *cache[1 << CACHE_BITS]; /* most events are about a few handles */
};

static guint hash_slot(const void *slot)
{
    return ((const Slot *)slot)->hash >> 32;
}

static gboolean are_slots_equal(const void *a, const void *b)
{
    return ((const Slot *)a)->handle == ((const Slot *)b)->handle;
}

static void free_slot(void *data)
{
    Slot *slot = data;
    g_free(slot->name);
    g_free(slot->lasting_name);
    g_free(slot);
}

TlPsfHandles *tl_psf_handles_new(TlBuilder *builder, TlSymbols *symbols)
{
    TlPsfHandles *self = g_new0(TlPsfHandles, 1);
    self->builder = builder;
    self->symbols = symbols;
    self->slots = g_hash_table_new_full(hash_slot, are_slots_equal, free_slot, NULL);
    self->multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    self->scratch = g_string_new(NULL);
    return self;
}

void tl_psf_handles_free(TlPsfHandles *self)
{
    g_hash_table_unref(self->slots);
    g_string_free(self->scratch, TRUE);
    g_free(self->idle_name);
    g_free(self);
}

static inline Slot *find_slot(TlPsfHandles *self, uint64_t handle)
{
    /* A fixed multiplier, from the golden ratio, spreads evenly spaced addresses best. */
    Slot **cached = &self->cache[handle * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
    if (*cached == NULL || (*cached)->handle != handle)
        *cached = g_hash_table_lookup(self->slots, &(Slot){ handle, handle * self->multiplier });
    return *cached;
}

static Slot *get_slot(TlPsfHandles *self, uint64_t handle)
{
    Slot *slot = find_slot(self, handle);
    if (slot == NULL) {
        slot = g_memdup2(&(Slot){ handle, handle * self->multiplier }, sizeof *slot);
        g_hash_table_add(self->slots, slot);
    }
    return slot;
}

static void append_address(GString *out, uint64_t handle)
{
    g_string_append_printf(out, "0x%08" PRIx64, handle);
}

/* The one place that decides what a handle without a name is called. */
static void append_name(TlPsfHandles *self, GString *out, uint64_t handle, const char *name)
{
    static const char thread_prefix[] = "_k_thread_obj_"; /* from Zephyr's K_THREAD_DEFINE() */
    size_t start = out->len;
    if (name != NULL)
        g_string_append(out, name);
    else if (handle == 0 || !tl_symbols_append_name(self->symbols, handle, out))
        append_address(out, handle);
    else if (g_str_has_prefix(out->str + start, thread_prefix))
        g_string_erase(out, start, strlen(thread_prefix));
}

static void update_name(TlPsfHandles *self, const Slot *slot, TlEntityKind kind)
{
    bool is_object = kind != TL_ENTITY_TASK && kind != TL_ENTITY_INTERRUPT && kind != TL_ENTITY_REGION;
    GString *name = g_string_truncate(self->scratch, 0);
    append_name(self, name, slot->handle, is_object && slot->is_name_stale ? slot->lasting_name : slot->name);
    tl_builder_set_name(self->builder, slot->living[kind], name->str);
    if (kind != TL_ENTITY_TASK)
        return;
    tl_builder_set_idle(self->builder, slot->living[kind],
                        tl_percepio_is_idle_name(name->str) || g_strcmp0(name->str, self->idle_name) == 0);
    tl_percepio_mark_overhead(self->builder, slot->living[kind]);
}

static void replace_text(char **text, const char *replacement)
{
    if (g_strcmp0(*text, replacement) != 0) {
        g_free(*text);
        *text = g_strdup(replacement);
    }
}

void tl_psf_handles_set_idle_name(TlPsfHandles *self, const char *name)
{
    replace_text(&self->idle_name, name);
}

void tl_psf_handles_set_name(TlPsfHandles *self, uint64_t handle, const char *name, size_t size, bool lasting)
{
    size = strnlen(name, MIN(size, TL_MAX_NAME_SIZE));
    if (size == 0)
        return;
    Slot *slot = get_slot(self, handle);
    tl_text_append_valid(g_string_truncate(self->scratch, 0), name, size);
    replace_text(&slot->name, self->scratch->str);
    if (lasting)
        replace_text(&slot->lasting_name, slot->name);
    slot->is_name_stale = false;
    for (TlEntityKind kind = 0; kind < G_N_ELEMENTS(slot->living); kind++)
        if (slot->living[kind] != TL_NO_ENTITY)
            update_name(self, slot, kind);
}

const char *tl_psf_handles_get_name(TlPsfHandles *self, uint64_t handle)
{
    const Slot *slot = find_slot(self, handle);
    return slot != NULL ? slot->name : NULL;
}

const char *tl_psf_handles_get_string(TlPsfHandles *self, uint64_t handle)
{
    const char *name = tl_psf_handles_get_name(self, handle);
    return name != NULL || handle == 0 ? name : tl_symbols_get_string(self->symbols, handle);
}

const char *tl_psf_handles_describe(TlPsfHandles *self, uint64_t handle)
{
    append_name(self, g_string_truncate(self->scratch, 0), handle, tl_psf_handles_get_string(self, handle));
    return self->scratch->str;
}

bool tl_psf_handles_has_nameless_task(const TlPsfHandles *self)
{
    for (TlEntityId id = 1; id < tl_builder_get_n_entities(self->builder); id++) {
        const TlEntity *entity = tl_builder_get_entity(self->builder, id);
        if (entity->kind == TL_ENTITY_TASK && strcmp(entity->name, entity->id) == 0)
            return true;
    }
    return false;
}

void tl_psf_handles_set_priority(TlPsfHandles *self, uint64_t handle, int32_t priority)
{
    Slot *slot = get_slot(self, handle);
    slot->has_priority = true;
    slot->priority = priority;
}

bool tl_psf_handles_get_priority(TlPsfHandles *self, uint64_t handle, int32_t *priority)
{
    const Slot *slot = get_slot(self, handle);
    *priority = slot->priority;
    return slot->has_priority;
}

TlEntityId tl_psf_handles_find(TlPsfHandles *self, uint64_t handle, TlEntityKind kind)
{
    const Slot *slot = find_slot(self, handle);
    return slot != NULL ? slot->living[kind] : TL_NO_ENTITY;
}

/* The deleted object whose entity a new one of that kind reuses, if any. If the new one's name has come before its
 * kind, the names must be equal. */
static TlEntityId find_predecessor(const TlPsfHandles *self, const Slot *slot, TlEntityKind kind)
{
    if (slot->n_deletions < TL_PERCEPIO_MOST_SEPARATE_OBJECTS || kind < TL_ENTITY_MUTEX)
        return TL_NO_ENTITY;
    if (slot->is_name_stale || slot->name == NULL)
        return slot->deleted[kind - TL_ENTITY_MUTEX];
    for (size_t i = 0; i < G_N_ELEMENTS(slot->deleted); i++) {
        const TlEntity *entity = tl_builder_get_entity(self->builder, slot->deleted[i]);
        if ((kind == TL_ENTITY_OBJECT || kind == entity->kind) && strcmp(entity->recorded_name, slot->name) == 0)
            return slot->deleted[i];
    }
    return TL_NO_ENTITY;
}

static TlEntityId add_entity(TlPsfHandles *self, Slot *slot, TlEntityKind kind)
{
    TlEntityId id = slot->living[TL_ENTITY_OBJECT];
    TlEntityId predecessor = find_predecessor(self, slot, kind);
    if (id == TL_NO_ENTITY && predecessor != TL_NO_ENTITY) {
        id = predecessor;
        kind = tl_builder_get_entity(self->builder, id)->kind;
    } else if (id != TL_NO_ENTITY) {
        tl_builder_refine_kind(self->builder, id, kind);
        slot->living[TL_ENTITY_OBJECT] = TL_NO_ENTITY;
    } else {
        id = tl_builder_add_entity(self->builder, kind, "");
        append_address(g_string_truncate(self->scratch, 0), slot->handle);
        tl_builder_set_id(self->builder, id, self->scratch->str);
    }
    slot->living[kind] = slot->newest = id;
    if (kind == TL_ENTITY_TASK)
        slot->deleted_task = TL_NO_ENTITY;
    update_name(self, slot, kind);
    return id;
}

TlEntityId tl_psf_handles_get(TlPsfHandles *self, uint64_t handle, TlEntityKind kind)
{
    Slot *slot = get_slot(self, handle);
    TlEntityId id = kind == TL_ENTITY_OBJECT ? slot->newest : slot->living[kind];
    return id != TL_NO_ENTITY ? id : add_entity(self, slot, kind);
}

TlEntityId tl_psf_handles_find_deleted_task(TlPsfHandles *self, uint64_t handle)
{
    const Slot *slot = find_slot(self, handle);
    return slot != NULL ? slot->deleted_task : TL_NO_ENTITY;
}

void tl_psf_handles_delete_task(TlPsfHandles *self, uint64_t handle)
{
    Slot *slot = get_slot(self, handle);
    TlEntityId task = slot->living[TL_ENTITY_TASK];
    if (task != TL_NO_ENTITY)
        slot->deleted_task = task;
    if (slot->newest == task)
        slot->newest = TL_NO_ENTITY;
    slot->living[TL_ENTITY_TASK] = TL_NO_ENTITY;
    slot->has_priority &= slot->lasting_name != NULL;
    replace_text(&slot->name, slot->lasting_name);
}

void tl_psf_handles_delete_object(TlPsfHandles *self, uint64_t handle)
{
    Slot *slot = get_slot(self, handle);
    for (TlEntityKind kind = TL_ENTITY_MUTEX; kind <= TL_ENTITY_OBJECT; kind++) {
        if (slot->living[kind] != TL_NO_ENTITY)
            slot->deleted[kind - TL_ENTITY_MUTEX] = slot->living[kind];
        slot->living[kind] = TL_NO_ENTITY;
    }
    slot->n_deletions += slot->n_deletions < TL_PERCEPIO_MOST_SEPARATE_OBJECTS;
    slot->newest = slot->living[TL_ENTITY_TASK];
    slot->is_name_stale = true;
}
