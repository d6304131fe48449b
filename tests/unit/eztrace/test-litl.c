/* What sound LiTL files mean. */
#include "tl-litl-sample.h"

#define WRAP_NS (INT64_C(1) << 32)

static TlEntityId find_lane(const TlSnapshot *snapshot, const char *task, unsigned depth)
{
    TlEntityId lane = TL_NO_ENTITY;
    for (unsigned i = 0; i <= depth; i++)
        lane =
            tl_snapshot_next_lane(snapshot, tl_test_find(snapshot, TL_ENTITY_TASK, task), TL_ENTITY_REGION_LANE, lane);
    return lane;
}

/* One line for each event: its kind, object, value and detail, then its type and arguments. */
static void assert_events(const TlSnapshot *snapshot, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        g_string_append_printf(text, "%s [%s] %d %x | %s: ", tl_event_kind_get_key(event->kind),
                               snapshot->entities[event->object].name, (int)event->value, (unsigned)event->detail,
                               tl_snapshot_get_event_type(snapshot, event)->name);
        tl_snapshot_describe_event(snapshot, event, text);
        g_string_append_c(text, '\n');
    }
    assert_string_equal(text->str, expected);
}

TL_TEST(test_every_layout_gives_the_same_trace)
{
    for (unsigned i = 0; i < 8; i++) {
        g_auto(TlSample) sample = { .word_size = i & 1 ? 4 : 8, .header_size = i & 2 ? 144 : 138, .big_endian = i & 4 };
        tl_sample_begin(&sample, 1);
        tl_sample_begin_process(&sample, 1);
        tl_sample_begin_thread(&sample);
        tl_sample_pack(&sample, 10, READ, "iww", -1, 0xabc, 64);
        tl_sample_add(&sample, 30, END_THREAD);
        g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

        assert_int_equal(snapshot->n_warnings, 0);
        assert_task(snapshot, "P#0T#0", "10 syscall, 30 none");
        assert_events(snapshot, "syscall-enter [read] 0 0 | read begin: fd=-1, buffer=0xabc, bytes_asked=64\n"
                                "task-end [P#0T#0] 0 0 | END_THREAD: \n");
        const TlEntity *task = &snapshot->entities[tl_test_find(snapshot, TL_ENTITY_TASK, "P#0T#0")];
        assert_string_equal(task->id, "0x100");
        assert_int_equal(task->parent, tl_test_find(snapshot, TL_ENTITY_PROCESS, "P#0"));
        assert_contains(tl_snapshot_get_property(snapshot, "producer"), i & 1 ? "0.1.9, 32-bit" : "0.1.9, 64-bit");
        assert_contains(tl_snapshot_get_property(snapshot, "cpus"), "did not record");
    }
}

TL_TEST(test_closing_a_region_closes_those_inside_it)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_add(&sample, 10, JOIN);
    tl_sample_add_text(&sample, 20, RED, "read");
    tl_sample_add(&sample, 25, READ + 1); /* no call of read is open, and it does not close a user’s region */
    tl_sample_add(&sample, 30, READ);
    tl_sample_add(&sample, 40, LEAVE);
    tl_sample_add(&sample, 45, LEAVE);
    tl_sample_add_text(&sample, 50, RED, "inner");
    tl_sample_add(&sample, 60, JOIN + 1);
    tl_sample_add(&sample, 70, END_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_task(snapshot, "P#0T#0", "10 blocked, 30 syscall, 40 blocked, 60 running, 70 none");
    assert_steps(snapshot, find_lane(snapshot, "P#0T#0", 0), "10 entered pthread_join, 60 none");
    assert_steps(snapshot, find_lane(snapshot, "P#0T#0", 1), "20 entered read, 40 none, 50 entered inner, 60 none");
    assert_steps(snapshot, find_lane(snapshot, "P#0T#0", 2), "30 entered read, 40 none");
}

