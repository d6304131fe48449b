/* A step function of time: a task's states, who holds a CPU, one depth of nested regions, a counter.
 *
 * Closed intervals are packed into blocks of 32 words, each a state and a duration. A block begins with the exact
 * time spent in each state before it, so the time in a state over any range is the difference of two look-ups, be the
 * range a pixel column or the whole trace. The two newest intervals stay in the struct, because a later step at the
 * same instant can still cancel or join them. A copy of the struct is a snapshot.
 *
 * A series covers all of [TL_TIME_MIN, TL_TIME_MAX]: readers clip to the range of their trace. */
#pragma once

#include "tl-peaks.h"
#include "tl-state.h"
#include "tl-time.h"

typedef enum {
    TL_SERIES_STATES,  /* values are all 0 */
    TL_SERIES_LABELS,  /* values are entity ids; the longest interval of a range can be found */
    TL_SERIES_NUMBERS, /* values are any int64_t; the least and the greatest of a range can be found */
} TlSeriesKind;

typedef struct {
    int64_t start_ns, end_ns;
    int64_t value;
    unsigned state; /* a TlState, or a TlRegionPhase */
} TlInterval;

typedef struct {
    int64_t since_ns;
    int64_t value;
    uint8_t state;
    bool distinct;
} TlSeriesStep;

typedef struct TlSeriesBlock TlSeriesBlock;

typedef struct {
    TlSeriesStep held, latest;
    TlSeriesBlock *last_block;
    uint8_t n_words; /* used in the last block */
    uint8_t kind, initial_state;
    bool has_held;
    TlColumn blocks;
    TlPeaks highs, lows; /* an item for every block but the last */
} TlSeries;

void tl_series_init(TlSeries *self, TlSeriesKind kind, unsigned initial_state);

/* Changes state and value from @time_ns on. Intervals of no length vanish, and equal neighbours join.
 * A time before the latest step counts as the time of that step. */
void tl_series_set(TlSeries *self, TlArena *arena, int64_t time_ns, unsigned state, int64_t value);

/* The same, but the new interval stays one of its own even if it has no length or repeats its neighbour. */
void tl_series_push(TlSeries *self, TlArena *arena, int64_t time_ns, unsigned state, int64_t value);

/* Gives the interval that is still open another state, from its start. */
void tl_series_amend(TlSeries *self, unsigned state);

void tl_series_store(TlSeries *self, TlStore *store);

/* The interval that holds @time_ns, which is the state after all steps of that instant. */
TlInterval tl_series_at(const TlSeries *self, int64_t time_ns);

typedef struct {
    int64_t ns[TL_N_STATES];
} TlStateTimes;

TlStateTimes tl_series_sum(const TlSeries *self, TlRange range);

/* Whether the series has had any step. */
static inline bool tl_series_is_used(const TlSeries *self)
{
    return self->latest.since_ns != TL_TIME_MIN;
}

/* Reads a series forwards. Only `interval` and `index` are public. */
typedef struct {
    TlInterval interval;
    uint64_t index; /* how many intervals come before this one */

    const TlSeries *series;
    uint64_t before_ns[TL_N_STATES];
    const TlSeriesBlock *block;
    size_t next_block, hinted_block;
    int64_t block_end_ns;
    unsigned word, n_words, n_open_read;
} TlSeriesCursor;

/* Starts at the interval that holds @time_ns. */
void tl_series_cursor_init(TlSeriesCursor *self, const TlSeries *series, int64_t time_ns);

/* The same, but starts at the first interval of no length at @time_ns if there is one. */
void tl_series_cursor_init_before(TlSeriesCursor *self, const TlSeries *series, int64_t time_ns);

/* Where a cursor stands, in a form that outlasts the snapshot. A zeroed one is at the first interval. */
typedef struct {
    int64_t start_ns;
    uint64_t index;
} TlSeriesPlace;

static inline TlSeriesPlace tl_series_cursor_get_place(const TlSeriesCursor *self)
{
    return (TlSeriesPlace){ self->interval.start_ns, self->index };
}

/* For a later snapshot of the series, which has not changed up to that place. */
void tl_series_cursor_resume(TlSeriesCursor *self, const TlSeries *series, TlSeriesPlace place);

/* Returns false, and stays, at the last interval. */
bool tl_series_cursor_next(TlSeriesCursor *self);

/* Moves on to the interval that holds @time_ns, in O(log distance). Never moves back. */
void tl_series_cursor_advance(TlSeriesCursor *self, int64_t time_ns);

typedef struct {
    TlStateTimes times;
    uint64_t n_intervals;
    int64_t longest_ns, longest_label; /* LABELS: of those with a label, idling and interrupts aside; else -1 and 0 */
    int64_t min, max;                  /* NUMBERS: over intervals with a state; min > max if there is none */
} TlSeriesSummary;

/* Sums up the intervals from the cursor's, which must reach the start of @range, to the last that begins before its
 * end. The cursor stays on that one. */
void tl_series_cursor_summarize(TlSeriesCursor *self, TlRange range, TlSeriesSummary *summary);

/* In a dense series each summary waits for memory several times. This fetches what some dozens of them will need, all
 * at once: @times_ns are rising, and each is the last nanosecond of a range. A time is moved back by up to @leeway_ns
 * where that spares reading a block. Pass each hint on before its summary. */
void tl_series_cursor_foresee(const TlSeriesCursor *self, int64_t *times_ns, size_t n_times, int64_t leeway_ns,
                              size_t *hints);

static inline void tl_series_cursor_take_hint(TlSeriesCursor *self, size_t hint)
{
    self->hinted_block = hint;
}
