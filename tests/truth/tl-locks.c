/* Mutexes. As in FreeRTOS and with a futex, a waiter that is woken tries again, and another may have been quicker. */
#include "tl-scheduler-private.h"

static TlLockWait *get_wait(const TlScheduler *self, int task)
{
    return &g_array_index(self->world->lock_waits, TlLockWait, self->tasks[task].wait);
}

/* FreeRTOS moves a ready or running task to another list for this, which the recorder logs as its becoming ready. */
static void change_priority(TlScheduler *self, int cpu, int task, int priority)
{
    TlTaskRun *run = &self->tasks[task];
    bool is_inherited = priority > run->priority;
    const TlStep move = { .kind = STEP_READY, .task = task, .value = READY_PRIORITY };
    if (is_inherited && run->state != TRUE_LOCKED)
        tl_scheduler_step(self, cpu, move);
    run->priority = priority;
    tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_PRIORITY, .task = task, .value = is_inherited });
    if (!is_inherited)
        tl_scheduler_step(self, cpu, move);
}

static void look_for_deadlock(TlScheduler *self, int first)
{
    TlRange range = { self->now_ns, self->now_ns };
    int task = first;
    for (int i = 0; i < N_MUTEXES && task != NOBODY && self->tasks[task].state == TRUE_LOCKED; i++) {
        range.start_ns = MIN(range.start_ns, get_wait(self, task)->range.start_ns);
        task = self->mutexes[self->tasks[task].awaited].holder;
        if (task == first) {
            g_array_append_val(self->world->deadlocks, range);
            return;
        }
    }
}

bool tl_lock_take(TlScheduler *self, int cpu, int mutex)
{
    int task = self->cpus[cpu].task;
    TlTaskRun *run = &self->tasks[task];
    TlMutexRun *lock = &self->mutexes[mutex];
    tl_scheduler_step(self, cpu,
                      (TlStep){ .kind = lock->holder == NOBODY ? STEP_TAKE : STEP_TAKE_BLOCK, .object = mutex });
    if (lock->holder == NOBODY) {
        lock->holder = task;
        lock->is_contended |= run->has_waited_for_lock; /* it cannot know whether others still wait */
        run->has_waited_for_lock = false;
        return true;
    }
    TlLockWait wait = { task, { self->now_ns, self->now_ns }, .first_holder = lock->holder };
    lock->is_contended = run->has_waited_for_lock = true;
    if (self->world->inherits[mutex] && self->tasks[lock->holder].priority < run->priority)
        change_priority(self, cpu, lock->holder, run->priority);
    run->awaited = mutex;
    run->waiting_in = STEP_TAKE_BLOCK;
    run->wait = self->world->lock_waits->len;
    g_array_append_val(self->world->lock_waits, wait);
    tl_scheduler_block(self, cpu, TRUE_LOCKED);
    look_for_deadlock(self, task);
    return false;
}

static int find_waiter(const TlScheduler *self, int mutex)
{
    int best = NOBODY;
    for (int i = 0; i < self->world->n_tasks; i++)
        if (self->tasks[i].state == TRUE_LOCKED && self->tasks[i].awaited == mutex &&
            (best == NOBODY || self->tasks[i].priority > self->tasks[best].priority))
            best = i;
    return best;
}

static bool holds_any(const TlScheduler *self, int task)
{
    for (int i = 0; i < N_MUTEXES; i++)
        if (self->mutexes[i].holder == task)
            return true;
    return false;
}

void tl_lock_give(TlScheduler *self, int cpu, int mutex)
{
    int task = self->cpus[cpu].task;
    TlMutexRun *lock = &self->mutexes[mutex];
    bool was_contended = lock->is_contended;
    int waiter = find_waiter(self, mutex);
    tl_scheduler_step(
        self, cpu,
        (TlStep){ .kind = STEP_GIVE, .object = mutex, .value = waiter != NOBODY, .is_contended = was_contended });
    *lock = (TlMutexRun){ NOBODY, .is_contended = waiter != NOBODY };
    if (self->tasks[task].priority != self->world->tasks[task].priority && !holds_any(self, task))
        change_priority(self, cpu, task, self->world->tasks[task].priority);
    if (waiter != NOBODY) {
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_READY, .task = waiter, .value = READY_LOCK });
        tl_scheduler_set_state(self, waiter, TRUE_WOKEN);
        get_wait(self, waiter)->is_finished = true;
        get_wait(self, waiter)->has_changed_hands |= task != get_wait(self, waiter)->first_holder;
    }
    if (was_contended)
        tl_scheduler_step(self, cpu, (TlStep){ .kind = STEP_RETURN, .object = mutex, .value = STEP_GIVE });
}

static void watch_wait(TlScheduler *self, int task, int64_t ns)
{
    const TlWorld *world = self->world;
    TlLockWait *wait = get_wait(self, task);
    int holder = self->mutexes[self->tasks[task].awaited].holder;
    wait->range.end_ns = self->now_ns + ns;
    wait->has_changed_hands |= holder != NOBODY && holder != wait->first_holder;
    if (holder != NOBODY &&
        (self->tasks[holder].state == TRUE_RUNNING || self->tasks[holder].state == TRUE_INTERRUPTED))
        return;
    for (int cpu = 0; cpu < world->n_cpus; cpu++) {
        int other = self->cpus[cpu].task;
        if (other < 0 || world->tasks[other].priority >= self->tasks[task].priority)
            continue;
        wait->may_be_inverted = true;
        if (holder == wait->first_holder && tl_task_is_ready(&self->tasks[holder]) && self->cpus[cpu].depth == 0 &&
            (world->n_cpus == 1 || world->tasks[holder].cpu == cpu) &&
            self->tasks[other].priority > self->tasks[holder].priority &&
            self->tasks[other].priority < world->tasks[task].priority)
            wait->bystander_ns[other] += ns;
    }
}

void tl_locks_watch(TlScheduler *self, int64_t ns)
{
    for (int i = 0; i < self->world->n_tasks; i++)
        if (self->tasks[i].state == TRUE_LOCKED)
            watch_wait(self, i, ns);
}
