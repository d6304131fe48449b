/* The CPUs, with the IRQs and soft IRQs that are open on each. */
#include "tl-id-table.h"
#include "tl-linux-private.h"

#include <inttypes.h>

enum {
    MAX_HANDLER_NAMES_SIZE = 64,
};

typedef struct {
    uint64_t number;
    TlEntityId entity;
} Interrupt;

/* One interrupt on one CPU. */
typedef struct {
    uint64_t number;
    TlLinuxLevel level;
    TlEntityId interrupt;
    GList link; /* its place among the open ones; `data` is set while it has one */
    bool is_raised;
} Line;

static void free_cpu(void *data)
{
    TlLinuxCpu *cpu = data;
    for (TlLinuxLevel level = 0; cpu != NULL && level < TL_LINUX_N_LEVELS; level++)
        g_hash_table_unref(cpu->lines[level]);
    g_free(cpu);
}

void tl_linux_init_cpus(TlLinux *self)
{
    self->cpus = g_ptr_array_new_with_free_func(free_cpu);
    for (TlLinuxLevel level = 0; level < TL_LINUX_N_LEVELS; level++)
        self->interrupts[level] = tl_id_table_new(g_free);
}

void tl_linux_finish_cpus(TlLinux *self)
{
    g_ptr_array_unref(self->cpus);
    for (TlLinuxLevel level = 0; level < TL_LINUX_N_LEVELS; level++)
        g_hash_table_unref(self->interrupts[level]);
}

TlLinuxCpu *tl_linux_find_cpu(const TlLinux *self, uint32_t number)
{
    return number < self->cpus->len ? self->cpus->pdata[number] : NULL;
}

void tl_linux_add_cpu(TlLinux *self, uint32_t number)
{
    if (tl_linux_find_cpu(self, number) != NULL || number >= TL_MAX_CPUS)
        return;
    if (number >= self->cpus->len)
        g_ptr_array_set_size(self->cpus, (int)number + 1);
    TlLinuxCpu *cpu = self->cpus->pdata[number] = g_new(TlLinuxCpu, 1);
    *cpu = (TlLinuxCpu){ tl_builder_get_cpu(self->builder, number), .lossy_until_ns = TL_TIME_MIN };
    for (TlLinuxLevel level = 0; level < TL_LINUX_N_LEVELS; level++)
        cpu->lines[level] = tl_id_table_new(g_free);
}

TlEntityId tl_linux_find_on_cpu(const TlLinux *self, uint64_t tid, uint32_t number)
{
    const TlLinuxThread *thread = tl_id_table_find(self->threads, tid);
    const TlLinuxCpu *cpu = tl_linux_find_cpu(self, number);
    return cpu == NULL || !cpu->has_switched || cpu->current == thread ? tl_linux_get_task(thread) : TL_NO_ENTITY;
}

TlEntityId tl_linux_get_current(const TlLinux *self, uint32_t number)
{
    const TlLinuxCpu *cpu = tl_linux_find_cpu(self, number);
    return cpu != NULL ? tl_linux_get_task(cpu->current) : TL_NO_ENTITY;
}

static const Line *get_innermost(const TlLinuxCpu *cpu, TlLinuxLevel level)
{
    return cpu->open[level].tail != NULL ? cpu->open[level].tail->data : NULL;
}

static const Line *get_executing(const TlLinuxCpu *cpu)
{
    return get_innermost(cpu, cpu->open[TL_LINUX_HARD].length > 0 ? TL_LINUX_HARD : TL_LINUX_SOFT);
}

static TlState get_executing_state(TlLinuxLevel level)
{
    return level == TL_LINUX_HARD ? TL_STATE_IRQ : TL_STATE_SOFTIRQ;
}

