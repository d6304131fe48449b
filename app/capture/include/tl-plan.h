/* What a long capture does by itself: when it begins a new file, which files stay, and what it watches for. */
#pragma once

#include "tl-check.h"

#define TL_DEFAULT_MARGIN_NS INT64_C(5000000000)
#define TL_ALL_FINDING_KINDS ((1U << TL_N_FINDING_KINDS) - 1)

/* A zeroed one writes one file and watches for nothing. */
typedef struct {
    uint64_t file_size;       /* of the board's bytes in a file; 0 for no limit, */
    int64_t file_duration_ns; /* as is this, which goes by the computer's clock */
    unsigned n_files;         /* in the ring; 0 keeps all */

    GArray *rules;          /* TlRule, or NULL */
    unsigned finding_kinds; /* a bit for each TlFindingKind */
    GStrv messages;         /* parts of their texts, or NULL */
    int64_t margin_ns;      /* kept before and after a trigger */
    bool stops;             /* once the margin after the first has been recorded */

    bool is_shown; /* someone follows the trace, so its index stays at hand */
} TlPlan;

static inline TlPlan tl_plan_copy(const TlPlan *self)
{
    TlPlan copy = *self;
    copy.rules = self->rules != NULL ? g_array_ref(self->rules) : NULL;
    copy.messages = g_strdupv(self->messages);
    return copy;
}

static inline void tl_plan_clear(TlPlan *self)
{
    g_clear_pointer(&self->rules, g_array_unref);
    g_clear_pointer(&self->messages, g_strfreev);
}

static inline bool tl_plan_rotates(const TlPlan *self)
{
    return self->file_size > 0 || self->file_duration_ns > 0;
}

static inline bool tl_plan_has_triggers(const TlPlan *self)
{
    return self->rules != NULL || self->finding_kinds != 0 || self->messages != NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlPlan, tl_plan_clear)
