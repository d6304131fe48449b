#include "tl-vads-scheduler.h"

#include <inttypes.h>

#define ANY_NODE UINT64_MAX

typedef struct {
    TlVadsKey key; /* its number, and a node; that of ANY_NODE only keeps the entity */
    TlEntityId entity;
    size_t n_open;
} Interrupt;

struct TlVadsCpu {
    TlEntityId entity;
    TlVadsTask *task;
    bool is_idle;     /* without a task: else it is not known what it does */
    GPtrArray *stack; /* Interrupt; NULL until the node has had a record */
};

struct TlVadsScheduler {
    TlBuilder *builder;
    TlVadsTasks *tasks;
    bool is_threaded;
    int64_t now_ns;
    GTree *interrupts;
    TlVadsCpu *cpu;
    TlVadsCpu cpus[TL_VADS_MAX_NODES];
};

TlVadsScheduler *tl_vads_scheduler_new(TlBuilder *builder, TlVadsTasks *tasks, bool is_threaded)
{
    TlVadsScheduler *self = g_new0(TlVadsScheduler, 1);
    self->builder = builder;
    self->tasks = tasks;
    self->is_threaded = is_threaded;
    self->interrupts = tl_vads_map_new(g_free);
    return self;
}

void tl_vads_scheduler_free(TlVadsScheduler *self)
{
    for (size_t i = 0; i < TL_VADS_MAX_NODES; i++)
        g_clear_pointer(&self->cpus[i].stack, g_ptr_array_unref);
    g_tree_unref(self->interrupts);
    g_free(self);
}

TlEntityId tl_vads_scheduler_move_to(TlVadsScheduler *self, int64_t time_ns, unsigned node)
{
    tl_vads_tasks_move_to(self->tasks, time_ns);
    self->now_ns = time_ns;
    self->cpu = &self->cpus[node];
    if (self->cpu->stack == NULL)
        *self->cpu = (TlVadsCpu){ tl_builder_get_cpu(self->builder, node), .stack = g_ptr_array_new() };
    return self->cpu->entity;
}

static TlEntityId get_innermost(const TlVadsCpu *cpu)
{
    return cpu->stack->len > 0 ? ((Interrupt *)cpu->stack->pdata[cpu->stack->len - 1])->entity : TL_NO_ENTITY;
}

TlEntityId tl_vads_scheduler_get_interrupt(const TlVadsScheduler *self)
{
    return get_innermost(self->cpu);
}

static void set_interrupt_state(TlVadsScheduler *self, TlEntityId interrupt, TlState state)
{
    tl_builder_set_interrupt_state(self->builder, interrupt, self->cpu->entity, self->now_ns, state);
}

/* Brings the lanes of the CPU and its task up to date. */
static void show(TlVadsScheduler *self, const TlVadsCpu *cpu)
{
    bool is_interrupted = cpu->stack->len > 0;
    TlState state = cpu->task != NULL ? TL_STATE_RUNNING : cpu->is_idle ? TL_STATE_IDLE : TL_STATE_UNKNOWN;
    tl_vads_tasks_set_state(self->tasks, cpu->task, is_interrupted ? TL_STATE_INTERRUPTED : TL_STATE_RUNNING);
    tl_builder_set_cpu_state(self->builder, cpu->entity, self->now_ns, is_interrupted ? TL_STATE_IRQ : state,
                             is_interrupted ? get_innermost(cpu) : tl_vads_task_get_entity(cpu->task));
}

/* Interrupts */

static Interrupt *get_interrupt(TlVadsScheduler *self, uint64_t number)
{
    Interrupt *here = tl_vads_map_get(self->interrupts, number, self->cpu - self->cpus, sizeof *here);
    if (here->entity != TL_NO_ENTITY)
        return here;
    Interrupt *anywhere = tl_vads_map_get(self->interrupts, number, ANY_NODE, sizeof *anywhere);
    if (anywhere->entity == TL_NO_ENTITY) {
        g_autofree char *name = g_strdup_printf("interrupt %" PRIu64, number);
        anywhere->entity = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, name);
    }
    here->entity = anywhere->entity;
    return here;
}

static void enter_interrupt(TlVadsScheduler *self, const TlVadsAct *act)
{
    Interrupt *interrupt = get_interrupt(self, act->args[0]);
    set_interrupt_state(self, get_innermost(self->cpu), TL_STATE_INTERRUPTED);
    interrupt->n_open++;
    g_ptr_array_add(self->cpu->stack, interrupt);
    set_interrupt_state(self, interrupt->entity, TL_STATE_IRQ);
    show(self, self->cpu);
}

static void exit_interrupt(TlVadsScheduler *self, const TlVadsAct *act G_GNUC_UNUSED)
{
    GPtrArray *stack = self->cpu->stack;
    if (stack->len == 0)
        return;
    Interrupt *interrupt = g_ptr_array_remove_index(stack, stack->len - 1);
    set_interrupt_state(self, interrupt->entity, --interrupt->n_open > 0 ? TL_STATE_INTERRUPTED : TL_STATE_NONE);
    set_interrupt_state(self, get_innermost(self->cpu), TL_STATE_IRQ);
    show(self, self->cpu);
}

/* Tasks */

static void clear_wait(TlVadsTask *task)
{
    if (task->queue != NULL)
        g_queue_unlink(task->queue, &task->place);
    task->queue = NULL;
    task->wait = TL_VADS_NO_ROLE;
}

static void wake(TlVadsScheduler *self, TlVadsTask *task)
{
    if (task == NULL)
        return;
    clear_wait(task);
    if (task->state == TL_STATE_BLOCKED)
        tl_vads_tasks_set_state(self->tasks, task, TL_STATE_READY);
}

