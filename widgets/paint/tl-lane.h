/* The walk along one lane of states or names, shared by the files that draw each kind of lane.
 *
 * An interval of a pixel or more is a bar with snapped edges. Shorter ones share a column, which shows their true share
 * as its height. In a crowded stretch, a column is two pixels wide. */
#pragma once

#include "tl-bands.h"
#include "tl-paint.h"

typedef struct {
    int x;
    TlRange range;
    TlSeriesSummary summary;
    double per_ns; /* the share of one nanosecond */
} TlLaneColumn;

typedef struct TlLane TlLane;

typedef struct {
    void (*draw_bar)(TlLane *self, TlBox box, const TlInterval *interval);
    void (*draw_column)(TlLane *self, const TlLaneColumn *column);
    void (*label_run)(TlLane *self, TlBox box, const TlInterval *interval); /* see tl_lane_add_to_run() */
} TlLaneFuncs;

struct TlLane {
    TlPaint *paint;
    const TlRow *row;
    const TlSeries *series;
    const TlLaneFuncs *funcs;
    TlBox box, bar;
    TlColor behind;
    int hair;
    double last_work_x; /* where the last work before ended */

    /* The widest piece so far of the run in progress; the box is empty if there is none */
    TlBox run_box;
    TlInterval run_piece;

    /* For the columns in progress */
    TlCanvas columns;
    bool has_columns, is_thronged, joins_pairs;
    TlBands bands;
    uint64_t unknown_columns;
    int64_t last_times_ns[TL_BANDS_WIDTH / 2];
    size_t hints[TL_BANDS_WIDTH / 2];
    int width;
    int crowd_right; /* where the last column ended, if it was crowded */
};

void tl_lane_init(TlLane *self, TlPaint *paint, const TlRow *row);

/* @self may be the first member of a larger struct, which the functions then get. */
void tl_lane_draw(TlLane *self, TlEntityId id, const TlLaneFuncs *funcs);

/* Interrupts cut a run into pieces, of which only the widest gets a label, when the run ends. */
void tl_lane_add_to_run(TlLane *self, TlBox box, const TlInterval *piece);
void tl_lane_end_run(TlLane *self);

static inline TlBox tl_lane_get_column_box(const TlLane *self, const TlLaneColumn *column)
{
    return (TlBox){ column->x, self->bar.top, column->x + self->width, self->bar.bottom };
}

/* Work too small to see gets a tick of the bar's full height. The nearer it is to the work before, the paler its tick,
 * so all ticks together take no more than a fortieth of a lane's ink. Returns that strength, and notes the work. */
static inline double tl_lane_take_tick(TlLane *self, const TlLaneColumn *column)
{
    const double strongest = 0.6;
    const double lonely_gap = 24;
    double loneliness = MIN((column->x - self->last_work_x) / (lonely_gap * self->hair), 1);
    self->last_work_x = column->x + self->width;
    return loneliness > 0.2 ? strongest * loneliness * loneliness : 0;
}

/* What is due less than a hairline still gets one, in a paler colour. */
static inline TlColor tl_lane_fade(const TlLane *self, TlColor color, double height, double tick)
{
    const double faintest = 0.4;
    return height >= self->hair ? color
                                : tl_color_mix(self->behind, color, MIN(MAX(height / self->hair, faintest) + tick, 1));
}

static inline void tl_lane_note_unknown(TlLane *self, const TlLaneColumn *column)
{
    if (column->summary.times.ns[TL_STATE_UNKNOWN] > 0)
        self->unknown_columns |= (uint64_t)(2 * self->width - 1) << (column->x - self->bands.left);
}

/* Each draws a whole row. */
void tl_lane_draw_task(TlPaint *paint, const TlRow *row);
void tl_lane_draw_cpu(TlPaint *paint, const TlRow *row);
void tl_lane_draw_names(TlPaint *paint, const TlRow *row);
void tl_lane_draw_lock(TlPaint *paint, const TlRow *row);

/* A column of regions, of a machine's states or of a lock's holders. */
void tl_lane_draw_named_column(TlLane *self, const TlLaneColumn *column);
