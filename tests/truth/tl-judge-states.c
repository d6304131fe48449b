/* A task's lane is true wherever it does not say unknown. */
#include "tl-judge.h"

static const char *const true_names[] = {
    [TRUE_ABSENT] = "absent",
    [TRUE_RUNNING] = "running",
    [TRUE_INTERRUPTED] = "interrupted",
    [TRUE_PREEMPTED] = "preempted",
    [TRUE_WOKEN] = "woken",
    [TRUE_RESTING] = "resting",
    [TRUE_LOCKED] = "waiting for a lock",
    [TRUE_HELD] = "held",
};

static bool fits(TlState shown, TlTrueState real, TlSpoilers spoilers)
{
    bool is_on_cpu = real == TRUE_RUNNING || real == TRUE_INTERRUPTED;
    /* Allowance: where interrupts are not recorded, their time is that of the task under them. */
    if (tl_state_is_busy(shown))
        return real == TRUE_RUNNING || (is_on_cpu && spoilers & SPOIL_NO_INTERRUPTS);
    if (shown == TL_STATE_INTERRUPTED)
        return real == TRUE_INTERRUPTED;
    /* Allowance: without calls, a task that blocks as another comes may seem preempted. Its jobs must still be right.
     */
    if (shown == TL_STATE_READY)
        return real == TRUE_PREEMPTED || real == TRUE_WOKEN || real == TRUE_HELD ||
               (spoilers & SPOIL_NO_CALLS && (real == TRUE_RESTING || real == TRUE_LOCKED));
    /* Allowance: this state means "off its CPU for no known cause", which is all that there is to say without those
     * events. */
    if (shown == TL_STATE_WAITING && spoilers & (SPOIL_NO_READY | SPOIL_NO_CALLS))
        return !is_on_cpu && real != TRUE_ABSENT;
    /* Allowance: without ready events, a wait seems to last until the task runs. */
    if (tl_state_is_wait(shown))
        return real == TRUE_RESTING || real == TRUE_LOCKED || real == TRUE_HELD ||
               (real == TRUE_WOKEN && spoilers & SPOIL_NO_READY);
    return shown == TL_STATE_UNKNOWN || shown == TL_STATE_NONE;
}

static int64_t find_next_switch(const TlRecording *recording, const TlActor *task, int64_t time_ns)
{
    int index = (int)(task - recording->world.tasks);
    for (guint i = 0; i < recording->records->len; i++) {
        const TlStep *step = tl_recording_get(recording, i)->step;
        if (step->time_ns >= time_ns && step->kind == STEP_SWITCH &&
            (step->task == index || step->running[step->cpu] == index))
            return step->time_ns;
    }
    return NEVER;
}

