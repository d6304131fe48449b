/* What is worked out before any drawing: the viewport, the ruler, the rows, and what lies under the pointer. */
#include "tl-test.h"

#include "tl-item.h"
#include "tl-ruler.h"
#include "tl-viewport.h"

#include <math.h>

TL_TEST(test_zooming_keeps_the_pointed_nanosecond_in_place)
{
    TlRange trace = { INT64_C(1) << 60, (INT64_C(1) << 60) + 43200 * INT64_C(1000000000) };
    TlViewport view = tl_viewport_whole(trace);
    int64_t pointed_ns = tl_viewport_get_time(&view, 0.3);
    for (int i = 0; i < 100; i++)
        view = tl_viewport_zoom(view, trace, 1.5, 0.3);
    assert_true(view.span_ns == TL_VIEWPORT_MIN_SPAN_NS);
    assert_true(llabs(tl_viewport_get_time(&view, 0.3) - pointed_ns) <= 1);

    view = tl_viewport_pan(view, trace, 1e30);
    assert_true(fabs(tl_viewport_get_place(&view, trace.end_ns) - 0.99) < 0.01);
    view = tl_viewport_zoom(view, trace, 1e-30, 0.5);
    assert_true(tl_viewport_shows_whole(&view, trace));
}

TL_TEST(test_the_ruler_writes_its_origin_once)
{
    TlRuler far = tl_ruler_plan((TlRange){ 12345010000, 12345190000 }, 15000);
    assert_int_equal(far.step_ns, 20000);
    assert_string_equal(tl_duration_format_exact(far.origin_ns).text, "12.345 s");
    assert_string_equal(tl_ruler_format_tick(&far, far.first_ns + far.step_ns).text, "+20 µs");

    TlRuler near = tl_ruler_plan((TlRange){ 0, 4200000 }, 300000);
    assert_string_equal(tl_ruler_format_tick(&near, 3 * near.step_ns).text, "1.5 ms");
    assert_int_equal(tl_ruler_plan((TlRange){ 5, 15 }, 0.8).step_ns, 1);
}

TL_TEST(test_the_ruler_writes_whole_times_while_they_are_short)
{
    TlRuler ruler = tl_ruler_plan((TlRange){ 2990000000, 3040000000 }, 4000000);
    assert_int_equal(ruler.origin_ns, 0);
    assert_string_equal(tl_ruler_format_tick(&ruler, 3015000000).text, "3.015 s");
}

TL_TEST(test_the_rulers_offsets_need_no_carrying)
{
    TlRuler ruler = tl_ruler_plan((TlRange){ 2999900000, 3000100000 }, 15000);
    assert_string_equal(tl_ruler_format_tick(&ruler, 2999980000).text, "2.99998 s");
    ruler = tl_ruler_plan((TlRange){ 12999900000, 13000100000 }, 15000);
    assert_string_equal(tl_ruler_format_tick(&ruler, ruler.origin_ns).text, "12.999 s");
    assert_string_equal(tl_ruler_format_tick(&ruler, 12999980000).text, "+980 µs");
    assert_string_equal(tl_ruler_format_tick(&ruler, 13000000000).text, "13.000 s");
    assert_string_equal(tl_ruler_format_tick(&ruler, 13000020000).text, "+20 µs");
}

static TlSnapshot *make_trace(TlUrgency urgency)
{
    static const char *const names[] = { "idle", "w10", "w2", "high", "low" };
    static const int32_t priorities[] = { 9, 5, 5, 7, 1 };
    g_autoptr(TlBuilder) builder = tl_builder_new();
    tl_builder_set_urgency(builder, urgency, urgency);
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 0 });
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, names[i]);
        tl_builder_set_idle(builder, task, i == 0);
        tl_builder_set_priority(builder, task, 0, priorities[i]);
        tl_builder_set_task_state(builder, task, 10, TL_STATE_BLOCKED);
        tl_builder_set_task_state(builder, task, 100 * i + 100, TL_STATE_RUNNING);
        tl_builder_set_task_state(builder, task, 101 * i + 101, TL_STATE_BLOCKED);
    }
    tl_builder_open_region(builder, 4, 400, tl_builder_get_region(builder, "Step"), TL_REGION_ENTERED);
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 1000 });
    return tl_builder_snapshot(builder);
}

static void assert_rows(TlUrgency urgency, TlLayoutOptions options, const char *expected)
{
    g_autoptr(TlSnapshot) snapshot = make_trace(urgency);
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &options);
    g_autoptr(GString) titles = g_string_new(NULL);
    for (size_t i = 0; i < layout->n_rows; i++)
        g_string_append_printf(titles, "%s|", layout->rows[i].title);
    assert_string_equal(titles->str, expected);
    assert_contains(layout->rows[0].remark, "does not say which CPU");
}

