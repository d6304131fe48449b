/* FreeRTOS 11's calls as waits, takes and gives.
 *
 * A call's result can come long after its effect, since a give may hand the CPU to the task that it wakes. So the take
 * or give is the first packet that proves it: a call within the call, or else the result.
 *
 * Earlier versions report most calls after any wait, alike for success and failure, so theirs are only listed. */
#include "tl-sv-interpreter-private.h"

enum {
    MOST_SEPARATE_OBJECTS = 8, /* at one address; firmware may create and delete one for each transfer */
    TO_FRONT = 1,              /* as a position in a queue */
    OVERWRITE = 2,
};

static TlSvCall *get_call(TlSvInterpreter *self, const TlSvDraft *draft)
{
    return tl_sv_get_call(self, draft->event.task, draft->type->is_from_interrupt);
}

/* The call within which this one was made. */
static TlSvCall *get_outer_call(TlSvInterpreter *self, const TlSvDraft *draft, bool *is_from_interrupt)
{
    TlSvCall *call = tl_sv_get_call(self, draft->event.task, true);
    *is_from_interrupt = call->role != TL_SV_ROLE_NONE;
    return *is_from_interrupt ? call : tl_sv_get_call(self, draft->event.task, false);
}

static void note_waits_are_reported(TlSvInterpreter *self)
{
    self->reports_entries = true;
    tl_sv_add_facts(self, TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS);
}

/* Objects */

static void apply_create_object(TlSvInterpreter *self, TlSvDraft *draft)
{
    unsigned last = MIN(draft->n_words, draft->type->n_parameters) - 1;
    *get_call(self, draft) = (TlSvCall){ self->epoch, TL_SV_ROLE_CREATE_OBJECT, .capacity = draft->words[0],
                                         .queue_type = draft->words[last] };
}

static void end_creation(TlSvInterpreter *self, TlSvDraft *draft, const TlSvCall *call)
{
    static const TlEntityKind kinds[] = { TL_ENTITY_QUEUE, TL_ENTITY_MUTEX, TL_ENTITY_SEMAPHORE, TL_ENTITY_SEMAPHORE,
                                          TL_ENTITY_MUTEX };
    TlEntityKind kind = call->queue_type < G_N_ELEMENTS(kinds) ? kinds[call->queue_type] : TL_ENTITY_QUEUE;
    TlSvHandle *handle = tl_sv_get_handle(self, draft->words[0]);
    TlEntityKind old_kind = tl_builder_get_entity(self->builder, handle->object)->kind;
    if (handle->address == 0)
        return;
    /* After a reboot, the same object is created again with no deletion between. */
    bool is_same = !handle->is_object_deleted || handle->n_objects >= MOST_SEPARATE_OBJECTS;
    if (old_kind != TL_ENTITY_OBJECT && (old_kind != kind || !is_same)) {
        handle->object = tl_sv_add_entity(self, handle, kind, "");
        handle->n_objects++;
    }
    handle->is_object_deleted = false;
    tl_builder_refine_kind(self->builder, handle->object, kind);
    tl_sv_set_subject(draft, TL_EVENT_OBJECT_CREATE, handle->object);
    draft->event.value = call->capacity;
}

static void apply_delete_object(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = tl_sv_get_handle(self, draft->words[0]);
    handle->is_object_deleted = true;
    g_clear_pointer(&handle->name, g_free);
    draft->event.kind = TL_EVENT_OBJECT_DELETE;
}

/* A queue that is emptied is as good as new. */
static void apply_reset(TlSvInterpreter *self, TlSvDraft *draft)
{
    const TlEntity *object = tl_builder_get_entity(self->builder, draft->event.object);
    if (object->kind == TL_ENTITY_QUEUE && draft->words[1] == 0) {
        draft->event.kind = TL_EVENT_OBJECT_CREATE;
        draft->event.value = object->capacity;
    }
}

/* Takes and gives */

/* For an object whose creation is not in the trace, the calls tell its kind. An item that is sent as 0 tells nothing:
 * it lies at the base address, or is a null pointer that was not shrunk. */
