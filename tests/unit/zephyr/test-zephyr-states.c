/* From events to states, objects and findings. */
#include "tl-analysis.h"
#include "tl-test.h"
#include "tl-zephyr-writer.h"

#define START "0 in idle; 10 enter; ready A; exit; out idle; in A; "

static TlSnapshot *play(const char *script)
{
    g_auto(TlZephyrWriter) writer = tl_zephyr_writer_new(4, 2);
    tl_zephyr_write_script(&writer, script);
    tl_test_assert_pieces_agree(writer.bytes->data, writer.bytes->len, NULL);
    return tl_test_decode_whole(writer.bytes->data, writer.bytes->len);
}

static TlEntityId find_task(const TlSnapshot *trace, const char *name)
{
    return tl_test_find(trace, TL_ENTITY_TASK, name);
}

static void assert_one_gap(const TlSnapshot *trace, int64_t start_us, int64_t end_us)
{
    assert_int_equal(tl_spans_get_length(&trace->losses), 1);
    assert_int_equal(tl_spans_get(&trace->losses, 0)->start_ns, start_us * 1000);
    assert_int_equal(tl_spans_get(&trace->losses, 0)->end_ns, end_us * 1000);
}

TL_TEST(test_a_switch_out_is_a_preemption_unless_the_thread_waits)
{
    g_autoptr(TlSnapshot) trace =
        play(START "20 ready B; out A; 21 in B; 30 pend B; out B; in A; 40 sleep; out A; in idle; "
                   "50 ready A; out idle; in A; 60 end A; 61 out A; in idle");
    assert_steps(trace, find_task(trace, "A"),
                 "0 unknown, 10000 running, 20000 ready, 30000 running, 40000 blocked, 50000 running, 61000 none");
    assert_steps(trace, find_task(trace, "B"), "0 unknown, 20000 ready, 21000 running, 30000 blocked");
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_a_thread_that_is_preempted_on_its_way_to_sleep_is_still_ready)
{
    g_autoptr(TlSnapshot) trace =
        play(START "20 sleep; enter; ready B; exit; out A; in B; 30 pend B; out B; in A; 31 out A; in idle; "
                   "50 ready A; 51 out idle; in A");
    assert_steps(trace, find_task(trace, "A"),
                 "0 unknown, 10000 running, 20000 ready, 30000 running, 31000 blocked, 50000 ready, 51000 running");
    assert_int_equal(trace->n_warnings, 0);
}

TL_TEST(test_the_oldest_generation_says_that_it_has_no_response_times)
{
    g_autoptr(TlSnapshot) trace = play("0 in A; 10 out A; in B; 20 sem-blocking; out B; in A; 30 out A; in idle");
    assert_steps(trace, find_task(trace, "A"), "0 running, 10000 waiting, 20000 running, 30000 waiting");
    assert_steps(trace, find_task(trace, "B"), "0 unknown, 10000 running, 20000 blocked");
    assert_non_null(tl_test_find_warning(trace, "no response times"));
    assert_false(trace->facts & TL_FACT_WAKE_UPS);
}

TL_TEST(test_a_switch_out_names_who_ran_where_switch_ins_are_missing)
{
    g_autoptr(TlSnapshot) trace = play("0 ready B; 500 out A; 600 enter; 610 exit; 900 pend B; out B; 1000 out A");
    assert_steps(trace, find_task(trace, "A"), "0 running, 500000 ready, 900000 running, 1000000 ready");
    assert_steps(trace, find_task(trace, "B"),
                 "0 ready, 500000 running, 600000 interrupted, 610000 running, 900000 blocked");
    assert_false(tl_snapshot_lacks_events(trace));
}

TL_TEST(test_an_interrupt_without_an_exit_ends_at_its_last_event)
{
    g_autoptr(TlSnapshot) trace = play("0 in A; 100 enter; 104 ready B; 500 enter; 504 ready C; 508 out A; in C");
    assert_steps(trace, find_task(trace, "A"),
                 "0 running, 100000 interrupted, 104000 running, 500000 interrupted, 508000 ready");
    assert_contains(trace->doubts[TL_DOUBT_OMISSION], "no exit");
}

TL_TEST(test_each_contradiction_is_a_gap_from_before_the_silence)
{
    static const char *const endings[] = { "out B; in idle", "in B; pend B", "ready C; idle", "out A; in D" };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *script =
            g_strconcat("0 in D; pend D; out D; 10 in A; 20 ready C; 90000 enter; 90010 exit; ", endings[i], NULL);
        g_autoptr(TlSnapshot) trace = play(script);
        assert_one_gap(trace, 10, 90010);
        assert_non_null(tl_test_find_warning(trace, "dropped events"));
    }
}

