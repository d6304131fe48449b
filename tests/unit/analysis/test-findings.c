/* Each kind of finding, and beside it the harmless case that looks like it. */
#include "tl-story.h"

static char *dup_summaries(TlStory *story, int64_t end_us)
{
    g_autoptr(TlAnalysis) analysis = tl_story_end(story, end_us, NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        g_string_append_printf(text, "%s x%u: %s", tl_finding_kind_get_key(finding->kind), (unsigned)finding->count,
                               finding->summary);
    }
    return g_string_free(text, FALSE);
}

#define assert_findings(story, end_us, expected)                                                                       \
    do {                                                                                                               \
        g_autofree char *summaries = dup_summaries(story, end_us);                                                     \
        assert_string_equal(summaries, expected);                                                                      \
    } while (0)

static void take(TlStory *story, int64_t time_us, TlEntityId task, TlEntityId lock)
{
    tl_story_run(tl_story_at(story, time_us), task);
    tl_story_log(story, TL_EVENT_TAKE, lock, -1);
}

static void wait_for(TlStory *story, int64_t time_us, TlEntityId task, TlEntityId lock)
{
    tl_story_run(tl_story_at(story, time_us), task);
    tl_story_wait(tl_story_at(story, time_us + 1), lock);
}

TL_TEST(test_a_cycle_is_a_deadlock_unless_it_ends)
{
    for (int times_out = 0; times_out < 3; times_out++) {
        TlStory story = tl_story_begin();
        TlEntityId tasks[3];
        TlEntityId locks[3];
        for (int i = 0; i < 3; i++) {
            tasks[i] = tl_story_add_task(&story, (char[]){ (char)('A' + i), '\0' }, 1);
            locks[i] = tl_builder_add_entity(story.builder, TL_ENTITY_MUTEX, (char[]){ (char)('x' + i), '\0' });
            take(&story, i + 1, tasks[i], locks[i]);
        }
        for (int i = 0; i < 3; i++)
            wait_for(&story, 10 + i, tasks[i], locks[(i + 1) % 3]);
        if (times_out == 2) { /* and its end is lost */
            tl_builder_set_task_state(story.builder, tasks[1], 40 * US, TL_STATE_UNKNOWN);
            tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 40 * US, 45 * US }, 2);
        }
        if (times_out)
            tl_story_work(&story, tasks[1], 50, 1);
        assert_findings(&story, 100,
                        times_out == 2
                            ? "lost-events x1: 2 events were lost. Jobs that cross a gap are left out of the numbers."
                        : times_out ? ""
                                    : "deadlock x1: C waits for x, held by A. A waits for y, held by B. B waits for z, "
                                      "held by C. None of them runs again.");
    }
}

TL_TEST(test_an_inversion_needs_a_less_urgent_bystander_and_is_found_through_a_chain)
{
    for (int priority = 3; priority <= 9; priority += 6) {
        TlStory story = tl_story_begin();
        TlEntityId high = tl_story_add_task(&story, "High", 5);
        TlEntityId link = tl_story_add_task(&story, "Link", 2);
        TlEntityId low = tl_story_add_task(&story, "Low", 1);
        TlEntityId bystander = tl_story_add_task(&story, "Net", priority);
        TlEntityId outer = tl_builder_add_entity(story.builder, TL_ENTITY_MUTEX, "outer");
        TlEntityId inner = tl_builder_add_entity(story.builder, TL_ENTITY_MUTEX, "inner");
        take(&story, 1, low, inner);
        take(&story, 2, link, outer);
        wait_for(&story, 3, link, inner);
        wait_for(&story, 9, high, outer);
        tl_story_work(&story, bystander, 10, 70);
        tl_story_run(&story, low);
        assert_findings(
            &story, 100,
            priority > 5
                ? ""
                : "priority-inversion x1: High waited 90 µs for outer, held by Link, while Net ran for 70 µs.");
    }
}

TL_TEST(test_a_task_starves_only_while_others_have_the_cpu)
{
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        TlStory story = tl_story_begin();
        TlEntityId task = tl_story_add_task(&story, "Log", 1);
        TlEntityId hog = tl_story_add_task(&story, "Hog", 2);
        tl_story_wake(tl_story_at(&story, 700000), task);
        tl_story_run(&story, is_busy ? hog : story.idle);
        tl_story_run(tl_story_at(&story, 1900000), task);
        tl_story_wait(tl_story_at(&story, 1900001), TL_NO_ENTITY);
        tl_story_run(&story, is_busy ? hog : story.idle);
        assert_findings(&story, 9000000,
                        is_busy ? "starvation x1: Log was ready for 1.2 s on end without getting a CPU." : "");
    }
}

