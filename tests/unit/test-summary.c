/* The summary and the rows of real recordings, against what was planted in their firmware. */
#include "tl-summary.h"
#include "tl-test.h"

static TlSnapshot *load(const char *name)
{
    g_autofree char *path = tl_test_dup_fixture_path(name);
    TlSnapshot *snapshot = tl_load_run(&(TlLoad){ path }, NULL);
    assert_non_null(snapshot);
    return snapshot;
}

static TlSummary *summarize(const char *name)
{
    g_autoptr(TlSnapshot) snapshot = load(name);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, NULL, NULL);
    return tl_summary_new(analysis, true, NULL);
}

static void assert_topic(const TlSummary *summary, TlSummaryTopic topic, const char *part)
{
    g_autoptr(GString) text = g_string_new("^");
    for (guint i = 0; i < summary->lines[topic]->len; i++) {
        const TlSummaryLine *line = &g_array_index(summary->lines[topic], TlSummaryLine, i);
        g_string_append_printf(text, "%s: %s|", line->title, line->value);
    }
    assert_contains(g_string_append(text, "$")->str, part);
}

TL_TEST(test_the_controller_s_summary_says_where_to_look)
{
    g_autoptr(TlSummary) summary = summarize("psf/controller.psf.gz");
    assert_topic(summary, TL_SUMMARY_LAST_STATES, "^$");
    assert_topic(summary, TL_SUMMARY_PROBLEMS, "^Priority inversion: at 1.006 s|Missed period: at 2.0");
    assert_topic(summary, TL_SUMMARY_SLOWEST, "|Comms: 22.08 ms|Crunch: 22.04 ms|ADC > Filter > Actuator: 11.45 ms|$");
    assert_topic(summary, TL_SUMMARY_BUSIEST, "^Control: 10.2%|Filter: 6.5%|Actuator: 3.3%|$");
    assert_topic(summary, TL_SUMMARY_MEMORY, "^Stack of Parser: 136 B free|System Heap: ≥ 4.7% used|$");

    g_autoptr(TlDocument) document = tl_document_new();
    tl_document_set_snapshot(document, summary->analysis->snapshot);
    tl_summary_line_follow(&g_array_index(summary->lines[TL_SUMMARY_SLOWEST], TlSummaryLine, 1), document);
    assert_string_equal(document->snapshot->entities[tl_selection_get_subject(document->selection)].name, "Comms");
    assert_in_range(tl_navigator_get_viewport(document->navigator).span_ns, 22080000, 44000000);
}

TL_TEST(test_a_dump_tells_its_last_words_and_waits)
{
    g_autoptr(TlSummary) summary = summarize("psf/controller-crash-ram.bin.gz");
    const GArray *lines = summary->lines[TL_SUMMARY_LAST_LINES];
    assert_contains(g_array_index(lines, TlSummaryLine, lines->len - 1).detail, "ASSERT spi.c:88");
    assert_topic(summary, TL_SUMMARY_LAST_STATES, "^Logger: Running|");
    assert_topic(summary, TL_SUMMARY_LAST_STATES, "|Filter: xQueueReceive(RawQ)|");
}

static char *dup_rows(const char *name)
{
    g_autoptr(TlSnapshot) snapshot = load(name);
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
    GString *text = g_string_new("^");
    for (const TlRow *row = layout->rows; row < layout->rows + layout->n_rows; row++)
        g_string_append_printf(text, "%s|", row->title);
    return g_string_free(text, FALSE);
}

TL_TEST(test_locks_and_queues_have_rows_and_the_recorder_comes_last)
{
    g_autofree char *rows = dup_rows("psf/controller.psf.gz");
    assert_contains(rows, "^CPU 0|Interrupts|ADC|Tasks|Radio|");
    assert_contains(rows, "|Logger|TzCtrl|IDLE|Locks|SpiBus|");
    assert_contains(rows, "|Queues|CmdQ|RawQ|");
}

static size_t count_region_rows(int64_t end_ns)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "thread");
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 0 });
    tl_builder_set_task_state(builder, task, 500, TL_STATE_RUNNING);
    tl_builder_open_region(builder, task, 501, tl_builder_get_region(builder, "Working"), TL_REGION_ENTERED);
    tl_builder_close_region(builder, task, 0, end_ns);
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 1000 });
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
    return layout->rows + layout->n_rows - 1 - tl_layout_get_row_of(layout, task);
}

TL_TEST(test_a_region_that_spans_its_thread_takes_no_row)
{
    assert_int_equal(count_region_rows(999), 0);
    assert_int_equal(count_region_rows(800), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_controller_s_summary_says_where_to_look),
        cmocka_unit_test(test_a_dump_tells_its_last_words_and_waits),
        cmocka_unit_test(test_locks_and_queues_have_rows_and_the_recorder_comes_last),
        cmocka_unit_test(test_a_region_that_spans_its_thread_takes_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