TL_TEST(test_openmp_and_wait_regions)
{
    g_auto(TlSample) sample = tl_sample_new(2);
    tl_sample_pack(&sample, 10, 0x010001, "l", -1);
    tl_sample_pack(&sample, 11, 0x010002, "lii", -1, 0, 2);
    tl_sample_add(&sample, 20, 0x010005);
    tl_sample_add(&sample, 30, 0x010006);
    tl_sample_add(&sample, 40, 0x010007);
    tl_sample_add(&sample, 50, END_THREAD);
    tl_sample_next_thread(&sample);
    tl_sample_pack(&sample, 12, 0x010002, "lii", -1, 1, 2);
    tl_sample_pack(&sample, 13, 0x0a2001, "l", 1);
    tl_sample_pack(&sample, 14, 0x042001, "l", 2);
    tl_sample_pack(&sample, 15, 0x042002, "l", 1);
    tl_sample_add(&sample, 16, END_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_steps(snapshot, find_lane(snapshot, "P#0T#0", 1),
                 "20 entered OpenMP critical wait, 30 entered OpenMP critical, 40 none");
    assert_steps(snapshot, find_lane(snapshot, "P#0T#1", 0), "12 entered OpenMP Parallel, 16 none");
    assert_task(snapshot, "P#0T#1", "12 running, 13 blocked, 15 running, 16 none");
}

TL_TEST(test_one_name_keeps_two_colours)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_add_text(&sample, 10, RED, "step");
    tl_sample_add_text(&sample, 20, BLUE, "step");
    tl_sample_add_text(&sample, 30, RED, "step");
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    g_autoptr(GArray) regions = tl_snapshot_list(snapshot, TL_ENTITY_REGION);
    assert_int_equal(regions->len, 2);
    for (size_t i = 0; i < 2; i++) {
        const TlEntity *region = &snapshot->entities[g_array_index(regions, TlEntityId, i)];
        assert_string_equal(region->name, "step");
        assert_true(region->flags & TL_ENTITY_HAS_COLOR);
        assert_int_equal(region->color, i == 0 ? 0xe5484d : 0x3e8ef0);
    }
}

TL_TEST(test_a_hung_thread_lasts_only_if_the_process_ended)
{
    for (int has_end = 0; has_end < 2; has_end++) {
        g_auto(TlSample) sample = tl_sample_new(4);
        tl_sample_add(&sample, 10, NEW_THREAD);
        tl_sample_add(&sample, 80, has_end ? END_THREAD : NEW_THREAD);
        tl_sample_next_thread(&sample);
        tl_sample_add(&sample, 15, NEW_THREAD);
        tl_sample_add(&sample, 20, JOIN);
        tl_sample_next_thread(&sample);
        tl_sample_add(&sample, 30, JOIN);
        tl_sample_add(&sample, 40, END_THREAD);
        tl_sample_next_thread(&sample);
        tl_sample_add(&sample, 50, NEW_THREAD);
        tl_sample_add(&sample, 90, NEW_THREAD);
        g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

        assert_task(snapshot, "P#0T#1", has_end ? "15 running, 20 blocked, 90 none" : "15 running, 20 none");
        assert_task(snapshot, "P#0T#2", "30 blocked, 40 none");
        assert_int_equal(tl_test_find_warning(snapshot, "incomplete") == NULL, has_end);
    }
}

TL_TEST(test_short_times_unfold_from_the_nearest_thread_creation)
{
    g_auto(TlSample) sample = { .word_size = 4 };
    tl_sample_begin(&sample, 1);
    tl_sample_begin_process(&sample, 4);
    tl_sample_begin_thread(&sample);
    tl_sample_add(&sample, 4000000000, NEW_THREAD);
    tl_sample_next_thread(&sample); /* no anchor yet, so it follows the thread before */
    tl_sample_add(&sample, 100, CREATE);
    tl_sample_add(&sample, 3000000000, NEW_THREAD);
    tl_sample_add(&sample, 500, CREATE);
    tl_sample_next_thread(&sample);
    tl_sample_add(&sample, 200, NEW_THREAD);
    tl_sample_add(&sample, 300, END_THREAD);
    tl_sample_next_thread(&sample);
    tl_sample_add(&sample, 50, NEW_THREAD); /* before every anchor, so it wraps from the highest */
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_task(snapshot, "P#0T#1", "4294967396 running, 8589935092 none");
    assert_task(snapshot, "P#0T#2", "4294967496 running, 4294967596 none");
    assert_int_equal(snapshot->range.start_ns, 4000000000);
    assert_int_equal(snapshot->range.end_ns, 3 * WRAP_NS + 50);
}

TL_TEST(test_sampled_cpus)
{
    g_auto(TlSample) sample = tl_sample_new(2);
    tl_sample_add_word(&sample, 10, 0x100001, 1);
    tl_sample_add(&sample, 20, READ);
    tl_sample_add_word(&sample, 60, 0x100001, 0);
    tl_sample_add(&sample, 70, END_THREAD);
    tl_sample_next_thread(&sample);
    tl_sample_add_word(&sample, 30, 0x100001, 1);
    tl_sample_add(&sample, 40, JOIN);
    tl_sample_add_word(&sample, 45, 0x100001, UINT64_MAX);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_int_equal(snapshot->n_cpus, 2);
    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_CPU, "CPU 1"),
                 "10 running P#0T#0, 20 syscall P#0T#0, 30 running P#0T#1, 40 syscall P#0T#0, 60 unknown");
    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_CPU, "CPU 0"), "10 unknown, 60 syscall P#0T#0, 70 unknown");
    assert_contains(tl_snapshot_get_property(snapshot, "cpus"), "Sampled");
    assert_non_null(tl_test_find_warning(snapshot, "impossible number"));
}

