/* The ruler and its grid, with the marks that stand on it: losses, the measured range and the pointer. */
#include "tl-paint.h"

#include "tl-ruler.h"

enum {
    LONGEST_NOTE = 280,
    LEAST_TICK_GAP = 84,
};

static TlRuler plan(const TlPaint *self)
{
    int64_t origin_ns = self->snapshot->range.start_ns;
    TlRange view = { self->shown.start_ns - origin_ns, self->shown.end_ns - origin_ns };
    return tl_ruler_plan(view, tl_paint_px(self, LEAST_TICK_GAP) / self->px_per_ns);
}

static int64_t count_ticks(const TlPaint *self, const TlRuler *ruler)
{
    return (self->shown.end_ns - self->snapshot->range.start_ns - ruler->first_ns) / ruler->step_ns + 1;
}

static int get_tick_column(const TlPaint *self, const TlRuler *ruler, int64_t tick)
{
    return tl_paint_get_column(self, self->snapshot->range.start_ns + ruler->first_ns + tick * ruler->step_ns);
}

void tl_paint_grid(TlPaint *self, TlBox box)
{
    TlRuler ruler = plan(self);
    for (int64_t tick = 0; tick < count_ticks(self, &ruler); tick++) {
        box.left = get_tick_column(self, &ruler, tick);
        box.right = box.left + tl_paint_px(self, 1);
        tl_canvas_fill(&self->canvas, box, self->palette->grid);
    }
}

/* A text on a plate, which hides the labels of the ticks under it. */
typedef struct {
    TlTimeText text;
    TlBox box;
    TlColor color;
} Flag;

/* Returns: (transfer full): the TlBox of each note in view. */
static GArray *draw_notes(TlPaint *self)
{
    const TlScene *scene = self->scene;
    GArray *plates = g_array_new(FALSE, FALSE, sizeof(TlBox));
    for (size_t i = 0; i < scene->n_bookmarks + (scene->temporary_mark.note != NULL); i++) {
        const TlBookmark *bookmark = i < scene->n_bookmarks ? &scene->bookmarks[i] : &scene->temporary_mark;
        TlBox plate =
            tl_box_intersect(tl_paint_get_range_box(self, self->geometry.ruler, bookmark->range), self->geometry.ruler);
        if (tl_box_is_empty(plate))
            continue;
        int width =
            MIN(tl_labels_measure(self->labels, bookmark->note, TL_LABEL_SMALL), tl_paint_px(self, LONGEST_NOTE));
        plate.top = plate.bottom - tl_paint_px(self, 20);
        plate.right = plate.left + width + tl_paint_px(self, 8);
        g_array_append_val(plates, plate);
        tl_canvas_fill(&self->canvas, plate, self->palette->note);
        plate.left += tl_paint_px(self, 4);
        tl_labels_draw(self->labels, &self->canvas, bookmark->note, TL_LABEL_SMALL, plate,
                       tl_color_get_ink(self->palette->note));
    }
    return plates;
}

static bool is_free(TlBox box, const GArray *plates)
{
    for (guint i = 0; i < plates->len; i++)
        if (!tl_box_is_empty(tl_box_intersect(box, g_array_index(plates, TlBox, i))))
            return false;
    return true;
}

static void draw_ticks(TlPaint *self, const TlRuler *ruler, const GArray *plates)
{
    TlBox box = self->geometry.ruler;
    int free_x = box.left;
    for (int64_t tick = 0; tick < count_ticks(self, ruler); tick++) {
        int x = get_tick_column(self, ruler, tick);
        if (x < free_x)
            continue;
        TlBox mark = { x, box.top + tl_paint_px(self, 8), x + tl_paint_px(self, 1), box.bottom };
        if (is_free(mark, plates))
            tl_canvas_fill(&self->canvas, mark, self->palette->border);
        TlTimeText text = tl_ruler_format_tick(ruler, ruler->first_ns + tick * ruler->step_ns);
        TlBox label = { x + tl_paint_px(self, 5), box.top, 0, box.bottom };
        bool is_origin = ruler->round_ns > 0 && text.text[0] != '+';
        TlLabelStyle style = TL_LABEL_SMALL | (is_origin ? TL_LABEL_BOLD : 0);
        label.right = label.left + tl_labels_measure(self->labels, text.text, style);
        if (label.right <= box.right && is_free(label, plates))
            tl_labels_draw(self->labels, &self->canvas, text.text, style, label,
                           is_origin ? self->palette->text : self->palette->dim_text);
        free_x = label.right;
    }
}

