/* Reads the tables, and passes each record to its role. */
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

/* Events */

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
        .manner = type->manner,
    };
    if (type->text_word < record->n_words)
        draft.event.text = tl_psf_get_text(self, &draft, type->text_word, &draft.event.text_size);

    if (G_LIKELY(record->n_words >= type->min_words)) {
        tl_psf_roles[type->role](self, &draft);
    } else {
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                         _("An event is too short for its code; it is listed, but changes nothing."));
        draft.event.kind = TL_EVENT_OTHER;
        draft.event.manner = 0;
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
