/* Some events of one CPU can be understood only from later ones. This holds records back while such a question is open,
 * and writes the answer into them:
 *
 * - Who runs, where no switch-in has said so? The next switch-out names it.
 * - Does an interrupt have an exit? Some ports send none.
 * - Was a silence in the middle of work an overflow? Then the next switch does not fit.
 * - Did a thread that was interrupted on its way to sleep get there? If not, it runs again with no wake-up. */
#pragma once

#include "tl-builder.h"
#include "tl-zephyr-record.h"

typedef struct TlZephyrLookahead TlZephyrLookahead;

TlZephyrLookahead *tl_zephyr_lookahead_new(TlBuilder *builder, TlZephyrRecordFunc func, void *data);
void tl_zephyr_lookahead_free(TlZephyrLookahead *self);

void tl_zephyr_lookahead_push(TlZephyrLookahead *self, TlZephyrRecord *record);

/* Lets all records go, and forgets who runs. */
void tl_zephyr_lookahead_flush(TlZephyrLookahead *self);

/* For the start of a capture's later file. */
void tl_zephyr_lookahead_resume(TlZephyrLookahead *self, TlZephyrHabits habits, TlZephyrWho runner);
