#include "tl-load-stack.h"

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

/* Divides @ns among @tints. Returns false if the sample has none of them. */
static bool divide(TlLoadStack *self, const TlLoadStack *sample, uint64_t tints, int64_t ns)
{
    double sampled_ns = 0;
    for (uint64_t rest = sample->used & tints; rest != 0; rest &= rest - 1)
        sampled_ns += sample->ns[__builtin_ctzll(rest)];
    if (sampled_ns <= 0)
        return false;
    double scale = (double)ns / sampled_ns;
    for (uint64_t rest = sample->used & tints; rest != 0; rest &= rest - 1)
        tl_load_stack_add(self, __builtin_ctzll(rest), sample->ns[__builtin_ctzll(rest)] * scale);
    return true;
}

void tl_load_stack_add_cpu(TlLoadStack *self, const TlSnapshot *snapshot, const TlPalette *palette,
                           const TlSeriesSummary *summary, const TlLoadStack *sample)
{
    const int64_t *ns = summary->times.ns;
    int64_t tasks_ns = ns[TL_STATE_RUNNING] + ns[TL_STATE_SYSCALL] + ns[TL_STATE_POLLING];
    int64_t interrupts_ns = ns[TL_STATE_IRQ] + ns[TL_STATE_SOFTIRQ];
    /* The longest run is known, so no sample can miss a task that takes the CPU for long. */
    unsigned longest =
        get_tint(snapshot, palette, &(TlInterval){ .value = summary->longest_label, .state = TL_STATE_RUNNING });
    TlLoadStack tasks = { 0 };
    if (!divide(&tasks, sample, TL_LOAD_STACK_TASKS, tasks_ns)) {
        tl_load_stack_add(self, longest, (double)tasks_ns);
    } else if (tasks.ns[longest] < 0.99 * (double)MIN(summary->longest_ns, tasks_ns)) {
        tl_load_stack_add(self, longest, (double)MIN(summary->longest_ns, tasks_ns));
        divide(self, sample, TL_LOAD_STACK_TASKS, MAX(tasks_ns - summary->longest_ns, 0));
    } else {
        divide(self, sample, TL_LOAD_STACK_TASKS, tasks_ns);
    }
    if (!divide(self, sample, ~TL_LOAD_STACK_TASKS, interrupts_ns))
        tl_load_stack_add(self, TL_TINT_SOME_INTERRUPT, (double)interrupts_ns);
}

unsigned tl_load_stack_find_greatest(const TlLoadStack *self)
{
    unsigned greatest = 0;
    for (uint64_t rest = self->used; rest != 0; rest &= rest - 1)
        greatest = self->ns[__builtin_ctzll(rest)] > self->ns[greatest] ? (unsigned)__builtin_ctzll(rest) : greatest;
    return greatest;
}

double tl_load_stack_draw(const TlLoadStack *self, const TlCanvas *canvas, const TlPalette *palette, TlBox box,
                          double whole_ns)
{
    double px_per_ns = (box.bottom - box.top) / whole_ns;
    double due = 0;
    TlBox part = { box.left, box.bottom, box.right, box.bottom };
    for (uint64_t rest = self->used; rest != 0; rest &= rest - 1) {
        due += self->ns[__builtin_ctzll(rest)] * px_per_ns;
        part.bottom = part.top;
        part.top = MAX(box.bottom - (int)(due + 0.5), box.top);
        if (part.top < part.bottom)
            tl_canvas_fill(canvas, part, palette->tints[__builtin_ctzll(rest)]);
    }
    return due;
}