void tl_linux_begin(TlLinux *self, TlEvent *event, uint32_t cpu)
{
    if (G_UNLIKELY(tl_linux_find_cpu(self, cpu) == NULL))
        tl_linux_add_cpu(self, cpu);
    self->event = event;
    self->cpu = self->cpus->pdata[cpu];
    event->cpu = self->cpu->entity;
    const Line *line = get_executing(self->cpu);
    event->task = line != NULL ? line->interrupt : tl_linux_get_task(self->cpu->current);
}

TlEntityId tl_linux_note_context(TlLinux *self, uint64_t tid, bool is_in_interrupt)
{
    const TlLinuxThread *current = self->cpu->current;
    bool is_current = current != NULL && current->tid == tid;
    TlEntityId task = is_current ? current->task : tl_linux_get_task(tl_linux_get_thread(self, tid));
    if (task != tl_linux_get_task(current) && self->cpu->has_switched &&
        self->cpu->lossy_until_ns >= self->cpu->switched_ns)
        self->cpu->lacks_switch = true;
    if (get_executing(self->cpu) != NULL)
        return TL_NO_ENTITY;
    if (is_in_interrupt)
        self->event->task = TL_NO_ENTITY;
    return is_in_interrupt || is_current ? TL_NO_ENTITY : task;
}

void tl_linux_set_cpu_state(TlLinux *self, TlState state)
{
    TlEntityId holder = tl_linux_get_task(self->cpu->current);
    if (state == TL_STATE_IRQ || state == TL_STATE_SOFTIRQ)
        holder = get_innermost(self->cpu, state == TL_STATE_IRQ ? TL_LINUX_HARD : TL_LINUX_SOFT)->interrupt;
    tl_builder_set_cpu_state(self->builder, self->cpu->entity, self->event->time_ns, state, holder);
}

void tl_linux_resume(TlLinux *self)
{
    const TlLinuxCpu *cpu = self->cpu;
    const Line *line = get_executing(cpu);
    TlState busy = tl_linux_get_busy_state(cpu->current);
    tl_linux_set_state(self, cpu->current, line != NULL ? TL_STATE_INTERRUPTED : busy);
    tl_linux_set_cpu_state(self, line != NULL           ? get_executing_state(line->level)
                                 : cpu->current != NULL ? busy
                                 : cpu->has_switched    ? TL_STATE_IDLE
                                                        : TL_STATE_UNKNOWN);
}

/* Interrupts */

/* NULL for a hard IRQ, whose events name it. */
static const char *get_fixed_name(TlLinuxLevel level, uint64_t number)
{
    static const char *const soft_names[] = { "HI",           "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                              "BLOCK_IOPOLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };
    return level == TL_LINUX_SOFT && number < G_N_ELEMENTS(soft_names) ? soft_names[number] : NULL;
}

static TlEntityId get_interrupt(TlLinux *self, TlLinuxLevel level, uint64_t number)
{
    Interrupt *interrupt = tl_id_table_get(self->interrupts[level], number, sizeof *interrupt);
    if (interrupt->entity == TL_NO_ENTITY) {
        g_autofree char *name =
            g_strdup_printf("%s %" PRId64, level == TL_LINUX_HARD ? "IRQ" : "softirq", (int64_t)number);
        interrupt->entity = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, name);
        if (get_fixed_name(level, number) != NULL)
            tl_builder_set_label(self->builder, interrupt->entity, get_fixed_name(level, number));
    }
    return interrupt->entity;
}

static Line *get_line(TlLinux *self, TlLinuxLevel level, uint64_t number)
{
    Line *line = tl_id_table_get(self->cpu->lines[level], number, sizeof *line);
    if (line->interrupt == TL_NO_ENTITY) {
        line->level = level;
        line->interrupt = get_interrupt(self, level, number);
    }
    return line;
}

static void update_lane(TlLinux *self, const Line *line)
{
    TlState state = line->link.data != NULL ? TL_STATE_INTERRUPTED : TL_STATE_NONE;
    if (line == get_executing(self->cpu))
        state = get_executing_state(line->level);
    tl_builder_set_interrupt_state(self->builder, line->interrupt, self->cpu->entity, self->event->time_ns, state);
}

