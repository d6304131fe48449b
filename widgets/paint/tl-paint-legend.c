/* The legend: each shape that the trace uses, on as many lines as the width needs. */
#include "tl-paint.h"

#include <glib/gi18n.h>

enum {
    LINE_HEIGHT = 22,
    PADDING = 4,
    MARGIN = 12,
    SAMPLE_WIDTH = 22,
    SAMPLE_GAP = 6,
    ENTRY_GAP = 18,
};

typedef struct {
    TlPaint *paint;
    int x, y;
} Legend;

/* Writes the text, and returns the box for the sample before it. When only measuring, the box is empty. */
static TlBox add_entry(Legend *self, const char *text, const char *widest_text)
{
    TlPaint *paint = self->paint;
    TlBox area = paint->geometry.legend;
    int text_x = tl_paint_px(paint, SAMPLE_WIDTH + SAMPLE_GAP);
    int width = text_x + tl_labels_measure(paint->labels, widest_text, TL_LABEL_SMALL);
    int start = area.left + tl_paint_px(paint, MARGIN);
    if (self->x > start && self->x + width > area.right) {
        self->x = start;
        self->y += tl_paint_px(paint, LINE_HEIGHT);
    }
    TlBox box = { self->x, self->y, self->x + width, self->y + tl_paint_px(paint, LINE_HEIGHT) };
    self->x += width + tl_paint_px(paint, ENTRY_GAP);
    if (paint->canvas.cr == NULL)
        return (TlBox){ 0 };
    tl_labels_draw(paint->labels, &paint->canvas, text, TL_LABEL_SMALL,
                   (TlBox){ box.left + text_x, box.top, box.right, box.bottom }, paint->palette->dim_text);
    box.right = box.left + tl_paint_px(paint, SAMPLE_WIDTH);
    return tl_box_center(box, tl_paint_px(paint, 18));
}

static void add_arrow(Legend *self)
{
    TlPaint *paint = self->paint;
    const char *thinned = _("Messages (zoom in to see all)");
    TlBox box = add_entry(self, paint->has_thinned_flows ? thinned : _("Message"), thinned);
    if (tl_box_is_empty(box))
        return;
    TlBox shaft = tl_box_center(box, tl_paint_px(paint, 1));
    tl_canvas_fill(&paint->canvas, shaft, paint->palette->text);
    double size = 3 * paint->geometry.unit;
    cairo_move_to(paint->canvas.cr, box.right + size / 3, (shaft.top + shaft.bottom) / 2.0);
    cairo_rel_line_to(paint->canvas.cr, -2 * size, -size);
    cairo_rel_line_to(paint->canvas.cr, 0, 2 * size);
    tl_canvas_set_color(&paint->canvas, paint->palette->text, 1);
    cairo_fill(paint->canvas.cr);
}

int tl_paint_legend(TlPaint *self)
{
    static const TlState order[] = {
        TL_STATE_RUNNING, TL_STATE_SYSCALL, TL_STATE_POLLING,     TL_STATE_READY,
        TL_STATE_PARKING, TL_STATE_BLOCKED, TL_STATE_WAITING,     TL_STATE_SUSPENDED,
        TL_STATE_IRQ,     TL_STATE_SOFTIRQ, TL_STATE_INTERRUPTED, TL_STATE_UNKNOWN,
    };
    const TlPalette *palette = self->palette;
    TlBox area = self->geometry.legend;
    Legend legend = { self, area.left + tl_paint_px(self, MARGIN), area.top + tl_paint_px(self, PADDING) };
    tl_canvas_fill(&self->canvas, area, palette->background);
    tl_canvas_fill(&self->canvas, (TlBox){ area.left, area.top, area.right, area.top + tl_paint_px(self, 1) },
                   palette->border);

    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        const char *label = tl_state_get_label(order[i]);
        if (self->scene->layout->used_states & 1U << order[i])
            tl_paint_shape(self, &self->canvas, add_entry(&legend, label, label), order[i], palette->states[order[i]],
                           palette->background);
    }
    if (tl_spans_get_length(&self->snapshot->losses) > 0)
        tl_paint_shape(self, &self->canvas, add_entry(&legend, _("Events Lost"), _("Events Lost")), TL_STATE_UNKNOWN,
                       palette->warning, palette->background);
    if (tl_spans_get_length(&self->snapshot->flows) > 0)
        add_arrow(&legend);
    if (self->scene->layout->has_failed_allocations) {
        TlBox box = add_entry(&legend, _("Failed Allocation"), _("Failed Allocation"));
        box.left = box.right - tl_paint_px(self, 3);
        if (!tl_box_is_empty(box))
            tl_canvas_fill(&self->canvas, box, palette->warning);
    }
    for (int is_rule = 0; is_rule < 2; is_rule++) {
        const char *label = is_rule ? _("Missed Rule") : _("Finding");
        if (self->scene->analysis != NULL && self->scene->analysis->has_marks[is_rule])
            tl_paint_finding_shape(self, add_entry(&legend, label, label), is_rule);
    }
    legend.x -= tl_paint_px(self, SAMPLE_WIDTH);
    /* xgettext:no-c-format */
    const char *remark = _("% is of the time in view");
    add_entry(&legend, remark, remark);
    return legend.y - area.top + tl_paint_px(self, LINE_HEIGHT + PADDING);
}
