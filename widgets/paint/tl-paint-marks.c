/* What stands over the lanes: events, the matches of a search, and bookmarks. */
#include "tl-paint-marks.h"

#include "tl-event-search.h"

enum {
    MOST_EVENTS_PER_PX = 2,
};

/* The lanes themselves show these. Ticks are marked only as the matches of a search. */
#define UNMARKED_KINDS                                                                                                 \
    (TL_KIND(SWITCH) | TL_KIND(WAKE) | TL_KIND(INTERRUPT_ENTER) | TL_KIND(INTERRUPT_LEAVE) | TL_KIND(SYSCALL_ENTER) |  \
     TL_KIND(SYSCALL_LEAVE) | TL_KIND(REGION_ENTER) | TL_KIND(REGION_LEAVE) | TL_KIND(JOB_ACTIVATE) |                  \
     TL_KIND(JOB_START) | TL_KIND(JOB_FINISH) | TL_KIND(TASK_CREATE) | TL_KIND(TICK))

typedef struct {
    const TlRow *row;
    int x;
} Failure;

static bool get_marked_rows(const TlPaint *self, uint64_t *first, uint64_t *end)
{
    *first = tl_event_log_find(&self->snapshot->events, self->shown.start_ns);
    *end = tl_event_log_find(&self->snapshot->events, self->shown.end_ns + 1);
    return *end - *first <=
           MOST_EVENTS_PER_PX * (self->geometry.lanes.right - self->geometry.lanes.left) / self->geometry.unit;
}

static const TlRow *get_row_of(const TlPaint *self, TlEntityId task)
{
    const TlRow *row = tl_layout_get_row_of(self->scene->layout, task);
    return row != NULL && row->subject == task ? row : NULL;
}

static bool is_marked(const TlEvent *event)
{
    return !(UNMARKED_KINDS >> event->kind & 1);
}

/* A small triangle that hangs from the top of the row. */
static void draw_mark(const TlPaint *self, const TlRow *row, int x, double size, TlColor color)
{
    int top = tl_paint_get_row_box(self, row).top;
    for (int half = tl_paint_px(self, size), y = top; half >= 0; half--, y++)
        tl_canvas_fill(&self->canvas, (TlBox){ x - half, y, x + half + 1, y + 1 }, color);
}

/* Two upright strokes, like a pause button. */
static void draw_block_mark(const TlPaint *self, const TlRow *row, int x)
{
    int top = tl_paint_get_row_box(self, row).top;
    int stroke = tl_paint_px(self, 2);
    int bottom = top + tl_paint_px(self, 5);
    tl_canvas_fill(&self->canvas, (TlBox){ x - stroke, top, x + stroke + 1, bottom + 1 },
                   tl_paint_get_row_color(self, row));
    tl_canvas_fill(&self->canvas, (TlBox){ x - stroke, top, x, bottom }, self->palette->dim_text);
    tl_canvas_fill(&self->canvas, (TlBox){ x + 1, top, x + stroke + 1, bottom }, self->palette->dim_text);
}

/* A cross, edged so that it shows on a bar. */
static void draw_failure_mark(const TlPaint *self, const TlRow *row, int x)
{
    int half = tl_paint_px(self, 3);
    int middle = tl_paint_get_row_box(self, row).top + half;
    for (int edge = 1; edge >= 0; edge--) {
        TlColor color = edge > 0 ? tl_paint_get_row_color(self, row) : self->palette->warning;
        int reach = tl_paint_px(self, 1) + edge;
        for (int i = -half; i <= half; i++)
            for (int at = x - abs(i); at <= x + abs(i); at += MAX(2 * abs(i), 1))
                tl_canvas_fill(&self->canvas, (TlBox){ at - reach, middle + i, at + reach, middle + i + 1 + edge },
                               color);
    }
}

/* An interrupt's bar fills its row, so there a mark is a notch. */
static TlColor get_mark_color(const TlPaint *self, const TlRow *row, const TlEvent *event)
{
    if (event->kind == TL_EVENT_MESSAGE)
        return self->palette->note;
    bool is_on_bar = row->kind == TL_ROW_INTERRUPT &&
                     tl_series_at(&self->snapshot->entities[row->lane].series, event->time_ns).state == TL_STATE_IRQ;
    return is_on_bar ? tl_paint_get_row_color(self, row) : self->palette->dim_text;
}

static bool is_in_view(const TlPaint *self, const TlRow *row)
{
    return !tl_box_is_empty(tl_box_intersect(tl_paint_get_row_box(self, row), self->geometry.lanes));
}

