#include "tl-ftrace-markers.h"

#include "tl-ftrace-line.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    TlEntityId region, task;
    int64_t start_ns;
} OpenSpan;

struct TlFtraceMarkers {
    TlBuilder *builder;
    TlLinux *tracker;
    GHashTable *counters; /* by "pid|name" */
    GHashTable *spans;    /* by "pid|name|cookie" */
    GString *word;
};

TlFtraceMarkers *tl_ftrace_markers_new(TlBuilder *builder, TlLinux *tracker)
{
    TlFtraceMarkers self = { builder, tracker, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_string_new(NULL) };
    return g_memdup2(&self, sizeof self);
}

static void note_if_open(void *key G_GNUC_UNUSED, void *value, void *builder)
{
    const OpenSpan *span = value;
    tl_builder_set_open_span(builder, span->region,
                             MIN(span->start_ns, tl_builder_get_entity(builder, span->region)->open_ns));
}

void tl_ftrace_markers_finish(TlFtraceMarkers *self)
{
    g_hash_table_foreach(self->spans, note_if_open, self->builder);
    g_hash_table_unref(self->spans);
    g_hash_table_unref(self->counters);
    g_string_free(self->word, TRUE);
    g_free(self);
}

/* The result lasts until the next call. */
static const char *terminate(TlFtraceMarkers *self, TlSlice text)
{
    return g_string_append_len(g_string_truncate(self->word, 0), text.data, (gssize)text.size)->str;
}

typedef struct {
    bool is_whole;
    int64_t whole;
    double real;
} Number;

/* Takes "|NUMBER" off the end. */
static bool take_last_number(TlSlice *text, Number *number)
{
    const char *bar = memrchr(text->data, '|', text->size);
    if (bar == NULL)
        return false;
    TlSlice digits = tl_slice_trim((TlSlice){ bar + 1, text->data + text->size - (bar + 1) });
    char copy[48] = "", *end;
    memcpy(copy, digits.data, digits.size < sizeof copy ? digits.size : 0);
    text->size = bar - text->data;
    number->is_whole = g_ascii_string_to_signed(copy, 10, INT64_MIN, INT64_MAX, &number->whole, NULL);
    number->real = g_ascii_strtod(copy, &end);
    return end > copy && *end == '\0' && isfinite(number->real);
}

/* @fields is "pid|name|value", perhaps with "|category" after it, and @name begins in it. */
static void add_sample(TlFtraceMarkers *self, TlEvent *event, TlSlice fields, TlSlice name)
{
    Number value;
    bool has_value = take_last_number(&name, &value);
    if (!has_value && !take_last_number(&name, &value)) {
        tl_builder_warn(self->builder, TL_NOWHERE, _("A counter’s marker has no number, and is only listed."));
        return;
    }
    const char *key = terminate(self, (TlSlice){ fields.data, name.data + name.size - fields.data });
    TlEntityId counter = GPOINTER_TO_UINT(g_hash_table_lookup(self->counters, key));
    if (counter == TL_NO_ENTITY) {
        g_autofree char *pid = g_strndup(key, strcspn(key, "|"));
        counter = tl_builder_add_entity(self->builder, TL_ENTITY_COUNTER, key + strlen(pid) + 1);
        tl_builder_set_id(self->builder, counter, pid);
        g_hash_table_insert(self->counters, g_strdup(key), GUINT_TO_POINTER(counter));
    }
    event->kind = TL_EVENT_COUNTER;
    event->object = counter;
    if (!value.is_whole)
        tl_builder_set_real(self->builder, counter);
    bool is_real = tl_builder_get_entity(self->builder, counter)->flags & TL_ENTITY_IS_REAL;
    event->value = is_real ? tl_real_pack(value.real) : value.whole;
}

static void begin_span(TlFtraceMarkers *self, TlEvent *event, TlSlice fields, TlSlice name)
{
    if (!take_last_number(&name, &(Number){ 0 }))
        return;
    OpenSpan span = { tl_builder_get_region(self->builder, terminate(self, name)), event->task, event->time_ns };
    const OpenSpan *unended = g_hash_table_lookup(self->spans, terminate(self, fields));
    if (unended != NULL)
        tl_builder_add_lost_span(self->builder, unended->region, unended->start_ns);
    g_hash_table_insert(self->spans, g_strdup(self->word->str), g_memdup2(&span, sizeof span));
    event->object = span.region;
}

static void end_span(TlFtraceMarkers *self, TlEvent *event, TlSlice fields)
{
    const OpenSpan *span = g_hash_table_lookup(self->spans, terminate(self, fields));
    if (span == NULL)
        return;
    tl_builder_add_span(self->builder, span->region,
                        &(TlSpan){ span->start_ns, event->time_ns, span->task, event->task });
    event->object = span->region;
    g_hash_table_remove(self->spans, self->word->str);
}

void tl_ftrace_markers_apply(TlFtraceMarkers *self, TlEvent *event, uint64_t tid, TlSlice text)
{
    text.size -= text.size > 0 && text.data[text.size - 1] == '\n';
    event->text = text.data;
    event->text_size = text.size;
    if (!tl_ftrace_is_marker(text)) {
        event->kind = TL_EVENT_MESSAGE;
        return;
    }
    if (text.data[0] == 'E') {
        tl_linux_end_region(self->tracker, tid);
        return;
    }
    TlSlice fields = { text.data + 2, text.size - 2 }, name = fields;
    tl_slice_take_digits(&name);
    if (!tl_slice_skip(&name, "|"))
        return;
    if (text.data[0] == 'B')
        tl_linux_begin_region(self->tracker, tid, tl_builder_get_region(self->builder, terminate(self, name)));
    else if (text.data[0] == 'C')
        add_sample(self, event, fields, name);
    else if (text.data[0] == 'S')
        begin_span(self, event, fields, name);
    else if (text.data[0] == 'F')
        end_span(self, event, fields);
}
