/* Analysis in pieces equals analysis at once. The simulator in tests/truth holds the same for its recordings. */
#include "tl-story.h"
#include "tl-test-analysis.h"

#include <string.h>

static const char rules_text[] =
    "[trace]\nmax-lost-events = 0\nforbid = deadlock, priority-inversion, starvation, "
    "missed-period, scheduler-held, interrupt-storm, allocation-failed, heap-growth, "
    "queue-full, lock-contention\n"
    "[task *]\ndeadline = 150us\nmax-execution = 100us\nmax-start-delay = 20us\n"
    "max-jitter = 10us\nmin-jobs = 10\nmax-load = 20%\n"
    "[isr *]\nmax-duration = 5us\nmax-wake-delay = 10us\n"
    "[queue *]\nmax-level = 1\n[heap *]\nmax-used = 1KiB\n[cpu *]\nmax-load = 20%\n"
    "[chain C]\npath = ADC > Filter > Actuator\nmax-latency = 900us\n"
    "[region *]\nmax-duration = 100us\n[interval Turn]\nfrom = a\nto = o\nmax-duration = 50us\n";

static GArray *parse_rules(void)
{
    GArray *rules = tl_rules_parse(rules_text, strlen(rules_text), NULL);
    assert_non_null(rules);
    return rules;
}

TL_TEST(test_fixtures_in_pieces)
{
    static const char *const folders[] = { "psf", "btf", "vads" };
    g_autoptr(GArray) rules = parse_rules();
    uint32_t n_tried = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = tl_test_dup_fixture_path(folders[i]);
        g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
        for (const char *name; (name = g_dir_read_name(dir)) != NULL; n_tried++) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
            g_autoptr(GBytes) bytes = file != NULL ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
            g_autofree char *difference = tl_test_analyse_in_pieces(bytes, rules, g_str_hash(name));
            if (difference != NULL)
                fail_msg("%s in pieces gives %s", name, difference);
        }
    }
    assert_true(n_tried > 20);
}

static TlAnalysis *update(TlAnalyser *analyser, const TlStory *story)
{
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(story->builder);
    return tl_analyser_update(analyser, snapshot, NULL);
}

/* Returns: (transfer full): the analyser's last word. */
static TlAnalysis *assert_ends_alike(TlAnalyser *analyser, TlStory *story, GArray *rules)
{
    tl_builder_finish(story->builder);
    TlAnalysis *resumed = update(analyser, story);
    g_autoptr(TlAnalysis) whole = tl_analysis_new(resumed->snapshot, rules, NULL);
    g_autofree char *actual = tl_test_dump_analysis(resumed);
    g_autofree char *expected = tl_test_dump_analysis(whole);
    g_autofree char *difference = tl_test_dup_difference(actual, expected);
    tl_builder_free(story->builder);
    if (difference != NULL)
        fail_msg("in pieces it gives %s", difference);
    return resumed;
}

/* Long enough for medians to lag. The jobs get shorter and shorter, so the percentile is among values that were not
 * kept at first; and now and then events are lost long before that is noticed. */
TL_TEST(test_long_random_traces)
{
    g_autoptr(GArray) rules = parse_rules();
    for (uint32_t seed = 0; seed < 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
        TlStory story = tl_story_begin();
        TlEntityId task = tl_story_add_task(&story, "Control", 2);
        TlEntityId interrupt = tl_builder_add_entity(story.builder, TL_ENTITY_INTERRUPT, "Timer");
        for (int i = 1; i < 9000; i++) {
            int64_t start_us = i * INT64_C(1000) + g_rand_int_range(random, 0, 30);
            tl_story_enter(tl_story_at(&story, start_us), interrupt);
            tl_story_wake(&story, task);
            tl_story_leave(tl_story_at(&story, start_us + g_rand_int_range(random, 0, 7)));
            tl_story_run(tl_story_at(&story, start_us + g_rand_int_range(random, 7, 12)), task);
            tl_story_wait(tl_story_at(&story, start_us + 20 + 900 / (1 + i / 50)), TL_NO_ENTITY);
            if (seed % 2 == 1 && g_rand_int_range(random, 0, 1500) == 0)
                tl_builder_add_loss(story.builder, TL_NO_ENTITY,
                                    (TlRange){ story.now_ns - story.now_ns / 20, story.now_ns }, 3);
            if (g_rand_int_range(random, 0, 100) == 0)
                tl_analysis_unref(update(analyser, &story));
        }
        tl_analysis_unref(assert_ends_alike(analyser, &story, rules));
    }
}