TL_TEST(test_rows_follow_urgency_and_folding)
{
    g_autoptr(GHashTable) folds = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(folds, GUINT_TO_POINTER(4), GINT_TO_POINTER(true));
    assert_rows(TL_URGENCY_LARGER_FIRST, (TlLayoutOptions){ 0 }, "CPUs|Tasks|high||w2|w10|low|idle|");
    assert_rows(TL_URGENCY_SMALLER_FIRST, (TlLayoutOptions){ .folds = folds }, "CPUs|Tasks|low|w2|w10|high|idle|");
    assert_rows(0, (TlLayoutOptions){ .order = TL_ORDER_LOAD }, "CPUs|Tasks|low|high||w2|w10|idle|");
}

static void assert_matches(const char *text, const char *expected)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    const char *const names[] = { "ADC", "Filter", "task 3", "task 4", "w3" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        tl_builder_add_entity(builder, TL_ENTITY_TASK, names[i]);
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    g_autoptr(TlFilter) filter = tl_filter_new(snapshot, text);
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ .filter = filter });
    g_autoptr(GString) titles = g_string_new(NULL);
    for (size_t i = 0; i < layout->n_rows; i++)
        if (layout->rows[i].kind == TL_ROW_TASK)
            g_string_append_printf(titles, "%s|", layout->rows[i].title);
    assert_string_equal(titles->str, expected);
}

TL_TEST(test_a_filter_takes_several_terms)
{
    assert_matches(" adc  FILT ", "ADC|Filter|");
    assert_matches("task 3", "task 3|");
    assert_matches("task 3,adc", "ADC|task 3|");
    assert_matches("3 -w", "task 3|");
    assert_matches("-task 3", "ADC|Filter|task 4|w3|");
    assert_matches(" , -", "ADC|Filter|task 3|task 4|w3|");
}

TL_TEST(test_hundreds_of_threads_are_grouped_busiest_first_and_folded)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlEntityId quiet = tl_builder_add_entity(builder, TL_ENTITY_PROCESS, "a quiet process");
    TlEntityId busy = tl_builder_add_entity(builder, TL_ENTITY_PROCESS, "busy");
    tl_builder_add_entity(builder, TL_ENTITY_TASK, "orphan");
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 0 });
    for (int i = 0; i < 200; i++) {
        TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "worker");
        g_autofree char *id = g_strdup_printf("%d", i);
        tl_builder_set_id(builder, task, id);
        tl_builder_set_parent(builder, task, i < 100 ? quiet : busy);
        tl_builder_set_task_state(builder, task, 999 - i, TL_STATE_RUNNING);
        tl_builder_open_region(builder, task, 999, tl_builder_get_region(builder, "read"), TL_REGION_ENTERED);
    }
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = 1000 });
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    g_autoptr(GHashTable) folds = g_hash_table_new(NULL, NULL);
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ .folds = folds });

    assert_int_equal(layout->n_rows, 2 + 2 + 201);
    assert_string_equal(layout->rows[2].title, "busy");
    assert_string_equal(layout->rows[3].title, "worker (199)");
    assert_string_equal(layout->rows[layout->n_rows - 1].title, "orphan");
}

TL_TEST(test_a_short_run_can_be_hit_and_stepped_from)
{
    g_autoptr(TlSnapshot) snapshot = make_trace(TL_URGENCY_UNKNOWN);
    TlRow row = { .kind = TL_ROW_TASK, .lane = tl_test_find(snapshot, TL_ENTITY_TASK, "w10") };
    assert_int_equal(tl_item_find(snapshot, &row, 195, 0).range.start_ns, 10);
    assert_int_equal(tl_item_find(snapshot, &row, 5, 0).kind, TL_ITEM_LANE);
    assert_int_equal(tl_item_find_beside(snapshot, row.lane, 5, true).range.start_ns, 10);
    assert_int_equal(tl_item_snap(snapshot, &row, 195, 10), 200);
    assert_int_equal(tl_item_snap(snapshot, &row, 150, 10), 150);

    TlItem run = tl_item_find(snapshot, &row, 195, 10);
    assert_int_equal(tl_item_get_interval(&run, snapshot).state, TL_STATE_RUNNING);
    TlItem last = tl_item_step(tl_item_step(run, snapshot, true), snapshot, true);
    assert_true(last.range.start_ns == 202 && last.range.end_ns == 1000);
    TlItem first = tl_item_step(tl_item_step(run, snapshot, false), snapshot, false);
    assert_true(first.range.start_ns == 10 && first.range.end_ns == 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_zooming_keeps_the_pointed_nanosecond_in_place),
        cmocka_unit_test(test_the_ruler_writes_its_origin_once),
        cmocka_unit_test(test_the_ruler_writes_whole_times_while_they_are_short),
        cmocka_unit_test(test_the_rulers_offsets_need_no_carrying),
        cmocka_unit_test(test_rows_follow_urgency_and_folding),
        cmocka_unit_test(test_a_filter_takes_several_terms),
        cmocka_unit_test(test_hundreds_of_threads_are_grouped_busiest_first_and_folded),
        cmocka_unit_test(test_a_short_run_can_be_hit_and_stepped_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
