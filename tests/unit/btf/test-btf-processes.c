/* Tasks, interrupts, their instances and their cores; signals and other objects. */
#include "tl-btf-test.h"

#include <inttypes.h>

/* Each job reads "number:start-end". */
static void assert_jobs(const TlSnapshot *trace, TlEntityKind kind, const char *name, const char *expected)
{
    const TlSpans *jobs = &trace->entities[tl_test_find(trace, kind, name)].spans;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < tl_spans_get_length(jobs); i++) {
        const TlSpan *job = tl_spans_get(jobs, i);
        g_string_append_printf(text, "%s%" PRId64 ":%" PRId64 "-%" PRId64, i > 0 ? " " : "", job->value, job->start_ns,
                               job->end_ns);
    }
    assert_string_equal(text->str, expected);
}

TL_TEST(test_every_transition)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,S,0,T,B,0,mtalimitexceeded\n"
                                                     "1,S,0,T,A,4,activate\n"
                                                     "2,C,0,T,A,4,start\n"
                                                     "3,C,0,T,A,4,preempt\n"
                                                     "4,C,0,T,A,4,resume\n"
                                                     "5,C,0,T,A,4,wait\n"
                                                     "6,C,0,T,A,4,release\n"
                                                     "7,C,0,T,A,4,poll\n"
                                                     "8,C,0,T,A,4,park\n"
                                                     "9,C,0,T,A,4,poll_parking\n"
                                                     "10,C,0,T,A,4,run\n"
                                                     "11,C,0,T,A,4,release\n"
                                                     "12,C,0,T,A,4,park\n"
                                                     "13,C,0,T,A,4,release_parking\n"
                                                     "14,C,0,T,A,4,terminate\n");
    assert_task(trace, "A",
                "0 unknown, 1 ready, 2 running, 3 ready, 4 running, 5 blocked, 6 ready, 7 polling, 8 parking, 9 "
                "polling, 10 running, 12 parking, 13 ready, 14 suspended");
    assert_task(trace, "B", "0 unknown");
    assert_jobs(trace, TL_ENTITY_TASK, "A", "4:1-14");
    assert_event(trace, 1, "job-activate >A=4");
    assert_event(trace, 2, "job-start A>A=4 @C");
    assert_event(trace, 4, "switch A>A=4 @C");
    assert_event(trace, 14, "job-finish A>A=4 @C");
    assert_int_equal(trace->facts, TL_FACT_SCHEDULING | TL_FACT_WAKE_UPS | TL_FACT_JOBS);
    assert_int_equal(trace->n_cpus, 1);
    assert_warned(trace, "without an event that put it on a core", 2, 8);
    assert_int_equal(trace->n_warnings, 1);
}

TL_TEST(test_queued_activations_with_one_number)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,S,0,T,A,0,activate\n"
                                                     "1,C,0,T,A,0,start\n"
                                                     "2,S,0,T,A,0,activate\n"
                                                     "3,S,0,T,A,0,activate\n"
                                                     "5,C,0,T,A,0,terminate\n"
                                                     "6,C,0,T,A,0,start\n"
                                                     "8,C,0,T,A,0,terminate\n"
                                                     "8,C,0,T,A,0,start\n"
                                                     "9,C,0,T,A,0,terminate\n");
    assert_task(trace, "A", "0 ready, 1 running, 5 ready, 6 running, 9 suspended");
    assert_jobs(trace, TL_ENTITY_TASK, "A", "0:0-5 1:2-8 2:3-9");
}

TL_TEST(test_start_discards_instances_whose_ends_were_lost)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,S,0,T,A,0,activate\n"
                                                     "1,C,0,T,A,0,start\n"
                                                     "2,S,0,T,A,1,activate\n"
                                                     "3,S,0,T,A,2,activate\n"
                                                     "4,C,0,T,A,2,start\n"
                                                     "5,C,0,T,A,2,terminate\n");
    assert_task(trace, "A", "0 ready, 1 running, 5 suspended");
    assert_jobs(trace, TL_ENTITY_TASK, "A", "2:3-5");
    assert_warned(trace, "must have been lost", 2, 5);
}

