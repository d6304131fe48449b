/* The calls of regions, and the intervals that rules define. */
#include "tl-demangle.h"
#include "tl-distribution.h"
#include "tl-story.h"
#include "tl-test-analysis.h"

#include <string.h>

enum {
    N_REGIONS = 3,
    N_TASKS = 2,
    MOST_DEPTH = 4,
};

static unsigned enter(TlStory *story, TlEntityId task, int64_t time_us, const char *name)
{
    TlEntityId region = tl_builder_get_region(story->builder, name);
    tl_story_log(tl_story_at(story, time_us), TL_EVENT_REGION_ENTER, region, 0);
    return tl_builder_open_region(story->builder, task, story->now_ns, region, TL_REGION_ENTERED);
}

static void leave(TlStory *story, TlEntityId task, int64_t time_us, unsigned depth)
{
    tl_story_log(tl_story_at(story, time_us), TL_EVENT_REGION_LEAVE, TL_NO_ENTITY, 0);
    tl_builder_close_region(story->builder, task, depth, story->now_ns);
}

static const TlRegionTiming *find(const TlAnalysis *analysis, const char *name)
{
    for (guint i = 0; i < analysis->regions->len; i++)
        if (g_str_equal(g_array_index(analysis->regions, TlRegionTiming, i).name, name))
            return &g_array_index(analysis->regions, TlRegionTiming, i);
    fail_msg("no region %s", name);
    return NULL;
}

static const TlVerdict *get_verdict(const TlAnalysis *analysis, guint index)
{
    return &g_array_index(analysis->verdicts, TlVerdict, index);
}

TL_TEST(test_a_call_that_the_end_cuts_off_is_at_least_so_long)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    leave(&story, task, 200, enter(&story, task, 100, "Brake"));
    enter(&story, task, 1000, "Brake");
    g_autoptr(TlAnalysis) analysis =
        tl_story_end(&story, 1700, "[region Brake]\nmax-duration = 500us\n[region B*]\nmax-duration = 700us\n");
    assert_int_equal(find(analysis, "Brake")->duration.count, 1);
    assert_int_equal(find(analysis, "Brake")->unfinished_ns, 1000 * US);
    assert_int_equal(get_verdict(analysis, 0)->outcome, TL_OUTCOME_FAIL);
    assert_int_equal(get_verdict(analysis, 0)->value, 700 * US);
    assert_true(get_verdict(analysis, 0)->is_bound);
    assert_int_equal(get_verdict(analysis, 1)->outcome, TL_OUTCOME_PASS);
}

TL_TEST(test_a_call_without_an_exit_neither_fails_nor_passes)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    leave(&story, task, 200, enter(&story, task, 100, "read"));
    tl_builder_abandon_region(story.builder, task, enter(&story, task, 1000, "read"), 3000 * US);
    g_autoptr(TlAnalysis) analysis =
        tl_story_end(&story, 9000, "[region read]\nmax-duration = 1ms\n[region read]\nmax-duration = 2ms\n");
    assert_int_equal(get_verdict(analysis, 0)->outcome, TL_OUTCOME_UNDECIDED);
    assert_int_equal(get_verdict(analysis, 1)->outcome, TL_OUTCOME_PASS);
}

TL_TEST(test_a_call_that_is_cut_or_crosses_a_loss_is_no_whole_sample)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    TlEntityId killed = tl_story_add_task(&story, "Killed", 1);
    tl_builder_cut_region(story.builder, killed, enter(&story, killed, 100, "Cut"), 400 * US);
    tl_builder_set_task_state(story.builder, killed, 400 * US, TL_STATE_NONE);
    unsigned depth = enter(&story, task, 400, "Lost");
    tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 500 * US, 900 * US }, 3);
    leave(&story, task, 5000, depth);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 9000, "[region Lost]\nmax-duration = 1ms\n");
    assert_int_equal(find(analysis, "Cut")->duration.count, 0);
    assert_int_equal(find(analysis, "Cut")->duration.open.ns, 300 * US);
    assert_int_equal(find(analysis, "Lost")->n_left_out, 1);
    assert_int_equal(find(analysis, "Lost")->duration.open.ns, 100 * US);
    assert_int_equal(get_verdict(analysis, 0)->outcome, TL_OUTCOME_UNDECIDED);
}

