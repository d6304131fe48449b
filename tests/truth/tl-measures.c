#include "tl-measures.h"

enum {
    LONGEST_CALL_NS = 4 * LONGEST_STEP_NS,
    LONGEST_CATCH_UP_NS = 60 * LONGEST_STEP_NS, /* of the ticks and wake-ups that follow a resume */
};

typedef struct {
    const TlTruth *truth;
    const TlRecording *recording;
    const TlTrueSubject *subject;
    GArray *measures;
} Reading;

int64_t tl_truth_get_busy(const TlTruth *self, const TlTrueSubject *subject, TlRange range)
{
    /* Allowance: where interrupts are not recorded, their time is that of the task under them. */
    bool takes_interrupts = self->recording->spoilers & SPOIL_NO_INTERRUPTS && subject->kind == TL_ENTITY_TASK;
    return tl_actor_sum(subject->actor, TRUE_RUNNING, range) +
           (takes_interrupts ? tl_actor_sum(subject->actor, TRUE_INTERRUPTED, range) : 0);
}

bool tl_truth_is_intact(const TlTruth *self)
{
    return (self->recording->spoilers & ~(SPOIL_TIMERS | SPOIL_ENDS)) == 0 && self->recording->gaps->len == 0;
}

/* Allowance: a recording that begins within a kernel call may not show why a task became ready. */
bool tl_true_measure_is_evident(const TlTrueMeasure *self, const TlRecording *recording)
{
    bool is_cut = recording->spoilers & (SPOIL_LATE | SPOIL_RING) && !recording->world.kernel.declares_jobs;
    return self->is_plain && self->range.start_ns >= recording->range.start_ns + (is_cut ? LONGEST_CALL_NS : 0);
}

bool tl_true_measure_is_whole(const TlTrueMeasure *self, const TlRecording *recording)
{
    return self->is_finished && tl_true_measure_is_evident(self, recording) &&
           tl_recording_covers(recording, self->range);
}

static int64_t get_seen(const Reading *self, TlRange range)
{
    return MAX(MIN(range.end_ns, self->recording->range.end_ns) - MAX(range.start_ns, self->recording->range.start_ns),
               0);
}

/* The time from @start, which may lie anywhere in that range, until @end_ns. */
static TlTrueMeasure measure_time(const Reading *self, TlMetric metric, TlRange start, int64_t end_ns, bool is_finished)
{
    return (TlTrueMeasure){
        .metric = metric,
        .range = { start.start_ns, end_ns },
        .low = MAX(end_ns - start.end_ns, 0),
        .high = end_ns - start.start_ns,
        .seen = get_seen(self, (TlRange){ start.end_ns, end_ns }),
        .is_finished = is_finished,
        .is_plain = true,
    };
}

static TlTrueMeasure measure_work(const Reading *self, TlMetric metric, const TlTrueJob *job)
{
    TlRange run = { job->start_ns, job->end_ns };
    TlTrueMeasure measure =
        measure_time(self, metric, (TlRange){ job->due_ns, job->due_ns }, job->end_ns, job->is_finished);
    measure.low = measure.high = tl_truth_get_busy(self->truth, self->subject, run);
    measure.seen = tl_truth_get_busy(self->truth, self->subject, tl_range_clip(run, self->recording->range));
    return measure;
}

static void add(const Reading *self, TlTrueMeasure measure)
{
    g_array_append_val(self->measures, measure);
}

/* For what a trace may show, but need not. */
static TlTrueMeasure make_optional(TlTrueMeasure measure)
{
    measure.seen = 0;
    measure.is_plain = false;
    return measure;
}

/* A suspended scheduler shows as ticks that stop and then come in a rush. A task that an interrupt woke meanwhile also
 * needs the event of that call, and of its own wait. */
static bool is_hold_shown(const TlRecording *recording, const TlActor *task, const TlTrueJob *job)
{
    TlRange evidence = { job->held_since_ns - TICK_NS - recording->world.tick_latency_ns,
                         job->ready_ns + LONGEST_CATCH_UP_NS };
    int64_t waiting_ns = evidence.start_ns;
    for (guint i = 0; job->waker != NOBODY && i < task->jobs->len && tl_actor_get_job(task, i)->end_ns <= job->due_ns;
         i++)
        waiting_ns = tl_actor_get_job(task, i)->end_ns - LONGEST_CALL_NS;
    evidence.start_ns = MIN(evidence.start_ns, waiting_ns);
    TlSpoilers hiding = SPOIL_NO_TICKS | (job->waker != NOBODY ? SPOIL_NO_CALLS : 0);
    if (recording->world.kernel.logs_holds &&
        recording->spoilers & SPOIL_NO_CALLS) /* only its interrupt shows a tick */
        hiding |= SPOIL_NO_INTERRUPTS;
    return job->held_since_ns != NEVER && !(recording->spoilers & hiding) && tl_recording_covers(recording, evidence);
}

