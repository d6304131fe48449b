/* Detection, the clock, restarts, marks and damage. */
#include "tl-sv-writer.h"

#include "tl-systemview.h"

enum {
    TASK = 0x100,
    MS = 1000000,
    N_SEEDS = 20,
};

static TlSvWriter begin(void)
{
    TlSvWriter writer = tl_sv_writer_new();
    tl_sv_write_start(&writer, 0, "O=FreeRTOS", 1000);
    return writer;
}

/* Four packets for each millisecond. */
static void write_jobs(TlSvWriter *out, int count)
{
    for (int i = 0; i < count; i++) {
        int64_t ticks = out->ticks + MS / 2;
        tl_sv_write(out, ticks, SV_READY, TASK);
        tl_sv_write(out, ticks + 1000, SV_RUN, TASK);
        tl_sv_write(out, ticks + MS / 4, SV_BLOCK, TASK, 4);
        tl_sv_write(out, ticks + MS / 2, SV_IDLE);
    }
}

static void write_mark(TlSvWriter *out, TlMark mark)
{
    g_autoptr(GBytes) bytes = tl_systemview_format.parts->dup_mark(mark, NULL, 0, 0);
    g_byte_array_append(out->bytes, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static int probe(const void *data, size_t size)
{
    return tl_systemview_format.probe(&(TlHead){ data, size, true, false });
}

TL_TEST(test_the_probe_is_sure_as_soon_as_init_is_whole)
{
    g_auto(TlSvWriter) out = tl_sv_writer_new();
    tl_sv_write_text(&out, "SV\6\7");
    g_byte_array_append(out.bytes, (uint8_t[10]){ 0 }, 10);
    tl_sv_write(&out, 300, SV_START);
    tl_sv_write(&out, 600, SV_INIT, 48000000, 48000000, 0x20000000, 2);
    assert_int_equal(probe(out.bytes->data, out.bytes->len), TL_MATCH_SURE);
    assert_int_equal(probe(out.bytes->data, out.bytes->len - 1), TL_MATCH_NONE);
}

TL_TEST(test_the_probe_claims_neither_noise_nor_other_formats)
{
    static const char *const names[] = { "psf/freertos-4.6.6-nested-isr.psf", "psf/zephyr-4.10.3-smp-64bit.psf",
                                         "ctf/linux-6.1-inversion/channel0_0", "snapshot/snapshot-4.6.6-lifecycle.bin",
                                         "vads/le32-wrapped.vlog" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(names[i]);
        assert_int_equal(probe(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)), TL_MATCH_NONE);
    }
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        uint8_t noise[16384];
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = g_rand_int(random);
        assert_int_equal(probe(noise, sizeof noise), TL_MATCH_NONE);
    }
}

TL_TEST(test_a_stream_without_its_start_is_named_and_refused)
{
    static const char *const names[] = { "systemview/freertos11-interrupts.bin", "systemview/zephyr-threads.bin",
                                         "systemview/freertos10-overflow.bin" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(names[i]);
        g_autoptr(GError) error = NULL;
        assert_null(tl_test_decode((const char *)g_bytes_get_data(bytes, NULL) + 3001, 2000, 100, NULL, &error));
        assert_contains(error->message, "looks like a SEGGER SystemView recording, but it lacks the start");
    }
}

TL_TEST(test_a_frequency_of_zero_is_asked_for)
{
    g_auto(TlSvWriter) out = tl_sv_writer_new();
    out.frequency_hz = 0;
    tl_sv_write_start(&out, 0, "O=FreeRTOS", 0);
    tl_sv_write(&out, 3, SV_IDLE);
    g_autoptr(GError) error = NULL;
    assert_null(tl_test_decode(out.bytes->data, out.bytes->len, 5, NULL, &error));
    assert_contains(error->message, "--frequency");
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "frequency", "7", NULL);
    g_autoptr(TlSnapshot) trace = tl_test_decode(out.bytes->data, out.bytes->len, 5, options, NULL);
    assert_int_equal(trace->range.end_ns, 428571428);
}

TL_TEST(test_time_stands_after_a_step_back_and_follows_a_new_frequency)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 100, SV_RUN, TASK);
    tl_sv_write(&out, 60, SV_IDLE);
    tl_sv_write(&out, 120, SV_RUN, TASK);
    tl_sv_write(&out, 130, SV_INIT, 1000000, 0, 0, 0);
    tl_sv_write(&out, 132, SV_IDLE);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_steps(trace, tl_test_find(trace, TL_ENTITY_CPU, "CPU 0"),
                 "0 unknown, 100 idle, 120 running 0x00000100, 2130 idle");
    assert_non_null(trace->doubts[TL_DOUBT_SILENCE]);
}

