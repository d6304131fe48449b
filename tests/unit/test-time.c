#include "tl-test.h"

TL_TEST(test_ticks_convert_exactly_beyond_64_bits)
{
    assert_int_equal(tl_time_from_ticks(2607, 25000000), 104280);
    assert_int_equal(tl_time_from_ticks(2, 3), 666666666);
    assert_int_equal(tl_time_from_ticks(7400000000000001, 2100000000), 3523809523809524);
    assert_int_equal(tl_time_from_ticks(UINT64_MAX, 1), TL_TIME_MAX);
}

TL_TEST(test_durations_are_written_one_way)
{
    static const struct {
        int64_t ns;
        const char *rounded, *exact;
    } cases[] = {
        { 0, "0 ns", "0 ns" },
        { 999, "999 ns", "999 ns" },
        { 1000, "1 µs", "1 µs" },
        { 24446200, "24.45 ms", "24.4462 ms" },
        { 999950, "1 ms", "999.95 µs" },
        { -1500, "−1.5 µs", "−1.5 µs" },
        { 43200000000001, "43200 s", "43200.000000001 s" },
        { INT64_MAX, "9223372036 s", "9223372036.854775807 s" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(tl_duration_format(cases[i].ns).text, cases[i].rounded);
        assert_string_equal(tl_duration_format_exact(cases[i].ns).text, cases[i].exact);
    }
}

TL_TEST(test_only_none_and_all_are_round_shares)
{
    assert_string_equal(tl_share_format(0, 7).text, "0%");
    assert_string_equal(tl_share_format(1, INT64_MAX).text, "<0.1%");
    assert_string_equal(tl_share_format(2, 3).text, "66.7%");
    assert_string_equal(tl_share_format(INT64_MAX - 1, INT64_MAX).text, ">99.9%");
    assert_string_equal(tl_share_format(7, 7).text, "100%");
}

TL_TEST(test_frequencies_keep_every_digit)
{
    assert_string_equal(tl_frequency_format(0).text, "0 Hz");
    assert_string_equal(tl_frequency_format(999).text, "999 Hz");
    assert_string_equal(tl_frequency_format(32768).text, "32.768 kHz");
    assert_string_equal(tl_frequency_format(1000000000).text, "1 GHz");
    assert_string_equal(tl_frequency_format(2095197010).text, "2.09519701 GHz");
    assert_string_equal(tl_frequency_format(UINT64_MAX).text, "18446744073.709551615 GHz");
}

TL_TEST(test_times_are_read_exactly)
{
    static const struct {
        const char *text;
        int64_t ns;
    } good[] = {
        { "1.5s", 1500000100 }, { " 20 ms", 20000100 },
        { "300us", 300100 },    { "300µs", 300100 },
        { "7ns", 107 },         { "0", 100 },
        { ".29ms", 290100 },    { "1.0000000019s", 1000000101 },
        { "@-5", -5 },          { "@1500000000000000001", 1500000000000000001 },
    };
    static const char *const bad[] = { "", "5", "s", "1,5s", "-1s", "1e3ms", "@", "@1.5", "99999999999999999999s" };
    int64_t time_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(tl_time_parse(good[i].text, 100, &time_ns));
        assert_int_equal(time_ns, good[i].ns);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(tl_time_parse(bad[i], 100, &time_ns));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ticks_convert_exactly_beyond_64_bits),
        cmocka_unit_test(test_durations_are_written_one_way),
        cmocka_unit_test(test_only_none_and_all_are_round_shares),
        cmocka_unit_test(test_frequencies_keep_every_digit),
        cmocka_unit_test(test_times_are_read_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
