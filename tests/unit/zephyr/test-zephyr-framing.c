/* Finding events in bytes, and their times. */
#include "tl-registry.h"
#include "tl-test.h"
#include "tl-zephyr-writer.h"

enum {
    EVENTS_OF_A_JOB = 10,
    N_HEADERS = 3,
    MS = 1000000,
};

static TlZephyrWriter make_writer(size_t header)
{
    return tl_zephyr_writer_new(header == 2 ? 8 : 4, header == 0 ? 1 : 2);
}

static void write_jobs(TlZephyrWriter *writer, int n_jobs)
{
    static const char *const steps[EVENTS_OF_A_JOB] = { "enter",     "ready Motor", "exit",         "out idle",
                                                        "in Motor",  "sem-taken",   "sem-blocking", "pend Motor",
                                                        "out Motor", "in idle" };
    for (int i = 0; i < n_jobs * EVENTS_OF_A_JOB; i++) {
        writer->now_ns += i % EVENTS_OF_A_JOB == 0 ? 2 * MS : 7321;
        tl_zephyr_write_script(writer, steps[i % EVENTS_OF_A_JOB]);
    }
}

static TlSnapshot *decode(const TlZephyrWriter *writer)
{
    tl_test_assert_pieces_agree(writer->bytes->data, writer->bytes->len, NULL);
    return tl_test_decode_whole(writer->bytes->data, writer->bytes->len);
}

static bool is_claimed(const uint8_t *data, size_t size)
{
    TlMatch match = tl_registry_match_head(&(TlHead){ data, size, true, false }, NULL);
    return match.score == TL_MATCH_SURE && g_strcmp0(match.format->name, "ctf") == 0;
}

TL_TEST(test_a_start_at_any_byte_is_recognised_soon_and_invents_nothing)
{
    for (size_t header = 0; header < N_HEADERS; header++) {
        g_auto(TlZephyrWriter) writer = make_writer(header);
        writer.now_ns = 1234567890;
        write_jobs(&writer, 6);
        size_t job_size = writer.bytes->len / 6;
        for (size_t start = 1; start <= job_size; start++) {
            assert_true(is_claimed(writer.bytes->data + start, 300));
            g_autoptr(TlSnapshot) trace = tl_test_decode_whole(writer.bytes->data + start, writer.bytes->len - start);
            assert_in_range(trace->events.length, 5 * EVENTS_OF_A_JOB, 6 * EVENTS_OF_A_JOB - 1);
            assert_in_range(trace->range.start_ns, 1234567890 + 2 * MS, 1234567890 + 5 * MS);
            assert_int_equal(trace->range.end_ns, writer.now_ns);
            assert_false(tl_snapshot_lacks_events(trace));
        }
    }
}

static void write_ticks(TlZephyrWriter *writer, int n_ticks, int64_t period_ns)
{
    for (int i = 0; i < 2 * n_ticks; i++) {
        writer->now_ns += i % 2 == 0 ? period_ns : 2000;
        tl_zephyr_write_script(writer, i % 2 == 0 ? "enter" : "exit");
    }
}

TL_TEST(test_interrupts_before_the_first_thread_event_are_kept)
{
    static const int64_t periods_ns[] = { MS / 10, MS, 30 * MS, 400 * MS };
    for (size_t i = 0; i < N_HEADERS * G_N_ELEMENTS(periods_ns); i++) {
        g_auto(TlZephyrWriter) writer = make_writer(i % N_HEADERS);
        writer.now_ns = 80 * MS;
        write_ticks(&writer, 300, periods_ns[i / N_HEADERS]);
        write_jobs(&writer, 3);
        tl_test_assert_pieces_agree(writer.bytes->data, writer.bytes->len, NULL);
        size_t event_size = writer.stamp_size + writer.id_size;
        for (size_t cut = 0; cut <= event_size; cut++) {
            g_autoptr(TlSnapshot) trace = tl_test_decode_whole(writer.bytes->data + cut, writer.bytes->len - cut);
            assert_in_range(trace->events.length, 600 + 3 * EVENTS_OF_A_JOB - (cut > 0 ? 2 : 0),
                            600 + 3 * EVENTS_OF_A_JOB - (cut > 0));
            assert_null(trace->doubts[TL_DOUBT_OMISSION]);
            assert_true(cut > 0 || trace->n_warnings == 0);
        }
    }
}

TL_TEST(test_a_long_lead_that_cannot_be_read_is_a_doubt)
{
    g_auto(TlZephyrWriter) writer = make_writer(1);
    write_ticks(&writer, 300, MS);
    tl_zephyr_write_text(&writer, "\001\002\003", 0);
    write_ticks(&writer, 100, MS);
    write_jobs(&writer, 3);
    g_autoptr(TlSnapshot) trace = decode(&writer);
    assert_contains(trace->doubts[TL_DOUBT_OMISSION], "before the first event");
}

