/* The frame of a picture: its geometry, its rows, and what lies over them. */
#include "tl-paint.h"

enum {
    RULER_HEIGHT = 28,
};

TlPainter *tl_painter_new(const TlLook *look)
{
    TlPainter *self = g_new0(TlPainter, 1);
    tl_palette_init(&self->palette, look->dark, look->high_contrast);
    self->labels = tl_labels_new(look->font_family, look->font_size_px * 0.92);
    self->unit = look->font_size_px / TL_DEFAULT_FONT_SIZE_PX;
    return self;
}

void tl_painter_free(TlPainter *self)
{
    tl_memo_clear(&self->memo);
    tl_labels_free(self->labels);
    g_free(self);
}

const TlPalette *tl_painter_get_palette(const TlPainter *self)
{
    return &self->palette;
}

TlGeometry tl_painter_measure(TlPainter *self, const TlScene *scene)
{
    TlPaint paint;
    tl_paint_begin(&paint, self, NULL, scene, (TlGeometry){ .unit = self->unit, .legend.right = scene->width });
    int split = tl_paint_measure_names(self, scene);
    int top = tl_paint_px(&paint, RULER_HEIGHT);
    int bottom = MAX(scene->height - tl_paint_legend(&paint), top);
    return (TlGeometry){
        .unit = self->unit,
        .ruler = { split, 0, scene->width, top },
        .names = { 0, top, split, bottom },
        .lanes = { split, top, scene->width, bottom },
        .legend = { 0, bottom, scene->width, scene->height },
    };
}

int64_t tl_painter_measure_full_height(TlPainter *self, const TlScene *scene)
{
    TlScene tall = *scene;
    tall.height = G_MAXINT16;
    TlBox lanes = tl_painter_measure(self, &tall).lanes;
    return tall.height - (lanes.bottom - lanes.top) + llround(scene->layout->height * self->unit);
}

static void draw_row(TlPaint *self, const TlRow *row)
{
    TlBox box = tl_paint_get_row_box(self, row);
    tl_canvas_fill(&self->canvas, box, tl_paint_get_row_color(self, row));
    if (row->kind != TL_ROW_HEADING)
        tl_paint_grid(self, box);
    switch (row->kind) {
    case TL_ROW_HEADING:
        box.left += tl_paint_px(self, 10);
        if (row->remark != NULL)
            tl_labels_draw(self->labels, &self->canvas, row->remark, TL_LABEL_SMALL, box, self->palette->dim_text);
        break;
    case TL_ROW_PROCESS:
        break;
    case TL_ROW_SPANS:
        tl_paint_spans(self, row);
        break;
    case TL_ROW_COUNTER:
        tl_paint_counter(self, row);
        break;
    default:
        tl_paint_states(self, row);
        break;
    }
}

static void draw_loss(TlPaint *self, const TlSpan *loss, const void *data G_GNUC_UNUSED)
{
    TlRange range = { loss->start_ns, loss->end_ns };
    TlBox band = tl_paint_get_range_box(self, self->geometry.lanes, range);
    const TlRow *cpu = tl_layout_get_row_of(self->scene->layout, loss->from);
    TlBox hatched = cpu != NULL ? tl_paint_get_range_box(self, tl_paint_get_row_box(self, cpu), range) : band;
    if (cpu == NULL || self->snapshot->n_cpus == 1)
        tl_canvas_wash(&self->canvas, band, self->palette->warning, 0.08);
    if (cpu != NULL || loss->from == TL_NO_ENTITY)
        tl_canvas_hatch(&self->canvas, hatched, tl_paint_px(self, 1), tl_paint_px(self, 6),
                        tl_color_mix(self->palette->background, self->palette->warning, cpu != NULL ? 0.9 : 0.4));
}

