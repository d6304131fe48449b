/* The dialect of FreeRTOS-BTF-Trace. */
#include "tl-btf-test.h"

TL_TEST(test_task_is_the_id_in_its_label)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,Core_7,0,C,Core_7,0,set_frequency,1000\n"
                                                     "1,Core_7,0,T,[0/0010]Work,0,preempt,create pri:3\n"
                                                     "2,[0/0000],0,T,[0/0010]Work,0,resume,\n"
                                                     "3,Core_0,0,T,[0/0010]Work,0,preempt,\n"
                                                     "4,[0/0003]Other,0,T,[01/10]Work,0,resume,\n"
                                                     "5,Core_0,0,T,[1/0011],0,resume,\n"
                                                     "6,Core_0,0,T,(0012)Work,0,resume,\n");
    const TlEntity *work = &trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "Work")];
    assert_string_equal(trace->system, "FreeRTOS");
    assert_string_equal(work->id, "10");
    assert_int_equal(work->priority, 3);
    assert_task(trace, "Work", "1 ready, 2 running, 3 waiting, 4 running, 5 waiting");
    assert_task(trace, "11", "0 unknown, 5 running");
    assert_cpu(trace, "Core_0", "0 unknown, 2 running Work, 3 idle, 6 running Work");
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_TASK), 3);
    assert_int_equal(trace->n_cpus, 2);
    assert_int_equal(trace->facts, TL_FACT_SCHEDULING);
}

TL_TEST(test_core_of_a_target_without_a_label)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("#creator synthetic_trace_gen\n"
                                                     "0,Core_9,0,T,IDLE1,0,preempt,task_create\n"
                                                     "1,[1/5]A,0,T,IDLE1,0,resume,\n"
                                                     "2,IDLE1,0,T,IDLE1,0,preempt,\n"
                                                     "3,Core_2,0,T,B,0,resume,\n"
                                                     "4,rubbish,0,T,D,0,resume,\n");
    assert_cpu(trace, "Core_1", "0 unknown, 1 idle IDLE1, 2 idle");
    assert_cpu(trace, "Core_2", "0 unknown, 3 running B");
    assert_cpu(trace, "Core_0", "0 unknown, 4 running D");
    assert_int_equal(trace->n_cpus, 3);
}

TL_TEST(test_held_tasks)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,x,0,T,[0/1]A[2],0,resume,\n"
                                                     "1,Core_0,0,STI,task,0,trigger,suspend A[2][1]\n"
                                                     "2,x,0,T,[0/1]A[2],0,preempt,\n"
                                                     "3,Core_0,0,STI,task,0,trigger,resume A[2][1]\n"
                                                     "4,Core_0,0,STI,task,0,trigger,delete A[2][1]\n"
                                                     "5,x,0,T,[0/1]A[2],0,resume,\n"
                                                     "6,x,0,T,[0/1]A[2],0,preempt,\n"
                                                     "7,Core_0,0,STI,task,0,trigger,resume A[2][1]\n"
                                                     "8,Core_0,0,STI,task,0,trigger,delete Unknown[9]\n"
                                                     "9,Core_1,0,R,(0001)A[2],0,preempt,delete\n");
    assert_task(trace, "A[2]", "0 running, 2 suspended, 3 ready, 4 suspended, 5 running, 6 waiting, 9 suspended");
    assert_event(trace, 1, "suspend A[2]>A[2] @Core_0");
    assert_event(trace, 9, "task-end >A[2]");
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_TASK), 1);
}

TL_TEST(test_tick_is_an_interrupt)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,x,0,T,[0/1]A,0,resume,\n"
                                                     "2,TICK,0,T,TICK,0,resume,tick_0\n"
                                                     "5,TICK,0,T,TICK,0,preempt,\n");
    assert_task(trace, "A", "0 running, 2 interrupted, 5 running");
    assert_isr(trace, "TICK", "2 irq, 5 none");
    assert_calls(trace, "TICK", 1, 3);
}

TL_TEST(test_notes)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("0,x,0,T,[0/1]A,0,resume,\n"
                                                     "1,Core_0,0,STI,mutex,0,trigger,take 0x80\n"
                                                     "2,Core_0,0,STI,queue,0,trigger,send 0x90\n"
                                                     "3,Core_0,0,STI,task,0,trigger,priority_inherit A[1] pri:4\n"
                                                     "4,Core_0,0,STI,tag3_event,0,trigger,120\n"
                                                     "5,Core_0,0,STI,interval_start,0,trigger,1 tid:1\n"
                                                     "6,A,0,R,f,0,start\n");
    assert_event(trace, 1, "take A>mutex 0x80=-1 @Core_0");
    assert_event(trace, 2, "give A>queue 0x90=-1 @Core_0");
    assert_event(trace, 3, "priority A>A=4 @Core_0");
    assert_logged(trace, 5, "trigger: stimulus=interval_start, note=1 tid:1");
    assert_steps(trace, tl_test_find(trace, TL_ENTITY_COUNTER, "tag3_event"), "4 120");
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_MUTEX), 1);
    assert_int_equal(tl_btf_test_count(trace, TL_ENTITY_REGION), 1); /* the interval, and no runnable */
    assert_int_equal(trace->task_urgency, TL_URGENCY_LARGER_FIRST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_task_is_the_id_in_its_label),
        cmocka_unit_test(test_core_of_a_target_without_a_label),
        cmocka_unit_test(test_held_tasks),
        cmocka_unit_test(test_tick_is_an_interrupt),
        cmocka_unit_test(test_notes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
