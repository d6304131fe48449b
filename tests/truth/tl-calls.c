/* What tasks do: each job is a short list of calls, made up as it begins. */
#include "tl-scheduler-private.h"

enum {
    HEAP_START = 0x20010000,
    BLOCK_SIZE = 32,
    LEAK_SIZE = 256, /* more than all blocks that come and go */
    TOO_MUCH = 1 << 24,
    LONG_JOB_FACTOR = 6,
};

static void add(TlTaskRun *run, TlCallKind kind, int64_t argument)
{
    g_assert(run->n_calls < MOST_CALLS);
    run->calls[run->n_calls++] = (TlCall){ kind, argument };
}

static void add_work(TlScheduler *self, TlTaskRun *run, int64_t most_ns)
{
    add(run, CALL_WORK, tl_roll_time(self->random, most_ns / 2, most_ns));
}

/* Mutexes are taken in the order of their numbers, except in the job that is meant to deadlock. */
static void add_critical_section(TlScheduler *self, TlTaskRun *run, unsigned mutexes, bool is_deadly, int64_t work_ns)
{
    for (int i = 0; i < N_MUTEXES; i++) {
        if (is_deadly || mutexes & 1U << i) {
            add(run, CALL_TAKE, is_deadly ? N_MUTEXES - 1 - i : i);
            add_work(self, run, is_deadly ? 8 * MS : work_ns / N_MUTEXES);
        }
    }
    for (int i = N_MUTEXES - 1; i >= 0; i--)
        if (is_deadly || mutexes & 1U << i)
            add(run, CALL_GIVE, i);
}

static void plan_job(TlScheduler *self, int task)
{
    const TlActor *actor = &self->world->tasks[task];
    TlTaskRun *run = &self->tasks[task];
    unsigned number = run->job + 1;
    int64_t work_ns = actor->work_ns * (number == actor->long_job ? LONG_JOB_FACTOR : 1);
    if (actor->period_ns == 0 && !self->world->kernel.declares_jobs)
        add(run, CALL_RECEIVE, 0);
    if (actor->allocates)
        add(run, CALL_ALLOCATE, 0);
    if (actor->leaks)
        add(run, CALL_LEAK, 0);
    if (number == actor->greedy_job)
        add(run, CALL_ASK_TOO_MUCH, 0);
    add_work(self, run, work_ns / 3);
    add_critical_section(self, run, actor->mutexes, number == actor->deadly_job, work_ns);
    if (number == actor->holding_job) {
        add(run, CALL_HOLD, 0);
        add_work(self, run, 9 * TICK_NS);
        add(run, CALL_RESUME, 0);
    }
    if (actor->feeds != NOBODY)
        add(run, CALL_SEND, actor->feeds);
    add_work(self, run, actor->mutexes != 0 ? work_ns / 6 : work_ns);
    if (actor->allocates)
        add(run, CALL_FREE, 0);
}

static void run_on(TlScheduler *self, int task, int64_t due_ns)
{
    tl_scheduler_finish_job(self, task);
    TlTrueJob *job = tl_scheduler_add_job(self, task, due_ns);
    job->start_ns = self->now_ns;
    job->has_started = job->runs_on = true;
}

static void receive(TlScheduler *self, int cpu, int task)
{
    TlTaskRun *run = &self->tasks[task];
    tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RECEIVE, .object = task, .value = --run->level });
    if (run->is_backlogged && !tl_actor_get_job(&self->world->tasks[task], run->job)->is_start_up)
        run_on(self, task, self->now_ns);
}

static void wait_for_queue(TlScheduler *self, int cpu, int task)
{
    TlTaskRun *run = &self->tasks[task];
    run->is_backlogged = run->level > 0;
    if (run->is_backlogged)
        return;
    tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RECEIVE_BLOCK, .object = task });
    run->waiting_in = STEP_RECEIVE_BLOCK;
    tl_scheduler_block(self, cpu, TRUE_RESTING);
}

