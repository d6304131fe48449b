/* What each role does to names, tasks, interrupts and regions. */
#include "tl-psf-interpreter-private.h"

#include "tl-printf.h"
#include "tl-psf-message.h"
#include "tl-text.h"

#include <glib/gi18n.h>

static TlEntityId add_runner(TlPsfInterpreter *self, const TlPsfDraft *draft, uint64_t handle, TlEntityKind kind)
{
    TlEntityId id = tl_psf_handles_get(self->handles, handle, kind);
    int32_t priority;
    if (draft->type->value_word >= draft->n_words && tl_psf_handles_get_priority(self->handles, handle, &priority))
        tl_builder_set_priority(self->builder, id, draft->event.time_ns, priority);
    return id;
}

/* A deleted task keeps its handle until it has left its CPU, unless another is created there. */
static inline TlEntityId find_task(TlPsfInterpreter *self, uint64_t handle, bool is_created)
{
    TlEntityId task = tl_psf_handles_find(self->handles, handle, TL_ENTITY_TASK);
    if (task != TL_NO_ENTITY || is_created)
        return task;
    task = tl_psf_handles_find_deleted_task(self->handles, handle);
    return tl_rtos_is_on_cpu(self->tracker, task) ? task : TL_NO_ENTITY;
}

/* For the roles that bring a task into being. */
static inline TlEntityId get_task(TlPsfInterpreter *self, const TlPsfDraft *draft, uint64_t handle)
{
    bool is_created = draft->type->role == TL_ROLE_CREATE;
    TlEntityId task = find_task(self, handle, is_created);
    if (task != TL_NO_ENTITY || !tl_psf_can_be_task(handle))
        return task;
    task = add_runner(self, draft, handle, TL_ENTITY_TASK);
    if (!is_created)
        tl_builder_set_preexisting(self->builder, task);
    return task;
}

static TlEntityId get_interrupt(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    if (!draft->type->has_irq) {
        TlEntityId interrupt = tl_psf_handles_find(self->handles, draft->words[0], TL_ENTITY_INTERRUPT);
        return interrupt != TL_NO_ENTITY ? interrupt : add_runner(self, draft, draft->words[0], TL_ENTITY_INTERRUPT);
    }
    TlEntityId *irq = &self->irqs[draft->type->irq];
    if (*irq == TL_NO_ENTITY) {
        g_autofree char *name = g_strdup_printf("IRQ %u", draft->type->irq);
        *irq = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, name);
    }
    draft->event.n_args = 1;
    return *irq;
}

static void apply_start(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    unsigned version = self->header->version;
    if (version < 10)
        tl_rtos_switch(self->tracker, get_task(self, draft, draft->words[1]));
    for (unsigned core = 0; version > 10 && core < self->header->n_cores; core++) {
        tl_rtos_move_to(self->tracker, draft->event.time_ns, core);
        tl_rtos_switch(self->tracker, get_task(self, draft, draft->words[core]));
    }
    tl_psf_fill_arguments(self, draft);
}

static void apply_name(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    tl_psf_handles_set_name(self->handles, draft->words[0], event->text, event->text_size, false);
    tl_psf_fill_arguments(self, draft);
    if (draft->type->role == TL_ROLE_ISR_NAME) {
        event->object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_INTERRUPT);
        tl_builder_set_priority(self->builder, event->object, event->time_ns, (int32_t)draft->words[1]);
    } else {
        event->object = tl_psf_refer_to(self, draft->words[0], TL_ENTITY_OBJECT);
    }
}

static void apply_extension(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    tl_psf_types_add_extension(self->types, tl_psf_handles_get_name(self->handles, draft->words[0]), draft->words[2],
                               draft->words[3]);
}

/* For the roles whose first word is a task. Its priority, if the event has one, is for display. */
static inline TlEntityId fill_task(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEntityId task = draft->event.object = get_task(self, draft, draft->words[0]);
    tl_psf_fill_arguments(self, draft);
    if (draft->type->value_word < draft->n_words)
        tl_builder_set_priority(self->builder, task, draft->event.time_ns, (int32_t)draft->event.value);
    return task;
}

static void apply_create(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEntityId task = fill_task(self, draft);
    tl_builder_set_capacity(self->builder, task, draft->event.detail); /* its stack, where the kernel tells that */
    tl_rtos_create(self->tracker, task);
}

static void apply_ready(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_rtos_ready(self->tracker, fill_task(self, draft));
}

static void apply_suspend(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_rtos_suspend(self->tracker, fill_task(self, draft));
}

static void apply_delete(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEntityId task = fill_task(self, draft);
    if (task != TL_NO_ENTITY) {
        tl_rtos_delete(self->tracker, task);
        tl_psf_handles_delete_task(self->handles, draft->words[0]);
    }
}

