/* Holds a series against a plain list of its intervals, on seeded random steps. */
#include "tl-test.h"

#include "tl-series.h"

typedef struct {
    TlInterval interval;
    bool distinct;
} Plain;

typedef struct {
    TlArena *arena;
    GRand *random;
    TlSeries series;
    GArray *plain;
    int64_t now_ns;
} Subject;

static Plain *plain_at(const GArray *plain, size_t index)
{
    return &g_array_index(plain, Plain, index);
}

static void plain_step(GArray *plain, int64_t time_ns, unsigned state, int64_t value, bool distinct)
{
    Plain *last = plain_at(plain, plain->len - 1);
    if (!distinct && last->interval.state == state && last->interval.value == value)
        return;
    if (last->interval.start_ns == time_ns && !last->distinct) {
        g_array_set_size(plain, plain->len - 1);
        last--;
    }
    bool joins = !distinct && last->interval.state == state && last->interval.value == value;
    last->interval.end_ns = joins ? TL_TIME_MAX : time_ns;
    if (!joins)
        g_array_append_vals(plain, &(Plain){ { time_ns, TL_TIME_MAX, value, state }, distinct }, 1);
}

static void subject_init(Subject *self, TlSeriesKind kind, uint32_t seed)
{
    *self = (Subject){ tl_arena_new(), g_rand_new_with_seed(seed), .now_ns = seed % 2 ? -5000 : (int64_t)1 << 60 };
    unsigned initial = kind == TL_SERIES_NUMBERS ? TL_STATE_NONE : seed % 3;
    tl_series_init(&self->series, kind, initial);
    self->plain = g_array_new(FALSE, FALSE, sizeof(Plain));
    g_array_append_vals(self->plain, &(Plain){ .interval = { TL_TIME_MIN, TL_TIME_MAX, 0, initial } }, 1);
}

static void subject_clear(Subject *self)
{
    tl_arena_unref(self->arena);
    g_rand_free(self->random);
    g_array_unref(self->plain);
}

static void add_random_steps(Subject *self, size_t count)
{
    TlSeriesKind kind = self->series.kind;
    for (size_t i = 0; i < count; i++) {
        int dice = g_rand_int_range(self->random, 0, 1000);
        int64_t gap_ns = dice < 200 ? 0 : g_rand_int_range(self->random, 1, 100);
        if (dice > 950) /* one extension word, or two */
            gap_ns <<= dice == 999 && self->now_ns < TL_TIME_MAX / 2 ? 52 : 28;
        self->now_ns += gap_ns;

        unsigned state = g_rand_int_range(self->random, 0, i % 200 < 100 ? 3 : TL_N_STATES);
        int64_t value = kind == TL_SERIES_STATES ? 0 : g_rand_int_range(self->random, 0, 4);
        if (kind == TL_SERIES_NUMBERS)
            value = (int64_t)g_rand_int_range(self->random, -50000, 50000) * INT32_MAX;
        bool distinct = kind != TL_SERIES_STATES && g_rand_boolean(self->random);
        (distinct ? tl_series_push : tl_series_set)(&self->series, self->arena, self->now_ns, state, value);
        plain_step(self->plain, self->now_ns, state, value, distinct);
    }
}

static void assert_same_interval(TlInterval actual, TlInterval expected)
{
    assert_int_equal(actual.start_ns, expected.start_ns);
    assert_int_equal(actual.end_ns, expected.end_ns);
    assert_int_equal(actual.state, expected.state);
    assert_int_equal(actual.value, expected.value);
}

static void assert_same_intervals(const TlSeries *series, const GArray *plain)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, series, TL_TIME_MIN);
    for (size_t i = 0; i < plain->len; i++) {
        assert_same_interval(cursor.interval, plain_at(plain, i)->interval);
        assert_int_equal(cursor.index, i);
        assert_int_equal(tl_series_cursor_next(&cursor), i + 1 < plain->len);
    }
}

static int64_t random_time(Subject *self)
{
    size_t index = g_rand_int_range(self->random, 0, (int)self->plain->len);
    return (index == 0 ? self->now_ns : plain_at(self->plain, index)->interval.start_ns) +
           g_rand_int_range(self->random, -2, 3);
}

static TlSeriesSummary summarize_plainly(const Subject *self, TlRange range)
{
    TlSeriesSummary summary = { .longest_ns = -1, .min = INT64_MAX, .max = INT64_MIN };
    for (size_t i = 0; i < self->plain->len; i++) {
        TlInterval interval = plain_at(self->plain, i)->interval;
        if (interval.end_ns <= range.start_ns || interval.start_ns >= range.end_ns)
            continue;
        int64_t ns = MIN(interval.end_ns, range.end_ns) - MAX(interval.start_ns, range.start_ns);
        summary.times.ns[interval.state] += ns;
        summary.n_intervals++;
        if (self->series.kind == TL_SERIES_LABELS && interval.value != 0 && interval.state < TL_STATE_IDLE &&
            ns > summary.longest_ns) {
            summary.longest_ns = ns;
            summary.longest_label = interval.value;
        }
        if (self->series.kind == TL_SERIES_NUMBERS && interval.state != TL_STATE_NONE) {
            summary.min = MIN(summary.min, interval.value);
            summary.max = MAX(summary.max, interval.value);
        }
    }
    return summary;
}

