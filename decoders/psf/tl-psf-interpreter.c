/* The tables, the arguments of every event, and the neutral part of calls to the kernel. */
#include "tl-psf-interpreter-private.h"

#include "tl-psf-notes.h"
#include "tl-psf-seam.h"

#include <glib/gi18n.h>

TlPsfInterpreter *tl_psf_interpreter_new(TlBuilder *builder, const TlPsfHeader *header, TlSymbols *symbols)
{
    TlPsfInterpreter *self = g_new0(TlPsfInterpreter, 1);
    self->builder = builder;
    self->header = header;
    self->has_symbols = symbols != NULL;
    self->types = tl_psf_types_new(builder, header, self->has_symbols);
    self->handles = tl_psf_handles_new(builder, symbols);
    TlRtosKernel kernel = {
        .n_cores = header->n_cores,
        .urgency = tl_psf_get_task_urgency(header->kernel),
        .tick_ns = header->tick_rate_hz > 0 ? tl_time_from_ticks(1, header->tick_rate_hz) : 0,
        .sleeps_extra_tick = header->kernel == TL_PSF_ZEPHYR,
        .is_simulated = header->frequency_hz == 1000000000,
    };
    self->tracker = tl_rtos_new(builder, kernel);
    self->requests = g_hash_table_new(NULL, NULL);
    self->table_values = g_array_new(FALSE, FALSE, sizeof(TlPsfTableValue));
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
    tl_rtos_free(self->tracker);
    tl_psf_intervals_free(self->intervals);
    g_hash_table_unref(self->requests);
    g_array_unref(self->table_values);
    g_free(self->recorder_warning);
    g_string_free(self->format, TRUE);
    g_string_free(self->text, TRUE);
    g_free(self);
}

/* Tables */

static void read_value(TlPsfInterpreter *self, const TlPsfEntry *entry)
{
    TlPsfTableValue value = { TL_NO_ENTITY };
    if (entry->flags & TL_PSF_ENTRY_COUNTER)
        value = (TlPsfTableValue){ tl_psf_refer_to(self, entry->handle, TL_ENTITY_COUNTER),
                                   tl_psf_get_signed(self, entry->states[0]) };
    else if (entry->flags & TL_PSF_ENTRY_HEAP)
        value = (TlPsfTableValue){ tl_psf_refer_to(self, entry->handle, TL_ENTITY_HEAP), (int64_t)entry->states[0] };
    else if (entry->flags & TL_PSF_ENTRY_MACHINE && entry->states[0] != 0)
        value = (TlPsfTableValue){ tl_psf_refer_to(self, entry->handle, TL_ENTITY_MACHINE),
                                   tl_psf_refer_to(self, entry->states[0], TL_ENTITY_OBJECT) };
    if (value.entity != TL_NO_ENTITY)
        g_array_append_val(self->table_values, value);
}

/* A stream's table holds the values at its start. A dump's holds those at its end, which can be shown for the whole
 * trace only if no event changes them. */
G_GNUC_NO_INLINE static void show_table_values(TlPsfInterpreter *self, int64_t time_ns)
{
    for (guint i = 0; i < self->table_values->len; i++) {
        TlPsfTableValue value = g_array_index(self->table_values, TlPsfTableValue, i);
        const TlEntity *entity = tl_builder_get_entity(self->builder, value.entity);
        bool has_changed = tl_series_is_used(&entity->series);
        if (entity->kind == TL_ENTITY_HEAP && (self->is_dump || !has_changed))
            tl_builder_set_heap_use(self->builder, value.entity, value.value);
        if (entity->kind == TL_ENTITY_HEAP || (self->is_dump && has_changed))
            continue;
        tl_builder_add_sample(self->builder, value.entity, time_ns, value.value);
        tl_builder_set_machine_state(self->builder, value.entity, time_ns, (TlEntityId)value.value);
    }
    g_array_set_size(self->table_values, 0);
    self->has_starting_values = false;
}

