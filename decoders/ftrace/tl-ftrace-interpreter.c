#include "tl-ftrace-interpreter.h"

#include "tl-id-table.h"

#include <glib/gi18n.h>

enum {
    MAX_SAVED_NAME_SIZE = 63,
};

typedef struct {
    uint64_t tid;
    char name[MAX_SAVED_NAME_SIZE + 1];
} SavedName;

TlFtraceInterpreter *tl_ftrace_interpreter_new(TlDecoding *decoding)
{
    TlFtraceInterpreter *self = g_new0(TlFtraceInterpreter, 1);
    self->decoding = decoding;
    self->builder = decoding->builder;
    self->tracker = tl_linux_new(self->builder);
    self->markers = tl_ftrace_markers_new(self->builder, self->tracker);
    self->text = g_string_new(NULL);
    self->types = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ftrace_type_free);
    self->saved_names = tl_id_table_new(g_free);
    tl_linux_set_machine(self->tracker, tl_options_get(decoding->options, "machine"));
    tl_builder_set_system(self->builder, "Linux");
    tl_builder_set_urgency(self->builder, TL_URGENCY_SMALLER_FIRST, TL_URGENCY_UNKNOWN);
    tl_builder_add_facts(self->builder, TL_FACT_LOSSES);
    return self;
}

const char *tl_ftrace_get_overrun_text(void)
{
    return _("The kernel overwrote or dropped events because a buffer was full. Make it larger, with trace-cmd’s -b "
             "or in buffer_size_kb, or record fewer kinds of event.");
}

static void give_saved_name(void *item, void *value G_GNUC_UNUSED, void *tracker)
{
    const SavedName *saved = item;
    tl_linux_name_if_nameless(tracker, saved->tid, saved->name);
}

void tl_ftrace_interpreter_finish(TlFtraceInterpreter *self)
{
    TlBuilder *builder = self->builder;
    uint64_t n_placed = tl_builder_get_n_lost_events(builder);
    tl_builder_count_lost_events(builder, self->n_lost_in_all - MIN(n_placed, self->n_lost_in_all));
    if (!tl_linux_has_switched(self->tracker))
        tl_builder_set_property(builder, "cpus", _("CPUs"),
                                _("The trace has no scheduler events, so it does not say which thread ran."));
    if (self->has_unnamed_calls)
        tl_builder_offer(builder, "machine",
                         _("System calls are only numbered, and the trace does not say for which processor. With that "
                           "they get their names, and locks are followed."),
                         "");
    g_hash_table_foreach(self->saved_names, give_saved_name, self->tracker);
    tl_ftrace_markers_finish(self->markers);
    tl_linux_finish(self->tracker);
    g_hash_table_unref(self->saved_names);
    g_ptr_array_unref(self->types);
    g_string_free(self->text, TRUE);
    g_free(self);
}

TlFtraceType *tl_ftrace_interpreter_add_type(TlFtraceInterpreter *self, const char *name, const TlField *fields,
                                             size_t n_fields)
{
    TlFtraceType *type = tl_ftrace_type_new(self->builder, tl_ftrace_roles, name, fields, n_fields);
    g_ptr_array_add(self->types, type);
    return type;
}

uint64_t tl_ftrace_interpreter_ask_for_rate(TlFtraceInterpreter *self)
{
    const char *given = tl_options_get(self->decoding->options, "frequency");
    const char *doubt = _("The trace’s clock does not count nanoseconds, but is shown as if it did. Give its rate with "
                          "--frequency HZ, or record with the clock “mono”.");
    if (given == NULL)
        tl_builder_doubt(self->builder, TL_DOUBT_SCALE, TL_NOWHERE, doubt);
    tl_builder_offer(self->builder, "frequency",
                     given != NULL ? _("All times depend on the timer frequency that you gave.") : doubt,
                     given != NULL ? given : "");
    return tl_options_get_number(self->decoding->options, "frequency");
}

/* That a CPU exists does not say that it was recorded, so the tracker is not told. */
void tl_ftrace_interpreter_add_cpus(TlFtraceInterpreter *self, uint64_t n_cpus)
{
    for (uint32_t cpu = 0; cpu < MIN(n_cpus, TL_MAX_CPUS); cpu++)
        tl_builder_get_cpu(self->builder, cpu);
}

