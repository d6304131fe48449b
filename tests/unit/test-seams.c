/* Streams that are cut at their seams, held against the same streams whole. */
#include "tl-test.h"

typedef struct {
    GBytes *stream;
    size_t step;
    TlSeamRequest request;
    TlSeam start;
    GPtrArray *events;
    uint64_t n_lost_events, n_warnings, n_files;
} Cutting;

static void list_events(const TlSnapshot *snapshot, GPtrArray *events, bool in_full)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        GString *text = g_string_new(NULL);
        g_string_printf(text, "%020ld %s ", (long)event->time_ns, tl_snapshot_get_event_type(snapshot, event)->name);
        if (in_full) {
            g_string_append_printf(text, "%s %s ", snapshot->entities[event->cpu].name,
                                   snapshot->entities[event->task].name);
            tl_snapshot_describe_event(snapshot, event, text);
        }
        g_ptr_array_add(events, g_string_free(text, FALSE));
    }
}

static uint64_t count_warnings(const TlSnapshot *snapshot)
{
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        count += snapshot->warnings[i].count;
    return count;
}

static void assert_priorities_agree(const TlSnapshot *file, const TlSnapshot *whole)
{
    for (TlEntityId id = 1; id < file->n_entities; id++) {
        const TlEntity *entity = &file->entities[id];
        int32_t expected;
        int32_t found = INT32_MIN;
        if ((entity->kind != TL_ENTITY_TASK && entity->kind != TL_ENTITY_INTERRUPT) ||
            !tl_snapshot_get_priority(whole, tl_test_find(whole, entity->kind, entity->name), file->range.end_ns,
                                      &expected))
            continue;
        tl_snapshot_get_priority(file, id, file->range.end_ns, &found);
        assert_int_equal(found, expected);
    }
}

/* A name may come after its first use, so the file is held against the stream up to the file's end. */
static void assert_knows_as_much(const TlSnapshot *file, GBytes *stream, size_t end)
{
    g_autoptr(TlSnapshot) so_far = tl_test_decode_whole(g_bytes_get_data(stream, NULL), end);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    list_events(so_far, known, true);
    list_events(file, found, true);
    for (guint i = 0; i < found->len; i++)
        if (!g_ptr_array_find_with_equal_func(known, found->pdata[i], g_str_equal, NULL))
            fail_msg("The stream has no “%s”", (char *)found->pdata[i]);
    assert_priorities_agree(file, so_far);
}

static void read_file(Cutting *self, size_t end)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (self->start.preamble != NULL)
        g_byte_array_append(bytes, g_bytes_get_data(self->start.preamble, NULL),
                            g_bytes_get_size(self->start.preamble));
    g_byte_array_append(bytes, (const uint8_t *)g_bytes_get_data(self->stream, NULL) + self->start.offset,
                        end - self->start.offset);
    g_autoptr(TlSnapshot) file = tl_test_decode_whole(bytes->data, bytes->len);
    assert_int_equal(self->start.n_events, self->events->len);
    assert_int_equal(self->start.n_lost_events, self->n_lost_events);
    uint64_t row = tl_event_log_find(&file->events, self->start.time_ns);
    TlEventReader reader;
    tl_event_reader_init(&reader, &file->events, row);
    if (self->n_files++ > 0)
        assert_int_equal(tl_event_reader_next(&reader)->time_ns, self->start.time_ns);
    if (!g_str_equal(file->format, "btf")) /* a text has no table, so it knows what runs only from its own events */
        assert_knows_as_much(file, self->stream, end);
    list_events(file, self->events, false);
    self->n_lost_events += file->n_lost_events;
    self->n_warnings += count_warnings(file);
    g_clear_pointer(&self->start.preamble, g_bytes_unref);
}

static void on_seam(const TlSeam *seam, void *data)
{
    Cutting *self = data;
    read_file(self, seam->offset);
    self->start = *seam;
    g_bytes_ref(seam->preamble);
    self->request.offset = seam->offset + self->step;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void assert_cuts_change_nothing(GBytes *stream, size_t step)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(stream, &size);
    g_autoptr(TlSnapshot) whole = tl_test_decode_whole(data, size);
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    list_events(whole, expected, false);

    Cutting self = { stream, step, { step, on_seam, &self }, .events = found };
    tl_test_cut(data, size, 7, &self.request);
    read_file(&self, size);

    if (whole->n_cpus > 1) { /* cores send in chunks, so neighbouring files overlap in time */
        g_ptr_array_sort(expected, compare_texts);
        g_ptr_array_sort(found, compare_texts);
    }
    assert_true(self.n_files > 1);
    assert_int_equal(found->len, expected->len);
    for (guint i = 0; i < expected->len; i++)
        assert_string_equal(found->pdata[i], expected->pdata[i]);
    assert_int_equal(self.n_lost_events, whole->n_lost_events);
    assert_int_equal(self.n_warnings, count_warnings(whole));
}

TL_TEST(test_the_files_hold_the_events_of_the_stream)
{
    static const char *const names[] = {
        "psf/freertos-4.6.6-periodic.psf",
        "psf/freertos-4.6.6-nested-isr.psf",
        "psf/freertos-4.11.1-messages.psf",
        "psf/freertos-4.11.1-intervals.psf",
        "psf/freertos-4.11.1-heap-leak.psf",
        "psf/freertos-4.11.1-dropped.psf",
        "psf/freertos-4.11.1-deadlock.psf",
        "psf/zephyr-4.10.3-smp-64bit.psf",
        "psf/damaged-lost-byte.psf",
        "psf/freertos-4.6.6-lifecycle.psf",
        "systemview/freertos11-periodic.SVDat",
        "systemview/freertos10-overflow.bin",
        "systemview/zephyr-threads.bin",
        "zephyr/queue.ctf",
        "zephyr/lifecycle.ctf",
        "btf/libbtf-3cores.btf",
        "btf/example-1ms.btf",
    };
    static const size_t steps[] = { 100, 333, 1000 };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) stream = tl_test_read_fixture(names[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(steps); j++)
            assert_cuts_change_nothing(stream, steps[j]);
    }
}

TL_TEST(test_a_clock_that_has_overflowed_goes_on)
{
    static const char text[] = "#version 2.2.0\n#timeScale ns\n"
                               "2147483000,Core_0,0,T,A,0,start\n2147483600,Core_0,0,T,A,0,preempt\n"
                               "-2147483600,Core_0,0,T,A,0,resume\n-2147483000,Core_0,0,T,A,0,preempt\n";
    g_autoptr(GBytes) stream = g_bytes_new_static(text, strlen(text));
    assert_cuts_change_nothing(stream, strstr(text, "-2147483000") - text);
}

TL_TEST(test_an_unsigned_counter_goes_on_through_every_seam)
{
    g_autoptr(GString) text = g_string_new("#version 2.2.0\n#timeScale ns\n");
    for (uint32_t i = 0; i < 100; i++)
        g_string_append_printf(text, "%u,Core_0,0,T,A,0,%s\n", 3000000000U + i * 300000000U,
                               i % 2 ? "preempt" : "resume");
    g_autoptr(GBytes) stream = g_bytes_new(text->str, text->len);
    for (size_t step = 70; step < 200; step += 30)
        assert_cuts_change_nothing(stream, step);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_files_hold_the_events_of_the_stream),
        cmocka_unit_test(test_a_clock_that_has_overflowed_goes_on),
        cmocka_unit_test(test_an_unsigned_counter_goes_on_through_every_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
