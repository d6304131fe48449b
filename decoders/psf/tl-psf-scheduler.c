#include "tl-psf-scheduler.h"

typedef struct Core Core;

/* What is known of a task or an interrupt. All zeroes is nothing. */
typedef struct {
    Core *core;
    TlState mark; /* NONE, BLOCKED or SUSPENDED */
    bool is_mark_doubtful, is_deleted, has_priority, is_listed;
    int32_t priority;
    uint32_t call_depth;
    TlEntityId runnable;
    uint16_t interrupted_cores; /* of an interrupt: those on whose stacks it is */
} Runner;

typedef struct {
    TlEntityId interrupt;
    bool is_reentry; /* it is also lower on the same stack */
} Frame;

struct Core {
    TlEntityId cpu, task;
    uint16_t bit;
    GArray *stack; /* Frame */
};

struct TlPsfScheduler {
    TlBuilder *builder;
    TlUrgency urgency;
    int64_t now_ns;
    Core *core;
    GArray *runners; /* Runner, by entity */
    GArray *listed;  /* TlEntityId: the tasks that a break has to visit, so that it does not cost as much as all */
    unsigned n_cores;
    Core cores[];
};

TlPsfScheduler *tl_psf_scheduler_new(TlBuilder *builder, unsigned n_cores, TlUrgency urgency)
{
    TlPsfScheduler *self = g_malloc0(sizeof *self + n_cores * sizeof *self->cores);
    self->builder = builder;
    self->urgency = n_cores == 1 ? urgency : TL_URGENCY_UNKNOWN;
    self->core = self->cores;
    self->runners = g_array_new(FALSE, TRUE, sizeof(Runner));
    self->listed = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    self->n_cores = n_cores;
    for (unsigned i = 0; i < n_cores; i++)
        self->cores[i] =
            (Core){ tl_builder_get_cpu(builder, i), TL_NO_ENTITY, 1U << i, g_array_new(FALSE, FALSE, sizeof(Frame)) };
    return self;
}

void tl_psf_scheduler_free(TlPsfScheduler *self)
{
    for (unsigned i = 0; i < self->n_cores; i++)
        g_array_unref(self->cores[i].stack);
    g_array_unref(self->runners);
    g_array_unref(self->listed);
    g_free(self);
}

/* The runner stays where it is until one is asked for that has not been before. */
static inline Runner *get_runner(TlPsfScheduler *self, TlEntityId id)
{
    if (G_UNLIKELY(id >= self->runners->len))
        g_array_set_size(self->runners, id + 1);
    return &g_array_index(self->runners, Runner, id);
}

/* For a task about which something is being learnt. */
static inline Runner *get_task(TlPsfScheduler *self, TlEntityId id)
{
    Runner *task = get_runner(self, id);
    if (G_UNLIKELY(!task->is_listed)) {
        task->is_listed = true;
        g_array_append_val(self->listed, id);
    }
    return task;
}

static inline Runner *get_own_task(TlPsfScheduler *self)
{
    const Core *core = self->core;
    return core->task != TL_NO_ENTITY && core->stack->len == 0 ? get_runner(self, core->task) : NULL;
}

static inline TlEntityId get_innermost(const Core *core)
{
    return core->stack->len > 0 ? g_array_index(core->stack, Frame, core->stack->len - 1).interrupt : TL_NO_ENTITY;
}

static inline void set_state(TlPsfScheduler *self, TlEntityId task, TlState state)
{
    tl_builder_set_task_state(self->builder, task, self->now_ns, state);
}

static void set_interrupt_state(TlPsfScheduler *self, const Core *core, TlEntityId interrupt, TlState state)
{
    tl_builder_set_interrupt_state(self->builder, interrupt, core->cpu, self->now_ns, state);
}

/* Brings the lanes of the CPU, its task and its innermost interrupt up to date. */
static inline void show(TlPsfScheduler *self, const Core *core)
{
    if (core->stack->len > 0) {
        set_state(self, core->task, TL_STATE_INTERRUPTED);
        set_interrupt_state(self, core, get_innermost(core), TL_STATE_IRQ);
        tl_builder_set_cpu_state(self->builder, core->cpu, self->now_ns, TL_STATE_IRQ, get_innermost(core));
        return;
    }
    TlState state = TL_STATE_UNKNOWN;
    if (core->task != TL_NO_ENTITY)
        state = get_runner(self, core->task)->call_depth > 0 ? TL_STATE_SYSCALL : TL_STATE_RUNNING;
    set_state(self, core->task, state);
    tl_builder_set_cpu_state(self->builder, core->cpu, self->now_ns, state, core->task);
}

