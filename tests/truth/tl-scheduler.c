/* A preemptive scheduler with fixed priorities, in the manner of FreeRTOS.
 *
 * The kernel does one thing at a time, on whichever CPU. Its steps take time, which counts for those who hold the CPUs
 * but brings their work no further. */
#include "tl-scheduler-private.h"

enum {
    MOST_QUEUED_JOBS = 3,
    QUEUE_LENGTH = 4,
};

static void note_state(TlScheduler *self, TlActor *actor, TlTrueState state, int64_t time_ns)
{
    time_ns = MAX(time_ns, g_array_index(actor->states, TlChangeOfState, actor->states->len - 1).since_ns);
    g_array_append_vals(actor->states, &(TlChangeOfState){ MIN(time_ns, self->now_ns), state }, 1);
}

void tl_scheduler_set_state(TlScheduler *self, int task, TlTrueState state)
{
    if (task < 0)
        return;
    self->tasks[task].state = state;
    note_state(self, &self->world->tasks[task], state, self->now_ns);
}

static void pass_time(TlScheduler *self, int64_t ns)
{
    tl_locks_watch(self, ns);
    self->now_ns += ns;
}

static void log_step(TlScheduler *self, int cpu, TlStep step)
{
    step.time_ns = self->now_ns;
    step.boot_ns = self->boot_ns;
    step.cpu = cpu;
    step.priority = step.task >= 0 ? self->tasks[step.task].priority : 0;
    step.is_in_interrupt = self->cpus[cpu].depth > 0;
    for (int i = 0; i < MOST_CPUS; i++)
        step.running[i] = self->cpus[i].task;
    g_array_append_val(self->world->steps, step);
}

static void take_time(TlScheduler *self)
{
    pass_time(self, tl_roll_time(self->random, US, LONGEST_STEP_NS));
}

void tl_scheduler_step(TlScheduler *self, int cpu, TlStep step)
{
    take_time(self);
    log_step(self, cpu, step);
}

/* Jobs */

static TlTrueJob *add_job(TlActor *actor, int64_t due_ns)
{
    TlTrueJob job = { due_ns, due_ns, NEVER, NEVER, .held_since_ns = NEVER, .waker = NOBODY };
    g_array_append_val(actor->jobs, job);
    return tl_actor_get_job(actor, actor->jobs->len - 1);
}

TlTrueJob *tl_scheduler_add_job(TlScheduler *self, int task, int64_t due_ns)
{
    return add_job(&self->world->tasks[task], due_ns);
}

void tl_scheduler_finish_job(TlScheduler *self, int task)
{
    TlTrueJob *job = tl_actor_get_job(&self->world->tasks[task], self->tasks[task].job++);
    job->end_ns = self->now_ns;
    job->is_finished = true;
}

static TlTrueJob *get_run(const TlScheduler *self, int interrupt)
{
    const TlActor *actor = &self->world->interrupts[interrupt];
    return tl_actor_get_job(actor, actor->jobs->len - 1);
}

static void note_waker(const TlScheduler *self, int cpu, TlTrueJob *job)
{
    const TlCpuRun *run = &self->cpus[cpu];
    if (run->depth == 0)
        return;
    job->waker = run->stack[run->depth - 1];
    job->waker_entry_ns = get_run(self, job->waker)->start_ns;
}

static void hold_job(TlScheduler *self, int cpu, int task, int64_t due_ns)
{
    TlTrueJob *job = tl_scheduler_add_job(self, task, due_ns);
    job->ready_ns = NEVER;
    job->held_since_ns = self->held_since_ns;
    note_waker(self, cpu, job);
    self->tasks[task].state = TRUE_HELD;
    note_state(self, &self->world->tasks[task], TRUE_HELD, due_ns);
}

static void activate(TlScheduler *self, int cpu, int task)
{
    TlTaskRun *run = &self->tasks[task];
    TlActor *actor = &self->world->tasks[task];
    bool is_refused = actor->jobs->len - run->job == MOST_QUEUED_JOBS;
    tl_scheduler_step(self, cpu,
                      (TlStep){ .kind = is_refused ? STEP_REFUSED : STEP_READY, .task = task, .value = READY_JOB });
    if (run->state == TRUE_HELD)
        tl_actor_get_job(actor, run->job)->ready_ns = self->now_ns;
    else if (run->state == TRUE_RESTING)
        note_waker(self, cpu, add_job(actor, self->now_ns));
    else if (!is_refused)
        add_job(actor, self->now_ns);
    if (run->state == TRUE_HELD || run->state == TRUE_RESTING)
        tl_scheduler_set_state(self, task, TRUE_WOKEN);
}

