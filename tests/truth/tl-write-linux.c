/* An LTTng kernel trace of real-time threads. As with glibc, a mutex reaches the kernel only when it is contended, and
 * a queue is a condition variable. */
#include "tl-recording.h"

enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
    FUTEX_WAIT_BITSET_REALTIME = 393,
    CONTENDED = 2,
    MUTEXES = 0x4d6440,
    QUEUES = 0x4d8780,
    SPACING = 64,
    LAUNCHER = 99, /* the thread that starts the others */
    FIRST_TID = 100,
    NICE_0 = 20,
    LOCAL_TIMER_VECTOR = 236,
    FIRST_IRQ = 10,
    STATUS_WAIT_CPU = 2,
    STATUS_WAIT = 5,
    EVENTS_PER_PACKET = 32,
};

typedef enum {
    SWITCH,
    WAKING,
    WAKEUP_NEW,
    FORK,
    STATE_DUMP,
    IRQ_ENTRY,
    IRQ_EXIT,
    TIMER_ENTRY,
    TIMER_EXIT,
    FUTEX_ENTRY,
    FUTEX_EXIT,
    SLEEP_ENTRY,
    SLEEP_EXIT,
    N_TYPES,
} Type;

/* A record's words are the numbers. A field whose name ends in "comm" or "name" is the name of the next word's thread.
 */
static const struct {
    const char *name;
    TlSpoilers off_with;
    const char *fields[8];
} types[N_TYPES] = {
    [SWITCH] = { "sched_switch",
                 0,
                 { "prev_comm", "prev_tid", "prev_prio", "prev_state", "next_comm", "next_tid", "next_prio" } },
    [WAKING] = { "sched_waking", SPOIL_NO_READY, { "comm", "tid", "prio", "target_cpu" } },
    [WAKEUP_NEW] = { "sched_wakeup_new", SPOIL_NO_READY, { "comm", "tid", "prio", "target_cpu" } },
    [FORK] = { "sched_process_fork",
               0,
               { "parent_comm", "parent_tid", "parent_pid", "child_comm", "child_tid", "child_pid" } },
    [STATE_DUMP] = { "lttng_statedump_process_state", 0, { "name", "tid", "pid", "status" } },
    [IRQ_ENTRY] = { "irq_handler_entry", SPOIL_NO_INTERRUPTS, { "irq" } },
    [IRQ_EXIT] = { "irq_handler_exit", SPOIL_NO_INTERRUPTS, { "irq" } },
    [TIMER_ENTRY] = { "x86_irq_vectors_local_timer_entry", SPOIL_NO_INTERRUPTS, { "vector" } },
    [TIMER_EXIT] = { "x86_irq_vectors_local_timer_exit", SPOIL_NO_INTERRUPTS, { "vector" } },
    [FUTEX_ENTRY] = { "syscall_entry_futex", SPOIL_NO_CALLS, { "uaddr", "op", "val", "utime" } },
    [FUTEX_EXIT] = { "syscall_exit_futex", SPOIL_NO_CALLS, { "ret", "uaddr" } },
    [SLEEP_ENTRY] = { "syscall_entry_clock_nanosleep", SPOIL_NO_CALLS, { "which_clock", "flags" } },
    [SLEEP_EXIT] = { "syscall_exit_clock_nanosleep", SPOIL_NO_CALLS, { "ret" } },
};

