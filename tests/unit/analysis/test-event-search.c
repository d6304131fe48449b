/* Holds the search, made in slices while its trace grows and its range moves, against a plain loop. */
#include "tl-event-search.h"
#include "tl-test.h"

enum {
    LENGTH = 600,
    N_FILTERS = 200,
};

typedef struct {
    TlEvent events[LENGTH];
    TlSnapshot *half, *whole;
    TlEntityId tasks[3];
} Trace;

/* "bus" is in the name of the second task and in the second text, in other cases. */
static void make_trace(Trace *trace, GRand *random)
{
    static const char *const names[] = { "Fast", "BusDriver", "Slow" };
    static const char *const texts[] = { "all well", "BUS error", "" };
    TlBuilder *builder = tl_builder_new();
    uint32_t type = tl_builder_add_event_type(builder, "note", &(TlField){ "text", TL_FIELD_TEXT }, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        trace->tasks[i] = tl_builder_add_entity(builder, TL_ENTITY_TASK, names[i]);
    int64_t time_ns = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        const char *text = texts[g_rand_int_range(random, 0, 3)];
        time_ns += g_rand_int_range(random, 0, 3);
        trace->events[i] = (TlEvent){ time_ns, g_rand_boolean(random) ? TL_EVENT_OTHER : TL_EVENT_SWITCH, .type = type,
                                      .text = text, .text_size = strlen(text) };
        if (i > LENGTH * 2 / 3 && g_rand_boolean(random)) /* the first snapshot has none */
            trace->events[i].kind = TL_EVENT_TICK;
        trace->events[i].task = trace->tasks[g_rand_int_range(random, 0, 3)];
        trace->events[i].object = trace->tasks[g_rand_int_range(random, 0, 3)];
        tl_builder_add_event(builder, &trace->events[i]);
        if (i == LENGTH / 2)
            trace->half = tl_builder_snapshot(builder);
    }
    trace->whole = tl_builder_snapshot(builder);
    tl_builder_free(builder);
}

static bool concerns(const TlEvent *event, TlEntityId id)
{
    return event->task == id || event->object == id;
}

static bool passes(const Trace *trace, const TlEventFilter *filter, const TlEvent *event)
{
    return (filter->text == NULL || event->text[0] == 'B' || concerns(event, trace->tasks[1])) &&
           (filter->subject == TL_NO_ENTITY || concerns(event, filter->subject)) &&
           (!filter->hides_ticks || event->kind != TL_EVENT_TICK) &&
           (filter->kinds == 0 || event->kind == TL_EVENT_SWITCH) &&
           (!filter->has_range || (event->time_ns >= filter->range.start_ns && event->time_ns <= filter->range.end_ns));
}

static void search_through(TlEventSearch *search, const TlSnapshot *snapshot, GRand *random)
{
    for (double done = 0; done < 1;) {
        double before = done;
        done = tl_event_search_step(search, snapshot, g_rand_int_range(random, 1, 90));
        assert_true(done > before);
    }
}

static void check_filter(const Trace *trace, const TlEventFilter *filter, GRand *random)
{
    TlEventFilter earlier = *filter;
    earlier.range.start_ns -= g_rand_int_range(random, 0, 200);
    earlier.range.end_ns -= g_rand_int_range(random, 0, 200);
    earlier.range.end_ns = MAX(earlier.range.end_ns, earlier.range.start_ns);
    g_autoptr(TlEventSearch) first = tl_event_search_new(&earlier);
    search_through(first, trace->half, random);
    uint64_t n_first_matches = tl_event_search_get_length(first);

    g_autoptr(TlEventSearch) search = tl_event_search_copy(first);
    if (filter->has_range) {
        assert_false(tl_event_search_advance_range(search, (TlRange){ earlier.range.start_ns - 1, TL_TIME_MAX }));
        assert_true(tl_event_search_advance_range(search, filter->range));
    }
    search_through(search, trace->whole, random);
    assert_int_equal(tl_event_search_get_length(first), n_first_matches);
    uint64_t n_matches = 0;
    for (size_t row = 0; row < LENGTH; row++) {
        assert_int_equal(tl_event_search_find(search, row), n_matches);
        if (passes(trace, filter, &trace->events[row]))
            assert_int_equal(tl_event_search_get_row(search, n_matches++), row);
    }
    assert_int_equal(tl_event_search_get_length(search), n_matches);
    assert_int_equal(tl_event_search_get_text_matches(search) != NULL, filter->text != NULL);
}

TL_TEST(test_any_filter_gives_the_rows_of_a_plain_loop)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Trace *trace = g_new0(Trace, 1);
    make_trace(trace, random);
    for (int i = 0; i < N_FILTERS; i++) {
        TlEventFilter filter = { .text = g_rand_boolean(random) ? "bus" : NULL };
        filter.subject = g_rand_boolean(random) ? trace->tasks[2] : TL_NO_ENTITY;
        filter.kinds = g_rand_boolean(random) ? TL_KIND(SWITCH) : 0;
        filter.has_range = g_rand_boolean(random);
        filter.hides_ticks = g_rand_boolean(random);
        filter.range.start_ns = g_rand_int_range(random, -10, LENGTH + 50);
        filter.range.end_ns = filter.range.start_ns + g_rand_int_range(random, 0, LENGTH);
        check_filter(trace, &filter, random);
    }
    tl_snapshot_unref(trace->half);
    tl_snapshot_unref(trace->whole);
}

TL_TEST(test_hidden_ticks_are_shown_when_asked_for)
{
    static const struct {
        TlEventFilter filter;
        uint64_t length;
    } cases[] = {
        { { .text = "Fast" }, 1 },
        { { .text = "Fast", .hides_ticks = true }, 0 },
        { { .text = "new_time", .hides_ticks = true }, 1 },
        { { .text = "tick=7", .hides_ticks = true }, 1 },
        { { .kinds = TL_KIND(TICK), .hides_ticks = true }, 1 },
    };
    TlBuilder *builder = tl_builder_new();
    uint32_t type = tl_builder_add_event_type(builder, "NEW_TIME", &(TlField){ "tick", TL_FIELD_UNSIGNED }, 1);
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "Fast");
    tl_builder_add_event(
        builder, &(TlEvent){ 0, TL_EVENT_TICK, .task = task, .type = type, .n_args = 1, .args = &(uint64_t){ 7 } });
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    tl_builder_free(builder);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlEventSearch) search = tl_event_search_new(&cases[i].filter);
        tl_event_search_step(search, snapshot, 1);
        assert_int_equal(tl_event_search_get_length(search), cases[i].length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_filter_gives_the_rows_of_a_plain_loop),
        cmocka_unit_test(test_hidden_ticks_are_shown_when_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
