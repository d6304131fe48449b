/* Choosing among a table's rows, and finding a row again in a later table of the same report. */
#pragma once

#include "tl-table.h"

/* How many rows it has when it is not narrowed. */
uint64_t tl_table_count_all(const TlTable *self);

/* Brings back all rows, by rank, and leaves out those that name entities, but none that is wanted. A row that names
 * none, such as a finding of lost events, concerns them all and stays. @wanted has a bool for each entity of the
 * table's trace, or is NULL for all. It does nothing to a table that cannot be sorted. */
void tl_table_narrow(TlTable *self, const bool *wanted);

/* What a row is about, whatever its figures and its place. */
typedef struct {
    uint64_t hash;
    size_t item_index;
} TlRowIdentity;

/* The table must be one that can be sorted. Finding gives -1 if there is no such row. */
TlRowIdentity tl_table_identify_row(TlTable *self, uint64_t row);
int64_t tl_table_find_row(TlTable *self, TlRowIdentity identity);

/* The row that was made from that item; or -1. */
int64_t tl_table_find_item(const TlTable *self, size_t item_index);
