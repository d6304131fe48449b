/* The state rules of Zephyr’s CTF backend. */
#include "tl-ctf-script.h"

#define A " thread_id=0xa0 name=a\n"
#define B " thread_id=0xb0 name=b\n"
#define IDLE " thread_id=0xc0 name=idle_00\n"

/* The traces have one event a line. */
/* clang-format off */

TL_TEST(test_a_thread_leaves_the_cpu_in_its_next_state)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load("",
        "10 0 thread_create" A
        "20 0 thread_switched_in" A
        "30 0 thread_switched_out" A
        "35 0 thread_switched_in" A
        "40 0 semaphore_take_blocking id=0x50\n"
        "45 0 thread_switched_out" A
        "50 0 thread_switched_in" IDLE
        "55 0 thread_sched_ready" A
        "60 0 thread_switched_out" IDLE
        "60 0 thread_switched_in" A
        "65 0 thread_suspend" A
        "70 0 thread_switched_out" A
        "75 0 thread_resume" A
        "80 0 thread_pending" A
        "85 0 thread_abort" A);
    assert_task(trace, "a", "10 waiting, 20 running, 30 waiting, 35 running, 45 blocked, 55 ready, 60 running, "
                            "70 suspended, 75 ready, 80 blocked, 85 none");
    assert_task(trace, "idle_00", "50 running, 60 waiting");
    assert_cpu(trace, "CPU 0", "20 running a, 30 none, 35 running a, 45 none, 50 idle idle_00, 60 running a, 70 none");
    assert_events(trace, TL_EVENT_WAIT, "40 by a: 0x50 0");
    assert_events(trace, TL_EVENT_WAKE, "55 by idle_00: a 0, 75 by : a 0");
    assert_string_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "a")].id, "0xa0");
    assert_string_equal(trace->system, "Zephyr");
    assert_contains(trace->doubts[TL_DOUBT_OMISSION], "a preemption cannot be told from the end of a job");
}

TL_TEST(test_interrupts_are_counted_by_depth)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load("",
        "10 0 thread_switched_in" A
        "15 0 isr_exit\n"
        "20 0 isr_enter\n"
        "25 0 isr_enter\n"
        "26 0 thread_ready" B
        "30 0 isr_exit\n"
        "40 0 isr_exit_to_scheduler\n");
    assert_task(trace, "a", "10 running, 20 interrupted, 40 running");
    assert_cpu(trace, "CPU 0", "10 running a, 20 irq ISR, 40 running a");
    assert_lane(trace, INTERRUPT, "ISR", INTERRUPT, 0, "20 irq, 40 none");
    assert_events(trace, TL_EVENT_WAKE, "26 by ISR: b 0");
    assert_int_equal(trace->n_offers, 0);
}

TL_TEST(test_names_priorities_and_locks)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load("",
        "10 0 thread_create thread_id=0xb0 name=unknown\n"
        "11 0 thread_switched_in thread_id=0xa0 name=\n"
        "12 0 thread_name_set" A
        "13 0 thread_priority_set thread_id=0xa0 name=unknown prio=-2\n"
        "20 0 mutex_lock_exit id=0x60 ret=0\n"
        "25 0 mutex_unlock_enter id=0x60\n"
        "30 0 semaphore_take_exit id=0x50 ret=-11\n");
    assert_task(trace, "0xb0", "10 waiting");
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "a")].priority, -2);
    assert_events(trace, TL_EVENT_TAKE, "20 by a: 0x60 -1");
    assert_events(trace, TL_EVENT_GIVE, "25 by a: 0x60 -1");
    assert_events(trace, TL_EVENT_WAIT_FAILED, "30 by a: 0x50 0");
    tl_test_find(trace, TL_ENTITY_MUTEX, "0x60");
    tl_test_find(trace, TL_ENTITY_SEMAPHORE, "0x50");
    assert_string_equal(trace->offers[0].option, "elf");
}

/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_thread_leaves_the_cpu_in_its_next_state),
        cmocka_unit_test(test_interrupts_are_counted_by_depth),
        cmocka_unit_test(test_names_priorities_and_locks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
