/* The packets that change what tasks and interrupts do. */
#include "tl-sv-interpreter-private.h"

#include <glib/gi18n.h>

/* Interrupts */

static void apply_isr_enter(TlSvInterpreter *self, TlSvDraft *draft)
{
    const TlSvNumbered *interrupt =
        tl_sv_use_numbered(self, self->interrupts, draft->words[0], TL_ENTITY_INTERRUPT, "ISR ");
    tl_sv_add_facts(self, TL_FACT_INTERRUPTS);
    self->tick = interrupt->is_tick ? interrupt->entity : self->tick;
    if (interrupt->is_tick && self->system->is_freertos && !self->reports_entries)
        tl_sv_count_tick(self, draft);
    else if (self->n_holds > 0)
        tl_sv_note_interruption(self, draft->event.time_ns);
    tl_rtos_begin_interrupt(self->tracker, tl_sv_set_subject(draft, TL_EVENT_INTERRUPT_ENTER, interrupt->entity));
}

static void apply_isr_exit(TlSvInterpreter *self, TlSvDraft *draft)
{
    tl_sv_set_subject(draft, TL_EVENT_INTERRUPT_LEAVE, tl_rtos_end_interrupt(self->tracker));
}

/* The lives of tasks */

static inline TlSvHandle *refer_to_task(TlSvInterpreter *self, TlSvDraft *draft, uint32_t id)
{
    TlSvHandle *handle = tl_sv_refer_to_task(self, tl_sv_get_handle(self, id));
    tl_sv_set_subject(draft, TL_EVENT_OTHER, handle->task);
    return handle;
}

static inline bool is_idle(const TlSvInterpreter *self, const TlSvHandle *handle)
{
    return !handle->is_task && (handle->is_idle || (self->system->idles_in_task_zero && handle->address == 0));
}

static bool is_idle_name(TlSlice name)
{
    if (!tl_slice_skip(&name, "IDLE") && !tl_slice_skip(&name, "idle"))
        return false;
    tl_slice_skip(&name, " ");
    tl_slice_take_digits(&name);
    return name.size == 0;
}

/* A task that was made ready before it showed itself has not been ready for longer than that, so its lane begins there.
 */
G_GNUC_NO_INLINE static void make_task(TlSvInterpreter *self, TlSvHandle *handle)
{
    handle->is_task = true;
    tl_builder_refine_kind(self->builder, handle->task, TL_ENTITY_TASK);
    if (handle->created_in == self->epoch)
        tl_rtos_create(self->tracker, handle->task);
    else if (handle->readied_in == self->epoch)
        tl_builder_set_task_state(self->builder, handle->task, handle->readied_ns, TL_STATE_UNKNOWN);
    else
        tl_builder_set_preexisting(self->builder, handle->task);
}

static void apply_create(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = refer_to_task(self, draft, draft->words[0]);
    handle->created_in = self->epoch;
    if (handle->is_task) {
        draft->event.kind = TL_EVENT_TASK_CREATE;
        tl_rtos_create(self->tracker, handle->task);
    }
}

void tl_sv_show_priority(TlSvInterpreter *self, TlSvHandle *handle, int64_t time_ns)
{
    handle->lent_in = handle->lent_in == self->epoch ? handle->lent_in : 0;
    int32_t priority = handle->lent_in != 0 ? MAX(handle->lent_priority, handle->priority) : handle->priority;
    if (handle->is_task) {
        tl_builder_set_priority(self->builder, handle->task, time_ns, priority);
        tl_rtos_set_priority(self->tracker, handle->task, priority);
    }
}

static void set_priority(TlSvInterpreter *self, TlSvHandle *handle, int64_t time_ns, int32_t priority)
{
    handle->priority = priority;
    tl_sv_show_priority(self, handle, time_ns);
}

/* ESP-IDF has one of these tasks for each core, and writes a file for each unless it is told to join them. */
static void notice_other_core(TlSvInterpreter *self, const TlSvDraft *draft)
{
    if (self->kernel.n_cores == 1 && g_str_equal(self->system->title, "ESP-IDF") &&
        tl_slice_is(draft->string, "ipc1") && tl_builder_get_doubt(self->builder, TL_DOUBT_ORDER) == NULL)
        tl_builder_doubt(self->builder, TL_DOUBT_ORDER, TL_AT_BYTE(draft->record->offset),
                         _("This is one core of two, so the other’s tasks seem ready and never run. Record both cores "
                           "into one file."));
}

