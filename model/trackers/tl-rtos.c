/* The states of tasks, interrupts and CPUs. */
#include "tl-rtos-private.h"

enum {
    WAKE_SLOWNESS = 4, /* how many times longer than the quickest a tick may take to wake a task */
};

typedef struct {
    TlEntityId interrupt;
    bool is_reentry; /* it is also lower on the same stack */
} Frame;

TlRtos *tl_rtos_new(TlBuilder *builder, TlRtosKernel kernel)
{
    TlRtos *self = g_malloc0(sizeof *self + kernel.n_cores * sizeof *self->cores);
    self->builder = builder;
    self->kernel = kernel;
    self->core = self->cores;
    self->entities = g_array_new(FALSE, TRUE, sizeof(TlRtosEntity));
    self->listed = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    self->run = 1;
    self->quickest_wake_ns = TL_SHORTEST_HOLD_NS;
    for (unsigned i = 0; i < kernel.n_cores; i++)
        self->cores[i] = (TlRtosCore){
            .cpu = tl_builder_get_cpu(builder, kernel.first_cpu + i),
            .bit = 1U << i,
            .stack = g_array_new(FALSE, FALSE, sizeof(Frame)),
            .seem_ready = g_array_new(FALSE, FALSE, sizeof(TlEntityId)),
            .vacant_state = TL_STATE_UNKNOWN,
            .seeks_first_runner = kernel.omits_waits,
        };
    tl_rtos_init_holds(self);
    return self;
}

void tl_rtos_free(TlRtos *self)
{
    for (unsigned i = 0; i < self->kernel.n_cores; i++) {
        g_array_unref(self->cores[i].stack);
        g_array_unref(self->cores[i].seem_ready);
    }
    g_array_unref(self->entities);
    g_array_unref(self->listed);
    tl_rtos_clear_holds(self);
    g_free(self);
}

void tl_rtos_set_kernel(TlRtos *self, TlRtosKernel kernel)
{
    g_assert(kernel.n_cores == self->kernel.n_cores);
    self->kernel = kernel;
}

/* For a task about which something is being learnt. */
static inline TlRtosEntity *get_task(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    if (G_UNLIKELY(!task->is_listed)) {
        task->is_listed = true;
        g_array_append_val(self->listed, id);
    }
    return task;
}

static inline TlEntityId get_innermost(const TlRtosCore *core)
{
    return core->stack->len > 0 ? g_array_index(core->stack, Frame, core->stack->len - 1).interrupt : TL_NO_ENTITY;
}

static inline void set_state(TlRtos *self, TlEntityId task, TlState state)
{
    tl_builder_set_task_state(self->builder, task, self->now_ns, state);
}

static void set_interrupt_state(TlRtos *self, const TlRtosCore *core, TlEntityId interrupt, TlState state)
{
    tl_builder_set_interrupt_state(self->builder, interrupt, core->cpu, self->now_ns, state);
}

/* Brings the lanes of the CPU, its task and its innermost interrupt up to date. */
static inline void show(TlRtos *self, const TlRtosCore *core)
{
    if (core->stack->len > 0) {
        set_state(self, core->task, TL_STATE_INTERRUPTED);
        set_interrupt_state(self, core, get_innermost(core), TL_STATE_IRQ);
        tl_builder_set_cpu_state(self->builder, core->cpu, self->now_ns, TL_STATE_IRQ, get_innermost(core));
        return;
    }
    TlState state = core->vacant_state;
    if (core->task != TL_NO_ENTITY)
        state = tl_rtos_get_entity(self, core->task)->call_depth > 0 ? TL_STATE_SYSCALL : TL_STATE_RUNNING;
    set_state(self, core->task, state);
    tl_builder_set_cpu_state(self->builder, core->cpu, self->now_ns, state, core->task);
}

TlEntityId tl_rtos_move_to(TlRtos *self, int64_t time_ns, unsigned core)
{
    self->now_ns = time_ns;
    self->core = &self->cores[core];
    self->core->n_events++;
    return self->core->stack->len > 0 ? get_innermost(self->core) : self->core->task;
}

void tl_rtos_pass_over(TlRtos *self)
{
    self->core->n_events--;
}

TlEntityId tl_rtos_get_task(const TlRtos *self)
{
    return self->core->task;
}

bool tl_rtos_is_in_interrupt(const TlRtos *self)
{
    return self->core->stack->len > 0;
}

/* Interrupts */

