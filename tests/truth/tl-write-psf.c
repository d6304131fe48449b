/* FreeRTOS with TraceRecorder 4.11: a stream, or a dump of the RingBuffer port. */
#include "tl-psf-writer.h"
#include "tl-recording.h"

enum {
    PSF_INHERIT = 0x05,
    PSF_DISINHERIT = 0x06,
    PSF_QUEUE_CREATE = 0x11,
    PSF_MUTEX_CREATE = 0x13,
    PSF_MALLOC = 0x38,
    PSF_FREE = 0x39,
    PSF_QUEUE_SEND = 0x50,
    PSF_MUTEX_GIVE = 0x52,
    PSF_QUEUE_SEND_FROM_ISR = 0x59,
    PSF_QUEUE_RECEIVE = 0x60,
    PSF_MUTEX_TAKE = 0x62,
    PSF_QUEUE_RECEIVE_BLOCK = 0x66,
    PSF_MUTEX_TAKE_BLOCK = 0x68,
    PSF_DELAY_UNTIL = 0x79,
    PSF_MALLOC_FAILED = 0xE9,
};

enum {
    START_UP_CODE = 2,
    TASKS = 0x20001000,
    IDLE_TASKS = 0x20002000,
    INTERRUPTS = 0x20003000,
    MUTEXES = 0x20004000,
    QUEUES = 0x20005000,
    HEAP = 0x20006000,
    HEAP_SIZE = 1 << 20,
    SPACING = 0x100,
    FOREVER = -1,
    TIMER_SYSTICK = 4,
    TIMER_CUSTOM = 5,
    RING_HEADER_SIZE = 32,
};

#define HEAP_FLAG 0x80000000U

static const char *const idle_names[MOST_CPUS] = { "IDLE0", "IDLE1" };
static const char *const mutex_names[N_MUTEXES] = { "Bus", "Log" };
static const char *const queue_names[MOST_TASKS] = { "ToA", "ToB", "ToC", "ToD", "ToE", "ToF", "ToG" };

static int64_t get_task(int task, int cpu)
{
    return task == NOBODY ? START_UP_CODE : task == IDLE ? IDLE_TASKS + cpu * SPACING : TASKS + task * SPACING;
}

static int64_t get_handle(int64_t first, int64_t index)
{
    return first + index * SPACING;
}

static void describe_start(TlRecording *self, const TlStep *step)
{
    tl_recording_add(self, step, 0, NULL, PSF_START, get_task(step->running[0], 0), get_task(step->running[1], 1));
    tl_recording_get(self, self->records->len - 1)->n_words = self->world.n_cpus;
}

static void describe_boot(TlRecording *self, const TlStep *step)
{
    const TlWorld *world = &self->world;
    describe_start(self, step);
    for (int i = TICK_INTERRUPT + 1; i < world->n_interrupts; i++)
        tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, world->interrupts[i].name, PSF_ISR_NAME,
                         get_handle(INTERRUPTS, i), i);
    for (int i = 0; i < N_MUTEXES; i++) {
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL, PSF_MUTEX_CREATE, get_handle(MUTEXES, i), 0);
        tl_recording_add(self, step, SPOIL_NO_CALLS, mutex_names[i], PSF_NAME, get_handle(MUTEXES, i));
    }
    for (int cpu = 0; cpu < MIN(world->n_cpus, MOST_CPUS); cpu++) {
        tl_recording_add(self, step, 0, idle_names[cpu], PSF_NAME, get_task(IDLE, cpu));
        tl_recording_add(self, step, 0, NULL, PSF_CREATE, get_task(IDLE, cpu), 0);
        tl_recording_add(self, step, SPOIL_NO_READY, NULL, PSF_READY, get_task(IDLE, cpu));
    }
}

static void describe_creation(TlRecording *self, const TlStep *step)
{
    g_assert(step->task >= 0 && step->task < MOST_TASKS);
    const TlActor *task = &self->world.tasks[step->task];
    if (task->period_ns == 0) {
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL, PSF_QUEUE_CREATE, get_handle(QUEUES, step->task), 4);
        tl_recording_add(self, step, SPOIL_NO_CALLS, queue_names[step->task], PSF_NAME, get_handle(QUEUES, step->task));
    }
    tl_recording_add(self, step, 0, task->name, PSF_NAME, get_task(step->task, 0));
    tl_recording_add(self, step, 0, NULL, PSF_CREATE, get_task(step->task, 0), step->priority);
}

/* There is no event for an interrupt's end, only for what goes on after it. */
static void describe_exit(TlRecording *self, const TlStep *step)
{
    if (step->value != NOBODY)
        tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, NULL, PSF_ISR_RESUME, get_handle(INTERRUPTS, step->value));
    else if (!step->is_switching)
        tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, NULL, PSF_SWITCH,
                         get_task(step->running[step->cpu], step->cpu));
}

