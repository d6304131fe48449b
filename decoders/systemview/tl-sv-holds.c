/* While FreeRTOS's scheduler is suspended, a task that comes due gets its `ready` only at the end. The tracker finds
 * most such holds from ticks and gives. Where it cannot, the task was due at one of the interrupts since the hold
 * began.
 *
 * Version 11 reports when that was. Version 10 does not, but no hold outlasts a switch, and only a hold lets a task end
 * another's delay. */
#include "tl-sv-interpreter-private.h"

void tl_sv_forget_hold(TlSvInterpreter *self)
{
    self->n_holds = self->n_recounted = 0;
    if (G_UNLIKELY(self->held_ticks->len > 0))
        g_array_set_size(self->held_ticks, 0);
    self->is_releasing = false;
    self->core->interruptions = (TlRange){ TL_TIME_MAX, TL_TIME_MAX };
}

void tl_sv_note_interruption(TlSvInterpreter *self, int64_t time_ns)
{
    TlRange *interruptions = &self->core->interruptions;
    *interruptions = (TlRange){ MIN(interruptions->start_ns, time_ns), time_ns };
}

/* Version 11 saves up the ticks of a hold, and reports them again as it counts them. */
void tl_sv_count_tick(TlSvInterpreter *self, TlSvDraft *draft)
{
    if (!self->reports_entries || self->n_holds > 0)
        tl_sv_note_interruption(self, draft->event.time_ns);
    if (self->n_holds > 0)
        g_array_append_val(self->held_ticks, draft->event.time_ns);
    else if (self->is_releasing && !tl_rtos_is_in_interrupt(self->tracker))
        self->n_recounted++;
    if (self->n_holds > 0 || (!self->reports_entries && self->kernel.n_cores > 1)) /* each core has its own interrupt */
        return;
    tl_rtos_tick(self->tracker, ++self->n_ticks);
    if (self->reports_entries) {
        draft->event.kind = TL_EVENT_TICK;
        draft->event.value = self->n_ticks;
    }
}

bool tl_sv_is_delayed(const TlEntity *task)
{
    const TlColumn *causes = &task->counterparts;
    return task->series.latest.state == TL_STATE_BLOCKED && causes->length > 0 &&
           tl_column_get(causes, TlCounterpart, causes->length - 1)->is_recorded && task->awaited == TL_NO_ENTITY;
}

/* When the tick came that is being counted again. This needs no knowledge of the tick's length. */
static bool find_recounted_tick(const TlSvInterpreter *self, int64_t *time_ns)
{
    if (self->is_hold_cut || self->kernel.n_cores > 1 || self->n_recounted == 0 ||
        self->n_recounted > self->held_ticks->len)
        return false;
    *time_ns = g_array_index(self->held_ticks, int64_t, self->n_recounted - 1);
    return true;
}

G_GNUC_NO_INLINE static void wake_after_hold(TlSvInterpreter *self, TlEntityId id, int64_t time_ns)
{
    const TlEntity *task = tl_builder_get_entity(self->builder, id);
    TlRange interruptions = self->core->interruptions;
    int64_t earliest_ns = MAX(interruptions.start_ns, task->series.latest.since_ns);
    bool is_timed = !self->is_hold_cut && tl_sv_is_delayed(task) && tl_rtos_get_tick_length(self->tracker) > 0;
    bool is_held = self->reports_entries ? self->is_releasing && !is_timed : tl_sv_is_delayed(task);
    TlRange hold = { earliest_ns, time_ns };
    int64_t due_ns = time_ns;
    if (tl_sv_is_delayed(task) && find_recounted_tick(self, &due_ns))
        earliest_ns = due_ns = MAX(due_ns, earliest_ns);
    size_t n_known = task->lateness.length;
    tl_rtos_ready(self->tracker, id);
    if (is_held && time_ns - earliest_ns > TL_SHORTEST_HOLD_NS &&
        tl_builder_get_entity(self->builder, id)->lateness.length == n_known)
        tl_builder_add_lateness(self->builder, id,
                                &(TlLateness){ time_ns, due_ns, earliest_ns, hold, tl_rtos_get_task(self->tracker) });
}

/* A task whose call began before the recording shows what it waited for by who wakes it. */
static void join_call(TlSvInterpreter *self, TlEntityId task, int64_t time_ns)
{
    TlSvCall *call = tl_sv_get_call(self, task, false);
    if (call->role != TL_SV_ROLE_NONE)
        return;
    *call = (TlSvCall){ self->epoch, .object = self->handed_over, .is_joined = true,
                        .was_woken_by_task = !tl_rtos_is_in_interrupt(self->tracker), .woken_ns = time_ns };
    bool is_queue = tl_builder_get_entity(self->builder, call->object)->kind == TL_ENTITY_QUEUE;
    if (call->object != TL_NO_ENTITY)
        call->role = is_queue ? TL_SV_ROLE_RECEIVE : TL_SV_ROLE_TAKE;
}

void tl_sv_wake(TlSvInterpreter *self, TlEntityId task, int64_t time_ns)
{
    if (!self->is_requeueing)
        join_call(self, task, time_ns);
    if (self->is_requeueing)
        tl_rtos_requeue(self->tracker, task);
    else if (self->core->interruptions.start_ns < time_ns && !tl_rtos_is_in_interrupt(self->tracker))
        wake_after_hold(self, task, time_ns);
    else
        tl_rtos_ready(self->tracker, task);
}
