/* Where jobs begin and end, and what is measured of them and of interrupts. */
#include "tl-story.h"

#include "tl-distribution.h"
#include "tl-why.h"

#include <string.h>

static const TlSpread *get_spread(const TlAnalysis *analysis, TlEntityId id, TlMetric metric)
{
    return &tl_timing_find(analysis->timings, id)->spreads[metric];
}

static void set_state(TlStory *story, TlEntityId task, int64_t time_us, TlState state)
{
    tl_builder_set_task_state(story->builder, task, time_us * US, state);
}

TL_TEST(test_start_up_is_no_job_and_the_last_may_be_unfinished)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_builder_add_entity(story.builder, TL_ENTITY_TASK, "task");
    set_state(&story, task, 1, TL_STATE_SUSPENDED);
    tl_story_work(&story, task, 2, 50);
    tl_story_work(&story, task, 100, 7);
    tl_story_wake(tl_story_at(&story, 200), task);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 230, NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, task);
    assert_int_equal(timing->n_instances, 1);
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].max.ns, 7 * US);
    assert_int_equal(timing->spreads[TL_METRIC_PERIOD].max.ns, 100 * US);
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].open.ns, 30 * US);
    TlJob job;
    assert_false(tl_job_find(analysis->snapshot, task, 20 * US, &job, NULL));
    assert_false(tl_job_find(analysis->snapshot, task, 150 * US, &job, NULL));
    assert_true(tl_job_find(analysis->snapshot, task, 210 * US, &job, NULL) && job.outcome == TL_JOB_UNFINISHED);
}

TL_TEST(test_a_signal_ends_a_job_and_a_lock_does_not)
{
    for (int is_lock = 0; is_lock < 2; is_lock++) {
        TlStory story = tl_story_begin();
        TlEntityId task = tl_story_add_task(&story, "task", 2);
        TlEntityId other = tl_story_add_task(&story, "other", 1);
        TlEntityId semaphore = tl_builder_add_entity(story.builder, TL_ENTITY_SEMAPHORE, "semaphore");
        tl_story_run(tl_story_at(&story, 5), other);
        if (is_lock)
            tl_story_log(&story, TL_EVENT_TAKE, semaphore, 0);
        tl_story_wake(tl_story_at(&story, 10), task);
        tl_story_run(&story, task);
        tl_story_wait(tl_story_at(&story, 20), semaphore);
        tl_story_run(&story, other);
        tl_story_log(tl_story_at(&story, 50), TL_EVENT_GIVE, semaphore, 1);
        tl_story_work(&story, task, 51, 4);
        g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 60, NULL);
        assert_int_equal(get_spread(analysis, task, TL_METRIC_RESPONSE)->count, is_lock ? 1 : 2);
        assert_int_equal(get_spread(analysis, task, TL_METRIC_RESPONSE)->max.ns, (is_lock ? 45 : 10) * US);
    }
}

TL_TEST(test_a_job_that_crosses_a_loss_is_left_out_and_counted_once)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "task", 1);
    tl_story_work(&story, task, 10, 1);
    tl_story_wake(tl_story_at(&story, 20), task);
    set_state(&story, task, 22, TL_STATE_UNKNOWN);
    tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 22 * US, 60 * US }, 9);
    tl_story_run(tl_story_at(&story, 60), task);
    tl_story_wait(tl_story_at(&story, 61), TL_NO_ENTITY);
    tl_story_work(&story, task, 70, 2);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 80, NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, task);
    assert_int_equal(timing->n_instances, 2);
    assert_int_equal(timing->n_left_out, 1);
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].max.ns, 2 * US);
    assert_int_equal(timing->spreads[TL_METRIC_PERIOD].count, 1);
}

TL_TEST(test_without_its_wake_up_a_job_has_no_response_time)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "task", 1);
    tl_story_run(tl_story_at(&story, 10), task);
    tl_story_wait(tl_story_at(&story, 13), TL_NO_ENTITY);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 20, NULL);
    assert_int_equal(get_spread(analysis, task, TL_METRIC_EXECUTION)->max.ns, 3 * US);
    assert_string_equal(
        tl_timing_explain_gap(analysis->snapshot, tl_timing_find(analysis->timings, task), TL_METRIC_RESPONSE),
        "not recorded");
}