void tl_scheduler_send(TlScheduler *self, int cpu, int task)
{
    TlTaskRun *run = &self->tasks[task];
    if (self->world->kernel.declares_jobs) {
        activate(self, cpu, task);
        return;
    }
    if (run->level == QUEUE_LENGTH)
        return;
    bool wakes = run->state == TRUE_RESTING;
    tl_scheduler_step(self, cpu,
                      (TlStep){ .kind = STEP_SEND, .object = task, .value = ++run->level, .is_contended = wakes });
    if (wakes && self->held_since_ns != NEVER)
        hold_job(self, cpu, task, self->now_ns);
    else if (wakes)
        activate(self, cpu, task);
    if (wakes && self->cpus[cpu].depth == 0)
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RETURN, .object = task, .value = STEP_SEND });
}

/* Switches */

/* The most urgent task that is ready and may run on @cpu, or IDLE. */
static int pick(const TlScheduler *self, int cpu)
{
    int best = IDLE;
    for (int i = 0; i < self->world->n_tasks; i++) {
        int allowed = self->world->tasks[i].cpu;
        if (tl_task_is_ready(&self->tasks[i]) && (allowed == NOBODY || allowed == cpu) &&
            (best == IDLE || self->tasks[i].priority > self->tasks[best].priority))
            best = i;
    }
    return best;
}

static bool should_switch(const TlScheduler *self, int cpu)
{
    int next = pick(self, cpu);
    int current = self->cpus[cpu].task;
    return self->held_since_ns == NEVER && next != IDLE &&
           (current < 0 || self->tasks[next].priority > self->tasks[current].priority);
}

static void switch_now(TlScheduler *self, int cpu, TlTrueState left_in)
{
    int current = self->cpus[cpu].task;
    tl_scheduler_set_state(self, current, left_in);
    if (left_in == TRUE_RESTING) {
        tl_scheduler_finish_job(self, current);
        if (self->tasks[current].job < self->world->tasks[current].jobs->len)
            tl_scheduler_set_state(self, current, TRUE_WOKEN);
    }
    int next = pick(self, cpu);
    log_step(self, cpu, (TlStep){ .kind = STEP_SWITCH, .task = next, .value = left_in });
    self->cpus[cpu].task = next;
    tl_scheduler_set_state(self, next, TRUE_RUNNING);
    if (next == IDLE)
        return;
    TlTrueJob *job = tl_actor_get_job(&self->world->tasks[next], self->tasks[next].job);
    job->start_ns = MIN(job->start_ns, self->now_ns);
    job->has_started = true;
}

void tl_scheduler_block(TlScheduler *self, int cpu, TlTrueState state)
{
    take_time(self);
    switch_now(self, cpu, state);
}

/* Interrupts and ticks */

/* Sets the state of whoever is on top of that CPU. */
static void cover(TlScheduler *self, int cpu, TlTrueState state)
{
    const TlCpuRun *run = &self->cpus[cpu];
    if (run->depth > 0)
        note_state(self, &self->world->interrupts[run->stack[run->depth - 1]], state, self->now_ns);
    else
        tl_scheduler_set_state(self, run->task, state);
}

static void enter(TlScheduler *self, int cpu, int interrupt)
{
    tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_ENTER, .object = interrupt });
    cover(self, cpu, TRUE_INTERRUPTED);
    self->cpus[cpu].stack[self->cpus[cpu].depth++] = interrupt;
    cover(self, cpu, TRUE_RUNNING);
    TlTrueJob *run = add_job(&self->world->interrupts[interrupt], self->now_ns);
    run->start_ns = self->now_ns;
    run->has_started = true;
}

static void leave(TlScheduler *self, int cpu)
{
    TlCpuRun *run = &self->cpus[cpu];
    int interrupt = run->stack[run->depth - 1];
    bool is_switching = run->depth == 1 && self->world->kernel.switches_at_exit && should_switch(self, cpu);
    int outer = run->depth > 1 ? run->stack[run->depth - 2] : NOBODY;
    tl_scheduler_step(
        self, cpu, (TlStep){ .kind = STEP_LEAVE, .object = interrupt, .value = outer, .is_switching = is_switching });
    get_run(self, interrupt)->end_ns = self->now_ns;
    get_run(self, interrupt)->is_finished = true;
    cover(self, cpu, TRUE_RESTING);
    run->depth--;
    cover(self, cpu, TRUE_RUNNING);
    if (is_switching)
        switch_now(self, cpu, TRUE_PREEMPTED);
}

static bool raise_interrupt(TlScheduler *self, int interrupt)
{
    const TlActor *actor = &self->world->interrupts[interrupt];
    const TlCpuRun *cpu = &self->cpus[actor->cpu];
    TlInterruptRun *run = &self->interrupts[interrupt];
    if (run->next_ns > self->now_ns || (cpu->depth > 0 && cpu->stack[cpu->depth - 1] >= interrupt))
        return false;
    enter(self, actor->cpu, interrupt);
    run->next_ns += tl_roll_time(self->random, actor->period_ns * 3 / 4, actor->period_ns * 5 / 4);
    run->work_ns = tl_roll_time(self->random, actor->work_ns / 2, actor->work_ns);
    run->has_sent = actor->feeds == NOBODY;
    return true;
}

