/* The tables, the arguments of every event, and the neutral part of calls to the kernel. */
#include "tl-psf-interpreter-private.h"

#include "tl-psf-notes.h"

#include <glib/gi18n.h>

TlPsfInterpreter *tl_psf_interpreter_new(TlBuilder *builder, const TlPsfHeader *header, TlSymbols *symbols)
{
    TlPsfInterpreter *self = g_new0(TlPsfInterpreter, 1);
    self->builder = builder;
    self->header = header;
    self->has_symbols = symbols != NULL;
    self->types = tl_psf_types_new(builder, header, self->has_symbols);
    self->handles = tl_psf_handles_new(builder, symbols);
    self->scheduler = tl_psf_scheduler_new(builder, header->n_cores, tl_psf_get_task_urgency(header->kernel));
    self->intervals = tl_psf_intervals_new(builder);
    self->format = g_string_new(NULL);
    self->text = g_string_new(NULL);
    for (unsigned core = 0; core < header->n_cores; core++)
        self->cpus[core] = tl_builder_get_cpu(builder, core);
    return self;
}

void tl_psf_interpreter_free(TlPsfInterpreter *self)
{
    tl_psf_types_free(self->types);
    tl_psf_handles_free(self->handles);
    tl_psf_scheduler_free(self->scheduler);
    tl_psf_intervals_free(self->intervals);
    g_string_free(self->format, TRUE);
    g_string_free(self->text, TRUE);
    g_free(self);
}

/* Tables */

static void declare_heap(TlPsfInterpreter *self, TlEntityId heap)
{
    self->has_several_heaps |= self->heap != TL_NO_ENTITY && self->heap != heap;
    self->heap = self->has_several_heaps ? TL_NO_ENTITY : heap;
}

static void read_entry(TlPsfInterpreter *self, const TlPsfEntry *entry, bool is_dump)
{
    tl_psf_handles_set_name(self->handles, entry->handle, entry->name, entry->name_size, is_dump);
    if (entry->flags == 0 && entry->n_states > 0)
        tl_psf_handles_set_priority(self->handles, entry->handle, (int32_t)entry->states[0]);
    if (entry->flags & TL_PSF_ENTRY_HEAP)
        declare_heap(self, tl_psf_handles_get(self->handles, entry->handle, TL_ENTITY_HEAP));
    if (entry->flags & TL_PSF_ENTRY_EXTENSION)
        tl_psf_types_add_extension(self->types, tl_psf_handles_get_name(self->handles, entry->handle), entry->states[1],
                                   entry->states[2]);
}

void tl_psf_interpreter_read_tables(TlPsfInterpreter *self, const uint8_t *data, bool is_dump)
{
    const TlPsfHeader *header = self->header;
    tl_psf_types_clear_extensions(self->types);
    for (const TlPsfTable *table = header->tables; table < header->tables + G_N_ELEMENTS(header->tables); table++) {
        for (size_t i = 0; i < table->n_slots; i++) {
            TlPsfEntry entry = tl_psf_header_get_entry(header, data, table, i);
            if (entry.handle != 0)
                read_entry(self, &entry, is_dump);
        }
    }
}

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

static void complete_heap_event(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    TlPsfHeapRequest *request = &self->requests[draft->record->core];
    bool has_bytes = draft->type->value_word < draft->n_words;
    bool was_requested = event->kind != TL_EVENT_FREE && request->bytes > 0 && request->task == event->task;
    if (!has_bytes)
        event->value = was_requested ? request->bytes : -1;
    request->bytes = 0;
    if (event->object == TL_NO_ENTITY && self->header->kernel != TL_PSF_ZEPHYR)
        event->object = self->heap;

    /* Older recorders negate the size that is freed, and report a failure as an allocation at address 0. */
    if (event->kind == TL_EVENT_FREE && has_bytes && self->header->version < 10)
        draft->args[draft->type->value_word] = event->value = (uint32_t)-event->value;
    if (event->kind == TL_EVENT_ALLOCATE && draft->type->detail_word < draft->n_words && event->detail == 0)
        event->kind = TL_EVENT_ALLOCATION_FAILED;
}

