/* Zephyr's own CTF stream. Without ready events it is that of 3.7; with a timer that wraps, that of 4.4. A mutex that
 * lends no priority is written as a semaphore. Records are lost as when a capture's link is down, since a buffer that
 * drops whole jobs leaves no sign. */
#include "tl-recording.h"
#include "tl-zephyr-writer.h"

#define OLD SPOIL_NO_READY /* what 3.7 does not send */

enum {
    TASKS = 0x20001000,
    IDLE_TASK = 0x20002000,
    LOCKS = 0x20004000,
    QUEUES = 0x20005000,
    HEAP = 0x20006000,
    SPACING = 0x100,
    POINTER_SIZE = 4,
    FOREVER = -100,
    LOWEST_PRIORITY = 100,
};

static void add_thread(TlRecording *self, const TlStep *step, TlSpoilers off_with, unsigned id, int task)
{
    if (task != NOBODY)
        tl_recording_add(self, step, off_with, task == IDLE ? "idle" : self->world.tasks[task].name, id,
                         task == IDLE ? IDLE_TASK : TASKS + task * SPACING, LOWEST_PRIORITY - step->priority);
}

static void describe_lock(TlRecording *self, const TlStep *step)
{
    int64_t lock = LOCKS + step->object * SPACING;
    /* Allowance: a semaphore that is never given back does not show that it is a lock. */
    bool is_mutex = self->world.inherits[step->object] || self->world.deadlocks->len > 0;
    if (step->kind == STEP_TAKE)
        tl_recording_add(self, step, 0, NULL, is_mutex ? Z_MUTEX_LOCKED : Z_SEM_TAKEN, lock, FOREVER, 0);
    else if (step->kind == STEP_GIVE)
        tl_recording_add(self, step, 0, NULL, is_mutex ? Z_MUTEX_UNLOCK : Z_SEM_GIVE, lock);
    else
        tl_recording_add(self, step, 0, NULL, is_mutex ? Z_MUTEX_BLOCKING : Z_SEM_BLOCKING, lock, FOREVER);
}

static void describe_call(TlRecording *self, const TlStep *step)
{
    int64_t queue = QUEUES + (int64_t)step->object * SPACING;
    if (step->kind == STEP_SLEEP || step->kind == STEP_OVERRUN)
        tl_recording_add(self, step, OLD, NULL, Z_SLEEP, -2 - step->value);
    if (step->kind == STEP_OVERRUN || (step->kind == STEP_RETURN && step->value == STEP_SLEEP))
        tl_recording_add(self, step, OLD, NULL, Z_SLEPT, FOREVER, 0);
    else if (step->kind == STEP_SEND && step->is_contended)
        tl_recording_add(self, step, OLD, NULL, Z_MSGQ_PUT, queue, 0);
    else if (step->kind == STEP_SEND || step->kind == STEP_RECEIVE)
        tl_recording_add(self, step, OLD, NULL, step->kind == STEP_SEND ? Z_MSGQ_PUT_DONE : Z_MSGQ_GOT, queue, 0, 0);
    else if (step->kind == STEP_RECEIVE_BLOCK)
        tl_recording_add(self, step, OLD, NULL, Z_MSGQ_GET_BLOCKING, queue, FOREVER);
    else if (step->kind == STEP_TAKE || step->kind == STEP_TAKE_BLOCK || step->kind == STEP_GIVE)
        describe_lock(self, step);
    else if (step->kind == STEP_ALLOCATE || step->kind == STEP_ALLOCATION_FAILED)
        tl_recording_add(self, step, OLD | SPOIL_NO_HEAP, NULL, Z_MALLOC, HEAP,
                         step->kind == STEP_ALLOCATE ? step->object + POINTER_SIZE : 0);
    else if (step->kind == STEP_FREE)
        tl_recording_add(self, step, OLD | SPOIL_NO_HEAP, NULL, Z_FREE, HEAP, step->object);
    if (step->kind == STEP_RECEIVE_BLOCK || step->kind == STEP_TAKE_BLOCK)
        add_thread(self, step, OLD, Z_PEND, step->running[0]);
}