/* After a break, another name at the same address is another task, as of a new firmware. */
static TlSvHandle *refer_to_named_task(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = refer_to_task(self, draft, draft->words[0]);
    guint name_hash = g_str_hash(self->text->str);
    if (handle->is_task && handle->named_in != 0 && handle->named_in != self->epoch && handle->name_hash != name_hash &&
        !tl_rtos_is_on_cpu(self->tracker, handle->task)) {
        uint64_t created_in = handle->created_in;
        handle->is_deleted = true;
        tl_rtos_delete(self->tracker, handle->task);
        refer_to_task(self, draft, draft->words[0])->created_in = created_in;
    }
    handle->name_hash = name_hash;
    return handle;
}

static void apply_task_info(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = refer_to_named_task(self, draft);
    if (draft->string.size > 0)
        tl_builder_set_name(self->builder, handle->task, self->text->str);
    handle->named_in = self->epoch;
    handle->is_idle = is_idle_name(draft->string);
    if (handle->is_task) {
        tl_builder_set_idle(self->builder, handle->task, handle->is_idle);
    } else if (!is_idle(self, handle)) {
        draft->event.kind = handle->created_in == self->epoch ? TL_EVENT_TASK_CREATE : TL_EVENT_OTHER;
        make_task(self, handle);
    }
    set_priority(self, handle, draft->event.time_ns, (int32_t)draft->words[1]);
    notice_other_core(self, draft);
}

static void note_leaving(TlSvInterpreter *self, TlEntityId task)
{
    self->core->is_leaving |= task == tl_rtos_get_task(self->tracker);
}

/* The task that a call's first parameter names, or NULL. The null pointer stands for the caller. */
static TlSvHandle *find_named_task(TlSvInterpreter *self, TlSvDraft *draft)
{
    uint32_t word = draft->words[0];
    uint32_t address = draft->type->role == TL_SV_ROLE_ABORT ? word : tl_sv_expand(&self->init, word);
    if (address == 0 && draft->record->packet.code >= TL_SV_FIRST_CALL && self->core->switch_code == TL_SV_RUN)
        address = tl_sv_expand(&self->init, self->core->switch_id);
    TlSvHandle *handle = tl_id_table_find(self->handles, address);
    if (handle == NULL || !handle->is_task || !tl_sv_refer_to_task(self, handle)->is_task)
        return NULL;
    draft->event.object = handle->task;
    return handle;
}

static void apply_delete(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = find_named_task(self, draft);
    if (handle == NULL)
        return;
    draft->event.kind = TL_EVENT_TASK_END;
    handle->is_deleted = true;
    note_leaving(self, handle->task);
    tl_rtos_delete(self->tracker, handle->task);
}

static void apply_suspend(TlSvInterpreter *self, TlSvDraft *draft)
{
    const TlSvHandle *handle = find_named_task(self, draft);
    if (handle == NULL)
        return;
    draft->event.kind = TL_EVENT_SUSPEND;
    note_leaving(self, handle->task);
    tl_rtos_suspend(self->tracker, handle->task);
}

static void apply_priority(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = find_named_task(self, draft);
    if (handle == NULL)
        return;
    draft->event.kind = TL_EVENT_PRIORITY;
    draft->event.value = (int32_t)draft->words[1];
    set_priority(self, handle, draft->event.time_ns, (int32_t)draft->words[1]);
}

/* Switches */

static void begin_run(TlSvInterpreter *self, uint32_t code, uint32_t id, bool is_new)
{
    TlSvCore *core = self->core;
    core->switch_code = code;
    core->switch_id = id;
    core->is_leaving &= !is_new;
    core->was_readied &= !is_new;
    core->has_blocked_once = false;
    self->is_requeueing = false;
    tl_sv_forget_hold(self);
    tl_sv_add_facts(self, TL_FACT_SCHEDULING);
}

void tl_sv_switch(TlSvInterpreter *self, TlSvDraft *draft, uint32_t code, uint32_t id)
{
    TlSvHandle *handle = code == TL_SV_RUN ? refer_to_task(self, draft, id) : NULL;
    draft->event.kind = TL_EVENT_SWITCH;
    if (handle == NULL || is_idle(self, handle)) {
        draft->event.object = TL_NO_ENTITY;
        begin_run(self, TL_SV_IDLE, 0, true);
        tl_rtos_idle(self->tracker, true);
        return;
    }
    if (G_UNLIKELY(!handle->is_task))
        make_task(self, handle);
    if (G_UNLIKELY(handle->lent_in != 0)) /* the end of that may have been lost */
        tl_sv_show_priority(self, handle, draft->event.time_ns);
    handle->waits.ran_in = self->epoch;
    handle->waits.cause = handle->task == tl_rtos_get_task(self->tracker) ? handle->waits.cause : 0;
    begin_run(self, code, id, handle->task != tl_rtos_get_task(self->tracker));
    tl_rtos_switch(self->tracker, handle->task);
}