static void push_interrupt(TlRtos *self, TlEntityId id)
{
    TlRtosCore *core = self->core;
    TlRtosEntity *interrupt = tl_rtos_get_entity(self, id);
    Frame frame = { id, interrupt->interrupted_cores & core->bit };
    set_interrupt_state(self, core, get_innermost(core), TL_STATE_INTERRUPTED);
    interrupt->interrupted_cores |= core->bit;
    g_array_append_val(core->stack, frame);
}

/* Returns the interrupt, or none if the stack is empty. */
G_GNUC_NO_INLINE static TlEntityId pop_interrupt(TlRtos *self)
{
    TlRtosCore *core = self->core;
    if (core->stack->len == 0)
        return TL_NO_ENTITY;
    Frame frame = g_array_index(core->stack, Frame, core->stack->len - 1);
    g_array_set_size(core->stack, core->stack->len - 1);
    if (!frame.is_reentry)
        tl_rtos_get_entity(self, frame.interrupt)->interrupted_cores &= ~core->bit;
    set_interrupt_state(self, core, frame.interrupt, frame.is_reentry ? TL_STATE_INTERRUPTED : TL_STATE_NONE);
    return frame.interrupt;
}

/* Returns the outermost, or none. */
static inline TlEntityId end_interrupts(TlRtos *self)
{
    TlEntityId outermost = TL_NO_ENTITY;
    while (self->core->stack->len > 0)
        outermost = pop_interrupt(self);
    return outermost;
}

void tl_rtos_begin_interrupt(TlRtos *self, TlEntityId interrupt)
{
    push_interrupt(self, interrupt);
    show(self, self->core);
}

TlEntityId tl_rtos_end_interrupt(TlRtos *self)
{
    TlEntityId innermost = pop_interrupt(self);
    show(self, self->core);
    return innermost;
}

TlEntityId tl_rtos_resume_interrupt(TlRtos *self, TlEntityId interrupt)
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

static void abandon_runnable(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    if (task->runnable != TL_NO_ENTITY)
        tl_builder_abandon_region(self->builder, id, 0, self->now_ns);
    task->runnable = TL_NO_ENTITY;
}

G_GNUC_NO_INLINE static void end_task(TlRtos *self, TlEntityId id)
{
    abandon_runnable(self, id);
    set_state(self, id, TL_STATE_NONE);
}

bool tl_rtos_is_on_cpu(TlRtos *self, TlEntityId task)
{
    return tl_rtos_get_entity(self, task)->core != NULL;
}

void tl_rtos_create(TlRtos *self, TlEntityId task)
{
    if (get_task(self, task)->core == NULL)
        set_state(self, task, TL_STATE_SUSPENDED);
}

/* The list spares each idle event a walk over all tasks. */
static void note_seeming_ready(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    if (!(task->listing_cores & self->core->bit))
        g_array_append_val(self->core->seem_ready, id);
    task->listing_cores |= self->core->bit;
}

static void add_clue(TlRtos *self, TlEntityId task, TlClueKind kind, TlEntityId object)
{
    tl_builder_add_clue(self->builder, task, (TlClue){ self->now_ns, kind, .object = object });
}

/* FreeRTOS sends a ready event for a task that only moves to the list of another priority: after the change, or when a
 * task that is about to block lends it its own. */
static bool is_requeued(TlRtos *self)
{
    const TlRtosEntity *waker = tl_rtos_get_own_task(self);
    return (self->core->reprioritized != 0 && self->core->reprioritized + 1 == self->core->n_events) ||
           (waker != NULL && waker->next_state == TL_STATE_BLOCKED && !tl_rtos_follows(self, self->core->tick, 0));
}

/* Only a task can release a lock, and the idle task holds none. The tick's interrupt is seldom recorded, but its
 * wake-ups follow it closely. */
static bool may_be_woken_by_task(TlRtos *self)
{
    const TlRtosCore *core = self->core;
    bool is_known = core->task != TL_NO_ENTITY || core->vacant_state == TL_STATE_IDLE;
    if (core->stack->len > 0 || (is_known && tl_rtos_is_idle(self, core->task)))
        return false;
    return !tl_rtos_follows(self, core->tick, 0) ||
           self->now_ns - core->tick.time_ns > WAKE_SLOWNESS * self->quickest_wake_ns;
}

