/* A document's parts, on a trace that grows or is replaced. */
#include "tl-go-to.h"
#include "tl-test.h"

#define SECOND_NS INT64_C(1000000000)

typedef struct {
    TlDocument *document;
    TlBuilder *builder;
    TlEntityId a, b;
    int64_t end_ns;
    GString *signals;
} Fixture;

static void publish(Fixture *self)
{
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->builder);
    tl_document_set_snapshot(self->document, snapshot);
}

/* The two tasks take turns of a second each. */
static void grow(Fixture *self, int n_seconds)
{
    for (int i = 0; i < n_seconds; i++) {
        bool is_even = self->end_ns / SECOND_NS % 2 == 0;
        tl_builder_set_task_state(self->builder, self->a, self->end_ns, is_even ? TL_STATE_RUNNING : TL_STATE_BLOCKED);
        tl_builder_set_task_state(self->builder, self->b, self->end_ns, is_even ? TL_STATE_BLOCKED : TL_STATE_RUNNING);
        tl_builder_add_event(self->builder, &(TlEvent){ self->end_ns, TL_EVENT_OTHER });
        self->end_ns += SECOND_NS;
        tl_builder_add_event(self->builder, &(TlEvent){ self->end_ns, TL_EVENT_OTHER });
    }
    publish(self);
}

static void begin_trace(Fixture *self)
{
    g_clear_pointer(&self->builder, tl_builder_free);
    self->builder = tl_builder_new();
    self->a = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "A");
    self->b = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "B");
    self->end_ns = 0;
    grow(self, 10);
}

static void note_signal(const char *name, GObject *source)
{
    g_string_append_printf(g_object_get_data(source, "signals"), "%s;", name);
}

static void listen_to(Fixture *self, void *source, const char *signal, const char *name)
{
    g_object_set_data(source, "signals", self->signals);
    g_signal_connect_swapped(source, signal, G_CALLBACK(note_signal), (void *)name);
}

static int set_up(void **state)
{
    Fixture *self = *state = g_new0(Fixture, 1);
    self->document = tl_document_new();
    self->signals = g_string_new(NULL);
    begin_trace(self);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *self = *state;
    g_object_unref(self->document);
    tl_builder_free(self->builder);
    g_string_free(self->signals, TRUE);
    g_free(self);
    return 0;
}

static void assert_signals(Fixture *self, const char *expected)
{
    assert_string_equal(self->signals->str, expected);
    g_string_truncate(self->signals, 0);
}

static void assert_tasks(Fixture *self, const char *expected)
{
    const TlLayout *layout = tl_lanes_get_layout(self->document->lanes);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < layout->n_rows; i++)
        if (layout->rows[i].kind == TL_ROW_TASK)
            g_string_append_printf(names, layout->rows[i].is_pinned ? "[%s]" : "%s", layout->rows[i].title);
    assert_string_equal(names->str, expected);
}

static void test_each_part_tells_only_of_its_own_changes(void **state)
{
    Fixture *self = *state;
    TlDocument *document = self->document;
    listen_to(self, document, "replaced", "replaced");
    listen_to(self, document, "changed", "document");
    listen_to(self, document->navigator, "changed", "navigator");
    listen_to(self, document->selection, "changed", "selection");
    listen_to(self, document->lanes, "changed", "lanes");
    listen_to(self, document->bookmarks, "changed", "bookmarks");
    listen_to(self, document->highlights, "changed", "highlights");

    tl_navigator_zoom(document->navigator, 2, 0);
    tl_selection_set_measure(document->selection, (TlRange){ 2, 1 });
    tl_lanes_set_filter(document->lanes, "A");
    tl_bookmarks_set_note(document->bookmarks, (TlRange){ 1, 2 }, "note");
    tl_highlights_set_mark(document->highlights, &(TlRange){ 1, 2 });
    assert_signals(self, "navigator;selection;lanes;bookmarks;highlights;");
    grow(self, 1);
    assert_signals(self, "document;");
    begin_trace(self);
    assert_signals(self, "replaced;document;");
}