static void apply_priority(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEntityId task = draft->event.object = find_task(self, draft->words[0], false);
    tl_psf_fill_arguments(self, draft);
    tl_rtos_change_priority(self->tracker, task, (int32_t)draft->words[1]);
    int32_t stale;
    if (task == TL_NO_ENTITY && tl_psf_handles_get_priority(self->handles, draft->words[0], &stale))
        tl_psf_handles_set_priority(self->handles, draft->words[0], (int32_t)draft->words[1]);
    if (task == TL_NO_ENTITY)
        draft->event.kind = TL_EVENT_OTHER;
}

__attribute__((flatten)) static void apply_switch(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEntityId task = fill_task(self, draft);
    if (draft->n_words >= 2)
        tl_rtos_set_priority(self->tracker, task, (int32_t)draft->words[1]);
    TlEntityId ended = tl_rtos_switch(self->tracker, task);
    if (ended != TL_NO_ENTITY) {
        draft->event.kind = TL_EVENT_INTERRUPT_LEAVE;
        draft->event.object = ended;
    }
}

/* Zephyr writes "for ever" as -1, and "until tick n" as -2 - n. */
static void apply_sleep(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    tl_rtos_wait(self->tracker, false);
    int32_t n_ticks = draft->n_words > 0 ? (int32_t)draft->words[0] : 0;
    if (draft->type->role == TL_ROLE_SLEEP_UNTIL && draft->n_words > 0)
        tl_rtos_sleep_until(self->tracker, n_ticks);
    else if (n_ticks < -1 && self->header->kernel == TL_PSF_ZEPHYR)
        tl_rtos_sleep_until(self->tracker, -2 - n_ticks);
    else
        tl_rtos_sleep_for(self->tracker, n_ticks);
}

static void apply_tick(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    if (draft->n_words > 0)
        tl_rtos_tick(self->tracker, (uint32_t)draft->words[0]);
}

static void apply_scheduler_lock(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    (draft->type->role == TL_ROLE_SCHEDULER_LOCK ? tl_rtos_lock_scheduler : tl_rtos_unlock_scheduler)(self->tracker);
}

/* The stack monitor names even the tasks that do nothing. */
static void apply_stack_left(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    uint64_t handle = draft->words[0];
    if (tl_psf_can_be_task(handle) && tl_psf_handles_find(self->handles, handle, TL_ENTITY_TASK) == TL_NO_ENTITY &&
        tl_psf_handles_find_deleted_task(self->handles, handle) == TL_NO_ENTITY) {
        TlEntityId task = tl_psf_handles_get(self->handles, handle, TL_ENTITY_TASK);
        tl_builder_set_preexisting(self->builder, task);
        int32_t priority;
        if (tl_psf_handles_get_priority(self->handles, handle, &priority))
            tl_builder_set_priority(self->builder, task, draft->event.time_ns, priority);
    }
    tl_psf_fill_arguments(self, draft);
}

static void apply_isr_begin(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    draft->event.object = get_interrupt(self, draft);
    tl_psf_fill_arguments(self, draft);
    tl_rtos_begin_interrupt(self->tracker, draft->event.object);
}

static void apply_isr_resume(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    draft->event.object = get_interrupt(self, draft);
    tl_psf_fill_arguments(self, draft);
    draft->event.object = tl_rtos_resume_interrupt(self->tracker, draft->event.object);
}

static void apply_syscall(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    if (draft->type->role == TL_ROLE_SYSCALL_ENTER)
        tl_rtos_enter_syscall(self->tracker);
    else
        tl_rtos_exit_syscall(self->tracker);
}

static void apply_interval(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    draft->event.object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_REGION);
    tl_psf_fill_arguments(self, draft);
    if (draft->type->role == TL_ROLE_INTERVAL_STOP)
        tl_psf_intervals_stop(self->intervals, &draft->event, draft->words[1]);
    else
        tl_psf_intervals_start(self->intervals, &draft->event, draft->words[1],
                               draft->n_words > 2 ? tl_psf_get_signed(self, draft->words[2]) : 0);
}

static void apply_runnable_start(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    draft->event.object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_REGION);
    tl_psf_fill_arguments(self, draft);
    tl_rtos_set_runnable(self->tracker, draft->event.object);
}

static void apply_runnable_stop(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    tl_psf_fill_arguments(self, draft);
    draft->event.object = tl_rtos_set_runnable(self->tracker, TL_NO_ENTITY);
}

/* A compact message gives the address of its channel's name in the firmware image. */
static void name_channel(TlPsfInterpreter *self, uint64_t handle)
{
    if (!self->has_symbols || tl_psf_handles_get_name(self->handles, handle) != NULL)
        return;
    const char *name = tl_psf_handles_get_string(self->handles, handle);
    if (name != NULL)
        tl_psf_handles_set_name(self->handles, handle, name, strlen(name), false);
}

