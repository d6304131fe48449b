/* LiTL’s chunks and tables, and what becomes of damage to them. */
#include "tl-litl-sample.h"

#include "tl-litl.h"

#include <string.h>

enum {
    PAIR_SIZE = 16,
    N_MUTATIONS = 400,
};

static void assert_refused(const void *data, size_t size, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(tl_test_decode(data, size, size, NULL, &error));
    assert_contains(error->message, part);
}

static void assert_warning(const TlSnapshot *snapshot, const char *part, uint64_t offset)
{
    const TlWarning *warning = tl_test_find_warning(snapshot, part);
    assert_non_null(warning);
    assert_int_equal(warning->first.number, offset);
}

static TlSample new_short_run(size_t n_threads)
{
    TlSample sample = tl_sample_new(n_threads);
    tl_sample_add(&sample, 10, NEW_THREAD);
    tl_sample_add(&sample, 20, END_THREAD);
    return sample;
}

TL_TEST(test_refusals)
{
    g_auto(TlSample) sample = new_short_run(1);
    assert_refused(sample.bytes->data, 300, "truncated or damaged; the file ends at byte 300");
    assert_refused(sample.bytes->data, sample.base + 20, "No thread has a record");
    sample.bytes->data[4] = '7';
    assert_refused(sample.bytes->data, sample.bytes->len, "LiTL version 0.1.7");
    memcpy(sample.bytes->data, "0.1.10", sizeof "0.1.10");
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_int_equal(snapshot->events.length, 2);
}

TL_TEST(test_text_that_begins_with_a_number_is_not_claimed)
{
    const char text[] = "0.25 s: booting\n";
    assert_int_equal(tl_litl_format.probe(&(TlHead){ (const uint8_t *)text, strlen(text), true, true }), TL_MATCH_NONE);
}

TL_TEST(test_chunks_and_tables_go_on_elsewhere)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_add(&sample, 10, JOIN);
    tl_sample_end_chunk(&sample, 0);
    size_t link = sample.bytes->len - 8;

    size_t table = sample.bytes->len;
    g_byte_array_append(sample.bytes, (const uint8_t[3 * PAIR_SIZE]){ 0 }, 3 * PAIR_SIZE);
    tl_sample_set_word(&sample, sample.base + PAIR_SIZE + 8, table - sample.base);
    tl_sample_set_word(&sample, table, 0x100); /* wrote nothing, but takes a number */
    tl_sample_set_word(&sample, table + PAIR_SIZE, 0x100);
    tl_sample_set_word(&sample, table + PAIR_SIZE + 8, sample.bytes->len - sample.base);
    tl_sample_add(&sample, 12, NEW_THREAD);
    tl_sample_add(&sample, 14, END_THREAD);
    tl_sample_end_chunk(&sample, 0);

    tl_sample_set_word(&sample, link, sample.bytes->len - sample.base);
    tl_sample_add(&sample, 30, END_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_task(snapshot, "P#0T#0", "10 blocked, 30 none");
    assert_task(snapshot, "P#0T#2", "12 running, 14 none");
    assert_int_equal(snapshot->n_warnings, 1);
    assert_warning(snapshot, "never written", table);
}

TL_TEST(test_a_table_that_loops_or_covers_records)
{
    g_auto(TlSample) sample = new_short_run(2);
    tl_sample_set_word(&sample, sample.base + PAIR_SIZE + 8, 3 * PAIR_SIZE - 1);
    tl_sample_set_word(&sample, sample.base + 2 * PAIR_SIZE + 8, PAIR_SIZE);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_int_equal(snapshot->events.length, 2);
    assert_warning(snapshot, "table of threads is cut short or damaged", sample.base + PAIR_SIZE);
    assert_warning(snapshot, "over a thread’s records", sample.base + 3 * PAIR_SIZE - 1);
}