TL_TEST(test_a_semaphore_that_turns_out_to_be_a_lock_joins_earlier_jobs)
{
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(NULL, TL_ANALYSE_ALL);
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Comms", 2);
    TlEntityId bus = tl_builder_add_entity(story.builder, TL_ENTITY_SEMAPHORE, "Bus");
    for (int64_t start_us = 1000; start_us <= 50000; start_us += 1000) {
        tl_story_wake(tl_story_at(&story, start_us), task);
        tl_story_run(&story, task);
        tl_story_wait(tl_story_at(&story, start_us + 10), bus);
        tl_story_work(&story, task, start_us + 100, 10);
    }
    g_autoptr(TlAnalysis) before = update(analyser, &story);
    assert_int_equal(tl_timing_find(before->timings, task)->n_instances, 100);

    tl_story_log(tl_story_at(&story, 60000), TL_EVENT_TAKE, bus, 0);
    tl_story_log(tl_story_at(&story, 60010), TL_EVENT_GIVE, bus, 1);
    g_autoptr(TlAnalysis) after = assert_ends_alike(analyser, &story, NULL);
    assert_int_equal(tl_snapshot_find_agreement(after->snapshot, before->snapshot), TL_TIME_MIN);
    assert_int_equal(tl_timing_find(after->timings, task)->n_instances, 50);
}

TL_TEST(test_new_events_alone_leave_the_past_settled)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    tl_story_work(&story, task, 1000, 10);
    g_autoptr(TlSnapshot) first = tl_builder_snapshot(story.builder);
    tl_story_work(&story, tl_story_add_task(&story, "Late", 1), 2000, 10);
    tl_builder_set_priority(story.builder, task, story.now_ns, 5);
    g_autoptr(TlSnapshot) second = tl_builder_snapshot(story.builder);
    tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 1500 * US, 2010 * US }, 1);
    g_autoptr(TlSnapshot) third = tl_builder_snapshot(story.builder);
    tl_builder_free(story.builder);

    assert_int_equal(tl_snapshot_find_agreement(second, first), 1010 * US);
    assert_int_equal(tl_snapshot_find_agreement(third, first), 1010 * US);
    assert_int_equal(tl_snapshot_find_agreement(third, second), 1500 * US);
    assert_int_equal(tl_snapshot_find_agreement(first, third), TL_TIME_MIN);
}

TL_TEST(test_old_misses_are_counted_but_not_listed)
{
    static const char text[] = "[task Control]\ndeadline = 100us\n";
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_FOR_VERDICTS);
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    for (int round = 0; round < 3; round++) {
        tl_analyser_list_from(analyser, story.now_ns + 1);
        for (int i = 1; i <= 100; i++)
            tl_story_work(&story, task, (round * 100 + i) * INT64_C(1000), round == 0 && i == 7 ? 900 : 200);
        g_autoptr(TlAnalysis) analysis = update(analyser, &story);
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, 0);
        assert_int_equal(verdict->n_misses, (round + 1) * 100);
        assert_int_equal(verdict->misses->len, 100);
        assert_int_equal(verdict->worst.range.start_ns, 7000 * US);
    }
    tl_builder_free(story.builder);
}

TL_TEST(test_it_goes_on_after_a_cancel_and_with_another_trace)
{
    g_autoptr(GArray) rules = parse_rules();
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
    TlStory stories[] = { tl_story_begin(), tl_story_begin() };
    for (size_t i = 0; i < G_N_ELEMENTS(stories); i++) {
        TlEntityId task = tl_story_add_task(&stories[i], "Control", 2);
        for (int64_t start_us = 1000; start_us < 200000; start_us += 1000)
            tl_story_work(&stories[i], task, start_us, 100 + 100 * (int64_t)i);
    }
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(stories[0].builder);
    tl_builder_free(stories[0].builder);
    assert_null(tl_analyser_update(analyser, snapshot, &(TlProgress){ .is_cancelled = TRUE }));
    tl_analysis_unref(tl_analyser_update(analyser, snapshot, NULL));
    tl_analysis_unref(assert_ends_alike(analyser, &stories[1], rules));
}

TL_TEST(test_an_outdated_update_gives_way_and_loses_nothing)
{
    g_autoptr(GArray) rules = parse_rules();
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Control", 2);
    for (int64_t start_us = 1000; start_us < 900000; start_us += 1000) {
        tl_story_work(&story, task, start_us, 100 + start_us / 7000);
        if (start_us % 100000 != 0)
            continue;
        TlProgress progress = { .is_outdated = start_us % 200000 == 0 };
        g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(story.builder);
        g_autoptr(TlAnalysis) analysis = tl_analyser_update(analyser, snapshot, &progress);
        assert_int_equal(analysis == NULL, progress.is_outdated);
    }
    tl_analysis_unref(assert_ends_alike(analyser, &story, rules));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fixtures_in_pieces),
        cmocka_unit_test(test_long_random_traces),
        cmocka_unit_test(test_a_semaphore_that_turns_out_to_be_a_lock_joins_earlier_jobs),
        cmocka_unit_test(test_new_events_alone_leave_the_past_settled),
        cmocka_unit_test(test_old_misses_are_counted_but_not_listed),
        cmocka_unit_test(test_an_outdated_update_gives_way_and_loses_nothing),
        cmocka_unit_test(test_it_goes_on_after_a_cancel_and_with_another_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
