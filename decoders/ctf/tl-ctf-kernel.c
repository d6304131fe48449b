#include "tl-ctf-kernel.h"

#include <inttypes.h>

/* prev_state. Linux has renumbered it twice, and lttng-modules has two codings of the numbers from 4.14 on. */
enum {
    STATE_BITS = 1023, /* those above mark preemption */
    SLEEPING_BITS = 3,
    DEAD_OR_ZOMBIE_BITS = 48, /* from 4.14 on */
    DEAD_OR_IDLE_WORKER = 128,
    PREEMPTED = 256,
    OLD_DEAD_BIT = 64,
    OLDEST_PREEMPTED = 512, /* before 3.9 */
};

enum {
    STATUS_WAIT_CPU = 2, /* of the state dump */
    STATUS_WAIT = 5,
    MAX_RT_PRIO = 100, /* LTTng takes this off the kernel’s own number */
    LOWEST_PRIORITY = 39,
    MAX_HANDLER_NAMES_SIZE = 64,
};

/* Threads */

static TlCtfThread *get_thread(TlCtfKernel *self, const TlCtfRecord *record, TlCtfKey key)
{
    return tl_ctf_threads_get(&self->threads, tl_ctf_get(record, key));
}

static void set_state(TlCtfKernel *self, TlCtfThread *thread, const TlCtfRecord *record, TlState state)
{
    tl_ctf_thread_set_state(&self->threads, thread, record->event.time_ns, state);
}

/* perf, and the wake-ups of older LTTng versions, give the kernel’s own number. Left so, a thread’s priority would
 * seem to jump between 20 and 120. */
static int32_t read_priority(const TlCtfRecord *record, TlCtfKey key)
{
    int64_t priority = CLAMP((int64_t)tl_ctf_get(record, key), INT16_MIN, INT16_MAX);
    TlCtfType *type = record->type;
    type->has_raw_priorities |= type->trace->tracer == TL_CTF_PERF || priority > LOWEST_PRIORITY;
    return (int32_t)(type->has_raw_priorities ? priority - MAX_RT_PRIO : priority);
}

static void set_priority(TlCtfKernel *self, const TlCtfThread *thread, const TlCtfRecord *record, TlCtfKey key)
{
    if (thread != NULL && tl_ctf_has(record, key))
        tl_builder_set_priority(self->builder, thread->task, record->event.time_ns, read_priority(record, key));
}

static TlState decode_prev_state(uint64_t prev_state, unsigned version, bool has_exited)
{
    unsigned bits = prev_state & STATE_BITS;
    if (bits == 0)
        return TL_STATE_READY;
    if (bits & SLEEPING_BITS)
        return TL_STATE_BLOCKED;
    if (version < TL_CTF_LINUX(4, 14)) {
        if (bits == OLDEST_PREEMPTED && version != 0 && version < TL_CTF_LINUX(3, 9))
            return TL_STATE_READY;
        return bits & OLD_DEAD_BIT ? TL_STATE_NONE : TL_STATE_WAITING;
    }
    if (bits == PREEMPTED)
        return TL_STATE_READY;
    if (bits == DEAD_OR_IDLE_WORKER)
        return has_exited ? TL_STATE_NONE : TL_STATE_BLOCKED;
    return bits & DEAD_OR_ZOMBIE_BITS ? TL_STATE_NONE : TL_STATE_WAITING;
}

static void switch_out(TlCtfKernel *self, TlCtfThread *thread, const TlCtfRecord *record)
{
    TlState state = decode_prev_state(tl_ctf_get(record, TL_CTF_PREV_STATE), record->type->trace->linux_version,
                                      thread->has_exited);
    set_state(self, thread, record, state);
    tl_ctf_thread_set_name(&self->threads, thread, tl_ctf_get_text(record, TL_CTF_PREV_COMM));
    set_priority(self, thread, record, TL_CTF_PREV_PRIO);
    if (state == TL_STATE_NONE && thread->has_exited) /* or its last call would be drawn until it is freed */
        tl_ctf_thread_leave_call(&self->threads, thread, record->event.time_ns, false);
}

