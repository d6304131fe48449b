#include "tl-lane.h"

enum {
    N_PAIRS = TL_BANDS_WIDTH / 2,
    CROWD = 3,        /* intervals in a pixel */
    THRONG = 256,     /* the same, beyond which each look-up waits for memory, so that one serves two pairs of pixels */
    LEEWAY_PARTS = 4, /* of a pixel, by which the edge of a column may be off */
};

void tl_lane_init(TlLane *self, TlPaint *paint, const TlRow *row)
{
    self->paint = paint;
    self->row = row;
    self->box = tl_paint_get_row_box(paint, row);
    self->bar = tl_paint_get_bar_box(paint, self->box);
    self->behind = tl_paint_get_row_color(paint, row);
    self->hair = tl_paint_px(paint, 1);
}

void tl_lane_add_to_run(TlLane *self, TlBox box, const TlInterval *piece)
{
    /* Pieces of one length differ by a pixel as the view moves, and the label should not hop among them. */
    int widest = self->run_box.right - self->run_box.left;
    if (widest == 0 || box.right - box.left > widest + widest / 8 + 1) {
        self->run_box = box;
        self->run_piece = *piece;
    }
}

void tl_lane_end_run(TlLane *self)
{
    if (!tl_box_is_empty(self->run_box))
        self->funcs->label_run(self, self->run_box, &self->run_piece);
    self->run_box = (TlBox){ 0 };
}

static void flush_columns(TlLane *self)
{
    tl_bands_flush(&self->bands, &self->columns);
    for (; self->unknown_columns != 0; self->unknown_columns &= self->unknown_columns - 1) {
        int x = self->bands.left + __builtin_ctzll(self->unknown_columns);
        tl_paint_shape(self->paint, &self->columns, (TlBox){ x, self->box.top, x + 1, self->box.bottom },
                       TL_STATE_UNKNOWN, self->paint->palette->states[TL_STATE_UNKNOWN], self->behind);
    }
}

static void begin_columns(TlLane *self, int x, const TlSeriesCursor *cursor)
{
    if (self->has_columns)
        flush_columns(self);
    else
        tl_canvas_begin_layer(&self->paint->canvas, &self->columns, self->box);
    self->has_columns = true;
    self->bands.left = x - x % 2;
    self->joins_pairs = self->is_thronged;
    for (int i = 0; i < N_PAIRS; i++)
        self->last_times_ns[i] = tl_paint_get_time(self->paint, self->bands.left + 2 * (i | self->joins_pairs) + 2) - 1;
    /* Up to the end of what is shown there is no leeway, or the last columns would never reach it. */
    bool is_last = self->last_times_ns[N_PAIRS - 1] + 1 >= self->paint->shown.end_ns;
    tl_series_cursor_foresee(cursor, self->last_times_ns, N_PAIRS,
                             is_last ? 0 : (int64_t)(1 / self->paint->px_per_ns / LEEWAY_PARTS), self->hints);
}

/* Moves @x past the column, and returns where its time ends. */
static int64_t add_column(TlLane *self, int *x, TlSeriesCursor *cursor, int64_t start_ns)
{
    if (!self->has_columns || *x >= self->bands.left + TL_BANDS_WIDTH)
        begin_columns(self, *x, cursor);
    self->width = *x % 2 == 0 && *x == self->crowd_right && *x + 1 < self->box.right ? 2 : 1;
    bool is_double =
        self->joins_pairs && self->width == 2 && (*x - self->bands.left) % 4 == 0 && *x + 3 < self->box.right;
    int right = *x + (is_double ? 4 : self->width);
    int pair = (right - 1 - self->bands.left) / 2;
    bool is_foreseen = right % 2 == 0 && (!self->joins_pairs || pair % 2 == 1);
    int64_t last_ns = is_foreseen ? self->last_times_ns[pair] : tl_paint_get_time(self->paint, right) - 1;
    TlLaneColumn column;
    column.x = *x;
    column.range = (TlRange){ start_ns, MAX(last_ns, start_ns) + 1 };
    column.per_ns = 1.0 / (double)tl_range_length(column.range);
    tl_series_cursor_take_hint(cursor, is_foreseen ? self->hints[pair] : 0);
    tl_series_cursor_summarize(cursor, column.range, &column.summary);
    for (; column.x < right; column.x += self->width)
        self->funcs->draw_column(self, &column);
    self->is_thronged = column.summary.n_intervals > (uint64_t)THRONG * (right - *x);
    self->crowd_right = column.summary.n_intervals > (uint64_t)CROWD * self->width ? right : -1;
    *x = right;
    return column.range.end_ns;
}

void tl_lane_draw(TlLane *self, TlEntityId id, const TlLaneFuncs *funcs)
{
    TlPaint *paint = self->paint;
    TlRange shown = paint->shown;
    double pixel_ns = 1 / paint->px_per_ns;
    TlSeriesCursor cursor;
    const TlInterval *interval = &cursor.interval;
    self->series = &paint->snapshot->entities[id].series;
    self->funcs = funcs;
    tl_series_cursor_init_before(&cursor, self->series, shown.start_ns);

    self->has_columns = self->is_thronged = false;
    self->crowd_right = -1;
    self->last_work_x = tl_paint_get_x(paint, interval->start_ns);
    int x = MAX(tl_paint_get_column(paint, shown.start_ns), self->box.left);
    for (int64_t done_ns = shown.start_ns; x < self->box.right && interval->start_ns < shown.end_ns;) {
        bool is_wide = (double)(interval->end_ns - interval->start_ns) >= pixel_ns;
        if (is_wide) {
            done_ns = MIN(interval->end_ns, shown.end_ns);
            int right = MIN(tl_paint_get_column(paint, done_ns), self->box.right);
            if (right > x)
                funcs->draw_bar(self, (TlBox){ x, self->box.top, right, self->box.bottom }, interval);
            x = MAX(x, right);
        } else if (done_ns < shown.end_ns && (interval->end_ns > done_ns || interval->start_ns == done_ns)) {
            done_ns = add_column(self, &x, &cursor, done_ns);
            continue;
        }
        if (!tl_series_cursor_next(&cursor))
            break;
    }
    tl_lane_end_run(self);
    if (!self->has_columns)
        return;
    flush_columns(self);
    tl_canvas_end_layer(&paint->canvas, &self->columns);
}