TL_TEST(test_samples_without_a_number_are_explained)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_add(&sample, 10, 0x100001);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_int_equal(snapshot->n_cpus, 0);
    assert_contains(tl_snapshot_get_property(snapshot, "cpus"), "left their numbers out");
}

TL_TEST(test_memory)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_pack(&sample, 10, 0x050001, "ww", 100, 0xa0);
    tl_sample_pack(&sample, 20, 0x050003, "www", 100, 250, 0xb0);
    tl_sample_pack(&sample, 30, 0x050010, "ww", 250, 0xb0);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_COUNTER, "Memory used"), "10 100, 20 250, 30 0");
    assert_events(snapshot, "allocate [Heap] 100 a0 | malloc or calloc: bytes=100, block=0xa0\n"
                            "allocate [Heap] 250 b0 | realloc: old_bytes=100, new_bytes=250, block=0xb0\n"
                            "free [Heap] 250 b0 | free: bytes=250, block=0xb0\n");
    assert_int_equal(snapshot->facts, TL_FACT_ALLOCATIONS);
}

TL_TEST(test_locks_and_marks)
{
    g_auto(TlSample) sample = tl_sample_new(1);
    tl_sample_pack(&sample, 1, MUTEX_LOCK, "w", 0xa0);
    tl_sample_pack(&sample, 2, MUTEX_LOCK + 1, "wi", 0xa0, 0);
    tl_sample_pack(&sample, 3, MUTEX_LOCK + 2, "w", 0xa0);
    tl_sample_pack(&sample, 4, 0x020023, "wi", 0xb0, 16);
    tl_sample_add_word(&sample, 5, 0x990001, 0x2a);
    tl_sample_add_text(&sample, 6, 0x00f001, "main+0x10");
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);

    assert_events(snapshot,
                  "wait [mutex 0xa0] 0 0 | pthread_mutex_lock begin: object=mutex 0xa0\n"
                  "take [mutex 0xa0] -1 0 | pthread_mutex_lock end: object=mutex 0xa0, result=0\n"
                  "give [mutex 0xa0] -1 0 | pthread_mutex_unlock: object=mutex 0xa0\n"
                  "wait-failed [spin lock 0xb0] 0 0 | pthread_spin_trylock: object=spin lock 0xb0, result=16\n"
                  "other [] 0 0 | Unknown code: code=0x990001, 0x2a\n"
                  "other [] 0 0 | CALLING_FUNCTION: text=main+0x10\n");
}

TL_TEST(test_a_deep_stack_costs_linear_time)
{
    enum {
        DEPTH = 200000,
    };
    g_auto(TlSample) sample = tl_sample_new(1);
    for (int i = 0; i < 2 * DEPTH; i++)
        tl_sample_add(&sample, 10, i < DEPTH ? READ : JOIN + 1);
    for (int i = 0; i < DEPTH; i++)
        tl_sample_add(&sample, 20 + (i == DEPTH - 1), READ + 1);
    tl_sample_add(&sample, 30, END_THREAD);
    g_autoptr(TlSnapshot) snapshot = tl_sample_decode(&sample);
    assert_task(snapshot, "P#0T#0", "10 syscall, 21 running, 30 none");
}

TL_TEST(test_pieces_agree)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("eztrace/colours_eztrace_log_rank_1");
    tl_test_assert_pieces_agree(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_layout_gives_the_same_trace),
        cmocka_unit_test(test_closing_a_region_closes_those_inside_it),
        cmocka_unit_test(test_openmp_and_wait_regions),
        cmocka_unit_test(test_one_name_keeps_two_colours),
        cmocka_unit_test(test_a_hung_thread_lasts_only_if_the_process_ended),
        cmocka_unit_test(test_short_times_unfold_from_the_nearest_thread_creation),
        cmocka_unit_test(test_sampled_cpus),
        cmocka_unit_test(test_samples_without_a_number_are_explained),
        cmocka_unit_test(test_memory),
        cmocka_unit_test(test_locks_and_marks),
        cmocka_unit_test(test_a_deep_stack_costs_linear_time),
        cmocka_unit_test(test_pieces_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