TL_TEST(test_records_before_damage_are_kept)
{
    static const char *const warnings[] = { "cut short", "no known type", "leads backwards" };
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++) {
        g_auto(TlSample) sample = new_short_run(1);
        size_t offset = sample.bytes->len;
        if (i == 2)
            tl_sample_end_chunk(&sample, 2 * PAIR_SIZE);
        else
            tl_sample_add_text(&sample, 30, RED, "lost");
        if (i < 2)
            sample.bytes->data[offset + (i == 0 ? 16 : 12)] = 3;
        g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

        assert_task(snapshot, "P#0T#0", "10 running, 20 none");
        assert_warning(snapshot, warnings[i], offset);
    }
}

TL_TEST(test_time_does_not_go_back_in_a_thread)
{
    g_auto(TlSample) sample = new_short_run(1);
    size_t offset = sample.bytes->len;
    tl_sample_add(&sample, 5, JOIN);
    tl_sample_add(&sample, 30, JOIN + 1);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_task(snapshot, "P#0T#0", "10 running, 20 blocked, 30 none");
    assert_warning(snapshot, "earlier than the one before", offset);
}

TL_TEST(test_a_long_record_is_cut_and_passed)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    g_autofree char *text = g_strnfill(100000, 'x');
    tl_sample_add_text(&sample, 10, RED, text);
    tl_sample_add(&sample, 20, END_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_task(snapshot, "P#0T#0", "10 running, 20 none");
}

TL_TEST(test_threads_that_share_records_cost_linear_time)
{
    enum {
        N = 5000,
    };
    g_auto(TlSample) sample = tl_sample_new(N);
    for (size_t i = 1; i < N; i++)
        tl_sample_begin_thread(&sample);
    for (size_t i = 0; i < N; i++)
        tl_sample_add(&sample, i, NEW_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_in_range(snapshot->events.length, N, 10 * N);
    assert_non_null(tl_test_find_warning(snapshot, "share the same records"));
}

static void assert_read_or_refused(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "align-clocks", size % 2 ? "1" : NULL, NULL);
    g_autoptr(TlSnapshot) snapshot = tl_test_decode(data, size, MAX(size, 1), options, &error);
    assert_true((snapshot != NULL) != (error != NULL));
    if (snapshot != NULL) {
        assert_in_range(snapshot->events.length, 1, size);
        g_free(tl_test_dump(snapshot));
    }
}

TL_TEST(test_cuts_and_mutations)
{
    static const char *const names[] = { "eztrace/colours_eztrace_log_rank_1", "eztrace/memory_eztrace_log_rank_1",
                                         "eztrace/wrap32_eztrace_log_rank_1",
                                         "eztrace/mpi-calls/demo_eztrace_log_rank_1" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(names[i]);
        size_t size;
        const uint8_t *data = g_bytes_get_data(bytes, &size);
        for (size_t cut = 0; cut < size; cut += 13)
            assert_read_or_refused(data, cut);
        for (int round = 0; round < N_MUTATIONS; round++) {
            g_autofree uint8_t *copy = g_memdup2(data, size);
            for (int n = g_rand_int_range(random, 1, 12); n > 0; n--)
                copy[g_rand_int_range(random, 380, (int)size)] = n % 3 == 0 ? 0xff : g_rand_int(random) >> n % 2 * 27;
            assert_read_or_refused(copy, size - round % 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_text_that_begins_with_a_number_is_not_claimed),
        cmocka_unit_test(test_chunks_and_tables_go_on_elsewhere),
        cmocka_unit_test(test_a_table_that_loops_or_covers_records),
        cmocka_unit_test(test_records_before_damage_are_kept),
        cmocka_unit_test(test_time_does_not_go_back_in_a_thread),
        cmocka_unit_test(test_a_long_record_is_cut_and_passed),
        cmocka_unit_test(test_threads_that_share_records_cost_linear_time),
        cmocka_unit_test(test_cuts_and_mutations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