TL_TEST(test_erased_flash_is_padding_wherever_it_begins)
{
    for (size_t header = 0; header < N_HEADERS; header++) {
        for (size_t cut = 0; cut < 29; cut++) {
            g_auto(TlZephyrWriter) writer = make_writer(header);
            write_jobs(&writer, 3);
            size_t size = writer.bytes->len - cut;
            g_byte_array_set_size(writer.bytes, size + 500);
            memset(writer.bytes->data + size, 0xFF, 500);
            g_autoptr(TlSnapshot) trace = decode(&writer);
            assert_in_range(trace->events.length, 3 * EVENTS_OF_A_JOB - (cut > 0 ? 2 : 0), 3 * EVENTS_OF_A_JOB);
            assert_in_range(trace->range.end_ns, writer.now_ns - MS, writer.now_ns);
            assert_true(cut > 0 || trace->n_warnings == 0);
        }
    }
}

TL_TEST(test_noise_and_other_formats_are_not_claimed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t size = 1 << 20;
    g_autofree uint8_t *noise = g_malloc(size);
    for (int percent_zeros = 0; percent_zeros < 100; percent_zeros += 30) {
        for (size_t i = 0; i < size; i++)
            noise[i] = g_rand_int_range(random, 0, 100) < percent_zeros ? 0 : g_rand_int(random);
        assert_false(is_claimed(noise, size));
    }
    static const char *const names[] = { "psf/zephyr-4.6.6-inversion.psf", "psf/zephyr-4.10.3-smp-64bit.psf",
                                         "psf/freertos-4.11.1-messages.psf", "zephyr/calls/stream" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(names[i]);
        assert_false(is_claimed((const uint8_t *)g_bytes_get_data(bytes, NULL) + 4, g_bytes_get_size(bytes) - 4));
    }
}

TL_TEST(test_lost_bytes_are_a_gap_and_cost_few_events)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int n_unnoticed = 0;
    for (int i = 0; i < 300; i++) {
        g_auto(TlZephyrWriter) writer = make_writer(i % N_HEADERS);
        writer.now_ns = g_rand_int_range(random, 0, INT32_MAX);
        int64_t start_ns = writer.now_ns + 2 * MS;
        write_jobs(&writer, 8);
        g_byte_array_remove_range(writer.bytes, g_rand_int_range(random, 600, 1000), g_rand_int_range(random, 1, 40));
        g_autoptr(TlSnapshot) trace = tl_test_decode_whole(writer.bytes->data, writer.bytes->len);
        assert_in_range(trace->events.length, 7 * EVENTS_OF_A_JOB, 8 * EVENTS_OF_A_JOB);
        assert_int_equal(tl_range_length(trace->range), writer.now_ns - start_ns);
        n_unnoticed += !tl_snapshot_lacks_events(trace);
    }
    assert_in_range(n_unnoticed, 0, 10); /* where just the length of an event is missing */
}

TL_TEST(test_console_text_and_padding_lose_nothing)
{
    for (size_t header = 0; header < N_HEADERS; header++) {
        g_auto(TlZephyrWriter) writer = make_writer(header);
        tl_zephyr_write_text(&writer, "*** Booting Zephyr OS build 4.3.0 ***\r\n", 0);
        write_jobs(&writer, 2);
        tl_zephyr_write_text(&writer, "ok\r\n\033[0m[00:00:01.000] <inf> main: the motor runs at 1200 rpm\r\n", 0);
        write_jobs(&writer, 2);
        tl_zephyr_write_text(&writer, "", 500);
        g_autoptr(TlSnapshot) trace = decode(&writer);
        assert_int_equal(trace->events.length, 4 * EVENTS_OF_A_JOB);
        assert_int_equal(trace->n_warnings, 0);
    }
}

TL_TEST(test_a_reset_adds_next_to_no_time_even_with_other_firmware)
{
    for (size_t i = 0; i < 2 * N_HEADERS; i++) {
        bool has_banner = i >= N_HEADERS;
        g_auto(TlZephyrWriter) writer = make_writer(i % N_HEADERS);
        writer.now_ns = 1500 * (int64_t)MS;
        write_jobs(&writer, 3);
        g_auto(TlZephyrWriter) next = make_writer((i + has_banner) % N_HEADERS);
        tl_zephyr_write_text(&next, has_banner ? "*** Booting Zephyr OS build 4.3.0 ***\r\n" : "", 0);
        write_jobs(&next, 3);
        g_byte_array_append(writer.bytes, next.bytes->data, next.bytes->len);
        g_autoptr(TlSnapshot) trace = decode(&writer);
        assert_int_equal(trace->events.length, 6 * EVENTS_OF_A_JOB);
        assert_int_equal(tl_range_length(trace->range), 2 * (next.now_ns - 2 * MS) + 1000);
        assert_int_equal(tl_spans_get_length(&trace->losses), 1);
    }
}

