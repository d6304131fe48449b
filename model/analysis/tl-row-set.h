/* Some rows of the event log, at two bits for each row that was looked at, so that hiding a few kinds of event costs
 * little in a trace of any length. A copy of the struct is a snapshot, and a zeroed one is empty. */
#pragma once

#include "tl-column.h"

typedef struct {
    uint64_t bits;     /* for 64 rows */
    uint64_t n_before; /* members in earlier words */
} TlRowWord;

typedef struct {
    TlColumn words;
    TlRowWord last; /* it follows those, and may still change */
    uint64_t first_row;
} TlRowSet;

/* Rows must be added in rising order. */
void tl_row_set_add(TlRowSet *self, TlArena *arena, uint64_t row);

uint64_t tl_row_set_count_before(const TlRowSet *self, uint64_t row);

/* The member that has @index others before it. There must be one. */
uint64_t tl_row_set_get(const TlRowSet *self, uint64_t index);