static void draw_measure(TlPaint *self)
{
    TlBox box = tl_paint_get_range_box(self, self->geometry.lanes, self->scene->measure);
    int line = tl_paint_px(self, 1);
    tl_canvas_wash(&self->canvas, box, self->palette->accent, 0.13);
    tl_canvas_fill(&self->canvas, (TlBox){ box.left, box.top, box.left + line, box.bottom }, self->palette->accent);
    tl_canvas_fill(&self->canvas, (TlBox){ box.right - line, box.top, box.right, box.bottom }, self->palette->accent);
}

static void draw_selection(TlPaint *self)
{
    const TlItem *item = &self->scene->selection;
    const TlRow *row = tl_layout_get_row_of(self->scene->layout, item->lane);
    bool needs_no_row = item->kind == TL_ITEM_LOSS || item->kind == TL_ITEM_EVENT;
    if (!needs_no_row && (row == NULL || row->lane != item->lane || item->kind == TL_ITEM_LANE))
        return;
    int line = tl_paint_px(self, 2);
    TlBox band = tl_paint_get_range_box(self, self->geometry.lanes, item->range);
    TlBox box = row != NULL ? tl_paint_get_range_box(self, tl_paint_get_row_box(self, row), item->range) : band;
    /* Faint edges across all lanes show what the others did meanwhile. */
    tl_canvas_wash(&self->canvas, (TlBox){ band.left - 1, band.top, band.left, band.bottom }, self->palette->accent,
                   0.4);
    tl_canvas_wash(&self->canvas, (TlBox){ band.right, band.top, band.right + 1, band.bottom }, self->palette->accent,
                   0.4);
    box.left -= line;
    box.right += line;
    tl_canvas_outline(&self->canvas, box, line, self->palette->accent);
}

static void draw_rows(TlPaint *self, TlBox area, void (*draw)(TlPaint *, const TlRow *))
{
    const TlLayout *layout = self->scene->layout;
    tl_canvas_clip(&self->canvas, area);
    TlBox rest = area;
    for (size_t i = tl_layout_find_row_at(layout, self->scene->scroll_y); i < layout->n_rows && rest.top < area.bottom;
         i++) {
        draw(self, &layout->rows[i]);
        rest.top = tl_paint_get_row_box(self, &layout->rows[i]).bottom;
    }
    tl_canvas_fill(&self->canvas, rest, self->palette->background);
}

void tl_painter_draw(TlPainter *self, cairo_t *cr, const TlScene *scene)
{
    TlPaint paint;
    tl_paint_begin(&paint, self, cr, scene, tl_painter_measure(self, scene));
    const TlGeometry *geometry = &paint.geometry;

    tl_labels_begin_picture(self->labels);
    draw_rows(&paint, geometry->lanes, draw_row);
    tl_paint_each_span(&paint, &scene->snapshot->losses, draw_loss, NULL);
    if (scene->has_measure)
        draw_measure(&paint);
    tl_paint_events(&paint);
    tl_paint_run_lengths(&paint);
    tl_paint_findings(&paint, false);
    tl_paint_bookmarks(&paint, false);
    tl_paint_matches(&paint);
    draw_selection(&paint);
    tl_paint_flows(&paint);

    draw_rows(&paint, geometry->names, tl_paint_name);
    tl_canvas_clip(&paint.canvas, paint.canvas.bounds);
    tl_paint_legend(&paint);
    tl_paint_ruler(&paint);
    tl_canvas_clip(&paint.canvas, paint.canvas.bounds);
    TlBox divider = { geometry->names.right - tl_paint_px(&paint, 1), 0, geometry->names.right,
                      geometry->names.bottom };
    tl_canvas_fill(&paint.canvas, divider, paint.palette->border);
    tl_canvas_end(&paint.canvas);
}

TlItem tl_painter_find_overlay(TlPainter *self, const TlScene *scene, const TlRow *row, double x, double y)
{
    TlPaint paint;
    tl_paint_begin(&paint, self, NULL, scene, tl_painter_measure(self, scene));
    TlItem event = tl_paint_find_event(&paint, row, x, y);
    return event.kind != TL_ITEM_NONE ? event : tl_paint_find_flow(&paint, x, y);
}
