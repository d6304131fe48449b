/* Queues, stacks and heaps, from the bytes that a recorder sends. */
#include "tl-psf-writer.h"

#include "tl-analysis.h"
#include "tl-levels.h"
#include "tl-reports.h"

enum {
    TASK = 0x100,
    QUEUE = 0x200,
    HEAP = 0x300,
    QUEUE_CREATE = 0x11,
    COUNTING_CREATE = 0x16,
    MALLOC = 0x38,
    FREE = 0x39,
    SEND = 0x50,
    SEND_FAILED = 0x53,
    SEND_BLOCK = 0x56,
    SEND_FROM_ISR_FAILED = 0x5C,
    RECEIVE = 0x60,
    RECEIVE_FAILED = 0x63,
    RECEIVE_BLOCK = 0x66,
    ZEPHYR_UNUSED_STACK = 0xEA,
    FREERTOS_UNUSED_STACK = 0xEB,
};

static TlPsfWriter begin(unsigned kernel)
{
    static const TlPsfWriterEntry entries[] = {
        { TASK, "Sensor" },
        { TASK + 4, "Logger" },
        { QUEUE, "Samples" },
        { HEAP, "Heap", { 1000, 0, 4000 }, 1U << 31 },
        { 0 },
    };
    TlPsfWriter psf = tl_psf_writer_new();
    psf.kernel = kernel;
    tl_psf_write_header(&psf, entries);
    tl_psf_write(&psf, 0, PSF_SWITCH, TASK);
    return psf;
}

/* The outcome of forbidding that kind, and then each finding. */
static void assert_verdict(const TlPsfWriter *psf, const char *kind, TlOutcome outcome, const char *expected)
{
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(psf);
    g_autofree char *text = g_strconcat("[trace]\nforbid = ", kind, NULL);
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, rules, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < analysis->findings->len; i++)
        g_string_append_printf(found, "[%u] %s", (unsigned)g_array_index(analysis->findings, TlFinding, i).count,
                               g_array_index(analysis->findings, TlFinding, i).summary);
    assert_string_equal(found->str, expected);
    assert_int_equal(g_array_index(analysis->verdicts, TlVerdict, 0).outcome, outcome);
}

/* The numbers of the first row of "objects", for keys with spaces between them. */
static void assert_first_object(const TlPsfWriter *psf, TlRange range, const char *keys, const char *expected)
{
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(psf);
    g_autoptr(TlQuery) query = tl_query_new(trace, range);
    g_autoptr(TlTable) table = tl_object_reports[0].make(query);
    const TlCell *cells = tl_table_get_row(table, 0);
    g_auto(GStrv) wanted = g_strsplit(keys, " ", 0);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (char **key = wanted; *key != NULL; key++)
        for (size_t i = 0; i < table->n_columns; i++)
            if (g_strcmp0(cells[i].key, *key) == 0)
                g_string_append_printf(numbers, "%d ", cells[i].is_known ? (int)cells[i].number : -1);
    assert_string_equal(g_strchomp(numbers->str), expected);
}

TL_TEST(test_only_a_failed_send_makes_a_queue_full)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 5, QUEUE_CREATE, QUEUE, 1);
    tl_psf_write(&psf, 6, RECEIVE_FAILED, QUEUE, 0, 0);
    assert_verdict(&psf, "queue-full", TL_OUTCOME_UNDECIDED, "");

    tl_psf_write(&psf, 10, SEND, QUEUE, 1);
    tl_psf_write(&psf, 20, SEND_BLOCK, QUEUE, 1);
    tl_psf_write(&psf, 30, PSF_SWITCH, TASK + 4);
    tl_psf_write(&psf, 100, RECEIVE, QUEUE, 0, 0);
    tl_psf_write(&psf, 110, PSF_READY, TASK);
    tl_psf_write(&psf, 120, RECEIVE_BLOCK, QUEUE, 1000, 0);
    tl_psf_write(&psf, 130, PSF_SWITCH, TASK);
    tl_psf_write(&psf, 140, SEND, QUEUE, 1);
    assert_verdict(&psf, "queue-full", TL_OUTCOME_PASS, "");

    tl_psf_write(&psf, 150, SEND_FAILED, QUEUE, 1);
    tl_psf_write(&psf, 160, SEND_FAILED, QUEUE, 1);
    tl_psf_write(&psf, 170, SEND_FROM_ISR_FAILED, QUEUE, 1);
    assert_verdict(
        &psf, "queue-full", TL_OUTCOME_FAIL,
        "[2] Samples was full, so a send by Sensor failed.[1] Samples was full, so a send by an interrupt failed.");
    const char *keys = "contention_ns wait_total_ns blocked_sends failed_sends failed items queued_max_ns";
    assert_first_object(&psf, (TlRange){ 0, 170 }, keys, "80 120 1 3 4 1 90");
    assert_first_object(&psf, (TlRange){ 105, 155 }, keys, "5 30 0 1 1 0 -1");
}

TL_TEST(test_a_counting_semaphore_has_a_capacity)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 5, COUNTING_CREATE, QUEUE, 7);
    assert_first_object(&psf, (TlRange){ 0, 5 }, "capacity failed_sends", "7 -1");
}

TL_TEST(test_a_stack_is_low_for_its_size_where_that_is_known)
{
    g_auto(TlPsfWriter) zephyr = begin(TL_PSF_WRITER_ZEPHYR);
    tl_psf_write(&zephyr, 10, PSF_CREATE, TASK + 4, 900, 5);
    tl_psf_write(&zephyr, 20, ZEPHYR_UNUSED_STACK, TASK + 4, 90);
    tl_psf_write(&zephyr, 20, ZEPHYR_UNUSED_STACK, TASK, 40);
    assert_verdict(&zephyr, "stack-low", TL_OUTCOME_PASS, "");
    tl_psf_write(&zephyr, 30, ZEPHYR_UNUSED_STACK, TASK + 4, 89);
    assert_verdict(&zephyr, "stack-low", TL_OUTCOME_FAIL,
                   "[1] The unused stack of Logger fell to 89 of its 900 bytes.");

    g_auto(TlPsfWriter) freertos = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&freertos, 20, FREERTOS_UNUSED_STACK, TASK, 31);
    assert_verdict(&freertos, "stack-low", TL_OUTCOME_FAIL, "[1] The unused stack of Sensor fell to 124 bytes.");
}

TL_TEST(test_a_heaps_level_takes_in_what_came_before_the_trace)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 10, MALLOC, 0x5000, 100);
    tl_psf_write(&psf, 20, FREE, 0x4000, 600);
    tl_psf_write(&psf, 30, MALLOC, 0x6000, 200);
    tl_psf_write(&psf, 40, FREE, 0x5000, 100);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    TlEntityId heap = tl_test_find(trace, TL_ENTITY_HEAP, "Heap");
    TlLevels levels = tl_levels_of(trace, heap);
    static const int64_t expected[] = { 1000, 1100, 500, 700, 600 };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(tl_levels_convert(&levels, tl_series_at(&levels.source->series, (int64_t)i * 10).value),
                         expected[i]);
    assert_int_equal(tl_levels_convert(&levels, levels.source->tally.peak), 1100);
    assert_int_equal(tl_series_at(&trace->entities[heap].series, 30).value, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_a_failed_send_makes_a_queue_full),
        cmocka_unit_test(test_a_counting_semaphore_has_a_capacity),
        cmocka_unit_test(test_a_stack_is_low_for_its_size_where_that_is_known),
        cmocka_unit_test(test_a_heaps_level_takes_in_what_came_before_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