/* For a wake-up from a wait that no call announced. It may have been for a lock, and so in the middle of a job. */
G_GNUC_NO_INLINE static void explain_wake(TlRtos *self, TlEntityId id, TlState before)
{
    TlRtosCore *core = self->core;
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    bool is_requeue = is_requeued(self);
    bool records_locks = tl_builder_get_facts(self->builder) & TL_FACT_LOCKS;
    if (before == TL_STATE_READY && (!task->may_wait_unseen || is_requeue))
        return;
    if (before == TL_STATE_READY)
        tl_builder_repeat_task_state(self->builder, id, self->now_ns);
    task->has_woken_unseen = before == TL_STATE_UNKNOWN;
    task->woke_ns = self->now_ns;
    if ((before == TL_STATE_UNKNOWN || before == TL_STATE_BLOCKED) && tl_rtos_follows(self, core->give, 2) &&
        may_be_woken_by_task(self))
        add_clue(self, id, TL_CLUE_HANDOVER, core->given);
    else if ((before == TL_STATE_UNKNOWN && is_requeue) || (!records_locks && may_be_woken_by_task(self)))
        add_clue(self, id, TL_CLUE_HANDOVER, TL_NO_ENTITY);
}

static bool is_blocked_unexplained(const TlRtos *self, TlEntityId id)
{
    const TlEntity *task = tl_builder_get_entity(self->builder, id);
    const TlColumn *causes = &task->counterparts;
    return task->series.latest.state == TL_STATE_BLOCKED &&
           (causes->length == 0 || !tl_column_get(causes, TlCounterpart, causes->length - 1)->is_recorded);
}

G_GNUC_NO_INLINE static void note_first_wake_up(TlRtos *self)
{
    self->has_wake_ups = true;
    tl_builder_add_facts(self->builder, self->kernel.n_cores == 1 ? TL_FACT_EVERY_WAKE_UP : 0);
}

void tl_rtos_ready(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = get_task(self, id);
    TlRtosEntity *waker = tl_rtos_get_own_task(self);
    if (waker != NULL && waker->next_state == TL_STATE_BLOCKED && waker->is_next_state_doubtful)
        waker->next_state = TL_STATE_NONE;
    if (G_UNLIKELY(!self->has_wake_ups))
        note_first_wake_up(self);
    bool follows_tick = tl_rtos_follows(self, self->core->tick, 0);
    if (follows_tick)
        self->quickest_wake_ns = MIN(self->quickest_wake_ns, self->now_ns - self->core->tick.time_ns);
    if (task->core != NULL) {
        /* Its wait was over before it had left the CPU. */
        if (task->next_state == TL_STATE_BLOCKED)
            add_clue(self, id, TL_CLUE_RESTART, TL_NO_ENTITY);
        task->next_state = TL_STATE_NONE;
        self->core->tick = follows_tick ? tl_rtos_get_moment(self) : self->core->tick;
        return;
    }
    TlState before = tl_builder_get_entity(self->builder, id)->series.latest.state;
    if (before == TL_STATE_UNKNOWN || before == TL_STATE_WAITING || before == TL_STATE_READY ||
        (self->kernel.blocks_unexplained && is_blocked_unexplained(self, id)))
        explain_wake(self, id, before);
    task->may_wait_unseen = false;
    task->left_core = 0;
    tl_rtos_check_lateness(self, id);
    set_state(self, id, TL_STATE_READY);
    if (self->kernel.has_idle_events)
        note_seeming_ready(self, id);
}

void tl_rtos_requeue(TlRtos *self, TlEntityId id)
{
    /* The task may be the one that runs on a CPU of which nothing is known. */
    for (const TlRtosCore *core = self->cores; core < self->cores + self->kernel.n_cores; core++)
        if (core->task == TL_NO_ENTITY && core->vacant_state == TL_STATE_UNKNOWN && !tl_rtos_is_on_cpu(self, id))
            return;
    self->core->reprioritized = self->core->n_events - 1;
    tl_rtos_ready(self, id);
}

void tl_rtos_block(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = get_task(self, id);
    if (task->core == NULL && !task->is_deleted &&
        tl_builder_get_entity(self->builder, id)->series.latest.state != TL_STATE_SUSPENDED) {
        set_state(self, id, TL_STATE_BLOCKED);
        if (self->core->seeks_first_runner)
            tl_builder_add_flags(self->builder, id, TL_ENTITY_RAN_FIRST);
        self->core->seeks_first_runner = false;
    } else if (task->core != NULL && task->next_state != TL_STATE_SUSPENDED) {
        task->next_state = TL_STATE_BLOCKED;
        task->is_next_state_doubtful = task->has_woken_unseen = false;
    }
}