TL_TEST(test_a_period_is_missed_by_an_overrun_or_a_skip_but_not_by_a_pause)
{
    static const struct {
        int length_us, n_skipped;
        const char *expected;
    } cases[] = {
        { 10, 0, "" },
        { 150, 1, "missed-period x2: Loop has a period of 100 µs, but one job took 150 µs." },
        { 10, 1, "missed-period x2: Loop has a period of 100 µs, but once was not activated for 200 µs." },
        { 10, 9, "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TlStory story = tl_story_begin();
        TlEntityId task = tl_story_add_task(&story, "Loop", 1);
        for (int64_t tick = 1; tick < 60; tick += tick % 20 == 0 ? 1 + cases[i].n_skipped : 1)
            tl_story_work(&story, task, tick * 100, tick % 20 == 0 ? cases[i].length_us : 10);
        assert_findings(&story, 6000, cases[i].expected);
    }
}

TL_TEST(test_a_storm_is_many_entries_that_take_most_of_a_cpu)
{
    for (int length_us = 4; length_us <= 8; length_us += 4) {
        TlStory story = tl_story_begin();
        TlEntityId interrupt = tl_builder_add_entity(story.builder, TL_ENTITY_INTERRUPT, "Uart");
        for (int64_t i = 0; i < 300; i++) {
            int64_t start_us = i < 100 ? i * 1000 : 100000 + (i - 100) * 10;
            tl_story_enter(tl_story_at(&story, start_us), interrupt);
            tl_story_leave(tl_story_at(&story, start_us + length_us));
        }
        assert_findings(
            &story, 200000,
            length_us == 4 ? "" : "interrupt-storm x1: Uart came 200 times in 1.998 ms, and took 80.1% of a CPU.");
    }
}

TL_TEST(test_a_heap_that_is_filled_once_does_not_leak)
{
    for (int64_t until_us = 400; until_us <= 1000; until_us += 600) {
        TlStory story = tl_story_begin();
        TlEntityId heap = tl_builder_add_entity(story.builder, TL_ENTITY_HEAP, "heap");
        tl_story_run(&story, tl_story_add_task(&story, "Net", 1));
        for (int64_t time_us = 5; time_us < until_us; time_us += 10)
            tl_story_log(tl_story_at(&story, time_us), TL_EVENT_ALLOCATE, heap, 8);
        assert_findings(&story, 1000,
                        until_us < 1000
                            ? ""
                            : "heap-growth x1: The heap grew steadily, by 640 bytes in 900 µs: Net may be leaking.");
    }
}

TL_TEST(test_failures_low_stacks_and_losses_are_grouped)
{
    TlStory story = tl_story_begin();
    TlEntityId heap = tl_builder_add_entity(story.builder, TL_ENTITY_HEAP, "heap");
    TlEntityId task = tl_story_add_task(&story, "Net", 1);
    tl_story_run(&story, task);
    tl_story_log(&story, TL_EVENT_STACK_LEFT, story.idle, 32);
    for (int64_t i = 1; i <= 3; i++) {
        tl_story_log(tl_story_at(&story, i * 10), TL_EVENT_ALLOCATION_FAILED, heap, 64);
        tl_story_log(&story, TL_EVENT_STACK_LEFT, task, 40 - i * 10);
        tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ story.now_ns, story.now_ns + 1 }, 2);
    }
    assert_findings(&story, 100,
                    "allocation-failed x3: Net asked for 64 bytes and did not get them."
                    "stack-low x1: The unused stack of Net fell to 10, in the kernel’s unit of words or bytes."
                    "lost-events x3: 6 events were lost. Jobs that cross a gap are left out of the numbers.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cycle_is_a_deadlock_unless_it_ends),
        cmocka_unit_test(test_an_inversion_needs_a_less_urgent_bystander_and_is_found_through_a_chain),
        cmocka_unit_test(test_a_task_starves_only_while_others_have_the_cpu),
        cmocka_unit_test(test_a_period_is_missed_by_an_overrun_or_a_skip_but_not_by_a_pause),
        cmocka_unit_test(test_a_storm_is_many_entries_that_take_most_of_a_cpu),
        cmocka_unit_test(test_a_heap_that_is_filled_once_does_not_leak),
        cmocka_unit_test(test_failures_low_stacks_and_losses_are_grouped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
