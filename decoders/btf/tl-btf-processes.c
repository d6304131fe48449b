/* Tasks and interrupt routines, and what each of their events does.
 *
 * An event sets its state whatever the state was before, since a trace may begin anywhere and lose lines. */
#include "tl-btf-system-private.h"

typedef struct {
    TlState state; /* NONE for an event that changes nothing */
    bool names_core;
    TlEventKind task_kind, interrupt_kind;
} Transition;

static const Transition transitions[TL_BTF_N_VERBS] = {
    [TL_BTF_VERB_ACTIVATE] = { TL_STATE_READY, false, TL_EVENT_JOB_ACTIVATE, TL_EVENT_JOB_ACTIVATE },
    [TL_BTF_VERB_START] = { TL_STATE_RUNNING, true, TL_EVENT_JOB_START, TL_EVENT_INTERRUPT_ENTER },
    [TL_BTF_VERB_PREEMPT] = { TL_STATE_READY, true },
    [TL_BTF_VERB_RESUME] = { TL_STATE_RUNNING, true, TL_EVENT_SWITCH },
    [TL_BTF_VERB_WAIT] = { TL_STATE_BLOCKED, true },
    [TL_BTF_VERB_RELEASE] = { TL_STATE_READY, false, TL_EVENT_WAKE },
    [TL_BTF_VERB_POLL] = { TL_STATE_POLLING, true },
    [TL_BTF_VERB_RUN] = { TL_STATE_RUNNING, true },
    [TL_BTF_VERB_PARK] = { TL_STATE_PARKING, true },
    [TL_BTF_VERB_POLL_PARKING] = { TL_STATE_POLLING, true, TL_EVENT_SWITCH },
    [TL_BTF_VERB_TERMINATE] = { TL_STATE_SUSPENDED, true, TL_EVENT_JOB_FINISH, TL_EVENT_INTERRUPT_LEAVE },
    [TL_BTF_VERB_REFUSE] = { TL_STATE_NONE, false, TL_EVENT_JOB_REFUSED, TL_EVENT_JOB_REFUSED },
};

/* "idle" in any case, perhaps with a number and in square brackets. */
static bool is_idle_name(TlSlice name)
{
    if (tl_slice_skip(&name, "[") && name.size > 0 && name.data[name.size - 1] == ']')
        name.size--;
    name.size -= tl_slice_get_last_digits(name).size;
    return tl_slice_is_in_any_case(name, "idle");
}

void tl_btf_name_process(TlBtfSystem *self, TlBtfProcess *process, const char *title)
{
    tl_builder_set_name(self->builder, process->entity, title);
    tl_builder_set_idle(self->builder, process->entity, !process->is_interrupt && is_idle_name(tl_slice(title)));
}

TlBtfProcess *tl_btf_add_process(TlBtfSystem *self, TlBtfName *name, bool is_interrupt)
{
    TlBtfProcess *process = name->process = tl_arena_alloc(self->arena, sizeof *process);
    g_ptr_array_add(self->processes, process);
    process->name = name;
    process->entity = tl_builder_add_entity(self->builder, is_interrupt ? TL_ENTITY_INTERRUPT : TL_ENTITY_TASK, "");
    process->is_interrupt = is_interrupt;
    process->state = TL_STATE_UNKNOWN;
    tl_btf_name_process(self, process, name->text.data);
    tl_builder_add_facts(self->builder, TL_FACT_SCHEDULING | (is_interrupt ? TL_FACT_INTERRUPTS : 0));
    return process;
}

/* The reader is ahead by what the sorter holds. So a task that was running when the trace began is usually known to be
 * one by the time of its first runnable, although its own first event comes later. */
TlBtfProcess *tl_btf_find_process(TlBtfSystem *self, TlBtfName *name)
{
    if (name->process == NULL && name->process_type != TL_BTF_TYPE_OTHER) {
        TlBtfProcess *process = tl_btf_add_process(self, name, name->process_type == TL_BTF_TYPE_ISR);
        if (!process->is_interrupt)
            tl_builder_set_preexisting(self->builder, process->entity);
        tl_btf_adopt_calls(self, process);
    }
    return name->process;
}

void tl_btf_locate_event(TlBtfSystem *self, TlBtfName *source, TlEvent *event)
{
    const TlBtfProcess *process = tl_btf_find_process(self, source);
    const TlBtfCore *core = source->core;
    if (process != NULL) {
        event->task = process->entity;
        core = tl_state_is_busy(process->state) ? process->latest_core : NULL;
    }
    event->sender = process == NULL ? source->actor : TL_NO_ENTITY;
    if (core != NULL)
        event->cpu = core->entity;
}

static TlBtfCore *resolve_core(TlBtfSystem *self, TlBtfName *source)
{
    const TlBtfProcess *process = source->process;
    if (process != NULL && process->has_been_target)
        return process->latest_core != NULL ? process->latest_core : tl_btf_get_default_core(self);
    return source->text.size > 0 ? tl_btf_get_core(self, source) : tl_btf_get_default_core(self);
}

