/* The steps of a chain's item or of a critical path, lit up across the lanes. */
#include "tl-paint.h"

enum {
    LEAST_STEP_WIDTH = 3,
    LEAST_DIMMING_WIDTH = 48,
    LEAST_LINK_GAP = 6, /* between the lines that lead from one step of a path to the next */
};

void tl_paint_step_shape(const TlPaint *self, TlBox row)
{
    if (tl_box_is_empty(row))
        return;
    int line = tl_paint_px(self, 2);
    tl_canvas_wash(&self->canvas, row, self->palette->accent, 0.1);
    tl_canvas_fill(&self->canvas, (TlBox){ row.left, row.top, row.right, row.top + line }, self->palette->accent);
    tl_canvas_fill(&self->canvas, (TlBox){ row.left, row.bottom - line, row.right, row.bottom }, self->palette->accent);
}

/* The first step from @low on that ends at or after @time_ns. */
static guint find_step(const GArray *steps, guint low, int64_t time_ns)
{
    for (guint high = steps->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(steps, TlTrailStep, middle).range.end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns: (transfer full): TlBox, from left to right. Of steps that are too close to tell apart, one stands for all.
 */
static GArray *place_steps(const TlPaint *self, const TlTrail *trail)
{
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(TlBox));
    int least = tl_paint_px(self, LEAST_STEP_WIDTH);
    bool are_many = trail->steps->len > (guint)(self->scene->width / least);
    for (guint i = find_step(trail->steps, 0, self->shown.start_ns); i < trail->steps->len;) {
        const TlTrailStep *step = &g_array_index(trail->steps, TlTrailStep, i++);
        const TlRow *row = tl_layout_get_row_of(self->scene->layout, step->lane);
        if (step->range.start_ns > self->shown.end_ns)
            break;
        TlBox box =
            tl_paint_get_range_box(self, row != NULL ? tl_paint_get_row_box(self, row) : (TlBox){ 0 }, step->range);
        box.right = MAX(box.right, box.left + least);
        if (row != NULL)
            g_array_append_val(boxes, box);
        if (are_many)
            i = find_step(trail->steps, i, tl_paint_get_time(self, box.right) + 1);
    }
    return boxes;
}

/* Fades the lanes but for @boxes, unless those are a mere speck: then the view is about something else. */
static void dim_others(const TlPaint *self, const GArray *boxes)
{
    double dimming = self->palette->dimming;
    TlBox rest = self->geometry.lanes;
    if (g_array_index(boxes, TlBox, boxes->len - 1).right - g_array_index(boxes, TlBox, 0).left <
        tl_paint_px(self, LEAST_DIMMING_WIDTH))
        return;
    for (guint i = 0; i < boxes->len; i++) {
        TlBox box = g_array_index(boxes, TlBox, i);
        box.left = MAX(box.left, rest.left);
        const TlBox around[] = {
            { rest.left, rest.top, box.left, rest.bottom },
            { box.left, rest.top, box.right, box.top },
            { box.left, box.bottom, box.right, rest.bottom },
        };
        for (size_t j = 0; j < G_N_ELEMENTS(around); j++)
            tl_canvas_wash(&self->canvas, around[j], self->palette->background, dimming);
        rest.left = MAX(rest.left, box.right);
    }
    tl_canvas_wash(&self->canvas, rest, self->palette->background, dimming);
}

static void link_steps(const TlPaint *self, const GArray *boxes)
{
    int last_x = INT_MIN / 2;
    for (guint i = 1; i < boxes->len; i++) {
        TlBox from = g_array_index(boxes, TlBox, i - 1);
        TlBox to = g_array_index(boxes, TlBox, i);
        if (to.left - last_x < tl_paint_px(self, LEAST_LINK_GAP))
            continue;
        last_x = to.left;
        TlBox link = { to.left, MIN(from.top, to.top), to.left + tl_paint_px(self, 1), MAX(from.bottom, to.bottom) };
        tl_canvas_fill(&self->canvas, link, self->palette->accent);
    }
}

void tl_paint_trail_steps(const TlPaint *self)
{
    const TlTrail *trail = self->scene->trail;
    g_autoptr(GArray) boxes = place_steps(self, trail);
    if (trail->is_chain && boxes->len > 0)
        dim_others(self, boxes);
    for (guint i = 0; i < boxes->len; i++)
        tl_paint_step_shape(self, g_array_index(boxes, TlBox, i));
    if (!trail->is_chain)
        link_steps(self, boxes);
}