TlEntityId tl_psf_scheduler_move_to(TlPsfScheduler *self, int64_t time_ns, unsigned core)
{
    self->now_ns = time_ns;
    self->core = &self->cores[core];
    return self->core->stack->len > 0 ? get_innermost(self->core) : self->core->task;
}

/* Interrupts */

static void push_interrupt(TlPsfScheduler *self, TlEntityId id)
{
    Core *core = self->core;
    Runner *interrupt = get_runner(self, id);
    Frame frame = { id, interrupt->interrupted_cores & core->bit };
    set_interrupt_state(self, core, get_innermost(core), TL_STATE_INTERRUPTED);
    interrupt->interrupted_cores |= core->bit;
    g_array_append_val(core->stack, frame);
}

/* Returns the interrupt, or none if the stack is empty. */
G_GNUC_NO_INLINE static TlEntityId pop_interrupt(TlPsfScheduler *self)
{
    Core *core = self->core;
    if (core->stack->len == 0)
        return TL_NO_ENTITY;
    Frame frame = g_array_index(core->stack, Frame, core->stack->len - 1);
    g_array_set_size(core->stack, core->stack->len - 1);
    if (!frame.is_reentry)
        get_runner(self, frame.interrupt)->interrupted_cores &= ~core->bit;
    set_interrupt_state(self, core, frame.interrupt, frame.is_reentry ? TL_STATE_INTERRUPTED : TL_STATE_NONE);
    return frame.interrupt;
}

/* Returns the outermost, or none. */
static inline TlEntityId end_interrupts(TlPsfScheduler *self)
{
    TlEntityId outermost = TL_NO_ENTITY;
    while (self->core->stack->len > 0)
        outermost = pop_interrupt(self);
    return outermost;
}

void tl_psf_scheduler_begin_interrupt(TlPsfScheduler *self, TlEntityId interrupt)
{
    push_interrupt(self, interrupt);
    show(self, self->core);
}

TlEntityId tl_psf_scheduler_resume_interrupt(TlPsfScheduler *self, TlEntityId interrupt)
{
    TlEntityId innermost = pop_interrupt(self);
    while (self->core->stack->len > 0 && get_innermost(self->core) != interrupt)
        pop_interrupt(self);
    if (self->core->stack->len == 0)
        push_interrupt(self, interrupt);
    show(self, self->core);
    return innermost;
}

/* Tasks */

static void abandon_runnable(TlPsfScheduler *self, TlEntityId id)
{
    Runner *task = get_runner(self, id);
    if (task->runnable != TL_NO_ENTITY)
        tl_builder_abandon_region(self->builder, id, 0, self->now_ns);
    task->runnable = TL_NO_ENTITY;
}

G_GNUC_NO_INLINE static void end_task(TlPsfScheduler *self, TlEntityId id)
{
    abandon_runnable(self, id);
    set_state(self, id, TL_STATE_NONE);
}

bool tl_psf_scheduler_is_on_cpu(TlPsfScheduler *self, TlEntityId task)
{
    return get_runner(self, task)->core != NULL;
}

void tl_psf_scheduler_create(TlPsfScheduler *self, TlEntityId task)
{
    if (get_task(self, task)->core == NULL)
        set_state(self, task, TL_STATE_SUSPENDED);
}

static void set_state_or_mark(TlPsfScheduler *self, TlEntityId id, TlState state, TlState mark)
{
    Runner *task = get_task(self, id);
    if (task->core == NULL)
        set_state(self, id, state);
    else
        task->mark = mark;
}

void tl_psf_scheduler_ready(TlPsfScheduler *self, TlEntityId task)
{
    Runner *waker = get_own_task(self);
    if (waker != NULL && waker->mark == TL_STATE_BLOCKED && waker->is_mark_doubtful)
        waker->mark = TL_STATE_NONE;
    set_state_or_mark(self, task, TL_STATE_READY, TL_STATE_NONE);
}

void tl_psf_scheduler_suspend(TlPsfScheduler *self, TlEntityId task)
{
    set_state_or_mark(self, task, TL_STATE_SUSPENDED, TL_STATE_SUSPENDED);
}

void tl_psf_scheduler_delete(TlPsfScheduler *self, TlEntityId task)
{
    Runner *runner = get_runner(self, task);
    runner->is_deleted = true;
    if (runner->core == NULL)
        end_task(self, task);
}