static void draw_loss_mark(TlPaint *self, const TlSpan *loss, const void *data G_GNUC_UNUSED)
{
    TlBox box = tl_paint_get_range_box(self, self->geometry.ruler, (TlRange){ loss->start_ns, loss->end_ns });
    box.top = box.bottom - tl_paint_px(self, 5);
    box.right = MAX(box.right, box.left + tl_paint_px(self, 3));
    tl_canvas_fill(&self->canvas, box, self->palette->warning);
}

static Flag place_flag(TlPaint *self, int x, TlTimeText text, TlColor color)
{
    TlBox box = tl_box_center(self->geometry.ruler, tl_paint_px(self, 18));
    int width = tl_labels_measure(self->labels, text.text, TL_LABEL_SMALL) + tl_paint_px(self, 12);
    box.left = MAX(MIN(x - width / 2, box.right - width), box.left);
    box.right = box.left + width;
    return (Flag){ text, box, color };
}

/* A measure of no length marks an instant, and gives its time. */
static Flag draw_measure(TlPaint *self)
{
    TlRange range = self->scene->measure;
    TlBox box = tl_box_intersect(tl_paint_get_range_box(self, self->geometry.ruler, range), self->geometry.ruler);
    if (tl_box_is_empty(box))
        return (Flag){ 0 };
    tl_canvas_fill(&self->canvas, box, tl_color_mix(self->palette->background, self->palette->accent, 0.2));
    TlTimeText text = tl_range_length(range) > 0
                          ? tl_duration_format(tl_range_length(range))
                          : tl_duration_format_exact(range.start_ns - self->snapshot->range.start_ns);
    return place_flag(self, (box.left + box.right) / 2, text, self->palette->accent);
}

static Flag draw_pointer(TlPaint *self)
{
    int x = self->scene->pointer_x;
    TlBox ruler = self->geometry.ruler;
    if (x < MAX(ruler.left, 1))
        return (Flag){ 0 };
    int64_t offset_ns = tl_paint_get_time(self, x) - self->snapshot->range.start_ns;
    int64_t resolution_ns = 1;
    while ((double)resolution_ns * 10 * self->px_per_ns <= 1 && resolution_ns < TL_TIME_MAX / 10)
        resolution_ns *= 10;
    TlBox mark = { x, (ruler.top + ruler.bottom) / 2, x + tl_paint_px(self, 1), ruler.bottom };
    tl_canvas_fill(&self->canvas, mark, self->palette->dim_text);
    return place_flag(self, x, tl_duration_format_in(offset_ns, tl_duration_get_unit(offset_ns), resolution_ns),
                      self->palette->heading);
}

void tl_paint_ruler(TlPaint *self)
{
    TlBox box = self->geometry.ruler;
    TlRuler ruler = plan(self);
    tl_canvas_fill(&self->canvas, (TlBox){ 0, box.top, box.right, box.bottom }, self->palette->background);
    tl_canvas_fill(&self->canvas, (TlBox){ 0, box.bottom - tl_paint_px(self, 1), box.right, box.bottom },
                   self->palette->border);
    TlBox corner = { tl_paint_px(self, 8), box.top, box.left - tl_paint_px(self, 8), box.bottom };
    if (ruler.origin_ns != 0)
        tl_labels_draw(self->labels, &self->canvas, tl_ruler_format_tick(&ruler, ruler.origin_ns).text,
                       TL_LABEL_SMALL | TL_LABEL_BOLD | TL_LABEL_RIGHT, corner, self->palette->text);

    tl_canvas_clip(&self->canvas, box);
    Flag flag = self->scene->has_measure ? draw_measure(self) : draw_pointer(self);
    g_autoptr(GArray) plates = draw_notes(self);
    draw_ticks(self, &ruler, g_array_append_val(plates, flag.box));
    tl_paint_each_span(self, &self->snapshot->losses, draw_loss_mark, NULL);
    tl_canvas_fill(&self->canvas, flag.box, flag.color);
    tl_labels_draw(self->labels, &self->canvas, flag.text.text, TL_LABEL_SMALL | TL_LABEL_CENTER, flag.box,
                   tl_color_get_ink(flag.color));
}