TL_TEST(test_instance_on_another_core_lives_until_a_start_reaches_it)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C0,0,T,A,0,start\n"
                                                     "1,C1,0,T,A,1,start\n"
                                                     "2,C2,0,T,A,2,start\n"
                                                     "3,C1,0,T,A,1,wait\n"
                                                     "4,C0,0,T,A,3,start\n"
                                                     "5,C0,0,T,A,3,terminate\n"
                                                     "6,C2,0,T,A,2,terminate\n");
    assert_task(trace, "A", "0 running, 6 suspended");
    assert_warned(trace, "must have been lost", 2, 5);
    assert_false(trace->facts & TL_FACT_JOBS);
}

TL_TEST(test_instances_are_compared_as_text)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,S,0,T,A,1,activate\n"
                                                     "1,C,0,T,A,01,terminate\n"
                                                     "2,C,0,T,A,,terminate\n"
                                                     "3,C,0,T,A,1,terminate\n");
    assert_task(trace, "A", "0 ready, 3 suspended");
}

TL_TEST(test_tasks_share_cores)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C0,0,T,A,0,poll\n"
                                                     "1,C0,0,T,B,0,start\n"
                                                     "2,C0,0,T,A,0,resume\n"
                                                     "2,C0,0,T,B,0,wait\n"
                                                     "3,C1,0,T,A,0,resume\n"
                                                     "4,C0,0,T,[Idle2],0,start\n");
    assert_task(trace, "A", "0 polling, 1 parking, 2 running");
    assert_task(trace, "B", "0 unknown, 1 running, 2 blocked");
    assert_cpu(trace, "C0", "0 running A, 1 running B, 2 running A, 3 idle, 4 idle [Idle2]");
    assert_cpu(trace, "C1", "0 unknown, 3 running A");
}

TL_TEST(test_interrupts_nest_above_the_task)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C,0,I,X,0,start\n"
                                                     "1,C,0,I,X,0,terminate\n"
                                                     "2,S,0,I,X,1,activate\n"
                                                     "3,C,0,I,X,1,start\n"
                                                     "4,C,0,T,A,0,poll\n"
                                                     "5,C,0,ISR,Y,0,start\n"
                                                     "7,C,0,ISR,Y,0,terminate\n"
                                                     "8,C,0,I,X,1,preempt\n"
                                                     "9,C,0,I,X,1,resume\n"
                                                     "10,C,0,I,X,1,terminate\n");
    assert_task(trace, "A", "0 unknown, 4 interrupted, 8 polling, 9 interrupted, 10 polling");
    assert_isr(trace, "X", "0 irq, 1 none, 2 ready, 3 irq, 5 interrupted, 7 irq, 8 ready, 9 irq, 10 none");
    assert_cpu(trace, "C", "0 irq X, 1 unknown, 3 irq X, 5 irq Y, 7 irq X, 8 running A, 9 irq X, 10 running A");
    assert_calls(trace, "X", 2, 5);
    assert_jobs(trace, TL_ENTITY_INTERRUPT, "X", "1:2-10");
    assert_event(trace, 9, "interrupt-leave X>X=1 @C");
}

TL_TEST(test_sources_that_are_not_cores)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,Core_9,0,T,A,0,activate\n"
                                                     "1,A,0,T,A,0,start\n"
                                                     "2,Core_5,0,T,B,0,start\n"
                                                     "3,B,0,T,D,0,start\n"
                                                     "4,,0,T,A,0,terminate\n");
    assert_cpu(trace, "Core_0", "0 unknown, 1 running A, 4 idle");
    assert_cpu(trace, "Core_5", "0 unknown, 2 running B, 3 running D");
    assert_int_equal(trace->n_cpus, 2);
}

