#include "tl-arrangement.h"

#include "tl-filter.h"
#include "tl-table-rows.h"

bool *tl_dup_wanted_entities(const TlSnapshot *snapshot, const char *filter)
{
    g_autoptr(TlFilter) terms = tl_filter_new(snapshot, filter);
    bool *wanted = terms != NULL ? g_new0(bool, snapshot->n_entities) : NULL;
    for (TlEntityId id = 1; wanted != NULL && id < snapshot->n_entities; id++)
        wanted[id] = tl_filter_matches(terms, id);
    return wanted;
}

void tl_arrangement_apply(const TlArrangement *self, TlTable *table)
{
    tl_table_arrange(table);
    if (table->query == NULL || !tl_table_can_sort(table))
        return;
    g_autofree bool *wanted = tl_dup_wanted_entities(table->query->snapshot, self->filter);
    tl_table_narrow(table, wanted);
    for (size_t i = 0; i < table->n_shown; i++)
        if (table->columns[table->shown[i].index].title == self->sorting.title)
            tl_table_sort(table, table->shown[i].index, self->sorting.is_falling);
}

bool tl_arrangement_equal(const TlArrangement *self, const TlArrangement *other)
{
    return g_strcmp0(self->filter, other->filter) == 0 && self->sorting.title == other->sorting.title &&
           self->sorting.is_falling == other->sorting.is_falling;
}
