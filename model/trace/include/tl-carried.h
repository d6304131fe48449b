/* What a saved range carries along from the trace that it was cut from, since its own events cannot show it. */
#pragma once

#include "tl-entity.h"

typedef struct {
    TlRange range;
    char *note;
} TlBookmark;

typedef struct {
    int64_t address, bytes;
} TlCarriedBlock;

typedef struct {
    const char *id, *name;
    int64_t bytes, capacity;      /* at the cut */
    bool is_known;                /* else `bytes` lacks what was in use before the recording, or events were lost */
    bool has_sizes;               /* its allocations are recorded, even if none falls into the range */
    const TlCarriedBlock *blocks; /* those among `bytes` that are freed later, as many as there was room for */
    size_t n_blocks;
} TlCarriedHeap;

typedef struct {
    const TlBookmark *bookmarks;
    size_t n_bookmarks;
    const TlCarriedHeap *heaps;
    size_t n_heaps;
} TlCarried;

/* Returns what is carried for @heap, or NULL. */
const TlCarriedHeap *tl_carried_find_heap(const TlCarried *self, const TlEntity *heap);