static void describe_call(TlRecording *self, const TlStep *step)
{
    int64_t queue = get_handle(QUEUES, step->object);
    int64_t mutex = get_handle(MUTEXES, step->object);
    if (step->kind == STEP_SLEEP)
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL, PSF_DELAY_UNTIL, step->value);
    else if (step->kind == STEP_SEND)
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL,
                         step->is_in_interrupt ? PSF_QUEUE_SEND_FROM_ISR : PSF_QUEUE_SEND, queue, step->value);
    else if (step->kind == STEP_RECEIVE || step->kind == STEP_RECEIVE_BLOCK)
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL,
                         step->kind == STEP_RECEIVE ? PSF_QUEUE_RECEIVE : PSF_QUEUE_RECEIVE_BLOCK, queue, FOREVER,
                         step->value);
    else if (step->kind == STEP_TAKE || step->kind == STEP_TAKE_BLOCK)
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL,
                         step->kind == STEP_TAKE ? PSF_MUTEX_TAKE : PSF_MUTEX_TAKE_BLOCK, mutex, FOREVER);
    else if (step->kind == STEP_GIVE)
        tl_recording_add(self, step, SPOIL_NO_CALLS, NULL, PSF_MUTEX_GIVE, mutex);
}

static void describe_step(TlRecording *self, const TlStep *step)
{
    int64_t task = get_task(step->task, step->cpu);
    switch (step->kind) {
    case STEP_BOOT:
        describe_boot(self, step);
        break;
    case STEP_JOIN:
        describe_start(self, step);
        break;
    case STEP_CREATE:
        describe_creation(self, step);
        break;
    case STEP_TICK:
        tl_recording_add(self, step, SPOIL_NO_TICKS, NULL, PSF_TICK, step->value);
        break;
    case STEP_READY:
        tl_recording_add(self, step, SPOIL_NO_READY, NULL, PSF_READY, task);
        break;
    case STEP_SWITCH:
        tl_recording_add(self, step, 0, NULL, PSF_SWITCH, task, step->priority);
        break;
    case STEP_ENTER:
        tl_recording_add(self, step, SPOIL_NO_INTERRUPTS, NULL, PSF_ISR_BEGIN, get_handle(INTERRUPTS, step->object));
        break;
    case STEP_LEAVE:
        describe_exit(self, step);
        break;
    case STEP_PRIORITY:
        tl_recording_add(self, step, 0, NULL, step->value ? PSF_INHERIT : PSF_DISINHERIT, task, step->priority);
        break;
    case STEP_ALLOCATE:
    case STEP_FREE:
        tl_recording_add(self, step, SPOIL_NO_HEAP, NULL, step->kind == STEP_FREE ? PSF_FREE : PSF_MALLOC, step->object,
                         step->value);
        break;
    case STEP_ALLOCATION_FAILED:
        tl_recording_add(self, step, SPOIL_NO_HEAP, NULL, PSF_MALLOC_FAILED, 0, step->value);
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

/* The table of a recording that begins with the boot holds only the heap. */
static void write_header(const TlRecording *self, TlPsfWriter *psf, bool is_boot)
{
    const TlWorld *world = &self->world;
    TlPsfWriterEntry entries[2 + MOST_CPUS + N_MUTEXES + MOST_INTERRUPTS + 2 * MOST_TASKS] = {
        { HEAP, "System Heap", { 0, 0, HEAP_SIZE }, HEAP_FLAG },
    };
    TlPsfWriterEntry *next = entries + 1;
    bool has_objects = !(self->spoilers & SPOIL_NO_CALLS);
    for (int cpu = 0; cpu < world->n_cpus; cpu++)
        *next++ = (TlPsfWriterEntry){ get_task(IDLE, cpu), idle_names[cpu] };
    for (int i = 0; i < N_MUTEXES && has_objects; i++)
        *next++ = (TlPsfWriterEntry){ get_handle(MUTEXES, i), mutex_names[i] };
    for (int i = TICK_INTERRUPT + 1; i < world->n_interrupts && !(self->spoilers & SPOIL_NO_INTERRUPTS); i++)
        *next++ = (TlPsfWriterEntry){ get_handle(INTERRUPTS, i), world->interrupts[i].name, { i } };
    for (int i = 0; i < world->n_tasks; i++) {
        *next++ = (TlPsfWriterEntry){ get_task(i, 0), world->tasks[i].name, { world->tasks[i].priority } };
        if (world->tasks[i].period_ns == 0 && has_objects)
            *next++ = (TlPsfWriterEntry){ get_handle(QUEUES, i), queue_names[i] };
    }
    if (is_boot)
        entries[1].name = NULL;
    tl_psf_write_header(psf, entries);
}

static uint32_t read_timer(const TlRecording *self, const TlPsfWriter *psf, const TlStep *step)
{
    int64_t ns = step->time_ns - step->boot_ns - (self->spoilers & SPOIL_WRAP ? self->wrap_ns : 0);
    int64_t count = ns / US * (int64_t)(psf->frequency_hz / 1000000);
    int64_t per_tick = (int64_t)(psf->frequency_hz / psf->tick_rate_hz);
    if (psf->timer == TIMER_SYSTICK)
        return (uint32_t)(count / per_tick) << 24 | (uint32_t)((per_tick - count % per_tick) % per_tick);
    return (uint32_t)(psf->timer == TIMER_CUSTOM ? count % psf->period : count);
}

static void write_record(const TlRecording *self, TlPsfWriter *psf, const TlRecord *record)
{
    psf->core = record->step->cpu;
    psf->counters[psf->core] += record->n_lost_before;
    tl_psf_write_record(psf, read_timer(self, psf, record->step), record->code, record->text,
                        (const uint64_t *)record->words, record->n_words);
}

static uint32_t count_ticks(const TlWorld *world, const TlStep *until)
{
    uint32_t count = 0;
    for (const TlStep *step = &g_array_index(world->steps, TlStep, 0); step->time_ns < until->time_ns; step++)
        count = step->kind == STEP_TICK && step->boot_ns == until->boot_ns ? (uint32_t)step->value : count;
    return count;
}

static void write_stream(const TlRecording *self, TlPsfWriter *psf)
{
    for (guint i = 0; i < self->records->len; i++) {
        const TlRecord *record = tl_recording_get(self, i);
        if (record->code == PSF_START && record->step->kind == STEP_BOOT)
            memset(psf->counters, 0, sizeof psf->counters);
        if (record->code == PSF_START) {
            psf->os_tick_count = count_ticks(&self->world, record->step);
            write_header(self, psf, record->step->kind == STEP_BOOT);
        }
        write_record(self, psf, record);
    }
}

/* The newer half of a core's records lies at the start of its ring, and the older half at the end. */
static void write_ring(const TlRecording *self, TlPsfWriter *psf, int cpu, guint size)
{
    g_auto(TlPsfWriter) own = *psf;
    own.bytes = g_byte_array_new();
    guint n_older = 0;
    for (guint i = 0; i < self->records->len; i++) {
        if (tl_recording_get(self, i)->step->cpu == cpu)
            write_record(self, &own, tl_recording_get(self, i));
        if (i == self->records->len / 2)
            n_older = own.bytes->len;
    }
    guint head = own.bytes->len - n_older;
    const guint fields[] = { head, (size - n_older) % size, size, 0, 0, size - own.bytes->len, 0, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        tl_psf_write_uint(psf, fields[i], 4);
    g_autofree uint8_t *ring = g_malloc0(size);
    for (guint i = 0; i < own.bytes->len; i++)
        ring[(size - n_older + i) % size] = own.bytes->data[i];
    g_byte_array_append(psf->bytes, ring, size);
}

static void write_dump(const TlRecording *self, TlPsfWriter *psf)
{
    static const uint8_t start[] = { 0x05, 0x06, 0x07, 0x08, 0x75, 0x76, 0x77, 0x78, 0xF5, 0xF6, 0xF7, 0xF8 };
    static const uint8_t end[] = { 0x0A, 0x0B, 0x0C, 0x0D, 0x71, 0x72, 0x73, 0x74, 0xF1, 0xF2, 0xF3, 0xF4 };
    guint size = self->records->len * 4 * (2 + MOST_WORDS);
    g_byte_array_append(psf->bytes, start, sizeof start);
    write_header(self, psf, false);
    tl_psf_write_uint(psf, psf->n_cores * (RING_HEADER_SIZE + size), 4);
    for (int cpu = 0; cpu < self->world.n_cpus; cpu++)
        write_ring(self, psf, cpu, size);
    g_byte_array_append(psf->bytes, end, sizeof end);
}

static char *save(const TlRecording *self, const char *folder)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.n_cores = self->world.n_cpus;
    psf.platform_version = 0x01020000;
    psf.frequency_hz = 25000000;
    if (self->spoilers & SPOIL_SYSTICK)
        psf.timer = TIMER_SYSTICK;
    if (self->spoilers & SPOIL_16_BITS) {
        psf.timer = TIMER_CUSTOM;
        psf.frequency_hz = 4000000;
        psf.period = 1 << 16;
    }
    (self->spoilers & SPOIL_RING ? write_dump : write_stream)(self, &psf);
    return tl_save_file(folder, "trace.psf", psf.bytes->data, psf.bytes->len);
}

const TlWriter tl_psf_truth_writer = {
    .name = "psf",
    .kernel = { .has_inheritance = true, .has_heap = true, .can_hold_scheduler = true, .switches_at_exit = true },
    .spoilers = SPOIL_ANY,
    .tells = TELLS_LOSSES | TELLS_DEADLOCKS | TELLS_INVERSIONS | TELLS_WAKERS | TELLS_TICKS | TELLS_EVERY_LOCK,
    .has_buffer_per_cpu = true,
    .describe = describe,
    .save = save,
};
