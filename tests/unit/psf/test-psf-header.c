/* Headers of every version, refusals, and further headers in one stream. */
#include "tl-psf-writer.h"

#include "tl-intake.h"

static const TlPsfWriterEntry entries[] = { { 0, "Unused" }, { 0x100, "SixteenLettersOk", { 7 } }, { 0 } };

static void write_recording(TlPsfWriter *psf, uint32_t timestamp)
{
    tl_psf_write_header(psf, entries);
    tl_psf_write(psf, timestamp, PSF_TICK, 1);
    tl_psf_write_clock(psf, timestamp + 1);
    tl_psf_write(psf, timestamp + 2, PSF_SWITCH, 0x100);
    tl_psf_write(psf, timestamp + 3, PSF_TICK, 2);
}

static void check_layout(unsigned version, bool big_endian, unsigned word_size)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.version = version;
    psf.big_endian = big_endian;
    psf.word_size = word_size;
    psf.frequency_hz = 2500000;
    write_recording(&psf, 10);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "SixteenLettersOk", "4000 unknown, 4800 running");
    const TlEntity *task = &trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "SixteenLettersOk")];
    assert_string_equal(task->id, "0x00000100");
    assert_int_equal(task->priority, 7);
    assert_string_equal(trace->format, "psf");
    assert_string_equal(trace->system, "FreeRTOS");
    assert_string_equal(tl_snapshot_get_property(trace, "clock"), "2.5 MHz, free-running timer");
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_every_version_in_both_byte_orders)
{
    static const unsigned versions[] = { 4, 6, 9, 10, 12, 13, 14 };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(versions); i++) {
        check_layout(versions[i / 2], i % 2, 4);
        if (versions[i / 2] >= 13)
            check_layout(versions[i / 2], i % 2, 8);
    }
}

#define assert_setting_refused(code, part, setting, value)                                                             \
    do {                                                                                                               \
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();                                                                 \
        psf.setting = value;                                                                                           \
        write_recording(&psf, 10);                                                                                     \
        tl_psf_writer_assert_refused(&psf, code, part);                                                                \
    } while (0)

TL_TEST(test_refuses_what_it_does_not_know)
{
    assert_setting_refused(TL_DECODE_ERROR_UNSUPPORTED, "format version 11.", version, 11);
    assert_setting_refused(TL_DECODE_ERROR_UNSUPPORTED, "format version 15.", version, 15);
    assert_setting_refused(TL_DECODE_ERROR_UNSUPPORTED, "kernel with the id 0xEAAE", kernel, 0xEAAE);
    assert_setting_refused(TL_DECODE_ERROR_DAMAGED, "header is damaged: its number of cores is 0", n_cores, 0);
    assert_setting_refused(TL_DECODE_ERROR_DAMAGED, "header is damaged: its number of cores is 17", n_cores, 17);
    assert_setting_refused(TL_DECODE_ERROR_UNSUPPORTED, "unknown type 7, so its frequency", timer, 7);
    assert_setting_refused(TL_DECODE_ERROR_NEEDS_OPTION, "--frequency HZ", frequency_hz, 0);
}

TL_TEST(test_refuses_a_tick_timer_without_a_rate)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.timer = 4;
    psf.tick_rate_hz = 0;
    write_recording(&psf, 10);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "frequency of 0 Hz");
}

TL_TEST(test_refuses_an_old_64_bit_header)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.version = 12;
    psf.frequency_hz = 0; /* the padding before the real one */
    psf.period = 1000000;
    psf.word_size = 8;
    write_recording(&psf, 10);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_UNSUPPORTED, "64-bit target");
}

TL_TEST(test_refuses_a_header_that_is_cut_or_alone)
{
    for (unsigned version = 6; version <= 14; version += 8) {
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        psf.version = version;
        tl_psf_write_header(&psf, entries);
        tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "no events");
        while (psf.bytes->len > 6) {
            g_byte_array_set_size(psf.bytes, psf.bytes->len - 1);
            tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "inside the PSF header");
        }
    }
}

TL_TEST(test_refuses_an_old_stream_without_its_clock)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.version = 6;
    tl_psf_write_header(&psf, NULL);
    tl_psf_write(&psf, 10, PSF_TICK, 1);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "before the event that gives the frequency");
    tl_psf_write(&psf, 20, PSF_TICK, 2);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "timer and its frequency, is missing");
}

TL_TEST(test_refuses_a_huge_table_at_once)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    tl_psf_write_header(&psf, NULL);
    psf.bytes->data[psf.bytes->len - 9] = 0x7F;
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "larger than 16 MiB");
}

TL_TEST(test_a_snapshot_that_comes_first_is_not_claimed)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    g_byte_array_append(psf.bytes, (const uint8_t *)"\x01\x02\x03\x04\x71\x72\x73\x74\xF1\xF2\xF3\xF4", 12);
    write_recording(&psf, 10);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_UNSUPPORTED, "The snapshot comes from a kernel");
}

TL_TEST(test_the_frequency_option_supplies_or_replaces_the_clock)
{
    g_autoptr(TlOptions) options = tl_options_new();
    assert_true(tl_options_set(options, "frequency", "1000000", NULL));
    for (uint64_t declared_hz = 0; declared_hz <= 5; declared_hz += 5) {
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        psf.frequency_hz = declared_hz;
        write_recording(&psf, 10);
        g_autoptr(TlSnapshot) trace = tl_test_decode(psf.bytes->data, psf.bytes->len, 7, options, NULL);
        assert_times(trace, "10000 11000 12000 13000");
        assert_contains(tl_snapshot_get_property(trace, "clock"), "1 MHz (given by you)");
    }
}

