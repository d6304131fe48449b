/* The column of names, with each lane's share of the time in view. */
#include "tl-paint.h"

#include "tl-levels.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <string.h>

enum {
    MARGIN = 6,
    INDENT = 12,
    EXPANDER_WIDTH = 16,
    SWATCH_WIDTH = 16,
    SHARE_WIDTH = 48,
    NARROWEST = 190,
    WIDEST = 300,
    ROWS_TO_MEASURE = 200,
};

int tl_paint_measure_names(TlPainter *painter, const TlScene *scene)
{
    const TlLayout *layout = scene->layout;
    if (scene->names_width > 0)
        return (int)MIN(MAX(scene->names_width, NARROWEST / 2) * painter->unit, scene->width * 0.7);
    double width = NARROWEST * painter->unit;
    for (size_t i = 0; i < MIN(layout->n_rows, ROWS_TO_MEASURE); i++) {
        const TlRow *row = &layout->rows[i];
        int around = 3 * MARGIN + row->indent * INDENT + EXPANDER_WIDTH + SWATCH_WIDTH + SHARE_WIDTH;
        if (row->kind == TL_ROW_TASK && row->remark != NULL)
            around += (int)(tl_labels_measure(painter->labels, row->remark, TL_LABEL_SMALL) / painter->unit);
        if ((double)strlen(row->title) * 12 + around > NARROWEST) /* shorter ones fit in any font */
            width = MAX(width,
                        around * painter->unit + tl_labels_measure(painter->labels, row->title, TL_LABEL_ELIDE_MIDDLE));
    }
    return (int)MIN(width, MIN(WIDEST * painter->unit, scene->width * 0.4));
}

static void draw_expander(TlPaint *self, TlBox box, bool is_folded)
{
    cairo_t *cr = self->canvas.cr;
    cairo_save(cr);
    cairo_translate(cr, box.left + 6 * self->geometry.unit, (box.top + box.bottom) / 2.0);
    cairo_scale(cr, self->geometry.unit, self->geometry.unit);
    cairo_rotate(cr, is_folded ? -G_PI / 2 : 0);
    cairo_move_to(cr, -3.5, -1.75);
    cairo_line_to(cr, 0, 1.75);
    cairo_line_to(cr, 3.5, -1.75);
    cairo_set_line_width(cr, 1.5);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    tl_canvas_set_color(&self->canvas, self->palette->dim_text, 1);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void draw_share(TlPaint *self, const TlRow *row, TlBox box)
{
    TlTimeText share = tl_busy_share_format(tl_coverage_get_load(&self->coverage, row->lane));
    tl_labels_draw(self->labels, &self->canvas, share.text, TL_LABEL_SMALL | TL_LABEL_RIGHT, box,
                   self->palette->dim_text);
}

/* The peak is the top of the heap's curve, so it also gives the scale. Returns the room that is left for the name. */
static TlBox draw_peak(TlPaint *self, TlEntityId heap, TlBox box)
{
    TlLevels levels = tl_levels_of(self->snapshot, heap);
    g_autofree char *bytes = g_strdup_printf("%'" PRId64, tl_levels_convert(&levels, levels.source->tally.peak));
    int64_t capacity = self->snapshot->entities[heap].capacity;
    g_autofree char *whole = g_strdup_printf("%'" PRId64, capacity);
    g_autofree char *text = capacity > 0 ? g_strdup_printf(_("peak %s of %s bytes"), bytes, whole)
                                         : g_strdup_printf(_("peak %s bytes"), bytes);
    box = tl_box_center(box, MIN(tl_paint_px(self, 36), box.bottom - box.top));
    int middle = (box.top + box.bottom) / 2;
    tl_labels_draw(self->labels, &self->canvas, text, TL_LABEL_SMALL,
                   (TlBox){ box.left, middle, box.right, box.bottom }, self->palette->dim_text);
    box.bottom = middle;
    return box;
}

void tl_paint_name(TlPaint *self, const TlRow *row)
{
    TlBox box = tl_paint_get_row_box(self, row);
    box.left = self->geometry.names.left;
    box.right = self->geometry.names.right;
    TlColor behind = tl_paint_get_row_color(self, row);
    if (row->lane != TL_NO_ENTITY && row == tl_layout_get_row_of(self->scene->layout, self->scene->selection.lane))
        behind = tl_color_mix(behind, self->palette->accent, 0.18);
    tl_canvas_fill(&self->canvas, box, behind);

    box.left += tl_paint_px(self, MARGIN + row->indent * INDENT);
    box.right -= tl_paint_px(self, MARGIN + 2);
    if (row->fold_key != 0)
        draw_expander(self, box, row->is_folded);
    box.left += tl_paint_px(self, EXPANDER_WIDTH);
    if (row->kind == TL_ROW_TASK || row->kind == TL_ROW_INTERRUPT || row->kind == TL_ROW_SPANS) {
        TlBox swatch = tl_box_center(box, tl_paint_px(self, 10));
        swatch.right = swatch.left + tl_paint_px(self, 10);
        tl_canvas_fill(&self->canvas, swatch,
                       tl_palette_get_tint(self->palette, &self->snapshot->entities[row->subject]));
        box.left += tl_paint_px(self, SWATCH_WIDTH);
    }
    if (row->kind == TL_ROW_TASK || row->kind == TL_ROW_INTERRUPT || row->kind == TL_ROW_CPU) {
        draw_share(self, row, box);
        box.right -= tl_paint_px(self, SHARE_WIDTH);
    }

    if (self->snapshot->entities[row->lane].kind == TL_ENTITY_HEAP)
        box = draw_peak(self, row->lane, box);

    TlLabelStyle style = TL_LABEL_ELIDE_MIDDLE;
    if (row->kind == TL_ROW_HEADING || row->kind == TL_ROW_PROCESS)
        style |= TL_LABEL_BOLD | TL_LABEL_SMALL;
    bool is_marked = row->kind == TL_ROW_TASK && row->remark != NULL;
    box.left += tl_labels_draw(self->labels, &self->canvas, row->title, style, box,
                               is_marked ? self->palette->dim_text : self->palette->text) +
                tl_paint_px(self, MARGIN);
    box.right += tl_paint_px(self, MARGIN);
    if (is_marked)
        tl_labels_draw(self->labels, &self->canvas, row->remark, TL_LABEL_SMALL, box, self->palette->dim_text);
}
