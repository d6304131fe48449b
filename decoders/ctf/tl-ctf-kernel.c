#include "tl-ctf-kernel.h"

/* prev_state. Linux has renumbered it twice, and lttng-modules has two codings of the numbers from 4.14 on. */
enum {
    STATE_BITS = 1023, /* those above mark preemption */
    INTERRUPTIBLE_BIT = 1,
    UNINTERRUPTIBLE_BIT = 2,
    NO_LOAD_BIT = 1024,       /* from 4.2 on: with the one above, a kernel worker’s rest */
    DEAD_OR_ZOMBIE_BITS = 48, /* from 4.14 on */
    DEAD_OR_IDLE_WORKER = 128,
    PREEMPTED = 256,
    OLD_DEAD_BIT = 64,
    OLDEST_PREEMPTED = 512, /* before 3.9 */
};

enum {
    STATUS_WAIT_CPU = 2, /* of the state dump */
    STATUS_WAIT = 5,
    TYPE_KERNEL_THREAD = 1,
};

enum {
    MAX_RT_PRIO = 100, /* LTTng takes this off the kernel’s own number */
    LOWEST_PRIORITY = 39,
    N_FUTEX_ARGS = 4,
};

/* Scheduling */

/* perf, and the wake-ups of older LTTng versions, give the kernel’s own number. */
static int32_t read_priority(const TlCtfRecord *record, TlCtfKey key)
{
    TlCtfType *type = record->type;
    if (!tl_ctf_has(record, key))
        return TL_LINUX_NO_PRIORITY;
    int64_t priority = CLAMP((int64_t)tl_ctf_get(record, key), INT16_MIN, INT16_MAX);
    type->has_raw_priorities |= type->trace->tracer == TL_CTF_PERF || priority > LOWEST_PRIORITY;
    if (type->has_raw_priorities)
        return (int32_t)priority - MAX_RT_PRIO;
    /* Old LTTng may or may not have subtracted MAX_RT_PRIO, so a small number is ambiguous until a large one has
     * been seen. The thread's next switch gives its priority anyway. */
    bool may_be_raw = key == TL_CTF_PRIO && priority >= 0 && type->trace->tracer_version != 0 &&
                      type->trace->tracer_version < TL_CTF_VERSION(2, 8);
    return may_be_raw ? TL_LINUX_NO_PRIORITY : (int32_t)priority;
}

static TlLinuxDeparture decode_prev_state(uint64_t prev_state, unsigned version)
{
    unsigned bits = prev_state & STATE_BITS;
    if (bits == 0)
        return TL_LINUX_PREEMPTED;
    if (bits & INTERRUPTIBLE_BIT)
        return TL_LINUX_SLEEPS;
    if (bits & UNINTERRUPTIBLE_BIT) {
        bool rests = prev_state & NO_LOAD_BIT && (version == 0 || version >= TL_CTF_VERSION(4, 2));
        return rests ? TL_LINUX_SLEEPS : TL_LINUX_SLEEPS_UNINTERRUPTIBLY;
    }
    if (version < TL_CTF_VERSION(4, 14)) {
        if (bits == OLDEST_PREEMPTED && version != 0 && version < TL_CTF_VERSION(3, 9))
            return TL_LINUX_PREEMPTED;
        return bits & OLD_DEAD_BIT ? TL_LINUX_DEAD : TL_LINUX_STOPPED;
    }
    if (bits == PREEMPTED)
        return TL_LINUX_PREEMPTED;
    if (bits == DEAD_OR_IDLE_WORKER)
        return TL_LINUX_DEAD_OR_IDLE;
    return bits & DEAD_OR_ZOMBIE_BITS ? TL_LINUX_DEAD : TL_LINUX_STOPPED;
}

static TlLinuxParty read_party(const TlCtfRecord *record, TlCtfKey tid, TlCtfKey name, TlCtfKey priority)
{
    return (TlLinuxParty){ tl_ctf_get(record, tid), tl_ctf_get_text(record, name), read_priority(record, priority) };
}

static void apply_switch(void *tracker, TlCtfRecord *record)
{
    tl_linux_switch(tracker, read_party(record, TL_CTF_PREV_TID, TL_CTF_PREV_COMM, TL_CTF_PREV_PRIO),
                    decode_prev_state(tl_ctf_get(record, TL_CTF_PREV_STATE), record->type->trace->linux_version),
                    read_party(record, TL_CTF_NEXT_TID, TL_CTF_NEXT_COMM, TL_CTF_NEXT_PRIO));
}

/* The event's target CPU is ignored: it is only where the thread last ran. */
static void apply_waking(void *tracker, TlCtfRecord *record)
{
    tl_linux_wake(tracker, tl_ctf_get(record, TL_CTF_TID), read_priority(record, TL_CTF_PRIO),
                  record->type->role->variant);
}

