/* Runnables, as regions under their callers. */
#include "tl-btf-test.h"

#include "tl-intake.h"

static void assert_lane(const TlSnapshot *trace, TlEntityKind kind, const char *owner, unsigned depth,
                        const char *steps)
{
    assert_steps(trace, tl_btf_test_find_lane(trace, tl_test_find(trace, kind, owner), TL_ENTITY_REGION_LANE, depth),
                 steps);
}

TL_TEST(test_calls_pause_with_their_caller)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C,0,T,A,0,start\n"
                                                     "1,A,0,R,f,0,start\n"
                                                     "2,A,0,R,g,0,start\n"
                                                     "3,C,0,T,A,0,preempt\n"
                                                     "4,A,0,R,g,9,suspend\n"
                                                     "5,C,0,T,A,0,poll\n"
                                                     "6,A,0,R,g,0,resume\n"
                                                     "7,A,0,R,g,0,terminate\n"
                                                     "9,C,0,T,A,0,terminate\n"
                                                     "10,A,0,R,f,0,start\n"
                                                     "12,C,0,T,A,1,start\n"
                                                     "13,S,0,STI,S,0,trigger\n");
    assert_lane(trace, TL_ENTITY_TASK, "A", 0,
                "1 entered f, 3 paused f, 5 continued f, 9 none, 10 entered f, 10 paused f, 12 continued f");
    assert_lane(trace, TL_ENTITY_TASK, "A", 1, "2 entered g, 3 paused g, 6 continued g, 7 none");
    assert_calls(trace, "f", 2, 7);
    assert_calls(trace, "g", 1, 2);
    assert_event(trace, 1, "region-enter A>f @C");
    assert_event(trace, 7, "region-leave A>g @C");
}

TL_TEST(test_trace_that_begins_inside_calls)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,A,0,R,g,0,terminate\n"
                                                     "1,A,0,R,g,0,suspend\n"
                                                     "2,A,0,R,f,0,resume\n"
                                                     "5,C,0,T,A,0,preempt\n"
                                                     "9,A,0,R,f,0,terminate\n");
    assert_lane(trace, TL_ENTITY_TASK, "A", 0, "2 continued f, 5 paused f, 9 none");
    assert_calls(trace, "f", 0, 3);
    assert_calls(trace, "g", 0, 0);
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_PROCESS), 0);
}

TL_TEST(test_caller_that_is_no_process)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,main,0,R,f,0,start\n"
                                                     "1,main,0,R,f,0,start\n"
                                                     "3,main,0,R,f,0,terminate\n"
                                                     "7,main,0,R,f,0,terminate\n");
    assert_lane(trace, TL_ENTITY_PROCESS, "main", 1, "1 entered f, 3 none");
    assert_calls(trace, "f", 2, 9);
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_TASK), 0);
    assert_int_equal(trace->n_cpus, 0);
}

/* As in a live capture, where the sorter holds little and a snapshot is taken before the end. */
TL_TEST(test_caller_that_turns_out_to_be_a_task)
{
    const char *text = "#timeScale ns\n"
                       "0,Core_7,0,C,Core_7,0,idle\n"
                       "0,A,0,R,f,0,start\n"
                       "4,Core_2,0,T,A,0,preempt\n"
                       "6,Core_2,0,T,A,0,resume\n"
                       "7,A,0,R,f,0,terminate\n";
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder, .order = { .slack_ns = 0, .max_held = 0 } };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    assert_true(tl_intake_feed(intake, (const uint8_t *)text, strlen(text), NULL));
    g_autoptr(TlSnapshot) trace = tl_builder_snapshot(builder);
    assert_lane(trace, TL_ENTITY_PROCESS, "A", 0, "0 entered f, 4 none f, 4 none");
    assert_lane(trace, TL_ENTITY_TASK, "A", 0, "4 continued f, 4 paused f, 6 continued f, 7 none");
    assert_calls(trace, "f", 1, 5);
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_CPU, "Core_7")].number, 1);
}

TL_TEST(test_only_a_started_instance_takes_the_calls_with_it)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,S,0,T,A,0,activate\n"
                                                     "1,A,0,R,f,0,start\n"
                                                     "2,C,0,T,A,1,start\n"
                                                     "5,C,0,T,A,2,start\n"
                                                     "9,C,0,T,A,2,terminate\n");
    assert_calls(trace, "f", 1, 3);
}

TL_TEST(test_calls_that_overlap_do_not_sink_for_ever)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(text, "%d,S,0,R,f%d,0,start\n%d,S,0,R,f%d,0,terminate\n", 2 * i, i % 2, 2 * i + 1,
                               1 - i % 2);
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text->str);
    assert_calls(trace, "f0", 1500, 4500);
    assert_in_range(tl_btf_test_count(trace, TL_ENTITY_REGION_LANE), 2, 16);
    assert_int_equal(trace->n_warnings, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calls_pause_with_their_caller),
        cmocka_unit_test(test_trace_that_begins_inside_calls),
        cmocka_unit_test(test_caller_that_is_no_process),
        cmocka_unit_test(test_caller_that_turns_out_to_be_a_task),
        cmocka_unit_test(test_only_a_started_instance_takes_the_calls_with_it),
        cmocka_unit_test(test_calls_that_overlap_do_not_sink_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
