#include "tl-export-names.h"

#include "tl-text.h"

struct TlExportNames {
    const TlSnapshot *snapshot;
    TlNameCleaner clean;
    GStringChunk *texts;
    GHashTable *n_claims; /* by name */
    const char **by_entity;
};

TlExportNames *tl_export_names_new(const TlSnapshot *snapshot, TlNameCleaner clean)
{
    TlExportNames *self = g_new(TlExportNames, 1);
    *self = (TlExportNames){ snapshot, clean, g_string_chunk_new(4096), g_hash_table_new(g_str_hash, g_str_equal),
                             g_new0(const char *, snapshot->n_entities) };
    return self;
}

void tl_export_names_free(TlExportNames *self)
{
    g_free(self->by_entity);
    g_hash_table_unref(self->n_claims);
    g_string_chunk_free(self->texts);
    g_free(self);
}

static char *add_cleaned(TlExportNames *self, const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    tl_text_append_printable(name, text);
    self->clean(name);
    return g_string_chunk_insert_const(self->texts, name->str);
}

/* Returns how often the name has now been asked for. */
static unsigned count_claim(TlExportNames *self, char *name)
{
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(self->n_claims, name)) + 1;
    g_hash_table_insert(self->n_claims, name, GUINT_TO_POINTER(count));
    return count;
}

const char *tl_export_names_claim(TlExportNames *self, const char *wish)
{
    char *name = add_cleaned(self, wish);
    for (unsigned count; (count = count_claim(self, name)) > 1;) {
        g_autofree char *numbered = g_strdup_printf("%s #%u", name, count);
        name = add_cleaned(self, numbered);
    }
    return name;
}

const char *tl_export_names_get(TlExportNames *self, TlEntityId id)
{
    if (self->by_entity[id] == NULL) {
        g_autofree char *title = tl_export_dup_title(self->snapshot, id);
        bool is_shared = self->snapshot->entities[id].kind == TL_ENTITY_REGION;
        self->by_entity[id] = is_shared ? add_cleaned(self, title) : tl_export_names_claim(self, title);
    }
    return self->by_entity[id];
}

static bool has_several_lanes(const TlSnapshot *snapshot, TlEntityId interrupt)
{
    TlEntityId first = tl_snapshot_next_lane(snapshot, interrupt, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
    return tl_snapshot_next_lane(snapshot, interrupt, TL_ENTITY_INTERRUPT_LANE, first) != TL_NO_ENTITY;
}

char *tl_export_dup_title(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *entity = &snapshot->entities[id];
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, id)];
    g_autofree char *stripped = g_strstrip(g_strdup(subject->name));
    const char *name = stripped[0] != '\0' ? stripped : subject->id[0] != '\0' ? subject->id : "Unnamed";
    TlEntityId place = TL_NO_ENTITY;
    if (entity->kind == TL_ENTITY_INTERRUPT_LANE && has_several_lanes(snapshot, entity->parent))
        place = entity->number;
    else if (entity->kind == TL_ENTITY_COUNTER)
        place = entity->parent;
    return place != TL_NO_ENTITY ? g_strdup_printf("%s (%s)", name, snapshot->entities[place].name) : g_strdup(name);
}