void tl_ftrace_interpreter_save_name(TlFtraceInterpreter *self, uint64_t tid, TlSlice name)
{
    if (tid == 0 || name.size == 0 || tl_slice_is(name, "<...>"))
        return;
    SavedName *saved = tl_id_table_get(self->saved_names, tid, sizeof *saved);
    *(char *)mempcpy(saved->name, name.data, MIN(name.size, MAX_SAVED_NAME_SIZE)) = '\0';
}

void tl_ftrace_interpreter_count_lost(TlFtraceInterpreter *self, uint64_t n_events)
{
    self->n_lost_in_all += MIN(n_events, INT64_MAX - self->n_lost_in_all);
}

void tl_ftrace_interpreter_add_loss(TlFtraceInterpreter *self, uint32_t cpu, TlRange range, uint64_t n_events)
{
    range.end_ns = range.end_ns >= TL_TIME_MAX ? self->latest_ns : MAX(range.end_ns, self->latest_ns);
    bool has_begun = tl_builder_get_n_events(self->builder) > 0;
    range.start_ns =
        CLAMP(range.start_ns, has_begun ? tl_builder_get_range(self->builder).start_ns : range.end_ns, range.end_ns);
    tl_linux_add_cpu(self->tracker, cpu);
    tl_builder_add_loss(self->builder, tl_builder_get_cpu(self->builder, cpu), range, n_events);
    tl_linux_note_loss(self->tracker, cpu, range.end_ns);
    self->latest_calls[cpu] = NULL;
}

/* Events */

/* An event that several instances ask for is in each of them, and must change the states only once. */
static bool is_copy(const TlFtraceRecord *record)
{
    TlFtraceType *type = record->type;
    if (G_UNLIKELY(type->buffers == NULL))
        type->buffers = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    if (G_UNLIKELY(record->cpu >= type->buffers->len))
        g_array_set_size(type->buffers, record->cpu + 1);
    uint32_t *first = &g_array_index(type->buffers, uint32_t, record->cpu);
    *first = *first != 0 ? *first : 1 + record->buffer;
    return *first != 1 + record->buffer && !type->role->is_for_every_buffer;
}

static void log_own_fields(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    const TlFtraceType *type = record->type;
    g_string_truncate(self->text, 0);
    for (size_t i = 0; i < type->n_fields; i++) {
        const TlFtraceValue *value = &record->values[i];
        if (type->text_fields >> i & 1)
            g_string_append_c(
                g_string_append_len(self->text, value->text.data, (gssize)strnlen(value->text.data, value->text.size)),
                '\0');
        else
            self->args[self->event.n_args++] = value->number;
    }
    self->event.text = self->text->str;
    self->event.text_size = self->text->len;
}

/* The builder corrects the time of a logged event, but by then the tracker has used it. So it is corrected here. */
static int64_t keep_order(TlFtraceInterpreter *self, int64_t time_ns)
{
    if (G_UNLIKELY(time_ns < self->latest_ns || time_ns >= TL_TIME_MAX))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("An event’s time was impossible; it is shown at the nearest possible time."));
    return self->latest_ns = CLAMP(time_ns, self->latest_ns, TL_TIME_MAX - 1);
}

void tl_ftrace_interpreter_apply(TlFtraceInterpreter *self, const TlFtraceRecord *record)
{
    const TlFtraceRole *role = record->type->role;
    TlEvent *event = &self->event;
    *event = (TlEvent){ keep_order(self, record->time_ns), .type = record->type->id, .args = self->args };
    tl_linux_begin(self->tracker, event, record->cpu);
    TlEntityId unseen = tl_linux_note_context(self->tracker, record->tid, record->is_in_interrupt);
    if (record->pid != 0)
        tl_linux_set_process(self->tracker, record->tid, record->pid);
    if (role != NULL && role->is_for_every_buffer && unseen != TL_NO_ENTITY)
        event->task = unseen;
    if (role != NULL && (self->has_one_buffer || !is_copy(record)))
        role->apply(self, record);
    if (unseen != TL_NO_ENTITY && event->kind != TL_EVENT_SWITCH)
        event->task = unseen;
    if (role == NULL || role->n_logged == 0)
        log_own_fields(self, record);
    tl_builder_add_event(self->builder, event);
}