/* From when a job's response counts. Allowances: a trace shows a tick only once it is handled, so a tick that was held
 * can be placed no more exactly than the others come. A hold that does not show, or a delay that is hardly more than
 * theirs, may be taken for none. */
static TlRange get_due(const Reading *self, const TlTrueJob *job)
{
    int64_t latest_ns = job->due_ns + self->recording->world.tick_latency_ns;
    bool is_clear =
        is_hold_shown(self->recording, self->subject->actor, job) && job->ready_ns > latest_ns + 2 * LATE_TICK_NS;
    return (TlRange){ job->due_ns, is_clear ? latest_ns : job->ready_ns };
}

/* The execution time of activations that ran on must fail no limit where the trace shows that there were several: by
 * the items received, or by the ticks for which the task waited before and after. */
static bool is_running_on_shown(const Reading *self, const TlTrueJob *job)
{
    TlRange evidence = { job->due_ns - 2 * self->subject->actor->period_ns, job->end_ns };
    /* Allowance: a task that is late in every period seems to have a longer one. */
    const GArray *jobs = self->subject->actor->jobs;
    bool shows_period = self->subject->actor->period_ns == 0;
    for (guint i = 2; i < jobs->len; i++) {
        const TlTrueJob *next = &g_array_index(jobs, TlTrueJob, i);
        shows_period |=
            !next->runs_on && !next[-1].runs_on && !next[-1].is_start_up &&
            tl_recording_covers(self->recording, (TlRange){ next[-2].end_ns - LONGEST_CALL_NS, next[-1].end_ns });
    }
    return shows_period && self->recording->writer->tells & TELLS_TICKS && tl_truth_is_intact(self->truth) &&
           job->is_finished && tl_recording_covers(self->recording, evidence);
}

/* By the docs, activations that ran on are one job, but a limit on execution time holds for each. Allowance: no event
 * need part them, so it may be left undecided. */
static void add_job(const Reading *self, const TlTrueJob *parts, guint n_parts)
{
    TlTrueJob job = parts[0];
    job.end_ns = parts[n_parts - 1].end_ns;
    job.is_finished = parts[n_parts - 1].is_finished;
    TlRange due = get_due(self, &job);
    TlTrueMeasure delay = measure_time(self, TL_METRIC_START_DELAY, due, job.start_ns, job.is_finished);
    delay.range.end_ns = job.end_ns;
    add(self, delay);
    add(self, measure_time(self, TL_METRIC_RESPONSE, due, job.end_ns, job.is_finished));

    TlTrueMeasure execution = measure_work(self, TL_METRIC_EXECUTION, &job);
    /* Allowance: until a job that outlasts its period has ended, nothing shows whether activations ran on in it. */
    int64_t period_ns = self->recording->world.kernel.declares_jobs ? 0 : self->subject->actor->period_ns;
    int64_t last_ns = self->recording->range.end_ns;
    execution.is_plain = period_ns == 0 || job.end_ns <= last_ns || last_ns - job.due_ns < period_ns - TICK_NS;
    execution.is_blameless = n_parts > 1 && is_running_on_shown(self, &job);
    add(self, n_parts > 1 ? make_optional(execution) : execution);
    for (guint i = 0; n_parts > 1 && i < n_parts; i++) {
        execution = measure_work(self, TL_METRIC_EXECUTION, &parts[i]);
        execution.is_plain = false;
        add(self, execution);
    }
}

/* Allowance: a start-up that is not recorded from the task's creation on looks like any job. */
static void add_start_up(const Reading *self, const TlTrueJob *job)
{
    int64_t first_created_ns = tl_actor_get_stretch(self->subject->actor, INT64_MIN).end_ns;
    int64_t created_ns = MAX(job->ready_ns - LONGEST_STEP_NS, first_created_ns); /* the step before */
    if (tl_recording_covers(self->recording, (TlRange){ created_ns, job->end_ns }))
        return;
    guint from = self->measures->len;
    add_job(self, job, 1);
    for (guint i = from; i < self->measures->len; i++)
        g_array_index(self->measures, TlTrueMeasure, i) =
            make_optional(g_array_index(self->measures, TlTrueMeasure, i));
}

