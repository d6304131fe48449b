/* The links between the ranks of a LiTL archive. */
#include "tl-litl-sample.h"

enum {
    SEND = 0x0a0001,
    SENDRECV = 0x0a000a,
    ISEND = 0x0a0101,
    RECV = 0x0a1003,
    IRECV = 0x0a1005,
    WAIT_END = 0x0a2002,
    BARRIER_BEGIN = 0x0a300e,
    BARRIER_END = 0x0a301e,
    CANCEL = 0x0a6001,
    INFO = 0x0a9999,
    ANY = -1,
    PROC_NULL = -2,
    WORLD = 0x1000,
};

static TlSample new_archive(size_t n_ranks)
{
    TlSample sample = { 0 };
    tl_sample_begin(&sample, n_ranks);
    return sample;
}

static void begin_rank(TlSample *sample, int rank, int size)
{
    if (sample->n_processes > 0)
        tl_sample_end_chunk(sample, 0);
    tl_sample_begin_process(sample, 1);
    tl_sample_begin_thread(sample);
    tl_sample_add(sample, 1, END_THREAD);
    tl_sample_pack(sample, 1, 0x0a0010, "iiiili", rank, size, ANY, ANY, 0, PROC_NULL);
    tl_sample_pack(sample, 1, 0x0a0011, "ll", WORLD, WORLD + 1);
}

static void define_pair(TlSample *sample, int64_t handle, int first, int second)
{
    tl_sample_pack(sample, 2, 0x0a0012, "li", handle, 2);
    tl_sample_pack(sample, 2, 0x0a0013, "i", first);
    tl_sample_pack(sample, 2, 0x0a0013, "i", second);
}

static void receive(TlSample *sample, uint64_t end_ns, int peer, int tag, int64_t handle)
{
    tl_sample_pack(sample, end_ns - 1, RECV, "iiil", 999, peer, tag, handle);
    tl_sample_pack(sample, end_ns, RECV + 1, "iiil", 0, peer, tag, handle);
}

/* Each link as "sender@time>receiver@time tag bytes". */
static void assert_flows(const TlSnapshot *snapshot, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->flows); i++) {
        const TlSpan *link = tl_spans_get(&snapshot->flows, i);
        g_string_append_printf(
            text, "%s%c@%d>%c@%d %d %d", i > 0 ? ", " : "", snapshot->entities[link->from].name[2],
            (int)(link->reversed ? link->end_ns : link->start_ns), snapshot->entities[link->to].name[2],
            (int)(link->reversed ? link->start_ns : link->end_ns), (int)link->value, (int)link->detail);
    }
    assert_string_equal(text->str, expected);
}

