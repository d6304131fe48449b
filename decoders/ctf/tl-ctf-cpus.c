#include "tl-ctf-cpus.h"

#include "tl-ctf-table.h"

#include <inttypes.h>

typedef struct {
    uint64_t number;
    TlEntityId entity;
} Interrupt;

static void free_cpu(void *data)
{
    TlCtfCpu *self = data;
    for (TlCtfLevel level = 0; self != NULL && level < TL_CTF_N_LEVELS; level++)
        g_hash_table_unref(self->lines[level]);
    g_free(self);
}

void tl_ctf_cpus_init(TlCtfCpus *self, TlBuilder *builder)
{
    *self = (TlCtfCpus){ builder, g_ptr_array_new_with_free_func(free_cpu) };
    for (TlCtfLevel level = 0; level < TL_CTF_N_LEVELS; level++)
        self->interrupts[level] = tl_ctf_table_new(g_free);
}

void tl_ctf_cpus_clear(TlCtfCpus *self)
{
    g_ptr_array_unref(self->cpus);
    for (TlCtfLevel level = 0; level < TL_CTF_N_LEVELS; level++)
        g_hash_table_unref(self->interrupts[level]);
}

TlCtfCpu *tl_ctf_cpus_get(TlCtfCpus *self, uint32_t number)
{
    if (number >= self->cpus->len)
        g_ptr_array_set_size(self->cpus, (int)number + 1);
    if (self->cpus->pdata[number] == NULL) {
        TlCtfCpu *cpu = self->cpus->pdata[number] = g_new(TlCtfCpu, 1);
        *cpu = (TlCtfCpu){ self->builder, tl_builder_get_cpu(self->builder, number), TL_STATE_UNKNOWN };
        for (TlCtfLevel level = 0; level < TL_CTF_N_LEVELS; level++)
            cpu->lines[level] = tl_ctf_table_new(g_free);
    }
    return self->cpus->pdata[number];
}

static TlEntityId get_interrupt(TlCtfCpus *self, TlCtfLevel level, uint64_t number)
{
    Interrupt *interrupt = tl_ctf_table_get(self->interrupts[level], number, sizeof *interrupt);
    if (interrupt->entity == TL_NO_ENTITY) {
        g_autofree char *name =
            g_strdup_printf("%s %" PRId64, level == TL_CTF_HARD ? "IRQ" : "softirq", (int64_t)number);
        interrupt->entity = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, name);
    }
    return interrupt->entity;
}

TlCtfLine *tl_ctf_cpus_get_line(TlCtfCpus *self, TlCtfCpu *cpu, TlCtfLevel level, uint64_t number)
{
    TlCtfLine *line = tl_ctf_table_get(cpu->lines[level], number, sizeof *line);
    if (line->interrupt == TL_NO_ENTITY) {
        line->level = level;
        line->interrupt = get_interrupt(self, level, number);
    }
    return line;
}

static const TlCtfLine *get_innermost(const TlCtfCpu *self, TlCtfLevel level)
{
    return self->open[level].tail != NULL ? self->open[level].tail->data : NULL;
}

static const TlCtfLine *get_executing(const TlCtfCpu *self)
{
    return get_innermost(self, self->open[TL_CTF_HARD].length > 0 ? TL_CTF_HARD : TL_CTF_SOFT);
}

TlEntityId tl_ctf_cpu_get_context(const TlCtfCpu *self)
{
    const TlCtfLine *line = get_executing(self);
    return line != NULL ? line->interrupt : tl_ctf_thread_get_task(self->current);
}

void tl_ctf_cpu_set_state(TlCtfCpu *self, int64_t time_ns, TlState state)
{
    TlEntityId holder = tl_ctf_thread_get_task(self->current);
    if (state == TL_STATE_IRQ || state == TL_STATE_SOFTIRQ) {
        const TlCtfLine *line = get_innermost(self, state == TL_STATE_IRQ ? TL_CTF_HARD : TL_CTF_SOFT);
        holder = line != NULL ? line->interrupt : TL_NO_ENTITY;
    }
    self->state = state;
    tl_builder_set_cpu_state(self->builder, self->entity, time_ns, state, holder);
}

TlState tl_ctf_cpu_get_base_state(const TlCtfCpu *self)
{
    if (self->current != NULL)
        return tl_ctf_thread_get_busy_state(self->current);
    return self->has_switched ? TL_STATE_IDLE : TL_STATE_UNKNOWN;
}

static void update_lane(TlCtfCpu *self, const TlCtfLine *line, int64_t time_ns)
{
    TlState state = line->link.data != NULL ? TL_STATE_INTERRUPTED : TL_STATE_NONE;
    if (line == get_executing(self))
        state = line->level == TL_CTF_HARD ? TL_STATE_IRQ : TL_STATE_SOFTIRQ;
    tl_builder_set_interrupt_state(self->builder, line->interrupt, self->entity, time_ns, state);
}

void tl_ctf_cpu_set_open(TlCtfCpu *self, TlCtfLine *line, int64_t time_ns, bool is_open)
{
    const TlCtfLine *before = get_executing(self);
    if (line->link.data != NULL)
        g_queue_unlink(&self->open[line->level], &line->link);
    line->link.data = is_open ? line : NULL;
    if (is_open)
        g_queue_push_tail_link(&self->open[line->level], &line->link);

    const TlCtfLine *after = get_executing(self);
    update_lane(self, line, time_ns);
    if (before != NULL && before != line)
        update_lane(self, before, time_ns);
    if (after != NULL && after != line)
        update_lane(self, after, time_ns);
}

void tl_ctf_cpu_set_raised(TlCtfCpu *self, TlCtfLine *line, int64_t time_ns, bool is_raised)
{
    if (line->is_raised == is_raised)
        return;
    line->is_raised = is_raised;
    self->n_raised = is_raised ? self->n_raised + 1 : self->n_raised - 1;
    tl_builder_set_cpu_raised(self->builder, self->entity, time_ns, self->n_raised > 0);
}