/* When the run of the system ends that holds @time_ns. */
static int64_t get_end_of_boot(const TlWorld *world, int64_t time_ns)
{
    return time_ns < world->outage.start_ns ? world->outage.start_ns
                                            : g_array_index(world->steps, TlStep, world->steps->len - 1).time_ns;
}

/* Allowance: in SystemView with FreeRTOS 10, a task's first wake-up after a late start may be a lock's hand-over,
 * unless it is seen to come from an interrupt. So it begins no period. */
static bool may_seem_handed_over(const Reading *self, const TlTrueJob *job)
{
    const TlRecording *recording = self->recording;
    if (!recording->world.kernel.logs_holds || !(recording->spoilers & SPOIL_NO_CALLS) ||
        !(recording->spoilers & (SPOIL_LATE | SPOIL_RING)))
        return false;
    int task = (int)(self->subject->actor - recording->world.tasks);
    unsigned entered_cpus = 0;
    for (guint i = 0; i < recording->records->len; i++) {
        const TlStep *step = tl_recording_get(recording, i)->step;
        entered_cpus |= (unsigned)(step->kind == STEP_ENTER) << step->cpu;
        if (step->kind == STEP_READY && step->task == task)
            return step->time_ns == job->ready_ns && !(step->is_in_interrupt && entered_cpus >> step->cpu & 1);
    }
    return false;
}

/* @next may be NULL. */
static void add_period(const Reading *self, const TlTrueJob *job, const TlTrueJob *next)
{
    bool is_finished = next != NULL && !next->is_start_up;
    int64_t end_ns =
        is_finished ? next->ready_ns : MAX(get_end_of_boot(&self->recording->world, job->due_ns), job->ready_ns);
    TlTrueMeasure period =
        measure_time(self, TL_METRIC_PERIOD, (TlRange){ job->ready_ns, job->ready_ns }, end_ns, is_finished);
    if (!job->is_start_up)
        add(self, may_seem_handed_over(self, job) ? make_optional(period) : period);
    else if (!tl_recording_covers(self->recording, period.range))
        add(self, make_optional(period));
}

static void add_jobs(const Reading *self, const GArray *jobs)
{
    const TlTrueJob *all = (const TlTrueJob *)(void *)jobs->data;
    for (guint first = 0, end; first < jobs->len; first = end) {
        for (end = first + 1; end < jobs->len && all[end].runs_on;)
            end++;
        add_period(self, &all[first], end < jobs->len ? &all[end] : NULL);
        if (all[first].is_start_up)
            add_start_up(self, &all[first]);
        else
            add_job(self, &all[first], end - first);
    }
}

/* Allowance: where only its start tells a wait for a lock from any other, a wait whose start was missed may be taken
 * for the end of a job, and its end for the next one's activation. Returns NULL if there is no such wait. */
static GArray *split_at_hidden_waits(const TlRecording *recording, int task)
{
    const TlWorld *world = &recording->world;
    GArray *jobs = NULL;
    for (guint i = 0; i < world->lock_waits->len && !(recording->writer->tells & TELLS_EVERY_LOCK); i++) {
        const TlLockWait *wait = &g_array_index(world->lock_waits, TlLockWait, i);
        if (wait->task != task || !wait->is_finished || wait->range.end_ns < recording->range.start_ns ||
            wait->range.start_ns >= recording->range.start_ns)
            continue;
        jobs = jobs != NULL ? jobs : g_array_copy(world->tasks[task].jobs);
        guint index = 0;
        while (g_array_index(jobs, TlTrueJob, index).end_ns < wait->range.end_ns)
            index++;
        TlTrueJob *rest = &g_array_index(jobs, TlTrueJob, index);
        rest->due_ns = rest->ready_ns = wait->range.end_ns;
        rest->start_ns = tl_actor_get_stretch(&world->tasks[task], wait->range.end_ns).end_ns;
        rest->runs_on = rest->is_start_up = false;
        g_array_remove_range(jobs, 0, index);
    }
    return jobs;
}

