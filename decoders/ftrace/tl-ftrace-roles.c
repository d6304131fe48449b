#include "tl-ftrace-roles.h"

enum {
    MAX_RT_PRIO = 100,
    THREAD_FLAG = 0x10000, /* CLONE_THREAD */
    MAX_NAME_SIZE = 63,
};

typedef struct {
    char text[MAX_NAME_SIZE + 1];
} Name;

static inline const char *read_name(const TlFtraceRecord *record, TlFtraceKey key, Name *name)
{
    TlSlice text = tl_ftrace_get_text(record, key);
    *(char *)mempcpy(name->text, text.data, MIN(text.size, MAX_NAME_SIZE)) = '\0';
    return name->text;
}

/* NULL if the thread is known to have that name already. */
static inline const char *read_new_name(TlFtraceInterpreter *self, const TlFtraceRecord *record, uint64_t tid,
                                        TlFtraceKey key, Name *name)
{
    TlFtraceKnownName *known = &self->known_names[tid % G_N_ELEMENTS(self->known_names)];
    TlFtraceKnownName given = { tid, tl_ftrace_get(record, key) };
    if (G_LIKELY(given.hash != 0 && given.hash == known->hash && tid == known->tid))
        return NULL;
    *known = given;
    return read_name(record, key, name);
}

/* Scheduling */

static inline int32_t read_priority(const TlFtraceRecord *record, TlFtraceKey key)
{
    int64_t priority = (int64_t)tl_ftrace_get(record, key);
    return tl_ftrace_has(record, key) ? (int32_t)CLAMP(priority, INT16_MIN, INT16_MAX) - MAX_RT_PRIO
                                      : TL_LINUX_NO_PRIORITY;
}

static bool has_any(TlSlice letters, const char *wanted)
{
    for (; *wanted != '\0'; wanted++)
        if (memchr(letters.data, *wanted, letters.size) != NULL)
            return true;
    return false;
}

/* "D|N" is a kernel worker's rest before Linux 4.14, and "I" since. trace-cmd prints "W" for that. */
static TlLinuxDeparture decode_state(TlSlice letters)
{
    if (letters.size > 0 && (letters.data[0] == 'R' || letters.data[0] == 'S'))
        return letters.data[0] == 'R' ? TL_LINUX_PREEMPTED : TL_LINUX_SLEEPS;
    if (has_any(letters, "D") && !has_any(letters, "N"))
        return TL_LINUX_SLEEPS_UNINTERRUPTIBLY;
    if (has_any(letters, "SDIW"))
        return TL_LINUX_SLEEPS;
    return has_any(letters, "XZx") ? TL_LINUX_DEAD : TL_LINUX_STOPPED;
}

/* Switches are most of a trace, so the names are not logged again with each. The thread that leaves is its task. */
static const TlField switch_fields[] = {
    { "next", TL_FIELD_ENTITY },
    { "next_prio", TL_FIELD_SIGNED },
    { "prev_state", TL_FIELD_TEXT },
};

G_GNUC_NO_INLINE static TlLinuxDeparture add_switch_kind(TlFtraceInterpreter *self, TlSlice state, uint64_t letters)
{
    if (state.size > sizeof letters || self->n_switch_kinds == G_N_ELEMENTS(self->switch_kinds)) {
        self->event.text = state.data;
        self->event.text_size = state.size;
        return decode_state(state);
    }
    g_autofree char *text = g_utf8_make_valid(state.data, (gssize)state.size);
    const TlField fields[] = { switch_fields[0], switch_fields[1], { switch_fields[2].name, TL_FIELD_TEXT, text } };
    self->event.type = tl_builder_add_event_type(self->builder, "sched_switch", fields, G_N_ELEMENTS(fields));
    self->switch_kinds[self->n_switch_kinds++] = (TlFtraceSwitchKind){ letters, decode_state(state), self->event.type };
    return decode_state(state);
}

/* Gives the event its type. */
static inline TlLinuxDeparture read_state(TlFtraceInterpreter *self, TlSlice state)
{
    uint64_t letters = 0;
    for (size_t i = 0; i < state.size; i++)
        letters = letters << 8 | (uint8_t)state.data[i];
    for (size_t i = 0; i < self->n_switch_kinds && state.size <= sizeof letters; i++) {
        if (self->switch_kinds[i].letters == letters) {
            self->event.type = self->switch_kinds[i].type;
            return self->switch_kinds[i].departure;
        }
    }
    return add_switch_kind(self, state, letters);
}

