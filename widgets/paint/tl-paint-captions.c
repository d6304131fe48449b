/* A run carries one label, for the most telling of its calls and log lines in view. It is written on the run's own bar
 * if it fits there whole, else in the free space after or before the run, or else left to the tooltip. */
#include "tl-paint-marks.h"

#include "tl-waits.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    PADDING = 4,
    NARROWEST = 48,
    WIDEST = 320,
    MOST_PIECES = 8, /* of one run, between interrupts and system calls, that are followed in each direction */
};

typedef enum {
    RANK_NONE,
    RANK_RETURN, /* these two are written only on the bar, since the wait beside it names their call */
    RANK_BLOCK,
    RANK_CALL,
    RANK_GIVE, /* it is what sets others off */
    RANK_LOG_LINE,
    RANK_FAILURE,
} Rank;

typedef struct {
    const TlRow *row;
    TlRange run;
    Rank rank;
    uint64_t event_row;
    int64_t time_ns;
    const char *call;
} Caption;

struct TlCaptions {
    TlPaint *paint;
    GHashTable *by_row; /* the Caption of each row's latest run */
};

TlCaptions *tl_captions_new(TlPaint *paint)
{
    return g_memdup2(&(TlCaptions){ paint, g_hash_table_new_full(NULL, NULL, NULL, g_free) }, sizeof(TlCaptions));
}

static TlInterval get_interval(const TlPaint *paint, const TlRow *row, int64_t time_ns)
{
    return tl_series_at(&paint->snapshot->entities[row->lane].series, time_ns);
}

/* What a task does last may share an instant with the end of its run. */
static TlInterval get_piece(const TlPaint *paint, const TlRow *row, int64_t time_ns)
{
    TlInterval piece = get_interval(paint, row, time_ns);
    if (!tl_state_is_on_cpu(piece.state))
        piece = get_interval(paint, row, time_ns - 1);
    return tl_state_is_on_cpu(piece.state) ? piece : (TlInterval){ time_ns, time_ns };
}

static TlRange find_run(const TlPaint *paint, const TlRow *row, int64_t time_ns)
{
    TlInterval piece = get_piece(paint, row, time_ns);
    TlRange run = { piece.start_ns, piece.end_ns };
    for (int i = 0; i < MOST_PIECES && run.end_ns < paint->shown.end_ns &&
                    tl_state_is_on_cpu((piece = get_interval(paint, row, run.end_ns)).state);
         i++)
        run.end_ns = piece.end_ns;
    for (int i = 0; i < MOST_PIECES && run.start_ns > paint->shown.start_ns &&
                    tl_state_is_on_cpu((piece = get_interval(paint, row, run.start_ns - 1)).state);
         i++)
        run.start_ns = piece.start_ns;
    return run;
}

/* Room */

typedef struct {
    TlBox box;
    bool is_before; /* of the mark, so the text goes to its right end */
    TlState state;
} Room;

/* The part of @range next to the mark that no other label has taken. */
static Room measure_room(const TlPaint *paint, const TlRow *row, TlRange range, bool is_before, TlState state)
{
    TlBox box = tl_paint_get_range_box(paint, tl_paint_get_bar_box(paint, tl_paint_get_row_box(paint, row)), range);
    box.left = MAX(box.left, paint->geometry.lanes.left);
    box.right = MIN(box.right, paint->geometry.lanes.right);
    if (box.right - box.left >= tl_paint_px(paint, NARROWEST))
        box = tl_labels_find_room(paint->labels, box, is_before);
    box.left += tl_paint_px(paint, PADDING);
    box.right -= tl_paint_px(paint, PADDING);
    return (Room){ box, is_before, state };
}

/* A wait is only a line, which a label may break. The wait for a CPU before a run is a bar, and is stepped over if
 * it is short. */