static Reading begin_reading(TlTruth *self, TlTrueSubject *subject)
{
    GArray *measures = subject->readings[subject->n_readings++] = g_array_new(FALSE, FALSE, sizeof(TlTrueMeasure));
    return (Reading){ self, self->recording, subject, measures };
}

static void add_task(TlTruth *self, int task)
{
    TlTrueSubject *subject = &self->subjects[self->n_subjects++];
    *subject = (TlTrueSubject){ &self->recording->world.tasks[task], TL_ENTITY_TASK };
    Reading reading = begin_reading(self, subject);
    add_jobs(&reading, subject->actor->jobs);
    g_autoptr(GArray) split = split_at_hidden_waits(self->recording, task);
    if (split != NULL) {
        reading = begin_reading(self, subject);
        add_jobs(&reading, split);
    }
}

static void add_wake_delays(const Reading *self, int interrupt, const TlActor *task)
{
    for (guint i = 0; i < task->jobs->len; i++) {
        const TlTrueJob *job = tl_actor_get_job(task, i);
        if (job->waker != interrupt)
            continue;
        TlRange entry = { job->waker_entry_ns, job->waker_entry_ns };
        TlTrueMeasure delay = measure_time(self, TL_METRIC_WAKE_DELAY, entry, job->start_ns, job->has_started);
        /* Allowance: only the wake-up ties a delay to an interrupt. */
        bool is_shown = self->recording->writer->tells & TELLS_WAKERS &&
                        entry.start_ns >= self->recording->range.start_ns &&
                        (job->held_since_ns != NEVER ? is_hold_shown(self->recording, task, job)
                                                     : job->ready_ns <= self->recording->range.end_ns);
        delay.is_plain = job->held_since_ns == NEVER;
        add(self, is_shown ? delay : make_optional(delay));
    }
}

static void add_interrupt(TlTruth *self, int interrupt)
{
    const TlRecording *recording = self->recording;
    TlTrueSubject *subject = &self->subjects[self->n_subjects++];
    *subject = (TlTrueSubject){ &recording->world.interrupts[interrupt], TL_ENTITY_INTERRUPT };
    Reading reading = begin_reading(self, subject);
    for (guint i = 0; i < subject->actor->jobs->len; i++) {
        const TlTrueJob *run = tl_actor_get_job(subject->actor, i);
        TlRange entry = { run->start_ns, run->start_ns };
        TlTrueMeasure duration = measure_time(&reading, TL_METRIC_DURATION, entry, run->end_ns, run->is_finished);
        TlTrueMeasure own = measure_work(&reading, TL_METRIC_OWN_DURATION, run);
        /* Allowance: without its entry, nothing may say which interrupt a run belongs to. */
        bool is_named = run->start_ns >= recording->range.start_ns || recording->writer->tells & TELLS_EXITS;
        add(&reading, is_named ? duration : make_optional(duration));
        add(&reading, is_named ? own : make_optional(own));
        if (i + 1 < subject->actor->jobs->len)
            add(&reading, measure_time(&reading, TL_METRIC_SPACING, entry, run[1].start_ns, true));
    }
    for (int i = 0; i < recording->world.n_tasks; i++)
        add_wake_delays(&reading, interrupt, &recording->world.tasks[i]);
}

static int64_t find_first_switch(const TlRecording *recording, int cpu)
{
    for (guint i = 0; i < recording->records->len; i++) {
        const TlStep *step = tl_recording_get(recording, i)->step;
        if (step->kind == STEP_SWITCH && step->cpu == cpu)
            return step->time_ns;
    }
    return recording->range.end_ns;
}

void tl_truth_init(TlTruth *self, const TlRecording *recording)
{
    const TlWorld *world = &recording->world;
    *self = (TlTruth){ recording };
    for (int cpu = 0; cpu < world->n_cpus; cpu++)
        self->known_ns = MAX(self->known_ns, find_first_switch(recording, cpu));
    for (int i = 0; i < world->n_tasks; i++)
        add_task(self, i);
    for (int i = world->kernel.tick_is_interrupt ? TICK_INTERRUPT : TICK_INTERRUPT + 1;
         i < world->n_interrupts && !recording->writer->has_nameless_interrupts; i++)
        add_interrupt(self, i);
}

void tl_truth_clear(TlTruth *self)
{
    for (int i = 0; i < self->n_subjects; i++)
        for (int j = 0; j < self->subjects[i].n_readings; j++)
            g_array_unref(self->subjects[i].readings[j]);
}
