/* Who had the CPUs in a stretch of time, by tint, to be drawn as one stack.
 *
 * The index knows the exact time of all tasks together, and of all interrupts, but not that of each. So a stack's
 * height is always exact, while in a stretch with very many switches its division comes from evenly spread samples. */
#pragma once

#include "tl-canvas.h"

/* A zeroed one is empty. */
typedef struct {
    uint64_t used; /* a bit for each tint */
    float ns[TL_PALETTE_N_TINTS];
} TlLoadStack;

#define TL_LOAD_STACK_TASKS ((UINT64_C(1) << TL_TINT_FIRST_OF_INTERRUPTS) - 1) /* their bits */

enum {
    TL_LOAD_STACK_SAMPLE = 24, /* intervals in each */
};

/* Who had a CPU in @range, from @n_samples samples. With so many intervals or fewer in each part, it is exact.
 * @cursor is at or before the range, and moves on within it. */
TlLoadStack tl_load_stack_sample(const TlSnapshot *snapshot, const TlPalette *palette, TlSeriesCursor *cursor,
                                 TlRange range, int n_samples);

/* Adds a CPU's busy time in @summary, divided as in @sample. */
void tl_load_stack_add_cpu(TlLoadStack *self, const TlSnapshot *snapshot, const TlPalette *palette,
                           const TlSeriesSummary *summary, const TlLoadStack *sample);

static inline void tl_load_stack_add(TlLoadStack *self, unsigned tint, double ns)
{
    self->used |= (uint64_t)(ns > 0) << tint;
    self->ns[tint] += (float)ns;
}

/* The tint with the most time. */
unsigned tl_load_stack_find_greatest(const TlLoadStack *self);

/* Fills @box from its bottom, tasks first and interrupts on top. Returns the height that is due, before rounding. */
double tl_load_stack_draw(const TlLoadStack *self, const TlCanvas *canvas, const TlPalette *palette, TlBox box,
                          double whole_ns);