static Room find_room_outside(const TlPaint *paint, const Caption *caption, bool is_before)
{
    int64_t edge_ns = is_before ? caption->run.start_ns : caption->run.end_ns;
    if (edge_ns <= paint->shown.start_ns || edge_ns >= paint->shown.end_ns)
        return (Room){ 0 };
    TlInterval gap = get_interval(paint, caption->row, edge_ns - is_before);
    if (is_before && gap.state == TL_STATE_READY && gap.start_ns > paint->shown.start_ns &&
        tl_paint_get_x(paint, edge_ns) - tl_paint_get_x(paint, gap.start_ns) < tl_paint_px(paint, NARROWEST)) {
        edge_ns = gap.start_ns;
        gap = get_interval(paint, caption->row, edge_ns - 1);
    }
    if (gap.state != TL_STATE_NONE && !tl_state_is_wait(gap.state))
        return (Room){ 0 };
    TlRange range = { is_before ? gap.start_ns : edge_ns, is_before ? edge_ns : gap.end_ns };
    return measure_room(paint, caption->row, range, is_before, gap.state);
}

static Room find_room_inside(const TlPaint *paint, const Caption *caption, bool is_before)
{
    TlInterval piece = get_piece(paint, caption->row, caption->time_ns);
    const TlEntity *subject = &paint->snapshot->entities[caption->row->subject];
    if ((piece.state != TL_STATE_RUNNING && piece.state != TL_STATE_IRQ) || subject->flags & TL_ENTITY_IS_IDLE ||
        tl_entity_is_overhead(subject))
        return (Room){ 0 };
    TlRange range = { is_before ? piece.start_ns : caption->time_ns, is_before ? caption->time_ns : piece.end_ns };
    return measure_room(paint, caption->row, range, is_before, piece.state);
}

static int get_width(const Room *room)
{
    return room->box.right - room->box.left;
}

/* Drawing */

static char *dup_text(const TlPaint *paint, const Caption *caption)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &paint->snapshot->events, caption->event_row);
    const TlEvent *event = tl_event_reader_next(&reader);
    if (caption->rank == RANK_LOG_LINE) {
        GString *text = g_string_new(NULL);
        tl_snapshot_describe_event(paint->snapshot, event, text);
        g_strchomp(text->str);
        g_string_truncate(text, strlen(text->str));
        return g_string_free(g_string_append(g_string_prepend(text, "“"), "”"), FALSE);
    }
    if (tl_api_call_get_name(paint->snapshot, event) == NULL)
        return g_strdup(_("Failed Allocation"));
    if (caption->rank == RANK_FAILURE || caption->rank == RANK_BLOCK)
        return tl_api_call_dup_label(paint->snapshot, event,
                                     caption->rank == RANK_BLOCK ? TL_API_BLOCKS : TL_API_FAILS);
    return tl_api_call_dup_text(paint->snapshot, event);
}

static void draw_text(TlPaint *paint, const Caption *caption, Room room, const char *text, TlLabelStyle style,
                      int width)
{
    TlBox box = room.box;
    box.left = room.is_before ? box.right - width : box.left;
    box.right = box.left + width;
    TlColor color = caption->rank == RANK_FAILURE ? paint->palette->warning : paint->palette->text;
    if (tl_state_is_on_cpu(room.state)) {
        color = tl_color_get_ink(paint->palette->states[room.state]);
    } else {
        int padding = tl_paint_px(paint, PADDING);
        tl_canvas_fill(&paint->canvas,
                       tl_box_center((TlBox){ box.left - padding + 1, box.top, box.right + padding - 1, box.bottom },
                                     tl_paint_px(paint, 5)),
                       tl_paint_get_row_color(paint, caption->row));
    }
    tl_labels_draw(paint->labels, &paint->canvas, text, style | (room.is_before ? TL_LABEL_RIGHT : 0), box, color);
}