static void complete_call(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlEvent *event = &draft->event;
    bool has_value = draft->type->value_word < draft->n_words;
    bool is_about_heap = draft->type->words[0].entity_kind == TL_ENTITY_HEAP;
    if (event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_FREE || event->kind == TL_EVENT_ALLOCATION_FAILED)
        complete_heap_event(self, draft);
    else if ((event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_GIVE) && !has_value)
        event->value = -1;
    else if (event->kind == TL_EVENT_OBJECT_DELETE)
        tl_psf_handles_delete_object(self->handles, draft->words[0]);
    else if (event->kind == TL_EVENT_OBJECT_CREATE && is_about_heap)
        declare_heap(self, event->object);
    else if (is_about_heap && has_value)
        self->requests[draft->record->core] = (TlPsfHeapRequest){ event->task, event->value };
}

void tl_psf_apply_call(TlPsfInterpreter *self, TlPsfDraft *draft)
{
    TlPsfRole role = draft->type->role;
    tl_psf_fill_arguments(self, draft);
    complete_call(self, draft);
    if (role == TL_PSF_WAIT || role == TL_PSF_WAIT_OR_WAKE)
        tl_psf_scheduler_wait(self->scheduler, role == TL_PSF_WAIT_OR_WAKE);
    else if (role == TL_PSF_WAIT_END)
        tl_psf_scheduler_end_wait(self->scheduler);
    else if (draft->record->code == 0 && draft->n_words > 0 && self->header->kernel == TL_PSF_ZEPHYR)
        tl_builder_warn(self->builder, TL_AT_BYTE(draft->record->offset),
                        _("The recorder sent an interval, counter or state machine event without its code, so it "
                          "cannot be shown. Use TraceRecorder 4.8 or later with Zephyr."));
}

void tl_psf_interpreter_apply(TlPsfInterpreter *self, const TlPsfRecord *record, int64_t time_ns)
{
    const TlPsfType *type = tl_psf_types_get(self->types, record->code);
    TlPsfDraft draft;
    draft.record = record;
    draft.type = type;
    draft.n_words = record->n_words;
    tl_psf_record_get_words(record, self->header, draft.words);
    draft.event = (TlEvent){
        .time_ns = time_ns,
        .kind = type->kind,
        .cpu = self->cpus[record->core],
        .task = tl_psf_scheduler_move_to(self->scheduler, time_ns, record->core),
        .type = type->id,
        .n_args = MIN(record->n_words, type->max_args),
        .args = draft.args,
        .text = "",
    };
    if (type->text_word < record->n_words)
        draft.event.text = tl_psf_get_text(self, &draft, type->text_word, &draft.event.text_size);

    if (G_LIKELY(record->n_words >= type->min_words)) {
        tl_psf_roles[type->role](self, &draft);
    } else {
        tl_builder_warn(self->builder, TL_AT_BYTE(record->offset),
                        _("An event is too short for its code; it is listed, but changes nothing."));
        draft.event.kind = TL_EVENT_OTHER;
        tl_psf_fill_arguments(self, &draft);
    }
    tl_builder_add_event(self->builder, &draft.event);
}

void tl_psf_interpreter_break(TlPsfInterpreter *self, unsigned core, int64_t time_ns)
{
    tl_psf_scheduler_move_to(self->scheduler, time_ns, core);
    tl_psf_scheduler_break(self->scheduler);
    tl_psf_intervals_drop(self->intervals);
    self->requests[core].bytes = 0;
}

void tl_psf_interpreter_finish(TlPsfInterpreter *self, int64_t time_ns)
{
    tl_psf_scheduler_move_to(self->scheduler, time_ns, 0);
    tl_psf_scheduler_finish(self->scheduler);
    if (self->has_symbols)
        return;
    if (self->lacks_format)
        tl_builder_offer(self->builder, "elf", _("The text of some messages is only in the firmware’s ELF file."), "");
    else if (tl_psf_handles_has_nameless_task(self->handles))
        tl_builder_offer(self->builder, "elf", _("Some tasks have no name. The firmware’s ELF file may give them one."),
                         "");
}