static bool is_on_cpu(const TlCtfThread *thread)
{
    return tl_state_is_busy(thread->state) || thread->state == TL_STATE_INTERRUPTED;
}

static bool is_current_elsewhere(const TlCtfKernel *self, const TlCtfThread *thread)
{
    for (size_t i = 0; i < self->cpus.cpus->len; i++) {
        const TlCtfCpu *cpu = self->cpus.cpus->pdata[i];
        if (cpu != NULL && cpu != self->cpu && cpu->current == thread)
            return true;
    }
    return false;
}

static void apply_switch(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfThread *prev = get_thread(self, record, TL_CTF_PREV_TID);
    TlCtfThread *next = get_thread(self, record, TL_CTF_NEXT_TID);
    TlCtfThread *current = self->cpu->current;
    for (TlCtfLevel level = 0; level < TL_CTF_N_LEVELS; level++)
        while (self->cpu->open[level].head != NULL)
            tl_ctf_cpu_set_open(self->cpu, self->cpu->open[level].head->data, record->event.time_ns, false);
    if (current != NULL && current != prev && is_on_cpu(current) && !is_current_elsewhere(self, current))
        set_state(self, current, record, TL_STATE_UNKNOWN);
    if (prev != NULL)
        switch_out(self, prev, record);
    set_state(self, next, record, tl_ctf_thread_get_busy_state(next));
    tl_ctf_thread_set_name(&self->threads, next, tl_ctf_get_text(record, TL_CTF_NEXT_COMM));
    set_priority(self, next, record, TL_CTF_NEXT_PRIO);

    self->cpu->has_switched = true;
    self->cpu->current = next;
    tl_ctf_cpu_set_state(self->cpu, record->event.time_ns, tl_ctf_cpu_get_base_state(self->cpu));
    record->event.task = tl_ctf_thread_get_task(prev);
    tl_ctf_mean(record, TL_EVENT_SWITCH, tl_ctf_thread_get_task(next));
}

/* One wake-up can be three events: sched_waking, a migration, and sched_wakeup, which may happen on the target’s CPU.
 * Only the first that makes the thread ready is a WAKE, since that one runs in the waker. */
static void apply_wakeup(void *model, TlCtfRecord *record)
{
    TlCtfThread *thread = get_thread(model, record, TL_CTF_TID);
    if (thread == NULL)
        return;
    bool wakes = !is_on_cpu(thread) && thread->state != TL_STATE_READY;
    if (wakes)
        set_state(model, thread, record, TL_STATE_READY);
    set_priority(model, thread, record, TL_CTF_PRIO);
    tl_ctf_mean(record, wakes ? TL_EVENT_WAKE : TL_EVENT_OTHER, thread->task);
}

static void apply_migration(void *model, TlCtfRecord *record)
{
    TlCtfThread *thread = get_thread(model, record, TL_CTF_TID);
    bool wakes = thread != NULL && (thread->state == TL_STATE_BLOCKED || thread->state == TL_STATE_WAITING);
    if (thread != NULL && !is_on_cpu(thread))
        set_state(model, thread, record, TL_STATE_READY);
    tl_ctf_mean(record, wakes ? TL_EVENT_WAKE : TL_EVENT_OTHER, tl_ctf_thread_get_task(thread));
}

static void apply_priority(void *model, TlCtfRecord *record)
{
    tl_ctf_mean(record, TL_EVENT_PRIORITY, tl_ctf_thread_get_task(get_thread(model, record, TL_CTF_TID)));
    record->event.value = read_priority(record, TL_CTF_NEWPRIO);
}

static void apply_fork(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfThread *parent = get_thread(self, record, TL_CTF_PARENT_TID);
    TlCtfThread *child = get_thread(self, record, TL_CTF_CHILD_TID);
    if (child == NULL)
        return;
    tl_ctf_thread_set_process(&self->threads, parent, tl_ctf_get(record, TL_CTF_PARENT_PID));
    tl_ctf_thread_set_process(&self->threads, child, tl_ctf_get(record, TL_CTF_CHILD_PID));
    tl_ctf_thread_set_name(&self->threads, child, tl_ctf_get_text(record, TL_CTF_CHILD_COMM));
    child->has_exited = false;
    set_state(self, child, record, TL_STATE_BLOCKED);
    if (parent != NULL && parent->is_in_call)
        tl_ctf_thread_enter_call(&self->threads, child, record->event.time_ns, parent->call, false);
    tl_ctf_mean(record, TL_EVENT_TASK_CREATE, child->task);
}

