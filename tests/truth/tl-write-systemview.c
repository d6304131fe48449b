/* FreeRTOS with SEGGER's recorder: version 11, which reports every call, and version 10, which reports no wait but a
 * delay. Two CPUs share one stream, as ESP-IDF's do. */
#include "tl-recording.h"
#include "tl-sv-writer.h"

enum {
    TASKS = 0x1000,
    IDLE_TASK = 0x2000,
    MUTEXES = 0x4000,
    QUEUES = 0x5000,
    HEAP = 0x6000,
    ITEM = 0x7000,
    SPACING = 0x100,
    HEAP_SIZE = 1 << 20,
    FIRST_INTERRUPT = 15,
    ESP_DELAY_UNTIL = 35,
    FOREVER = -1,
    TICKS_PER_US = 25,
    SYNC_PERIOD = 256, /* packets, after which a ring gets the start sequence again */
};

typedef struct {
    TlRecording *recording;
    const TlStep *step;
    bool is_in_call[MOST_TASKS];
    int holders[N_MUTEXES];
} Scribe;

#define add(self, off_with, ...) tl_recording_add((self)->recording, (self)->step, off_with, NULL, __VA_ARGS__)
#define add_call(self, ...) add(self, SPOIL_NO_CALLS, __VA_ARGS__)

static int64_t get_id(int64_t first, int64_t index)
{
    return first + index * SPACING;
}

static int get_caller(const Scribe *self)
{
    return self->step->running[self->step->cpu];
}

static void describe_scheduling(Scribe *self)
{
    const TlStep *step = self->step;
    if (step->kind == STEP_BOOT || step->kind == STEP_JOIN)
        add(self, 0, SV_MODULE_COUNT, 0);
    if (step->kind == STEP_BOOT) {
        add(self, SPOIL_NO_HEAP, SV_EXTENDED, SV_HEAP_DEFINE, HEAP, HEAP, HEAP_SIZE, 0);
        add(self, 0, SV_CREATE, IDLE_TASK);
        add(self, SPOIL_NO_READY, SV_READY, IDLE_TASK);
    } else if (step->kind == STEP_CREATE) {
        add(self, 0, SV_CREATE, get_id(TASKS, step->task));
    } else if (step->kind == STEP_READY) {
        add(self, SPOIL_NO_READY, SV_READY, get_id(TASKS, step->task));
    } else if (step->kind == STEP_SWITCH && step->task == IDLE) {
        add(self, 0, SV_IDLE);
    } else if (step->kind == STEP_SWITCH || step->kind == STEP_OVERRUN) { /* a delay that is over only yields */
        add(self, 0, SV_RUN, get_id(TASKS, step->kind == STEP_SWITCH ? step->task : get_caller(self)));
    } else if (step->kind == STEP_SLEEP) {
        add(self, 0, SV_BLOCK, get_id(TASKS, get_caller(self)), 4);
    } else if (step->kind == STEP_ENTER) {
        add(self, SPOIL_NO_INTERRUPTS, SV_ISR_ENTER, FIRST_INTERRUPT + step->object);
    } else if (step->kind == STEP_LEAVE) {
        add(self, SPOIL_NO_INTERRUPTS, step->is_switching ? SV_ISR_TO_SCHEDULER : SV_ISR_EXIT);
    } else if (step->kind == STEP_ALLOCATE || step->kind == STEP_ALLOCATION_FAILED) {
        add(self, SPOIL_NO_HEAP, SV_EXTENDED, SV_HEAP_ALLOC, HEAP, step->object, step->value);
    } else if (step->kind == STEP_FREE) {
        add(self, SPOIL_NO_HEAP, SV_EXTENDED, SV_HEAP_FREE, HEAP, step->object);
    }
}

/* Version 10 */

static void describe_old(TlRecording *recording)
{
    bool is_esp = recording->world.n_cpus > 1;
    Scribe self = { recording };
    for (guint i = 0; i < recording->world.steps->len; i++) {
        const TlStep *step = self.step = &g_array_index(recording->world.steps, TlStep, i);
        if (step->kind == STEP_SLEEP)
            add(&self, 0, is_esp ? ESP_DELAY_UNTIL : SV_OLD_DELAY_UNTIL);
        else if (!is_esp && (step->kind == STEP_TAKE || step->kind == STEP_RECEIVE))
            add(&self, 0, SV_OLD_RECEIVE, get_id(step->kind == STEP_TAKE ? MUTEXES : QUEUES, step->object), 0, FOREVER,
                1);
        else if (!is_esp && (step->kind == STEP_GIVE || step->kind == STEP_SEND))
            add(&self, 0, SV_OLD_SEND, get_id(step->kind == STEP_GIVE ? MUTEXES : QUEUES, step->object), 0, 0, 0);
        if (step->kind != STEP_SLEEP || !is_esp)
            describe_scheduling(&self);
    }
}