static void read_entry(TlPsfInterpreter *self, const TlPsfEntry *entry, bool is_dump)
{
    tl_psf_handles_set_name(self->handles, entry->handle, entry->name, entry->name_size, is_dump);
    if (entry->flags == 0 && entry->n_states > 0)
        tl_psf_handles_set_priority(self->handles, entry->handle, (int32_t)entry->states[0]);
    if (entry->flags & TL_PSF_ENTRY_HEAP) {
        TlEntityId heap = tl_psf_handles_get(self->handles, entry->handle, TL_ENTITY_HEAP);
        tl_psf_declare_heap(self, heap);
        tl_builder_set_capacity(self->builder, heap, (int64_t)entry->states[2]);
    }
    if (entry->flags & TL_PSF_ENTRY_IDLE_NAME)
        tl_psf_handles_set_idle_name(self->handles, tl_psf_handles_get_name(self->handles, entry->handle));
    if (entry->flags & TL_PSF_ENTRY_EXTENSION)
        tl_psf_types_add_extension(self->types, tl_psf_handles_get_name(self->handles, entry->handle), entry->states[1],
                                   entry->states[2]);
}

void tl_psf_interpreter_read_tables(TlPsfInterpreter *self, const uint8_t *data, bool is_dump)
{
    const TlPsfHeader *header = self->header;
    /* The table before a later file of a capture has the names of that moment, but older values. */
    bool has_values = is_dump || !tl_psf_seam_read(&(TlPsfSeam){ 0 }, header, data);
    self->is_dump = is_dump;
    self->initial_heap_bytes = has_values ? header->heap_used : 0;
    g_array_set_size(self->table_values, 0);
    tl_psf_types_clear_extensions(self->types);
    for (const TlPsfTable *table = header->tables; table < header->tables + G_N_ELEMENTS(header->tables); table++) {
        for (size_t i = 0; i < table->n_slots; i++) {
            TlPsfEntry entry = tl_psf_header_get_entry(header, data, table, i);
            if (entry.handle != 0)
                read_entry(self, &entry, is_dump);
            if (entry.handle != 0 && has_values)
                read_value(self, &entry);
        }
    }
    self->has_starting_values = !is_dump && self->table_values->len > 0;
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
        tl_rtos_give(self->tracker, draft->event.object, draft->type->is_from_interrupt);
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

void tl_psf_interpreter_apply(TlPsfInterpreter *self, const TlPsfRecord *record, int64_t time_ns)
{
    const TlPsfType *type = tl_psf_types_get(self->types, record->code);
    if (G_UNLIKELY(self->has_starting_values))
        show_table_values(self, time_ns);
    TlPsfDraft draft;
    draft.record = record;
    draft.type = type;
    draft.n_words = record->n_words;
    tl_psf_record_get_words(record, self->header, draft.words);
    draft.event = (TlEvent){
        .time_ns = time_ns,
        .kind = type->kind,
        .cpu = self->cpus[record->core],
        .task = tl_rtos_move_to(self->tracker, time_ns, record->core),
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
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                         _("An event is too short for its code; it is listed, but changes nothing."));
        draft.event.kind = TL_EVENT_OTHER;
        tl_psf_fill_arguments(self, &draft);
    }
    tl_builder_add_event(self->builder, &draft.event);
}

void tl_psf_interpreter_break(TlPsfInterpreter *self, unsigned core, int64_t time_ns)
{
    tl_rtos_move_to(self->tracker, time_ns, core);
    tl_rtos_break(self->tracker);
    tl_psf_intervals_drop(self->intervals);
    g_hash_table_remove_all(self->requests);
}

void tl_psf_interpreter_finish(TlPsfInterpreter *self, int64_t time_ns)
{
    tl_rtos_move_to(self->tracker, time_ns, 0);
    tl_rtos_finish(self->tracker);
    if (self->is_dump)
        show_table_values(self, tl_builder_get_range(self->builder).start_ns);
    if (self->has_symbols)
        return;
    if (self->lacks_format)
        tl_builder_offer(self->builder, "elf", _("The text of some messages is only in the firmware’s ELF file."), "");
    else if (tl_psf_handles_has_nameless_task(self->handles))
        tl_builder_offer(self->builder, "elf", _("Some tasks have no name. The firmware’s ELF file may give them one."),
                         "");
}