static void terminate(TlBtfSystem *self, TlBtfInstance *instance, TlBtfCore *named_core)
{
    TlEntityId entity = instance->process->entity;
    TlBtfCore *core = instance->core != NULL ? instance->core : named_core;
    if (instance->is_activated)
        tl_builder_add_span(
            self->builder, entity,
            &(TlSpan){ instance->activated_ns, self->now_ns, entity, entity, instance->job, instance->started_ns });
    instance->process->has_terminated = true;
    tl_btf_end_instance(self, instance);
    tl_btf_unstack_task(self, core);
}

/* Tracelane's export writes a state that BTF lacks as the nearest one, with a note such as "state=interrupted". */
static TlState refine_state(TlBtfSystem *self, const TlBtfRecord *record, const TlBtfProcess *process, TlState state)
{
    static const TlState finer[] = { TL_STATE_INTERRUPTED, TL_STATE_WAITING, TL_STATE_SUSPENDED, TL_STATE_UNKNOWN };
    TlSlice note = tl_btf_record_get_note(record);
    if (!tl_slice_skip(&note, "state="))
        return state;
    if (!tl_state_is_busy(state) && tl_slice_is(note, "new"))
        return TL_STATE_SUSPENDED;
    if (!process->is_interrupt && tl_slice_is(note, tl_state_get_key(TL_STATE_IDLE)))
        tl_builder_set_idle(self->builder, process->entity, true);
    for (size_t i = 0; i < G_N_ELEMENTS(finer) && !tl_state_is_busy(state); i++)
        if (tl_slice_is(note, tl_state_get_key(finer[i])))
            return finer[i];
    return state;
}

/* Returns the number of the job that the event concerns. */
__attribute__((flatten)) static int64_t change_on_core(TlBtfSystem *self, const TlBtfRecord *record,
                                                       TlBtfProcess *process, TlBtfCore *core)
{
    TlBtfVerb verb = record->body.action->verb;
    TlState state = refine_state(self, record, process, transitions[verb].state);
    TlBtfInstance *instance = verb == TL_BTF_VERB_START
                                  ? tl_btf_start_instance(self, process, record->body.instance, core)
                                  : tl_btf_get_instance(self, process, record->body.instance);
    int64_t job = instance->job;
    bool is_expected = verb == TL_BTF_VERB_START ? instance->is_activated : instance->core != NULL;
    if (!is_expected && state == transitions[verb].state)
        tl_btf_check_transition(self, instance, verb);
    tl_btf_visit_core(self, core, process);
    if (verb == TL_BTF_VERB_TERMINATE)
        terminate(self, instance, core);
    else if (tl_state_is_busy(state))
        tl_btf_put_on_core(self, instance, core, state);
    else
        tl_btf_put_off_core(self, instance, state);
    return job;
}

/* The same for `activate` and `release`. */
static int64_t make_ready(TlBtfSystem *self, const TlBtfRecord *record, TlBtfProcess *process, TlEvent *event)
{
    TlBtfInstance *instance;
    if (record->body.action->verb == TL_BTF_VERB_ACTIVATE) {
        instance = tl_btf_activate_instance(self, process, record->body.instance);
    } else {
        instance = tl_btf_get_instance(self, process, record->body.instance);
        if (process->awaited != NULL && event->task == TL_NO_ENTITY)
            event->task = process->awaited->giver;
        process->awaited = NULL;
    }
    if (instance->core == NULL)
        tl_btf_put_off_core(self, instance, TL_STATE_READY);
    if (!process->is_interrupt) /* an interrupt's activation does not show that those of tasks are recorded */
        tl_builder_add_facts(self->builder, TL_FACT_WAKE_UPS | (instance->is_activated ? TL_FACT_JOBS : 0));
    return instance->job;
}

TlEntityId tl_btf_apply_process_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfVerb verb = tl_btf_system_get_verb(self, record);
    const Transition *transition = &transitions[verb];
    TlBtfName *target = record->body.target;
    if (target->process == NULL && target->process_type == TL_BTF_TYPE_TASK &&
        tl_slice_is(tl_btf_record_get_note(record), "state=new"))
        tl_btf_adopt_calls(self, tl_btf_add_process(self, target, false));
    TlBtfProcess *process = tl_btf_find_process(self, target);
    process->has_been_target = true;
    self->has_task_event[verb] |= !process->is_interrupt;
    tl_btf_follow_numbering(self, process, verb, record->body.instance);
    event->kind = process->is_interrupt ? transition->interrupt_kind : transition->task_kind;
    if (transition->names_core) {
        TlBtfCore *core = resolve_core(self, record->body.source);
        event->cpu = core->entity;
        event->task = process->entity;
        event->value = change_on_core(self, record, process, core);
    } else {
        tl_btf_locate_event(self, record->body.source, event);
        if (transition->state != TL_STATE_NONE)
            event->value = make_ready(self, record, process, event);
    }
    return process->entity;
}
