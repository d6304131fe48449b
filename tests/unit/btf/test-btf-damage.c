/* Cut, mutated and outsized input. */
#include "tl-btf-test.h"

enum {
    MANY = 50000, /* enough that a walk of a list for each line would take minutes */
};

static const char *const fixtures[] = { "btf/plain.btf", "btf/example-1ms.btf", "btf/example-1ms.bin" };

/* Returns the number of events, which is 0 after a refusal. */
static uint64_t decode_or_refuse(const uint8_t *data, size_t size, size_t piece_size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlSnapshot) trace = tl_test_decode(data, size, piece_size, NULL, &error);
    if (trace == NULL) {
        assert_int_equal(error->domain, TL_DECODE_ERROR);
        assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_autofree char *dump = tl_test_dump(trace);
    assert_true(g_utf8_validate(dump, -1, NULL));
    return trace->events.length;
}

TL_TEST(test_pieces_agree)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixtures); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(fixtures[i]);
        tl_test_assert_pieces_agree(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    }
}

TL_TEST(test_cut_file_keeps_its_whole_lines)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("btf/plain.btf");
    const uint8_t *data = g_bytes_get_data(bytes, NULL);
    const int n_header_lines = 4;
    int n_lines = 0;
    for (size_t size = 1; size <= g_bytes_get_size(bytes); size++) {
        n_lines += data[size - 1] == '\n';
        int n_whole = MAX(n_lines - n_header_lines, 0);
        assert_in_range(decode_or_refuse(data, size, size), n_whole, n_whole + 1);
    }
}

TL_TEST(test_mutations)
{
    static const char likely[] = ",;\t\"#\n\r -.0129TIR[/]\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(fixtures[round % G_N_ELEMENTS(fixtures)]);
        int size = (int)g_bytes_get_size(bytes);
        g_autofree uint8_t *data = g_memdup2(g_bytes_get_data(bytes, NULL), size);
        for (int n = g_rand_int_range(random, 1, 60); n > 0; n--)
            data[g_rand_int_range(random, 0, size)] =
                n % 3 ? (uint8_t)likely[g_rand_int_range(random, 0, sizeof likely)] : (uint8_t)g_rand_int(random);
        assert_int_equal(decode_or_refuse(data, size, g_rand_int_range(random, 1, 100)),
                         decode_or_refuse(data, size, size));
    }
}

TL_TEST(test_any_events_leave_a_core_to_one_task)
{
    static const char *const verbs[] = { "activate", "start",   "preempt", "resume",
                                         "wait",     "release", "poll",    "terminate" };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++) {
        int process = g_rand_int_range(random, 0, 5);
        g_string_append_printf(text, "%d,C,0,%s,P%d,%d,%s\n", i, process < 3 ? "T" : "I", process,
                               g_rand_int_range(random, 0, 4), verbs[g_rand_int_range(random, 0, G_N_ELEMENTS(verbs))]);
    }
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text->str);
    g_autoptr(TlStats) stats = tl_stats_new(trace, trace->range);
    int64_t busy_ns = 0;
    for (size_t i = 0; i < stats->tasks->len; i++)
        busy_ns += tl_state_times_get_busy(&g_array_index(stats->tasks, TlStateStats, i).times);
    assert_true(busy_ns > 0);
    assert_int_equal(busy_ns, g_array_index(stats->cpus, TlStateStats, 0).times.ns[TL_STATE_RUNNING]);
}

TL_TEST(test_long_queues_of_activations)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < MANY; i++)
        g_string_append_printf(text, "0,S,0,T,A,%d,activate\n0,S,0,T,B,0,activate\n", i);
    for (int i = MANY - 1; i >= 0; i--)
        g_string_append_printf(text, "1,C,0,T,A,%d,terminate\n1,C,0,T,B,0,start\n1,C,0,T,B,0,terminate\n", i);
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text->str);
    assert_int_equal(tl_spans_get_length(&trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "A")].spans), MANY);
    assert_int_equal(tl_spans_get_length(&trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "B")].spans), MANY);
}

TL_TEST(test_many_open_calls_over_many_switches)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(text, "0,A,0,R,f%d,0,start\n", i);
    for (int i = 0; i < MANY; i++)
        g_string_append_printf(text, "%d,C,0,T,A,0,%s\n", i, i % 2 ? "preempt" : "resume");
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text->str);
    assert_calls(trace, "f0", 1, MANY / 2);
    assert_warned(trace, "nested more than 1,024", 5000 - TL_MAX_REGION_DEPTH, 0);
    assert_non_null(tl_test_find_warning(trace, "innermost are cut short"));
}

TL_TEST(test_limits_of_cores_and_interrupts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 300; i++)
        g_string_append_printf(text, "%d,C,0,I,X%d,0,start\n", i, i);
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text->str);
    assert_warned(trace, "More than 256 interrupts", 44, 257);
    assert_isr(trace, "X0", "0 irq, 1 interrupted, 256 ready");

    for (int i = 0; i < TL_MAX_CPUS; i++)
        g_string_append_printf(text, "0,C%d,0,T,A,0,resume\n", i);
    assert_refused(text->str, "more than 4,096 CPUs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pieces_agree),
        cmocka_unit_test(test_cut_file_keeps_its_whole_lines),
        cmocka_unit_test(test_mutations),
        cmocka_unit_test(test_any_events_leave_a_core_to_one_task),
        cmocka_unit_test(test_long_queues_of_activations),
        cmocka_unit_test(test_many_open_calls_over_many_switches),
        cmocka_unit_test(test_limits_of_cores_and_interrupts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
