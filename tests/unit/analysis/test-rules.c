/* Rules files, their verdicts, and comparisons. */
#include "tl-story.h"

#include "tl-comparison.h"

#include <string.h>

/* Ten jobs of 20 µs every 100; the sixth comes 5 µs late and takes @worst_us. */
static TlAnalysis *run_loop(int64_t worst_us, bool has_loss, const char *rules)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "Main Loop", 1);
    for (int64_t i = 0; i < 10; i++)
        tl_story_work(&story, task, 10 + i * 100 + (i == 5 ? 5 : 0), i == 5 ? worst_us : 20);
    if (has_loss)
        tl_builder_add_loss(story.builder, TL_NO_ENTITY, (TlRange){ 990 * US, 995 * US }, 3);
    return tl_story_end(&story, 1000, rules);
}

TL_TEST(test_each_rule_passes_at_its_limit_and_fails_beyond)
{
    static const struct {
        const char *rules;
        bool has_loss;
        TlOutcome outcome;
        const char *sentence;
    } cases[] = {
        { "[task Main Loop]\ndeadline=30us", false, TL_OUTCOME_PASS,
          "Main Loop, deadline: 30 µs, against a limit of 30 µs, at 515 µs." },
        { "[task Main Loop]\ndeadline=29999ns", false, TL_OUTCOME_FAIL,
          "30 µs, against a limit of 29.999 µs, at 515 µs." },
        { "[task Main Loop]\nmax-execution=25us", true, TL_OUTCOME_FAIL, "30 µs" },
        { "[task Main Loop]\nmax-execution=1s", true, TL_OUTCOME_UNDECIDED, "Events were lost" },
        { "[task Main Loop]\nmax-start-delay=0", false, TL_OUTCOME_PASS, "0 ns" },
        { "[task Main Loop]\nperiod=100us", false, TL_OUTCOME_PASS, "105 µs" },
        { "[task Main Loop]\nperiod=110us", false, TL_OUTCOME_FAIL, "95 µs" },
        { "[task Main Loop]\nmax-jitter=5us", false, TL_OUTCOME_PASS, "5 µs" },
        { "[task Main Loop]\nmax-jitter=5us\nperiod=101us", false, TL_OUTCOME_FAIL, "max-jitter: 6 µs" },
        { "[task Main Loop]\nmax-load=21%", false, TL_OUTCOME_PASS, "21.0%" },
        { "[task Main Loop]\nmax-load=20.99%", false, TL_OUTCOME_FAIL, "21.0%" },
        { "[task main loop]\ndeadline=1s", false, TL_OUTCOME_UNDECIDED, "no task of that name" },
        { "[isr Main Loop]\nmax-load=99%", false, TL_OUTCOME_UNDECIDED, "No interrupt of that name" },
        { "[task idle]\ndeadline=1s", false, TL_OUTCOME_UNDECIDED, "no whole sample" },
        { "[trace]\nmax-lost-events=3", true, TL_OUTCOME_PASS, "3, against a limit of 3" },
        { "[trace]\nmax-lost-events=2", true, TL_OUTCOME_FAIL, "at 990 µs" },
        { "[trace]\nforbid=deadlock", false, TL_OUTCOME_PASS, "forbid deadlock" },
        { "[trace]\nforbid=deadlock", true, TL_OUTCOME_UNDECIDED, "Events were lost" },
        { "[trace]\nforbid=lost-events", true, TL_OUTCOME_FAIL, "3 events were lost" },
        { "[trace]\nforbid=stack-low", false, TL_OUTCOME_UNDECIDED, "does not record" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlAnalysis) analysis = run_loop(30, cases[i].has_loss, cases[i].rules);
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, 0);
        g_autofree char *sentence = tl_verdict_dup_sentence(verdict, analysis->snapshot);
        assert_contains(sentence, cases[i].sentence);
        assert_string_equal(tl_outcome_get_key(verdict->outcome), tl_outcome_get_key(cases[i].outcome));
    }
}