/* Version 11 */

static void create_object(Scribe *self, int64_t id, int length, int type)
{
    add_call(self, SV_QUEUE_CREATE, length, 4, type);
    add_call(self, SV_END_CALL, SV_QUEUE_CREATE, id);
}

static void describe_take(Scribe *self)
{
    const TlStep *step = self->step;
    bool is_mutex = step->kind == STEP_TAKE || step->kind == STEP_TAKE_BLOCK;
    bool *is_in_call = &self->is_in_call[get_caller(self)];
    if (!*is_in_call && is_mutex)
        add_call(self, SV_TAKE, get_id(MUTEXES, step->object), FOREVER);
    else if (!*is_in_call)
        add_call(self, SV_RECEIVE, get_id(QUEUES, step->object), ITEM, FOREVER);
    *is_in_call = step->kind == STEP_TAKE_BLOCK || step->kind == STEP_RECEIVE_BLOCK;
    if (step->kind == STEP_TAKE) {
        self->holders[step->object] = get_caller(self);
        add_call(self, SV_COUNT_MUTEX);
    } else if (step->kind == STEP_TAKE_BLOCK) {
        add_call(self, SV_INHERIT, get_id(TASKS, self->holders[step->object]));
        add_call(self, SV_END_CALL, SV_INHERIT, step[1].kind == STEP_PRIORITY || step[1].kind == STEP_READY);
    }
    if (*is_in_call)
        add_call(self, SV_PLACE, ITEM, FOREVER);
    else
        add_call(self, SV_END_CALL, is_mutex ? SV_TAKE : SV_RECEIVE, 1);
}

static void end_send(Scribe *self, bool has_woken)
{
    if (has_woken)
        add_call(self, SV_END_CALL, SV_WAKE_WAITER, 0);
    add_call(self, SV_END_CALL, self->step->is_in_interrupt ? SV_SEND_FROM_ISR : SV_SEND, 1);
}

/* @is_followed says that the next step makes the waiter ready, which it does not while the scheduler is held. */
static void describe_send(Scribe *self, bool is_followed)
{
    const TlStep *step = self->step;
    add_call(self, step->is_in_interrupt ? SV_SEND_FROM_ISR : SV_SEND, get_id(QUEUES, step->object), ITEM, 0, 0);
    if (step->is_contended)
        add_call(self, SV_WAKE_WAITER, ITEM);
    if (!step->is_contended || !is_followed)
        end_send(self, step->is_contended);
}

static void describe_give(Scribe *self, bool is_last)
{
    add_call(self, SV_SEND, get_id(MUTEXES, self->step->object), 0, 0, 0);
    add_call(self, SV_DISINHERIT, get_id(TASKS, get_caller(self)));
    add_call(self, SV_END_CALL, SV_DISINHERIT, !is_last && self->step[1].kind == STEP_PRIORITY);
    if (!self->step->value)
        end_send(self, false);
}

static void describe_ready(Scribe *self)
{
    const TlStep *step = self->step;
    if (step->value == READY_PRIORITY)
        add_call(self, SV_PRIORITY_SET, get_id(TASKS, step->task), 0);
    else if (step->value == READY_LOCK)
        add_call(self, SV_WAKE_WAITER, ITEM);
    describe_scheduling(self);
    if (step->value == READY_PRIORITY)
        add_call(self, SV_END_CALL, SV_PRIORITY_SET);
    else if (step->value == READY_LOCK || (step[-1].kind == STEP_SEND && step[-1].is_contended))
        end_send(self, true);
}

static void describe_step(Scribe *self, bool is_last)
{
    const TlWorld *world = &self->recording->world;
    const TlStep *step = self->step;
    if (step->kind == STEP_SLEEP || step->kind == STEP_OVERRUN)
        add_call(self, SV_DELAY_UNTIL, ITEM, world->tasks[get_caller(self)].period_ns / TICK_NS);
    else if (step->kind == STEP_TICK || step->kind == STEP_HELD_TICK)
        add(self, SPOIL_NO_CALLS, SV_TICK);
    else if (step->kind == STEP_HOLD || step->kind == STEP_RELEASE)
        add_call(self, step->kind == STEP_HOLD ? SV_SUSPEND_ALL : SV_RESUME_ALL);
    else if (step->kind == STEP_RETURN && (step->value == STEP_SLEEP || step->value == STEP_RELEASE))
        add_call(self, SV_END_CALL, step->value == STEP_SLEEP ? SV_DELAY_UNTIL : SV_RESUME_ALL, 1);
    else if (step->kind >= STEP_RECEIVE && step->kind <= STEP_TAKE_BLOCK)
        describe_take(self);
    else if (step->kind == STEP_SEND)
        describe_send(self, !is_last && step[1].kind == STEP_READY);
    else if (step->kind == STEP_GIVE)
        describe_give(self, is_last);
    else if (step->kind == STEP_CREATE && world->tasks[step->task].period_ns == 0)
        create_object(self, get_id(QUEUES, step->task), 4, 0);
    (step->kind == STEP_READY ? describe_ready : describe_scheduling)(self);
    for (int i = 0; step->kind == STEP_BOOT && i < N_MUTEXES; i++)
        create_object(self, get_id(MUTEXES, i), 1, 1);
}

