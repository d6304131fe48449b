/* Makes up a system: mostly a healthy one, with now and then a fault planted in one of its jobs. */
#include "tl-world.h"

enum {
    FEWEST_TASKS = 3,
    LOCAL_TIMER_VECTOR = 236,
    FIRST_IRQ = 10,
};

static TlActor *pick_task(TlWorld *self, GRand *random)
{
    return &self->tasks[tl_roll(random, 0, self->n_tasks - 1)];
}

static TlActor *pick_periodic_task(TlWorld *self, GRand *random)
{
    TlActor *task = pick_task(self, random);
    return task->period_ns > 0 ? task : &self->tasks[0];
}

/* Any but the first, so that a fault can fall at any place in a recording. */
static unsigned pick_job(const TlWorld *self, const TlActor *task, GRand *random)
{
    return tl_roll(random, 2, self->length_ns / task->period_ns);
}

static void add_interrupts(TlWorld *self, GRand *random)
{
    self->n_interrupts = tl_roll(random, 1, MOST_INTERRUPTS);
    for (int i = 0; i < self->n_interrupts; i++) {
        TlActor *interrupt = &self->interrupts[i];
        tl_actor_init(interrupt);
        g_snprintf(interrupt->name, sizeof interrupt->name, "IRQ %d",
                   i == TICK_INTERRUPT ? LOCAL_TIMER_VECTOR : FIRST_IRQ + i);
        if (i == TICK_INTERRUPT && self->kernel.logs_holds) /* only its name says what it is */
            g_strlcpy(interrupt->name, "SysTick", sizeof interrupt->name);
        interrupt->priority = i;
        if (i == TICK_INTERRUPT)
            continue;
        interrupt->cpu = tl_roll(random, 0, self->n_cpus - 1);
        interrupt->period_ns = tl_roll_time(random, 2 * MS, 9 * MS);
        interrupt->work_ns = tl_roll_time(random, 20 * US, 200 * US);
    }
}

/* Returns the sender's period, or 0 if it has a queue to feed already. */
static int64_t connect_queue(TlWorld *self, int task, GRand *random)
{
    TlActor *sender = self->n_interrupts > 1 && tl_chance(random, 65)
                          ? &self->interrupts[tl_roll(random, 1, self->n_interrupts - 1)]
                          : &self->tasks[tl_roll(random, 0, task - 1)];
    if (sender->feeds != NOBODY || sender->period_ns == 0)
        return 0;
    sender->feeds = task;
    return sender->period_ns;
}

/* The first task is the least urgent, and is periodic. */
static void add_tasks(TlWorld *self, GRand *random)
{
    self->n_tasks = tl_roll(random, FEWEST_TASKS, MOST_TASKS);
    int load_percent = tl_roll(random, 20, 65) * self->n_cpus;
    bool has_locks = tl_chance(random, 70);
    for (int i = 0; i < self->n_tasks; i++) {
        TlActor *task = &self->tasks[i];
        tl_actor_init(task);
        g_snprintf(task->name, sizeof task->name, "Task%c", 'A' + i);
        task->priority = i + 1;
        task->cpu = tl_chance(random, 40) ? NOBODY : tl_roll(random, 0, self->n_cpus - 1);
        int64_t spacing_ns = i > 0 && tl_chance(random, 35) ? connect_queue(self, i, random) : 0;
        if (spacing_ns == 0)
            spacing_ns = task->period_ns = (int64_t)tl_roll(random, 4, 22 - 2 * i) * TICK_NS;
        task->work_ns = spacing_ns * load_percent / 100 / self->n_tasks;
        task->mutexes = has_locks && tl_chance(random, 55) ? tl_roll(random, 1, (1 << N_MUTEXES) - 1) : 0;
    }
}

static void plant_faults(TlWorld *self, GRand *random)
{
    TlActor *task = pick_periodic_task(self, random);
    task->long_job = tl_chance(random, 35) ? pick_job(self, task, random) : 0;
    task = pick_periodic_task(self, random);
    if (self->kernel.can_hold_scheduler && self->n_cpus == 1 && tl_chance(random, 30))
        task->holding_job = pick_job(self, task, random);
    if (tl_chance(random, 12)) {
        self->tasks[0].deadly_job = pick_job(self, &self->tasks[0], random);
        self->tasks[self->n_tasks - 1].mutexes = (1 << N_MUTEXES) - 1;
    }
    if (!self->kernel.has_heap || tl_chance(random, 25))
        return;
    /* With two blocks that come and go, the least in use cannot rise three times without a leak. */
    pick_task(self, random)->allocates = true;
    pick_task(self, random)->allocates = true;
    pick_task(self, random)->leaks = tl_chance(random, 35);
    task = pick_periodic_task(self, random);
    task->greedy_job = tl_chance(random, 30) ? pick_job(self, task, random) : 0;
}

void tl_world_populate(TlWorld *self, GRand *random)
{
    self->steps = g_array_new(FALSE, FALSE, sizeof(TlStep));
    self->lock_waits = g_array_new(FALSE, FALSE, sizeof(TlLockWait));
    self->deadlocks = g_array_new(FALSE, FALSE, sizeof(TlRange));
    self->leaks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    self->failed_allocations = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (int i = 0; i < N_MUTEXES; i++)
        self->inherits[i] = self->kernel.has_inheritance && tl_chance(random, 50);
    add_interrupts(self, random);
    add_tasks(self, random);
    plant_faults(self, random);
}