TL_TEST(test_a_wrap_and_a_small_step_back_are_no_gap)
{
    g_auto(TlZephyrWriter) writer = make_writer(0);
    writer.now_ns = UINT32_MAX - 5 * MS;
    write_jobs(&writer, 5);
    writer.now_ns -= 33000;
    tl_zephyr_write_script(&writer, "idle");
    write_jobs(&writer, 1);
    g_autoptr(TlSnapshot) trace = decode(&writer);
    assert_int_equal(trace->range.end_ns, writer.now_ns);
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_a_sleep_that_outlasts_the_stamps_makes_times_lower_bounds)
{
    for (size_t header = 1; header < N_HEADERS; header++) {
        g_auto(TlZephyrWriter) writer = make_writer(header);
        tl_zephyr_write_script(
            &writer, "1 in A; sleep 5000000; out A; in idle; 5000001 enter; ready A; exit; out idle; in A; slept-5s");
        g_autoptr(TlSnapshot) trace = decode(&writer);
        assert_int_equal(trace->doubts[TL_DOUBT_SILENCE] != NULL, writer.stamp_size == 4);
    }
}

TL_TEST(test_both_forms_of_an_event_are_read)
{
    g_auto(TlZephyrWriter) writer = make_writer(0);
    for (int is_long = 0; is_long < 2; is_long++) {
        write_jobs(&writer, 1);
        tl_zephyr_write_script(&writer, is_long ? "mutex-unlocked" : "mutex-unlocked-old");
        tl_zephyr_write(&writer, Z_SOCKET_CONNECT, 3);
        tl_zephyr_write_text(&writer, "192.0.2.1", is_long ? 46 : 20);
        tl_zephyr_write_text(&writer, "\020", 4);
    }
    tl_zephyr_write_named(&writer, "stored", 12, 1500);
    g_autoptr(TlSnapshot) trace = decode(&writer);
    g_autoptr(GString) log = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &trace->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL; g_string_append_c(log, '|'))
        tl_snapshot_describe_event(trace, event, log);
    assert_contains(log->str, "|object=mutex 0x20000100|id=0x3, address=192.0.2.1, address_length=16|");
    assert_contains(log->str,
                    "|object=mutex 0x20000100, ret=0|id=0x3, address=192.0.2.1, address_length=16|stored 12 1500|");
    assert_int_equal(trace->n_warnings, 0);
}

/* The cable may be pulled at any byte, and the board goes on at any. */
TL_TEST(test_the_mark_of_a_gap_is_found_wherever_it_lies)
{
    for (size_t header = 0; header < N_HEADERS; header++) {
        g_auto(TlZephyrWriter) writer = make_writer(header);
        writer.now_ns = 1234567890;
        write_jobs(&writer, 4);
        const uint8_t *data = writer.bytes->data;
        size_t size = writer.bytes->len;
        g_autoptr(GBytes) head = g_bytes_new(data, size);
        const TlFormat *format = tl_registry_match_head(&(TlHead){ data, size, true, true }, NULL).format;
        g_autoptr(GBytes) mark = format->parts->dup_mark(TL_MARK_GAP, head, size, 0);
        for (size_t cut = size / 4; cut <= size; cut++) {
            g_autoptr(GByteArray) copy = g_byte_array_append(g_byte_array_new(), data, cut);
            g_byte_array_append(copy, g_bytes_get_data(mark, NULL), g_bytes_get_size(mark));
            g_byte_array_append(copy, data + cut, size - cut);
            g_autoptr(TlSnapshot) trace = tl_test_decode_whole(copy->data, copy->len);
            assert_true(tl_snapshot_lacks_events(trace));
            assert_in_range(trace->range.end_ns, writer.now_ns - MS, writer.now_ns);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_start_at_any_byte_is_recognised_soon_and_invents_nothing),
        cmocka_unit_test(test_interrupts_before_the_first_thread_event_are_kept),
        cmocka_unit_test(test_a_long_lead_that_cannot_be_read_is_a_doubt),
        cmocka_unit_test(test_erased_flash_is_padding_wherever_it_begins),
        cmocka_unit_test(test_noise_and_other_formats_are_not_claimed),
        cmocka_unit_test(test_lost_bytes_are_a_gap_and_cost_few_events),
        cmocka_unit_test(test_console_text_and_padding_lose_nothing),
        cmocka_unit_test(test_a_reset_adds_next_to_no_time_even_with_other_firmware),
        cmocka_unit_test(test_a_wrap_and_a_small_step_back_are_no_gap),
        cmocka_unit_test(test_a_sleep_that_outlasts_the_stamps_makes_times_lower_bounds),
        cmocka_unit_test(test_both_forms_of_an_event_are_read),
        cmocka_unit_test(test_the_mark_of_a_gap_is_found_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