static void test_the_view_stays_whole_or_stays_put_and_can_be_undone(void **state)
{
    Fixture *self = *state;
    TlNavigator *navigator = self->document->navigator;
    grow(self, 10);
    assert_true(tl_navigator_shows_whole(navigator));
    tl_navigator_set_viewport(navigator, (TlViewport){ SECOND_NS, 0, 1000 });
    grow(self, 10);
    assert_int_equal(tl_navigator_get_viewport(navigator).start_ns, SECOND_NS);
    tl_navigator_undo(navigator);
    assert_true(tl_navigator_get_viewport(navigator).span_ns > 20.0 * SECOND_NS);
    tl_navigator_redo(navigator);
    assert_int_equal(tl_navigator_get_viewport(navigator).start_ns, SECOND_NS);
}

static void test_a_live_trace_is_followed_until_the_user_goes_elsewhere(void **state)
{
    Fixture *self = *state;
    TlNavigator *navigator = self->document->navigator;
    tl_navigator_set_live(navigator, true);
    grow(self, 5);
    tl_navigator_zoom(navigator, 2, 0);
    grow(self, 5);
    assert_in_range(tl_navigator_get_viewport(navigator).start_ns, 19 * SECOND_NS + SECOND_NS / 2, 20 * SECOND_NS);
    tl_navigator_reveal(navigator, (TlRange){ 3 * SECOND_NS, 3 * SECOND_NS });
    grow(self, 5);
    assert_false(tl_navigator_is_following(navigator));
    assert_in_range(tl_navigator_get_viewport(navigator).start_ns, 2 * SECOND_NS, 3 * SECOND_NS);
    tl_navigator_go_to_end(navigator);
    assert_true(tl_navigator_is_following(navigator));
}

static void test_a_selected_interval_grows_with_its_trace_and_goes_with_it(void **state)
{
    Fixture *self = *state;
    TlSelection *selection = self->document->selection;
    TlRange range;
    tl_selection_set_measure(selection, (TlRange){ 5, 3 });
    assert_true(tl_selection_get_range(selection, &range) && range.start_ns == 3 && range.end_ns == 5);
    tl_go_to_item(self->document, tl_item_for_moment(self->document->snapshot, self->b, self->end_ns - 1));
    assert_false(tl_selection_get_measure(selection, &range));
    tl_builder_add_event(self->builder, &(TlEvent){ 12 * SECOND_NS, TL_EVENT_OTHER });
    publish(self);
    assert_true(tl_selection_get_range(selection, &range));
    assert_int_equal(range.start_ns, 9 * SECOND_NS);
    assert_int_equal(range.end_ns, 12 * SECOND_NS);
    begin_trace(self);
    assert_false(tl_selection_get_range(selection, &range));
}

static void test_lanes_are_saved_without_their_temporary_pins(void **state)
{
    Fixture *self = *state;
    TlLanes *lanes = self->document->lanes;
    assert_true(tl_lanes_move(lanes, self->b, self->a));
    assert_tasks(self, "BA");
    tl_lanes_pin_temporarily(lanes, self->a);
    assert_tasks(self, "[A]B");
    g_autoptr(GKeyFile) file = g_key_file_new();
    tl_lanes_save(lanes, file);
    begin_trace(self);
    assert_tasks(self, "AB");
    tl_lanes_restore(lanes, file);
    assert_tasks(self, "BA");

    tl_lanes_set_pinned(lanes, self->a, true);
    tl_lanes_pin_temporarily(lanes, self->a);
    tl_lanes_pin_temporarily(lanes, self->b);
    tl_lanes_drop_temporary_pins(lanes);
    assert_tasks(self, "[A]B");
}