TL_TEST(test_a_span_that_is_still_open_can_fail)
{
    TlStory story = tl_story_begin();
    TlEntityId region = tl_builder_get_region(story.builder, "Erase");
    tl_builder_add_span(story.builder, region, &(TlSpan){ 0, 100 * US });
    tl_builder_set_open_span(story.builder, region, 1000 * US);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 9000, "[region Erase]\nmax-duration = 1ms\n");
    assert_int_equal(get_verdict(analysis, 0)->outcome, TL_OUTCOME_FAIL);
    assert_int_equal(get_verdict(analysis, 0)->value, 8000 * US);
}

TL_TEST(test_mangled_names_become_readable_and_rules_take_both)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    leave(&story, task, 200, enter(&story, task, 100, "_ZN5Motor4stepEi"));
    leave(&story, task, 400, enter(&story, task, 300, "_Zebra"));
    g_autoptr(TlAnalysis) analysis = tl_story_end(
        &story, 900, "[region Motor::step(int)]\nmax-duration = 1ms\n[region _ZN5Motor4stepEi]\nmax-duration = 1us\n");
    assert_int_equal(find(analysis, "_Zebra")->duration.count, 1);
    assert_int_equal(get_verdict(analysis, 0)->outcome, TL_OUTCOME_PASS);
    assert_int_equal(get_verdict(analysis, 1)->outcome, TL_OUTCOME_FAIL);

    /* Each argument is a template of the one before, twice over. */
    g_autoptr(GString) name = g_string_new("_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit != '\0'; digit++)
        g_string_append_printf(name, "S_IS%c_S%c_E", *digit, *digit);
    g_autofree char *readable = tl_demangle(name->str, TL_MAX_NAME_SIZE);
    assert_int_equal(strlen(readable), TL_MAX_NAME_SIZE);
}

/* Random calls, against a plain stack */

typedef struct {
    int region;
    int64_t start_us, nested_us;
} Frame;

typedef struct {
    Frame frames[N_TASKS][MOST_DEPTH];
    unsigned depths[N_TASKS];
    GArray *durations_ns[N_REGIONS];
    int64_t self_ns[N_REGIONS], task_ns[N_REGIONS][N_TASKS];
} Truth;

static const char *const names[N_REGIONS] = { "Read", "Filter", "Write" };

static void pop(Truth *truth, TlStory *story, int task, TlEntityId id, int64_t now_us)
{
    unsigned depth = --truth->depths[task];
    const Frame *frame = &truth->frames[task][depth];
    int64_t ns = (now_us - frame->start_us) * US;
    leave(story, id, now_us, depth);
    g_array_append_val(truth->durations_ns[frame->region], ns);
    truth->self_ns[frame->region] += ns - frame->nested_us * US;
    truth->task_ns[frame->region][task] += ns;
    if (depth > 0)
        truth->frames[task][depth - 1].nested_us += ns / US;
}

