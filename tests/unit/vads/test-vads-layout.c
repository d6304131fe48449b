/* Detection of the layout, the order and times of records, and damage. */
#include "tl-vads-writer.h"

#include "tl-vads.h"

static void write_rounds(TlVadsWriter *log, unsigned n_rounds)
{
    for (unsigned i = 0; i < n_rounds; i++) {
        tl_vads_write(log, 3 * i, 0, VADS_SWITCH, 1);
        tl_vads_write(log, 3 * i + 1, 1, VADS_DELAY, 0x4000, 5);
        tl_vads_write(log, 3 * i + 2, 1, VADS_IDLE);
    }
}

static void assert_refused(const TlVadsWriter *log, const TlOptions *options, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(tl_test_decode(log->bytes->data, log->bytes->len, log->bytes->len, options, &error));
    assert_contains(error->message, part);
}

/* Gives the CPU to the tasks 1, 2, 3… at these stamps. */
static TlSnapshot *decode_switches(const char *layout, const uint64_t *stamps_us, size_t n_stamps)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new(layout);
    for (size_t i = 0; i < n_stamps; i++)
        tl_vads_write(&log, stamps_us[i], 0, VADS_SWITCH, i + 1);
    return tl_vads_writer_decode(&log);
}

TL_TEST(test_each_layout_is_detected_and_shown)
{
    g_auto(GStrv) names = tl_vads_dup_layout_names();
    assert_int_equal(g_strv_length(names), 8);
    for (char **name = names; *name != NULL; name++) {
        g_auto(TlVadsWriter) log = tl_vads_writer_new(*name);
        write_rounds(&log, 1);
        for (unsigned i = 0; i < 50; i++)
            tl_vads_write(&log, 0, 0, 0);
        tl_test_assert_pieces_agree(log.bytes->data, log.bytes->len, NULL);
        g_autoptr(TlSnapshot) trace = tl_test_decode_whole(log.bytes->data, log.bytes->len);
        assert_task(trace, "task 1", "0 running, 2000 blocked");
        assert_contains(tl_snapshot_get_property(trace, "layout"), *name);
        assert_contains(tl_snapshot_get_property(trace, "caveat"), "No real VADS log has been found");
        assert_int_equal(trace->n_offers, 1);
        assert_string_equal(trace->offers[0].value, *name);
        assert_int_equal(trace->n_warnings, 0);
    }
}

TL_TEST(test_steps_back_decide_a_tie_until_the_user_does)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("le32");
    tl_vads_write(&log, 0xFE, 0, VADS_IDLE);
    tl_vads_write(&log, 0x101, 0, VADS_BREAKPOINT);
    tl_vads_write(&log, 0x200, -1, VADS_RAISE);
    g_autoptr(TlSnapshot) detected = tl_test_decode_whole(log.bytes->data, log.bytes->len);
    assert_contains(tl_snapshot_get_property(detected, "layout"), "le32 (detected)");
    log.layout = "be32";
    g_autoptr(TlSnapshot) chosen = tl_vads_writer_decode(&log);
    assert_contains(tl_snapshot_get_property(chosen, "layout"), "be32 (chosen by you)");
}

TL_TEST(test_the_whole_of_a_large_log_decides_its_layout)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    for (unsigned i = 0; i < 3000; i++) /* these fit le32 too, but with a step back */
        tl_vads_write(&log, 0xFE + i, 0, (int[]){ VADS_IDLE, VADS_BREAKPOINT, VADS_RAISE }[i % 3]);
    g_autoptr(TlSnapshot) start = tl_test_decode_whole(log.bytes->data, log.bytes->len);
    assert_contains(tl_snapshot_get_property(start, "layout"), "be32 (detected)");
    log.layout = "le32";
    write_rounds(&log, 1);
    g_autoptr(TlSnapshot) whole = tl_test_decode_whole(log.bytes->data, log.bytes->len);
    assert_contains(tl_snapshot_get_property(whole, "layout"), "le32 (detected)");
}

TL_TEST(test_a_tenth_of_the_records_may_be_invalid)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    write_rounds(&log, 9);
    tl_vads_write(&log, 30, 1, VADS_RUNTIME + 98);
    tl_vads_write(&log, 30, 65536, VADS_IDLE);
    tl_vads_write(&log, 30, 1, 0x700);
    g_byte_array_append(log.bytes, (const uint8_t *)"\2", 1);
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(log.bytes->data, log.bytes->len);
    assert_int_equal(trace->events.length, 27);
    assert_int_equal(tl_test_find_warning(trace, "not valid")->count, 3);
    assert_int_equal(tl_test_find_warning(trace, "ends inside a record")->first.number, 30 * 32);

    g_byte_array_set_size(log.bytes, 30 * 32);
    log.node = 256;
    tl_vads_write(&log, 30, 1, VADS_IDLE);
    assert_refused(&log, NULL, "format is not recognised");
}

TL_TEST(test_too_little_variety_is_not_a_log)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 0, 0);
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "input-format", "vads", NULL);
    assert_refused(&log, options, "give it with --layout NAME");
    tl_options_set(options, "layout", "be32", NULL);
    assert_refused(&log, options, "no events in the layout be32");
    for (unsigned i = 0; i < 9; i++) {
        tl_vads_write(&log, i, 1, VADS_SWITCH + i % 2, 1);
        tl_vads_write(&log, i, 1, VADS_KERNEL + i);
    }
    assert_refused(&log, NULL, "format is not recognised");
}

