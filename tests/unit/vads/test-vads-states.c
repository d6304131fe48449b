/* The states of tasks, interrupts and CPUs. */
#include "tl-vads-writer.h"

TL_TEST(test_a_task_from_creation_to_termination)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_CREATION_BEGIN, 7);
    tl_vads_write(&log, 1, 1, VADS_CREATION_END, 2);
    tl_vads_write(&log, 2, 1, VADS_ACTIVATE, 2);
    tl_vads_write(&log, 3, 1, VADS_SWITCH, 2);
    tl_vads_write(&log, 4, 2, VADS_TERMINATE);
    tl_vads_write(&log, 5, 2, VADS_SWITCH, 1);
    tl_vads_write(&log, 6, 1, VADS_IDLE);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    assert_task(trace, "task 1", "0 running, 3000 ready, 5000 running, 6000 waiting");
    assert_task(trace, "task 2", "1000 suspended, 2000 ready, 3000 running, 5000 none");
    assert_lane(trace, TL_ENTITY_CPU, "CPU 0", "0 running task 1, 3000 running task 2, 5000 running task 1, 6000 idle");
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "task 2")].priority, 7);
}

TL_TEST(test_a_task_without_time_in_a_state_has_no_lane)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_TERMINATE);
    tl_vads_write(&log, 0, 2, VADS_CALL, 3);
    tl_vads_write(&log, 1, 2, VADS_SWITCH, 4);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 1);
    assert_task(trace, "task 2", "0 running, 1000 blocked");
}

TL_TEST(test_a_call_wakes_a_select_or_the_accept_of_its_entry)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_ACCEPT, 5);
    tl_vads_write(&log, 0, 1, VADS_KERNEL_WAIT, 1); /* the first wait stays the open one */
    tl_vads_write(&log, 1, 2, VADS_SELECT);
    tl_vads_write(&log, 2, 3, VADS_CALL, 1, 6);
    tl_vads_write(&log, 3, 4, VADS_CALL, 1, 5);
    tl_vads_write(&log, 4, 5, VADS_CALL, 2, 9);
    tl_vads_write(&log, 5, 5, VADS_IDLE);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    assert_task(trace, "task 1", "0 running, 1000 blocked, 3000 ready");
    assert_task(trace, "task 2", "0 unknown, 1000 running, 2000 blocked, 4000 ready");
    assert_task(trace, "task 3", "0 unknown, 2000 running, 3000 blocked");
}

TL_TEST(test_a_signal_wakes_the_oldest_that_still_waits)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_SEMAPHORE_WAIT, 0x20);
    for (int task = 2; task <= 4; task++)
        tl_vads_write(&log, 0, task, VADS_SEMAPHORE_WAIT, 0x10);
    tl_vads_write(&log, 0, 4, VADS_IDLE);
    tl_vads_write(&log, 1, 2, VADS_SEMAPHORE_TIMEOUT, 0x10);
    tl_vads_write(&log, 2, 5, VADS_SEMAPHORE_SIGNAL, 0x10);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    assert_task(trace, "task 1", "0 blocked");
    assert_task(trace, "task 2", "0 blocked, 1000 ready");
    assert_task(trace, "task 3", "0 blocked, 2000 ready");
    assert_task(trace, "task 4", "0 blocked");
}

TL_TEST(test_interrupts_nest_and_hold_back_implied_switches)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 0, VADS_SWITCH, 1);
    tl_vads_write(&log, 0, 1, VADS_INTERRUPT_EXIT, 9);
    tl_vads_write(&log, 1, 1, VADS_INTERRUPT, 30);
    tl_vads_write(&log, 2, 1, VADS_INTERRUPT, 66);
    tl_vads_write(&log, 2, 3, VADS_RAISE);
    tl_vads_write(&log, 3, 1, VADS_INTERRUPT_EXIT, 66);
    tl_vads_write(&log, 4, 1, VADS_SWITCH, 2);
    tl_vads_write(&log, 5, 2, VADS_INTERRUPT_EXIT, 30);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    assert_task(trace, "task 1", "0 running, 1000 interrupted, 4000 ready");
    assert_task(trace, "task 2", "0 unknown, 4000 interrupted, 5000 running");
    TlEntityId outer = tl_test_find(trace, TL_ENTITY_INTERRUPT, "interrupt 30");
    assert_steps(trace, tl_snapshot_next_lane(trace, outer, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY),
                 "1000 irq, 2000 interrupted, 3000 irq, 5000 none");
}

TL_TEST(test_a_task_moves_between_processors)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("le56");
    tl_vads_write(&log, 0, 0, VADS_SWITCH, 1);
    log.node = 1;
    tl_vads_write(&log, 1, 0, VADS_SWITCH, 1);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    assert_task(trace, "task 1", "0 running");
    assert_lane(trace, TL_ENTITY_CPU, "CPU 0", "0 running task 1, 1000 unknown");
    assert_lane(trace, TL_ENTITY_CPU, "CPU 1", "0 unknown, 1000 running task 1");
}

TL_TEST(test_without_switches_a_kernel_wait_gives_up_the_cpu)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("le48");
    tl_vads_write(&log, 0, 1, VADS_DELAY);
    tl_vads_write(&log, 1, 1, VADS_KERNEL_WAIT, 1);
    tl_vads_write(&log, 2, 2, VADS_RAISE);
    tl_vads_write(&log, 3, 2, VADS_SIGNAL_WAIT, 1);
    g_autoptr(TlSnapshot) threaded = tl_vads_writer_decode(&log);
    assert_task(threaded, "task 1", "0 running, 1000 blocked, 3000 ready");
    assert_lane(threaded, TL_ENTITY_CPU, "CPU 0", "0 running task 1, 1000 unknown, 2000 running task 2, 3000 unknown");

    tl_vads_write(&log, 4, 2, VADS_IDLE);
    g_autoptr(TlSnapshot) switched = tl_vads_writer_decode(&log);
    assert_task(switched, "task 1", "0 running, 2000 blocked, 3000 ready");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_task_from_creation_to_termination),
        cmocka_unit_test(test_a_task_without_time_in_a_state_has_no_lane),
        cmocka_unit_test(test_a_call_wakes_a_select_or_the_accept_of_its_entry),
        cmocka_unit_test(test_a_signal_wakes_the_oldest_that_still_waits),
        cmocka_unit_test(test_interrupts_nest_and_hold_back_implied_switches),
        cmocka_unit_test(test_a_task_moves_between_processors),
        cmocka_unit_test(test_without_switches_a_kernel_wait_gives_up_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