TL_TEST(test_the_percentile_the_worst_and_the_histogram_are_exact)
{
    enum {
        N_JOBS = 10007 /* a prime, so that the lengths below are each of 1 to that many */
    };
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "task", 1);
    for (int64_t i = 0; i < N_JOBS; i++)
        tl_story_work(&story, task, (i + 1) * 20000, i * 7919 % N_JOBS + 1);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, (N_JOBS + 1) * INT64_C(20000), NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, task);
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].p99_ns, 9907 * US);
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].mean_ns, 5004 * US);
    assert_int_equal(timing->period_ns, 20000 * US);
    assert_int_equal(timing->worst->len, TL_TIMING_MOST_WORST);
    assert_int_equal(g_array_index(timing->worst, TlSample, 99).ns, (N_JOBS - 99) * US);

    g_autofree TlDistribution *distribution = tl_distribution_new(analysis->snapshot, timing, TL_METRIC_RESPONSE, NULL);
    uint64_t count = 0;
    for (size_t i = 0; i < TL_DISTRIBUTION_N_BINS; i++) {
        assert_in_range(distribution->bins[i].count, 250, 251);
        count += distribution->bins[i].count;
    }
    assert_int_equal(count, N_JOBS);
}

TL_TEST(test_an_interrupt_has_durations_spacing_and_a_delay_to_its_task)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "task", 1);
    TlEntityId interrupt = tl_builder_add_entity(story.builder, TL_ENTITY_INTERRUPT, "adc");
    tl_story_enter(tl_story_at(&story, 10), interrupt);
    tl_story_wake(tl_story_at(&story, 11), task);
    tl_builder_set_interrupt_state(story.builder, interrupt, story.cpu, 12 * US, TL_STATE_INTERRUPTED);
    tl_builder_set_interrupt_state(story.builder, interrupt, story.cpu, 15 * US, TL_STATE_IRQ);
    tl_story_leave(tl_story_at(&story, 18));
    tl_story_enter(&story, interrupt); /* at once */
    tl_story_leave(tl_story_at(&story, 20));
    tl_story_run(tl_story_at(&story, 23), task);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 30, NULL);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_DURATION)->max.ns, 8 * US);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_DURATION)->min.ns, 2 * US);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_OWN_DURATION)->max.ns, 5 * US);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_SPACING)->max.ns, 8 * US);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_WAKE_DELAY)->max.ns, 13 * US);
}

TL_TEST(test_runs_too_short_for_the_clock_are_counted)
{
    TlStory story = tl_story_begin();
    TlEntityId interrupt = tl_builder_add_entity(story.builder, TL_ENTITY_INTERRUPT, "tick");
    for (int64_t i = 1; i <= 10; i++) {
        tl_story_enter(tl_story_at(&story, i * 100), interrupt);
        tl_story_leave(tl_story_at(&story, i * 100 + (i == 5 ? 10 : 0)));
    }
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 2000, NULL);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_DURATION)->mean_ns, US);
    assert_int_equal(get_spread(analysis, interrupt, TL_METRIC_SPACING)->max.ns, 100 * US);
}

TL_TEST(test_a_declared_job_stands_behind_its_earlier_one_and_waits_for_its_own_core)
{
    const char text[] = "#version 2.2.0\n#timeScale us\n"
                        "0,S,0,T,A,0,activate\n0,Core_1,0,T,A,0,start\n0,Core_0,0,T,Far,0,start\n"
                        "4,S,1,T,A,1,activate\n10,Core_1,0,T,A,0,terminate\n10,Core_1,0,T,B,0,start\n"
                        "13,Core_1,0,T,B,0,terminate\n13,Core_1,0,T,A,1,start\n15,Core_1,0,T,A,1,terminate\n";
    g_autoptr(TlSnapshot) snapshot = tl_test_decode_whole(text, strlen(text));
    TlEntityId task = tl_test_find(snapshot, TL_ENTITY_TASK, "A");
    TlJob job;
    assert_true(tl_job_find(snapshot, task, 4 * US, &job, NULL));
    assert_int_equal(job.execution_ns, 2 * US);
    g_autoptr(GArray) parts = tl_why_list_parts(snapshot, &job, NULL);
    g_autofree char *sentence = tl_why_dup_sentence(snapshot, &job, parts);
    assert_string_equal(sentence, "A took 11 µs for 2 µs of its own work, and stood 6 µs behind its earlier job.");
    g_autofree char *label = tl_part_dup_label(&g_array_index(parts, TlPart, 1), snapshot, task);
    assert_string_equal(label, "Preempted by B");
    assert_int_equal(g_array_index(parts, TlPart, 1).ns, 3 * US);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_start_up_is_no_job_and_the_last_may_be_unfinished),
        cmocka_unit_test(test_a_signal_ends_a_job_and_a_lock_does_not),
        cmocka_unit_test(test_a_job_that_crosses_a_loss_is_left_out_and_counted_once),
        cmocka_unit_test(test_without_its_wake_up_a_job_has_no_response_time),
        cmocka_unit_test(test_the_percentile_the_worst_and_the_histogram_are_exact),
        cmocka_unit_test(test_an_interrupt_has_durations_spacing_and_a_delay_to_its_task),
        cmocka_unit_test(test_runs_too_short_for_the_clock_are_counted),
        cmocka_unit_test(test_a_declared_job_stands_behind_its_earlier_one_and_waits_for_its_own_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
