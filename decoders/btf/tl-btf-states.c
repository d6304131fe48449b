/* The one state that a process's lane shows, while several of its instances are alive. */
#include "tl-btf-system-private.h"

/* The lane shows the first of these that any instance is in. */
static const TlState precedence[] = {
    TL_STATE_RUNNING, TL_STATE_POLLING, TL_STATE_INTERRUPTED, TL_STATE_PARKING,
    TL_STATE_BLOCKED, TL_STATE_READY,   TL_STATE_WAITING,     TL_STATE_UNKNOWN,
};

static TlState find_state(const TlBtfProcess *process)
{
    for (size_t i = 0; i < G_N_ELEMENTS(precedence); i++)
        if (process->n_counted[precedence[i]] > 0)
            return precedence[i];
    return TL_STATE_SUSPENDED;
}

void tl_btf_count_instance(TlBtfSystem *self, TlBtfInstance *instance, TlState state)
{
    TlBtfProcess *process = instance->process;
    process->n_counted[instance->counted] -= instance->counted != TL_STATE_NONE;
    process->n_counted[state] += state != TL_STATE_NONE;
    instance->counted = state;

    TlState shown = state == TL_STATE_RUNNING ? state : find_state(process);
    if (shown == process->state)
        return;
    process->state = shown;
    if (process->is_interrupt) {
        TlState lane = shown == TL_STATE_RUNNING ? TL_STATE_IRQ : shown == TL_STATE_SUSPENDED ? TL_STATE_NONE : shown;
        tl_builder_set_interrupt_state(self->builder, process->entity, TL_NO_ENTITY, self->now_ns, lane);
    } else {
        tl_builder_set_task_state(self->builder, process->entity, self->now_ns, shown);
    }
    tl_btf_update_calls(self, process);
}
