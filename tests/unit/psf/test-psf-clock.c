/* The six timers, their wraps, and the order of several cores. */
#include "tl-psf-writer.h"

#include "tl-intake.h"

static void write_ticks(TlPsfWriter *psf, const uint32_t *timestamps, size_t n_timestamps)
{
    for (size_t i = 0; i < n_timestamps; i++)
        tl_psf_write(psf, timestamps[i], PSF_TICK, 0);
}

/* The OS tick is 100 ns long. */
static void check_timer(unsigned timer, uint32_t period, const uint32_t timestamps[4], const char *expected)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.timer = timer;
    psf.period = period;
    psf.tick_rate_hz = 10000000;
    tl_psf_write_header(&psf, NULL);
    write_ticks(&psf, timestamps, 4);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, expected);
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_free_running_timers_wrap_and_ignore_the_period)
{
    check_timer(1, 25000, (uint32_t[]){ 70000, 0x80000000, 0xFFFFFFFF, 4 }, "70000 2147483648 4294967295 4294967300");
    check_timer(2, 25000, (uint32_t[]){ 0xFFFFFFFF, 0x7FFFFFFF, 0, 0xFFFFFFFE }, "0 2147483648 4294967295 4294967297");
}

TL_TEST(test_a_small_step_back_is_no_wrap)
{
    check_timer(1, 0, (uint32_t[]){ 100000, 100000 - 65536, 100001, 100001 - 65537 },
                "100000 100000 100001 4295001760");
}

TL_TEST(test_custom_timers_wrap_at_their_period)
{
    check_timer(5, 1000, (uint32_t[]){ 1900, 899, 950, 10 }, "900 1899 1950 2010");
    check_timer(6, 1000, (uint32_t[]){ 999, 0, 998, 1500 }, "0 999 1001 1499");
    check_timer(5, 0, (uint32_t[]){ 5, 0x80000000, 5, 4 }, "5 2147483648 4294967301 4294967301");
}

TL_TEST(test_tick_timers_add_the_tick_in_the_high_byte)
{
    check_timer(3, 1, (uint32_t[]){ 0xFE000000 + 10, 0xFF000000 + 99, 0x01000000 + 5, 0x01000000 + 106 },
                "25410 25599 25705 25706");
    check_timer(4, 1, (uint32_t[]){ 0, 0x01000000 + 99, 0x01000000 + 1, 0x02000000 + 50 }, "0 101 199 250");
}

TL_TEST(test_a_tick_timer_may_reload_before_its_interrupt)
{
    check_timer(3, 0, (uint32_t[]){ 90, 5, 0x01000000 + 3, 0x01000000 + 8 }, "90 105 105 108");
}

TL_TEST(test_times_are_exact_beyond_64_bits)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.frequency_hz = 3;
    tl_psf_write_header(&psf, NULL);
    write_ticks(&psf, (uint32_t[]){ 1, 0xC0000000, 0x80000000 }, 3);
    g_autoptr(TlSnapshot) slow = tl_psf_writer_decode(&psf);
    assert_times(slow, "333333333 1073741824000000000 2147483648000000000");

    g_byte_array_set_size(psf.bytes, 0);
    psf.frequency_hz = 7000000;
    tl_psf_write_header(&psf, NULL);
    for (uint32_t i = 0; i <= 20; i++)
        tl_psf_write(&psf, i << 31, PSF_TICK, 0);
    g_autoptr(TlSnapshot) fast = tl_psf_writer_decode(&psf);
    assert_int_equal(fast->range.end_ns, 6135667565714);
}

static TlPsfWriter begin_two_cores(uint64_t frequency_hz)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.n_cores = 2;
    psf.frequency_hz = frequency_hz;
    tl_psf_write_header(&psf, NULL);
    return psf;
}

TL_TEST(test_chunks_of_cores_are_sorted)
{
    g_auto(TlPsfWriter) psf = begin_two_cores(1000000000);
    psf.counters[0] = psf.counters[1] = 0xFFF;
    write_ticks(&psf, (uint32_t[]){ 20, 40, 60 }, 3);
    psf.core = 1;
    write_ticks(&psf, (uint32_t[]){ 10, 30, 70 }, 3);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "10 20 30 40 60 70");
    assert_int_equal(trace->n_cpus, 2);
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_a_core_that_began_before_a_wrap_moves_all_times)
{
    g_auto(TlPsfWriter) psf = begin_two_cores(1000000000);
    write_ticks(&psf, (uint32_t[]){ 4, 14 }, 2);
    psf.core = 1;
    write_ticks(&psf, (uint32_t[]){ 0xFFFFFFFA, 9 }, 2);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "4294967290 4294967300 4294967305 4294967310");
}

TL_TEST(test_ticks_decide_the_order_within_a_nanosecond)
{
    g_auto(TlPsfWriter) psf = begin_two_cores(4000000000);
    tl_psf_write(&psf, 42, PSF_SWITCH, 0x100);
    psf.core = 1;
    tl_psf_write(&psf, 41, PSF_SWITCH, 0x100);
    tl_psf_write(&psf, 80, PSF_TICK, 0);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_cpu(trace, "CPU 0", "10 running 0x00000100");
    assert_cpu(trace, "CPU 1", "10 unknown");
}

TL_TEST(test_a_restart_goes_on_from_the_latest_core)
{
    g_auto(TlPsfWriter) psf = begin_two_cores(1000000000);
    write_ticks(&psf, (uint32_t[]){ 10, 20 }, 2);
    psf.core = 1;
    write_ticks(&psf, (uint32_t[]){ 15, 900000 }, 2);
    tl_psf_write_header(&psf, NULL);
    psf.core = 0;
    write_ticks(&psf, (uint32_t[]){ 30 }, 1);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "10 15 20 900000 4294967326");
    assert_int_equal(tl_spans_get_length(&trace->losses), 2);
}

TL_TEST(test_disorder_beyond_the_bounds_is_reported)
{
    g_auto(TlPsfWriter) psf = begin_two_cores(1000000);
    write_ticks(&psf, (uint32_t[]){ 20, 40, 60, 80 }, 4);
    psf.core = 1;
    write_ticks(&psf, (uint32_t[]){ 10, 30 }, 2);
    for (int64_t slack_ns = 20000; slack_ns <= 80000; slack_ns += 60000) {
        g_autoptr(TlBuilder) builder = tl_builder_new();
        TlDecoding decoding = { .builder = builder, .order = { slack_ns, SIZE_MAX } };
        g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
        assert_true(tl_intake_feed(intake, psf.bytes->data, psf.bytes->len, NULL) && tl_intake_finish(intake, NULL));
        assert_int_equal(decoding.order.lateness_ns / 1000, slack_ns == 20000 ? 70 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_free_running_timers_wrap_and_ignore_the_period),
        cmocka_unit_test(test_a_small_step_back_is_no_wrap),
        cmocka_unit_test(test_custom_timers_wrap_at_their_period),
        cmocka_unit_test(test_tick_timers_add_the_tick_in_the_high_byte),
        cmocka_unit_test(test_a_tick_timer_may_reload_before_its_interrupt),
        cmocka_unit_test(test_times_are_exact_beyond_64_bits),
        cmocka_unit_test(test_chunks_of_cores_are_sorted),
        cmocka_unit_test(test_a_core_that_began_before_a_wrap_moves_all_times),
        cmocka_unit_test(test_ticks_decide_the_order_within_a_nanosecond),
        cmocka_unit_test(test_a_restart_goes_on_from_the_latest_core),
        cmocka_unit_test(test_disorder_beyond_the_bounds_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
