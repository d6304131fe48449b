/* Scheduling and threads’ lives. */
#include "tl-id-table.h"
#include "tl-linux-private.h"

#include <glib/gi18n.h>

enum {
    KTHREADD_TID = 2, /* the parent of all kernel threads */
};

TlLinux *tl_linux_new(TlBuilder *builder)
{
    TlLinux *self = g_new0(TlLinux, 1);
    self->builder = builder;
    self->lossy_until_ns = TL_TIME_MIN;
    self->numbered_calls = tl_id_table_new(g_free);
    tl_linux_init_threads(self);
    tl_linux_init_cpus(self);
    tl_linux_init_futexes(self);
    return self;
}

/* Losses that the recorder does not report */

void tl_linux_note_loss(TlLinux *self, uint32_t number, int64_t end_ns)
{
    TlLinuxCpu *cpu = tl_linux_find_cpu(self, number);
    if (cpu != NULL) {
        cpu->lossy_until_ns = MAX(cpu->lossy_until_ns, end_ns);
        cpu->may_lack_exit = cpu->open[TL_LINUX_HARD].length + cpu->open[TL_LINUX_SOFT].length > 0;
    }
    self->lossy_until_ns = MAX(self->lossy_until_ns, end_ns);
}

static void mark_lost_switch(TlLinux *self, TlLinuxCpu *cpu, int64_t end_ns)
{
    int64_t start_ns = cpu->has_switched ? cpu->switched_ns : tl_builder_get_range(self->builder).start_ns;
    if (cpu->lossy_until_ns >= start_ns) { /* a reported loss explains it */
        tl_linux_prolong_loss(self, cpu, end_ns);
        return;
    }
    self->lossy_until_ns = MAX(self->lossy_until_ns, end_ns);
    tl_builder_add_loss(self->builder, cpu->entity, (TlRange){ start_ns, end_ns }, 0);
    tl_builder_warn(self->builder, TL_NOWHERE,
                    _("A switch between threads is missing, and its stretch is marked as a gap. Record the whole "
                      "system, without a filter."));
}

static void finish_cpu(TlLinux *self, uint32_t number, int64_t end_ns)
{
    TlLinuxCpu *cpu = tl_linux_find_cpu(self, number);
    if (cpu != NULL && (cpu->may_lack_exit || cpu->lacks_switch))
        tl_linux_prolong_loss(self, cpu, end_ns);
    if (cpu == NULL && self->is_target[number])
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("Threads were sent to a CPU that has no events in the trace. Record every CPU, and copy "
                           "all of the trace’s files."));
    if (cpu == NULL || cpu->current == NULL)
        return;
    if (cpu->current->cpu != cpu)
        mark_lost_switch(self, cpu, end_ns);
    else
        tl_linux_count_run(cpu->current, end_ns - cpu->switched_ns);
}

void tl_linux_finish(TlLinux *self)
{
    int64_t end_ns = tl_builder_get_range(self->builder).end_ns;
    for (uint32_t number = 0; number < TL_MAX_CPUS; number++)
        finish_cpu(self, number, end_ns);
    tl_linux_judge_futexes(self, end_ns);
    tl_linux_finish_threads(self, end_ns);
    tl_linux_finish_cpus(self);
    tl_linux_clear_futexes(self);
    g_hash_table_unref(self->numbered_calls);
    g_free(self);
}

void tl_linux_note_target(TlLinux *self, uint64_t tid, uint64_t cpu)
{
    if (cpu >= TL_MAX_CPUS)
        return;
    self->is_target[cpu] = true;
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread != NULL && tl_linux_find_cpu(self, cpu) == NULL) {
        thread->is_sent_away = true;
        thread->target = cpu;
    }
}

void tl_linux_note_origin(TlLinux *self, uint64_t tid, uint64_t cpu)
{
    const TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread != NULL && (thread->cpu != NULL || thread->is_sent_away) && tl_linux_find_cpu(self, cpu) == NULL)
        tl_linux_note_target(self, tid, cpu);
}

/* Switches */

static bool is_on_cpu(const TlLinuxThread *thread)
{
    return tl_state_is_busy(thread->state) || thread->state == TL_STATE_INTERRUPTED;
}

static bool is_current_elsewhere(const TlLinux *self, const TlLinuxThread *thread)
{
    return thread->cpu != NULL && thread->cpu != self->cpu && thread->cpu->current == thread;
}