/* A thread other than the first goes on under the process’s id. */
static void apply_exec(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    bool says_tid = tl_ctf_has(record, TL_CTF_OLD_TID);
    uint64_t old_tid = tl_ctf_get(record, says_tid ? TL_CTF_OLD_TID : TL_CTF_OLD_PID);
    uint64_t tid = tl_ctf_get(record, says_tid ? TL_CTF_TID : TL_CTF_PID);
    if (old_tid == tid || old_tid == 0 || tid == 0)
        return;
    TlCtfThread *old = tl_ctf_threads_get(&self->threads, old_tid);
    TlCtfThread *thread = tl_ctf_threads_get(&self->threads, tid);
    int64_t time_ns = record->event.time_ns;
    tl_ctf_thread_leave_call(&self->threads, thread, time_ns, false);
    if (old->is_in_call)
        tl_ctf_thread_enter_call(&self->threads, thread, time_ns, old->call, false);
    tl_ctf_thread_leave_call(&self->threads, old, time_ns, false);
    set_state(self, old, record, TL_STATE_NONE);
    thread->has_exited = false;
    set_state(self, thread, record, tl_ctf_thread_get_busy_state(thread));
    self->cpu->current = thread;
    tl_ctf_cpu_set_state(self->cpu, time_ns, tl_ctf_cpu_get_base_state(self->cpu));
}

static void apply_exit(void *model, TlCtfRecord *record)
{
    TlCtfThread *thread = get_thread(model, record, TL_CTF_TID);
    if (thread == NULL)
        return;
    thread->has_exited = true;
    tl_ctf_mean(record, TL_EVENT_TASK_END, thread->task);
}

static void apply_free(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfThread *thread = get_thread(self, record, TL_CTF_TID);
    if (thread == NULL)
        return;
    thread->has_exited = false;
    set_state(self, thread, record, TL_STATE_NONE);
    tl_ctf_thread_leave_call(&self->threads, thread, record->event.time_ns, false);
    record->event.object = thread->task;
}

static void apply_state_dump(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfThread *thread = get_thread(self, record, TL_CTF_TID);
    if (thread == NULL)
        return;
    uint64_t status = tl_ctf_get(record, TL_CTF_STATUS);
    if (!thread->has_name)
        tl_ctf_thread_set_name(&self->threads, thread, tl_ctf_get_text(record, TL_CTF_NAME));
    if (thread->state == TL_STATE_NONE)
        set_state(self, thread, record,
                  status == STATUS_WAIT_CPU ? TL_STATE_READY
                  : status == STATUS_WAIT   ? TL_STATE_WAITING
                                            : TL_STATE_UNKNOWN);
    tl_ctf_thread_set_process(&self->threads, thread, tl_ctf_get(record, TL_CTF_PID));
    record->event.object = thread->task;
}

/* System calls */

static void enter_call(TlCtfKernel *self, TlCtfRecord *record, TlEntityId call)
{
    tl_ctf_thread_enter_call(&self->threads, self->cpu->current, record->event.time_ns, call, true);
    set_state(self, self->cpu->current, record, TL_STATE_SYSCALL);
    tl_ctf_cpu_set_state(self->cpu, record->event.time_ns, TL_STATE_SYSCALL);
    record->event.task = tl_ctf_thread_get_task(self->cpu->current);
    tl_ctf_mean(record, TL_EVENT_SYSCALL_ENTER, call);
}

static void apply_named_call(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    if (record->type->region == TL_NO_ENTITY)
        record->type->region = tl_builder_get_region(self->builder, record->type->stem);
    enter_call(self, record, record->type->region);
}

