/* Holds columns, peaks and spans against plain loops, on seeded random items. */
#include "tl-test.h"

#include "tl-spans.h"

TL_TEST(test_a_column_keeps_its_items_in_place_and_its_copies_whole)
{
    enum {
        LENGTH = 20000
    };
    g_autoptr(TlArena) arena = tl_arena_new();
    g_autofree const int64_t **places = g_new(const int64_t *, LENGTH);
    TlColumn column = { 0 };
    TlColumn early = { 0 };
    for (int64_t i = 0; i < LENGTH; i++) {
        int64_t *item = tl_column_add(&column, int64_t, arena);
        *item = i / 3 * 2;
        places[i] = item;
        if (i == 99)
            early = column;
    }
    for (size_t i = 0; i < LENGTH; i++) {
        assert_ptr_equal(tl_column_get(&column, int64_t, i), places[i]);
        assert_int_equal(*places[i], i / 3 * 2);
    }
    assert_int_equal(early.length, 100);
    assert_ptr_equal(tl_column_get(&early, int64_t, 99), places[99]);

    size_t expected = 0;
    for (int64_t key = -1; key < LENGTH; key++) {
        while (expected < LENGTH && *places[expected] <= key)
            expected++;
        assert_int_equal(tl_column_count_until(&column, sizeof(int64_t), 0, key), expected);
        assert_int_equal(tl_column_count_until(&column, sizeof(int64_t), expected * 9 / 10, key), expected);
    }
}

TL_TEST(test_peaks_agree_with_a_plain_loop)
{
    enum {
        LENGTH = 300
    };
    g_autoptr(TlArena) arena = tl_arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t keys[LENGTH];
    TlPeaks peaks = { 0 };
    for (size_t end = 1; end <= LENGTH; end++) {
        keys[end - 1] = g_rand_int_range(random, -40, 40);
        tl_peaks_append(&peaks, arena, (TlPeak){ keys[end - 1], (int64_t)end - 1 });
        int64_t wanted = g_rand_int_range(random, 20, 42);
        size_t best = end - 1;
        size_t found = end;
        for (size_t first = end; first-- > 0;) {
            best = keys[first] >= keys[best] ? first : best;
            found = keys[first] >= wanted ? first : found;
            assert_int_equal(tl_peaks_max(&peaks, first, end).payload, best);
            assert_int_equal(tl_peaks_find(&peaks, first, wanted), found);
        }
    }
}

TL_TEST(test_spans_agree_with_a_plain_loop_in_any_order)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(TlArena) arena = tl_arena_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        TlSpans spans = { 0 };
        size_t length = seed * 160;
        for (size_t i = 0; i < length; i++) {
            int64_t end_ns = seed % 2 ? (int64_t)i * 10 : g_rand_int_range(random, 0, 20000);
            int64_t ns = g_rand_int_range(random, 0, g_rand_int_range(random, 0, 200) == 0 ? 20000 : 15);
            tl_spans_append(&spans, arena, &(TlSpan){ .start_ns = end_ns - ns, .end_ns = end_ns });
        }
        for (int tries = 0; tries < 100; tries++) {
            int64_t start_ns = g_rand_int_range(random, -100, 20000);
            TlRange range = { start_ns, start_ns + g_rand_int_range(random, 0, 50) };
            size_t found = tl_spans_find(&spans, 0, range);
            for (size_t i = 0; i < length; i++) {
                if (tl_spans_get(&spans, i)->end_ns < range.start_ns ||
                    tl_spans_get(&spans, i)->start_ns > range.end_ns)
                    continue;
                assert_int_equal(found, i);
                found = tl_spans_find(&spans, i + 1, range);
            }
            assert_int_equal(found, length);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_column_keeps_its_items_in_place_and_its_copies_whole),
        cmocka_unit_test(test_peaks_agree_with_a_plain_loop),
        cmocka_unit_test(test_spans_agree_with_a_plain_loop_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
