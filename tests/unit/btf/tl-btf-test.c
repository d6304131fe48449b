#include "tl-btf-test.h"

TlSnapshot *tl_btf_test_decode(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "input-format", "btf", NULL);
    g_autofree char *folded = g_ascii_strdown(text, -1);
    if (strstr(folded, "scale") == NULL)
        tl_options_set(options, "time-scale", "ns", NULL);
    TlSnapshot *trace = tl_test_decode(text, strlen(text), SIZE_MAX, options, &error);
    if (trace == NULL)
        fail_msg("refused: %s", error->message);
    return trace;
}

char *tl_btf_test_dup_refusal(const void *data, size_t size, const TlOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlSnapshot) trace = tl_test_decode(data, size, size, options, &error);
    assert_null(trace);
    return g_strdup(error->message);
}

TlEntityId tl_btf_test_find_lane(const TlSnapshot *trace, TlEntityId owner, TlEntityKind kind, unsigned index)
{
    TlEntityId lane = TL_NO_ENTITY;
    do {
        lane = tl_snapshot_next_lane(trace, owner, kind, lane);
    } while (lane != TL_NO_ENTITY && index-- > 0);
    return lane;
}

void tl_btf_test_assert_event(const TlSnapshot *trace, uint64_t row, const char *expected, bool as_logged)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &trace->events, row);
    const TlEvent *event = tl_event_reader_next(&reader);
    assert_non_null(event);
    g_autoptr(GString) text = g_string_new(NULL);
    if (as_logged) {
        g_string_printf(text, "%s: ", tl_snapshot_get_event_type(trace, event)->name);
        tl_snapshot_describe_event(trace, event, text);
    } else {
        const TlEntity *object = &trace->entities[event->object];
        g_string_printf(text, "%s %s>%s", tl_event_kind_get_key(event->kind), trace->entities[event->task].name,
                        object->name);
        if (event->value != 0)
            tl_snapshot_describe_value(object, event->value, g_string_append_c(text, '='));
        if (event->cpu != TL_NO_ENTITY)
            g_string_append_printf(text, " @%s", trace->entities[event->cpu].name);
    }
    assert_string_equal(text->str, expected);
}

void tl_btf_test_assert_warned(const TlSnapshot *trace, const char *part, uint64_t count, uint64_t place)
{
    const TlWarning *warning = tl_test_find_warning(trace, part);
    assert_contains(warning != NULL ? warning->message : NULL, part);
    assert_int_equal(warning != NULL ? warning->count : 0, count);
    assert_int_equal(warning != NULL ? warning->first.number : 0, place);
}

void tl_btf_test_assert_calls(const TlSnapshot *trace, const char *name, uint64_t count, int64_t total_ns)
{
    g_autoptr(TlStats) stats = tl_stats_new(trace, trace->range);
    GArray *rows = g_array_append_vals(stats->regions, stats->interrupts->data, stats->interrupts->len);
    TlCallStats found = { 0 };
    for (size_t i = 0; i < rows->len; i++)
        if (strcmp(trace->entities[g_array_index(rows, TlCallStats, i).entity].name, name) == 0)
            found = g_array_index(rows, TlCallStats, i);
    assert_int_equal(found.count, count);
    assert_int_equal(found.total_ns, total_ns);
}

size_t tl_btf_test_count(const TlSnapshot *trace, TlEntityKind kind)
{
    g_autoptr(GArray) ids = tl_snapshot_list(trace, kind);
    return ids->len;
}
