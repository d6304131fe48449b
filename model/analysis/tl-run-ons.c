#include "tl-run-ons.h"

#include "tl-evidence.h"
#include "tl-waits.h"

#include <stdlib.h>

enum {
    ON_BEAT_PARTS = 20,
};

static size_t find_first_clue(const TlEntity *task, const TlJob *job)
{
    return tl_column_count_until(&task->clues, sizeof(TlClue), 0, job->started_ns);
}

static const TlClue *next_clue(const TlEntity *task, const TlJob *job, TlClueKind kind, size_t *index)
{
    while (*index < task->clues.length) {
        const TlClue *clue = tl_column_get(&task->clues, TlClue, (*index)++);
        if (clue->time_ns >= job->range.end_ns)
            break;
        if (clue->kind == kind)
            return clue;
    }
    return NULL;
}

static uint64_t count_clues(const TlEntity *task, const TlJob *job, TlClueKind kind)
{
    uint64_t count = 0;
    for (size_t i = task->clues.length > 0 ? find_first_clue(task, job) : 0; next_clue(task, job, kind, &i) != NULL;)
        count++;
    return count;
}

/* If the wait before a job is not recorded, the one after it must show that the task waits for what it took. */
static bool is_fed_by_items(const TlSnapshot *snapshot, const TlJob *job)
{
    const TlEntity *task = &snapshot->entities[job->task];
    size_t index = find_first_clue(task, job);
    TlEntityId object;
    return tl_wait_find_cause(snapshot, job->task, job->range.start_ns, &object) ||
           (tl_wait_find_cause(snapshot, job->task, job->range.end_ns, &object) &&
            object == next_clue(task, job, TL_CLUE_ITEM, &index)->object);
}

/* A sleep for a length of time always waits, and a further item of a queue would have been seen. */
static bool may_skip_wait(const TlSnapshot *snapshot, const TlJob *job)
{
    TlEntityId object;
    if (snapshot->entities[job->task].flags & TL_ENTITY_IS_PACED ||
        !tl_wait_find_cause(snapshot, job->task, job->range.start_ns, &object))
        return true;
    TlEntityKind kind = snapshot->entities[object].kind;
    return kind != TL_ENTITY_NONE && kind != TL_ENTITY_QUEUE && kind != TL_ENTITY_SEMAPHORE;
}

/* How many activations fell due during the job, if the task is known to keep the beat or the next job comes on it. */
static uint64_t count_beats(const TlJob *job, int64_t period_ns, bool keeps_beat)
{
    int64_t most =
        period_ns > 0 ? 1 + (MAX(job->last_run_ns, job->range.start_ns) - job->range.start_ns) / period_ns : 1;
    if (keeps_beat && job->doubt == TL_JOB_WAKE_UP_UNKNOWN) /* it may have been due long before it ran */
        most = MAX(most, (job->last_run_ns - job->widest.start_ns + period_ns / 2) / period_ns);
    if (keeps_beat && most > 1)
        return most;
    if (most == 1 || job->next_ns == TL_TIME_MAX || !job->has_activation)
        return most + (!job->has_activation && most > 1);
    int64_t gap_ns = job->next_ns - job->range.start_ns;
    int64_t n_periods = (gap_ns + period_ns / 2) / period_ns;
    return llabs(gap_ns - n_periods * period_ns) <= period_ns / ON_BEAT_PARTS ? CLAMP(n_periods, 1, most) : 1;
}

TlActivations tl_job_count_activations(const TlSnapshot *snapshot, const TlJob *job, TlHabit habit)
{
    const TlEntity *task = &snapshot->entities[job->task];
    bool is_plain =
        task->clues.length == 0 && job->doubt == TL_JOB_SURE && tl_range_length(job->range) < habit.period_ns;
    if (job->is_declared || !job->has_start || is_plain)
        return (TlActivations){ 1 };
    uint64_t n_items = count_clues(task, job, TL_CLUE_ITEM);
    if (n_items > 0 && habit.single_items != TL_SINGLE_ITEMS_NEVER && is_fed_by_items(snapshot, job))
        return (TlActivations){ n_items + 1, habit.single_items == TL_SINGLE_ITEMS_MOSTLY, TL_CLUE_ITEM };
    uint64_t n_beats =
        count_beats(job, habit.period_ns, task->flags & TL_ENTITY_IS_PACED && task->pace_ns == habit.period_ns);
    uint64_t n_restarts = count_clues(task, job, TL_CLUE_RESTART);
    if (habit.period_ns == 0)
        return (TlActivations){ n_restarts + 1 };
    if (n_beats == 1 || !may_skip_wait(snapshot, job))
        return (TlActivations){ 1 };
    return (TlActivations){ n_beats, n_restarts + 1 == n_beats, TL_CLUE_RESTART };
}

int64_t tl_job_measure_activations(const TlSnapshot *snapshot, const TlJob *job, TlActivations activations)
{
    if (!activations.is_placed)
        return job->execution_ns / (int64_t)activations.count;
    const TlEntity *task = &snapshot->entities[job->task];
    int64_t longest_ns = 0;
    size_t index = find_first_clue(task, job);
    for (TlRange part = { .end_ns = job->started_ns }; part.end_ns < job->range.end_ns;) {
        const TlClue *clue = next_clue(task, job, activations.kind, &index);
        part = (TlRange){ part.end_ns, clue != NULL ? clue->time_ns : job->range.end_ns };
        longest_ns = MAX(longest_ns, tl_snapshot_sum_busy_time(snapshot, job->task, part));
    }
    return longest_ns;
}
