/* ftrace's text, with nanoseconds, flags and the process of each thread. */
#include "tl-linux-records.h"

#include <inttypes.h>

#define D "%" PRId64
#define X "%" PRIx64

static void describe(TlRecording *self)
{
    tl_linux_describe(self, false);
}

static void append_body(const TlRecording *self, const TlRecord *record, GString *out)
{
    const int64_t *word = record->words;
    bool is_entry = record->code == IRQ_ENTRY || record->code == TIMER_ENTRY;
    switch ((TlLinuxType)record->code) {
    case SWITCH:
        g_string_append_printf(out,
                               "sched_switch: prev_comm=%s prev_pid=" D " prev_prio=" D " prev_state=%s ==> "
                               "next_comm=%s next_pid=" D " next_prio=" D,
                               tl_linux_get_name(self, word[0]), word[0], word[1] + 100, word[2] ? "S" : "R+",
                               tl_linux_get_name(self, word[3]), word[3], word[4] + 100);
        break;
    case WAKING:
    case WAKEUP_NEW:
        g_string_append_printf(out, "%s: comm=%s pid=" D " prio=" D " target_cpu=00" D,
                               record->code == WAKING ? "sched_waking" : "sched_wakeup_new",
                               tl_linux_get_name(self, word[0]), word[0], word[1] + 100, word[2]);
        break;
    case FORK:
        g_string_append_printf(out, "sched_process_fork: comm=launcher pid=" D " child_comm=%s child_pid=" D, word[0],
                               tl_linux_get_name(self, word[2]), word[2]);
        break;
    case IRQ_ENTRY:
    case IRQ_EXIT:
        g_string_append_printf(out, "irq_handler_%s: irq=" D " %s", is_entry ? "entry" : "exit", word[0],
                               is_entry ? "name=" : "ret=handled");
        break;
    case TIMER_ENTRY:
    case TIMER_EXIT:
        g_string_append_printf(out, "local_timer_%s: vector=" D, is_entry ? "entry" : "exit", word[0]);
        break;
    case FUTEX_ENTRY:
        g_string_append_printf(out, "sys_futex(uaddr: " X ", op: " X ", val: " X ", utime: " X ")", word[0], word[1],
                               word[2], word[3]);
        break;
    case SLEEP_ENTRY:
        g_string_append(out, "sys_clock_nanosleep(which_clock: 1, flags: 1)");
        break;
    default:
        g_string_append_printf(out, "sys_%s -> 0x" X, record->code == FUTEX_EXIT ? "futex" : "clock_nanosleep",
                               word[0]);
    }
}

static void append_event(const TlRecording *self, const TlRecord *record, GString *out)
{
    const TlStep *step = record->step;
    int running = step->running[step->cpu];
    int64_t tid = record->code == SWITCH ? record->words[0]
                                         : tl_linux_get_tid(running == NOBODY && step->cpu > 0 ? IDLE : running);
    g_string_append_printf(out, "%16s-%-7" PRId64 " (%7d) [%03d] d.%c2. " D ".%09" PRId64 ": ",
                           tl_linux_get_name(self, tid), tid, tid != 0 ? LAUNCHER : 0, step->cpu,
                           step->is_in_interrupt && record->code != SWITCH ? 'h' : '.', step->time_ns / 1000000000,
                           step->time_ns % 1000000000);
    append_body(self, record, out);
    g_string_append_c(out, '\n');
}

static char *save(const TlRecording *self, const char *folder)
{
    g_autoptr(GString) out = g_string_new("# tracer: nop\n");
    bool has_begun[MOST_CPUS] = { 0 };
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        int cpu = record->step->cpu;
        if (self->spoilers & SPOIL_RING && i > 0 && !has_begun[cpu])
            g_string_append_printf(out, "##### CPU %d buffer started ####\n", cpu);
        if (record->n_lost_before > 0)
            g_string_append_printf(out, "CPU:%d [LOST %u EVENTS]\n", cpu, record->n_lost_before);
        has_begun[cpu] = true;
        append_event(self, record, out);
    }
    return tl_save_file(folder, "trace.txt", out->str, out->len);
}

const TlWriter tl_ftrace_truth_writer = {
    .name = "ftrace",
    .kernel = { .tick_is_interrupt = true },
    .spoilers = SPOIL_ENDS | SPOIL_DROPS | SPOIL_NO_READY | SPOIL_NO_CALLS | SPOIL_NO_INTERRUPTS,
    .tells = TELLS_LOSSES | TELLS_INVERSIONS | TELLS_WAKERS | TELLS_EXITS,
    .has_buffer_per_cpu = true,
    .keeps_states_over_losses = true,
    .describe = describe,
    .save = save,
};