static int64_t get_next_tick(const TlScheduler *self)
{
    return self->boot_ns + (self->n_ticks + self->n_held_ticks + 1) * TICK_NS;
}

static bool is_due(const TlScheduler *self, int task, int64_t tick)
{
    const TlTaskRun *run = &self->tasks[task];
    return self->world->tasks[task].period_ns > 0 && run->wake_tick == tick &&
           (self->world->kernel.declares_jobs || run->state == TRUE_RESTING || run->state == TRUE_HELD);
}

static void count_tick(TlScheduler *self)
{
    tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_TICK, .value = ++self->n_ticks });
    for (int i = 0; i < self->world->n_tasks; i++) {
        if (!is_due(self, i, self->n_ticks))
            continue;
        activate(self, 0, i);
        int64_t due_ns = self->boot_ns + self->n_ticks * TICK_NS;
        if (self->world->kernel.declares_jobs)
            self->tasks[i].wake_tick += self->world->tasks[i].period_ns / TICK_NS;
        else if ((!self->world->kernel.tick_is_interrupt || self->world->kernel.logs_holds) &&
                 self->now_ns - due_ns >= LATE_TICK_NS)
            tl_actor_get_job(&self->world->tasks[i], self->tasks[i].job)->due_ns = due_ns;
    }
}

static bool raise_tick(TlScheduler *self)
{
    int64_t due_ns = get_next_tick(self);
    if (due_ns > self->now_ns || self->cpus[0].depth > 0)
        return false;
    if (self->held_since_ns != NEVER) {
        self->n_held_ticks++;
        for (int i = 0; i < self->world->n_tasks; i++)
            if (is_due(self, i, self->n_ticks + self->n_held_ticks))
                hold_job(self, 0, i, due_ns);
        if (self->world->kernel.logs_holds) {
            enter(self, 0, TICK_INTERRUPT);
            tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_HELD_TICK });
            leave(self, 0);
        }
        return true;
    }
    if (self->world->kernel.tick_is_interrupt)
        enter(self, 0, TICK_INTERRUPT);
    count_tick(self);
    self->world->tick_latency_ns = MAX(self->world->tick_latency_ns, self->now_ns - due_ns);
    if (self->world->kernel.tick_is_interrupt)
        leave(self, 0);
    return true;
}

/* As in xTaskResumeAll(): first the tasks that interrupts woke become ready, then the ticks are caught up with. */
void tl_scheduler_resume(TlScheduler *self, int cpu)
{
    bool is_logged = self->world->kernel.logs_holds;
    if (is_logged)
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RELEASE });
    self->held_since_ns = NEVER;
    for (int i = 0; i < self->world->n_tasks; i++)
        if (self->tasks[i].state == TRUE_HELD && self->world->tasks[i].period_ns == 0)
            activate(self, cpu, i);
    for (; self->n_held_ticks > 0; self->n_held_ticks--)
        count_tick(self);
    if (is_logged)
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RETURN, .value = STEP_RELEASE });
}

/* The loop */

/* What is left of the work at the top of that CPU; NULL if it idles. */
static int64_t *get_work(TlScheduler *self, int cpu)
{
    const TlCpuRun *run = &self->cpus[cpu];
    if (run->depth > 0)
        return &self->interrupts[run->stack[run->depth - 1]].work_ns;
    return run->task >= 0 ? &self->tasks[run->task].work_ns : NULL;
}

static void go_on_in_interrupt(TlScheduler *self, int cpu)
{
    int interrupt = self->cpus[cpu].stack[self->cpus[cpu].depth - 1];
    TlInterruptRun *run = &self->interrupts[interrupt];
    if (run->has_sent) {
        leave(self, cpu);
        return;
    }
    tl_scheduler_send(self, cpu, self->world->interrupts[interrupt].feeds);
    run->has_sent = true;
    run->work_ns = tl_roll_time(self->random, 0, 20 * US);
}

/* Does one thing that is due now, if there is any. */
static bool act(TlScheduler *self)
{
    for (int i = self->world->n_interrupts - 1; i > TICK_INTERRUPT; i--)
        if (raise_interrupt(self, i))
            return true;
    if (raise_tick(self))
        return true;
    for (int cpu = 0; cpu < self->world->n_cpus; cpu++) {
        if (self->cpus[cpu].depth == 0 && should_switch(self, cpu)) {
            tl_scheduler_block(self, cpu, TRUE_PREEMPTED);
            return true;
        }
    }
    for (int cpu = 0; cpu < self->world->n_cpus; cpu++) {
        const int64_t *work_ns = get_work(self, cpu);
        if (work_ns != NULL && *work_ns == 0) {
            (self->cpus[cpu].depth > 0 ? go_on_in_interrupt : tl_calls_make_next)(self, cpu);
            return true;
        }
    }
    return false;
}

