/* Judges one recording by a plan's triggers. It is shown overlapping stretches of it, each again and again as it grows,
 * and tells each occurrence once. */
#pragma once

#include "board/tl-seam.h"
#include "tl-check.h"
#include "tl-plan.h"

typedef struct {
    size_t trigger; /* tells a plan's triggers apart */
    TlRange range;
    int64_t weight; /* the worse, the greater */
    bool is_new;    /* or else it has been told, and may have gone on since */
    const char *text;
} TlHit;

typedef void (*TlHitFunc)(const TlHit *hit, void *data);

typedef struct TlTriggers TlTriggers;

/* @plan is borrowed. */
TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, void *data);
void tl_triggers_free(TlTriggers *self);

/* @snapshot is of the stretch from @start on. Once that @is_whole, it will not be shown again. */
void tl_triggers_judge(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start, bool is_whole);

/* Everything up to this has been judged. */
int64_t tl_triggers_get_horizon(const TlTriggers *self);

/* Returns: (transfer full): a sentence on the first of the plan's rules that was neither broken nor shown to hold, or
 * NULL. */
char *tl_triggers_dup_doubt(const TlTriggers *self);
