/* How the user wants a table: narrowed by the lanes' filter, and sorted. Any thread may apply it. */
#pragma once

#include "tl-table-view.h"

typedef struct {
    char *filter; /* the text of a TlFilter; or NULL */
    TlSorting sorting;
} TlArrangement;

/* Reads every row of a table that can be sorted. */
void tl_arrangement_apply(const TlArrangement *self, TlTable *table);

bool tl_arrangement_equal(const TlArrangement *self, const TlArrangement *other);

/* Returns: (transfer full): a bool for each entity, true if it matches @filter; or NULL if that has no terms. */
bool *tl_dup_wanted_entities(const TlSnapshot *snapshot, const char *filter);