static const char preamble[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := i64;\n"
    "trace { major = 1; minor = 8; byte_order = le; };\n"
    "env { domain = \"kernel\"; tracer_name = \"lttng-modules\"; kernel_release = \"6.1.0\"; };\n"
    "clock { name = monotonic; freq = 1000000000; };\n"
    "typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time;\n"
    "stream {\n"
    "  packet.context := struct { time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;\n"
    "                             u64 events_discarded; u64 cpu_id; };\n"
    "  event.header := struct { u64 id; time timestamp; };\n"
    "};\n";

#define ADD(self, step, type, ...) tl_recording_add(self, step, types[type].off_with, NULL, type, __VA_ARGS__)

static int get_tid(int task)
{
    return task == IDLE ? 0 : task == NOBODY ? LAUNCHER : FIRST_TID + task;
}

static int get_priority(const TlRecording *self, int task)
{
    return task >= 0 ? -1 - 10 * self->world.tasks[task].priority : NICE_0;
}

/* It takes some time, and catches no thread on a CPU. */
static void describe_state_dump(TlRecording *self, const TlStep *step)
{
    for (int i = 0; i < self->world.n_tasks; i++) {
        TlTrueState state = tl_actor_get_state(&self->world.tasks[i], step->time_ns);
        if (state != TRUE_RUNNING)
            ADD(self, step, STATE_DUMP, get_tid(i), LAUNCHER,
                state == TRUE_RESTING || state == TRUE_LOCKED ? STATUS_WAIT : STATUS_WAIT_CPU);
    }
}

static void describe_switch(TlRecording *self, const TlStep *step)
{
    int previous = step->running[step->cpu];
    if (previous == NOBODY && step->cpu > 0)
        previous = IDLE;
    if (previous != step->task)
        ADD(self, step, SWITCH, get_tid(previous), get_priority(self, previous),
            previous != IDLE && step->value != TRUE_PREEMPTED, get_tid(step->task), get_priority(self, step->task));
}

/* @n_woken is what the latest FUTEX_WAKE on this CPU returns. */
static void describe_call(TlRecording *self, const TlStep *step, int64_t *n_woken)
{
    TlStepKind call = step->kind == STEP_RETURN ? step->value : step->kind;
    bool wakes = call == STEP_GIVE || call == STEP_SEND;
    int64_t address =
        (call == STEP_GIVE || call == STEP_TAKE_BLOCK ? MUTEXES : QUEUES) + (int64_t)step->object * SPACING;
    if (step->kind == STEP_RETURN && call == STEP_SLEEP) {
        ADD(self, step, SLEEP_EXIT, 0);
    } else if (step->kind == STEP_RETURN) {
        ADD(self, step, FUTEX_EXIT, wakes ? *n_woken : 0, address);
    } else if (call == STEP_SLEEP || call == STEP_OVERRUN) {
        ADD(self, step, SLEEP_ENTRY, 1, 1);
    } else if (call == STEP_TAKE_BLOCK) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAIT_PRIVATE, CONTENDED, 0);
    } else if (call == STEP_RECEIVE_BLOCK) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAIT_BITSET_REALTIME, 0, 0);
    } else if (wakes && step->is_contended && !step->is_in_interrupt) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAKE_PRIVATE, 1, 0);
        *n_woken = step->value > 0;
    }
}

static void describe(TlRecording *self)
{
    int64_t n_woken[MOST_CPUS] = { 0 };
    for (guint i = 0; i < self->world.steps->len; i++) {
        const TlStep *step = &g_array_index(self->world.steps, TlStep, i);
        bool is_entry = step->kind == STEP_ENTER;
        if (step->kind == STEP_JOIN)
            describe_state_dump(self, step);
        else if (step->kind == STEP_CREATE)
            ADD(self, step, FORK, LAUNCHER, LAUNCHER, get_tid(step->task), LAUNCHER);
        else if (step->kind == STEP_READY)
            ADD(self, step, step->value == READY_CREATED ? WAKEUP_NEW : WAKING, get_tid(step->task),
                get_priority(self, step->task), MAX(self->world.tasks[step->task].cpu, 0));
        else if (step->kind == STEP_SWITCH)
            describe_switch(self, step);
        else if (!is_entry && step->kind != STEP_LEAVE)
            describe_call(self, step, &n_woken[step->cpu]);
        else if (step->object == TICK_INTERRUPT)
            ADD(self, step, is_entry ? TIMER_ENTRY : TIMER_EXIT, LOCAL_TIMER_VECTOR);
        else
            ADD(self, step, is_entry ? IRQ_ENTRY : IRQ_EXIT, FIRST_IRQ + step->object);
    }
}

static bool is_name(const char *field)
{
    return g_str_has_suffix(field, "comm") || g_str_has_suffix(field, "name");
}

