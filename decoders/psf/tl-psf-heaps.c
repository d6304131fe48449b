/* Turns the recorder's reports on heaps into one allocation for each block.
 *
 * Zephyr's k_malloc() is reported at up to three layers, and since 2025 only at the outermost. Some layers give the
 * size only as they are entered. So a request stays open until the first layer that returns gives its outcome. */
#include "tl-psf-interpreter-private.h"

void tl_psf_declare_heap(TlPsfInterpreter *self, TlEntityId heap)
{
    self->has_several_heaps |= self->heap != TL_NO_ENTITY && self->heap != heap;
    self->heap = self->has_several_heaps ? TL_NO_ENTITY : heap;
}

static TlEntityId get_unnamed_heap(TlPsfInterpreter *self)
{
    TlEntityId heap = tl_builder_get_unnamed_heap(self->builder);
    const TlEntity *entity = tl_builder_get_entity(self->builder, heap);
    if (self->initial_heap_bytes > 0 && !tl_series_is_used(&entity->series) &&
        !(entity->flags & TL_ENTITY_HAS_FIRST_LEVEL))
        tl_builder_set_heap_use(self->builder, heap, self->initial_heap_bytes);
    return heap;
}

static void open_request(TlPsfInterpreter *self, const TlPsfDraft *draft)
{
    const TlEvent *event = &draft->event;
    uint64_t count = draft->type->detail_word < draft->n_words ? (uint64_t)event->detail : 1;
    uint64_t bytes = MIN(count, UINT32_MAX) * MIN((uint64_t)event->value, UINT32_MAX);
    g_hash_table_insert(self->requests, GUINT_TO_POINTER(event->task), GUINT_TO_POINTER(MIN(bytes, UINT32_MAX)));
}

static void complete_allocation(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    TlRole role = draft->type->role;
    void *bytes = NULL;
    bool was_requested = g_hash_table_steal_extended(self->requests, GUINT_TO_POINTER(event->task), NULL, &bytes);
    if (draft->type->value_word >= draft->n_words)
        event->value = was_requested ? (int64_t)GPOINTER_TO_UINT(bytes) : -1;

    /* Older recorders, and the outer layers, report a failure as an allocation at address 0. */
    if (draft->type->detail_word < draft->n_words && event->detail == 0)
        event->kind = TL_EVENT_ALLOCATION_FAILED;
    else if (role == TL_ROLE_ALLOC_CALL)
        event->detail = (int64_t)((uint64_t)event->detail - self->header->word_size);
    if ((role == TL_ROLE_HEAP_CALL || role == TL_ROLE_ALLOC_CALL) && !was_requested)
        event->kind = TL_EVENT_OTHER;
}

static void complete_free(const TlPsfInterpreter *self, TlPsfDraft *draft)
{
    if (draft->type->value_word >= draft->n_words)
        draft->event.value = -1;
    else if (self->header->version < 10) /* those negate the size */
        draft->args[draft->type->value_word] = draft->event.value = (uint32_t)-draft->event.value;
}

void tl_psf_complete_heap_event(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    if (event->object == TL_NO_ENTITY && event->kind != TL_EVENT_OTHER && event->kind != TL_EVENT_OBJECT_CREATE) {
        bool is_declared = self->heap != TL_NO_ENTITY && self->header->kernel != TL_PSF_ZEPHYR;
        event->object = is_declared ? self->heap : get_unnamed_heap(self);
    }
    if (event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_ALLOCATION_FAILED)
        complete_allocation(self, draft);
    else if (event->kind == TL_EVENT_FREE)
        complete_free(self, draft);
    else if (event->kind == TL_EVENT_OBJECT_CREATE)
        tl_psf_declare_heap(self, event->object);
    else if (draft->type->value_word < draft->n_words)
        open_request(self, draft);
}
