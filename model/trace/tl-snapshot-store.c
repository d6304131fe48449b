/* A snapshot's way into the cache and back. */
#include "tl-snapshot.h"

static void store_entity(TlEntity *self, TlStore *store)
{
    tl_store_text(store, &self->name);
    tl_store_text(store, &self->recorded_name);
    tl_store_text(store, &self->label);
    tl_store_text(store, &self->own_name);
    tl_store_text(store, &self->id);
    tl_series_store(&self->series, store);
    tl_spans_store(&self->spans, store);
    tl_column_store(&self->entries, sizeof(int64_t), store, NULL, NULL);
    tl_column_store(&self->counterparts, sizeof(TlCounterpart), store, NULL, NULL);
    tl_column_store(&self->clues, sizeof(TlClue), store, NULL, NULL);
    tl_column_store(&self->lateness, sizeof(TlLateness), store, NULL, NULL);
    tl_flow_list_store(&self->inflows, store);
}

static void store_event_type(TlEventType *self, TlStore *store)
{
    tl_store_bytes(store, self, sizeof *self);
    tl_store_text(store, &self->name);
    tl_store_text(store, &self->call.name);
    tl_store_text(store, &self->call.name_for_locks);
    TlField *fields = tl_store_items(store, &self->fields, self->n_fields * sizeof *fields);
    for (size_t i = 0; i < self->n_fields; i++) {
        tl_store_text(store, &fields[i].name);
        tl_store_text(store, &fields[i].constant);
    }
}

static void store_event_types(TlColumn *types, TlStore *store)
{
    size_t length = types->length;
    if (!tl_store_is_saving(store))
        *types = (TlColumn){ 0 };
    for (size_t i = 0; i < length; i++)
        store_event_type(i < types->length ? tl_column_get_item(types, sizeof(TlEventType), i)
                                           : tl_column_add(types, TlEventType, tl_store_get_arena(store)),
                         store);
}

static void store_carried(TlCarried *self, TlStore *store)
{
    TlBookmark *bookmarks = tl_store_items(store, &self->bookmarks, self->n_bookmarks * sizeof *bookmarks);
    for (size_t i = 0; i < self->n_bookmarks; i++)
        tl_store_text(store, (const char **)&bookmarks[i].note);
    TlCarriedHeap *heaps = tl_store_items(store, &self->heaps, self->n_heaps * sizeof *heaps);
    for (size_t i = 0; i < self->n_heaps; i++) {
        tl_store_text(store, &heaps[i].id);
        tl_store_text(store, &heaps[i].name);
        tl_store_items(store, &heaps[i].blocks, heaps[i].n_blocks * sizeof *heaps[i].blocks);
    }
}

/* For an array that the snapshot frees. */
static void *store_own(TlStore *store, const void *pointer_to_items, size_t size)
{
    void **items = (void **)pointer_to_items;
    if (!tl_store_is_saving(store))
        *items = g_malloc(size);
    tl_store_bytes(store, *items, size);
    return *items;
}

static void store_notes(TlSnapshot *self, TlStore *store)
{
    TlWarning *warnings = store_own(store, &self->warnings, self->n_warnings * sizeof *warnings);
    for (size_t i = 0; i < self->n_warnings; i++)
        tl_store_text(store, &warnings[i].message);
    TlProperty *properties = store_own(store, &self->properties, self->n_properties * sizeof *properties);
    for (size_t i = 0; i < self->n_properties; i++) {
        tl_store_text(store, &properties[i].key);
        tl_store_text(store, &properties[i].label);
        tl_store_text(store, &properties[i].value);
    }
    TlOffer *offers = store_own(store, &self->offers, self->n_offers * sizeof *offers);
    for (size_t i = 0; i < self->n_offers; i++) {
        tl_store_text(store, &offers[i].option);
        tl_store_text(store, &offers[i].message);
        tl_store_text(store, &offers[i].value);
    }
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        tl_store_text(store, &self->doubts[doubt]);
    tl_store_text(store, &self->format);
    tl_store_text(store, &self->system);
    tl_store_text(store, &self->plotted_fields);
    tl_store_text(store, &self->unshifted_key);
    tl_store_text(store, &self->cache_name);
}

static void store_snapshot(TlSnapshot *self, TlStore *store)
{
    tl_store_bytes(store, self, sizeof *self);
    store_notes(self, store);
    store_carried(&self->carried, store);
    store_event_types(&self->event_types, store);
    tl_event_log_store(&self->events, store);
    tl_spans_store(&self->flows, store);
    tl_spans_store(&self->losses, store);
    tl_series_store(&self->lost_time, store);
    tl_column_store(&self->rankings, sizeof(TlRanking), store, NULL, NULL);
    tl_column_store(&self->revisions, sizeof(int64_t), store, NULL, NULL);
    tl_store_array(store, &self->cpus, sizeof(TlEntityId), NULL);
    TlEntity *entities = store_own(store, &self->entities, self->n_entities * sizeof *entities);
    for (size_t id = 0; id < self->n_entities; id++)
        store_entity(&entities[id], store);
}

void tl_snapshot_save(const TlSnapshot *self, TlStore *store)
{
    g_assert(self->is_finished && self->origin == NULL);
    store_snapshot((TlSnapshot *)self, store);
}

TlSnapshot *tl_snapshot_restore(TlStore *store)
{
    TlSnapshot *self = g_atomic_rc_box_new0(TlSnapshot);
    store_snapshot(self, store);
    self->arena = tl_arena_ref(tl_store_get_arena(store));
    return self;
}