static void apply_entry(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    bool has_item = role == TL_SV_ROLE_RECEIVE || (role == TL_SV_ROLE_SEND && draft->args[1] != 0);
    bool is_ambiguous = role == TL_SV_ROLE_SEND && has_item && draft->words[1] == 0;
    if (role != TL_SV_ROLE_AWAIT && !is_ambiguous)
        tl_builder_refine_kind(self->builder, draft->event.object, has_item ? TL_ENTITY_QUEUE : TL_ENTITY_SEMAPHORE);
    *get_call(self, draft) =
        (TlSvCall){ self->epoch, role, draft->event.object, .position = role == TL_SV_ROLE_SEND ? draft->words[3] : 0 };
    note_waits_are_reported(self);
    tl_rtos_pass_over(self->tracker);
}

static bool is_give(const TlSvCall *call)
{
    return call->role == TL_SV_ROLE_SEND || call->role == TL_SV_ROLE_GIVE;
}

static bool is_undecided(const TlSvCall *call)
{
    return !call->has_succeeded && (is_give(call) || call->role == TL_SV_ROLE_RECEIVE || call->role == TL_SV_ROLE_TAKE);
}

static void succeed(TlSvInterpreter *self, TlSvDraft *draft, TlSvCall *call, bool is_from_interrupt)
{
    TlEvent *event = &draft->event;
    call->has_succeeded = true;
    event->kind = is_give(call) ? TL_EVENT_GIVE : TL_EVENT_TAKE;
    event->object = call->object;
    event->value = call->position == OVERWRITE ? TL_LEVEL_UNKNOWN : TL_LEVEL_BY_ONE;
    event->manner |=
        (call->position == TO_FRONT ? TL_MANNER_TO_FRONT : 0) | (is_from_interrupt ? TL_MANNER_IN_INTERRUPT : 0);
    if (is_from_interrupt && !tl_rtos_is_in_interrupt(self->tracker)) /* it is not the task's doing */
        event->task = TL_NO_ENTITY;
    if (is_give(call))
        tl_rtos_give(self->tracker, call->object, is_from_interrupt);
}

/* A call that is about to block holds the scheduler, and then also wakes tasks for what interrupts did meanwhile. */
static void apply_wake_waiter(TlSvInterpreter *self, TlSvDraft *draft)
{
    bool is_from_interrupt;
    TlSvCall *call = get_outer_call(self, draft, &is_from_interrupt);
    if (self->n_holds > 0 && !is_from_interrupt)
        return;
    self->handed_over = is_give(call) ? call->object : TL_NO_ENTITY;
    if (is_undecided(call))
        succeed(self, draft, call, is_from_interrupt);
    else if (is_give(call))
        tl_rtos_give(self->tracker, call->object, is_from_interrupt);
}

static void apply_mutex_step(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    TlSvCall *call = get_call(self, draft);
    self->is_requeueing = role != TL_SV_ROLE_OWN;
    self->mutex_holder = self->is_requeueing ? tl_sv_get_handle(self, draft->words[0]) : NULL;
    if (!is_undecided(call) || is_give(call) != (role == TL_SV_ROLE_DISINHERIT))
        return;
    tl_builder_refine_kind(self->builder, call->object, TL_ENTITY_SEMAPHORE);
    tl_builder_prove_mutex(self->builder, call->object, role == TL_SV_ROLE_INHERIT ? draft->event.object : TL_NO_ENTITY,
                           draft->event.time_ns);
    if (role != TL_SV_ROLE_INHERIT)
        succeed(self, draft, call, false);
}

/* The recorder sends no new priority for these, but a result of true says that there is one. */
static void end_inheritance(TlSvInterpreter *self, const TlSvDraft *draft)
{
    TlSvHandle *holder = g_steal_pointer(&self->mutex_holder);
    if (holder == NULL || holder->named_in == 0 || draft->n_words == 0 || draft->words[0] == 0)
        return;
    if (draft->type->role == TL_SV_ROLE_DISINHERIT) {
        holder->lent_in = 0;
    } else if (self->core->switch_code == TL_SV_RUN) {
        const TlSvHandle *waiter = tl_sv_get_handle(self, self->core->switch_id);
        int32_t priority = waiter->lent_in == self->epoch ? waiter->lent_priority : waiter->priority;
        holder->lent_priority = holder->lent_in == self->epoch ? MAX(holder->lent_priority, priority) : priority;
        holder->lent_in = self->epoch;
    }
    tl_sv_show_priority(self, holder, draft->event.time_ns);
}