static void apply_switch(TlSvInterpreter *self, TlSvDraft *draft)
{
    tl_sv_switch(self, draft, draft->record->packet.code, draft->record->packet.first);
}

static void apply_stop_run(TlSvInterpreter *self, TlSvDraft *draft)
{
    if (self->system->switches_after_stop || tl_rtos_get_task(self->tracker) == TL_NO_ENTITY)
        return;
    draft->event.kind = TL_EVENT_SWITCH;
    tl_rtos_switch_out(self->tracker, self->core->was_readied ? TL_STATE_READY : TL_STATE_WAITING);
    tl_rtos_idle(self->tracker, false);
    begin_run(self, TL_SV_IDLE, 0, true);
}

/* Waits */

static void apply_ready(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = refer_to_task(self, draft, draft->words[0]);
    TlSvCore *core = self->core;
    tl_sv_add_facts(self, TL_FACT_WAKE_UPS);
    if (G_UNLIKELY(!handle->is_task)) {
        handle->readied_ns = handle->readied_in == self->epoch ? handle->readied_ns : draft->event.time_ns;
        handle->readied_in = self->epoch;
        tl_rtos_pass_over(self->tracker);
        return;
    }
    if (handle->task == tl_rtos_get_task(self->tracker)) {
        core->was_readied = true;
        core->is_leaving = handle->is_deleted;
        core->has_blocked_once = false;
    }
    draft->event.kind = TL_EVENT_WAKE;
    tl_sv_suspect_time_out(self, handle, draft);
    tl_sv_wake(self, handle->task, draft->event.time_ns);
}

static void apply_block(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = refer_to_task(self, draft, draft->words[0]);
    if (self->system->blocks_at_every_switch && handle->task == tl_rtos_get_task(self->tracker) &&
        !self->core->has_blocked_once) {
        self->core->has_blocked_once = true;
    } else if (handle->is_task) {
        handle->waits.cause = draft->n_words > 1 ? draft->words[1] + UINT64_C(1) : 0;
        note_leaving(self, handle->task);
        tl_rtos_block(self->tracker, handle->task);
    }
}

static void apply_sleep(TlSvInterpreter *self, TlSvDraft *draft)
{
    draft->event.kind = TL_EVENT_WAIT;
    self->core->is_leaving = true;
    tl_rtos_wait(self->tracker, false);
    if (draft->type->role == TL_SV_ROLE_SLEEP)
        tl_rtos_sleep_for(self->tracker, draft->words[0]);
    else if (draft->event.task != TL_NO_ENTITY && !tl_rtos_is_in_interrupt(self->tracker))
        tl_builder_add_pace(self->builder, draft->event.task, 0);
}

/* Zephyr 2.5 has this code, with no parameters, for a sleep. */
static void apply_lock(TlSvInterpreter *self, TlSvDraft *draft)
{
    if (draft->n_words >= 2)
        *tl_sv_get_call(self, draft->event.task, false) = (TlSvCall){ self->epoch, TL_SV_ROLE_LOCK };
    tl_rtos_pass_over(self->tracker);
}

const TlSvRoleRow tl_sv_task_roles[TL_SV_N_ROLES] = {
    [TL_SV_ROLE_ISR_ENTER] = { apply_isr_enter, 1 }, [TL_SV_ROLE_ISR_EXIT] = { apply_isr_exit },
    [TL_SV_ROLE_CREATE] = { apply_create, 1 },       [TL_SV_ROLE_TASK_INFO] = { apply_task_info, 3 },
    [TL_SV_ROLE_RUN] = { apply_switch, 1 },          [TL_SV_ROLE_IDLE] = { apply_switch },
    [TL_SV_ROLE_STOP_RUN] = { apply_stop_run },      [TL_SV_ROLE_READY] = { apply_ready, 1 },
    [TL_SV_ROLE_BLOCK] = { apply_block, 1 },         [TL_SV_ROLE_DELETE] = { apply_delete, 1 },
    [TL_SV_ROLE_ABORT] = { apply_delete, 1 },        [TL_SV_ROLE_SUSPEND] = { apply_suspend, 1 },
    [TL_SV_ROLE_PRIORITY] = { apply_priority, 2 },   [TL_SV_ROLE_SLEEP] = { apply_sleep, 1 },
    [TL_SV_ROLE_SLEEP_UNTIL] = { apply_sleep },      [TL_SV_ROLE_LOCK] = { apply_lock },
};