static void describe(TlRecording *recording)
{
    const GArray *steps = recording->world.steps;
    Scribe self = { recording };
    for (guint i = 0; i < steps->len; i++) {
        const TlStep *step = &g_array_index(steps, TlStep, i);
        self = step->kind == STEP_BOOT ? (Scribe){ recording } : self;
        self.step = step;
        describe_step(&self, i + 1 == steps->len);
    }
}

/* Saving */

static void write_task(const TlWorld *world, TlSvWriter *out, int task)
{
    tl_sv_write_named(out, out->ticks, world->tasks[task].name, SV_TASK_INFO, get_id(TASKS, task),
                      world->tasks[task].priority);
}

static void write_start(const TlRecording *self, TlSvWriter *out, const TlStep *step, int64_t ticks)
{
    const TlWorld *world = &self->world;
    bool is_esp = world->n_cpus > 1 && self->writer->describe == describe_old;
    g_autoptr(GString) text = g_string_new(is_esp ? "D=esp32,O=FreeRTOS" : "O=FreeRTOS");
    for (int i = 0; i < world->n_interrupts; i++)
        g_string_append_printf(text, ",I#%d=%s", FIRST_INTERRUPT + i, world->interrupts[i].name);
    tl_sv_write_start(out, ticks, text->str, (step->time_ns - step->boot_ns) / US);
    for (int i = 0; i < world->n_tasks && step->kind != STEP_BOOT; i++)
        write_task(world, out, i);
}

static char *save(const TlRecording *self, const char *folder)
{
    g_auto(TlSvWriter) out = tl_sv_writer_new();
    out.frequency_hz = TICKS_PER_US * 1000000;
    tl_sv_write_text(&out, self->world.n_cpus > 1 ? "; ESP_Extension\n" : ";\n");
    uint32_t n_dropped = 0;
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        const TlStep *step = record->step;
        int64_t ticks = step->time_ns / US * TICKS_PER_US;
        bool is_rebooted = i > 0 && step->boot_ns != record[-1].step->boot_ns;
        out.core = step->cpu;
        out.ticks = is_rebooted ? ticks - TICKS_PER_US : out.ticks;
        n_dropped = is_rebooted ? 0 : n_dropped;
        if (i == 0 || is_rebooted || (self->spoilers & SPOIL_RING && i % SYNC_PERIOD == 0))
            write_start(self, &out, step, ticks);
        if (record->n_lost_before > 0) {
            n_dropped += record->n_lost_before - 1;
            tl_sv_write(&out, ticks, SV_OVERFLOW, n_dropped);
        }
        tl_sv_write_packet(&out, ticks, record->code, NULL, record->words, record->n_words);
        if (record->code == SV_CREATE && step->kind == STEP_CREATE)
            write_task(&self->world, &out, step->task);
    }
    return tl_save_file(folder, "trace.SVDat", out.bytes->data, out.bytes->len);
}

static const char *const added_types[] = { "start", "init", "description", "time-us", "task-info", "overflow", NULL };

#define FREERTOS                                                                                                       \
    {                                                                                                                  \
        .has_inheritance = true, .has_heap = true, .can_hold_scheduler = true, .tick_is_interrupt = true,              \
        .switches_at_exit = true, .logs_holds = true                                                                   \
    }
#define SPOILERS (SPOIL_ENDS | SPOIL_DROPS | SPOIL_RESET | SPOIL_NO_READY | SPOIL_NO_INTERRUPTS | SPOIL_NO_HEAP)

const TlWriter tl_systemview_truth_writer = {
    .name = "systemview",
    .kernel = FREERTOS,
    .spoilers = SPOILERS,
    .tells = TELLS_LOSSES | TELLS_DEADLOCKS | TELLS_INVERSIONS | TELLS_WAKERS | TELLS_TICKS | TELLS_EVERY_LOCK,
    .added_types = added_types,
    .describe = describe,
    .save = save,
};

const TlWriter tl_old_systemview_truth_writer = {
    .name = "systemview-10",
    .kernel = FREERTOS,
    .spoilers = SPOILERS,
    .always_spoiled = SPOIL_NO_CALLS,
    .tells = TELLS_LOSSES | TELLS_WAKERS,
    .added_types = added_types,
    .describe = describe_old,
    .save = save,
};