static void draw_caption(TlPaint *paint, const Caption *caption)
{
    if (caption->rank == RANK_NONE)
        return;
    Room rooms[4] = { find_room_inside(paint, caption, false), find_room_inside(paint, caption, true) };
    if (caption->rank > RANK_BLOCK) {
        double x = tl_paint_get_x(paint, caption->time_ns);
        /* After the run is where people look first, unless that is much further from the mark. */
        bool is_early = tl_paint_get_x(paint, caption->run.end_ns) - x >
                        x - tl_paint_get_x(paint, caption->run.start_ns) + tl_paint_px(paint, NARROWEST);
        rooms[2] = find_room_outside(paint, caption, is_early);
        rooms[3] = find_room_outside(paint, caption, !is_early);
    }
    const Room *widest = rooms;
    for (const Room *room = rooms; room < rooms + G_N_ELEMENTS(rooms); room++)
        widest = get_width(room) > get_width(widest) ? room : widest;
    if (get_width(widest) < tl_paint_px(paint, NARROWEST))
        return;

    g_autofree char *text = dup_text(paint, caption);
    TlLabelStyle style = TL_LABEL_SMALL | (caption->rank == RANK_FAILURE ? TL_LABEL_BOLD : 0);
    int width = tl_labels_measure(paint->labels, text, style);
    if (caption->rank == RANK_LOG_LINE) /* half a call would mislead, but the start of a line is of use */
        width = MIN(width, MIN(get_width(widest), tl_paint_px(paint, WIDEST)));
    for (const Room *room = rooms; room < rooms + G_N_ELEMENTS(rooms); room++) {
        if (get_width(room) >= width) {
            draw_text(paint, caption, *room, text, style, width);
            return;
        }
    }
}

static Rank get_rank(const TlSnapshot *snapshot, const TlEvent *event, TlApiOutcome outcome)
{
    if (event->kind == TL_EVENT_MESSAGE)
        return event->text_size > 0 ? RANK_LOG_LINE : RANK_NONE;
    if (event->kind == TL_EVENT_ALLOCATION_FAILED)
        return RANK_FAILURE;
    if (tl_api_call_get_name(snapshot, event) == NULL)
        return RANK_NONE;
    if (outcome != TL_API_GOES_ON)
        return outcome == TL_API_FAILS ? RANK_FAILURE : RANK_BLOCK;
    if (event->kind == TL_EVENT_GIVE)
        return RANK_GIVE;
    return tl_api_call_is_return(snapshot, event) ? RANK_RETURN : RANK_CALL;
}

/* Whether the first call of a run takes what the task has just waited for. */
static bool ends_wait(const TlPaint *paint, const Caption *caption, const TlEvent *event)
{
    if (event->kind != TL_EVENT_TAKE)
        return false;
    TlInterval wait = get_interval(paint, caption->row, MAX(caption->run.start_ns - 1, TL_TIME_MIN));
    if (wait.state == TL_STATE_READY && wait.start_ns > TL_TIME_MIN)
        wait = get_interval(paint, caption->row, wait.start_ns - 1);
    TlEntityId object;
    return wait.state == TL_STATE_BLOCKED && tl_wait_find_cause(paint->snapshot, event->task, wait.start_ns, &object) &&
           object == event->object;
}

void tl_captions_offer(TlCaptions *self, const TlRow *row, const TlEventReader *reader, TlApiOutcome outcome)
{
    const TlEvent *event = &reader->event;
    Rank rank = get_rank(self->paint->snapshot, event, outcome);
    if (rank == RANK_NONE)
        return;
    Caption *caption = g_hash_table_lookup(self->by_row, row);
    if (caption == NULL) {
        caption = g_new0(Caption, 1);
        g_hash_table_insert(self->by_row, (void *)row, caption);
    }
    if (caption->rank == RANK_NONE || event->time_ns > caption->run.end_ns) {
        draw_caption(self->paint, caption);
        *caption = (Caption){ row, find_run(self->paint, row, event->time_ns) };
        rank = rank == RANK_CALL && ends_wait(self->paint, caption, event) ? RANK_RETURN : rank;
    }
    /* Some recorders send the entry into a call, and then that it blocks. */
    const char *call = tl_api_call_get_name(self->paint->snapshot, event);
    if (rank > caption->rank || (rank == RANK_BLOCK && caption->rank == RANK_CALL && call == caption->call))
        *caption = (Caption){ row, caption->run, rank, reader->row - 1, event->time_ns, call };
}

static int compare_rows(const void *a, const void *b)
{
    const Caption *first = a, *second = b;
    return (first->row > second->row) - (first->row < second->row);
}

/* In the layout's order, so that a picture is the same each time. */
void tl_captions_finish(TlCaptions *self)
{
    g_autoptr(GList) captions = g_list_sort(g_hash_table_get_values(self->by_row), compare_rows);
    for (const GList *link = captions; link != NULL; link = link->next)
        draw_caption(self->paint, link->data);
    g_hash_table_unref(self->by_row);
    g_free(self);
}