static void apply_switch(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    Name names[2];
    TlLinuxParty previous = { tl_ftrace_get(record, TL_FTRACE_PREV_PID), NULL,
                              read_priority(record, TL_FTRACE_PREV_PRIO) };
    TlLinuxParty next = { tl_ftrace_get(record, TL_FTRACE_NEXT_PID), NULL, read_priority(record, TL_FTRACE_NEXT_PRIO) };
    previous.name = read_new_name(self, record, previous.tid, TL_FTRACE_PREV_COMM, names);
    next.name = read_new_name(self, record, next.tid, TL_FTRACE_NEXT_COMM, names + 1);
    tl_linux_switch(self->tracker, previous, read_state(self, tl_ftrace_get_text(record, TL_FTRACE_PREV_STATE)), next);
    self->latest_calls[record->cpu] = NULL;
    self->args[0] = self->event.object;
    self->args[1] = tl_ftrace_get(record, TL_FTRACE_NEXT_PRIO);
    self->event.value = (int64_t)self->args[1];
    self->event.n_args = 2;
}

/* Call it last, once the tracker knows the thread. */
static void name_subject(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_name_if_nameless(self->tracker, tl_ftrace_get(record, TL_FTRACE_PID),
                              read_name(record, TL_FTRACE_COMM, &(Name){ 0 }));
}

enum {
    WAKING, /* its target is only where the thread last ran */
    WAKEUP,
    WAKEUP_NEW,
};

static void apply_wake(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    uint64_t tid = tl_ftrace_get(record, TL_FTRACE_PID);
    int variant = record->type->role->variant;
    tl_linux_wake(self->tracker, tid, read_priority(record, TL_FTRACE_PRIO), variant == WAKEUP_NEW);
    if (tl_ftrace_has(record, TL_FTRACE_TARGET_CPU))
        (variant == WAKING ? tl_linux_note_origin : tl_linux_note_target)(self->tracker, tid,
                                                                          tl_ftrace_get(record, TL_FTRACE_TARGET_CPU));
    self->has_wakes = true;
    name_subject(self, record);
}

static void apply_migration(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    uint64_t tid = tl_ftrace_get(record, TL_FTRACE_PID);
    tl_linux_migrate(self->tracker, tid);
    if (tl_ftrace_has(record, TL_FTRACE_ORIG_CPU))
        tl_linux_note_origin(self->tracker, tid, tl_ftrace_get(record, TL_FTRACE_ORIG_CPU));
    if (tl_ftrace_has(record, TL_FTRACE_DEST_CPU))
        tl_linux_note_target(self->tracker, tid, tl_ftrace_get(record, TL_FTRACE_DEST_CPU));
    name_subject(self, record);
}

static void apply_priority(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_inherit(self->tracker, tl_ftrace_get(record, TL_FTRACE_PID), read_priority(record, TL_FTRACE_NEWPRIO));
    name_subject(self, record);
}

/* Threads' lives */

static void apply_clone(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_clone(self->tracker, record->tid, tl_ftrace_get(record, TL_FTRACE_PID),
                   tl_ftrace_get(record, TL_FTRACE_CLONE_FLAGS) & THREAD_FLAG);
}

static void apply_fork(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    Name name;
    uint64_t parent = tl_ftrace_get(record, TL_FTRACE_PARENT_PID), child = tl_ftrace_get(record, TL_FTRACE_CHILD_PID);
    tl_linux_fork(self->tracker, parent, child, read_new_name(self, record, child, TL_FTRACE_CHILD_COMM, &name));
    tl_linux_rename(self->tracker, parent, read_new_name(self, record, parent, TL_FTRACE_PARENT_COMM, &name));
}

/* Some later kernels do not say which thread, and it is then taken to be the event's own. */
static void apply_rename(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    uint64_t tid = tl_ftrace_has(record, TL_FTRACE_PID) ? tl_ftrace_get(record, TL_FTRACE_PID) : record->tid;
    tl_linux_rename(self->tracker, tid, read_new_name(self, record, tid, TL_FTRACE_NEWCOMM, &(Name){ 0 }));
}