/* perf records only the number, whose meaning differs between processors. */
static void apply_numbered_call(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    char name[32];
    g_snprintf(name, sizeof name, "syscall %" PRId64, (int64_t)tl_ctf_get(record, TL_CTF_ID));
    enter_call(self, record, tl_builder_get_region(self->builder, tl_ctf_has(record, TL_CTF_ID) ? name : "syscall"));
}

static void apply_return(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlEntityId call = tl_ctf_thread_leave_call(&self->threads, self->cpu->current, record->event.time_ns, true);
    set_state(self, self->cpu->current, record, TL_STATE_RUNNING);
    tl_ctf_cpu_set_state(self->cpu, record->event.time_ns, TL_STATE_RUNNING);
    record->event.task = tl_ctf_thread_get_task(self->cpu->current);
    tl_ctf_mean(record, TL_EVENT_SYSCALL_LEAVE, call);
}

/* Interrupts. A role’s variant is the key of their number. */

static TlCtfLine *get_line(TlCtfKernel *self, const TlCtfRecord *record)
{
    TlCtfKey key = record->type->role->variant;
    return tl_ctf_cpus_get_line(&self->cpus, self->cpu, key == TL_CTF_VEC ? TL_CTF_SOFT : TL_CTF_HARD,
                                tl_ctf_get(record, key));
}

static const char *find_handler_name(const TlCtfLine *line, const TlCtfRecord *record)
{
    static const char *const soft_names[] = { "HI",           "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                              "BLOCK_IOPOLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };
    if (line->level == TL_CTF_SOFT)
        return line->number < G_N_ELEMENTS(soft_names) ? soft_names[line->number] : NULL;
    return record->type->stem[0] != '\0' ? record->type->stem : tl_ctf_get_text(record, TL_CTF_NAME);
}

/* Several devices can share an IRQ. */
static void add_handler_name(TlCtfKernel *self, TlEntityId interrupt, const char *name)
{
    const char *known = tl_builder_get_entity(self->builder, interrupt)->id;
    if (name == NULL || strstr(known, name) != NULL || strlen(known) > MAX_HANDLER_NAMES_SIZE)
        return;
    g_autofree char *names = g_strconcat(known, known[0] != '\0' ? ", " : "", name, NULL);
    tl_builder_set_id(self->builder, interrupt, names);
}

static void apply_interrupt_entry(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfLine *line = get_line(self, record);
    int64_t time_ns = record->event.time_ns;
    add_handler_name(self, line->interrupt, find_handler_name(line, record));
    tl_ctf_cpu_set_raised(self->cpu, line, time_ns, false);
    tl_ctf_cpu_set_open(self->cpu, line, time_ns, true);
    set_state(self, self->cpu->current, record, TL_STATE_INTERRUPTED);
    tl_ctf_cpu_set_state(self->cpu, time_ns, line->level == TL_CTF_HARD ? TL_STATE_IRQ : TL_STATE_SOFTIRQ);
    tl_ctf_mean(record, TL_EVENT_INTERRUPT_ENTER, line->interrupt);
}

static void apply_interrupt_exit(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfCpu *cpu = self->cpu;
    TlCtfLine *line = get_line(self, record);
    tl_ctf_cpu_set_open(cpu, line, record->event.time_ns, false);
    tl_ctf_mean(record, TL_EVENT_INTERRUPT_LEAVE, line->interrupt);

    TlState state = cpu->open[TL_CTF_HARD].length > 0   ? TL_STATE_IRQ
                    : cpu->open[TL_CTF_SOFT].length > 0 ? TL_STATE_SOFTIRQ
                                                        : tl_ctf_cpu_get_base_state(cpu);
    if (state != TL_STATE_IRQ && state != TL_STATE_SOFTIRQ)
        set_state(self, cpu->current, record, state);
    tl_ctf_cpu_set_state(cpu, record->event.time_ns, state);
}

static void apply_raise(void *model, TlCtfRecord *record)
{
    TlCtfKernel *self = model;
    TlCtfLine *line = get_line(self, record);
    tl_ctf_cpu_set_raised(self->cpu, line, record->event.time_ns, true);
    record->event.object = line->interrupt;
}