static void apply_time_out(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *holder = tl_sv_get_handle(self, draft->words[0]);
    self->is_requeueing = true;
    holder->lent_priority = (int32_t)draft->words[1];
    if (holder->lent_in != 0)
        tl_sv_show_priority(self, holder, draft->event.time_ns);
}

static void apply_requeue(TlSvInterpreter *self, TlSvDraft *draft G_GNUC_UNUSED)
{
    self->is_requeueing = true;
}

static void apply_signal(TlSvInterpreter *self, TlSvDraft *draft)
{
    if (draft->type->role == TL_SV_ROLE_NOTIFY)
        draft->event.manner = TL_MANNER_NOTIFIES | (draft->type->is_from_interrupt ? TL_MANNER_IN_INTERRUPT : 0);
    tl_rtos_give(self->tracker, draft->event.object, draft->type->is_from_interrupt);
}

/* Waits */

static void apply_place(TlSvInterpreter *self, TlSvDraft *draft)
{
    draft->event.object = get_call(self, draft)->object;
    draft->event.manner = get_call(self, draft)->role == TL_SV_ROLE_SEND ? TL_MANNER_SENDS : 0;
    draft->event.kind = draft->event.object != TL_NO_ENTITY ? TL_EVENT_WAIT : TL_EVENT_OTHER;
    self->core->is_leaving = true;
    tl_rtos_wait(self->tracker, false);
}

/* These only may wait. If they do, and not for ever, a `block` follows. */
static void apply_delay(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    TlEntityId task = tl_rtos_is_in_interrupt(self->tracker) ? TL_NO_ENTITY : draft->event.task;
    note_waits_are_reported(self);
    *get_call(self, draft) = (TlSvCall){ self->epoch, role };
    draft->event.kind = TL_EVENT_WAIT;
    if (role == TL_SV_ROLE_AWAIT_NOTICE)
        draft->event.object = task;
    else if (role == TL_SV_ROLE_DELAY)
        tl_rtos_sleep_for(self->tracker, draft->words[0]);
    else if (task != TL_NO_ENTITY)
        tl_builder_add_pace(self->builder, task, draft->words[1] * tl_rtos_get_tick_length(self->tracker));
}

/* The scheduler */

static void apply_hold(TlSvInterpreter *self, TlSvDraft *draft G_GNUC_UNUSED)
{
    if (self->n_holds == 0)
        tl_sv_forget_hold(self);
    self->n_holds++;
    self->reports_entries = true;
    tl_rtos_pass_over(self->tracker);
}

/* A hold whose start is not in the trace may be as old as the trace. */
static void apply_release(TlSvInterpreter *self, TlSvDraft *draft G_GNUC_UNUSED)
{
    if (self->n_holds == 0)
        tl_sv_note_interruption(self, tl_builder_get_range(self->builder).start_ns);
    self->is_hold_cut = self->n_holds == 0;
    self->n_holds -= self->n_holds > 0;
    self->is_releasing = self->n_holds == 0;
    tl_rtos_pass_over(self->tracker);
}

/* The interrupt around the first of these has been counted already. */
static void apply_tick(TlSvInterpreter *self, TlSvDraft *draft)
{
    self->n_ticks -= !self->reports_entries && self->n_ticks > 0;
    self->reports_entries = true;
    tl_sv_count_tick(self, draft);
}

static void apply_skip_ticks(TlSvInterpreter *self, TlSvDraft *draft)
{
    self->n_ticks += draft->words[0];
}

/* Results */

static void end_open_call(TlSvInterpreter *self, TlSvDraft *draft, TlSvCall *call)
{
    bool has_result = draft->n_words > 0;
    draft->event.object = call->object;
    draft->event.manner = call->role == TL_SV_ROLE_SEND ? TL_MANNER_SENDS : 0;
    if (call->role == TL_SV_ROLE_CREATE_OBJECT && has_result)
        end_creation(self, draft, call);
    else if (is_undecided(call) && has_result && draft->words[0] != 0)
        succeed(self, draft, call, draft->type->is_from_interrupt);
    else if (is_undecided(call) && has_result)
        draft->event.kind = TL_EVENT_WAIT_FAILED;
    else if (!draft->type->is_from_interrupt)
        tl_builder_set_awaited(self->builder, draft->event.task, TL_NO_ENTITY);
    if (call->role == TL_SV_ROLE_AWAIT_NOTICE && has_result && draft->words[0] != 0) {
        draft->event.object = draft->event.task;
        draft->event.manner = TL_MANNER_IS_NOTIFIED;
    }
    call->role = TL_SV_ROLE_NONE;
    call->object = TL_NO_ENTITY;
}

