/* The list of flows, against a plain array on random input. */
#include "tl-test.h"

static void assert_flows_from(const TlFlowList *list, const GArray *flows, guint length, int64_t time_ns)
{
    TlFlowReader reader;
    tl_flow_reader_init(&reader, list, time_ns);
    for (guint i = 0; i < length; i++) {
        const TlFlow *expected = &g_array_index(flows, TlFlow, i);
        if (expected->end_ns < time_ns)
            continue;
        const TlFlow *flow = tl_flow_reader_next(&reader);
        assert_non_null(flow);
        assert_true(flow->start_ns == expected->start_ns && flow->end_ns == expected->end_ns);
        assert_true(flow->from == expected->from && flow->via == expected->via && flow->kind == expected->kind);
    }
    assert_null(tl_flow_reader_next(&reader));
}

TL_TEST(test_flows_are_read_back_from_any_time_and_from_any_copy)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(TlFlow));
    TlArena *arena = tl_arena_new();
    TlFlowList list = { 0 }, early = { 0 };
    TlFlow flow = { .end_ns = -5000 };
    for (guint i = 0; i < 3000; i++) {
        bool is_in_burst = i % 1000 < 200; /* so that one instant fills whole blocks */
        flow.end_ns += is_in_burst ? 0 : g_rand_int(random) >> g_rand_int_range(random, 0, 32);
        flow.kind = g_rand_int_range(random, TL_FLOW_WAKE_UP, TL_FLOW_UNPAIRED);
        flow.start_ns = flow.end_ns - (flow.kind == TL_FLOW_WAKE_UP ? 0 : g_rand_int_range(random, 0, 1000000));
        flow.from = g_rand_int_range(random, 0, 1 << 20) >> g_rand_int_range(random, 0, 21);
        flow.via = g_rand_int_range(random, 0, 3);
        tl_flow_list_append(&list, arena, &flow);
        g_array_append_val(flows, flow);
        early = i < 1234 ? list : early;
    }
    for (guint i = 0; i < flows->len; i += 37) {
        assert_flows_from(&list, flows, flows->len, g_array_index(flows, TlFlow, i).end_ns + i % 2);
        assert_flows_from(&early, flows, 1234, g_array_index(flows, TlFlow, i).end_ns);
    }
    tl_flow_list_drop_latest(&list);
    assert_flows_from(&list, flows, flows->len - 1, TL_TIME_MIN);
    tl_arena_unref(arena);
}

TL_TEST(test_a_wake_up_and_its_item_take_under_eight_bytes_each)
{
    TlArena *arena = tl_arena_new();
    TlFlowList list = { 0 };
    for (int64_t ns = 0; ns < INT64_C(10000) * 7000000; ns += 7000000) {
        tl_flow_list_append(&list, arena, &(TlFlow){ ns, ns, 40, 300, TL_FLOW_WAKE_UP });
        tl_flow_list_append(&list, arena, &(TlFlow){ ns - 5000, ns + 30000, 40, 300, TL_FLOW_ITEM });
    }
    size_t n_bytes = list.blocks.length * 256;
    assert_in_range(n_bytes, 20000, 20000 * 8);
    tl_arena_unref(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_flows_are_read_back_from_any_time_and_from_any_copy),
        cmocka_unit_test(test_a_wake_up_and_its_item_take_under_eight_bytes_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