/* A thread can only leave a CPU that it was switched to, unless it was there before the trace. */
static void check_switch(TlLinux *self, const TlLinuxThread *previous)
{
    TlLinuxCpu *cpu = self->cpu;
    if (cpu->has_switched ? cpu->current == previous : previous == NULL || previous->cpu == NULL)
        return;
    mark_lost_switch(self, cpu, self->event->time_ns);
    if (cpu->current != NULL && is_on_cpu(cpu->current) && !is_current_elsewhere(self, cpu->current))
        tl_linux_set_state(self, cpu->current, TL_STATE_UNKNOWN);
}

/* A thread sleeps uninterruptibly in the middle of its work: for a page, a disk or a lock of the kernel’s. The
 * exception is a kernel thread that knows no other way to rest. */
static TlEntityId find_stall(TlLinux *self, const TlLinuxThread *thread)
{
    if (thread->is_kernel_thread && !thread->has_slept_interruptibly)
        return TL_NO_ENTITY;
    if (self->kernel == TL_NO_ENTITY) {
        self->kernel = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, _("the kernel (uninterruptible)"));
        tl_builder_add_flags(self->builder, self->kernel, TL_ENTITY_IS_STALL);
    }
    return self->kernel;
}

static void fall_asleep(TlLinux *self, TlLinuxThread *thread, bool is_interruptible)
{
    TlEntityId awaited = is_interruptible ? tl_linux_sleep_on_futex(self, thread) : find_stall(self, thread);
    tl_linux_draw_call(self, thread);
    thread->has_slept_interruptibly |= is_interruptible;
    thread->may_wait_for_lock = is_interruptible && (!thread->is_in_call || thread->call == TL_LINUX_CALL_MAY_BE_FUTEX);
    tl_builder_set_awaited(self->builder, thread->task, awaited);
    tl_linux_set_state(self, thread, TL_STATE_BLOCKED);
}

static void leave_cpu(TlLinux *self, TlLinuxThread *thread, TlLinuxDeparture departure)
{
    if (departure == TL_LINUX_PREEMPTED) {
        tl_linux_set_state(self, thread, TL_STATE_READY);
    } else if (departure == TL_LINUX_STOPPED) {
        tl_linux_set_state(self, thread, TL_STATE_WAITING);
    } else if (departure == TL_LINUX_DEAD || (departure == TL_LINUX_DEAD_OR_IDLE && thread->has_exited)) {
        tl_linux_set_state(self, thread, TL_STATE_NONE);
        if (thread->has_exited) /* or its last call would be drawn until it is released */
            tl_linux_abandon_regions(self, thread, self->event->time_ns);
    } else {
        fall_asleep(self, thread, departure != TL_LINUX_SLEEPS_UNINTERRUPTIBLY);
    }
}

static void switch_out(TlLinux *self, TlLinuxThread *thread, TlLinuxParty party, TlLinuxDeparture departure)
{
    TlLinuxCpu *cpu = self->cpu;
    int64_t time_ns = self->event->time_ns;
    int64_t since_ns = cpu->current == thread ? cpu->switched_ns : time_ns;
    if (party.name != NULL)
        tl_linux_set_name(self, thread, party.name);
    /* No event tells of a change of priority, so it shows only now. */
    tl_linux_set_priority(self, thread, thread->priority_call_ns >= since_ns ? thread->priority_call_ns : time_ns,
                          party.priority);
    tl_linux_count_run(thread, time_ns - since_ns);
    if (!cpu->has_switched)
        tl_builder_add_flags(self->builder, thread->task, TL_ENTITY_RAN_FIRST);
    if (cpu->has_early_futex)
        tl_linux_begin_futex_call(self, thread, &cpu->early_futex);
    else if (cpu->current != thread) /* it ran unseen, so its last call may be long over */
        tl_linux_abandon_futex_call(thread);

    /* Within one tick of the clock, the switch to its next CPU may be reported first. */
    if (is_current_elsewhere(self, thread) && thread->cpu->switched_ns == time_ns)
        return;
    thread->cpu = cpu;
    leave_cpu(self, thread, departure);
}