void tl_psf_scheduler_set_priority(TlPsfScheduler *self, TlEntityId task, int32_t priority)
{
    if (task == TL_NO_ENTITY)
        return;
    Runner *runner = get_task(self, task);
    runner->has_priority = true;
    runner->priority = priority;
}

/* Such a task cannot have been preempted, so it blocked in a call that sends no event. */
static inline bool gives_way_to_less_urgent(const TlPsfScheduler *self, const Runner *old, const Runner *next)
{
    return old->has_priority && next->has_priority && ((int64_t)old->priority - next->priority) * self->urgency > 0;
}

static inline void leave(TlPsfScheduler *self, TlEntityId id, const Runner *next)
{
    Runner *task = get_runner(self, id);
    task->core = NULL;
    if (task->is_deleted)
        end_task(self, id);
    else if (task->mark != TL_STATE_NONE)
        set_state(self, id, task->mark);
    else
        set_state(self, id, gives_way_to_less_urgent(self, task, next) ? TL_STATE_WAITING : TL_STATE_READY);
}

TlEntityId tl_psf_scheduler_switch(TlPsfScheduler *self, TlEntityId task)
{
    Core *core = self->core;
    TlEntityId outermost = end_interrupts(self);
    if (task == core->task) {
        show(self, core);
        return outermost;
    }

    Runner *next = get_task(self, task);
    if (core->task != TL_NO_ENTITY)
        leave(self, core->task, next);
    if (next->core != NULL) {
        next->core->task = TL_NO_ENTITY;
        show(self, next->core);
    }
    next->core = task != TL_NO_ENTITY ? core : NULL;
    next->mark = TL_STATE_NONE;
    core->task = task;
    show(self, core);
    return TL_NO_ENTITY;
}

static void mark_own_task(TlPsfScheduler *self, TlState mark, bool is_doubtful)
{
    Runner *task = get_own_task(self);
    if (task != NULL && task->mark != TL_STATE_SUSPENDED) {
        task->mark = mark;
        task->is_mark_doubtful = is_doubtful;
    }
}

void tl_psf_scheduler_wait(TlPsfScheduler *self, bool unless_it_wakes)
{
    mark_own_task(self, TL_STATE_BLOCKED, unless_it_wakes);
}

void tl_psf_scheduler_end_wait(TlPsfScheduler *self)
{
    mark_own_task(self, TL_STATE_NONE, false);
}

void tl_psf_scheduler_enter_syscall(TlPsfScheduler *self)
{
    Runner *task = get_own_task(self);
    if (task != NULL && task->call_depth++ == 0)
        show(self, self->core);
}

void tl_psf_scheduler_exit_syscall(TlPsfScheduler *self)
{
    Runner *task = get_own_task(self);
    if (task != NULL && task->call_depth > 0 && --task->call_depth == 0)
        show(self, self->core);
}

TlEntityId tl_psf_scheduler_set_runnable(TlPsfScheduler *self, TlEntityId region)
{
    Runner *task = get_own_task(self);
    if (task == NULL)
        return TL_NO_ENTITY;
    TlEntityId closed = task->runnable;
    if (closed != TL_NO_ENTITY)
        tl_builder_close_region(self->builder, self->core->task, 0, self->now_ns);
    tl_builder_open_region(self->builder, self->core->task, self->now_ns, region, TL_REGION_ENTERED);
    task->runnable = region;
    return closed;
}

void tl_psf_scheduler_break(TlPsfScheduler *self)
{
    Core *core = self->core;
    end_interrupts(self);
    get_runner(self, core->task)->core = NULL;
    core->task = TL_NO_ENTITY;
    show(self, core);

    size_t n_kept = 0;
    for (size_t i = 0; i < self->listed->len; i++) {
        TlEntityId id = g_array_index(self->listed, TlEntityId, i);
        Runner *task = get_runner(self, id);
        if (task->core != NULL) {
            g_array_index(self->listed, TlEntityId, n_kept++) = id;
            continue;
        }
        abandon_runnable(self, id);
        set_state(self, id, task->is_deleted ? TL_STATE_NONE : TL_STATE_UNKNOWN);
        *task = (Runner){ .is_deleted = task->is_deleted };
    }
    g_array_set_size(self->listed, n_kept);
}

void tl_psf_scheduler_finish(TlPsfScheduler *self)
{
    for (size_t i = 0; i < self->listed->len; i++)
        abandon_runnable(self, g_array_index(self->listed, TlEntityId, i));
}