TL_TEST(test_a_wrapped_buffer_starts_at_its_oldest_record)
{
    g_autoptr(TlSnapshot) trace = decode_switches("le32", (uint64_t[]){ 7, 8, 5, 6 }, 4);
    assert_lane(trace, TL_ENTITY_CPU, "CPU 0",
                "5000 running task 3, 6000 running task 4, 7000 running task 1, 8000 running task 2");
    assert_int_equal(tl_test_find_warning(trace, "wrapped around")->first.number, 64);
    assert_int_equal(trace->n_warnings, 1);
}

TL_TEST(test_a_timer_that_wraps_goes_on)
{
    g_autoptr(TlSnapshot) trace = decode_switches("be30", (uint64_t[]){ UINT32_MAX, 1 }, 2);
    assert_int_equal(trace->range.end_ns, (UINT32_MAX + INT64_C(2)) * 1000);
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_impossible_times_are_moved)
{
    g_autoptr(TlSnapshot) back = decode_switches("be32", (uint64_t[]){ 1, 5, UINT32_MAX, 6 }, 4);
    assert_lane(back, TL_ENTITY_CPU, "CPU 0", "1000 running task 1, 5000 running task 3, 6000 running task 4");
    assert_int_equal(tl_test_find_warning(back, "goes back")->first.number, 64);
    assert_contains(back->doubts[TL_DOUBT_SILENCE], "goes back");
    g_autoptr(TlSnapshot) huge = decode_switches("be56", (uint64_t[]){ 1, INT64_MAX }, 2);
    assert_int_equal(huge->range.end_ns, TL_TIME_MAX / 1000 * 1000);
    assert_int_equal(huge->n_warnings, 1);
}

TL_TEST(test_the_buffers_of_nodes_are_merged)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    log.node = 255;
    tl_vads_write(&log, 1, 0, VADS_SWITCH, 1);
    tl_vads_write(&log, 2, 0, VADS_RUNTIME + 65);
    log.node = 2;
    tl_vads_write(&log, 1, 0, VADS_SWITCH, 1);
    tl_vads_write(&log, 0, 0, VADS_IDLE);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    tl_test_assert_events(trace, "0 switch_to_idle_task  | switch\n"
                                 "1000 switch_to task=node 2 task 1 | switch node 2 task 1\n"
                                 "1000 switch_to task=node 255 task 1 | switch node 255 task 1\n"
                                 "2000 da_first  | other\n");
    assert_int_equal(trace->n_cpus, 256);
}

TL_TEST(test_a_whole_log)
{
    g_autoptr(GBytes) file = tl_test_read_fixture("vads/be32-two-nodes.vlog");
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    assert_int_equal(trace->events.length, 1068);
    assert_int_equal(tl_spans_get_length(&trace->flows), 40 + 2 * 10);
    const TlEntity *task = &trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "node 0 task 5")];
    TlStateTimes times = tl_series_sum(&task->series, trace->range);
    assert_int_equal(times.ns[TL_STATE_RUNNING], 41645000);
}

TL_TEST(test_changed_bytes_give_a_trace_or_a_refusal)
{
    assert_in_range(tl_test_count_mutants_read("vads/le32-wrapped.vlog"), 280, 300);
    assert_in_range(tl_test_count_mutants_read("vads/be32-two-nodes.vlog"), 280, 300);
}

TL_TEST(test_any_sequence_of_valid_records_is_read)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(TlVadsWriter) log = tl_vads_writer_new("le48");
    for (unsigned i = 0; i < 20000; i++) {
        uint32_t bits = g_rand_int(random);
        log.node = bits % 3;
        tl_vads_write(&log, i / 2, (int32_t)(bits >> 4 & 3), VADS_RUNTIME + g_rand_int(random) % (i < 10000 ? 65 : 98),
                      bits >> 8 & 3, bits >> 12 & 1);
        if (i % 10000 == 9999) {
            g_autoptr(TlSnapshot) trace = tl_test_decode_whole(log.bytes->data, log.bytes->len);
            assert_int_equal(trace->events.length, i + 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_layout_is_detected_and_shown),
        cmocka_unit_test(test_steps_back_decide_a_tie_until_the_user_does),
        cmocka_unit_test(test_the_whole_of_a_large_log_decides_its_layout),
        cmocka_unit_test(test_a_tenth_of_the_records_may_be_invalid),
        cmocka_unit_test(test_too_little_variety_is_not_a_log),
        cmocka_unit_test(test_a_wrapped_buffer_starts_at_its_oldest_record),
        cmocka_unit_test(test_a_timer_that_wraps_goes_on),
        cmocka_unit_test(test_impossible_times_are_moved),
        cmocka_unit_test(test_the_buffers_of_nodes_are_merged),
        cmocka_unit_test(test_a_whole_log),
        cmocka_unit_test(test_changed_bytes_give_a_trace_or_a_refusal),
        cmocka_unit_test(test_any_sequence_of_valid_records_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