void tl_linux_prolong_loss(TlLinux *self, TlLinuxCpu *cpu, int64_t end_ns)
{
    cpu->may_lack_exit = false;
    if (end_ns <= cpu->lossy_until_ns)
        return;
    tl_builder_add_loss(self->builder, cpu->entity, (TlRange){ cpu->lossy_until_ns, end_ns }, 0);
    cpu->lossy_until_ns = end_ns;
    self->lossy_until_ns = MAX(self->lossy_until_ns, end_ns);
}

/* A line that is open already moves to the end. */
static void set_open(TlLinux *self, Line *line, bool is_open)
{
    GQueue *open = &self->cpu->open[line->level];
    const Line *before = get_executing(self->cpu);
    if (line->link.data != NULL)
        g_queue_unlink(open, &line->link);
    line->link.data = is_open ? line : NULL;
    if (is_open)
        g_queue_push_tail_link(open, &line->link);

    const Line *after = get_executing(self->cpu);
    if (after == NULL && self->cpu->may_lack_exit)
        tl_linux_prolong_loss(self, self->cpu, self->event->time_ns);
    update_lane(self, line);
    if (before != NULL && before != line)
        update_lane(self, before);
    if (after != NULL && after != line)
        update_lane(self, after);
}

static void set_raised(TlLinux *self, Line *line, bool is_raised)
{
    TlLinuxCpu *cpu = self->cpu;
    if (line->is_raised == is_raised)
        return;
    line->is_raised = is_raised;
    cpu->n_raised = is_raised ? cpu->n_raised + 1 : cpu->n_raised - 1;
    tl_builder_set_cpu_raised(self->builder, cpu->entity, self->event->time_ns, cpu->n_raised > 0);
}

/* Several devices can share an IRQ. */
static void add_handler_name(TlLinux *self, const Line *line, const char *name)
{
    if (get_fixed_name(line->level, line->number) != NULL)
        name = get_fixed_name(line->level, line->number);
    const char *known = tl_builder_get_entity(self->builder, line->interrupt)->id;
    if (name == NULL || strstr(known, name) != NULL || strlen(known) > MAX_HANDLER_NAMES_SIZE)
        return;
    g_autofree char *names = g_strconcat(known, known[0] != '\0' ? ", " : "", name, NULL);
    tl_builder_set_id(self->builder, line->interrupt, names);
    tl_builder_set_label(self->builder, line->interrupt, names);
}

void tl_linux_enter_interrupt(TlLinux *self, TlLinuxLevel level, uint64_t number, const char *handler)
{
    Line *line = get_line(self, level, number);
    tl_linux_add_facts(self, TL_FACT_INTERRUPTS);
    add_handler_name(self, line, handler);
    set_raised(self, line, false);
    set_open(self, line, true);
    tl_linux_set_state(self, self->cpu->current, TL_STATE_INTERRUPTED);
    tl_linux_set_cpu_state(self, get_executing_state(level));
    tl_linux_classify_event(self, TL_EVENT_INTERRUPT_ENTER, line->interrupt);
}

void tl_linux_leave_interrupt(TlLinux *self, TlLinuxLevel level, uint64_t number)
{
    Line *line = get_line(self, level, number);
    set_open(self, line, false);
    tl_linux_resume(self);
    tl_linux_classify_event(self, TL_EVENT_INTERRUPT_LEAVE, line->interrupt);
}

void tl_linux_raise(TlLinux *self, uint64_t number)
{
    Line *line = get_line(self, TL_LINUX_SOFT, number);
    set_raised(self, line, true);
    self->event->object = line->interrupt;
}

void tl_linux_close_interrupts(TlLinux *self)
{
    for (TlLinuxLevel level = 0; level < TL_LINUX_N_LEVELS; level++)
        while (self->cpu->open[level].head != NULL)
            set_open(self, self->cpu->open[level].head->data, false);
}
