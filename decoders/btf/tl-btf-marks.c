/* Events that change no state: of signals, semaphores, OS events, stimuli and whatever else a trace names. */
#include "tl-btf-system-private.h"

#include <math.h>

enum {
    MAX_NUMBER_SIZE = 64,
    UNKNOWN_LEVEL = -1, /* a semaphore's note counts its users, waiting ones too, and not what it has left */
};

TlEntityId tl_btf_get_object(TlBtfSystem *self, TlBtfName *name, TlEntityKind kind)
{
    if (name->object == TL_NO_ENTITY)
        name->object = tl_builder_add_entity(self->builder, kind, name->text.data);
    else if (kind != TL_ENTITY_OBJECT)
        tl_builder_refine_kind(self->builder, name->object, kind);
    return name->object;
}

static bool parse_number(TlSlice text, double *number)
{
    int64_t integer;
    if (tl_slice_to_integer(text, &integer)) {
        *number = (double)integer;
        return true;
    }
    char copy[MAX_NUMBER_SIZE] = "";
    if (text.size == 0 || text.size >= sizeof copy)
        return false;
    char *end;
    *number = g_ascii_strtod(memcpy(copy, text.data, text.size), &end);
    return end == copy + text.size && isfinite(*number);
}

/* Every counter is real, since a signal that begins with whole numbers may go on with fractions. */
void tl_btf_sample_note(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    double number;
    if (!parse_number(tl_btf_record_get_note(record), &number))
        return;
    TlEntityId counter = tl_btf_get_object(self, record->body.target, TL_ENTITY_COUNTER);
    if (tl_builder_get_entity(self->builder, counter)->kind != TL_ENTITY_COUNTER)
        return;
    tl_builder_set_real(self->builder, counter);
    event->kind = TL_EVENT_COUNTER;
    event->value = tl_real_pack(number);
}

/* A `release` names a core and not who caused it, so the object remembers its giver for the process that waits. */
static void synchronize(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfVerb verb = record->body.action->verb;
    if (verb == TL_BTF_VERB_AWAIT) {
        event->kind = TL_EVENT_WAIT;
        record->body.target->giver = TL_NO_ENTITY;
        if (record->body.source->process != NULL)
            record->body.source->process->awaited = record->body.target;
        tl_builder_add_facts(self->builder, TL_FACT_WAIT_OBJECTS);
    } else if (verb == TL_BTF_VERB_TAKE || verb == TL_BTF_VERB_GIVE) {
        event->kind = verb == TL_BTF_VERB_TAKE ? TL_EVENT_TAKE : TL_EVENT_GIVE;
        event->value = UNKNOWN_LEVEL;
        if (verb == TL_BTF_VERB_GIVE)
            record->body.target->giver = event->task;
        if (record->body.action->type == TL_BTF_TYPE_SEMAPHORE)
            tl_builder_add_facts(self->builder, TL_FACT_LOCKS);
    }
}

/* From Tracelane's export: the source's priority, and then which end of the scale is the urgent one. */
static TlEntityId read_priority(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlSlice note = tl_btf_record_get_note(record);
    TlBtfName *source = record->body.source;
    if (event->task == TL_NO_ENTITY && source->core == NULL && source->text.size > 0) { /* long before it first runs */
        source->process_type = TL_BTF_TYPE_TASK;
        tl_btf_locate_event(self, source, event);
    }
    int64_t priority;
    if (event->task == TL_NO_ENTITY || !tl_slice_to_integer(tl_slice_take_word(&note), &priority) ||
        priority != (int32_t)priority)
        return TL_NO_ENTITY;
    TlSlice order = tl_slice_take_word(&note);
    if (tl_slice_is(order, "larger-first") || tl_slice_is(order, "smaller-first"))
        tl_builder_set_urgency(self->builder, order.data[0] == 'l' ? TL_URGENCY_LARGER_FIRST : TL_URGENCY_SMALLER_FIRST,
                               TL_URGENCY_UNKNOWN);
    event->kind = TL_EVENT_PRIORITY;
    event->value = priority;
    return event->task;
}

TlEntityId tl_btf_apply_mark(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfType type = record->body.action->type;
    TlSlice channel = record->body.target->text;
    if (type == TL_BTF_TYPE_STIMULUS && tl_slice_skip(&channel, "Message:")) { /* from Tracelane's export */
        event->kind = TL_EVENT_MESSAGE;
        return channel.size > 0 ? tl_btf_get_object(self, tl_btf_names_get(self->names, channel), TL_ENTITY_OBJECT)
                                : TL_NO_ENTITY;
    }
    if (type == TL_BTF_TYPE_STIMULUS && tl_slice_is(channel, "Tracelane:Priority"))
        return read_priority(self, record, event);
    if (type == TL_BTF_TYPE_SIGNAL && record->body.action->verb == TL_BTF_VERB_ACCESS)
        tl_btf_sample_note(self, record, event);
    else if (type == TL_BTF_TYPE_SEMAPHORE || type == TL_BTF_TYPE_OS_EVENT)
        synchronize(self, record, event);
    if (type != TL_BTF_TYPE_SEMAPHORE)
        return tl_btf_get_object(self, record->body.target, TL_ENTITY_OBJECT);
    bool is_mutex = tl_slice_is(tl_btf_record_get_note(record), "kind=mutex"); /* from Tracelane's export */
    return tl_btf_get_object(self, record->body.target, is_mutex ? TL_ENTITY_MUTEX : TL_ENTITY_SEMAPHORE);
}