/* A task that gives way to none cannot have been preempted, so it waits for something that the log does not show. */
static void leave(TlVadsScheduler *self, TlVadsTask *task, const TlVadsTask *next)
{
    TlState state = next != NULL ? TL_STATE_READY : TL_STATE_WAITING;
    if (task->wait != TL_VADS_NO_ROLE)
        state = TL_STATE_BLOCKED;
    task->cpu = NULL;
    tl_vads_tasks_set_state(self->tasks, task, task->is_terminated ? TL_STATE_NONE : state);
}

/* Without a @next task the CPU is idle, or else unknown. */
static void switch_to(TlVadsScheduler *self, TlVadsTask *next, bool is_idle)
{
    TlVadsCpu *cpu = self->cpu;
    if (cpu->task != NULL && cpu->task != next)
        leave(self, cpu->task, next);
    if (next != NULL && next->cpu != NULL && next->cpu != cpu) {
        next->cpu->task = NULL;
        show(self, next->cpu);
    }
    if (next != NULL) {
        clear_wait(next);
        next->cpu = cpu;
    }
    cpu->task = next;
    cpu->is_idle = is_idle;
    show(self, cpu);
}

/* Roles */

static void apply_switch(TlVadsScheduler *self, const TlVadsAct *act)
{
    switch_to(self, act->target, act->target == NULL);
}

static void open_wait(TlVadsScheduler *self G_GNUC_UNUSED, const TlVadsAct *act)
{
    TlVadsTask *task = act->task;
    if (task == NULL || task->wait != TL_VADS_NO_ROLE)
        return;
    task->wait = act->code->role;
    task->wait_argument = act->args[0];
    if (act->semaphore != NULL) {
        task->queue = &act->semaphore->waiters;
        task->place.data = task;
        g_queue_push_tail_link(task->queue, &task->place);
    }
}

static void call(TlVadsScheduler *self, const TlVadsAct *act)
{
    TlVadsTask *called = act->target;
    if (called != NULL &&
        (called->wait == TL_VADS_SELECT || (called->wait == TL_VADS_ACCEPT && called->wait_argument == act->args[1])))
        wake(self, called);
    open_wait(self, act);
}

/* In a threaded log nothing else shows that the task has left its CPU, and nothing shows who has it next. */
static void give_up_cpu(TlVadsScheduler *self, const TlVadsTask *task)
{
    if (self->is_threaded && task != NULL && task == self->cpu->task)
        switch_to(self, NULL, false);
}

static void wait_in_kernel(TlVadsScheduler *self, const TlVadsAct *act)
{
    open_wait(self, act);
    give_up_cpu(self, act->task);
}

static void wake_target(TlVadsScheduler *self, const TlVadsAct *act)
{
    wake(self, act->target);
}

static void signal_and_wait(TlVadsScheduler *self, const TlVadsAct *act)
{
    wake(self, act->target);
    wait_in_kernel(self, act);
}

static void signal_semaphore(TlVadsScheduler *self, const TlVadsAct *act)
{
    wake(self, g_queue_peek_head(&act->semaphore->waiters));
}

static void end_wait(TlVadsScheduler *self, const TlVadsAct *act)
{
    wake(self, act->task);
}

static void create(TlVadsScheduler *self, const TlVadsAct *act)
{
    TlVadsTask *task = act->target;
    if (task == NULL)
        return;
    task->is_created = true;
    task->is_terminated = false;
    if (task->cpu == NULL)
        tl_vads_tasks_set_state(self->tasks, task, TL_STATE_SUSPENDED);
}

static void activate(TlVadsScheduler *self, const TlVadsAct *act)
{
    TlVadsTask *task = act->target;
    if (task != NULL && (task->state == TL_STATE_SUSPENDED || task->state == TL_STATE_NONE))
        tl_vads_tasks_set_state(self->tasks, task, TL_STATE_READY);
}

static void terminate(TlVadsScheduler *self, const TlVadsAct *act)
{
    if (act->task != NULL)
        act->task->is_terminated = true;
    give_up_cpu(self, act->task);
}

static void (*const roles[TL_VADS_N_ROLES])(TlVadsScheduler *self, const TlVadsAct *act) = {
    [TL_VADS_SWITCH] = apply_switch,
    [TL_VADS_IDLE] = apply_switch,
    [TL_VADS_CALL] = call,
    [TL_VADS_ACCEPT] = open_wait,
    [TL_VADS_SELECT] = open_wait,
    [TL_VADS_WAIT] = open_wait,
    [TL_VADS_KERNEL_WAIT] = wait_in_kernel,
    [TL_VADS_SIGNAL] = wake_target,
    [TL_VADS_SIGNAL_WAIT] = signal_and_wait,
    [TL_VADS_SEMAPHORE_WAIT] = open_wait,
    [TL_VADS_SEMAPHORE_SIGNAL] = signal_semaphore,
    [TL_VADS_DONE] = end_wait,
    [TL_VADS_EXPIRE] = end_wait,
    [TL_VADS_CREATE] = create,
    [TL_VADS_ACTIVATE] = activate,
    [TL_VADS_TERMINATE] = terminate,
    [TL_VADS_INTERRUPT_ENTRY] = enter_interrupt,
    [TL_VADS_INTERRUPT_EXIT] = exit_interrupt,
};

void tl_vads_scheduler_apply(TlVadsScheduler *self, const TlVadsAct *act)
{
    /* A task that logs an event is running, even if no switch has said so. */
    if (!act->code->is_foreign && act->task != NULL && act->task != self->cpu->task && self->cpu->stack->len == 0)
        switch_to(self, act->task, false);
    if (roles[act->code->role] != NULL)
        roles[act->code->role](self, act);
}
