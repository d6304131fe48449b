/* For findings that no single wait makes, since some waiting is part of every parallel program. The waits are summed up
 * in a finder of their own, and only the sums that take a good part of a thread's life are passed on. */
#pragma once

#include "tl-finder.h"

/* Reports or counts @wait of the search's task, for @object, to the search's finder. It may be open at the end. */
typedef void (*TlWaitFunc)(const TlSearch *search, TlEntityId object, const TlInterval *wait);

/* For the `func` of a search: calls @func for each wait for an object that has one of @flags. */
void tl_search_waits(TlSearch *self, TlEntityFlags flags, TlWaitFunc func);

/* Gets all sums whose first entity is the same. It reports to @finder, or sets its `has_doubt`. */
typedef void (*TlJudgeFunc)(TlFinder *finder, const TlFinding *sums, size_t n_sums);

/* Runs @search on every task, and has the sums judged. */
void tl_finder_judge_waits(TlFinder *self, void (*search)(TlSearch *search), TlJudgeFunc judge);

/* Why @find may have missed one: @reason if it has a doubt, or what the trace lacks for any such finding; or NULL. */
const char *tl_wait_sums_explain_doubt(const TlPass *pass, void (*find)(TlFinder *self, TlEntityId none),
                                       const char *reason);

/* The part of the trace in which @task exists. */
TlRange tl_task_get_life(const TlSnapshot *snapshot, TlEntityId task);

/* The scheduler of a busy host causes less than this by itself. */
#define TL_LEAST_WAIT_SUM_NS INT64_C(10000000)

static inline bool tl_wait_sum_is_large(int64_t sum_ns, int64_t life_ns)
{
    return sum_ns >= TL_LEAST_WAIT_SUM_NS && sum_ns >= life_ns / 5;
}
