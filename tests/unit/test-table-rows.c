/* Narrowing a table, finding a row again, and the timing table that the window shows. */
#include "tl-test.h"

#include "tl-allowed.h"
#include "tl-reports.h"
#include "tl-table-rows.h"

#include <string.h>

/* Slow responds in 50 ns, Quick in 10 and 20 ns. */
#define EARLY                                                                                                          \
    "#version 2.2.1\n#timescale ns\n"                                                                                  \
    "0,S,0,T,Quick,0,activate\n0,C,0,T,Quick,0,start\n10,C,0,T,Quick,0,terminate\n"                                    \
    "20,S,0,T,Slow,0,activate\n20,C,0,T,Slow,0,start\n70,C,0,T,Slow,0,terminate\n"                                     \
    "100,S,0,T,Quick,1,activate\n100,C,0,T,Quick,1,start\n120,C,0,T,Quick,1,terminate\n"
#define LATER EARLY "200,S,0,T,Quick,2,activate\n200,C,0,T,Quick,2,start\n290,C,0,T,Quick,2,terminate\n"

static TlTable *new_overview(const char *trace, const char *rules_text)
{
    g_autoptr(TlSnapshot) snapshot = tl_test_decode_whole(trace, strlen(trace));
    g_autoptr(GArray) rules = rules_text != NULL ? tl_rules_parse(rules_text, strlen(rules_text), NULL) : NULL;
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    g_autoptr(TlQuery) query = tl_query_new_for_analysis(analysis);
    TlTable *table = tl_report_timing_overview(query, TL_ENTITY_TASK);
    tl_table_arrange(table);
    return table;
}

static const char *get_name(TlTable *table, uint64_t row)
{
    return tl_table_get_row(table, row)[table->shown[0].index].text;
}

TL_TEST(test_a_row_is_found_again_after_it_has_moved)
{
    g_autoptr(TlTable) early = new_overview(EARLY, NULL);
    g_autoptr(TlTable) later = new_overview(LATER, NULL);
    assert_string_equal(get_name(early, 0), "Slow");
    TlRowIdentity slow = tl_table_identify_row(early, 0);
    assert_int_equal(tl_table_find_row(later, slow), 1);
    slow.item_index = !slow.item_index;
    assert_int_equal(tl_table_find_row(later, slow), 1);
}

TL_TEST(test_narrowing_can_be_undone)
{
    g_autoptr(TlTable) table = new_overview(EARLY, NULL);
    TlRowIdentity slow = tl_table_identify_row(table, 0);
    const TlSnapshot *snapshot = table->query->snapshot;
    g_autofree bool *wanted = g_new0(bool, snapshot->n_entities);
    tl_table_narrow(table, wanted);
    assert_int_equal(table->length, 0);
    wanted[tl_test_find(snapshot, TL_ENTITY_TASK, "Quick")] = true;
    tl_table_narrow(table, wanted);
    assert_int_equal(table->length, 1);
    assert_int_equal(tl_table_count_all(table), 2);
    assert_string_equal(get_name(table, 0), "Quick");
    assert_int_equal(tl_table_find_row(table, slow), -1);
    tl_table_narrow(table, NULL);
    assert_int_equal(tl_table_find_row(table, slow), 0);
}

TL_TEST(test_a_verdict_on_the_whole_trace_outlasts_any_filter)
{
    g_autoptr(TlTable) overview = new_overview(EARLY, "[trace]\nmin-duration = 1s\n[task Slow]\ndeadline = 1ns\n");
    g_autoptr(TlTable) verdicts = tl_report_verdicts(overview->query);
    g_autofree bool *wanted = g_new0(bool, overview->query->snapshot->n_entities);
    tl_table_narrow(verdicts, wanted);
    assert_int_equal(verdicts->length, 1);
    assert_int_equal(tl_table_find_item(verdicts, 0), 0);
}

TL_TEST(test_a_broken_limit_comes_first_and_is_marked)
{
    g_autoptr(TlTable) table = new_overview(EARLY, "[task Quick]\ndeadline = 15ns\n[task *]\ndeadline = 60ns\n");
    assert_string_equal(get_name(table, 0), "Quick");
    assert_true(tl_table_get_row(table, 0)[table->shown[2].index].is_alarming);
    assert_false(tl_table_get_row(table, 1)[table->shown[2].index].is_alarming);

    const TlAnalysis *analysis = table->query->analysis;
    const TlTiming *quick =
        tl_timing_find(analysis->timings, tl_test_find(analysis->snapshot, TL_ENTITY_TASK, "Quick"));
    assert_int_equal(tl_allowed_find(analysis->rules, analysis->snapshot, quick, NULL, TL_METRIC_RESPONSE).most_ns, 15);
    assert_int_equal(tl_allowed_find(analysis->rules, analysis->snapshot, quick, NULL, TL_METRIC_EXECUTION).most_ns,
                     TL_TIME_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_row_is_found_again_after_it_has_moved),
        cmocka_unit_test(test_narrowing_can_be_undone),
        cmocka_unit_test(test_a_verdict_on_the_whole_trace_outlasts_any_filter),
        cmocka_unit_test(test_a_broken_limit_comes_first_and_is_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
