#include "tl-test.h"

#include "tl-heap.h"

enum {
    N_IDS = 300,
    N_STEPS = 20000,
};

#define ABSENT INT64_MAX

static size_t find_earliest(const int64_t *times_ns)
{
    size_t earliest = 0;
    for (size_t id = 0; id < N_IDS; id++)
        earliest = times_ns[id] < times_ns[earliest] ? id : earliest;
    return earliest;
}

TL_TEST(test_the_first_item_is_that_of_a_plain_search)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(TlHeap) heap = { 0 };
    int64_t times_ns[N_IDS];
    for (size_t id = 0; id < N_IDS; id++)
        times_ns[id] = ABSENT;

    for (size_t step = 0; step < N_STEPS || heap.length > 0; step++) {
        size_t id = g_rand_int_range(random, 0, N_IDS);
        size_t first = find_earliest(times_ns);
        int64_t time_ns = g_rand_int_range(random, -25, 25); /* few values, so that many are equal */
        if (heap.length > 0) {
            assert_int_equal(heap.items[0].id, first);
            assert_int_equal(heap.items[0].time_ns, times_ns[first]);
        }
        if (step < N_STEPS && times_ns[id] == ABSENT) {
            times_ns[id] = time_ns;
            tl_heap_add(&heap, (TlHeapItem){ time_ns, id });
        } else if (g_rand_boolean(random)) {
            times_ns[first] = time_ns;
            tl_heap_replace_first(&heap, (TlHeapItem){ time_ns, first });
        } else {
            times_ns[first] = ABSENT;
            tl_heap_remove_first(&heap);
        }
    }
    assert_int_equal(times_ns[find_earliest(times_ns)], ABSENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_first_item_is_that_of_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
