#include "tl-test-events.h"

#include <inttypes.h>

void tl_test_assert_events(const TlSnapshot *snapshot, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        g_string_append_printf(out, "%" PRId64 " %s ", event->time_ns,
                               tl_snapshot_get_event_type(snapshot, event)->name);
        tl_snapshot_describe_event(snapshot, event, out);
        g_string_append_printf(out, " | %s", tl_event_kind_get_key(event->kind));
        if (event->object != TL_NO_ENTITY)
            g_string_append_printf(out, " %s", snapshot->entities[event->object].name);
        if (event->value != 0 || event->detail != 0)
            g_string_append_printf(out, " %" PRId64 " %" PRId64, event->value, event->detail);
        g_string_append_c(out, '\n');
    }
    assert_string_equal(out->str, expected);
}

unsigned tl_test_count_mutants_read(const char *fixture)
{
    g_autoptr(GBytes) file = tl_test_read_fixture(fixture);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned n_read = 0;
    for (unsigned round = 0; round < 300; round++) {
        size_t size = g_bytes_get_size(file);
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(file, NULL), size);
        for (unsigned i = 0; i <= round / 4; i++)
            bytes[g_rand_int(random) % size] = g_rand_int(random);
        if (round % 20 == 0)
            size = g_rand_int(random) % size;
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSnapshot) snapshot = tl_test_decode(bytes, size, size, NULL, &error);
        g_autofree char *text = snapshot != NULL ? tl_test_dump(snapshot) : g_strdup(error->message);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_true(snapshot != NULL || g_str_has_suffix(text, "."));
        n_read += snapshot != NULL;
    }
    return n_read;
}
