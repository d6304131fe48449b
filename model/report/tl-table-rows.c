#include "tl-table-rows.h"

uint64_t tl_table_count_all(const TlTable *self)
{
    return self->items != NULL ? self->items->len : self->length;
}

/* Narrowing */

typedef enum {
    NAMES_NONE,
    NAMES_OTHERS,
    NAMES_WANTED,
} Naming;

typedef struct {
    const TlSnapshot *snapshot;
    const bool *wanted;
    GHashTable *by_name; /* Naming, since a rule or a region has only a name */
} Wish;

static Naming judge_name(const Wish *wish, const char *name)
{
    return name != NULL && name[0] != '\0' ? GPOINTER_TO_UINT(g_hash_table_lookup(wish->by_name, name)) : NAMES_NONE;
}

static Naming judge_entity(const Wish *wish, TlEntityId id)
{
    if (id == TL_NO_ENTITY || id >= wish->snapshot->n_entities)
        return NAMES_NONE;
    return wish->wanted[tl_snapshot_get_subject(wish->snapshot, id)] ? NAMES_WANTED : NAMES_OTHERS;
}

static Naming judge_cell(const Wish *wish, const TlCell *cell)
{
    Naming naming = judge_entity(wish, cell->target.entity);
    naming =
        MAX(naming, cell->entity != TL_NO_ENTITY ? judge_entity(wish, cell->entity) : judge_name(wish, cell->text));
    for (size_t i = 0; cell->names != NULL && cell->names[i] != NULL; i++)
        naming = MAX(naming, judge_entity(wish, cell->entities[i]));
    return naming;
}

static void drop_unwanted(TlTable *self, const bool *wanted)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Wish wish = { self->query->snapshot, wanted, by_name };
    for (TlEntityId id = 1; id < wish.snapshot->n_entities; id++) {
        const char *name = wish.snapshot->entities[id].name;
        g_hash_table_insert(by_name, (char *)name,
                            GUINT_TO_POINTER(MAX(judge_name(&wish, name), judge_entity(&wish, id))));
    }
    guint *order = g_new(guint, self->length);
    uint64_t n_kept = 0;
    for (uint64_t row = 0; row < self->length; row++) {
        const TlCell *cells = tl_table_get_row(self, row);
        Naming naming = NAMES_NONE;
        for (size_t i = 0; i < self->n_columns && naming != NAMES_WANTED; i++)
            naming = MAX(naming, judge_cell(&wish, &cells[i]));
        if (naming != NAMES_OTHERS)
            order[n_kept++] = self->item_index;
    }
    g_free(self->order);
    self->order = order;
    self->length = n_kept;
}

void tl_table_narrow(TlTable *self, const bool *wanted)
{
    if (!tl_table_can_sort(self) || self->query == NULL)
        return;
    if (self->length < self->items->len) {
        g_clear_pointer(&self->order, g_free);
        self->length = self->items->len;
        tl_table_sort_by_rank(self);
    }
    if (wanted != NULL)
        drop_unwanted(self, wanted);
}

/* Finding a row again */

/* The columns that say what a row is about. The others may change as the trace grows. */
static const char *const identifying_keys[] = {
    "address", "by", "cause", "from", "heap",    "id",   "index",   "kind",  "line", "measure", "metric", "name",
    "objects", "on", "owner", "rule", "section", "task", "task_id", "tasks", "to",   "via",     NULL,
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * UINT64_C(0x100000001b3);
}

static uint64_t hash_row(TlTable *self, uint64_t row)
{
    const TlCell *cells = tl_table_get_row(self, row);
    uint64_t hash = 1;
    for (const TlCell *cell = cells; cell < cells + self->n_columns; cell++) {
        if (cell->key == NULL || !g_strv_contains(identifying_keys, cell->key))
            continue;
        hash = mix(hash, cell->entity != TL_NO_ENTITY ? cell->entity
                         : cell->text != NULL         ? g_str_hash(cell->text)
                                                      : (uint64_t)cell->number);
        for (size_t i = 0; cell->names != NULL && cell->names[i] != NULL; i++)
            hash = mix(hash, cell->entities[i]);
    }
    return hash;
}

TlRowIdentity tl_table_identify_row(TlTable *self, uint64_t row)
{
    uint64_t hash = hash_row(self, row);
    return (TlRowIdentity){ hash, self->item_index };
}

int64_t tl_table_find_item(const TlTable *self, size_t item_index)
{
    for (uint64_t row = 0; row < self->length; row++)
        if ((self->order != NULL ? self->order[row] : row) == item_index)
            return (int64_t)row;
    return -1;
}

/* Most reports only add items at their end, so the old item is tried before every row is read. */
int64_t tl_table_find_row(TlTable *self, TlRowIdentity identity)
{
    int64_t found = tl_table_find_item(self, identity.item_index);
    if (found >= 0 && hash_row(self, found) == identity.hash)
        return found;
    found = -1;
    int64_t least_distance = INT64_MAX;
    for (uint64_t row = 0; row < self->length; row++) {
        bool is_alike = hash_row(self, row) == identity.hash;
        int64_t distance = ABS((int64_t)self->item_index - (int64_t)identity.item_index);
        if (is_alike && distance < least_distance) {
            least_distance = distance;
            found = (int64_t)row;
        }
    }
    return found;
}