void tl_rtos_suspend(TlRtos *self, TlEntityId id)
{
    TlRtosEntity *task = get_task(self, id);
    if (task->core == NULL)
        set_state(self, id, TL_STATE_SUSPENDED);
    else
        task->next_state = TL_STATE_SUSPENDED;
}

void tl_rtos_delete(TlRtos *self, TlEntityId task)
{
    TlRtosEntity *runner = tl_rtos_get_entity(self, task);
    runner->is_deleted = true;
    if (runner->core == NULL)
        end_task(self, task);
}

void tl_rtos_set_priority(TlRtos *self, TlEntityId task, int32_t priority)
{
    if (task == TL_NO_ENTITY)
        return;
    TlRtosEntity *runner = get_task(self, task);
    runner->has_priority = true;
    runner->priority = priority;
}

void tl_rtos_change_priority(TlRtos *self, TlEntityId task, int32_t priority)
{
    self->core->reprioritized = self->core->n_events;
    tl_rtos_set_priority(self, task, priority);
}

static bool is_as_idle(const TlRtos *self, const TlRtosEntity *task)
{
    return self->kernel.idles_at_zero && task->has_priority && task->priority == 0;
}

/* On one core, a task that gives way to a less urgent one cannot have been preempted, so it blocked in a call that
 * sends no event. */
static inline void leave(TlRtos *self, TlEntityId id, const TlRtosEntity *next)
{
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    task->core = NULL;
    if (task->is_deleted) {
        end_task(self, id);
    } else if (task->next_state != TL_STATE_NONE) {
        set_state(self, id, task->next_state);
    } else {
        task->may_wait_unseen = !tl_rtos_is_more_urgent(self, next, task);
        bool waits =
            (self->kernel.n_cores == 1 || self->kernel.omits_waits) && tl_rtos_is_more_urgent(self, task, next);
        set_state(self, id, waits ? TL_STATE_WAITING : TL_STATE_READY);
    }
    if (self->kernel.has_idle_events) {
        task->left_core = self->core->bit;
        note_seeming_ready(self, id);
    }
}

/* A CPU's first switch that no wake-up explains shows that a task has run until then, and waits now. Unless one has
 * just blocked, it may be any of which nothing is known. */
G_GNUC_NO_INLINE static void suspect_first_runners(TlRtos *self, TlEntityId next)
{
    if (next != TL_NO_ENTITY && tl_builder_get_entity(self->builder, next)->series.latest.state != TL_STATE_UNKNOWN)
        return;
    for (guint i = 0; i < self->listed->len; i++) {
        TlEntityId id = g_array_index(self->listed, TlEntityId, i);
        if (tl_builder_get_entity(self->builder, id)->series.latest.state == TL_STATE_UNKNOWN)
            tl_builder_add_flags(self->builder, id, TL_ENTITY_RAN_FIRST);
    }
}

TlEntityId tl_rtos_switch(TlRtos *self, TlEntityId task)
{
    TlRtosCore *core = self->core;
    if (G_UNLIKELY(core->seeks_first_runner))
        suspect_first_runners(self, task);
    core->seeks_first_runner = false;
    TlEntityId outermost = end_interrupts(self);
    core->vacant_state = TL_STATE_UNKNOWN;
    if (task == core->task) {
        /* A sleep until a tick that has passed only yields. */
        if (outermost == TL_NO_ENTITY && tl_builder_get_entity(self->builder, task)->flags & TL_ENTITY_IS_PACED)
            add_clue(self, task, TL_CLUE_RESTART, TL_NO_ENTITY);
        show(self, core);
        return outermost;
    }

    if (G_UNLIKELY(self->locked_out->len > 0))
        tl_rtos_end_lock_out(self);
    self->run++;
    TlRtosEntity *next = get_task(self, task);
    if (core->task != TL_NO_ENTITY)
        leave(self, core->task, next);
    if (next->core != NULL) {
        next->core->task = TL_NO_ENTITY;
        show(self, next->core);
    }
    next->core = task != TL_NO_ENTITY ? core : NULL;
    next->next_state = TL_STATE_NONE;
    core->task = task;
    show(self, core);
    return TL_NO_ENTITY;
}

void tl_rtos_switch_out(TlRtos *self, TlState otherwise)
{
    TlRtosCore *core = self->core;
    end_interrupts(self);
    if (core->task != TL_NO_ENTITY) {
        TlRtosEntity *task = tl_rtos_get_entity(self, core->task);
        task->next_state = task->next_state != TL_STATE_NONE ? task->next_state : otherwise;
        tl_rtos_switch(self, TL_NO_ENTITY);
    }
    core->vacant_state = TL_STATE_RUNNING;
    show(self, core);
}