/* The variant is whether the thread is new. */
static void apply_wakeup(void *tracker, TlCtfRecord *record)
{
    apply_waking(tracker, record);
    if (tl_ctf_has(record, TL_CTF_TARGET_CPU))
        tl_linux_note_target(tracker, tl_ctf_get(record, TL_CTF_TID), tl_ctf_get(record, TL_CTF_TARGET_CPU));
}

static void apply_migration(void *tracker, TlCtfRecord *record)
{
    tl_linux_migrate(tracker, tl_ctf_get(record, TL_CTF_TID));
    if (tl_ctf_has(record, TL_CTF_DEST_CPU))
        tl_linux_note_target(tracker, tl_ctf_get(record, TL_CTF_TID), tl_ctf_get(record, TL_CTF_DEST_CPU));
}

static void apply_priority(void *tracker, TlCtfRecord *record)
{
    tl_linux_inherit(tracker, tl_ctf_get(record, TL_CTF_TID), read_priority(record, TL_CTF_NEWPRIO));
}

/* Threads’ lives */

static void apply_fork(void *tracker, TlCtfRecord *record)
{
    uint64_t parent = tl_ctf_get(record, TL_CTF_PARENT_TID);
    uint64_t child = tl_ctf_get(record, TL_CTF_CHILD_TID);
    tl_linux_fork(tracker, parent, child, tl_ctf_get_text(record, TL_CTF_CHILD_COMM));
    tl_linux_set_process(tracker, parent, tl_ctf_get(record, TL_CTF_PARENT_PID));
    tl_linux_set_process(tracker, child, tl_ctf_get(record, TL_CTF_CHILD_PID));
}

/* LTTng 2.1 says "pid" for the thread here. */
static void apply_exec(void *tracker, TlCtfRecord *record)
{
    bool says_tid = tl_ctf_has(record, TL_CTF_OLD_TID);
    tl_linux_exec(tracker, tl_ctf_get(record, says_tid ? TL_CTF_OLD_TID : TL_CTF_OLD_PID),
                  tl_ctf_get(record, says_tid ? TL_CTF_TID : TL_CTF_PID));
}

static void apply_exit(void *tracker, TlCtfRecord *record)
{
    tl_linux_exit(tracker, tl_ctf_get(record, TL_CTF_TID));
}

static void apply_free(void *tracker, TlCtfRecord *record)
{
    tl_linux_release(tracker, tl_ctf_get(record, TL_CTF_TID));
}

static void apply_state_dump(void *tracker, TlCtfRecord *record)
{
    uint64_t tid = tl_ctf_get(record, TL_CTF_TID);
    uint64_t status = tl_ctf_get(record, TL_CTF_STATUS);
    TlState state = status == STATUS_WAIT_CPU ? TL_STATE_READY
                    : status == STATUS_WAIT   ? TL_STATE_WAITING
                                              : TL_STATE_UNKNOWN;
    tl_linux_list_thread(tracker, tid, tl_ctf_get_text(record, TL_CTF_NAME), state,
                         tl_ctf_get(record, TL_CTF_TYPE) == TYPE_KERNEL_THREAD);
    tl_linux_set_process(tracker, tid, tl_ctf_get(record, TL_CTF_PID));
}

/* System calls */

static void apply_futex(void *tracker, TlCtfRecord *record)
{
    if (tl_ctf_has(record, TL_CTF_UADDR) && tl_ctf_has(record, TL_CTF_OP) && tl_ctf_has(record, TL_CTF_VAL))
        tl_linux_enter_futex(tracker,
                             &(TlLinuxFutex){ tl_ctf_get(record, TL_CTF_UADDR), tl_ctf_get(record, TL_CTF_OP),
                                              tl_ctf_get(record, TL_CTF_VAL), tl_ctf_get(record, TL_CTF_UTIME) != 0 });
}

/* An array arrives as text, such as "[0x4d6440, 128, 2, 0, 0, 0]". */
static void read_futex_from_array(TlLinux *tracker, const char *text)
{
    uint64_t args[N_FUTEX_ARGS];
    for (size_t i = 0; i < N_FUTEX_ARGS; i++) {
        if (text == NULL || text[0] != (i == 0 ? '[' : ','))
            return;
        args[i] = g_ascii_strtoull(text + 1, (char **)&text, 0);
    }
    tl_linux_enter_futex(tracker, &(TlLinuxFutex){ args[0], args[1], args[2], args[3] != 0 });
}

static void apply_named_call(void *tracker, TlCtfRecord *record)
{
    TlCtfType *type = record->type;
    if (type->region == TL_NO_ENTITY) {
        type->region = tl_builder_get_region(record->builder, type->stem);
        type->call = tl_linux_classify_call(type->stem);
    }
    tl_linux_enter_call(tracker, type->region, type->call);
    if (type->call == TL_LINUX_CALL_MAY_BE_FUTEX)
        apply_futex(tracker, record);
}

