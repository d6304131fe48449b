/* Lanes of names: one depth of nested regions, or a state machine. */
#include "tl-lane.h"

#include <string.h>

#define PAUSED_STRENGTH 0.35

static TlColor get_tint(const TlLane *self, int64_t id)
{
    return tl_palette_get_tint(self->paint->palette, tl_snapshot_get_entity(self->paint->snapshot, id));
}

static TlColor get_color(const TlLane *self, const TlInterval *interval)
{
    TlColor tint = get_tint(self, interval->value);
    bool counts = interval->state == TL_REGION_ENTERED || interval->state == TL_REGION_CONTINUED;
    return counts ? tint : tl_color_mix(self->behind, tint, PAUSED_STRENGTH);
}

/* Related regions share their first word, so a name that does not fit loses that word first. */
static void label_call(TlLane *self, TlBox box, const TlInterval *piece)
{
    TlPaint *paint = self->paint;
    const char *name = tl_snapshot_get_entity(paint->snapshot, piece->value)->name;
    int room = box.right - box.left - tl_paint_px(paint, 6);
    if (room < tl_paint_px(paint, 14))
        return;
    const char *space = strpbrk(name, " _");
    bool is_cut = space != NULL && tl_labels_measure(paint->labels, name, TL_LABEL_SMALL) > room;
    g_autofree char *rest = is_cut ? g_strconcat("…", space + 1, NULL) : NULL;
    tl_paint_bar_label(paint, box, is_cut ? rest : name, 0, get_color(self, piece));
}

static void draw_bar(TlLane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    bool is_new = interval->state != TL_REGION_CONTINUED && interval->state != TL_REGION_PAUSED;
    if (is_new || interval->value != self->run_piece.value)
        tl_lane_end_run(self);
    if (interval->state == TL_REGION_NONE)
        return;
    box.top = self->bar.top;
    box.bottom = self->bar.bottom;
    if (is_new && box.right - box.left > tl_paint_px(paint, 4) && box.left > self->box.left)
        box.left += self->hair; /* a gap between it and the call before */
    tl_canvas_fill(&paint->canvas, box, get_color(self, interval));
    if (interval->state == TL_REGION_UNFINISHED)
        tl_canvas_hatch(&paint->canvas, box, self->hair, tl_paint_px(paint, 6), get_tint(self, interval->value));
    self->last_work_x = box.right;
    tl_lane_add_to_run(self, box, interval);
}

void tl_lane_draw_named_column(TlLane *self, const TlLaneColumn *column)
{
    const int64_t *ns = column->summary.times.ns;
    if (ns[TL_REGION_NONE] + ns[TL_REGION_ENTERED] > 0)
        tl_lane_end_run(self);
    if (column->summary.longest_label == TL_NO_ENTITY ||
        (ns[TL_REGION_NONE] == tl_range_length(column->range) && self->row->kind == TL_ROW_MACHINE))
        return;
    TlColor tint = get_tint(self, column->summary.longest_label);
    TlBox bar = tl_lane_get_column_box(self, column);
    double px_per_ns = column->per_ns * (bar.bottom - bar.top);
    double due = (double)(ns[TL_REGION_ENTERED] + ns[TL_REGION_CONTINUED]) * px_per_ns;
    double open = due + (double)(ns[TL_REGION_PAUSED] + ns[TL_REGION_UNFINISHED]) * px_per_ns;
    double tick = tl_lane_take_tick(self, column);
    if (tick > 0)
        tl_bands_add(&self->bands, 2, bar, tl_color_mix(self->behind, tint, tick));
    bar.top = MAX(bar.bottom - (int)(open + 0.5), self->bar.top);
    if (open > due)
        tl_bands_add(&self->bands, 1, bar, tl_color_mix(self->behind, tint, PAUSED_STRENGTH));
    bar.top = MAX(bar.bottom - MAX((int)(due + 0.5), self->hair), self->bar.top);
    tl_bands_add(&self->bands, 0, bar, tl_lane_fade(self, tint, due, tick));
}

void tl_lane_draw_names(TlPaint *paint, const TlRow *row)
{
    static const TlLaneFuncs funcs = { draw_bar, tl_lane_draw_named_column, label_call };
    TlLane self = { 0 };
    tl_lane_init(&self, paint, row);
    if (row->kind == TL_ROW_REGIONS)
        self.bar = (TlBox){ self.box.left, self.box.top, self.box.right, self.box.bottom - self.hair };
    tl_lane_draw(&self, row->lane, &funcs);
}
