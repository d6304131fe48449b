/* An LTTng kernel trace. */
#include "tl-linux-records.h"

enum {
    EVENTS_PER_PACKET = 32,
};

/* A record's words are the numbers. A field whose name ends in "comm" or "name" is the name of the next word's thread.
 */
static const struct {
    const char *name;
    const char *fields[8];
} types[N_TYPES] = {
    [SWITCH] = { "sched_switch",
                 { "prev_comm", "prev_tid", "prev_prio", "prev_state", "next_comm", "next_tid", "next_prio" } },
    [WAKING] = { "sched_waking", { "comm", "tid", "prio", "target_cpu" } },
    [WAKEUP_NEW] = { "sched_wakeup_new", { "comm", "tid", "prio", "target_cpu" } },
    [FORK] = { "sched_process_fork",
               { "parent_comm", "parent_tid", "parent_pid", "child_comm", "child_tid", "child_pid" } },
    [STATE_DUMP] = { "lttng_statedump_process_state", { "name", "tid", "pid", "status" } },
    [IRQ_ENTRY] = { "irq_handler_entry", { "irq" } },
    [IRQ_EXIT] = { "irq_handler_exit", { "irq" } },
    [TIMER_ENTRY] = { "x86_irq_vectors_local_timer_entry", { "vector" } },
    [TIMER_EXIT] = { "x86_irq_vectors_local_timer_exit", { "vector" } },
    [FUTEX_ENTRY] = { "syscall_entry_futex", { "uaddr", "op", "val", "utime" } },
    [FUTEX_EXIT] = { "syscall_exit_futex", { "ret", "uaddr" } },
    [SLEEP_ENTRY] = { "syscall_entry_clock_nanosleep", { "which_clock", "flags" } },
    [SLEEP_EXIT] = { "syscall_exit_clock_nanosleep", { "ret" } },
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

static void describe(TlRecording *self)
{
    tl_linux_describe(self, true);
}

static bool is_name(const char *field)
{
    return g_str_has_suffix(field, "comm") || g_str_has_suffix(field, "name");
}

/* The tracer declares only the events that are switched on. */
static void save_metadata(const TlRecording *self, const char *folder)
{
    g_autoptr(GString) out = g_string_new(preamble);
    for (TlLinuxType type = 0; type < N_TYPES; type++) {
        if (self->spoilers & tl_linux_type_get_spoiler(type))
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
        g_string_append(out, tl_linux_get_name(self, *word));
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

const TlWriter tl_lttng_truth_writer = {
    .name = "lttng",
    .kernel = { .tick_is_interrupt = true },
    .spoilers = SPOIL_ENDS | SPOIL_DROPS | SPOIL_NO_READY | SPOIL_NO_CALLS | SPOIL_NO_INTERRUPTS,
    .tells = TELLS_LOSSES | TELLS_INVERSIONS | TELLS_WAKERS | TELLS_EXITS,
    .has_buffer_per_cpu = true,
    .keeps_states_over_losses = true,
    .describe = describe,
    .save = save,
};