#define INTERRUPT(key) TL_CTF_NEEDS(key), TL_FACT_INTERRUPTS, TL_CTF_##key

/* No name means two things in two versions, so this is the union of all. */
const TlCtfRole tl_ctf_kernel_roles[] = {
    { "sched_switch", apply_switch, TL_CTF_NEEDS(PREV_TID) | TL_CTF_NEEDS(PREV_STATE) | TL_CTF_NEEDS(NEXT_TID),
      TL_FACT_SCHEDULING },
    { "sched_waking", apply_wakeup, TL_CTF_NEEDS(TID), TL_FACT_WAKE_UPS },
    { "sched_wakeup", apply_wakeup, TL_CTF_NEEDS(TID), TL_FACT_WAKE_UPS },
    { "sched_wakeup_new", apply_wakeup, TL_CTF_NEEDS(TID) },
    { "sched_migrate_task", apply_migration, TL_CTF_NEEDS(TID) },
    { "sched_pi_setprio", apply_priority, TL_CTF_NEEDS(TID) | TL_CTF_NEEDS(NEWPRIO) },
    { "sched_process_fork", apply_fork, TL_CTF_NEEDS(CHILD_TID) },
    { "sched_process_exec", apply_exec },
    { "sched_process_exit", apply_exit, TL_CTF_NEEDS(TID) },
    { "sched_process_free", apply_free, TL_CTF_NEEDS(TID) },
    { "lttng_statedump_process_state", apply_state_dump, TL_CTF_NEEDS(TID) },

    { "syscall_entry_*", apply_named_call },
    { "compat_syscall_entry_*", apply_named_call },
    { "sys_*", apply_named_call }, /* sys_exit too, which enters the call "exit" */
    { "compat_sys_*", apply_named_call },
    { "raw_syscalls:sys_enter", apply_numbered_call },
    { "syscall_exit_*", apply_return },
    { "compat_syscall_exit_*", apply_return },
    { "exit_syscall", apply_return },
    { "raw_syscalls:sys_exit", apply_return },

    { "irq_handler_entry", apply_interrupt_entry, INTERRUPT(IRQ) },
    { "irq_handler_exit", apply_interrupt_exit, INTERRUPT(IRQ) },
    { "x86_irq_vectors_*_entry", apply_interrupt_entry, INTERRUPT(VECTOR) },
    { "x86_irq_vectors_*_exit", apply_interrupt_exit, INTERRUPT(VECTOR) },
    { "irq_softirq_raise", apply_raise, INTERRUPT(VEC) },
    { "irq_softirq_entry", apply_interrupt_entry, INTERRUPT(VEC) },
    { "irq_softirq_exit", apply_interrupt_exit, INTERRUPT(VEC) },
    { "softirq_raise", apply_raise, INTERRUPT(VEC) },
    { "softirq_entry", apply_interrupt_entry, INTERRUPT(VEC) },
    { "softirq_exit", apply_interrupt_exit, INTERRUPT(VEC) },
    { NULL },
};

void tl_ctf_kernel_init(TlCtfKernel *self, TlBuilder *builder)
{
    *self = (TlCtfKernel){ builder };
    tl_ctf_threads_init(&self->threads, builder);
    tl_ctf_cpus_init(&self->cpus, builder);
}

void tl_ctf_kernel_apply(TlCtfKernel *self, TlCtfRecord *record)
{
    self->cpu = tl_ctf_cpus_get(&self->cpus, record->cpu);
    TlCtfThread *current = self->cpu->current;
    if (current != NULL && current->tid == tl_ctf_get(record, TL_CTF_CONTEXT_TID))
        tl_ctf_thread_set_process(&self->threads, current, tl_ctf_get(record, TL_CTF_CONTEXT_PID));
    record->event.task = tl_ctf_cpu_get_context(self->cpu);
    if (record->type->role != NULL)
        record->type->role->apply(self, record);
}

void tl_ctf_kernel_finish(TlCtfKernel *self, int64_t end_ns)
{
    tl_ctf_cpus_clear(&self->cpus);
    tl_ctf_threads_finish(&self->threads, end_ns);
}