TL_TEST(test_a_pause_is_a_gap_and_no_interrupt)
{
    g_autoptr(TlSnapshot) trace = play(START "20 enter; 700000 exit; 700010 idle; out idle; in A; pend A");
    assert_one_gap(trace, 20, 700000);
}

TL_TEST(test_a_queues_level_counts_from_a_wait_and_survives_a_late_return)
{
    g_autoptr(TlSnapshot) trace =
        play(START "11 put; put-done; 12 got; 20 get-blocking; pend A; out A; in B; "
                   "30 put; ready A; out B; in A; 31 got; get-blocking; pend A; out A; in B; 32 put-done; "
                   "40 put; ready A; put-done; 50 put; put-done; 60 out B; in A; got");
    const TlSeries *levels = &trace->entities[tl_test_find(trace, TL_ENTITY_QUEUE, "0x20000300")].series;
    assert_int_equal(tl_series_at(levels, 15000).state, TL_STATE_NONE);
    static const int64_t expected[][2] = { { 31, 0 }, { 32, 0 }, { 40, 0 }, { 50, 1 }, { 60, 1 } };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(tl_series_at(levels, expected[i][0] * 1000).value, expected[i][1]);
}

#define ONE_ITEM "get-blocking; pend A; out A; in B; 20 put; ready A; put-done; 30 put; put-done; 40 out B; in A; got; "
#define WRITER_WAITS ONE_ITEM "put; put-blocking; pend A; out A; in B; "

TL_TEST(test_a_queue_with_room_for_one_never_holds_two)
{
    static const char *const scripts[] = {
        ONE_ITEM "90 got",
        "fifo-blocking; pend A; out A; in B; 20 fifo-put; ready A; 30 fifo-put; 40 out B; in A; fifo-got; 90 fifo-got",
        WRITER_WAITS "50 ready A; out B; in A; 60 put-done; 70 sleep; out A; in B; got; 90 got",
        WRITER_WAITS "50 enter; ready A; got; exit; out B; in A; 60 put-done; 90 got",
        WRITER_WAITS "50 enter; ready A; exit; 55 got; 60 put; put-done; 70 out B; in A; put-done 0 -11; 90 got",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autofree char *script = g_strconcat(START, scripts[i], "; 100 sleep", NULL);
        g_autoptr(TlSnapshot) trace = play(script);
        const TlSeries *levels = &trace->entities[tl_test_find(trace, TL_ENTITY_QUEUE, "0x20000300")].series;
        for (int64_t time_us = 20; time_us < 90; time_us += 5)
            assert_in_range(tl_series_at(levels, time_us * 1000).value, 0, 1);
        assert_int_equal(tl_series_at(levels, 65000).value, 1);
        assert_int_equal(tl_series_at(levels, 95000).value, 0);
    }
}

TL_TEST(test_blocks_are_counted_through_moves_and_failures)
{
    g_autoptr(TlSnapshot) trace =
        play(START "malloc 0x1004; realloc 0x1004 0x2004; malloc 0x1004; malloc 0; malloc 0x3004; "
                   "free 0x2000; free 0x3000");
    const TlTally *tally = &trace->entities[tl_test_find(trace, TL_ENTITY_HEAP, "0x20000400")].tally;
    assert_int_equal(tally->count, 1);
    assert_int_equal(tally->n_failures, 1);
}

TL_TEST(test_a_priority_is_not_claimed_before_its_first_change)
{
    g_autoptr(TlSnapshot) trace = play(START "20 priority A 5; 30 priority A -2; 40 idle");
    int32_t priority;
    assert_false(tl_snapshot_get_priority(trace, find_task(trace, "A"), 15000, &priority));
    assert_true(tl_snapshot_get_priority(trace, find_task(trace, "A"), 25000, &priority));
    assert_int_equal(priority, 5);
    assert_true(tl_snapshot_get_priority(trace, find_task(trace, "A"), 35000, &priority));
    assert_int_equal(priority, -2);
}

/* H waits for a lock that L holds, while M runs. */
static TlOutcome judge_inversion(const char *before, const char *lock, const char *lending)
{
    const char *taken = g_str_equal(lock, "sem") ? "sem-taken" : "mutex-locked";
    const char *give = g_str_equal(lock, "sem") ? "sem-give" : "mutex-unlock";
    g_autofree char *script = g_strdup_printf(
        "0 in idle; %s; 1000 ready L; out idle; in L; slept; %s; 1100 ready H; out L; in H; slept; %s-blocking; %s; "
        "pend H; out H; in L; "
        "1200 enter; ready M; exit; out L; in M; 3000 sleep; out M; in L; 3100 %s; ready H; out L; in H; %s; %s; "
        "3200 sleep; out H; in L; sleep; out L; in idle",
        before, taken, lock, lending, give, taken, give);
    g_autoptr(TlSnapshot) trace = play(script);
    static const char text[] = "[trace]\nforbid = priority-inversion\n";
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, rules, NULL);
    TlOutcome outcome = g_array_index(analysis->verdicts, TlVerdict, 0).outcome;
    assert_int_equal(analysis->findings->len, outcome != TL_OUTCOME_PASS);
    return outcome;
}