/* One cursor walks over neighbouring ranges, as it does over the pixel columns of a lane. */
static void assert_same_summaries(Subject *self)
{
    int64_t start_ns = random_time(self);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->series, start_ns);
    for (int tries = 0; tries < 6; tries++) {
        TlRange range = { start_ns, random_time(self) };
        if (range.end_ns <= range.start_ns)
            continue;
        TlSeriesSummary actual;
        TlSeriesSummary expected = summarize_plainly(self, range);
        tl_series_cursor_advance(&cursor, range.start_ns);
        assert_true(cursor.interval.start_ns <= range.start_ns && range.start_ns < cursor.interval.end_ns);
        assert_same_interval(tl_series_at(&self->series, range.start_ns), cursor.interval);
        tl_series_cursor_summarize(&cursor, range, &actual);
        assert_memory_equal(&actual, &expected, sizeof actual);
        start_ns = range.end_ns;
    }
}

TL_TEST(test_agrees_with_a_plain_list)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        Subject subject;
        subject_init(&subject, seed % 5 % 3, seed);
        for (size_t count = 0; count < 4000; count = count * 3 + 1) {
            add_random_steps(&subject, count);
            assert_same_intervals(&subject.series, subject.plain);
            for (int i = 0; i < 20; i++)
                assert_same_summaries(&subject);
        }
        subject_clear(&subject);
    }
}

TL_TEST(test_hints_change_no_summary)
{
    enum {
        N_TIMES = 32
    };
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlArena) arena = tl_arena_new();
        TlSeries series;
        tl_series_init(&series, seed % 3, TL_STATE_NONE);
        int64_t end_ns = 0;
        for (int i = 0; i < 200000; i++) {
            end_ns += g_rand_int_range(random, 0, i % 50000 == 7 ? 1 << 29 : 2000);
            tl_series_set(&series, arena, end_ns, g_rand_int_range(random, 1, 5),
                          seed % 3 ? g_rand_int_range(random, 0, 9) : 0);
        }
        int64_t step_ns = end_ns / (N_TIMES << seed) + 1;
        TlSeriesCursor plain;
        tl_series_cursor_init(&plain, &series, 0);
        TlSeriesCursor hinted = plain;
        for (int64_t start_ns = 0, first_ns = 0; first_ns < end_ns; first_ns += N_TIMES * step_ns) {
            int64_t times_ns[N_TIMES];
            size_t hints[N_TIMES];
            for (int i = 0; i < N_TIMES; i++)
                times_ns[i] = first_ns + (i + 1) * step_ns;
            tl_series_cursor_foresee(&hinted, times_ns, N_TIMES, step_ns / 8, hints);
            for (int i = 0; i < N_TIMES; start_ns = times_ns[i++] + 1) {
                TlSeriesSummary summaries[2];
                assert_in_range(first_ns + (i + 1) * step_ns - times_ns[i], 0, step_ns / 8);
                tl_series_cursor_take_hint(&hinted, hints[i]);
                tl_series_cursor_summarize(&hinted, (TlRange){ start_ns, times_ns[i] + 1 }, &summaries[0]);
                tl_series_cursor_summarize(&plain, (TlRange){ start_ns, times_ns[i] + 1 }, &summaries[1]);
                assert_memory_equal(&summaries[0], &summaries[1], sizeof *summaries);
            }
        }
    }
}

TL_TEST(test_a_copy_does_not_see_later_steps)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        Subject subject;
        subject_init(&subject, seed % 3, seed);
        add_random_steps(&subject, seed * 17);
        TlSeries copy = subject.series;
        g_autoptr(GArray) plain = g_array_copy(subject.plain);
        add_random_steps(&subject, 2000);
        assert_same_intervals(&copy, plain);
        subject_clear(&subject);
    }
}

TL_TEST(test_an_interval_across_all_of_time_is_exact)
{
    g_autoptr(TlArena) arena = tl_arena_new();
    TlSeries series;
    tl_series_init(&series, TL_SERIES_STATES, TL_STATE_NONE);
    tl_series_set(&series, arena, INT64_MIN, TL_STATE_RUNNING, 0);
    tl_series_set(&series, arena, TL_TIME_MAX - 3, TL_STATE_READY, 0);
    tl_series_set(&series, arena, INT64_MAX, TL_STATE_BLOCKED, 0);

    TlStateTimes times = tl_series_sum(&series, (TlRange){ TL_TIME_MIN, TL_TIME_MAX });
    assert_int_equal(times.ns[TL_STATE_RUNNING], 2 * TL_TIME_MAX - 4);
    assert_int_equal(times.ns[TL_STATE_READY], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_agrees_with_a_plain_list),
        cmocka_unit_test(test_hints_change_no_summary),
        cmocka_unit_test(test_a_copy_does_not_see_later_steps),
        cmocka_unit_test(test_an_interval_across_all_of_time_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
