/* Draws a graph: as boxes and arrows, or as a matrix. */
#include "tl-graph-layouts.h"
#include "tl-paint.h"

enum {
    ARROW_LENGTH = 9,
    ARROW_HALF_WIDTH = 4,
    CORNER_RADIUS = 5,
    PADDING = 6,
};

typedef struct {
    TlCanvas canvas;
    const TlPalette *palette;
    TlLabels *labels;
    double unit;
    const TlGraph *graph;
    TlEntityId selected;
    uint64_t most_flows; /* of any edge */
} Drawing;

static TlBox scale(const Drawing *self, TlBox box)
{
    return (TlBox){ (int)lround(box.left * self->unit), (int)lround(box.top * self->unit),
                    (int)lround(box.right * self->unit), (int)lround(box.bottom * self->unit) };
}

static void draw_text(const Drawing *self, const char *text, TlLabelStyle style, TlBox box, TlColor color)
{
    tl_labels_draw(self->labels, &self->canvas, text, style | TL_LABEL_ELIDE_MIDDLE, scale(self, box), color);
}

static bool is_selected(const Drawing *self, guint node)
{
    return self->selected != TL_NO_ENTITY && tl_graph_get_node(self->graph, node)->entity == self->selected;
}

/* From 0 to 1. Counts differ by orders of magnitude, and the rare flows must still show. */
static double weigh(const Drawing *self, const TlGraphEdge *edge)
{
    return log1p((double)edge->count) / log1p((double)self->most_flows);
}

/* Boxes and arrows */

static void draw_arrowhead(const Drawing *self, const GArray *curve)
{
    cairo_t *cr = self->canvas.cr;
    TlPoint tip = g_array_index(curve, TlPoint, curve->len - 1);
    TlPoint tail = tip;
    for (guint i = curve->len - 1; i-- > 0 && hypot(tip.x - tail.x, tip.y - tail.y) < ARROW_LENGTH / 2.0;)
        tail = g_array_index(curve, TlPoint, i);
    cairo_translate(cr, tip.x, tip.y);
    cairo_rotate(cr, atan2(tip.y - tail.y, tip.x - tail.x));
    cairo_move_to(cr, 1, 0);
    cairo_line_to(cr, -ARROW_LENGTH, ARROW_HALF_WIDTH);
    cairo_line_to(cr, -ARROW_LENGTH, -ARROW_HALF_WIDTH);
    cairo_fill(cr);
}

static void draw_arrow(const Drawing *self, const TlGraphEdge *edge)
{
    cairo_t *cr = self->canvas.cr;
    const TlPoint *points = (const TlPoint *)edge->curve->data;
    bool stands_out = is_selected(self, edge->from) || is_selected(self, edge->to);
    cairo_save(cr);
    cairo_scale(cr, self->unit, self->unit);
    tl_canvas_set_color(&self->canvas, stands_out ? self->palette->accent : self->palette->dim_text, 1);
    cairo_set_line_width(cr, 0.75 + weigh(self, edge));
    cairo_set_dash(cr, (const double[]){ 4, 3 }, edge->is_of_lock ? 2 : 0, 0);
    cairo_move_to(cr, points[0].x, points[0].y);
    for (guint i = 1; i + 2 < edge->curve->len; i += 3)
        cairo_curve_to(cr, points[i].x, points[i].y, points[i + 1].x, points[i + 1].y, points[i + 2].x,
                       points[i + 2].y);
    cairo_stroke(cr);
    draw_arrowhead(self, edge->curve);
    cairo_restore(cr);
}

static void add_rounded_box(cairo_t *cr, TlBox box, double radius)
{
    cairo_new_sub_path(cr);
    cairo_arc(cr, box.right - radius, box.top + radius, radius, -G_PI_2, 0);
    cairo_arc(cr, box.right - radius, box.bottom - radius, radius, 0, G_PI_2);
    cairo_arc(cr, box.left + radius, box.bottom - radius, radius, G_PI_2, G_PI);
    cairo_arc(cr, box.left + radius, box.top + radius, radius, G_PI, 3 * G_PI_2);
    cairo_close_path(cr);
}