TL_TEST(test_every_miss_is_marked_and_so_is_a_job_that_never_ends)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, "A", 1);
    tl_story_work(&story, task, 10, 20);
    tl_story_work(&story, task, 50, 5);
    tl_story_wake(tl_story_at(&story, 70), task);
    g_autoptr(TlAnalysis) analysis = tl_story_end(&story, 100, "[task A]\ndeadline = 10us");
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, 0);
    assert_int_equal(verdict->value, 30 * US);
    assert_true(verdict->is_bound);
    assert_contains(verdict->reason, "at least");
    assert_int_equal(tl_spans_get_length(&analysis->marks), 2);
    assert_int_equal(tl_spans_get(&analysis->marks, 0)->start_ns, 10 * US);
}

static void assert_values(const TlAnalysis *analysis, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < analysis->verdicts->len; i++) {
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, i);
        g_string_append_printf(text, "%s %d; ", tl_outcome_get_key(verdict->outcome), (int)(verdict->value / US));
    }
    assert_string_equal(text->str, expected);
}

TL_TEST(test_what_never_ends_breaks_its_rule)
{
    TlStory story = tl_story_begin();
    TlEntityId stopped = tl_story_add_task(&story, "Stopped", 1);
    TlEntityId killed = tl_story_add_task(&story, "Killed", 1);
    TlEntityId woken = tl_story_add_task(&story, "Woken", 1);
    for (int64_t i = 1; i <= 3; i++)
        tl_story_work(&story, stopped, i * 10, 1);
    tl_story_wake(tl_story_at(&story, 40), killed);
    tl_story_run(&story, killed);
    tl_story_run(tl_story_at(&story, 60), story.idle);
    tl_builder_set_task_state(story.builder, killed, 61 * US, TL_STATE_NONE);
    tl_story_enter(tl_story_at(&story, 70), tl_builder_add_entity(story.builder, TL_ENTITY_INTERRUPT, "Hung"));
    tl_story_wake(tl_story_at(&story, 71), woken);
    g_autoptr(TlAnalysis) analysis = tl_story_end(
        &story, 100,
        "[task Stopped]\nperiod=10us\nmax-jitter=1us\n"
        "[task Killed]\ndeadline=1us\nmax-execution=1us\n[isr Hung]\nmax-execution=1us\nmax-wake-delay=1us");
    assert_values(analysis, "fail 70; fail 60; fail 21; fail 20; fail 30; fail 30; ");
}

