/* The frame of a picture: its geometry, its rows, and what lies over them. */
#include "tl-paint.h"

enum {
    RULER_HEIGHT = 28,
    BAR_INSET = 3,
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
    tl_labels_free(self->labels);
    g_free(self);
}

const TlPalette *tl_painter_get_palette(const TlPainter *self)
{
    return &self->palette;
}

void tl_paint_begin(TlPaint *self, TlPainter *painter, cairo_t *cr, const TlScene *scene, TlGeometry geometry)
{
    *self = (TlPaint){
        .palette = &painter->palette,
        .labels = painter->labels,
        .scene = scene,
        .snapshot = scene->snapshot,
        .geometry = geometry,
        .shown = tl_range_clip(tl_viewport_get_range(&scene->viewport), scene->snapshot->range),
        .coverage = tl_coverage_measure(scene->snapshot, tl_viewport_get_range(&scene->viewport)),
        .px_per_ns = MAX(geometry.lanes.right - geometry.lanes.left, 1) / scene->viewport.span_ns,
    };
    if (cr != NULL)
        tl_canvas_begin(&self->canvas, cr, scene->width, scene->height);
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

TlBox tl_paint_get_row_box(const TlPaint *self, const TlRow *row)
{
    enum {
        FAR = 1 << 20
    };
    TlBox box = self->geometry.lanes;
    double unit = self->geometry.unit;
    double origin = box.top - round(self->scene->scroll_y * unit);
    box.top = (int)CLAMP(origin + round(row->top * unit), -FAR, FAR);
    box.bottom = (int)CLAMP(origin + round((row->top + row->height) * unit), -FAR, FAR);
    return box;
}

TlBox tl_paint_get_range_box(const TlPaint *self, TlBox box, TlRange range)
{
    box.left = tl_paint_get_column(self, range.start_ns);
    box.right = MAX(tl_paint_get_column(self, range.end_ns), box.left + 1);
    return box;
}

TlBox tl_paint_get_bar_box(const TlPaint *self, TlBox row)
{
    int inset = tl_paint_px(self, BAR_INSET);
    return (TlBox){ row.left, row.top + inset, row.right, row.bottom - inset };
}

TlColor tl_paint_get_row_color(const TlPaint *self, const TlRow *row)
{
    return row->kind == TL_ROW_HEADING ? self->palette->heading
           : row->is_shaded            ? self->palette->shaded
                                       : self->palette->background;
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

    draw_rows(&paint, geometry->lanes, draw_row);
    tl_paint_each_span(&paint, &scene->snapshot->losses, draw_loss, NULL);
    if (scene->has_measure)
        draw_measure(&paint);
    tl_paint_events(&paint);
    tl_paint_findings(&paint, false);
    tl_paint_bookmarks(&paint, true);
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