/* Takes the channel, and returns the arguments among the first @n_words words. */
static TlPsfArguments split_message(TlPsfInterpreter *self, TlPsfDraft *draft, size_t n_words)
{
    bool has_channel =
        n_words > 0 && (self->header->version >= 10 || tl_psf_handles_get_name(self->handles, draft->words[0]) != NULL);
    if (has_channel)
        draft->event.object = tl_psf_refer_to(self, draft->words[0], TL_ENTITY_OBJECT);
    size_t first = has_channel + draft->type->is_fixed_message;
    return (TlPsfArguments){ draft->words + first, n_words - first, self->header->word_size, self->handles };
}

/* The recorder reports its own troubles as messages. After an error it says that it stops. */
static void report_recorder_trouble(TlPsfInterpreter *self, const TlPsfDraft *draft)
{
    const char *text = self->text->str;
    TlPlace place = TL_AT_BYTE(draft->record->offset);
    if (g_str_has_prefix(text, "Recorder stopped")) {
        g_autofree char *message = g_strdup_printf(_("The recorder stopped itself because of an error (“%s”), so the "
                                                     "recording ends early. Mend that, and record again."),
                                                   self->recorder_warning != NULL ? self->recorder_warning : text);
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, place, message);
        return;
    }
    g_autofree char *message = g_strdup_printf(_("The recorder reported: “%s”."), text);
    tl_builder_warn(self->builder, place, message);
    g_free(self->recorder_warning);
    self->recorder_warning = g_strdup(text);
}

static void apply_message(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    bool is_fixed = draft->type->is_fixed_message;
    TlPsfArguments arguments = split_message(self, draft, is_fixed ? draft->n_words : draft->type->min_words);
    const char *format;
    if (is_fixed) {
        name_channel(self, draft->words[0]);
        format = tl_psf_handles_get_string(self->handles, draft->words[1]);
        self->lacks_format |= format == NULL;
    } else {
        size_t size;
        const char *bytes = tl_psf_get_text(self, draft, draft->type->min_words, &size);
        tl_text_append_valid(g_string_truncate(self->format, 0), bytes, size);
        format = self->format->str;
    }
    g_string_truncate(self->text, 0);
    if (format != NULL)
        tl_psf_message_format(self->text, format, arguments);
    else
        tl_psf_message_list(self->text, draft->words[1], arguments);
    draft->event.manner |= format != NULL && tl_printf_hides_base(format) ? TL_MANNER_NOT_DECIMAL : 0;
    draft->event.text = self->text->str;
    draft->event.text_size = self->text->len;
    if (strcmp(tl_builder_get_entity(self->builder, draft->event.object)->name, "#WFR") == 0)
        report_recorder_trouble(self, draft);
}

const TlPsfRoleFunc tl_psf_roles[TL_N_ROLES] = {
    [TL_ROLE_NONE] = tl_psf_apply_call,
    [TL_ROLE_START] = apply_start,
    [TL_ROLE_CLOCK] = tl_psf_fill_arguments, /* it is read with the header */
    [TL_ROLE_NAME] = apply_name,
    [TL_ROLE_ISR_NAME] = apply_name,
    [TL_ROLE_EXTENSION] = apply_extension,
    [TL_ROLE_CREATE] = apply_create,
    [TL_ROLE_DELETE] = apply_delete,
    [TL_ROLE_READY] = apply_ready,
    [TL_ROLE_SUSPEND] = apply_suspend,
    [TL_ROLE_PRIORITY] = apply_priority,
    [TL_ROLE_SWITCH] = apply_switch,
    [TL_ROLE_WAIT] = tl_psf_apply_call,
    [TL_ROLE_WAIT_OR_WAKE] = tl_psf_apply_call,
    [TL_ROLE_WAIT_END] = tl_psf_apply_call,
    [TL_ROLE_SLEEP] = apply_sleep,
    [TL_ROLE_SLEEP_UNTIL] = apply_sleep,
    [TL_ROLE_OS_TICK] = apply_tick,
    [TL_ROLE_NOTIFY] = tl_psf_apply_call,
    [TL_ROLE_SCHEDULER_LOCK] = apply_scheduler_lock,
    [TL_ROLE_SCHEDULER_UNLOCK] = apply_scheduler_lock,
    [TL_ROLE_STACK_LEFT] = apply_stack_left,
    [TL_ROLE_HEAP_CALL] = tl_psf_apply_call,
    [TL_ROLE_ALLOC_CALL] = tl_psf_apply_call,
    [TL_ROLE_GIVE_LIST] = tl_psf_apply_call,
    [TL_ROLE_ISR_BEGIN] = apply_isr_begin,
    [TL_ROLE_ISR_RESUME] = apply_isr_resume,
    [TL_ROLE_SYSCALL_ENTER] = apply_syscall,
    [TL_ROLE_SYSCALL_EXIT] = apply_syscall,
    [TL_ROLE_INTERVAL_START] = apply_interval,
    [TL_ROLE_INTERVAL_STOP] = apply_interval,
    [TL_ROLE_RUNNABLE_START] = apply_runnable_start,
    [TL_ROLE_RUNNABLE_STOP] = apply_runnable_stop,
    [TL_ROLE_MESSAGE] = apply_message,
};