/* With several cores, a ready task may be meant for another, unless it was on this one last. */
static void end_seeming_ready(TlRtos *self)
{
    TlRtosCore *core = self->core;
    for (guint i = 0; i < core->seem_ready->len; i++) {
        TlEntityId id = g_array_index(core->seem_ready, TlEntityId, i);
        TlRtosEntity *task = tl_rtos_get_entity(self, id);
        task->listing_cores &= ~core->bit;
        if (tl_builder_get_entity(self->builder, id)->series.latest.state == TL_STATE_READY &&
            (self->kernel.n_cores == 1 || task->left_core == core->bit) && !is_as_idle(self, task))
            set_state(self, id, TL_STATE_WAITING);
    }
    g_array_set_size(core->seem_ready, 0);
}

void tl_rtos_idle(TlRtos *self, bool nothing_to_run)
{
    tl_rtos_switch(self, TL_NO_ENTITY);
    self->core->vacant_state = TL_STATE_IDLE;
    show(self, self->core);
    if (nothing_to_run)
        end_seeming_ready(self);
}

static void set_next_state(TlRtos *self, TlState next_state, bool is_doubtful)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->next_state != TL_STATE_SUSPENDED) {
        task->next_state = next_state;
        task->is_next_state_doubtful = is_doubtful;
        task->has_woken_unseen = false;
        task->sleep = TL_RTOS_NO_SLEEP;
    }
}

void tl_rtos_wait(TlRtos *self, bool unless_it_wakes)
{
    if (self->core->task == TL_NO_ENTITY) /* whoever it is may lend its priority next */
        self->core->reprioritized = self->core->n_events;
    set_next_state(self, TL_STATE_BLOCKED, unless_it_wakes);
}

void tl_rtos_end_wait(TlRtos *self, TlEntityId object)
{
    const TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->has_woken_unseen && object != TL_NO_ENTITY)
        tl_builder_add_clue(self->builder, self->core->task,
                            (TlClue){ task->woke_ns, TL_CLUE_HANDOVER, .object = object });
    set_next_state(self, TL_STATE_NONE, false);
}

void tl_rtos_enter_syscall(TlRtos *self)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->call_depth++ == 0)
        show(self, self->core);
}

void tl_rtos_exit_syscall(TlRtos *self)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->call_depth > 0 && --task->call_depth == 0)
        show(self, self->core);
}

TlEntityId tl_rtos_set_runnable(TlRtos *self, TlEntityId region)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task == NULL)
        return TL_NO_ENTITY;
    TlEntityId closed = task->runnable;
    if (closed != TL_NO_ENTITY)
        tl_builder_close_region(self->builder, self->core->task, 0, self->now_ns);
    tl_builder_open_region(self->builder, self->core->task, self->now_ns, region, TL_REGION_ENTERED);
    task->runnable = region;
    return closed;
}

void tl_rtos_break(TlRtos *self)
{
    TlRtosCore *core = self->core;
    end_interrupts(self);
    tl_rtos_get_entity(self, core->task)->core = NULL;
    core->task = TL_NO_ENTITY;
    core->vacant_state = TL_STATE_UNKNOWN;
    core->tick.index = core->give.index = core->reprioritized = 0;
    show(self, core);
    self->run++;
    tl_rtos_forget_holds(self);

    size_t n_kept = 0;
    for (size_t i = 0; i < self->listed->len; i++) {
        TlEntityId id = g_array_index(self->listed, TlEntityId, i);
        TlRtosEntity *task = tl_rtos_get_entity(self, id);
        if (task->core != NULL) {
            g_array_index(self->listed, TlEntityId, n_kept++) = id;
            continue;
        }
        abandon_runnable(self, id);
        set_state(self, id, task->is_deleted ? TL_STATE_NONE : TL_STATE_UNKNOWN);
        *task = (TlRtosEntity){ .is_deleted = task->is_deleted,
                                .has_priority = task->has_priority && self->kernel.keeps_priorities,
                                .priority = task->priority,
                                .listing_cores = task->listing_cores };
    }
    g_array_set_size(self->listed, n_kept);
}

void tl_rtos_finish(TlRtos *self)
{
    tl_rtos_end_lock_out(self);
    for (size_t i = 0; i < self->listed->len; i++)
        abandon_runnable(self, g_array_index(self->listed, TlEntityId, i));
}
