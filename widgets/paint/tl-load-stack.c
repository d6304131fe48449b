#include "tl-load-stack.h"

#include <string.h>

G_STATIC_ASSERT(TL_PALETTE_N_TINTS <= 64);

static unsigned get_tint(const TlSnapshot *snapshot, const TlPalette *palette, const TlInterval *interval)
{
    unsigned tint = tl_palette_get_tint_index(palette, tl_snapshot_get_entity(snapshot, interval->value));
    bool is_interrupt = interval->state == TL_STATE_IRQ || interval->state == TL_STATE_SOFTIRQ;
    return is_interrupt == (tint >= TL_TINT_FIRST_OF_INTERRUPTS) ? tint
           : is_interrupt                                        ? TL_TINT_SOME_INTERRUPT
                                                                 : TL_TINT_NOBODY;
}

/* The first intervals of @part stand for all of it. */
static void add_sample(TlLoadStack *self, const TlSnapshot *snapshot, const TlPalette *palette, TlSeriesCursor *cursor,
                       TlRange part)
{
    TlInterval seen[TL_LOAD_STACK_SAMPLE];
    size_t n_seen = 0;
    tl_series_cursor_advance(cursor, part.start_ns);
    do
        seen[n_seen++] = cursor->interval;
    while (cursor->interval.end_ns < part.end_ns && n_seen < G_N_ELEMENTS(seen) && tl_series_cursor_next(cursor));
    seen[0].start_ns = part.start_ns;
    seen[n_seen - 1].end_ns = MIN(seen[n_seen - 1].end_ns, part.end_ns);
    double weight = (double)tl_range_length(part) / (double)(seen[n_seen - 1].end_ns - part.start_ns);
    for (size_t i = 0; i < n_seen; i++)
        if (tl_state_is_busy(seen[i].state))
            tl_load_stack_add(self, get_tint(snapshot, palette, &seen[i]),
                              (double)(seen[i].end_ns - seen[i].start_ns) * weight);
}

TlLoadStack tl_load_stack_sample(const TlSnapshot *snapshot, const TlPalette *palette, TlSeriesCursor *cursor,
                                 TlRange range, int n_samples)
{
    TlLoadStack self = { 0 };
    int64_t step_ns = tl_range_length(range) / n_samples;
    for (int i = 0; i < n_samples; i++) {
        TlRange part = { range.start_ns + i * step_ns,
                         i + 1 < n_samples ? range.start_ns + (i + 1) * step_ns : range.end_ns };
        if (part.end_ns > part.start_ns)
            add_sample(&self, snapshot, palette, cursor, part);
    }
    return self;
}

static double sum(const TlLoadStack *self, uint64_t tints)
{
    float ns = 0;
    for (uint64_t rest = self->used & tints; rest != 0; rest &= rest - 1)
        ns += self->ns[__builtin_ctzll(rest)];
    return ns;
}

static void add_scaled(TlLoadStack *self, const TlLoadStack *sample, uint64_t tints, double scale)
{
    for (uint64_t rest = scale > 0 ? sample->used & tints : 0; rest != 0; rest &= rest - 1)
        self->ns[__builtin_ctzll(rest)] += sample->ns[__builtin_ctzll(rest)] * (float)scale;
    self->used |= scale > 0 ? sample->used & tints : 0;
}

void tl_load_stack_add_cpu(TlLoadStack *self, const TlSnapshot *snapshot, const TlPalette *palette,
                           const TlSeriesSummary *summary, const TlLoadStack *sample)
{
    const int64_t *ns = summary->times.ns;
    double tasks_ns = (double)(ns[TL_STATE_RUNNING] + ns[TL_STATE_SYSCALL] + ns[TL_STATE_POLLING]);
    double interrupts_ns = (double)(ns[TL_STATE_IRQ] + ns[TL_STATE_SOFTIRQ]);
    double sampled_ns = sum(sample, TL_LOAD_STACK_TASKS);
    /* The longest run is known, so no sample can miss a task that takes the CPU for long. */
    unsigned longest =
        get_tint(snapshot, palette, &(TlInterval){ .value = summary->longest_label, .state = TL_STATE_RUNNING });
    double longest_ns = sampled_ns > 0 ? CLAMP((double)summary->longest_ns, 0, tasks_ns) : tasks_ns;
    if (sampled_ns == 0 || sample->ns[longest] * tasks_ns < 0.99 * longest_ns * sampled_ns) {
        tl_load_stack_add(self, longest, longest_ns);
        tasks_ns -= longest_ns;
    }
    if (sampled_ns > 0)
        add_scaled(self, sample, TL_LOAD_STACK_TASKS, tasks_ns / sampled_ns);

    sampled_ns = sum(sample, ~TL_LOAD_STACK_TASKS);
    if (sampled_ns > 0)
        add_scaled(self, sample, ~TL_LOAD_STACK_TASKS, interrupts_ns / sampled_ns);
    else
        tl_load_stack_add(self, TL_TINT_SOME_INTERRUPT, interrupts_ns);
}

unsigned tl_load_stack_find_greatest(const TlLoadStack *self)
{
    unsigned greatest = 0;
    for (uint64_t rest = self->used; rest != 0; rest &= rest - 1)
        greatest = self->ns[__builtin_ctzll(rest)] > self->ns[greatest] ? (unsigned)__builtin_ctzll(rest) : greatest;
    return greatest;
}

/* A frame has tens of thousands of parts of a few pixels, so most go straight to memory. */
static inline void fill_part(const TlCanvas *canvas, TlBox part, bool is_plain, TlColor color)
{
    if (!is_plain) {
        tl_canvas_fill(canvas, part, color);
        return;
    }
    for (int y = part.top; y < part.bottom; y++)
        *tl_canvas_get_pixel(canvas, part.left, y) = *tl_canvas_get_pixel(canvas, part.right - 1, y) =
            TL_CANVAS_OPAQUE | color;
}

double tl_load_stack_draw(const TlLoadStack *self, const TlCanvas *canvas, const TlPalette *palette, TlBox box,
                          double whole_ns)
{
    TlBox seen = tl_box_intersect(box, canvas->clip);
    bool is_plain = canvas->pixels != NULL && box.left < box.right && box.right - box.left <= 2 &&
                    memcmp(&seen, &box, sizeof box) == 0;
    double px_per_ns = (box.bottom - box.top) / whole_ns;
    double due = 0;
    TlBox part = { box.left, box.bottom, box.right, box.bottom };
    for (uint64_t rest = self->used; rest != 0; rest &= rest - 1) {
        due += self->ns[__builtin_ctzll(rest)] * px_per_ns;
        part.bottom = part.top;
        part.top = MAX(box.bottom - (int)(due + 0.5), box.top);
        fill_part(canvas, part, is_plain, palette->tints[__builtin_ctzll(rest)]);
    }
    return due;
}