static void apply_exec(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_exec(self->tracker, tl_ftrace_get(record, TL_FTRACE_OLD_PID), tl_ftrace_get(record, TL_FTRACE_PID));
}

static void apply_exit(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_exit(self->tracker, tl_ftrace_get(record, TL_FTRACE_PID));
    name_subject(self, record);
}

static void apply_free(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_release(self->tracker, tl_ftrace_get(record, TL_FTRACE_PID));
    name_subject(self, record);
}

/* System calls. A role's variant tells its event from those of the other family. */

enum {
    NAMED_ENTRY = 1,
    NUMBERED_ENTRY = -1,
    NAMED_EXIT = 2,
    NUMBERED_EXIT = -2,
};

/* With both families on, each entry and each exit comes twice in a row. */
static bool is_repeated(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    const TlFtraceRole *role = record->type->role, **latest = &self->latest_calls[record->cpu];
    bool repeats = *latest != NULL && (*latest)->variant == -role->variant;
    *latest = repeats ? NULL : role;
    return repeats;
}

/* trace-cmd prints it as in "FUTEX_WAIT|FUTEX_PRIVATE_FLAG". */
static uint32_t read_futex_operation(const TlFtraceRecord *record)
{
    static const char *const commands[] = { "WAIT",           "WAKE",        "FD",          "REQUEUE",
                                            "CMP_REQUEUE",    "WAKE_OP",     "LOCK_PI",     "UNLOCK_PI",
                                            "TRYLOCK_PI",     "WAIT_BITSET", "WAKE_BITSET", "WAIT_REQUEUE_PI",
                                            "CMP_REQUEUE_PI", "LOCK_PI2" };
    TlSlice text = tl_ftrace_get_text(record, TL_FTRACE_OP);
    if (!tl_slice_skip(&text, "FUTEX_"))
        return tl_ftrace_get(record, TL_FTRACE_OP);
    const char *bar = memchr(text.data, '|', text.size);
    TlSlice command = tl_slice_take(&text, bar != NULL ? (size_t)(bar - text.data) : text.size);
    uint32_t operation = 0;
    while (operation < G_N_ELEMENTS(commands) && !tl_slice_is(command, commands[operation]))
        operation++;
    operation |= tl_slice_skip(&text, "|FUTEX_PRIVATE_FLAG") ? 128 : 0;
    return operation | (tl_slice_skip(&text, "|FUTEX_CLOCK_REALTIME") ? 256 : 0);
}

static void apply_named_call(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    TlFtraceType *type = record->type;
    if (type->region == TL_NO_ENTITY) {
        const char *name = type->stem != NULL ? type->stem : "futex";
        type->region = tl_builder_get_region(self->builder, name);
        type->call = tl_linux_classify_call(name);
    }
    bool is_first = !is_repeated(self, record);
    if (is_first)
        tl_linux_enter_call(self->tracker, type->region, type->call);
    bool is_futex = type->call == TL_LINUX_CALL_MAY_BE_FUTEX && tl_ftrace_has(record, TL_FTRACE_OP);
    if (is_futex && (is_first || !tl_linux_knows_machine(self->tracker)))
        tl_linux_enter_futex(self->tracker,
                             &(TlLinuxFutex){ tl_ftrace_get(record, TL_FTRACE_UADDR), read_futex_operation(record),
                                              tl_ftrace_get(record, TL_FTRACE_VAL),
                                              tl_ftrace_get(record, TL_FTRACE_UTIME) != 0 });
}

static void apply_numbered_call(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    if (is_repeated(self, record))
        return;
    self->has_unnamed_calls = !tl_linux_knows_machine(self->tracker);
    if (tl_linux_enter_numbered_call(self->tracker, (int64_t)tl_ftrace_get(record, TL_FTRACE_ID)))
        tl_linux_enter_futex(self->tracker, &(TlLinuxFutex){ tl_ftrace_get(record, TL_FTRACE_ARG0),
                                                             tl_ftrace_get(record, TL_FTRACE_ARG1),
                                                             tl_ftrace_get(record, TL_FTRACE_ARG2),
                                                             tl_ftrace_get(record, TL_FTRACE_ARG3) != 0 });
}

