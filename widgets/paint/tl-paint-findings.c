/* A finding is a bracket under its lane, and a missed rule is one over it. */
#include "tl-paint.h"

enum {
    THICKNESS = 2,
    HOOK = 7,
    LEAST_WIDTH = 4,
};

void tl_paint_finding_shape(const TlPaint *self, TlBox row, bool is_missed_rule)
{
    if (tl_box_is_empty(row))
        return;
    int line = tl_paint_px(self, THICKNESS);
    int hook = tl_paint_px(self, HOOK);
    row.right = MAX(row.right, row.left + tl_paint_px(self, LEAST_WIDTH));
    TlBox bar = { row.left, is_missed_rule ? row.top : row.bottom - line, row.right };
    TlBox ends = { row.left, is_missed_rule ? row.top : row.bottom - hook, row.left + line };
    bar.bottom = bar.top + line;
    ends.bottom = ends.top + hook;
    tl_canvas_fill(&self->canvas, bar, self->palette->warning);
    tl_canvas_fill(&self->canvas, ends, self->palette->warning);
    tl_canvas_fill(&self->canvas, (TlBox){ row.right - line, ends.top, row.right, ends.bottom },
                   self->palette->warning);
}

static void draw_on_lane(TlPaint *self, const TlSpan *mark, const void *data G_GNUC_UNUSED)
{
    const TlRow *row = tl_layout_get_row_of(self->scene->layout, tl_item_for_entity(self->snapshot, mark->from).lane);
    if (row != NULL)
        tl_paint_finding_shape(
            self,
            tl_paint_get_range_box(self, tl_paint_get_row_box(self, row), (TlRange){ mark->start_ns, mark->end_ns }),
            mark->value);
}

static void draw_on_overview(TlPaint *self, const TlSpan *mark, const void *data G_GNUC_UNUSED)
{
    tl_paint_finding_shape(
        self, tl_paint_get_range_box(self, self->geometry.lanes, (TlRange){ mark->start_ns, mark->end_ns }), true);
}

void tl_paint_findings(TlPaint *self, bool is_overview)
{
    if (self->scene->analysis != NULL)
        tl_paint_each_span(self, &self->scene->analysis->marks, is_overview ? draw_on_overview : draw_on_lane, NULL);
}