/* A call whose entry is not in the trace shows what it was as it returns. A take of an unknown semaphore may have been
 * that of a lock, unless an interrupt gave it. */
static void identify_joined_call(TlSvInterpreter *self, const TlSvDraft *draft, TlSvCall *call)
{
    TlSvRole role = draft->type->role;
    bool has_failed = draft->n_words == 0 || draft->words[0] == 0;
    call->is_joined = false;
    if (call->object != TL_NO_ENTITY) {
        call->role = role;
        tl_builder_refine_kind(self->builder, call->object,
                               role == TL_SV_ROLE_TAKE ? TL_ENTITY_SEMAPHORE : TL_ENTITY_QUEUE);
    } else if (role == TL_SV_ROLE_TAKE && (has_failed || call->was_woken_by_task)) {
        tl_builder_add_clue(self->builder, draft->event.task, (TlClue){ call->woken_ns, TL_CLUE_HANDOVER });
    }
}

void tl_sv_end_call(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    if ((role == TL_SV_ROLE_TAKE || role == TL_SV_ROLE_RECEIVE) && get_call(self, draft)->is_joined)
        identify_joined_call(self, draft, get_call(self, draft));
    if (role == TL_SV_ROLE_RELEASE)
        self->is_releasing = false;
    else if (role == TL_SV_ROLE_WAKE_WAITER)
        self->handed_over = TL_NO_ENTITY;
    else if (role == TL_SV_ROLE_INHERIT || role == TL_SV_ROLE_DISINHERIT)
        end_inheritance(self, draft);
    else if (role != TL_SV_ROLE_NONE && get_call(self, draft)->role == role)
        end_open_call(self, draft, get_call(self, draft));
    self->is_requeueing &= role < TL_SV_ROLE_INHERIT || role > TL_SV_ROLE_REQUEUE;
    if (draft->event.kind != TL_EVENT_GIVE)
        tl_rtos_pass_over(self->tracker);
}

const TlSvRoleRow tl_sv_call_roles[TL_SV_N_ROLES] = {
    [TL_SV_ROLE_CREATE_OBJECT] = { apply_create_object, 3 },
    [TL_SV_ROLE_DELETE_OBJECT] = { apply_delete_object, 1 },
    [TL_SV_ROLE_RESET] = { apply_reset, 2 },
    [TL_SV_ROLE_SEND] = { apply_entry, 4 },
    [TL_SV_ROLE_GIVE] = { apply_entry, 1 },
    [TL_SV_ROLE_RECEIVE] = { apply_entry, 1 },
    [TL_SV_ROLE_TAKE] = { apply_entry, 1 },
    [TL_SV_ROLE_AWAIT] = { apply_entry, 1 },
    [TL_SV_ROLE_SIGNAL] = { apply_signal, 1 },
    [TL_SV_ROLE_NOTIFY] = { apply_signal, 1 },
    [TL_SV_ROLE_AWAIT_NOTICE] = { apply_delay },
    [TL_SV_ROLE_DELAY] = { apply_delay, 1 },
    [TL_SV_ROLE_DELAY_UNTIL] = { apply_delay, 2 },
    [TL_SV_ROLE_PLACE] = { apply_place },
    [TL_SV_ROLE_WAKE_WAITER] = { apply_wake_waiter },
    [TL_SV_ROLE_OWN] = { apply_mutex_step },
    [TL_SV_ROLE_INHERIT] = { apply_mutex_step, 1 },
    [TL_SV_ROLE_DISINHERIT] = { apply_mutex_step, 1 },
    [TL_SV_ROLE_TIME_OUT] = { apply_time_out, 2 },
    [TL_SV_ROLE_REQUEUE] = { apply_requeue },
    [TL_SV_ROLE_HOLD] = { apply_hold },
    [TL_SV_ROLE_RELEASE] = { apply_release },
    [TL_SV_ROLE_TICK] = { apply_tick },
    [TL_SV_ROLE_SKIP_TICKS] = { apply_skip_ticks, 1 },
};
