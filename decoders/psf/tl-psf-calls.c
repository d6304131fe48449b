/* The arguments of every event, and the neutral part of calls to the kernel. */
#include "tl-psf-interpreter-private.h"

#include <glib/gi18n.h>

/* Arguments */

TlEntityId tl_psf_refer_to(TlPsfInterpreter *self, uint64_t handle, TlEntityKind kind)
{
    if (handle == 0 || (kind == TL_ENTITY_TASK && !tl_psf_can_be_task(handle)))
        return TL_NO_ENTITY;
    if (kind != TL_ENTITY_TASK)
        return tl_psf_handles_get(self->handles, handle, kind);
    TlEntityId id = tl_psf_handles_find(self->handles, handle, TL_ENTITY_TASK);
    if (id == TL_NO_ENTITY)
        id = tl_psf_handles_find(self->handles, handle, TL_ENTITY_OBJECT);
    if (id == TL_NO_ENTITY)
        id = tl_psf_handles_find_deleted_task(self->handles, handle);
    return id != TL_NO_ENTITY ? id : tl_psf_handles_get(self->handles, handle, TL_ENTITY_OBJECT);
}

static inline uint64_t get_argument(TlPsfInterpreter *self, const TlPsfDraft *draft, size_t index)
{
    TlPsfWord word = draft->type->words[index];
    if (word.kind == TL_PSF_WORD_HANDLE)
        return index == 0 && draft->event.object != TL_NO_ENTITY
                   ? draft->event.object
                   : tl_psf_refer_to(self, draft->words[index], word.entity_kind);
    if (word.kind == TL_PSF_WORD_INT32)
        return (int64_t)(int32_t)draft->words[index];
    return word.kind == TL_PSF_WORD_SIGNED ? (uint64_t)tl_psf_get_signed(self, draft->words[index])
                                           : draft->words[index];
}

void tl_psf_fill_arguments(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    const TlPsfType *type = draft->type;
    TlEvent *event = &draft->event;
    for (size_t i = 0; i < event->n_args; i++)
        draft->args[i] = get_argument(self, draft, i);
    if (event->n_args > 0 && type->words[0].kind == TL_PSF_WORD_HANDLE)
        event->object = draft->args[0];
    if (event->n_args > 0 && type->noun != NULL)
        tl_builder_set_noun(self->builder, event->object, type->noun);
    if (type->value_word < event->n_args)
        event->value = (int64_t)draft->args[type->value_word];
    if (type->detail_word < event->n_args)
        event->detail = (int64_t)draft->args[type->detail_word];
}

const char *tl_psf_get_text(const TlPsfInterpreter *self, const TlPsfDraft *draft, size_t first_word, size_t *size)
{
    const char *text = (const char *)draft->record->payload + first_word * self->header->word_size;
    *size = strnlen(text, (draft->n_words - first_word) * self->header->word_size);
    return text;
}

/* Calls to the kernel */

static void complete_call(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    if (event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_FREE || event->kind == TL_EVENT_ALLOCATION_FAILED ||
        draft->type->words[0].entity_kind == TL_ENTITY_HEAP)
        tl_psf_complete_heap_event(self, draft);
    else if ((event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_GIVE) &&
             draft->type->value_word >= draft->n_words)
        event->value = draft->type->role == TL_ROLE_GIVE_LIST ? TL_LEVEL_UNKNOWN : TL_LEVEL_BY_ONE;
    else if (event->kind == TL_EVENT_OBJECT_DELETE)
        tl_psf_handles_delete_object(self->handles, draft->words[0]);
}

void tl_psf_apply_call(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlRole role = draft->type->role;
    tl_psf_fill_arguments(self, draft);
    complete_call(self, draft);
    if (draft->event.kind == TL_EVENT_GIVE || role == TL_ROLE_NOTIFY)
        tl_rtos_give(self->tracker, draft->event.object, draft->type->manner & TL_MANNER_IN_INTERRUPT);
    if (role == TL_ROLE_WAIT || role == TL_ROLE_WAIT_OR_WAKE) {
        tl_rtos_wait(self->tracker, role == TL_ROLE_WAIT_OR_WAKE);
        if (draft->type->timeout_word < draft->n_words)
            tl_rtos_limit_wait(self->tracker, (uint32_t)draft->words[draft->type->timeout_word]);
    } else if (role == TL_ROLE_WAIT_END) {
        tl_rtos_end_wait(self->tracker, draft->event.object);
    } else if (draft->record->code == 0 && draft->n_words > 0 && self->header->kernel == TL_PSF_ZEPHYR) {
        tl_builder_warn(self->builder, TL_AT_BYTE(draft->record->offset),
                        _("The recorder sent an interval, counter or state machine event without its code, so it "
                          "cannot be shown. Use TraceRecorder 4.8 or later with Zephyr."));
    }
}
