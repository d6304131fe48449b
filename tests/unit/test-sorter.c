/* Holds the sorter against a plain stable sort, on seeded random records of many sizes. */
#include "tl-test.h"

#include <string.h>

typedef struct {
    int64_t time_ns;
    uint32_t serial, source;
    char filling[40]; /* only the first `serial % 40` bytes are sent */
} Record;

static void collect(int64_t time_ns G_GNUC_UNUSED, const void *data, void *out)
{
    Record record = { 0 };
    memcpy(&record, data, offsetof(Record, filling) + ((const Record *)data)->serial % 40);
    g_array_append_val(out, record);
}

static int compare_times(const void *a, const void *b)
{
    int64_t difference = ((const Record *)a)->time_ns - ((const Record *)b)->time_ns;
    return (difference > 0) - (difference < 0);
}

static void add_record(GArray *records, int64_t time_ns, uint32_t source)
{
    Record record = { .time_ns = time_ns, .serial = records->len, .source = source };
    memset(record.filling, (int)record.serial, record.serial % 40);
    g_array_append_val(records, record);
}

/* Returns whether the output was the stable order; the sorter must have said so too. */
static bool sort(GArray *records, TlSorterBounds bounds, unsigned n_sources, size_t *most_held)
{
    g_autoptr(GArray) out = g_array_new(FALSE, FALSE, sizeof(Record));
    g_autoptr(TlSorter) sorter = tl_sorter_new(&bounds, n_sources, collect, out);
    *most_held = 0;
    for (size_t i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        tl_sorter_push(sorter, record->source, record->time_ns, record, offsetof(Record, filling) + i % 40);
        *most_held = MAX(*most_held, i + 1 - out->len);
    }
    tl_sorter_flush(sorter);

    g_autoptr(GArray) expected = g_array_copy(records);
    g_array_sort(expected, compare_times); /* GLib's sort is stable */
    assert_int_equal(out->len, expected->len);
    bool is_sorted = memcmp(out->data, expected->data, out->len * sizeof(Record)) == 0;
    assert_int_equal(is_sorted, bounds.lateness_ns == 0);
    return is_sorted;
}

TL_TEST(test_sorts_disorder_within_its_bounds_and_reports_any_beyond)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
        int jitter_ns = 10 << (seed % 10);
        for (int64_t i = 0; i < 6000; i++)
            add_record(records, i / 2 - 1000 - g_rand_int_range(random, 0, jitter_ns), 0);

        size_t most_held;
        assert_true(sort(records, (TlSorterBounds){ INT64_MAX, SIZE_MAX, 0 }, 0, &most_held));
        assert_true(sort(records, (TlSorterBounds){ jitter_ns, SIZE_MAX, 0 }, 0, &most_held));
        assert_false(sort(records, (TlSorterBounds){ jitter_ns / 4, SIZE_MAX, 0 }, 0, &most_held));
        assert_false(sort(records, (TlSorterBounds){ INT64_MAX, 3, 0 }, 0, &most_held));
        assert_int_equal(most_held, 3);
    }
}

TL_TEST(test_merges_sources_as_soon_as_all_have_moved_on)
{
    for (unsigned n_sources = 1; n_sources <= 4; n_sources++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(n_sources);
        g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
        for (int64_t round = 0; round < 100; round++)
            for (unsigned source = 0; source < n_sources; source++)
                for (int64_t ns = 0; ns < 50; ns += g_rand_int_range(random, 0, 5))
                    add_record(records, round * 50 + ns, source);

        size_t most_held;
        assert_true(sort(records, (TlSorterBounds){ INT64_MAX, SIZE_MAX, 0 }, n_sources, &most_held));
        assert_in_range(most_held, 0, 50 * (n_sources - 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sorts_disorder_within_its_bounds_and_reports_any_beyond),
        cmocka_unit_test(test_merges_sources_as_soon_as_all_have_moved_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