/* A task has rounded corners and its tint, an interrupt sharp ones, and an object round ends and no colour. */
static void draw_node(const Drawing *self, guint index)
{
    cairo_t *cr = self->canvas.cr;
    const TlGraphNode *node = tl_graph_get_node(self->graph, index);
    const TlEntity *entity = &self->graph->snapshot->entities[node->entity];
    bool is_task = entity->kind == TL_ENTITY_TASK;
    bool is_object = !is_task && entity->kind != TL_ENTITY_INTERRUPT && entity->kind != TL_ENTITY_NONE;
    TlColor fill = is_object                        ? self->palette->shaded
                   : entity->kind == TL_ENTITY_NONE ? self->palette->states[TL_STATE_IRQ]
                                                    : tl_palette_get_tint(self->palette, entity);
    TlBox box = scale(self, node->box);
    add_rounded_box(cr, box, is_task ? CORNER_RADIUS * self->unit : is_object ? (box.bottom - box.top) / 2.0 : 0);
    tl_canvas_set_color(&self->canvas, fill, 1);
    cairo_fill_preserve(cr);
    bool stands_out = is_selected(self, index);
    tl_canvas_set_color(&self->canvas,
                        stands_out  ? self->palette->accent
                        : is_object ? self->palette->dim_text
                                    : fill,
                        1);
    cairo_set_line_width(cr, (stands_out ? 3 : 1) * self->unit);
    cairo_stroke(cr);
    TlBox inside = { node->box.left + PADDING, node->box.top, node->box.right - PADDING, node->box.bottom };
    draw_text(self, node->name, TL_LABEL_CENTER, inside, is_object ? self->palette->text : tl_color_get_ink(fill));
}

