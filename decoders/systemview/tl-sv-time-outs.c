/* Where the calls that wait are not reported, a wait that the tick ends is a sleep or a time-out. That of a lock lies
 * in the middle of a job, and shows by being unlike the task's other waits. */
#include "tl-sv-interpreter-private.h"

static void doubt(TlSvInterpreter *self, const TlSvHandle *handle, int64_t time_ns)
{
    tl_builder_add_clue(self->builder, handle->task, (TlClue){ time_ns, TL_CLUE_HANDOVER });
}

/* FreeRTOS reports its delays, so any other such wait has timed out. A task that waits in no other way, as that of the
 * timers does, rests like that. */
static void judge_by_delays(TlSvInterpreter *self, TlSvHandle *handle, bool is_time_out, int64_t time_ns)
{
    TlSvWaits *waits = &handle->waits;
    if (is_time_out && waits->has_other_waits)
        doubt(self, handle, time_ns);
    else if (!is_time_out && !waits->has_other_waits && waits->has_timed_out)
        doubt(self, handle, waits->timed_out_ns);
    waits->has_other_waits |= !is_time_out;
    waits->has_timed_out |= is_time_out;
    waits->timed_out_ns = is_time_out ? time_ns : waits->timed_out_ns;
}

/* Elsewhere only the cause in `block` tells one kind of wait from another. */
static void judge_by_cause(TlSvInterpreter *self, TlSvHandle *handle, int64_t time_ns)
{
    TlSvWaits *waits = &handle->waits;
    waits->first_cause = waits->has_timed_out ? waits->first_cause : waits->cause;
    waits->has_timed_out = true;
    if (waits->cause != waits->first_cause)
        doubt(self, handle, time_ns);
}

void tl_sv_suspect_time_out(TlSvInterpreter *self, TlSvHandle *handle, const TlSvDraft *draft)
{
    if (self->reports_entries || handle->waits.ran_in != self->epoch || tl_rtos_is_on_cpu(self->tracker, handle->task))
        return;
    const TlEntity *task = tl_builder_get_entity(self->builder, handle->task);
    int64_t time_ns = draft->event.time_ns;
    bool is_by_tick = self->tick != TL_NO_ENTITY && draft->event.task == self->tick;
    if (task->series.latest.state == TL_STATE_SUSPENDED)
        return;
    if (tl_sv_get_call(self, handle->task, false)->role == TL_SV_ROLE_LOCK)
        doubt(self, handle, time_ns);
    else if (self->system->is_freertos)
        judge_by_delays(self, handle, is_by_tick && !tl_sv_is_delayed(task), time_ns);
    else if (is_by_tick)
        judge_by_cause(self, handle, time_ns);
}