/* The tracer declares only the events that are switched on. */
static void save_metadata(const TlRecording *self, const char *folder)
{
    g_autoptr(GString) out = g_string_new(preamble);
    for (Type type = 0; type < N_TYPES; type++) {
        if (self->spoilers & types[type].off_with)
            continue;
        g_string_append_printf(out, "event { name = \"%s\"; id = %u; fields := struct { ", types[type].name, type);
        for (const char *const *field = types[type].fields; *field != NULL; field++)
            g_string_append_printf(out, "%s _%s; ", is_name(*field) ? "string" : "i64", *field);
        g_string_append(out, "}; };\n");
    }
    g_free(tl_save_file(folder, "metadata", out->str, out->len));
}

static void put(GString *out, int64_t number)
{
    g_string_append_len(out, (const char *)&(int64_t){ GINT64_TO_LE(number) }, sizeof number);
}

static void put_event(const TlRecording *self, const TlRecord *record, GString *out)
{
    const int64_t *word = record->words;
    put(out, record->code);
    put(out, record->step->time_ns);
    for (const char *const *field = types[record->code].fields; *field != NULL; field++) {
        if (!is_name(*field)) {
            put(out, *word++);
            continue;
        }
        g_string_append(out, *word >= FIRST_TID  ? self->world.tasks[*word - FIRST_TID].name
                             : *word == LAUNCHER ? "launcher"
                                                 : "swapper");
        g_string_append_c(out, '\0');
    }
}

typedef struct {
    GString *events;
    TlRange range;
    int64_t n_events, n_discarded, cpu;
} Packet;

static void close_packet(Packet *self, GString *out)
{
    int64_t n_bits = 8 * (int64_t)(6 * sizeof(int64_t) + self->events->len);
    const int64_t context[] = {
        self->range.start_ns, self->range.end_ns, n_bits, n_bits, self->n_discarded, self->cpu
    };
    for (size_t i = 0; i < G_N_ELEMENTS(context); i++)
        put(out, context[i]);
    g_string_append_len(out, self->events->str, (gssize)self->events->len);
    g_string_truncate(self->events, 0);
    self->n_events = 0;
}

/* Events are discarded while all packets are full, and the next packet counts them. */
static void save_stream(const TlRecording *self, int cpu, const char *folder)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    Packet packet = { events, self->range, .cpu = cpu };
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        if (record->step->cpu != cpu)
            continue;
        if (packet.n_events == EVENTS_PER_PACKET || record->n_lost_before > 0)
            close_packet(&packet, out);
        /* Without a ring, every CPU's first packet is opened when tracing starts. */
        if (packet.n_events++ == 0 && (out->len > 0 || self->spoilers & SPOIL_RING))
            packet.range.start_ns = record->step->time_ns;
        packet.range.end_ns = record->step->time_ns;
        packet.n_discarded += record->n_lost_before;
        put_event(self, record, events);
    }
    packet.range.end_ns = self->range.end_ns;
    close_packet(&packet, out);
    g_free(tl_save_file(folder, cpu == 0 ? "channel0_0" : "channel0_1", out->str, out->len));
}

static char *save(const TlRecording *self, const char *folder)
{
    char *path = g_build_filename(folder, "kernel", NULL);
    g_mkdir_with_parents(path, 0700);
    save_metadata(self, path);
    for (int cpu = 0; cpu < self->world.n_cpus; cpu++)
        save_stream(self, cpu, path);
    return path;
}

const TlWriter tl_linux_truth_writer = {
    .name = "linux",
    .kernel = { .tick_is_interrupt = true },
    .spoilers = SPOIL_ENDS | SPOIL_DROPS | SPOIL_NO_READY | SPOIL_NO_CALLS | SPOIL_NO_INTERRUPTS,
    .tells = TELLS_LOSSES | TELLS_INVERSIONS | TELLS_WAKERS | TELLS_EXITS,
    .has_buffer_per_cpu = true,
    .keeps_states_over_losses = true,
    .describe = describe,
    .save = save,
};
