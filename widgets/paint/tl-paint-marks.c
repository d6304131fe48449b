/* What stands over the lanes: events and messages, the matches of a search, and bookmarks. */
#include "tl-paint.h"

#include "tl-event-search.h"

enum {
    MOST_EVENTS_PER_PX = 2,
    LONGEST_MESSAGE = 280,
};

/* The lanes themselves show these. */
#define UNMARKED_KINDS                                                                                                 \
    (TL_KIND(SWITCH) | TL_KIND(WAKE) | TL_KIND(INTERRUPT_ENTER) | TL_KIND(INTERRUPT_LEAVE) | TL_KIND(SYSCALL_ENTER) |  \
     TL_KIND(SYSCALL_LEAVE) | TL_KIND(REGION_ENTER) | TL_KIND(REGION_LEAVE) | TL_KIND(JOB_ACTIVATE) |                  \
     TL_KIND(JOB_START) | TL_KIND(JOB_FINISH) | TL_KIND(TASK_CREATE))

typedef struct {
    const TlRow *row;
    int x;
    char *text;
} Message;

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

static void draw_messages(TlPaint *self, GArray *messages)
{
    g_autoptr(GHashTable) next_x = g_hash_table_new(NULL, NULL);
    for (size_t i = messages->len; i-- > 0;) {
        Message *message = &g_array_index(messages, Message, i);
        g_autofree char *text = g_strchomp(message->text);
        int limit = GPOINTER_TO_INT(g_hash_table_lookup(next_x, message->row));
        g_hash_table_insert(next_x, (void *)message->row, GINT_TO_POINTER(message->x));
        TlBox box = tl_box_center(tl_paint_get_row_box(self, message->row), tl_paint_px(self, 16));
        int padding = tl_paint_px(self, 4);
        box.left = message->x;
        box.right = MIN(box.left + tl_paint_px(self, LONGEST_MESSAGE),
                        (limit != 0 ? limit : self->geometry.lanes.right) - padding);
        if (box.right - box.left < tl_paint_px(self, 48) || text[0] == '\0' ||
            tl_box_is_empty(tl_box_intersect(box, self->canvas.clip)))
            continue;
        box.right = MIN(box.right, box.left + tl_labels_measure(self->labels, text, TL_LABEL_SMALL) + 2 * padding);
        tl_canvas_fill(&self->canvas, box, tl_color_mix(self->palette->background, self->palette->note, 0.22));
        tl_canvas_outline(&self->canvas, box, tl_paint_px(self, 1), self->palette->note);
        box.left += padding;
        tl_labels_draw(self->labels, &self->canvas, text, TL_LABEL_SMALL, box, self->palette->text);
    }
}

void tl_paint_events(TlPaint *self)
{
    uint64_t first;
    uint64_t end;
    if (self->scene->hides_events || !get_marked_rows(self, &first, &end))
        return;
    g_autoptr(GArray) messages = g_array_new(FALSE, FALSE, sizeof(Message));
    TlEventReader reader;
    for (tl_event_reader_init(&reader, &self->snapshot->events, first); reader.row < end;) {
        const TlEvent *event = tl_event_reader_next(&reader);
        const TlRow *row = is_marked(event) ? get_row_of(self, event->task) : NULL;
        if (row == NULL)
            continue;
        int x = tl_paint_get_column(self, event->time_ns);
        bool has_failed = event->kind == TL_EVENT_ALLOCATION_FAILED || event->kind == TL_EVENT_WAIT_FAILED;
        draw_mark(self, row, x, 2,
                  has_failed                        ? self->palette->warning
                  : event->kind == TL_EVENT_MESSAGE ? self->palette->note
                                                    : self->palette->dim_text);
        if (event->kind == TL_EVENT_MESSAGE) {
            GString *text = g_string_new(NULL);
            tl_snapshot_describe_event(self->snapshot, event, text);
            g_array_append_vals(messages, &(Message){ row, x, g_string_free(text, FALSE) }, 1);
        }
    }
    draw_messages(self, messages);
}

TlItem tl_paint_find_event(const TlPaint *self, const TlRow *row, double x, double y)
{
    TlItem nearest = { .kind = TL_ITEM_NONE };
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

void tl_paint_bookmarks(TlPaint *self, bool has_notes)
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
        TlBox flag = { MAX(box.left, self->geometry.lanes.left), box.top, 0,
                       box.top + tl_paint_px(self, has_notes ? 18 : 6) };
        const char *note = has_notes ? bookmark->note : "";
        int width = MIN(tl_labels_measure(self->labels, note, TL_LABEL_SMALL), tl_paint_px(self, LONGEST_MESSAGE));
        flag.right = flag.left + width + tl_paint_px(self, 8);
        tl_canvas_fill(&self->canvas, flag, self->palette->note);
        flag.left += tl_paint_px(self, 4);
        tl_labels_draw(self->labels, &self->canvas, note, TL_LABEL_SMALL, flag, tl_color_get_ink(self->palette->note));
    }
}
