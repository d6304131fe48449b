/* What a painter has worked out for one snapshot, and keeps from frame to frame. */
#pragma once

#include "tl-load-stack.h"
#include "tl-lock-waits.h"

typedef struct {
    TlLoadStack *stacks; /* NULL until they are needed */
    int n_stacks, n_lanes;
    int width, step; /* of the strip, and of each stack */
} TlOverviewLoad;

/* The length of a run, to be written on one of its pieces. */
typedef struct {
    TlBox piece, run;
    int64_t ns;
    TlColor color;
} TlRunLabel;

/* A zeroed one is empty. */
typedef struct {
    TlSnapshot *snapshot;
    GArray *contended_lanes; /* TlEntityId, of the holders of locks that anyone waits for */
    GArray *run_labels;      /* TlRunLabel, of the picture in progress */
    TlLockWaits lock_waits;
    TlOverviewLoad overview;
} TlMemo;

void tl_memo_clear(TlMemo *self);

/* Unless it is of @snapshot already, begins again, and has @palette choose that trace's tints. */
void tl_memo_update(TlMemo *self, TlPalette *palette, const TlSnapshot *snapshot);
