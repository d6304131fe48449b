/* Which rows a timeline has, in what order and how tall. Lengths are pixels at the default font size. */
#pragma once

#include "tl-filter.h"

typedef enum {
    TL_ROW_HEADING,
    TL_ROW_PROCESS,
    TL_ROW_CPU,
    TL_ROW_INTERRUPT,
    TL_ROW_TASK,
    TL_ROW_REGIONS, /* one depth of nested regions */
    TL_ROW_SPANS,
    TL_ROW_MACHINE,
    TL_ROW_COUNTER,
} TlRowKind;

typedef struct {
    TlRowKind kind;
    TlEntityId lane;    /* whose series or spans it shows; none for a heading */
    TlEntityId subject; /* whom that is about */
    const char *title, *remark;
    uint32_t fold_key; /* 0 unless other rows fold into it */
    bool is_folded, is_shaded, is_pinned;
    int indent;
    int top, height;
} TlRow;

typedef enum {
    TL_ORDER_AUTOMATIC, /* by priority, else by name; among hundreds of threads in processes, by load */
    TL_ORDER_PRIORITY,
    TL_ORDER_NAME,
    TL_ORDER_LOAD,
} TlOrder;

/* How whatever the user has not folded or unfolded by itself starts. */
typedef enum {
    TL_FOLDING_USUAL, /* long lists are folded */
    TL_FOLDING_ALL,   /* but for the sections of CPUs, tasks and pinned lanes */
    TL_FOLDING_NONE,
} TlFolding;

/* Zeroed options show everything. */
typedef struct {
    GHashTable *folds;  /* fold key to whether it is folded, where the user has said */
    GHashTable *only;   /* the ids of the only tasks and interrupts to show */
    GHashTable *hidden; /* the ids of tasks, interrupts and plots not to show */
    GHashTable *ranks;  /* id to its place among its peers, from 1, where the user has moved them */
    GArray *pinned;     /* the ids of lanes to show first, also those that have no row otherwise */
    const TlFilter *filter;
    TlOrder order;
    TlFolding folding;
    bool folds_quiet; /* of many tasks, those that do nothing in `view` become one line */
    TlRange view;
    TlEntityId selected;               /* is never quiet */
    TlEntityId revealed, revealed_cpu; /* has a row whatever hides it, and its CPU has one close by */
} TlLayoutOptions;

typedef struct {
    TlRow *rows;
    size_t n_rows;
    int height;
    unsigned used_states; /* a bit for each TlState that the trace has, for the legend */
    bool has_failed_allocations;

    int *row_of; /* by entity; private */
    size_t n_entities;
    GStringChunk *texts;
} TlLayout;

TlLayout *tl_layout_new(const TlSnapshot *snapshot, const TlLayoutOptions *options);
void tl_layout_free(TlLayout *self);

/* Sets those of the options' folds that hide the row of @id, or its regions. */
void tl_layout_unfold_way_to(GHashTable *folds, const TlSnapshot *snapshot, TlEntityId id);

/* The index of the first row that ends below @y; with none, the number of rows. */
size_t tl_layout_find_row_at(const TlLayout *self, double y);

/* The row that shows an entity, or that it is folded into. May be NULL. */
const TlRow *tl_layout_get_row_of(const TlLayout *self, TlEntityId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLayout, tl_layout_free)