#define PREEMPTS(upper, lower)                                                                                         \
    "ready " lower "; out idle; in " lower "; enter; ready " upper "; exit; out " lower "; in " upper                  \
    "; sleep; out " upper "; in " lower "; sleep; out " lower "; in idle; "

TL_TEST(test_an_inversion_is_as_sure_as_the_order_that_preemptions_show)
{
    assert_int_equal(judge_inversion(PREEMPTS("H", "M"), "sem", ""), TL_OUTCOME_FAIL);
    assert_int_equal(judge_inversion(PREEMPTS("X", "M") PREEMPTS("H", "X"), "sem", ""), TL_OUTCOME_FAIL);
    assert_int_equal(judge_inversion(PREEMPTS("M", "H"), "sem", ""), TL_OUTCOME_PASS);
    assert_int_equal(judge_inversion("", "sem", ""), TL_OUTCOME_UNDECIDED);
    assert_int_equal(judge_inversion(PREEMPTS("H", "M") "priority M 1", "sem", ""), TL_OUTCOME_UNDECIDED);
    assert_int_equal(judge_inversion("", "mutex", "priority L 2"), TL_OUTCOME_PASS);
}

static TlOutcome judge(const char *script, const char *text)
{
    g_autoptr(TlSnapshot) trace = play(script);
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, rules, NULL);
    return g_array_index(analysis->verdicts, TlVerdict, 0).outcome;
}

TL_TEST(test_a_long_job_in_which_the_stream_begins_does_not_pass)
{
    static const struct {
        const char *work, *runner;
        int n_ticks;
        TlOutcome outcome;
    } cases[] = {
        { "", "A", 900, TL_OUTCOME_FAIL },         { "", "A", 2500, TL_OUTCOME_FAIL },
        { "sem-give", "A", 900, TL_OUTCOME_FAIL }, { "sem-give", "A", 1100, TL_OUTCOME_UNDECIDED },
        { "idle", "idle", 1100, TL_OUTCOME_PASS },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) script = g_string_new(NULL);
        int us = 0;
        for (int tick = 0; tick < cases[i].n_ticks; tick++, us += 1000)
            g_string_append_printf(script, "%d enter; %d exit; %s; ", us + 1, us + 3, cases[i].work);
        g_string_append_printf(script, "%s; out %s; in idle; ", cases[i].runner[0] == 'A' ? "sleep -100" : "",
                               cases[i].runner);
        g_string_append_printf(script, "%d enter; ready A; exit; out idle; in A; slept; %d sleep; out A; in idle",
                               us + 1000, us + 1100);
        assert_int_equal(judge(script->str, "[task A]\ndeadline = 50ms"), cases[i].outcome);
    }
}

typedef struct {
    int timeout_us;       /* 0 for sleeps until a given time */
    int period_us;        /* from one wake-up to the next, of which 100 are work */
    int late_us;          /* the last wake-up */
    const char *other;    /* has the CPU meanwhile */
    const char *and_then; /* in the last interrupt */
} Sleeper;

static char *dup_sleeper_script(Sleeper sleeper)
{
    GString *script = g_string_new("1 in B; sem-blocking; pend B; out B; in A; ");
    for (int i = 1; i <= 6; i++) {
        int due_us = i * sleeper.period_us;
        g_string_append_printf(script, "%d sleep %d; out A; in %s; %d enter; ready A; %s; exit; out %s; in A; slept; ",
                               due_us - sleeper.period_us + 100,
                               sleeper.timeout_us != 0 ? sleeper.timeout_us : -200 - due_us, sleeper.other,
                               due_us + (i == 6 ? sleeper.late_us : 0),
                               i == 6 && sleeper.and_then != NULL ? sleeper.and_then : "", sleeper.other);
    }
    int end_us = 6 * sleeper.period_us + sleeper.late_us + 100;
    g_string_append_printf(script, "%d sleep; out A; ", end_us);
    if (sleeper.and_then != NULL)
        g_string_append_printf(script, "in B; sem-taken; %d sem-blocking; pend B; out B; ", end_us + 100);
    g_string_append_printf(script, "in L; %d enter; exit", end_us + 200);
    return g_string_free(script, FALSE);
}

