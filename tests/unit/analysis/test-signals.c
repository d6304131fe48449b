/* Which messages become counters, and fields that are plotted on request. */
#include "tl-test.h"

#include "tl-printf.h"

static void say(TlBuilder *builder, TlEntityId channel, const char *text)
{
    int64_t time_ns = (int64_t)tl_builder_get_n_events(builder);
    tl_builder_add_event(
        builder, &(TlEvent){ time_ns, TL_EVENT_MESSAGE, .object = channel, .text = text, .text_size = strlen(text) });
}

/* Returns: (transfer full): each counter with its samples, such as "Temp 1 2; Speed 3". */
static char *dup_counters(TlBuilder *builder)
{
    g_autoptr(TlSnapshot) trace = tl_builder_snapshot(builder);
    GString *text = g_string_new(NULL);
    for (const TlEntity *each = trace->entities; each < trace->entities + trace->n_entities; each++) {
        if (each->kind != TL_ENTITY_COUNTER)
            continue;
        g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "", each->name);
        TlSeriesCursor cursor;
        for (tl_series_cursor_init(&cursor, &each->series, TL_TIME_MIN); tl_series_cursor_next(&cursor);)
            tl_snapshot_describe_value(each, cursor.interval.value, g_string_append_c(text, ' '));
    }
    return g_string_free(text, FALSE);
}

static void assert_counters(TlBuilder *builder, const char *expected)
{
    g_autofree char *actual = dup_counters(builder);
    assert_string_equal(actual, expected);
}

TL_TEST(test_what_a_channel_says_decides_what_is_plotted)
{
    static const struct {
        const char *messages, *counters;
    } cases[] = {
        { "-20", "C -20" },
        { "  7\n|+1.5|2e3|-0|007", "C 7 1.5 2000 0 7" },
        { "ready|5|sensor lost|6", "C 5 6" },
        { "1 rpm|2 rpm|3 rpm", "" },
        { "1 rpm|2 rpm|3 rpm|4 rpm|5 rpm", "C 1 2 3 4 5" },
        { "t=-1ms|t=2ms|t=3ms|t=4ms|done|t=5ms", "C: t -1 2 3 4 5" },
        { "x 1, y 2|x 3, y 4|x 5, y 6|x 7, y 8", "C: x 1 3 5 7; C: y 2 4 6 8" },
        { "1,2|3,4|5,6|7,8", "C: 1 1 3 5 7; C: 2 2 4 6 8" },
        { "start|retry 1|retry 2|retry 3|retry 4|retry 5", "" },
        { "retry 1|stop|retry 2|retry 3|retry 4|retry 5", "" },
        { "start|adc0: 1|adc0: 2|other|adc0: 3|adc0: 4", "C: adc0 1 2 3 4" },
        { "0x10|0x11|0x12|0x13", "" },
        { "task1|task2|task3|task4|rx-1|rx-2|rx-3|rx-4", "" },
        { "10.0.0.1|12:30:01|2020-01-02|1e999|nan|-|", "" },
        { "012345678901234567890123456789", "" },
        { "1 2 3 4 5|1 2 3 4 5|1 2 3 4 5|1 2 3 4 5", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlBuilder) builder = tl_builder_new();
        TlEntityId channel = tl_builder_add_entity(builder, TL_ENTITY_OBJECT, "0x2000");
        g_auto(GStrv) messages = g_strsplit(cases[i].messages, "|", 0);
        for (char **message = messages; *message != NULL; message++) {
            say(builder, channel, *message);
            g_free(dup_counters(builder)); /* snapshots on the way change nothing */
        }
        tl_builder_set_name(builder, channel, "C");
        assert_counters(builder, cases[i].counters);
    }
}

TL_TEST(test_without_a_channel_a_number_needs_a_name)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    for (int i = 0; i < 4; i++) {
        say(builder, TL_NO_ENTITY, "12");
        say(builder, TL_NO_ENTITY, "got 3 packets");
        say(builder, TL_NO_ENTITY, "depth=3");
    }
    assert_counters(builder, "depth 3 3 3 3");
}

TL_TEST(test_the_number_of_signals_is_bounded)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlEntityId log = tl_builder_add_entity(builder, TL_ENTITY_OBJECT, "Log");
    say(builder, log, "start");
    for (int i = 0; i < 20000; i++) {
        g_autofree char *text = g_strdup_printf("key%d=%d", i / 5, i);
        say(builder, log, text);
    }
    assert_int_equal(tl_builder_get_n_entities(builder), 2 + 16);
    for (int i = 0; i < 200; i++)
        say(builder, tl_builder_add_entity(builder, TL_ENTITY_OBJECT, "Channel"), "1");
    g_autoptr(TlSnapshot) trace = tl_builder_snapshot(builder);
    assert_int_equal(trace->n_entities, 2 + 200 + 128);
    assert_int_equal(trace->n_warnings, 1);
}

TL_TEST(test_hexadecimal_digits_are_not_read_as_decimal)
{
    assert_true(tl_printf_hides_base("%x"));
    assert_true(tl_printf_hides_base("n=%d reg=%08lX"));
    assert_false(tl_printf_hides_base("at 0x%08x: %d"));
    assert_false(tl_printf_hides_base("%d%%x %"));

    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlEntityId channel = tl_builder_add_entity(builder, TL_ENTITY_OBJECT, "Register");
    tl_builder_add_event(builder, &(TlEvent){ 1, TL_EVENT_MESSAGE, .object = channel, .text = "10", .text_size = 2,
                                              .manner = TL_MANNER_NOT_DECIMAL });
    assert_counters(builder, "");
}

TL_TEST(test_fields_are_plotted_on_request)
{
    static const TlField fields[] = { { "who", TL_FIELD_TEXT },
                                      { "delta", TL_FIELD_SIGNED },
                                      { "load", TL_FIELD_REAL } };
    g_autoptr(TlBuilder) builder = tl_builder_new();
    tl_builder_plot_fields(builder, "app.tick.load, app.tick.delta,app.tick.delta,app.tick.who");
    tl_builder_reset(builder);
    uint32_t type = tl_builder_add_event_type(builder, "app.tick", fields, 3);
    uint32_t namesake = tl_builder_add_event_type(builder, "app.tick", fields + 1, 1);
    uint32_t other = tl_builder_add_event_type(builder, "app.tock", fields, 3);
    const uint64_t args[] = { (uint64_t)-4, tl_real_pack(0.5) };
    tl_builder_add_event(builder, &(TlEvent){ 1, .type = type, .n_args = 2, .args = args });
    tl_builder_add_event(builder, &(TlEvent){ 2, .type = type, .n_args = 1, .args = args });
    tl_builder_add_event(builder, &(TlEvent){ 3, .type = namesake, .n_args = 2, .args = args });
    tl_builder_add_event(builder, &(TlEvent){ 4, .type = other, .n_args = 2, .args = args });
    tl_builder_finish(builder);
    assert_counters(builder, "app.tick.delta -4 -4 -4; app.tick.load 0.5");
    g_autoptr(TlSnapshot) trace = tl_builder_snapshot(builder);
    assert_int_equal(trace->n_warnings, 1);
    assert_non_null(strstr(trace->warnings[0].message, "“app.tick.who”"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_a_channel_says_decides_what_is_plotted),
        cmocka_unit_test(test_without_a_channel_a_number_needs_a_name),
        cmocka_unit_test(test_the_number_of_signals_is_bounded),
        cmocka_unit_test(test_hexadecimal_digits_are_not_read_as_decimal),
        cmocka_unit_test(test_fields_are_plotted_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