TL_TEST(test_wildcards_take_the_earliest_send_and_then_the_lower_rank)
{
    g_auto(TlSample) sample = new_archive(3);
    begin_rank(&sample, 2, 3);
    tl_sample_pack(&sample, 10, SEND, "iiil", 20, 0, 5, WORLD);
    tl_sample_pack(&sample, 11, SEND, "iiil", 21, 0, 6, WORLD);
    begin_rank(&sample, 1, 3);
    tl_sample_pack(&sample, 9, SEND, "iiil", 1, PROC_NULL, 5, WORLD);
    tl_sample_pack(&sample, 10, SEND, "iiil", 10, 0, 5, WORLD);
    begin_rank(&sample, 0, 3);
    receive(&sample, 20, ANY, ANY, WORLD);
    receive(&sample, 30, 2, 6, WORLD);
    receive(&sample, 40, 2, ANY, WORLD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_flows(snapshot, "1@10>0@20 5 10, 2@11>0@30 6 21, 2@10>0@40 5 20");
    assert_int_equal(snapshot->n_warnings, 1);
    assert_int_equal(tl_test_find_warning(snapshot, "is a guess")->count, 1);
}

TL_TEST(test_communicators_are_known_by_members_and_order)
{
    g_auto(TlSample) sample = new_archive(2);
    begin_rank(&sample, 0, 2);
    define_pair(&sample, 0xa, 0, 1);
    define_pair(&sample, 0xb, 1, 0);
    tl_sample_pack(&sample, 10, SEND, "iiil", 1, 1, 0, WORLD);
    tl_sample_pack(&sample, 11, SEND, "iiil", 2, 1, 0, 0xa);
    tl_sample_pack(&sample, 12, SEND, "iiil", 3, 0, 0, 0xb);
    tl_sample_pack(&sample, 13, SEND, "iiil", 4, 1, 0, 0xdead);
    begin_rank(&sample, 1, 2);
    define_pair(&sample, 0xa, 1, 0);
    define_pair(&sample, 0xc, 0, 1);
    receive(&sample, 20, 1, 0, 0xa);
    receive(&sample, 30, 0, 0, 0xc);
    receive(&sample, 40, 0, 0, WORLD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_flows(snapshot, "0@12>1@20 0 3, 0@11>1@30 0 2, 0@10>1@40 0 1");
    assert_non_null(tl_test_find_warning(snapshot, "does not define"));
}

TL_TEST(test_requests)
{
    g_auto(TlSample) sample = new_archive(2);
    begin_rank(&sample, 0, 2);
    for (int i = 0; i < 5; i++)
        tl_sample_pack(&sample, 10 + i, ISEND, "iiill", i, 1, 0, 0xa, WORLD);
    begin_rank(&sample, 1, 2);
    static const int64_t requests[] = { 0xa, 0xa, 0xb, 0xc }; /* the first takes a send, but is replaced */
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        tl_sample_pack(&sample, 20, IRECV, "iiill", 9, 0, 0, requests[i], WORLD);
    tl_sample_pack(&sample, 30, 0x0a2009, "ii", 2, 1);
    tl_sample_pack(&sample, 31, INFO, "l", 0xa);
    tl_sample_pack(&sample, 32, INFO, "l", 0xc);
    tl_sample_pack(&sample, 40, 0x0a200b, "i", 2);
    tl_sample_pack(&sample, 41, INFO, "l", 0xa);
    tl_sample_pack(&sample, 42, INFO, "l", 0xb);
    tl_sample_pack(&sample, 45, WAIT_END, "l", 0xb);
    tl_sample_pack(&sample, 50, 0x0a5010, "lii", 0, 9, 0);
    tl_sample_pack(&sample, 51, INFO, "ill", 0, WORLD, 0xd);
    tl_sample_pack(&sample, 52, 0x0a5100, "l", 0xd);
    tl_sample_pack(&sample, 60, WAIT_END, "l", 0xd);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_flows(snapshot, "0@13>1@30 0 3, 0@11>1@40 0 1, 0@12>1@40 0 2, 0@14>1@60 0 4");
    assert_int_equal(snapshot->n_warnings, 0);
}

TL_TEST(test_sendrecv_sends_at_its_first_record)
{
    g_auto(TlSample) sample = new_archive(1);
    begin_rank(&sample, 0, INT32_MAX);
    tl_sample_pack(&sample, 10, SENDRECV, "iiil", 99, 0, 4, WORLD + 1);
    tl_sample_pack(&sample, 12, INFO, "iii", 8, 0, 4);
    tl_sample_pack(&sample, 20, SENDRECV + 1, "iiil", 99, 0, 4, WORLD + 1);
    tl_sample_pack(&sample, 22, INFO, "iii", 8, 0, 4);
    tl_sample_pack(&sample, 25, SEND, "iiii", 8, 0, 4, WORLD + 1);
    receive(&sample, 30, 0, 4, WORLD + 1);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_flows(snapshot, "0@10>0@20 4 8");
    assert_non_null(tl_test_find_warning(snapshot, "does not have the length"));
}

TL_TEST(test_clocks_align_at_the_first_barrier_of_all)
{
    g_auto(TlSample) sample = new_archive(2);
    begin_rank(&sample, 0, 2);
    tl_sample_pack(&sample, 500, BARRIER_END, "lii", WORLD + 1, 0, 1);
    tl_sample_pack(&sample, 1000, BARRIER_END, "lii", WORLD, 0, 2);
    tl_sample_pack(&sample, 1010, SEND, "iiil", 8, 1, 0, WORLD);
    begin_rank(&sample, 1, 2);
    tl_sample_pack(&sample, 100, BARRIER_END, "lii", WORLD, 1, 2);
    receive(&sample, 130, 0, 0, WORLD);
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "raw-clocks", "1", NULL);
    g_autoptr(TlSnapshot) skewed = tl_test_decode(sample.bytes->data, sample.bytes->len, 4096, options, NULL);
    assert_flows(skewed, "0@1010>1@130 0 8");
    assert_non_null(tl_test_find_warning(skewed, "before it was sent"));
    assert_string_equal(skewed->offers[0].option, "align-clocks");

    g_autoptr(TlSnapshot) aligned = tl_sample_decode(&sample);
    assert_flows(aligned, "0@1010>1@1030 0 8");
    assert_non_null(tl_test_find_warning(aligned, "that of P#1 was 900 ns behind"));
    assert_string_equal(aligned->offers[0].option, "raw-clocks");
    assert_contains(tl_snapshot_get_property(aligned, "clock"), "up to 900 ns, going by their first barrier");
}

/* Rank 0 is in a barrier from 1000 to 2000 ns, and rank 1 at the given times. */
static TlSnapshot *decode_barrier(int64_t begin_ns, int64_t end_ns)
{
    g_auto(TlSample) sample = new_archive(2);
    for (int rank = 0; rank < 2; rank++) {
        begin_rank(&sample, rank, 2);
        tl_sample_pack(&sample, rank == 0 ? 1000 : begin_ns, BARRIER_BEGIN, "lii", WORLD, rank, 2);
        tl_sample_pack(&sample, rank == 0 ? 2000 : end_ns, BARRIER_END, "lii", WORLD, rank, 2);
    }
    return tl_sample_decode(&sample);
}

TL_TEST(test_only_a_barrier_that_is_left_before_it_is_entered_proves_a_skew)
{
    g_autoptr(TlSnapshot) slow = decode_barrier(1500, 50000000);
    assert_int_equal(slow->n_offers, 0);
    g_autoptr(TlSnapshot) skewed = decode_barrier(8000, 9000);
    assert_non_null(tl_test_find_warning(skewed, "that of P#0 was 7 µs behind"));
    g_autoptr(TlSnapshot) both = decode_barrier(2010, 50000000);
    assert_non_null(tl_test_find_warning(both, "that of P#0 was 10 ns behind"));
}

TL_TEST(test_an_unrecorded_send_proves_no_skew)
{
    g_auto(TlSample) sample = new_archive(2);
    begin_rank(&sample, 0, 2);
    tl_sample_pack(&sample, 1000, SEND, "iiil", 8, 1, 0, WORLD);
    begin_rank(&sample, 1, 2);
    receive(&sample, 130, 0, 0, WORLD);
    receive(&sample, 1130, 0, 0, WORLD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_int_equal(snapshot->range.end_ns, 1130);
}

TL_TEST(test_nothing_is_proven_after_a_cancel)
{
    g_auto(TlSample) sample = new_archive(1);
    begin_rank(&sample, 0, 1);
    tl_sample_pack(&sample, 10, CANCEL, "l", 1);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_contains(snapshot->doubts[TL_DOUBT_OMISSION], "cancels requests");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_wildcards_take_the_earliest_send_and_then_the_lower_rank),
        cmocka_unit_test(test_communicators_are_known_by_members_and_order),
        cmocka_unit_test(test_requests),
        cmocka_unit_test(test_nothing_is_proven_after_a_cancel),
        cmocka_unit_test(test_sendrecv_sends_at_its_first_record),
        cmocka_unit_test(test_clocks_align_at_the_first_barrier_of_all),
        cmocka_unit_test(test_only_a_barrier_that_is_left_before_it_is_entered_proves_a_skew),
        cmocka_unit_test(test_an_unrecorded_send_proves_no_skew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
