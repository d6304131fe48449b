/* BTF from a kernel that declares its jobs. The text cannot show a loss, so a spoiled one is written as a capture is:
 * with the places at which the link was down in a file beside it. */
#include "tl-gaps.h"
#include "tl-recording.h"
#include "tl-test.h"

#include <inttypes.h>

typedef enum {
    LINE_OF_TIMER,
    LINE_OF_CORE,
    LINE_OF_INTERRUPT,
} Line;

typedef struct {
    int64_t next_instance;
    GQueue instances; /* of the jobs that have not ended */
    bool has_started;
} Process;

static int64_t get_instance(Process *process)
{
    return GPOINTER_TO_INT(g_queue_peek_head(&process->instances));
}

static void describe_switch(TlRecording *self, const TlStep *step, Process *tasks)
{
    int previous = step->running[step->cpu];
    if (previous >= 0) {
        const char *event = step->value == TRUE_RESTING ? "terminate" : step->value == TRUE_LOCKED ? "wait" : "preempt";
        tl_recording_add(self, step, 0, event, LINE_OF_CORE, previous, get_instance(&tasks[previous]));
        if (step->value == TRUE_RESTING) {
            g_queue_pop_head(&tasks[previous].instances);
            tasks[previous].has_started = false;
        }
    }
    if (step->task >= 0) {
        Process *next = &tasks[step->task];
        tl_recording_add(self, step, 0, next->has_started ? "resume" : "start", LINE_OF_CORE, step->task,
                         get_instance(next));
        next->has_started = true;
    }
}

static void describe_ready(TlRecording *self, const TlStep *step, Process *task)
{
    if (step->value == READY_LOCK) {
        tl_recording_add(self, step, 0, "release", LINE_OF_CORE, step->task, get_instance(task));
        return;
    }
    if (step->kind == STEP_READY)
        g_queue_push_tail(&task->instances, GINT_TO_POINTER(task->next_instance));
    tl_recording_add(self, step, SPOIL_NO_READY, step->kind == STEP_READY ? "activate" : "mtalimitexceeded",
                     LINE_OF_TIMER, step->task, task->next_instance);
    task->next_instance++;
}

static void forget(Process *tasks)
{
    for (int i = 0; i < MOST_TASKS; i++) {
        g_queue_clear(&tasks[i].instances);
        tasks[i] = (Process){ 0 };
    }
}

static void describe(TlRecording *self)
{
    Process tasks[MOST_TASKS] = { 0 };
    int64_t n_runs[MOST_INTERRUPTS] = { 0 };
    for (guint i = 0; i < self->world.steps->len; i++) {
        const TlStep *step = &g_array_index(self->world.steps, TlStep, i);
        if (step->kind == STEP_BOOT) {
            forget(tasks);
        } else if (step->kind == STEP_SWITCH) {
            describe_switch(self, step, tasks);
        } else if (step->kind == STEP_READY || step->kind == STEP_REFUSED) {
            describe_ready(self, step, &tasks[step->task]);
        } else if (step->kind == STEP_ENTER || step->kind == STEP_LEAVE) {
            tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, step->kind == STEP_ENTER ? "start" : "terminate",
                             LINE_OF_INTERRUPT, step->object, n_runs[step->object]);
            n_runs[step->object] += step->kind == STEP_LEAVE;
        }
    }
    forget(tasks);
}

static void write_line(const TlRecording *self, const TlRecord *record, GString *out)
{
    const TlStep *step = record->step;
    bool is_interrupt = record->code == LINE_OF_INTERRUPT;
    const TlActor *target = &(is_interrupt ? self->world.interrupts : self->world.tasks)[record->words[0]];
    int64_t ns = step->time_ns - step->boot_ns - (self->spoilers & SPOIL_WRAP ? self->wrap_ns : 0);
    const char *source = record->code == LINE_OF_TIMER ? "Alarm" : step->cpu == 0 ? "Core_0" : "Core_1";
    g_string_append_printf(out, "%" PRIu32 ",%s,0,%s,%s,%" PRId64 ",%s\n", (uint32_t)(ns / US), source,
                           is_interrupt ? "I" : "T", target->name, record->words[1], record->text);
}

static char *save(const TlRecording *self, const char *folder)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) silences = g_array_new(FALSE, FALSE, sizeof(TlSilence));
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        if (record->n_lost_before > 0) {
            g_array_append_vals(gaps, &(uint64_t){ out->len }, 1);
            g_string_append(out, "0,resume\n"); /* the link comes back in the middle of a line */
        }
        if (i == 0 || record->step->boot_ns != record[-1].step->boot_ns)
            g_string_append(out, "#version 2.2.0\n#timeScale us\n");
        write_line(self, record, out);
    }
    char *path = tl_save_file(folder, "trace.btf", out->str, out->len);
    if (self->spoilers & (SPOIL_DROPS | SPOIL_RESET))
        assert_true(tl_gaps_write(path, gaps, silences, NULL));
    return path;
}

const TlWriter tl_btf_truth_writer = {
    .name = "btf",
    .kernel = { .declares_jobs = true, .switches_at_exit = true },
    .spoilers = SPOIL_ENDS | SPOIL_DROPS | SPOIL_RESET | SPOIL_WRAP | SPOIL_NO_READY | SPOIL_NO_INTERRUPTS,
    .tells = TELLS_EXITS | TELLS_EVERY_LOCK,
    .describe = describe,
    .save = save,
};