/* An error may be written as an unsigned number of the kernel's width, and no result of futex() needs more. */
static void apply_return(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    if (is_repeated(self, record))
        return;
    tl_linux_leave_call(self->tracker);
    tl_linux_leave_futex(self->tracker, (int32_t)tl_ftrace_get(record, TL_FTRACE_RET));
}

/* Interrupts. A role's variant is the key of their number. */

static TlLinuxLevel get_level(const TlFtraceRecord *record)
{
    return record->type->role->variant == TL_FTRACE_VEC ? TL_LINUX_SOFT : TL_LINUX_HARD;
}

static void apply_interrupt_entry(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    Name name;
    const TlFtraceType *type = record->type;
    const char *handler = type->stem != NULL ? type->stem : read_name(record, TL_FTRACE_NAME, &name);
    self->has_timer = self->has_timer || strstr(handler, "timer") != NULL;
    tl_linux_enter_interrupt(self->tracker, get_level(record), tl_ftrace_get(record, type->role->variant), handler);
}

static void apply_interrupt_exit(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_leave_interrupt(self->tracker, get_level(record), tl_ftrace_get(record, record->type->role->variant));
}

static void apply_raise(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_linux_raise(self->tracker, tl_ftrace_get(record, TL_FTRACE_VEC));
}

static const TlField marker_fields[] = { { "", TL_FIELD_TEXT } };

static void apply_marker(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    tl_ftrace_markers_apply(self->markers, &self->event, record->tid, tl_ftrace_get_text(record, TL_FTRACE_BUF));
}

#define NEEDS TL_FTRACE_NEEDS
#define INTERRUPT(key) NEEDS(key), TL_FTRACE_##key

const TlFtraceRole tl_ftrace_roles[] = {
    { "sched_switch", apply_switch, NEEDS(PREV_PID) | NEEDS(PREV_STATE) | NEEDS(NEXT_PID), 0, false, switch_fields,
      G_N_ELEMENTS(switch_fields) },
    { "sched_waking", apply_wake, NEEDS(PID), WAKING },
    { "sched_wakeup", apply_wake, NEEDS(PID), WAKEUP },
    { "sched_wakeup_new", apply_wake, NEEDS(PID), WAKEUP_NEW },
    { "sched_migrate_task", apply_migration, NEEDS(PID) },
    { "sched_pi_setprio", apply_priority, NEEDS(PID) | NEEDS(NEWPRIO) },
    { "task_newtask", apply_clone, NEEDS(PID) | NEEDS(CLONE_FLAGS) },
    { "task_rename", apply_rename, NEEDS(NEWCOMM) },
    { "sched_process_fork", apply_fork, NEEDS(CHILD_PID) },
    { "sched_process_exec", apply_exec, NEEDS(PID) },
    { "sched_process_exit", apply_exit, NEEDS(PID) },
    { "sched_process_free", apply_free, NEEDS(PID) },

    { "sys_enter", apply_numbered_call, NEEDS(ID), NUMBERED_ENTRY },
    { "sys_exit", apply_return, 0, NUMBERED_EXIT },
    { "sys_enter_futex", apply_named_call, NEEDS(UADDR) | NEEDS(OP), NAMED_ENTRY },
    { "sys_enter_*", apply_named_call, 0, NAMED_ENTRY },
    { "sys_exit_*", apply_return, 0, NAMED_EXIT },

    { "irq_handler_entry", apply_interrupt_entry, INTERRUPT(IRQ) },
    { "irq_handler_exit", apply_interrupt_exit, INTERRUPT(IRQ) },
    { "softirq_raise", apply_raise, INTERRUPT(VEC) },
    { "softirq_entry", apply_interrupt_entry, INTERRUPT(VEC) },
    { "softirq_exit", apply_interrupt_exit, INTERRUPT(VEC) },
    { "*_entry", apply_interrupt_entry, INTERRUPT(VECTOR) }, /* x86's own, such as local_timer_entry */
    { "*_exit", apply_interrupt_exit, INTERRUPT(VECTOR) },

    { "print", apply_marker, NEEDS(BUF), 0, true, marker_fields, G_N_ELEMENTS(marker_fields) },
    { NULL },
};
