#include "tl-export-perfetto-ids.h"

enum {
    HIGHEST_REAL_ID = 1 << 30, /* leaves room above it in Perfetto's 31 bits */
};

/* A system uses an id again once its thread has ended. Only the first keeps it, or Perfetto would merge the two. */
static void add_real_ids(TlPerfettoIds *self, const TlSnapshot *snapshot, TlEntityKind kind)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        uint64_t number;
        if (snapshot->entities[id].kind != kind ||
            !g_ascii_string_to_unsigned(snapshot->entities[id].id, 10, 1, HIGHEST_REAL_ID, &number, NULL) ||
            !g_hash_table_add(taken, GUINT_TO_POINTER(number)))
            continue;
        g_hash_table_insert(self->real_ids, GUINT_TO_POINTER(id), GUINT_TO_POINTER(number));
        self->highest_real_id = MAX(self->highest_real_id, number);
    }
}

void tl_perfetto_ids_init(TlPerfettoIds *self, const TlSnapshot *snapshot)
{
    *self = (TlPerfettoIds){ g_hash_table_new(NULL, NULL) };
    add_real_ids(self, snapshot, TL_ENTITY_PROCESS);
    add_real_ids(self, snapshot, TL_ENTITY_TASK);
}

void tl_perfetto_ids_clear(TlPerfettoIds *self)
{
    g_hash_table_unref(self->real_ids);
}

uint32_t tl_perfetto_ids_get(const TlPerfettoIds *self, uint32_t track)
{
    uint32_t real_id = GPOINTER_TO_UINT(g_hash_table_lookup(self->real_ids, GUINT_TO_POINTER(track)));
    return real_id != 0 || track == TL_NO_ENTITY ? real_id : self->highest_real_id + track;
}