TL_TEST(test_each_overflow_loses_one_more_than_its_count_grows)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 10, SV_OVERFLOW, 4);
    tl_sv_write(&out, 20, SV_OVERFLOW, 4);
    tl_sv_write(&out, 30, SV_OVERFLOW, 10);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_int_equal(trace->n_lost_events, 5 + 1 + 7);
}

static size_t count_gaps_at_start(const char *greeting, size_t greeting_size, uint32_t uptime_us)
{
    g_auto(TlSvWriter) out = begin();
    write_jobs(&out, 5);
    g_byte_array_append(out.bytes, (const uint8_t *)greeting, greeting_size);
    tl_sv_write_start(&out, out.ticks, "O=FreeRTOS", uptime_us);
    write_jobs(&out, 5);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_int_equal(trace->events.length, 48);
    assert_int_equal(trace->n_warnings, tl_spans_get_length(&trace->losses));
    return trace->n_warnings;
}

TL_TEST(test_a_second_start_is_a_gap_only_if_the_system_time_disagrees)
{
    assert_int_equal(count_gaps_at_start("", 0, 6000), 0);
    assert_int_equal(count_gaps_at_start("SV\6\7", 4, 6000), 0);
    assert_int_equal(count_gaps_at_start((char[32]){ "SEGGER SystemView V3.32.00" }, 32, 6000), 0);
    assert_int_equal(count_gaps_at_start("", 0, 500), 1);
    assert_int_equal(count_gaps_at_start("", 0, 900000000), 1);
}

TL_TEST(test_a_gaps_mark_shows_wherever_it_cuts_a_packet)
{
    for (guint n_cut = 0; n_cut < 12; n_cut++) {
        g_auto(TlSvWriter) out = begin();
        write_jobs(&out, 5);
        g_byte_array_set_size(out.bytes, out.bytes->len - n_cut);
        write_mark(&out, TL_MARK_GAP);
        tl_sv_write_text(&out, "boot\n");
        write_jobs(&out, 5);
        g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
        assert_int_equal(tl_spans_get_length(&trace->losses), 1);
        assert_int_equal(trace->n_warnings, 1);
        assert_non_null(tl_test_find_warning(trace, "The link was down"));
        assert_in_range(trace->events.length, 41, 44);
    }
}

TL_TEST(test_a_lost_byte_gives_the_same_in_any_pieces_and_spares_most_events)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("systemview/freertos10-inversion.SVDat");
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(TlSvWriter) out = tl_sv_writer_new();
        g_byte_array_append(out.bytes, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        g_byte_array_remove_index(out.bytes, g_rand_int_range(random, 1000, 1800));
        g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
        assert_in_range(trace->events.length, 415, 432);
    }
}

TL_TEST(test_a_hole_of_zeros_is_damage_in_any_pieces)
{
    g_auto(TlSvWriter) out = tl_sv_writer_new();
    tl_sv_write_text(&out, ";\n"); /* so that it cannot be a dump, which is held whole */
    tl_sv_write_start(&out, 0, "O=FreeRTOS", 0);
    write_jobs(&out, 5);
    g_byte_array_append(out.bytes, (uint8_t[300]){ 0 }, 300);
    write_jobs(&out, 5);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_int_equal(trace->events.length, 44);
    assert_non_null(trace->doubts[TL_DOUBT_OMISSION]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_probe_is_sure_as_soon_as_init_is_whole),
        cmocka_unit_test(test_the_probe_claims_neither_noise_nor_other_formats),
        cmocka_unit_test(test_a_stream_without_its_start_is_named_and_refused),
        cmocka_unit_test(test_a_frequency_of_zero_is_asked_for),
        cmocka_unit_test(test_time_stands_after_a_step_back_and_follows_a_new_frequency),
        cmocka_unit_test(test_each_overflow_loses_one_more_than_its_count_grows),
        cmocka_unit_test(test_a_second_start_is_a_gap_only_if_the_system_time_disagrees),
        cmocka_unit_test(test_a_gaps_mark_shows_wherever_it_cuts_a_packet),
        cmocka_unit_test(test_a_lost_byte_gives_the_same_in_any_pieces_and_spares_most_events),
        cmocka_unit_test(test_a_hole_of_zeros_is_damage_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