TL_TEST(test_declared_jobs_that_hang_queue_or_lack_a_line_do_not_pass)
{
    const char text[] =
        "#version 2.2.0\n#timeScale us\n0,S,0,T,B,0,activate\n0,Core_0,0,T,B,0,start\n1,Core_0,0,T,B,0,terminate\n"
        "2,Core_0,0,T,B,1,start\n9,Core_0,0,T,B,1,terminate\n"
        "10,S,0,T,A,0,activate\n11,Core_0,0,T,A,0,start\n20,S,1,T,A,1,activate\n90,S,2,T,A,2,activate\n";
    const char limits[] = "[task A]\nmax-execution=5us\nmax-start-delay=5us\n[task B]\nmax-execution=5us";
    g_autoptr(TlSnapshot) snapshot = tl_test_decode_whole(text, strlen(text));
    g_autoptr(GArray) rules = tl_rules_parse(limits, strlen(limits), NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    assert_values(analysis, "fail 79; fail 70; cannot-tell 1; ");
}

TL_TEST(test_rules_are_read_as_people_save_them)
{
    static const char *const texts[] = {
        "[task A]\ndeadline = 1.5us\n",
        "\xef\xbb\xbf# Title\r\n\r\n[ TASK\tA ] # why\r\n; old\r\n  Deadline=1,5 µS ; note\r\n",
        "[task A]\rdeadline = 1.5\xa0\xb5s",
    };
    for (size_t i = 0; i <= G_N_ELEMENTS(texts); i++) {
        size_t size = strlen(texts[i % G_N_ELEMENTS(texts)]);
        g_autofree char *bytes = i < G_N_ELEMENTS(texts)
                                     ? g_strdup(texts[i])
                                     : g_convert(texts[0], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
        g_autoptr(GArray) rules = tl_rules_parse(bytes, size, NULL);
        assert_non_null(rules);
        assert_string_equal(g_array_index(rules, TlRule, 0).name, "A");
        assert_int_equal(g_array_index(rules, TlRule, 0).limit, 1500);
    }
}

TL_TEST(test_a_fault_in_the_rules_names_its_line)
{
    static const char *const cases[][2] = {
        { "[task A]\r\n\r\ndedline = 1ms", "Line 3: The key “dedline” is unknown" },
        { "[isr A]\ndeadline = 1ms", "Line 2: The key “deadline” is unknown" },
        { "deadline = 1ms", "Line 1: “deadline” stands before any section" },
        { "[task]", "Line 1: A section is" },
        { "[task A]\ndeadline = 5", "Line 2: “5” is not a length of time" },
        { "[task A]\ndeadline = 1,500us", "Line 2: The comma" },
        { "[task A]\nmax-load = 0.3", "Line 2: “0.3” is not a load" },
        { "[task A]\nperiod = 1s\nperiod = 2s", "Line 3: “period” was already given in line 2" },
        { "[trace]\nforbid = deadlock; livelock", "Line 2: “livelock” is no kind of finding" },
        { "[trace]\nversion = 2", "Line 2: These rules are of version “2”" },
        { "[trace]\nforbid =", "Line 2: Nothing is forbidden" },
        { "[task A]\n\n[trace]\nforbid = deadlock", "Line 1: This section has no rule" },
        { "Timing rules\n[trace]", "Line 1: “Timing rules” is neither" },
        { "# nothing\n[trace]\n", "no rule" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(tl_rules_parse(cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static TlOutcome get_worst(const GArray *verdicts)
{
    TlOutcome worst = TL_OUTCOME_PASS;
    for (guint i = 0; i < verdicts->len; i++)
        worst = MAX(worst, g_array_index(verdicts, TlVerdict, i).outcome);
    return worst;
}

TL_TEST(test_proposed_rules_pass_their_trace_and_catch_a_slower_one)
{
    g_autoptr(TlAnalysis) good = run_loop(30, false, NULL);
    g_autofree char *rules = tl_rules_propose(good);
    assert_contains(rules, "[task Main Loop]\ndeadline = 38 µs\nmax-execution = 38 µs\nperiod = 100 µs\nmax-jitter = "
                           "6.3 µs\nmax-load = 27%\n");
    g_autoptr(TlAnalysis) same = run_loop(30, false, rules);
    g_autoptr(TlAnalysis) slower = run_loop(39, false, rules);
    assert_int_equal(get_worst(same->verdicts), TL_OUTCOME_PASS);
    assert_int_equal(get_worst(slower->verdicts), TL_OUTCOME_FAIL);
}

TL_TEST(test_a_comparison_fails_beyond_both_thresholds)
{
    static const struct {
        TlThreshold threshold;
        bool has_loss;
        TlOutcome outcome;
    } cases[] = {
        { { TL_WHOLE_SHARE / 10 }, false, TL_OUTCOME_PASS },
        { { TL_WHOLE_SHARE / 10 }, true, TL_OUTCOME_UNDECIDED },
        { { TL_WHOLE_SHARE / 10 - 1 }, true, TL_OUTCOME_FAIL },
        { { 0, 3 * US }, false, TL_OUTCOME_PASS },
    };
    g_autoptr(TlAnalysis) before = run_loop(30, false, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlAnalysis) after = run_loop(33, cases[i].has_loss, NULL);
        g_autoptr(GArray) changes = tl_comparison_list(before, after, cases[i].threshold);
        const TlChange *change = &g_array_index(changes, TlChange, cases[i].has_loss); /* the loss is listed first */
        assert_string_equal(tl_change_format_growth(change).text, "+10.0%");
        assert_int_equal(change->outcome, cases[i].outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_rule_passes_at_its_limit_and_fails_beyond),
        cmocka_unit_test(test_every_miss_is_marked_and_so_is_a_job_that_never_ends),
        cmocka_unit_test(test_what_never_ends_breaks_its_rule),
        cmocka_unit_test(test_declared_jobs_that_hang_queue_or_lack_a_line_do_not_pass),
        cmocka_unit_test(test_rules_are_read_as_people_save_them),
        cmocka_unit_test(test_a_fault_in_the_rules_names_its_line),
        cmocka_unit_test(test_proposed_rules_pass_their_trace_and_catch_a_slower_one),
        cmocka_unit_test(test_a_comparison_fails_beyond_both_thresholds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
