/* The lane of one tracepoint: a stroke for each time that it was passed, stronger where several share a column. */
#include "tl-paint-marks.h"

/* How far the lane's tint goes towards the colour of text. */
#define LEAST_INK 0.25
#define MOST_INK 0.6

enum {
    HITS_FOR_FULL_INK = 64,
    REACH = 4,
    MOST_ROWS_AT_ONE_TIME = 512,
};

static const TlColumn *get_hits(const TlPaint *self, const TlRow *row)
{
    const TlEntity *lane = &self->snapshot->entities[row->lane];
    return lane->kind == TL_ENTITY_OBJECT && lane->entries.length > 0 ? &lane->entries : NULL;
}

void tl_paint_tracepoint(const TlPaint *self, const TlRow *row)
{
    const TlColumn *hits = get_hits(self, row);
    if (hits == NULL)
        return;
    TlBox box = tl_paint_get_bar_box(self, tl_paint_get_row_box(self, row));
    TlColor tint = tl_palette_get_tint(self->palette, &self->snapshot->entities[row->lane]);
    int width = tl_paint_px(self, 2);
    size_t index = tl_column_count_until(hits, sizeof(int64_t), 0, self->shown.start_ns - 1);
    for (int64_t time_ns;
         index < hits->length && (time_ns = *tl_column_get(hits, int64_t, index)) <= self->shown.end_ns;) {
        box.left = MIN(tl_paint_get_column(self, time_ns), self->geometry.lanes.right - width);
        box.right = box.left + width;
        size_t end =
            tl_column_count_until(hits, sizeof(int64_t), index, MAX(tl_paint_get_time(self, box.right), time_ns));
        double density = MIN(log((double)(end - index)) / log(HITS_FOR_FULL_INK), 1);
        tl_canvas_fill(&self->canvas, box,
                       tl_color_mix(tint, self->palette->text, LEAST_INK + (MOST_INK - LEAST_INK) * density));
        index = end;
    }
}

static TlItem find_hit(const TlPaint *self, const TlRow *row, int64_t time_ns)
{
    const TlEventLog *log = &self->snapshot->events;
    TlEventReader reader;
    tl_event_reader_init(&reader, log, tl_event_log_find(log, time_ns));
    const TlEvent *event;
    for (int i = 0;
         i < MOST_ROWS_AT_ONE_TIME && (event = tl_event_reader_next(&reader)) != NULL && event->time_ns == time_ns; i++)
        if (tl_snapshot_get_event_type(self->snapshot, event)->name == self->snapshot->entities[row->lane].name)
            return tl_item_for_event(event, reader.row - 1);
    return (TlItem){ .kind = TL_ITEM_NONE };
}

TlItem tl_paint_find_tracepoint(const TlPaint *self, const TlRow *row, double x)
{
    const TlColumn *hits = get_hits(self, row);
    size_t after = hits != NULL ? tl_column_count_until(hits, sizeof(int64_t), 0, tl_paint_get_time(self, (int)x)) : 0;
    double reach = REACH * self->geometry.unit;
    const int64_t *nearest_ns = NULL;
    for (size_t i = after - (after > 0); hits != NULL && i <= after && i < hits->length; i++) {
        const int64_t *time_ns = tl_column_get(hits, int64_t, i);
        double distance = fabs(tl_paint_get_x(self, *time_ns) - x);
        if (distance < reach) {
            reach = distance;
            nearest_ns = time_ns;
        }
    }
    return nearest_ns != NULL ? find_hit(self, row, *nearest_ns) : (TlItem){ .kind = TL_ITEM_NONE };
}
