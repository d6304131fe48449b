/* Judges one recording by a plan's triggers. It is shown overlapping stretches of it, each again and again as it grows,
 * and tells each occurrence once. */
#pragma once

#include "tl-check.h"
#include "tl-plan.h"
#include "tl-seam.h"

typedef struct {
    size_t trigger; /* tells a plan's triggers apart */
    TlRange range;
    int64_t weight; /* the worse, the greater */
    bool is_new;    /* or else it has been told, and may have gone on since */
    const char *text;
} TlHit;

typedef void (*TlHitFunc)(const TlHit *hit, void *data);

/* A hit may lie in @range that the triggers will never see. @doubt says why, in sentences. */
typedef void (*TlUnjudgedFunc)(TlRange range, const char *doubt, void *data);

typedef struct TlTriggers TlTriggers;

/* @plan is borrowed. */
TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, TlUnjudgedFunc unjudged_func, void *data);
void tl_triggers_free(TlTriggers *self);

/* How far a stretch has come. */
typedef enum {
    TL_STAGE_GROWING,
    TL_STAGE_SILENT, /* a flushed copy, since nothing comes for now; its last events may yet change places */
    TL_STAGE_FULL,   /* it will not be shown again, but the recording goes on */
    TL_STAGE_FINAL,
} TlStage;

/* @snapshot is of the stretch from @start on. */
void tl_triggers_judge(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start, TlStage stage);

/* No hit that is still to come is expected to start before this. */
int64_t tl_triggers_get_horizon(const TlTriggers *self);

/* Returns: (transfer full): sentences on the first trigger that neither fired nor was shown to have no cause to, or
 * NULL. */
char *tl_triggers_dup_doubt(const TlTriggers *self);