/* sched_waking can come while the thread is still on its way to sleep. If nothing else woke it, that did. */
static void finish_early_wake(TlLinux *self, TlLinuxThread *thread)
{
    if (thread->state == TL_STATE_BLOCKED && self->lossy_until_ns < thread->state_ns &&
        thread->state_ns < self->event->time_ns)
        tl_builder_set_task_state(self->builder, thread->task, thread->state_ns + 1, TL_STATE_READY);
    thread->was_woken_on_cpu = false;
}

void tl_linux_switch(TlLinux *self, TlLinuxParty previous, TlLinuxDeparture departure, TlLinuxParty next)
{
    TlLinuxCpu *cpu = self->cpu;
    TlLinuxThread *leaving = tl_linux_get_thread(self, previous.tid);
    TlLinuxThread *coming = tl_linux_get_thread(self, next.tid);
    tl_linux_add_facts(self, TL_FACT_SCHEDULING | TL_FACT_PREEMPTIONS);
    tl_linux_close_interrupts(self);
    check_switch(self, leaving);
    if (leaving != NULL)
        switch_out(self, leaving, previous, departure);

    cpu->has_switched = true;
    cpu->lacks_switch = false;
    cpu->has_early_futex = false;
    cpu->switched_ns = self->event->time_ns;
    cpu->current = coming;
    if (coming != NULL)
        coming->cpu = cpu;
    if (coming != NULL && G_UNLIKELY(coming->was_woken_on_cpu))
        finish_early_wake(self, coming);
    if (next.name != NULL)
        tl_linux_set_name(self, coming, next.name);
    tl_linux_set_priority(self, coming, cpu->switched_ns, next.priority);
    tl_linux_resume(self);
    self->event->task = tl_linux_get_task(leaving);
    tl_linux_classify_event(self, TL_EVENT_SWITCH, tl_linux_get_task(coming));
}

bool tl_linux_has_switched(const TlLinux *self)
{
    return self->facts & TL_FACT_SCHEDULING;
}

/* Wake-ups */

/* The thread in which the event happens, or NULL in an interrupt. */
static TlLinuxThread *get_actor(const TlLinux *self)
{
    return self->event->task == tl_linux_get_task(self->cpu->current) ? self->cpu->current : NULL;
}

static bool may_share_locks(const TlLinuxThread *a, const TlLinuxThread *b)
{
    return !a->is_kernel_thread && !b->is_kernel_thread &&
           (a->process == NULL || b->process == NULL || a->process == b->process);
}

/* One wake-up can be three events: sched_waking, a migration, and sched_wakeup, which may happen on the target’s CPU.
 * Only the first that makes the thread ready is a WAKE, since that one runs in the waker. */
static void make_ready(TlLinux *self, TlLinuxThread *thread, bool is_wake)
{
    TlLinuxThread *waker = get_actor(self);
    bool may_be_holder =
        waker != NULL ? may_share_locks(waker, thread) : !self->cpu->has_switched && self->event->task == TL_NO_ENTITY;
    /* Of a wait from before the recording, only the call that ends it can say more. */
    bool may_wait = thread->may_wait_for_lock || (thread->cpu == NULL && (waker == NULL || !waker->is_in_call));
    if (is_wake && may_be_holder && may_wait && !(self->facts & TL_FACT_LOCKS))
        tl_builder_add_clue(self->builder, thread->task, (TlClue){ self->event->time_ns, TL_CLUE_HANDOVER });
    thread->may_wait_for_lock = false;
    if (!is_on_cpu(thread))
        tl_linux_set_state(self, thread, TL_STATE_READY);
    tl_linux_classify_event(self, is_wake ? TL_EVENT_WAKE : TL_EVENT_OTHER, thread->task);
}

void tl_linux_wake(TlLinux *self, uint64_t tid, int32_t priority, bool is_new)
{
    TlLinuxThread *thread = tl_linux_get_thread_as(self, tid, is_new);
    tl_linux_add_facts(self, is_new ? 0 : TL_FACT_WAKE_UPS);
    if (thread == NULL)
        return;
    tl_linux_note_futex_wake(self, get_actor(self), thread);
    thread->was_woken_on_cpu = is_on_cpu(thread) && thread->cpu != self->cpu;
    make_ready(self, thread, !is_on_cpu(thread) && thread->state != TL_STATE_READY);
    tl_linux_set_priority(self, thread, self->event->time_ns, priority);
}

