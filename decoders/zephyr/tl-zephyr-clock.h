/* Turns stamps into times that never go back. */
#pragma once

#include "tl-builder.h"
#include "tl-zephyr-record.h"

#define TL_ZEPHYR_CYCLE_NS (INT64_C(1) << 32) /* after which a short stamp repeats */

/* All zeroes is one that has seen no event. */
typedef struct {
    bool has_stamp, is_set;
    uint64_t stamp;
    int64_t stamp_ns; /* the time that it stands for */
    int64_t latest_ns, longest_step_ns;
} TlZephyrClock;

/* Says what time the next record has. */
void tl_zephyr_clock_set(TlZephyrClock *self, int64_t time_ns, int64_t longest_step_ns);

/* Gives the record its time, and a gap if the board's clock has started again. */
void tl_zephyr_clock_read(TlZephyrClock *self, TlZephyrRecord *record, TlBuilder *builder);

/* For a sleep that was to last @asked_ns and has seemed to last @seen_ns: whether the stamps wrapped in it unseen. */
bool tl_zephyr_clock_has_missed_turns(int64_t asked_ns, int64_t seen_ns);

/* Says that they may have. */
void tl_zephyr_clock_doubt(TlBuilder *builder, uint64_t offset);