static void draw_marks(TlPaint *self, uint64_t first, uint64_t end)
{
    TlCaptions *captions = tl_captions_new(self);
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(Failure));
    TlEventReader reader;
    for (tl_event_reader_init(&reader, &self->snapshot->events, first); reader.row < end;) {
        const TlEvent *event = tl_event_reader_next(&reader);
        const TlRow *row = is_marked(event) ? get_row_of(self, event->task) : NULL;
        if (row == NULL || !is_in_view(self, row))
            continue;
        int x = tl_paint_get_column(self, event->time_ns);
        TlApiOutcome outcome = tl_api_call_find_outcome(self->snapshot, &reader);
        if (outcome == TL_API_FAILS)
            g_array_append_vals(failures, &(Failure){ row, x }, 1);
        else if (outcome == TL_API_BLOCKS)
            draw_block_mark(self, row, x);
        else
            draw_mark(self, row, x, 2, get_mark_color(self, row, event));
        tl_captions_offer(captions, row, &reader, outcome);
    }
    tl_captions_finish(captions);
    for (guint i = 0; i < failures->len; i++) /* last, so that no other mark hides one */
        draw_failure_mark(self, g_array_index(failures, Failure, i).row, g_array_index(failures, Failure, i).x);
}

void tl_paint_events(TlPaint *self)
{
    const TlLayout *layout = self->scene->layout;
    for (size_t i = tl_layout_find_row_at(layout, self->scene->scroll_y);
         i < layout->n_rows && tl_paint_get_row_box(self, &layout->rows[i]).top < self->geometry.lanes.bottom; i++)
        tl_paint_tracepoint(self, &layout->rows[i]);
    uint64_t first;
    uint64_t end;
    if (!self->scene->hides_events && get_marked_rows(self, &first, &end))
        draw_marks(self, first, end);
}

TlItem tl_paint_find_event(const TlPaint *self, const TlRow *row, double x, double y)
{
    TlItem nearest = tl_paint_find_tracepoint(self, row, x);
    uint64_t first;
    uint64_t end;
    if (self->scene->hides_events || y > tl_paint_get_row_box(self, row).top + 5 * self->geometry.unit ||
        !get_marked_rows(self, &first, &end))
        return nearest;
    double reach = 4 * self->geometry.unit;
    TlEventReader reader;
    for (tl_event_reader_init(&reader, &self->snapshot->events, first); reader.row < end;) {
        const TlEvent *event = tl_event_reader_next(&reader);
        double distance = fabs(tl_paint_get_x(self, event->time_ns) - x);
        if (distance < reach && is_marked(event) && get_row_of(self, event->task) == row) {
            reach = distance;
            nearest = tl_item_for_event(event, reader.row - 1);
        }
    }
    return nearest;
}

/* One for each column at most, and a few more where they are on different lanes. */
void tl_paint_matches(TlPaint *self)
{
    enum {
        MOST_PER_COLUMN = 4
    };
    const TlColumn *matches = self->scene->matches;
    if (matches == NULL)
        return;
    size_t index = tl_column_count_until(matches, sizeof(TlEventMatch), 0, self->shown.start_ns - 1);
    for (int last_x = INT_MIN, n_here = 0; index < matches->length; index++) {
        const TlEventMatch *match = tl_column_get(matches, TlEventMatch, index);
        if (match->time_ns > self->shown.end_ns)
            break;
        int x = tl_paint_get_column(self, match->time_ns);
        n_here = x == last_x ? n_here + 1 : 1;
        last_x = x;
        const TlRow *row = get_row_of(self, match->task);
        TlBox lanes = self->geometry.lanes;
        tl_canvas_fill(&self->canvas, (TlBox){ x - 1, lanes.top, x + 2, lanes.top + tl_paint_px(self, 5) },
                       self->palette->match);
        if (row != NULL) {
            TlBox box = tl_paint_get_row_box(self, row);
            tl_canvas_fill(&self->canvas, (TlBox){ x, box.top, x + tl_paint_px(self, 1), box.bottom },
                           self->palette->match);
            draw_mark(self, row, x, 4, self->palette->match);
        }
        if (n_here == MOST_PER_COLUMN)
            index = tl_column_count_until(matches, sizeof(TlEventMatch), index,
                                          MAX(tl_paint_get_time(self, x + 1) - 1, match->time_ns)) -
                    1;
    }
}

void tl_paint_bookmarks(TlPaint *self, bool has_flags)
{
    const TlScene *scene = self->scene;
    for (size_t i = 0; i < scene->n_bookmarks + (scene->temporary_mark.note != NULL); i++) {
        const TlBookmark *bookmark = i < scene->n_bookmarks ? &scene->bookmarks[i] : &scene->temporary_mark;
        TlBox box = tl_paint_get_range_box(self, self->geometry.lanes, bookmark->range);
        int line = tl_paint_px(self, 1);
        if (tl_box_is_empty(tl_box_intersect(box, self->geometry.lanes)))
            continue;
        tl_canvas_wash(&self->canvas, box, self->palette->note, 0.07);
        tl_canvas_fill(&self->canvas, (TlBox){ box.left, box.top, box.left + line, box.bottom }, self->palette->note);
        tl_canvas_fill(&self->canvas, (TlBox){ box.right - line, box.top, box.right, box.bottom }, self->palette->note);
        if (has_flags)
            tl_canvas_fill(
                &self->canvas,
                (TlBox){ box.left, box.top, box.left + tl_paint_px(self, 8), box.top + tl_paint_px(self, 6) },
                self->palette->note);
    }
}