TL_TEST(test_cores_are_numbered_by_name)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,Core_10,0,T,A,0,start\n"
                                                     "0,S,0,C,Core_02,0,idle\n"
                                                     "0,CPU9,0,T,B,0,start\n"
                                                     "0,Core_1,0,T,D,0,start\n"
                                                     "0,Core_,0,T,E,0,start\n");
    static const char *const names[] = { "CPU9", "Core_", "Core_1", "Core_02", "Core_10" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_CPU, names[i])].number, i);
    assert_cpu(trace, "Core_02", "0 unknown");
}

TL_TEST(test_signals_with_numbers_are_counters)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C,0,T,A,0,start\n"
                                                     "1,A,0,SIG,Speed,0,write,off\n"
                                                     "2,A,0,SIG,Speed,0,write,42\n"
                                                     "3,A,0,SIG,Speed,0,read,-1.5\n"
                                                     "4,A,0,SIG,Speed,0,write,0x10\n"
                                                     "5,A,0,SIG,Mode,0,write,nan\n");
    assert_steps(trace, tl_test_find(trace, TL_ENTITY_COUNTER, "Speed"), "2 42, 3 -1.5, 4 16");
    assert_event(trace, 2, "counter A>Speed=42 @C");
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_COUNTER), 1);
}

TL_TEST(test_semaphores_and_os_events)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,C0,0,T,A,0,start\n"
                                                     "0,C1,0,T,B,0,start\n"
                                                     "1,A,0,SEM,Lock,0,assigned,1\n"
                                                     "2,B,0,SEM,Lock,0,waiting,2\n"
                                                     "3,A,0,SEM,Lock,0,released,2\n"
                                                     "4,A,0,EVENT,Done,0,wait_event\n"
                                                     "4,C0,0,T,A,0,wait\n"
                                                     "5,B,0,EVENT,Done,0,set_event,A\n"
                                                     "5,C0,0,T,A,0,release\n");
    assert_event(trace, 2, "take A>Lock=-1 @C0");
    assert_event(trace, 3, "wait B>Lock @C1");
    assert_event(trace, 4, "give A>Lock=-1 @C0");
    assert_event(trace, 5, "wait A>Done @C0");
    assert_event(trace, 7, "give B>Done=-1 @C1");
    assert_event(trace, 8, "wake B>A @C0");
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_SEMAPHORE), 1);
    assert_true((trace->facts & TL_FACT_LOCKS) && (trace->facts & TL_FACT_WAIT_OBJECTS));
}

/* The values are those that the scheduler model counted while it drove the writer. */
TL_TEST(test_file_from_libbtf)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("btf/libbtf-3cores.btf");
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    const TlEntity *fusion = &trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "Fusion")];
    assert_int_equal(tl_series_sum(&fusion->series, trace->range).ns[TL_STATE_RUNNING], 7740000);
    assert_calls(trace, "CanRx", 81, 2850000);
    assert_calls(trace, "Ctl_Step", 30, 9700000);
    assert_int_equal(trace->n_warnings, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_transition),
        cmocka_unit_test(test_queued_activations_with_one_number),
        cmocka_unit_test(test_start_discards_instances_whose_ends_were_lost),
        cmocka_unit_test(test_instance_on_another_core_lives_until_a_start_reaches_it),
        cmocka_unit_test(test_instances_are_compared_as_text),
        cmocka_unit_test(test_tasks_share_cores),
        cmocka_unit_test(test_interrupts_nest_above_the_task),
        cmocka_unit_test(test_sources_that_are_not_cores),
        cmocka_unit_test(test_cores_are_numbered_by_name),
        cmocka_unit_test(test_signals_with_numbers_are_counters),
        cmocka_unit_test(test_semaphores_and_os_events),
        cmocka_unit_test(test_file_from_libbtf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