/* Returns: (transfer full): the true ranges in which the lane claims nothing. */
static GArray *list_allowances(const TlJudge *self, const TlActor *task, TlEntityId id)
{
    const TlRecording *recording = self->recording;
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(TlRange));
    /* Allowance: a loss is drawn over the lanes. Some formats' rules mend a state only at the task's next switch. */
    for (size_t i = 0; i < tl_spans_get_length(&self->snapshot->losses); i++) {
        const TlSpan *loss = tl_spans_get(&self->snapshot->losses, i);
        TlRange range = tl_judge_to_truth(self, (TlRange){ loss->start_ns, loss->end_ns });
        if (range.start_ns > range.end_ns) /* a reset that the trace gives no time */
            range = (TlRange){ range.end_ns, range.start_ns };
        if (recording->writer->keeps_states_over_losses)
            range.end_ns = find_next_switch(recording, task, range.end_ns);
        g_array_append_val(ranges, range);
    }
    /* Allowance: FreeRTOS makes a running task ready when its priority changes. That shows only if it is known to run.
     */
    bool hides_requeues = recording->world.kernel.logs_holds && recording->spoilers & SPOIL_NO_CALLS;
    for (guint i = 0; i <= recording->gaps->len && (recording->writer->tells & TELLS_TICKS || hides_requeues); i++) {
        int64_t start_ns = i > 0 ? g_array_index(recording->gaps, TlRange, i - 1).end_ns : recording->range.start_ns;
        int64_t back_ns =
            find_next_switch(recording, task, MIN(find_next_switch(recording, task, start_ns), NEVER - 1) + 1);
        TlTrueState state = tl_actor_get_state(task, start_ns);
        if ((state == TRUE_RUNNING || (hides_requeues && state == TRUE_INTERRUPTED)) &&
            (i > 0 || recording->spoilers & (SPOIL_RING | (hides_requeues ? SPOIL_LATE : 0))))
            g_array_append_vals(ranges, &(TlRange){ start_ns, back_ns }, 1);
    }
    /* Allowance: SystemView's `block` holds at once for a task that is not known to run, a moment before it leaves. */
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[id].series, TL_TIME_MIN);
    for (TlState before = TL_STATE_UNKNOWN; recording->world.kernel.logs_holds && tl_series_cursor_next(&cursor);
         before = cursor.interval.state) {
        int64_t start_ns = tl_judge_to_truth(self, (TlRange){ cursor.interval.start_ns }).start_ns;
        if ((before == TL_STATE_UNKNOWN || before == TL_STATE_READY) && cursor.interval.state == TL_STATE_BLOCKED)
            g_array_append_vals(ranges, &(TlRange){ start_ns, start_ns + LONGEST_STEP_NS }, 1);
    }
    /* Allowance: a declared job that began before the trace or crosses a gap may go on unseen beside one that is seen.
     */
    for (guint i = 0; i < task->jobs->len && recording->world.kernel.declares_jobs; i++) {
        const TlTrueJob *job = tl_actor_get_job(task, i);
        if (!tl_recording_covers(recording, (TlRange){ job->ready_ns, MIN(job->end_ns, recording->range.end_ns) }))
            g_array_append_vals(ranges, &(TlRange){ job->ready_ns, job->end_ns }, 1);
    }
    return ranges;
}

static bool is_allowed(const GArray *allowances, TlRange range)
{
    for (guint i = 0; i < allowances->len && range.start_ns < range.end_ns;) {
        TlRange allowance = g_array_index(allowances, TlRange, i++);
        if (allowance.start_ns <= range.start_ns && range.start_ns < allowance.end_ns) {
            range.start_ns = allowance.end_ns;
            i = 0;
        }
    }
    return range.start_ns >= range.end_ns;
}

static void judge_interval(const TlJudge *self, const TlActor *task, const TlInterval *interval,
                           const GArray *allowances)
{
    TlRange shown = tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, self->snapshot->range);
    TlRange range = tl_judge_to_truth(self, shown);
    while (tl_range_length(shown) > 0 && range.start_ns < range.end_ns) {
        TlRange piece = tl_range_clip(tl_actor_get_stretch(task, range.start_ns), range);
        TlTrueState real = tl_actor_get_state(task, piece.start_ns);
        if (!fits(interval->state, real, self->recording->spoilers) && !is_allowed(allowances, piece)) {
            tl_report_contradiction(self->report, "false state", tl_state_get_key(interval->state), "%s is %s in %s",
                                    task->name, true_names[real], tl_judge_format(self, piece).text);
            return;
        }
        range.start_ns = piece.end_ns;
    }
}

void tl_judge_states(const TlJudge *self, const TlTrueSubject *subject)
{
    TlEntityId id = tl_judge_find(self, subject);
    if (id == TL_NO_ENTITY)
        return;
    g_autoptr(GArray) allowances = list_allowances(self, subject->actor, id);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[id].series, self->snapshot->range.start_ns);
    do
        judge_interval(self, subject->actor, &cursor.interval, allowances);
    while (tl_series_cursor_next(&cursor));
}