static void draw_arrows(const Drawing *self)
{
    const TlGraph *graph = self->graph;
    for (guint i = 0; i < graph->edges->len; i++)
        draw_arrow(self, tl_graph_get_edge(graph, i));
    for (guint i = 0; i < graph->edges->len; i++) {
        const TlGraphEdge *edge = tl_graph_get_edge(graph, i);
        draw_text(self, edge->label, TL_LABEL_SMALL | TL_LABEL_CENTER, edge->box, self->palette->text);
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        draw_node(self, i);
}

/* The matrix */

static void draw_column_head(const Drawing *self, const char *name, TlBox box, TlColor color)
{
    int width = box.right - box.left;
    if (width > TL_GRAPH_LINE_HEIGHT) {
        draw_text(self, name, TL_LABEL_SMALL | TL_LABEL_CENTER, box, color);
        return;
    }
    cairo_t *cr = self->canvas.cr;
    cairo_save(cr);
    cairo_translate(cr, scale(self, box).left, scale(self, box).bottom);
    cairo_rotate(cr, -G_PI_2);
    draw_text(self, name, TL_LABEL_SMALL, (TlBox){ PADDING, 0, box.bottom - box.top, width }, color);
    cairo_restore(cr);
}

static void draw_heads(const Drawing *self, guint index)
{
    const TlGraph *graph = self->graph;
    const TlGraphNode *node = tl_graph_get_node(graph, index);
    TlColor color = is_selected(self, index) ? self->palette->accent : self->palette->text;
    TlColor rule = is_selected(self, index) ? self->palette->accent : self->palette->grid;
    TlBox row = node->box, column = node->column_box;
    if (!tl_box_is_empty(row)) {
        TlBox cells = { row.right, row.top, graph->width - TL_GRAPH_MARGIN, row.bottom + 1 };
        tl_canvas_outline(&self->canvas, scale(self, cells), 1, rule);
        row.right -= PADDING;
        draw_text(self, node->name, TL_LABEL_SMALL | TL_LABEL_RIGHT, row, color);
    }
    if (!tl_box_is_empty(column)) {
        TlBox cells = { column.left, column.bottom, column.right + 1, graph->height - TL_GRAPH_MARGIN };
        tl_canvas_outline(&self->canvas, scale(self, cells), 1, rule);
        draw_column_head(self, node->name, column, color);
    }
}

static void draw_cell(const Drawing *self, const TlGraphEdge *edge)
{
    TlBox box = { edge->box.left + 1, edge->box.top + 1, edge->box.right, edge->box.bottom };
    if (tl_box_is_empty(box))
        return;
    TlColor fill = tl_color_mix(self->palette->background, self->palette->states[TL_STATE_RUNNING],
                                0.15 + 0.85 * weigh(self, edge));
    tl_canvas_fill(&self->canvas, scale(self, box), fill);
    if (box.right - box.left > TL_GRAPH_LINE_HEIGHT)
        draw_text(self, edge->label, TL_LABEL_SMALL | TL_LABEL_CENTER, box, tl_color_get_ink(fill));
}

static void draw_matrix(const Drawing *self)
{
    const TlGraph *graph = self->graph;
    for (guint i = 0; i < graph->edges->len; i++)
        draw_cell(self, tl_graph_get_edge(graph, i));
    for (int on_top = 0; on_top < 2; on_top++)
        for (guint i = 0; i < graph->nodes->len; i++)
            if (is_selected(self, i) == on_top)
                draw_heads(self, i);
}

double tl_painter_get_unit(const TlPainter *self)
{
    return self->unit;
}

void tl_painter_draw_graph(TlPainter *self, cairo_t *cr, const TlGraph *graph, int width, int height,
                           TlEntityId selected)
{
    tl_memo_update(&self->memo, &self->palette, graph->snapshot);
    Drawing drawing = { .palette = &self->palette, self->labels, self->unit, graph, selected };
    for (guint i = 0; i < graph->edges->len; i++)
        drawing.most_flows = MAX(drawing.most_flows, tl_graph_get_edge(graph, i)->count);
    tl_canvas_begin(&drawing.canvas, cr, width, height);
    tl_canvas_fill(&drawing.canvas, drawing.canvas.bounds, self->palette.background);
    (graph->is_matrix ? draw_matrix : draw_arrows)(&drawing);
    tl_canvas_end(&drawing.canvas);
}

/* As a file */

typedef struct {
    const TlGraph *graph;
    TlBox caption; /* in device pixels; it ends where the picture does */
} Sheet;

static void draw_sheet(TlPainter *painter, cairo_t *cr, const void *data)
{
    const Sheet *sheet = data;
    TlCanvas canvas;
    tl_painter_draw_graph(painter, cr, sheet->graph, sheet->caption.right, sheet->caption.bottom, TL_NO_ENTITY);
    tl_canvas_begin(&canvas, cr, sheet->caption.right, sheet->caption.bottom);
    if (!tl_box_is_empty(sheet->caption))
        tl_labels_draw(painter->labels, &canvas, sheet->graph->caption, TL_LABEL_SMALL, sheet->caption,
                       painter->palette.dim_text);
    tl_canvas_end(&canvas);
}

GBytes *tl_graph_encode(const TlGraph *self, TlPainter *painter, TlPictureFormat format, bool has_caption,
                        GError **error)
{
    int margin = (int)(TL_GRAPH_MARGIN * painter->unit);
    int height = (int)ceil(self->height * painter->unit);
    Sheet sheet = { self, { margin, height, (int)ceil(self->width * painter->unit), height } };
    if (has_caption) {
        int width = tl_labels_measure(painter->labels, self->caption, TL_LABEL_SMALL) + 2 * margin;
        sheet.caption.right = MAX(sheet.caption.right, width);
        sheet.caption.bottom += 3 * margin;
    }
    return tl_picture_encode_drawing(
        painter, &(TlDrawing){ sheet.caption.right, sheet.caption.bottom, draw_sheet, &sheet }, format, error);
}
