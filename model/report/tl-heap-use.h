/* What heaps held in a range, and for whom. */
#pragma once

#include "tl-table.h"

/* A block that was allocated in the range, and not freed by its end. */
typedef struct {
    TlEntityId heap;
    TlTarget allocation; /* the event, with its task and time */
    int64_t address;
    int64_t bytes; /* -1 if that is not recorded */
} TlHeapBlock;

/* Of a whole heap, or of one task's share of it. */
typedef struct {
    TlEntityId heap;
    TlEntityId id; /* the heap again, or its TL_ENTITY_HEAP_SHARE */
    int64_t used;  /* bytes at the end of the range, whenever they were allocated */
    int64_t peak, peak_ns;
    bool lacks_sizes; /* some blocks have none, so that the bytes are only a lower bound */
    uint64_t n_failures;
    TlTarget first_failure;
    size_t n_blocks;
    int64_t block_bytes;
    size_t first_block; /* of a heap, in the list of all */
} TlHeapUse;

/* Fills in the query's `heap_uses`, each heap followed by its tasks, and its `heap_blocks`, by heap and then by time.
 * If the trace has allocations, this reads every event up to the end of the range. */
void tl_query_measure_heaps(TlQuery *query);