static int64_t take_earlier(const TlScheduler *self, int64_t until_ns, int64_t time_ns)
{
    return time_ns > self->now_ns ? MIN(until_ns, time_ns) : until_ns;
}

static void work(TlScheduler *self, int64_t until_ns)
{
    until_ns = take_earlier(self, until_ns, get_next_tick(self));
    until_ns = take_earlier(self, until_ns, self->world->join_ns);
    for (int i = TICK_INTERRUPT + 1; i < self->world->n_interrupts; i++)
        until_ns = take_earlier(self, until_ns, self->interrupts[i].next_ns);
    for (int cpu = 0; cpu < self->world->n_cpus; cpu++)
        if (get_work(self, cpu) != NULL)
            until_ns = MIN(until_ns, self->now_ns + *get_work(self, cpu));
    for (int cpu = 0; cpu < self->world->n_cpus; cpu++)
        if (get_work(self, cpu) != NULL)
            *get_work(self, cpu) -= until_ns - self->now_ns;
    pass_time(self, until_ns - self->now_ns);
}

static void create_task(TlScheduler *self, int task)
{
    const TlActor *actor = &self->world->tasks[task];
    self->tasks[task] =
        (TlTaskRun){ .priority = actor->priority, .job = actor->jobs->len, .wake_tick = tl_roll(self->random, 1, 4) };
    tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_CREATE, .task = task });
    tl_scheduler_set_state(self, task, TRUE_RESTING);
    if (self->world->kernel.declares_jobs)
        return;
    tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_READY, .task = task, .value = READY_CREATED });
    tl_scheduler_set_state(self, task, TRUE_WOKEN);
    tl_scheduler_add_job(self, task, self->now_ns)->is_start_up = true;
}

static void boot(TlScheduler *self, int64_t time_ns)
{
    *self = (TlScheduler){ self->world, self->random, time_ns, time_ns, .held_since_ns = NEVER };
    for (int i = 0; i < MOST_CPUS; i++)
        self->cpus[i].task = NOBODY;
    for (int i = 0; i < N_MUTEXES; i++)
        self->mutexes[i].holder = NOBODY;
    for (int i = TICK_INTERRUPT + 1; i < self->world->n_interrupts; i++)
        self->interrupts[i].next_ns = time_ns + tl_roll_time(self->random, MS / 2, 4 * MS);
    tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_BOOT });
    for (int i = 0; i < self->world->n_tasks; i++)
        create_task(self, i);
    for (int cpu = 0; cpu < self->world->n_cpus; cpu++)
        tl_scheduler_block(self, cpu, TRUE_ABSENT);
}

static void cut_short(TlScheduler *self, TlActor *actor)
{
    note_state(self, actor, TRUE_ABSENT, self->now_ns);
    for (guint i = 0; i < actor->jobs->len; i++) {
        TlTrueJob *job = tl_actor_get_job(actor, i);
        job->ready_ns = MIN(job->ready_ns, self->now_ns);
        job->start_ns = MIN(job->start_ns, self->now_ns);
        job->end_ns = MIN(job->end_ns, self->now_ns);
    }
}

static void run_until(TlScheduler *self, int64_t end_ns)
{
    TlWorld *world = self->world;
    bool has_joined = self->now_ns > world->join_ns;
    while (self->now_ns < end_ns) {
        if (!has_joined && self->now_ns >= world->join_ns && self->cpus[0].depth + self->cpus[1].depth == 0) {
            tl_scheduler_step(self, 0, (TlStep){ .kind = STEP_JOIN });
            has_joined = true;
        } else if (!act(self)) {
            work(self, end_ns);
        }
    }
    pass_time(self, US);
    for (int i = 0; i < world->n_tasks; i++)
        cut_short(self, &world->tasks[i]);
    for (int i = 0; i < world->n_interrupts; i++)
        cut_short(self, &world->interrupts[i]);
}

void tl_world_run(TlWorld *self, GRand *random)
{
    TlScheduler scheduler = { self, random };
    boot(&scheduler, 0);
    if (self->reset_ns != NEVER) {
        run_until(&scheduler, self->reset_ns);
        self->outage = (TlRange){ scheduler.now_ns, scheduler.now_ns + tl_roll_time(random, MS, 10 * MS) };
        boot(&scheduler, self->outage.end_ns);
    }
    run_until(&scheduler, self->length_ns);
}