static void describe_step(TlRecording *self, const TlStep *step)
{
    switch (step->kind) {
    case STEP_CREATE:
        add_thread(self, step, 0, Z_CREATE, step->task);
        break;
    case STEP_READY:
        add_thread(self, step, OLD, Z_READY, step->value != READY_PRIORITY ? step->task : NOBODY);
        if (step[-1].kind == STEP_SEND && step[-1].is_contended)
            tl_recording_add(self, step, OLD, NULL, Z_MSGQ_PUT_DONE, QUEUES + step->task * SPACING, 0, 0);
        break;
    case STEP_SWITCH:
        add_thread(self, step, 0, Z_OUT, step->running[0]);
        add_thread(self, step, 0, Z_IN, step->task);
        break;
    case STEP_ENTER:
    case STEP_LEAVE:
        tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, NULL, step->kind == STEP_ENTER ? Z_ISR_ENTER : Z_ISR_EXIT);
        break;
    case STEP_PRIORITY:
        add_thread(self, step, OLD, Z_PRIORITY, step->task);
        break;
    default:
        describe_call(self, step);
    }
}

static void describe(TlRecording *self)
{
    for (guint i = 0; i < self->world.steps->len; i++)
        describe_step(self, &g_array_index(self->world.steps, TlStep, i));
}

static void write_record(TlZephyrWriter *writer, const TlRecord *record)
{
    int64_t id_and_words[1 + MOST_WORDS] = { record->code };
    memcpy(id_and_words + 1, record->words, sizeof record->words);
    if (record->code == Z_PRIORITY)
        tl_zephyr_write_priority(writer, record->words[0], record->text, (int)record->words[1]);
    else if (record->text != NULL)
        tl_zephyr_write_thread(writer, record->code, record->words[0], record->text);
    else
        tl_zephyr_write_words(writer, id_and_words, 1 + record->n_words);
}

static char *save(const TlRecording *self, const char *folder)
{
    bool is_old = self->spoilers & OLD;
    g_auto(TlZephyrWriter) writer = tl_zephyr_writer_new(is_old || self->spoilers & SPOIL_WRAP ? 4 : 8, is_old ? 1 : 2);
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        if (i > 0 && record->step->boot_ns != record[-1].step->boot_ns)
            tl_zephyr_write_text(&writer, "*** Booting Zephyr OS build 4.3.0 ***\r\n", 0);
        if (record->n_lost_before > 0) {
            tl_zephyr_write_named(&writer, writer.stamp_size == 4 ? "tracelane:4 gap" : "tracelane:8 gap", -1, -1);
            /* Allowance: very few events between two gaps are believed only where a line's end shows their start. */
            tl_zephyr_write_text(&writer, "\n", 0);
        }
        writer.now_ns =
            record->step->time_ns - record->step->boot_ns - (self->spoilers & SPOIL_WRAP ? self->wrap_ns : 0);
        write_record(&writer, record);
    }
    return tl_save_file(folder, "trace.ctf", writer.bytes->data, writer.bytes->len);
}

const TlWriter tl_zephyr_truth_writer = {
    .name = "zephyr",
    .kernel = { .has_inheritance = true, .has_heap = true, .tick_is_interrupt = true },
    .spoilers = SPOIL_LATE | SPOIL_DROPS | SPOIL_RESET | SPOIL_EARLY | SPOIL_WRAP | SPOIL_NO_READY |
                SPOIL_NO_INTERRUPTS | SPOIL_NO_HEAP,
    .tells = TELLS_DEADLOCKS | TELLS_WAKERS | TELLS_EVERY_LOCK,
    .has_one_cpu = true,
    .has_nameless_interrupts = true,
    .describe = describe,
    .save = save,
};
