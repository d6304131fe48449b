/* The lane of a lock: each hold in its holder's tint, pale and underlined for as long as another task waits. */
#include "tl-lane.h"

#include <glib/gi18n.h>

#define CONTENDED_STRENGTH 0.3

enum {
    LEAST_LABELLED_WIDTH = 24,
};

typedef struct {
    TlLane lane;
    const TlLockWait *waits, *waits_end;
} LockLane;

/* Who waits during one hold. */
typedef struct {
    TlRange range;
    TlEntityId first;
    unsigned long n_others;
} Waiters;

static Waiters find_waiters(const LockLane *self, const TlInterval *hold)
{
    Waiters found = { { hold->end_ns, hold->start_ns } };
    TlEntityId last = TL_NO_ENTITY;
    for (const TlLockWait *wait = self->waits; wait < self->waits_end; wait++) {
        TlRange part = tl_range_clip(wait->range, (TlRange){ hold->start_ns, hold->end_ns });
        if (tl_range_length(part) == 0 || wait->task == hold->value)
            continue;
        found.n_others += last != TL_NO_ENTITY && last != wait->task;
        found.first = part.start_ns < found.range.start_ns ? wait->task : found.first;
        found.range = (TlRange){ MIN(found.range.start_ns, part.start_ns), MAX(found.range.end_ns, part.end_ns) };
        last = wait->task;
    }
    return found;
}

static char *dup_words(const TlSnapshot *snapshot, const Waiters *waiters)
{
    const char *name = snapshot->entities[waiters->first].name;
    if (waiters->n_others == 0)
        /* Translators: a task waits for a lock. */
        return g_strdup_printf(_("%s waits"), name);
    return g_strdup_printf(ngettext("%s and %lu other wait", "%s and %lu others wait", waiters->n_others), name,
                           waiters->n_others);
}

static void label_hold(const LockLane *self, TlBox bar, const TlInterval *hold, TlColor tint)
{
    TlPaint *paint = self->lane.paint;
    const char *holder = tl_snapshot_get_entity(paint->snapshot, hold->value)->name;
    Waiters waiters = find_waiters(self, hold);
    TlBox contended = tl_box_intersect(tl_paint_get_range_box(paint, bar, waiters.range), bar);
    if (waiters.first == TL_NO_ENTITY || contended.right - contended.left < tl_paint_px(paint, LEAST_LABELLED_WIDTH)) {
        tl_paint_bar_label(paint, bar, holder, 0, tint);
        return;
    }
    TlColor pale = tl_color_mix(self->lane.behind, tint, CONTENDED_STRENGTH);
    tl_canvas_fill(&paint->canvas, contended, pale);
    bar.right = contended.left;
    bool fits =
        bar.right - bar.left >= tl_labels_measure(paint->labels, holder, TL_LABEL_SMALL) + tl_paint_px(paint, 6);
    if (fits)
        tl_paint_bar_label(paint, bar, holder, 0, tint);
    g_autofree char *words = dup_words(paint->snapshot, &waiters);
    g_autofree char *both = g_strdup_printf("%s · %s", holder, words);
    tl_paint_bar_label(paint, contended, fits ? words : both, 0, pale);
}

static void draw_hold(TlLane *self, TlBox box, const TlInterval *hold)
{
    TlPaint *paint = self->paint;
    if (hold->state == TL_REGION_NONE)
        return;
    TlColor tint = tl_palette_get_tint(paint->palette, tl_snapshot_get_entity(paint->snapshot, hold->value));
    TlBox bar = { box.left, self->bar.top, box.right, self->bar.bottom };
    if (bar.right - bar.left > tl_paint_px(paint, 4) && bar.left > self->box.left)
        bar.left += self->hair; /* a gap between it and the hold before */
    bool is_sure = hold->state == TL_REGION_ENTERED;
    TlColor color = is_sure ? tint : tl_color_mix(self->behind, tint, CONTENDED_STRENGTH);
    tl_canvas_fill(&paint->canvas, bar, color);
    if (!is_sure)
        tl_canvas_hatch(&paint->canvas, bar, self->hair, tl_paint_px(paint, 6), tint);
    self->last_work_x = bar.right;
    if (bar.right - bar.left >= tl_paint_px(paint, LEAST_LABELLED_WIDTH))
        label_hold((LockLane *)self, bar, hold, color);
}

void tl_lane_draw_lock(TlPaint *paint, const TlRow *row)
{
    static const TlLaneFuncs funcs = { draw_hold, tl_lane_draw_named_column };
    LockLane self = { 0 };
    tl_lane_init(&self.lane, paint, row);
    tl_lock_waits_get(&paint->memo->lock_waits, paint->snapshot, paint->shown,
                      paint->snapshot->entities[row->lane].parent, &self.waits, &self.waits_end);
    tl_lane_draw(&self.lane, row->lane, &funcs);
    for (const TlLockWait *wait = self.waits; wait < self.waits_end; wait++)
        tl_paint_lock_wait_shape(paint, tl_paint_get_range_box(paint, self.lane.box, wait->range));
}
