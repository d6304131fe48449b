/* Arrows for all messages between tasks, and for the flows of the selection. */
#include "tl-paint.h"

enum {
    MOST_UNTHINNED = 400,
    BUCKET_WIDTH = 10, /* with more flows in view, only a few arrows end in each stretch this wide */
    MOST_PER_BUCKET = 2,
};

typedef struct {
    double x, y;
} Point;

typedef struct {
    size_t index;
    Point tail, head;
    bool is_reversed;
} Arrow;

/* Moves @end along the line to @other until it lies near the picture, where cairo's coordinates are sound. */
static Point pull_in(Point end, Point other, TlBox box)
{
    const double margin = 100;
    double x = CLAMP(end.x, box.left - margin, box.right + margin);
    if (x != end.x && end.x != other.x)
        end = (Point){ x, other.y + (end.y - other.y) * (x - other.x) / (end.x - other.x) };
    double y = CLAMP(end.y, box.top - margin, box.bottom + margin);
    if (y != end.y && end.y != other.y)
        end.x = other.x + (end.x - other.x) * (y - other.y) / (end.y - other.y);
    return (Point){ CLAMP(end.x, box.left - margin, box.right + margin), y };
}

static bool place_span(const TlPaint *self, const TlSpan *flow, size_t index, Arrow *arrow)
{
    const TlRow *from = tl_layout_get_row_of(self->scene->layout, flow->from);
    const TlRow *to = tl_layout_get_row_of(self->scene->layout, flow->to);
    if (from == NULL || to == NULL)
        return false;
    TlBox lanes = self->geometry.lanes;
    TlBox tail_row = tl_paint_get_row_box(self, from);
    TlBox head_row = tl_paint_get_row_box(self, to);
    if (MAX(tail_row.bottom, head_row.bottom) < lanes.top || MIN(tail_row.top, head_row.top) > lanes.bottom)
        return false;

    Point tail = { tl_paint_get_x(self, flow->reversed ? flow->end_ns : flow->start_ns),
                   (tail_row.top + tail_row.bottom) / 2.0 };
    Point head = { tl_paint_get_x(self, flow->reversed ? flow->start_ns : flow->end_ns),
                   (head_row.top + head_row.bottom) / 2.0 };
    *arrow = (Arrow){ index, pull_in(tail, head, lanes), pull_in(head, tail, lanes), flow->reversed };
    return true;
}

static bool place_arrow(const TlPaint *self, size_t index, Arrow *arrow)
{
    return place_span(self, tl_spans_get(&self->snapshot->flows, index), index, arrow);
}

static bool are_many_in_view(const TlPaint *self)
{
    const TlSpans *flows = &self->snapshot->flows;
    size_t n_found = 0;
    for (size_t i = 0;
         n_found <= MOST_UNTHINNED && (i = tl_spans_find(flows, i, self->shown)) < tl_spans_get_length(flows); i++)
        n_found++;
    return n_found > MOST_UNTHINNED;
}

static GArray *list_arrows(TlPaint *self)
{
    const TlSpans *flows = &self->snapshot->flows;
    GArray *arrows = g_array_new(FALSE, FALSE, sizeof(Arrow));
    self->has_thinned_flows = are_many_in_view(self);
    TlRange rest = self->shown;
    size_t n_tried = 0;
    size_t n_placed = 0;
    for (size_t i = 0; (i = tl_spans_find(flows, i, rest)) < tl_spans_get_length(flows); i++) {
        Arrow arrow;
        if (place_arrow(self, i, &arrow)) {
            g_array_append_val(arrows, arrow);
            n_placed++;
        }
        if (!self->has_thinned_flows || (n_placed < MOST_PER_BUCKET && ++n_tried < MOST_UNTHINNED))
            continue;
        int64_t end_ns = MAX(tl_spans_get(flows, i)->end_ns, rest.start_ns);
        if (end_ns >= self->shown.end_ns)
            break;
        rest.start_ns = MAX(
            tl_paint_get_time(self, tl_paint_get_column(self, end_ns) + tl_paint_px(self, BUCKET_WIDTH)), end_ns + 1);
        n_tried = n_placed = 0;
    }
    return arrows;
}

static void draw_arrow(const TlPaint *self, const Arrow *arrow, double width, TlColor color, double alpha)
{
    cairo_t *cr = self->canvas.cr;
    double size = 5.5 * self->geometry.unit + width;
    double angle = atan2(arrow->head.y - arrow->tail.y, arrow->head.x - arrow->tail.x);
    tl_canvas_set_color(&self->canvas, color, alpha);
    cairo_set_line_width(cr, width);
    cairo_move_to(cr, arrow->tail.x, arrow->tail.y);
    cairo_line_to(cr, arrow->head.x - 0.8 * size * cos(angle), arrow->head.y - 0.8 * size * sin(angle));
    cairo_stroke(cr);
    cairo_move_to(cr, arrow->head.x, arrow->head.y);
    cairo_rel_line_to(cr, -size * cos(angle - 0.42), -size * sin(angle - 0.42));
    cairo_line_to(cr, arrow->head.x - size * cos(angle + 0.42), arrow->head.y - size * sin(angle + 0.42));
    cairo_close_path(cr);
    cairo_new_sub_path(cr);
    cairo_arc(cr, arrow->tail.x, arrow->tail.y, width + 0.7 * self->geometry.unit, 0, 2 * G_PI);
    cairo_fill(cr);
}