static int compare_rising(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void assert_true_to(const TlAnalysis *analysis, const Truth *truth)
{
    uint64_t n_misses = 0;
    for (int i = 0; i < N_REGIONS; i++) {
        const TlRegionTiming *region = find(analysis, names[i]);
        GArray *all = truth->durations_ns[i];
        g_array_sort(all, compare_rising);
        assert_int_equal(region->duration.count, all->len);
        assert_int_equal(region->duration.min.ns, g_array_index(all, int64_t, 0));
        assert_int_equal(region->duration.max.ns, g_array_index(all, int64_t, all->len - 1));
        assert_int_equal(region->duration.p99_ns, g_array_index(all, int64_t, all->len - 1 - all->len / 100));
        assert_int_equal(region->total_self_ns, truth->self_ns[i]);
        for (int task = 0; task < N_TASKS; task++)
            assert_int_equal(g_array_index(region->shares, TlRegionShare, task).total_ns, truth->task_ns[i][task]);
        for (guint j = 0; j < all->len; j++)
            n_misses += g_array_index(all, int64_t, j) > 3000 * US;
        g_autofree TlDistribution *chart =
            tl_distribution_new_for_region(analysis->snapshot, region, TL_METRIC_CALL_DURATION, NULL);
        uint64_t n_drawn = 0;
        for (size_t bin = 0; bin < TL_DISTRIBUTION_N_BINS; bin++)
            n_drawn += chart->bins[bin].count;
        assert_int_equal(n_drawn, all->len);
    }
    assert_int_equal(get_verdict(analysis, 0)->n_misses, n_misses);
}

static TlAnalysis *update(TlAnalyser *analyser, const TlStory *story)
{
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(story->builder);
    return tl_analyser_update(analyser, snapshot, NULL);
}

/* With an odd seed the calls get shorter and shorter, so the percentile is among values that were not kept at first. */
static void tell_random_calls(Truth *truth, TlStory *story, TlAnalyser *analyser, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const TlEntityId ids[N_TASKS] = { tl_story_add_task(story, "One", 1), tl_story_add_task(story, "Two", 2) };
    int64_t now_us = 0;
    for (int i = 0; i < 50000; i++) {
        int task = g_rand_int_range(random, 0, N_TASKS);
        unsigned *depth = &truth->depths[task];
        now_us += g_rand_int_range(random, 0, seed % 2 == 1 ? 2 + 100000 / (1 + i) : 300);
        if (*depth == MOST_DEPTH || (*depth > 0 && g_rand_boolean(random))) {
            pop(truth, story, task, ids[task], now_us);
        } else {
            truth->frames[task][*depth] = (Frame){ g_rand_int_range(random, 0, N_REGIONS), now_us };
            enter(story, ids[task], now_us, names[truth->frames[task][(*depth)++].region]);
        }
        if (g_rand_int_range(random, 0, 1000) == 0)
            tl_analysis_unref(update(analyser, story));
    }
    for (int task = 0; task < N_TASKS; task++)
        while (truth->depths[task] > 0)
            pop(truth, story, task, ids[task], now_us);
}

TL_TEST(test_random_calls_in_pieces_and_at_once)
{
    static const char text[] = "[region *e*]\nmax-duration = 3ms\n[interval Turn]\nfrom = Read\nto = Write\n";
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
        TlStory story = tl_story_begin();
        Truth truth = { 0 };
        for (int i = 0; i < N_REGIONS; i++)
            truth.durations_ns[i] = g_array_new(FALSE, FALSE, sizeof(int64_t));
        tell_random_calls(&truth, &story, analyser, seed);
        tl_builder_finish(story.builder);
        g_autoptr(TlAnalysis) resumed = update(analyser, &story);
        g_autoptr(TlAnalysis) whole = tl_analysis_new(resumed->snapshot, rules, NULL);
        tl_builder_free(story.builder);
        assert_true_to(whole, &truth);
        assert_true(find(whole, "Turn")->duration.count > 1000);
        g_autofree char *actual = tl_test_dump_analysis(resumed);
        g_autofree char *expected = tl_test_dump_analysis(whole);
        assert_null(tl_test_dup_difference(actual, expected));
        for (int i = 0; i < N_REGIONS; i++)
            g_array_unref(truth.durations_ns[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_call_that_the_end_cuts_off_is_at_least_so_long),
        cmocka_unit_test(test_a_call_without_an_exit_neither_fails_nor_passes),
        cmocka_unit_test(test_a_call_that_is_cut_or_crosses_a_loss_is_no_whole_sample),
        cmocka_unit_test(test_a_span_that_is_still_open_can_fail),
        cmocka_unit_test(test_mangled_names_become_readable_and_rules_take_both),
        cmocka_unit_test(test_random_calls_in_pieces_and_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