/* Returns what the decoder told the loader, with the builder gone. */
static TlDecoding feed_all(const TlPsfWriter *psf)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    tl_intake_feed(intake, psf->bytes->data, psf->bytes->len, NULL);
    return decoding;
}

TL_TEST(test_a_missing_frequency_names_its_option)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    psf.frequency_hz = 0;
    write_recording(&psf, 10);
    assert_string_equal(feed_all(&psf).needed_option, "frequency");
}

TL_TEST(test_a_restart_is_a_break_and_keeps_the_clock)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    write_recording(&psf, 10);
    size_t restart = psf.bytes->len;
    psf.counters[0] += 3;
    write_recording(&psf, 50);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "SixteenLettersOk", "10 unknown, 12 running, 13 unknown, 52 running");
    assert_int_equal(trace->n_lost_events, 0);
    assert_int_equal(tl_spans_get_length(&trace->losses), 1);
    assert_int_equal(tl_spans_get(&trace->losses, 0)->start_ns, 13);
    assert_int_equal(tl_spans_get(&trace->losses, 0)->end_ns, 50);
    assert_int_equal(tl_test_find_warning(trace, "started again")->first.number, restart);
    assert_int_equal(feed_all(&psf).n_starts, 2);
    assert_int_equal(feed_all(&psf).next_recording_offset, 0);
}

TL_TEST(test_a_recording_that_cannot_join_ends_the_trace)
{
    for (int difference = 0; difference < 6; difference++) {
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        write_recording(&psf, 10);
        size_t next = psf.bytes->len;
        psf.version = difference == 0 ? 13 : difference == 1 ? 15 : 14;
        psf.kernel = difference == 2 ? TL_PSF_WRITER_ZEPHYR : psf.kernel;
        psf.n_cores += difference == 3;
        psf.timer += difference == 4;
        psf.frequency_hz += difference == 5;
        write_recording(&psf, 50);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_times(trace, "10 11 12 13");
        assert_int_equal(tl_test_find_warning(trace, "A recording follows")->first.number, next);
        assert_contains(trace->doubts[TL_DOUBT_OMISSION], "A recording follows");
        assert_int_equal(feed_all(&psf).next_recording_offset, next);
    }
}

TL_TEST(test_a_header_that_another_interrupts_is_passed_over)
{
    g_auto(TlPsfWriter) whole = tl_psf_writer_new();
    tl_psf_write_header(&whole, entries);
    for (size_t size = 6; size < whole.bytes->len; size++) {
        for (int is_first = 0; is_first < 2; is_first++) {
            g_auto(TlPsfWriter) psf = tl_psf_writer_new();
            if (!is_first)
                write_recording(&psf, 10);
            size_t damage = psf.bytes->len;
            g_byte_array_append(psf.bytes, whole.bytes->data, size);
            write_recording(&psf, 50);
            g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
            assert_times(trace, is_first ? "50 51 52 53" : "10 11 12 13 50 51 52 53");
            assert_int_equal(tl_test_find_warning(trace, "header is damaged")->first.number, damage);
            assert_int_equal(feed_all(&psf).next_recording_offset, 0);
        }
    }
}

TL_TEST(test_a_further_header_that_is_cut_is_left_out)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    write_recording(&psf, 10);
    tl_psf_write_header(&psf, entries);
    g_byte_array_set_size(psf.bytes, psf.bytes->len - 1);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "10 11 12 13");
    assert_non_null(tl_test_find_warning(trace, "ends inside the header"));
}

TL_TEST(test_offsets_count_the_bytes_that_detection_dropped)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    while (psf.bytes->len < 5 << 20)
        tl_psf_write_uint(&psf, UINT64_MAX, 8);
    write_recording(&psf, 10);
    size_t restart = psf.bytes->len;
    write_recording(&psf, 50);
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(psf.bytes->data, psf.bytes->len);
    assert_non_null(tl_test_find_warning(trace, "before the first header"));
    assert_int_equal(tl_test_find_warning(trace, "started again")->first.number, restart);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_version_in_both_byte_orders),
        cmocka_unit_test(test_refuses_what_it_does_not_know),
        cmocka_unit_test(test_refuses_a_tick_timer_without_a_rate),
        cmocka_unit_test(test_refuses_an_old_64_bit_header),
        cmocka_unit_test(test_refuses_a_header_that_is_cut_or_alone),
        cmocka_unit_test(test_refuses_an_old_stream_without_its_clock),
        cmocka_unit_test(test_refuses_a_huge_table_at_once),
        cmocka_unit_test(test_a_snapshot_that_comes_first_is_not_claimed),
        cmocka_unit_test(test_the_frequency_option_supplies_or_replaces_the_clock),
        cmocka_unit_test(test_a_missing_frequency_names_its_option),
        cmocka_unit_test(test_a_restart_is_a_break_and_keeps_the_clock),
        cmocka_unit_test(test_a_recording_that_cannot_join_ends_the_trace),
        cmocka_unit_test(test_a_header_that_another_interrupts_is_passed_over),
        cmocka_unit_test(test_a_further_header_that_is_cut_is_left_out),
        cmocka_unit_test(test_offsets_count_the_bytes_that_detection_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