TL_TEST(test_a_sleep_that_ends_late_counts_from_when_it_was_due)
{
    static const struct {
        Sleeper sleeper;
        const char *rules;
        TlOutcome outcome;
    } cases[] = {
        { { 9900, 10000, 0, "L" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_PASS },
        { { 9900, 10000, 29000, "L" }, "[task A]\ndeadline = 28ms", TL_OUTCOME_FAIL },
        { { 9900, 10000, 29000, "L" }, "[task A]\ndeadline = 30ms", TL_OUTCOME_PASS },
        { { 9900, 10000, 29000, "L" }, "[trace]\nforbid = scheduler-held", TL_OUTCOME_FAIL },
        { { 0, 10000, 0, "L" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_PASS },
        { { 0, 10000, 3000, "L" }, "[task A]\ndeadline = 2ms", TL_OUTCOME_FAIL },
        /* A tick of 10 ms, and then one that may be as long but is not. */
        { { 10000, 20000, 0, "L" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_PASS },
        { { 10000, 10200, 3000, "L" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_UNDECIDED },
        /* K_FOREVER */
        { { -100, 10000, 29000, "L" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_PASS },
        /* Events are missing. */
        { { 9900, 10000, 1300000, "idle" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_UNDECIDED },
        { { 0, 10000, 1300000, "idle" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_UNDECIDED },
        { { 9900, 10000, 80000, "tracing_thread" }, "[task A]\ndeadline = 1ms", TL_OUTCOME_UNDECIDED },
        /* The same hold may have delayed another thread. */
        { { 9900, 10000, 0, "L", "ready B" }, "[task B]\ndeadline = 1ms", TL_OUTCOME_PASS },
        { { 9900, 10000, 29000, "L", "ready B" }, "[task B]\ndeadline = 1ms", TL_OUTCOME_UNDECIDED },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = dup_sleeper_script(cases[i].sleeper);
        TlOutcome outcome = judge(script, cases[i].rules);
        if (outcome != cases[i].outcome)
            fail_msg("case %zu has outcome %d", i, outcome);
    }
}

TL_TEST(test_a_sleep_that_is_overdue_as_the_stream_ends_counts)
{
    static const char rules[] = "[task A]\ndeadline = 1ms";
    assert_int_equal(judge(START "slept; 100 sleep 9900; out A; in L; 9000 sem-give", rules), TL_OUTCOME_PASS);
    assert_int_equal(judge(START "slept; 100 sleep 9900; out A; in L; 40000 sem-give", rules), TL_OUTCOME_FAIL);
}

TL_TEST(test_sleeps_until_given_times_show_that_the_stamps_went_round)
{
    g_autoptr(GString) script = g_string_new("1 in A; ");
    for (int i = 1; i <= 8; i++) {
        int due_us = i * 10000 + (i > 4 ? 4294967 : 0);
        g_string_append_printf(script, "%d sleep %d; out A; in idle; %d enter; ready A; exit; out idle; in A; ",
                               due_us - 9000, -200 - due_us, due_us);
    }
    g_autoptr(TlSnapshot) trace = play(script->str);
    assert_non_null(trace->doubts[TL_DOUBT_SILENCE]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_switch_out_is_a_preemption_unless_the_thread_waits),
        cmocka_unit_test(test_a_thread_that_is_preempted_on_its_way_to_sleep_is_still_ready),
        cmocka_unit_test(test_the_oldest_generation_says_that_it_has_no_response_times),
        cmocka_unit_test(test_a_switch_out_names_who_ran_where_switch_ins_are_missing),
        cmocka_unit_test(test_an_interrupt_without_an_exit_ends_at_its_last_event),
        cmocka_unit_test(test_each_contradiction_is_a_gap_from_before_the_silence),
        cmocka_unit_test(test_a_pause_is_a_gap_and_no_interrupt),
        cmocka_unit_test(test_a_queues_level_counts_from_a_wait_and_survives_a_late_return),
        cmocka_unit_test(test_a_queue_with_room_for_one_never_holds_two),
        cmocka_unit_test(test_blocks_are_counted_through_moves_and_failures),
        cmocka_unit_test(test_a_priority_is_not_claimed_before_its_first_change),
        cmocka_unit_test(test_a_long_job_in_which_the_stream_begins_does_not_pass),
        cmocka_unit_test(test_a_sleep_that_ends_late_counts_from_when_it_was_due),
        cmocka_unit_test(test_a_sleep_that_is_overdue_as_the_stream_ends_counts),
        cmocka_unit_test(test_sleeps_until_given_times_show_that_the_stamps_went_round),
        cmocka_unit_test(test_an_inversion_is_as_sure_as_the_order_that_preemptions_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