/* perf records only the number. */
static void apply_numbered_call(void *tracker, TlCtfRecord *record)
{
    if (!tl_ctf_has(record, TL_CTF_ID))
        tl_linux_enter_call(tracker, tl_builder_get_region(record->builder, "syscall"), TL_LINUX_CALL_MAY_BE_FUTEX);
    else if (tl_linux_enter_numbered_call(tracker, (int64_t)tl_ctf_get(record, TL_CTF_ID)))
        read_futex_from_array(tracker, tl_ctf_get_text(record, TL_CTF_ARGS));
}

/* An error may be written as an unsigned number of the kernel’s width, and no result of futex() needs more. */
static void apply_futex_return(void *tracker, TlCtfRecord *record)
{
    tl_linux_leave_futex(tracker, (int32_t)tl_ctf_get(record, TL_CTF_RET));
}

static void apply_return(void *tracker, TlCtfRecord *record)
{
    tl_linux_leave_call(tracker);
    apply_futex_return(tracker, record);
}

/* Interrupts. A role’s variant is the key of their number. */

static TlLinuxLevel get_level(const TlCtfRecord *record)
{
    return record->type->role->variant == TL_CTF_VEC ? TL_LINUX_SOFT : TL_LINUX_HARD;
}

static void apply_interrupt_entry(void *tracker, TlCtfRecord *record)
{
    const TlCtfType *type = record->type;
    tl_linux_enter_interrupt(tracker, get_level(record), tl_ctf_get(record, type->role->variant),
                             type->stem[0] != '\0' ? type->stem : tl_ctf_get_text(record, TL_CTF_NAME));
}

static void apply_interrupt_exit(void *tracker, TlCtfRecord *record)
{
    tl_linux_leave_interrupt(tracker, get_level(record), tl_ctf_get(record, record->type->role->variant));
}

static void apply_raise(void *tracker, TlCtfRecord *record)
{
    tl_linux_raise(tracker, tl_ctf_get(record, TL_CTF_VEC));
}

#define INTERRUPT(key) TL_CTF_NEEDS(key), .variant = TL_CTF_##key

/* The events of all versions of both tracers. No name has different meanings in two of them. */
const TlCtfRole tl_ctf_kernel_roles[] = {
    { "sched_switch", apply_switch, TL_CTF_NEEDS(PREV_TID) | TL_CTF_NEEDS(PREV_STATE) | TL_CTF_NEEDS(NEXT_TID) },
    { "sched_waking", apply_waking, TL_CTF_NEEDS(TID) },
    { "sched_wakeup", apply_wakeup, TL_CTF_NEEDS(TID) },
    { "sched_wakeup_new", apply_wakeup, TL_CTF_NEEDS(TID), .variant = true },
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
    { "syscalls:sys_enter_futex", apply_futex },
    { "syscalls:sys_exit_futex", apply_futex_return },

    { "irq_handler_entry", apply_interrupt_entry, INTERRUPT(IRQ) },
    { "irq_handler_exit", apply_interrupt_exit, INTERRUPT(IRQ) },
    { "x86_irq_vectors_*_entry", apply_interrupt_entry, INTERRUPT(VECTOR) },
    { "x86_irq_vectors_*_exit", apply_interrupt_exit, INTERRUPT(VECTOR) },
    { "irq_vectors:*_entry", apply_interrupt_entry, INTERRUPT(VECTOR) },
    { "irq_vectors:*_exit", apply_interrupt_exit, INTERRUPT(VECTOR) },
    { "irq_softirq_raise", apply_raise, INTERRUPT(VEC) },
    { "irq_softirq_entry", apply_interrupt_entry, INTERRUPT(VEC) },
    { "irq_softirq_exit", apply_interrupt_exit, INTERRUPT(VEC) },
    { "softirq_raise", apply_raise, INTERRUPT(VEC) },
    { "softirq_entry", apply_interrupt_entry, INTERRUPT(VEC) },
    { "softirq_exit", apply_interrupt_exit, INTERRUPT(VEC) },
    { NULL },
};

void tl_ctf_kernel_apply(TlLinux *tracker, TlCtfRecord *record)
{
    tl_linux_begin(tracker, &record->event, record->cpu);
    if (tl_ctf_has(record, TL_CTF_CONTEXT_PID))
        tl_linux_set_process(tracker, tl_ctf_get(record, TL_CTF_CONTEXT_TID), tl_ctf_get(record, TL_CTF_CONTEXT_PID));
    if (record->type->role != NULL)
        record->type->role->apply(tracker, record);
}