void tl_linux_migrate(TlLinux *self, uint64_t tid)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread != NULL)
        make_ready(self, thread, tl_state_is_wait(thread->state));
}

void tl_linux_inherit(TlLinux *self, uint64_t tid, int32_t priority)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    tl_linux_classify_event(self, TL_EVENT_PRIORITY, tl_linux_get_task(thread));
    self->event->value = priority;
    if (thread == NULL)
        return;
    /* The event that ends an inheritance may repeat the inherited priority. */
    thread->is_boosted = priority < thread->priority;
    thread->priority = priority;
    thread->is_priority_told = false;
    tl_linux_note_futex_boost(get_actor(self), thread);
}

/* Threads’ lives */

void tl_linux_clone(TlLinux *self, uint64_t parent_tid, uint64_t child_tid, bool is_thread)
{
    const TlLinuxThread *parent = tl_linux_get_thread(self, parent_tid);
    TlLinuxThread *child = tl_linux_get_thread_as(self, child_tid, true);
    if (child == NULL)
        return;
    uint64_t pid = !is_thread ? child_tid : parent != NULL && parent->process != NULL ? parent->process->pid : 0;
    child->process = NULL;
    tl_linux_set_process(self, child_tid, pid);
    self->event->object = child->task;
}

void tl_linux_fork(TlLinux *self, uint64_t parent_tid, uint64_t child_tid, const char *child_name)
{
    const TlLinuxThread *parent = tl_linux_get_thread(self, parent_tid);
    TlLinuxThread *child = tl_linux_get_thread_as(self, child_tid, true);
    if (child == NULL)
        return;
    TlLinuxProcess *namesake = tl_id_table_find(self->processes, child_tid);
    if (namesake != NULL)
        namesake->space = ++self->n_spaces;
    tl_linux_set_name(self, child, child_name);
    child->has_exited = child->may_wait_for_lock = false;
    child->is_kernel_thread = parent_tid == KTHREADD_TID && !parent->is_in_call;
    tl_linux_set_state(self, child, TL_STATE_BLOCKED);
    if (parent != NULL && parent->is_in_call)
        tl_linux_open_call(self, child, parent->region, parent->call, false);
    tl_linux_classify_event(self, TL_EVENT_TASK_CREATE, child->task);
}

/* A thread other than the first goes on under the process’s id. */
static void take_over(TlLinux *self, TlLinuxThread *old, TlLinuxThread *thread)
{
    int64_t time_ns = self->event->time_ns;
    tl_linux_close_call(self, thread, time_ns, false);
    if (old->is_in_call)
        tl_linux_open_call(self, thread, old->region, old->call, false);
    tl_linux_abandon_regions(self, old, time_ns);
    tl_linux_set_state(self, old, TL_STATE_NONE);
    thread->has_exited = false;
    thread->cpu = self->cpu;
    self->cpu->current = thread;
    tl_linux_resume(self);
}

void tl_linux_exec(TlLinux *self, uint64_t old_tid, uint64_t tid)
{
    TlLinuxProcess *process = tl_id_table_find(self->processes, tid);
    if (process != NULL) {
        process->space = ++self->n_spaces;
        process->library = (TlLinuxLibrary){ 0 };
    }
    if (old_tid != tid && old_tid != 0 && tid != 0) {
        TlLinuxThread *old = tl_linux_get_thread(self, old_tid);
        take_over(self, old, tl_linux_get_thread(self, tid));
    }
}

void tl_linux_exit(TlLinux *self, uint64_t tid)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread == NULL)
        return;
    thread->has_exited = true;
    tl_linux_classify_event(self, TL_EVENT_TASK_END, thread->task);
}

void tl_linux_release(TlLinux *self, uint64_t tid)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread == NULL)
        return;
    thread->has_exited = false;
    tl_linux_set_state(self, thread, TL_STATE_NONE);
    tl_linux_abandon_regions(self, thread, self->event->time_ns);
    self->event->object = thread->task;
}

void tl_linux_list_thread(TlLinux *self, uint64_t tid, const char *name, TlState state, bool is_kernel_thread)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread == NULL)
        return;
    if (!thread->has_name)
        tl_linux_set_name(self, thread, name);
    if (thread->state == TL_STATE_NONE)
        tl_linux_set_state(self, thread, state);
    thread->is_kernel_thread = is_kernel_thread;
    self->event->object = thread->task;
}
