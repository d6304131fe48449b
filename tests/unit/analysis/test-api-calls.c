/* What a blocked bar says, on recordings of each recorder and on made-up corners. */
#include "tl-api-calls.h"
#include "tl-description.h"
#include "tl-test.h"
#include "tl-waits.h"

static TlSnapshot *load(const char *fixture)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture(fixture);
    return tl_test_decode_whole(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* Returns: (transfer full): each different label of the trace's blocked bars, one to a line. */
static char *dup_labels(const char *fixture)
{
    g_autoptr(TlSnapshot) snapshot = load(fixture);
    g_autoptr(GArray) tasks = tl_snapshot_list(snapshot, TL_ENTITY_TASK);
    GString *labels = g_string_new(NULL);
    for (guint i = 0; i < tasks->len; i++) {
        TlEntityId task = g_array_index(tasks, TlEntityId, i);
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &snapshot->entities[task].series, snapshot->range.start_ns);
        while (tl_series_cursor_next(&cursor)) {
            g_autofree char *label = tl_wait_dup_label(snapshot, task, cursor.interval.start_ns);
            g_autofree char *line = g_strdup_printf("%s: %s\n", snapshot->entities[task].name, label ? label : "");
            if (label != NULL && strstr(labels->str, line) == NULL)
                g_string_append(labels, line);
        }
    }
    return g_string_free(labels, FALSE);
}

TL_TEST(test_each_recorder_names_the_call_of_a_wait)
{
    static const char *const cases[][2] = {
        { "psf/freertos-4.11.1-deadlock.psf", "Left: xSemaphoreTake(LockB)" },
        { "psf/zephyr-4.6.6-inversion.psf", "High: k_sem_take(BusLock)" },
        { "snapshot/snapshot-4.4.0-wrapped.bin", "Handler: xSemaphoreTake(DataReady)" },
        { "systemview/freertos11-interrupts.bin", "Consumer: xQueueReceive(Samples)" },
        { "zephyr/4.3-inversion.ctf", "alarm: k_sem_take(" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *labels = dup_labels(cases[i][0]);
        assert_contains(labels, cases[i][1]);
    }
}

typedef struct {
    TlBuilder *builder;
    TlEntityId task, queue;
} Story;

static Story begin_story(void)
{
    Story self = { tl_builder_new() };
    self.task = tl_builder_add_entity(self.builder, TL_ENTITY_TASK, "Reader");
    self.queue = tl_builder_add_entity(self.builder, TL_ENTITY_QUEUE, "Q");
    tl_builder_add_event(self.builder, &(TlEvent){ 0 });
    tl_builder_set_task_state(self.builder, self.task, 0, TL_STATE_RUNNING);
    return self;
}

static void call(const Story *self, int64_t time_ns, const char *name, TlApiStep step)
{
    uint32_t type = tl_builder_add_call_type(self->builder, "call", NULL, 0, (TlApiCall){ name, step });
    TlEventKind kind = step == TL_API_ENTRY_MAY_BLOCK ? TL_EVENT_WAIT : TL_EVENT_OTHER;
    tl_builder_add_event(self->builder,
                         &(TlEvent){ time_ns, kind, .task = self->task, .object = self->queue, .type = type });
}

/* The task is blocked from 100 to 200. */
static void block(const Story *self)
{
    tl_builder_set_task_state(self->builder, self->task, 100, TL_STATE_BLOCKED);
    tl_builder_set_task_state(self->builder, self->task, 200, TL_STATE_READY);
    tl_builder_set_task_state(self->builder, self->task, 210, TL_STATE_RUNNING);
}

static TlSnapshot *end_story(const Story *self)
{
    tl_builder_add_event(self->builder, &(TlEvent){ .time_ns = 300 });
    TlSnapshot *snapshot = tl_builder_snapshot(self->builder);
    tl_builder_free(self->builder);
    return snapshot;
}

static void assert_label(const Story *self, const char *expected)
{
    g_autoptr(TlSnapshot) snapshot = end_story(self);
    g_autofree char *label = tl_wait_dup_label(snapshot, self->task, 150);
    assert_string_equal(label, expected);
    assert_null(tl_wait_dup_label(snapshot, self->task, 50));
}

TL_TEST(test_the_outer_of_two_calls_is_named)
{
    Story story = begin_story();
    call(&story, 10, "fifo_get", TL_API_ENTRY_MAY_BLOCK);
    call(&story, 20, "queue_get", TL_API_ENTRY_MAY_BLOCK);
    block(&story);
    assert_label(&story, "fifo_get(Q)");
}

TL_TEST(test_a_call_that_has_returned_is_not_named)
{
    Story story = begin_story();
    call(&story, 10, "get", TL_API_ENTRY_MAY_BLOCK);
    call(&story, 20, "get", TL_API_RETURN);
    block(&story);
    assert_label(&story, "waits for Q");
}

TL_TEST(test_no_call_is_named_across_a_loss)
{
    Story story = begin_story();
    call(&story, 10, "get", TL_API_ENTRY_MAY_BLOCK);
    tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 20, 30 }, 1);
    block(&story);
    g_autoptr(TlSnapshot) snapshot = end_story(&story);
    assert_false(tl_api_call_find_blocker(snapshot, story.task, 100, &(TlEvent){ 0 }));
}

TL_TEST(test_only_the_entry_before_the_wait_blocks)
{
    static const TlApiOutcome expected[] = { TL_API_GOES_ON, TL_API_GOES_ON, TL_API_BLOCKS, TL_API_FAILS };
    Story story = begin_story();
    call(&story, 10, "get", TL_API_ENTRY_MAY_BLOCK);
    call(&story, 20, "get", TL_API_RETURN);
    call(&story, 30, "get", TL_API_ENTRY_MAY_BLOCK);
    block(&story);
    call(&story, 220, "get", TL_API_FAILURE);
    g_autoptr(TlSnapshot) snapshot = end_story(&story);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        tl_event_reader_next(&reader);
        assert_int_equal(tl_api_call_find_outcome(snapshot, &reader), expected[i]);
    }
}

static const char *get_fact(const TlDescription *description, const char *label)
{
    for (guint i = 0; i < description->facts->len; i++)
        if (strcmp(g_array_index(description->facts, TlFact, i).label, label) == 0)
            return g_array_index(description->facts, TlFact, i).value;
    return "";
}

TL_TEST(test_the_details_of_a_wait_say_if_it_timed_out)
{
    g_autoptr(TlSnapshot) snapshot = load("psf/damaged-lost-byte.psf");
    TlEntityId task = tl_test_find(snapshot, TL_ENTITY_TASK, "Consumer");
    const int64_t offsets_ns[] = { 13000000, 20000000 };
    for (size_t i = 0; i < G_N_ELEMENTS(offsets_ns); i++) {
        TlItem item = tl_item_for_moment(snapshot, task, snapshot->range.start_ns + offsets_ns[i]);
        g_autoptr(TlDescription) description = tl_description_new_for_item(snapshot, &item);
        assert_string_equal(get_fact(description, "Call"), "k_msgq_get(Samples)");
        assert_string_equal(get_fact(description, "Result"), i == 0 ? "timed out" : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_recorder_names_the_call_of_a_wait),
        cmocka_unit_test(test_the_outer_of_two_calls_is_named),
        cmocka_unit_test(test_a_call_that_has_returned_is_not_named),
        cmocka_unit_test(test_no_call_is_named_across_a_loss),
        cmocka_unit_test(test_only_the_entry_before_the_wait_blocks),
        cmocka_unit_test(test_the_details_of_a_wait_say_if_it_timed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