static void test_quiet_tasks_fold_once_the_view_has_settled(void **state)
{
    Fixture *self = *state;
    TlLanes *lanes = self->document->lanes;
    TlEntityId sleeper = TL_NO_ENTITY;
    for (int i = 0; i < 11; i++) {
        sleeper = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "z");
        tl_builder_set_task_state(self->builder, sleeper, self->end_ns, TL_STATE_BLOCKED);
    }
    grow(self, 2);
    assert_tasks(self, "AB");
    tl_navigator_set_viewport(self->document->navigator, (TlViewport){ SECOND_NS + 10, 0, 1000 });
    assert_tasks(self, "AB");
    tl_lanes_settle(lanes, TL_NO_ENTITY);
    assert_tasks(self, "B");
    const TlLayout *layout = tl_lanes_get_layout(lanes);
    assert_string_equal(layout->rows[layout->n_rows - 1].title, "12 Quiet Tasks");
    tl_go_to_item(self->document, tl_item_for_entity(self->document->snapshot, sleeper));
    assert_tasks(self, "Bz");
    tl_lanes_set_quiet_folded(lanes, false);
    assert_tasks(self, "ABzzzzzzzzzzz");
}

static void test_going_to_a_task_reveals_it_with_its_regions(void **state)
{
    Fixture *self = *state;
    TlLanes *lanes = self->document->lanes;
    TlEntityId process = tl_builder_add_entity(self->builder, TL_ENTITY_PROCESS, "process");
    tl_builder_set_parent(self->builder, self->a, process);
    tl_builder_open_region(self->builder, self->a, self->end_ns, tl_builder_get_region(self->builder, "read"),
                           TL_REGION_ENTERED);
    grow(self, 1);
    tl_lanes_set_all_folded(lanes, true);
    assert_tasks(self, "B");
    tl_lanes_set_filter(lanes, "B");
    tl_go_to_item(self->document, tl_item_for_moment(self->document->snapshot, self->a, 1));
    assert_tasks(self, "BA");
    assert_int_equal(tl_layout_get_row_of(tl_lanes_get_layout(lanes), self->a)[1].kind, TL_ROW_REGIONS);
}

static const TlAnalysis *await_analysis(Fixture *self)
{
    const TlAnalysis *analysis;
    while ((analysis = tl_results_get_analysis(self->document->results)) == NULL ||
           analysis->snapshot != self->document->snapshot)
        g_main_context_iteration(NULL, TRUE);
    return analysis;
}

static void test_results_follow_a_trace_before_it_is_finished(void **state)
{
    Fixture *self = *state;
    TlResults *results = self->document->results;
    const char text[] = "[trace]\nmax-lost-events = 0";
    g_autoptr(GArray) rules = tl_rules_parse(text, sizeof text - 1, NULL);
    tl_results_set_rules(results, rules);
    assert_int_equal(await_analysis(self)->verdicts->len, 1);
    grow(self, 5);
    assert_true(tl_results_get_progress(results) < 0);
    assert_false(await_analysis(self)->snapshot->is_finished);

    tl_results_set_cancelled(results, true);
    tl_builder_finish(self->builder);
    publish(self);
    assert_true(tl_results_get_analysis(results) == NULL && tl_results_get_progress(results) < 0);
    tl_results_set_cancelled(results, false);
    assert_true(tl_results_get_progress(results) >= 0);
    assert_true(await_analysis(self)->snapshot->is_finished);

    begin_trace(self);
    assert_null(tl_results_get_analysis(results));
    assert_int_equal(await_analysis(self)->verdicts->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_part_tells_only_of_its_own_changes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_the_view_stays_whole_or_stays_put_and_can_be_undone, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_live_trace_is_followed_until_the_user_goes_elsewhere, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_selected_interval_grows_with_its_trace_and_goes_with_it, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_lanes_are_saved_without_their_temporary_pins, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_quiet_tasks_fold_once_the_view_has_settled, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_going_to_a_task_reveals_it_with_its_regions, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_results_follow_a_trace_before_it_is_finished, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
