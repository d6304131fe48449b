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

static void add_messages(Legend *self)
{
    const char *thinned = _("Messages (zoom in to see all)");
    TlBox box = add_entry(self, self->paint->has_thinned_flows ? thinned : _("Message"), thinned);
    tl_paint_arrow_shape(self->paint, box, TL_ARROW_MESSAGE, false);
}

static void add_lock_waits(Legend *self)
{
    TlPaint *paint = self->paint;
    const GArray *lanes = paint->memo->contended_lanes;
    bool is_shown = false;
    for (guint i = 0; i < lanes->len && !is_shown; i++)
        is_shown = tl_layout_get_row_of(paint->scene->layout, g_array_index(lanes, TlEntityId, i)) != NULL;
    if (!is_shown)
        return;
    /* Translators: tasks that wait for a lock. */
    const char *label = _("Lock Waiters");
    const char *hidden = _("Waiters (zoom in)");
    bool is_wider = tl_labels_measure(paint->labels, hidden, TL_LABEL_SMALL) >
                    tl_labels_measure(paint->labels, label, TL_LABEL_SMALL);
    TlBox box = add_entry(self, paint->memo->lock_waits.are_too_many ? hidden : label, is_wider ? hidden : label);
    tl_paint_lock_wait_shape(paint, box);
    box = tl_box_intersect(
        box, (TlBox){ box.left, box.top + tl_paint_px(paint, 3), box.right, box.bottom - tl_paint_px(paint, 4) });
    tl_canvas_fill(&paint->canvas, box, paint->palette->heading);
}

static void add_remark(Legend *self, const char *remark)
{
    self->x -= tl_paint_px(self->paint, SAMPLE_WIDTH);
    add_entry(self, remark, remark);
}

/* Returns whether there was anything to explain. */
static bool add_trail(Legend *self, const TlTrail *trail)
{
    const char *const labels[TL_N_ARROW_KINDS] = {
        [TL_ARROW_ITEM] = tl_flow_kind_get_label(TL_FLOW_ITEM),
        [TL_ARROW_WAKE_UP] = tl_flow_kind_get_label(TL_FLOW_WAKE_UP),
        [TL_ARROW_HAND_OVER] = _("Hand-overs"),
        [TL_ARROW_ACTIVATION] = tl_flow_kind_get_label(TL_FLOW_ACTIVATION),
        [TL_ARROW_VALUE] = tl_flow_kind_get_label(TL_FLOW_DATA),
    };
    int first_x = self->x;
    for (TlArrowKind kind = 0; kind < TL_N_ARROW_KINDS; kind++)
        if (trail->arrow_kinds & 1U << kind && labels[kind] != NULL) /* messages have their entry already */
            tl_paint_arrow_shape(self->paint, add_entry(self, labels[kind], labels[kind]), kind, true);
    const char *label = trail->is_chain ? _("Chain") : _("Critical Path");
    if (trail->steps->len > 0)
        tl_paint_step_shape(self->paint, add_entry(self, label, label));
    if (trail->lacks_arrows)
        add_remark(self, _("Select less to see all arrows"));
    return self->x != first_x;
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
        add_messages(&legend);
    add_lock_waits(&legend);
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
    /* The trail takes the remark's place, so that a selection seldom adds a line. */
    if (self->scene->trail == NULL || !add_trail(&legend, self->scene->trail))
        /* xgettext:no-c-format */
        add_remark(&legend, _("% is of the time in view"));
    return legend.y - area.top + tl_paint_px(self, LINE_HEIGHT + PADDING);
}