static void wait_for_period(TlScheduler *self, int cpu, int task)
{
    const TlActor *actor = &self->world->tasks[task];
    TlTaskRun *run = &self->tasks[task];
    run->wake_tick += tl_actor_get_job(actor, run->job)->is_start_up ? self->n_ticks : actor->period_ns / TICK_NS;
    bool is_late = run->wake_tick <= self->n_ticks;
    tl_scheduler_step(self, cpu, (TlStep){ .kind = is_late ? STEP_OVERRUN : STEP_SLEEP, .value = run->wake_tick });
    run->waiting_in = STEP_SLEEP;
    if (!is_late) {
        tl_scheduler_block(self, cpu, TRUE_RESTING);
        return;
    }
    run_on(self, task, self->boot_ns + run->wake_tick * TICK_NS);
}

static void finish(TlScheduler *self, int cpu, int task)
{
    self->tasks[task].n_calls = self->tasks[task].next_call = 0;
    if (self->world->kernel.declares_jobs)
        tl_scheduler_block(self, cpu, TRUE_RESTING);
    else
        (self->world->tasks[task].period_ns > 0 ? wait_for_period : wait_for_queue)(self, cpu, task);
}

static void use_heap(TlScheduler *self, int cpu, int task, TlCallKind call)
{
    TlWorld *world = self->world;
    TlStep step = { .kind = call == CALL_FREE ? STEP_FREE : STEP_ALLOCATE,
                    .object = HEAP_START + task * BLOCK_SIZE,
                    .value = BLOCK_SIZE };
    if (call == CALL_LEAK)
        step = (TlStep){ .kind = STEP_ALLOCATE,
                         .object = HEAP_START + (int)(world->leaks->len + 1) * LEAK_SIZE,
                         .value = LEAK_SIZE };
    if (call == CALL_ASK_TOO_MUCH)
        step = (TlStep){ .kind = STEP_ALLOCATION_FAILED, .value = TOO_MUCH };
    tl_scheduler_step(self, cpu, step);
    if (call == CALL_LEAK || call == CALL_ASK_TOO_MUCH)
        g_array_append_val(call == CALL_LEAK ? world->leaks : world->failed_allocations, self->now_ns);
}

static void make(TlScheduler *self, int cpu, int task, TlCall call)
{
    TlTaskRun *run = &self->tasks[task];
    switch (call.kind) {
    case CALL_WORK:
        run->work_ns = call.argument;
        break;
    case CALL_RECEIVE:
        receive(self, cpu, task);
        break;
    case CALL_SEND:
        tl_scheduler_send(self, cpu, (int)call.argument);
        break;
    case CALL_TAKE:
        run->next_call -= !tl_lock_take(self, cpu, (int)call.argument);
        break;
    case CALL_GIVE:
        tl_lock_give(self, cpu, (int)call.argument);
        break;
    case CALL_HOLD:
        if (self->world->kernel.logs_holds)
            tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_HOLD });
        self->held_since_ns = self->now_ns;
        break;
    case CALL_RESUME:
        tl_scheduler_resume(self, cpu);
        break;
    case CALL_FINISH:
        finish(self, cpu, task);
        break;
    default:
        use_heap(self, cpu, task, call.kind);
    }
}

void tl_calls_make_next(TlScheduler *self, int cpu)
{
    int task = self->cpus[cpu].task;
    TlTaskRun *run = &self->tasks[task];
    if (run->waiting_in != STEP_BOOT) {
        int object = run->waiting_in == STEP_TAKE_BLOCK ? run->awaited : task;
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RETURN, .object = object, .value = run->waiting_in });
        run->waiting_in = STEP_BOOT;
        return;
    }
    if (run->n_calls == 0) {
        if (tl_actor_get_job(&self->world->tasks[task], run->job)->is_start_up && run->level == 0)
            add_work(self, run, 40 * US);
        else
            plan_job(self, task);
        add(run, CALL_FINISH, 0);
    }
    make(self, cpu, task, run->calls[run->next_call++]);
}