/* The kinds differ by their dashes. A rim lets an arrow stand out on the bars. */
static void draw_trail_arrow(const TlPaint *self, const Arrow *arrow, TlArrowKind kind)
{
    static const double patterns[TL_N_ARROW_KINDS][2] = {
        [TL_ARROW_WAKE_UP] = { 5, 2.5 },
        [TL_ARROW_ACTIVATION] = { 5, 2.5 },
        [TL_ARROW_HAND_OVER] = { 2, 2 },
        [TL_ARROW_VALUE] = { 9, 2.5 },
    };
    double unit = self->geometry.unit;
    const double dashes[] = { patterns[kind][0] * unit, patterns[kind][1] * unit };
    draw_arrow(self, arrow, 3.5 * unit, self->palette->background, 0.8);
    cairo_set_dash(self->canvas.cr, dashes, dashes[0] > 0 ? 2 : 0, 0);
    draw_arrow(self, arrow, 1.75 * unit, self->palette->accent, 1);
    cairo_set_dash(self->canvas.cr, NULL, 0, 0);
}

void tl_paint_arrow_shape(const TlPaint *self, TlBox box, TlArrowKind kind, bool is_of_trail)
{
    double y = floor((box.top + box.bottom) / 2.0) + 0.5;
    Arrow arrow = { .tail = { box.left - 4 * self->geometry.unit, y }, .head = { box.right, y } };
    if (tl_box_is_empty(box))
        return;
    if (is_of_trail)
        draw_trail_arrow(self, &arrow, kind);
    else
        draw_arrow(self, &arrow, self->geometry.unit, self->palette->text, 0.8);
}

/* Arrows that would lie on one another are drawn once. */
static void draw_trail_arrows(const TlPaint *self, const GArray *arrows)
{
    double near = 3 * self->geometry.unit;
    Arrow last = { .tail.x = -INFINITY };
    for (guint i = 0; i < arrows->len; i++) {
        const TlTrailArrow *flow = &g_array_index(arrows, TlTrailArrow, i);
        TlSpan span = { flow->range.start_ns, flow->range.end_ns, flow->from, flow->to };
        Arrow arrow;
        if (MAX(span.start_ns, span.end_ns) < self->shown.start_ns ||
            MIN(span.start_ns, span.end_ns) > self->shown.end_ns || !place_span(self, &span, i, &arrow) ||
            (hypot(arrow.tail.x - last.tail.x, arrow.tail.y - last.tail.y) < near &&
             hypot(arrow.head.x - last.head.x, arrow.head.y - last.head.y) < near))
            continue;
        draw_trail_arrow(self, &arrow, flow->kind);
        last = arrow;
    }
}

void tl_paint_flows(TlPaint *self)
{
    g_autoptr(GArray) arrows = list_arrows(self);
    double unit = self->geometry.unit;
    for (size_t i = 0; i < arrows->len && !self->has_thinned_flows; i++) /* a rim, to stand out on the bars */
        draw_arrow(self, &g_array_index(arrows, Arrow, i), 3 * unit, self->palette->background, 0.55);
    for (size_t i = 0; i < arrows->len; i++) {
        const Arrow *arrow = &g_array_index(arrows, Arrow, i);
        draw_arrow(self, arrow, unit, arrow->is_reversed ? self->palette->warning : self->palette->text,
                   self->has_thinned_flows ? 0.45 : 0.8);
    }
    Arrow selected;
    const TlItem *selection = &self->scene->selection;
    if (selection->kind == TL_ITEM_FLOW && place_arrow(self, selection->index, &selected))
        draw_arrow(self, &selected, 2.5 * unit, self->palette->accent, 1);
    if (self->scene->trail != NULL) {
        tl_paint_trail_steps(self);
        draw_trail_arrows(self, self->scene->trail->arrows);
    }
}

static double get_distance(const Arrow *arrow, Point point)
{
    Point along = { arrow->head.x - arrow->tail.x, arrow->head.y - arrow->tail.y };
    Point offset = { point.x - arrow->tail.x, point.y - arrow->tail.y };
    double part = (offset.x * along.x + offset.y * along.y) / MAX(along.x * along.x + along.y * along.y, 1e-9);
    part = CLAMP(part, 0, 1);
    return hypot(offset.x - part * along.x, offset.y - part * along.y);
}

TlItem tl_paint_find_flow(TlPaint *self, double x, double y)
{
    g_autoptr(GArray) arrows = list_arrows(self);
    TlItem nearest = { .kind = TL_ITEM_NONE };
    double reach = 2.5 * self->geometry.unit;
    for (size_t i = 0; i < arrows->len; i++) {
        const Arrow *arrow = &g_array_index(arrows, Arrow, i);
        const TlSpan *flow = tl_spans_get(&self->snapshot->flows, arrow->index);
        double distance = get_distance(arrow, (Point){ x, y });
        if (distance <= reach) {
            reach = distance;
            nearest = (TlItem){ TL_ITEM_FLOW, TL_NO_ENTITY, { flow->start_ns, flow->end_ns }, arrow->index };
        }
    }
    return nearest;
}
