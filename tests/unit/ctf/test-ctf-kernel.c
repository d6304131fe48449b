/* The state rules of kernel traces. */
#include "tl-ctf-script.h"

/* The traces have one event a line. */
/* clang-format off */

static const char *get_process_name(const TlSnapshot *trace, const char *thread)
{
    return trace->entities[trace->entities[tl_test_find(trace, TL_ENTITY_TASK, thread)].parent].name;
}

static const char *get_interrupt_id(const TlSnapshot *trace, const char *name)
{
    return trace->entities[tl_test_find(trace, TL_ENTITY_INTERRUPT, name)].id;
}

TL_TEST(test_switches)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1.0"),
        "10 0 other\n"
        "20 0 " TL_SWITCH(0, 0, 1)
        "30 0 " TL_SWITCH(1, 0, 2)
        "40 0 " TL_SWITCH(2, 1, 0)
        "50 2 other\n");
    assert_task(trace, "t1", "10 unknown, 20 running, 30 ready");
    assert_task(trace, "t2", "10 unknown, 30 running, 40 blocked");
    assert_cpu(trace, "CPU 0", "10 unknown, 20 running t1, 30 running t2, 40 idle");
    assert_events(trace, TL_EVENT_SWITCH, "20 by : t1 0, 30 by t1: t2 0, 40 by t2:  0");
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 2);
    assert_string_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "t2")].id, "2");
    assert_int_equal(trace->n_cpus, 3);
    assert_int_equal(trace->n_warnings, 0);
    assert_int_equal(trace->facts, TL_FACT_SCHEDULING | TL_FACT_PREEMPTIONS);
    assert_int_equal(trace->task_urgency, TL_URGENCY_SMALLER_FIRST);
    assert_string_equal(trace->system, "Linux");
}

TL_TEST(test_prev_state_depends_on_the_kernel)
{
    static const int values[] = { 0, 1024, 4096, 2, 130, 1026, 4, 16, 32, 64, 128, 256, 512 };
    static const struct {
        const char *environment, *initials; /* of ready, blocked, waiting, and unknown for none */
    } kernels[] = {
        { LINUX("3.8.13"),        "rrrbbbwwwuwwr" },
        { LINUX("3.9"),           "rrrbbbwwwuwww" },
        { LINUX("4.13.9-arch"),   "rrrbbbwwwuwww" },
        { LINUX("4.14.0"),        "rrrbbbwuuwbrw" },
        { LINUX("10.0"),          "rrrbbbwuuwbrw" },
        { "domain = \"kernel\";", "rrrbbbwwwuwww" },
    };
    g_autoptr(GString) events = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        g_string_append_printf(events, "10 0 sched_switch prev_tid=%zu prev_state=%d next_tid=0\n", i + 1, values[i]);
    for (size_t k = 0; k < G_N_ELEMENTS(kernels); k++) {
        g_autoptr(TlSnapshot) trace = tl_ctf_script_load(kernels[k].environment, events->str);
        g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
        g_autoptr(GString) initials = g_string_new(NULL);
        for (size_t i = 0; i < tasks->len; i++) {
            const TlSeries *series = &trace->entities[g_array_index(tasks, TlEntityId, i)].series;
            g_string_append_c(initials, tl_state_get_key(tl_series_at(series, 10).state)[0]);
        }
        assert_string_equal(initials->str, kernels[k].initials);
    }
}

TL_TEST(test_a_life_from_fork_to_free_and_its_id_again)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("4.18"),
        "10 0 " TL_SWITCH(0, 0, 1)
        "15 0 syscall_entry_clone\n"
        "20 0 sched_process_fork parent_tid=1 parent_pid=1 child_comm=t1 child_tid=2 child_pid=1\n"
        "25 0 sched_wakeup_new tid=2\n"
        "30 1 " TL_SWITCH(0, 0, 2)
        "35 1 syscall_exit_clone\n"
        "40 1 syscall_entry_exit\n"
        "45 1 sched_process_exit tid=2\n"
        "50 1 " TL_SWITCH(2, 128, 0)
        "55 1 sched_process_free tid=2\n"
        "58 0 syscall_exit_clone\n"
        "60 0 sched_process_fork parent_tid=1 parent_pid=1 child_comm=t1 child_tid=2 child_pid=2\n"
        "70 1 " TL_SWITCH(0, 0, 2)
        "80 1 " TL_SWITCH(2, 128, 0));
    assert_task(trace, "t2", "20 blocked, 25 ready, 30 syscall, 35 running, 40 syscall, 50 none, 60 blocked, "
                             "70 running, 80 blocked");
    assert_lane(trace, TASK, "t2", REGION, 0, "20 unfinished clone, 35 none, 40 unfinished exit, 50 none");
    assert_lane(trace, TASK, "t1", REGION, 0, "15 entered clone, 58 none");
    assert_events(trace, TL_EVENT_TASK_CREATE, "20 by t1: t2 0, 60 by t1: t2 0");
    assert_events(trace, TL_EVENT_TASK_END, "45 by t2: t2 0");
    assert_string_equal(get_process_name(trace, "t1"), "t1");
    assert_string_equal(get_process_name(trace, "t2"), "t2");
}

TL_TEST(test_the_state_dump_only_fills_gaps)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(0, 0, 1)
        "20 0 lttng_statedump_process_state tid=1 pid=1 name=stale status=5\n"
        "21 0 lttng_statedump_process_state tid=3 pid=2 name=worker status=2\n"
        "22 0 lttng_statedump_process_state tid=2 pid=2 name=leader status=5\n"
        "23 0 lttng_statedump_process_state tid=5 pid=4 name=orphan status=4\n"
        "30 1 " TL_SWITCH(0, 0, 6)
        "31 1 other ctx.tid=6 ctx.pid=2\n");
    assert_task(trace, "t1", "10 running");
    assert_task(trace, "worker", "10 unknown, 21 ready");
    assert_task(trace, "leader", "10 unknown, 22 waiting");
    assert_task(trace, "orphan", "10 unknown");
    assert_string_equal(get_process_name(trace, "worker"), "leader");
    assert_string_equal(get_process_name(trace, "orphan"), "4");
    assert_string_equal(get_process_name(trace, "t6"), "leader");
}

TL_TEST(test_a_wake_up_is_told_once_with_its_waker)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(2, 1, 1)
        "11 1 " TL_SWITCH(3, 1, 0)
        "12 2 " TL_SWITCH(4, 1, 0)
        "20 0 sched_waking tid=2\n"
        "21 1 sched_wakeup tid=2\n"
        "22 1 sched_wakeup tid=1\n"
        "23 1 sched_wakeup tid=0\n"
        "30 0 sched_migrate_task tid=3\n"
        "31 0 sched_wakeup tid=3\n"
        "40 0 irq_handler_entry irq=7\n"
        "41 0 sched_waking tid=4\n"
        "42 0 sched_waking tid=1\n"
        "43 0 irq_handler_exit irq=7\n"
        "50 1 sched_migrate_task tid=1\n");
    assert_events(trace, TL_EVENT_WAKE, "20 by t1: t2 0, 30 by t1: t3 0, 41 by IRQ 7: t4 0");
    assert_task(trace, "t1", "10 running, 40 interrupted, 43 running");
    assert_task(trace, "t3", "10 unknown, 11 blocked, 30 ready");
}

TL_TEST(test_priorities_share_one_scale)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("3.10"),
        "10 0 " TL_SWITCH(1, 1, 0)
        "20 0 sched_wakeup tid=1 prio=120\n"
        "30 0 sched_pi_setprio tid=1 newprio=-51\n"
        "40 0 sched_wakeup tid=1 prio=9\n");
    assert_lane(trace, TASK, "t1", PRIORITY, 0, "10 20, 30 -51, 40 -91");
    assert_events(trace, TL_EVENT_PRIORITY, "30 by : t1 -51");
}

static int32_t get_priority(const TlSnapshot *trace, const char *thread)
{
    return trace->entities[tl_test_find(trace, TL_ENTITY_TASK, thread)].priority;
}

TL_TEST(test_a_thread_has_the_priority_that_it_ran_with)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(0, 0, 1)
        "12 0 syscall_entry_sched_setscheduler\n"
        "14 0 syscall_exit_sched_setscheduler\n"
        "30 0 " TL_SWITCH_AT(1, -11, 0, 2, -31)
        "35 0 sched_pi_setprio tid=1 newprio=-31\n"
        "40 0 " TL_SWITCH_AT(2, -31, 1, 1, -31)
        "200 0 " TL_SWITCH_AT(1, -31, 0, 3, -91)
        "210 0 " TL_SWITCH_AT(3, -91, 1, 1, -31)
        "215 0 sched_pi_setprio tid=1 newprio=-31\n"
        "220 0 " TL_SWITCH_AT(1, -11, 1, 0, 20));
    assert_int_equal(get_priority(trace, "t1"), -11);
    assert_lane(trace, TASK, "t1", PRIORITY, 0, "10 20, 14 -11, 35 -31, 220 -11");
}

TL_TEST(test_an_old_wake_up_is_not_believed_before_its_scale_shows)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(
        LINUX("3.10") "tracer_name = \"lttng-modules\"; tracer_major = 2; tracer_minor = 5;",
        "10 0 sched_wakeup tid=1 prio=9\n"
        "20 0 " TL_SWITCH_AT(0, 20, 0, 1, -91));
    TlEntityId thread = tl_test_find(trace, TL_ENTITY_TASK, "t1");
    assert_int_equal(get_priority(trace, "t1"), -91);
    assert_int_equal(tl_snapshot_next_lane(trace, thread, TL_ENTITY_PRIORITY_LANE, TL_NO_ENTITY), TL_NO_ENTITY);
}

TL_TEST(test_exec_by_a_second_thread)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(1, 32, 2)
        "20 0 syscall_entry_execve\n"
        "30 0 sched_process_exec tid=1 old_tid=2\n"
        "40 0 syscall_exit_execve\n"
        "50 0 " TL_SWITCH(1, 1, 0));
    assert_task(trace, "t2", "10 running, 20 syscall, 30 none");
    assert_task(trace, "t1", "30 syscall, 40 running, 50 blocked");
    assert_int_equal(trace->n_warnings, 0);
}

static void assert_only_loss(const TlSnapshot *trace, const char *cpu, int64_t start_ns, int64_t end_ns)
{
    assert_int_equal(tl_spans_get_length(&trace->losses), 1);
    const TlSpan *loss = tl_spans_get(&trace->losses, 0);
    assert_string_equal(trace->entities[loss->from].name, cpu);
    assert_int_equal(loss->start_ns, start_ns);
    assert_int_equal(loss->end_ns, end_ns);
}

TL_TEST(test_a_lost_switch_is_a_gap)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "5 0 other\n"
        "10 0 " TL_SWITCH(0, 0, 1)
        "20 0 irq_handler_entry irq=9\n"
        "30 0 " TL_SWITCH(2, 1, 3)
        "40 0 other\n");
    assert_task(trace, "t1", "5 unknown, 10 running, 20 interrupted, 30 unknown");
    assert_task(trace, "t3", "5 unknown, 30 running");
    assert_lane(trace, INTERRUPT, "IRQ 9", INTERRUPT, 0, "20 irq, 30 none");
    assert_only_loss(trace, "CPU 0", 10, 30);
}

TL_TEST(test_a_thread_elsewhere_shows_that_a_cpu_is_not_recorded_throughout)
{
    g_autoptr(TlSnapshot) early = tl_ctf_script_load(LINUX("6.1"),
        "10 1 " TL_SWITCH(0, 0, 1)
        "20 0 " TL_SWITCH(0, 0, 1)
        "30 0 other\n");
    assert_only_loss(early, "CPU 1", 10, 30);
    g_autoptr(TlSnapshot) late = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(1, 1, 0)
        "20 1 " TL_SWITCH(1, 1, 0));
    assert_only_loss(late, "CPU 1", 10, 20);
    g_autoptr(TlSnapshot) never = tl_ctf_script_load(LINUX("6.1"), "10 0 sched_wakeup tid=1 target_cpu=1\n");
    assert_contains(never->doubts[TL_DOUBT_OMISSION], "a CPU that has no events");
}

TL_TEST(test_a_move_within_one_tick_loses_nothing)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 1 " TL_SWITCH(0, 0, 1)
        "20 1 " TL_SWITCH(1, 0, 0)
        "20 0 " TL_SWITCH(0, 0, 1)
        "30 0 " TL_SWITCH(1, 1, 0));
    assert_task(trace, "t1", "10 running, 30 blocked");
    assert_false(tl_snapshot_lacks_events(trace));
}

TL_TEST(test_system_calls_by_every_name)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "5 0 sys_early\n"
        "10 0 " TL_SWITCH(0, 0, 1)
        "15 0 exit_syscall\n"
        "20 0 sys_exit\n"
        "25 0 exit_syscall\n"
        "30 0 compat_sys_open\n"
        "35 0 compat_syscall_entry_read\n"
        "40 0 " TL_SWITCH(1, 1, 0)
        "45 1 " TL_SWITCH(0, 0, 1)
        "50 1 compat_syscall_exit_read\n"
        "55 1 syscall_entry_poll\n"
        "60 1 other\n");
    assert_lane(trace, TASK, "t1", REGION, 0, "20 entered exit, 25 none, 30 unfinished open, 35 entered read, 50 none, "
                                              "55 unfinished poll, 60 none");
    assert_task(trace, "t1", "5 unknown, 10 running, 20 syscall, 25 running, 30 syscall, 40 blocked, 45 syscall, "
                             "50 running, 55 syscall");
    assert_cpu(trace, "CPU 0", "5 syscall, 10 running t1, 20 syscall t1, 25 running t1, 30 syscall t1, 40 idle");
    assert_events(trace, TL_EVENT_SYSCALL_LEAVE, "15 by t1:  0, 25 by t1: exit 0, 50 by t1: read 0");
}

TL_TEST(test_nested_irqs)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "5 0 irq_handler_exit irq=9\n"
        "10 0 " TL_SWITCH(0, 0, 1)
        "20 0 irq_handler_entry irq=9 name=eth0\n"
        "30 0 x86_irq_vectors_local_timer_entry vector=236\n"
        "40 0 x86_irq_vectors_local_timer_exit vector=236\n"
        "50 0 irq_handler_exit irq=9\n"
        "60 1 irq_handler_entry irq=9 name=usb\n"
        "65 1 irq_handler_entry irq=9 name=eth0\n"
        "70 1 irq_handler_exit irq=9\n");
    assert_cpu(trace, "CPU 0", "5 unknown, 10 running t1, 20 irq IRQ 9, 30 irq IRQ 236, 40 irq IRQ 9, 50 running t1");
    assert_cpu(trace, "CPU 1", "5 unknown, 60 irq IRQ 9, 70 unknown");
    assert_task(trace, "t1", "5 unknown, 10 running, 20 interrupted, 50 running");
    assert_lane(trace, INTERRUPT, "IRQ 9", INTERRUPT, 0, "20 irq, 30 interrupted, 40 irq, 50 none");
    assert_lane(trace, INTERRUPT, "IRQ 9", INTERRUPT, 1, "60 irq, 70 none");
    assert_string_equal(get_interrupt_id(trace, "IRQ 9"), "eth0, usb");
    assert_string_equal(get_interrupt_id(trace, "IRQ 236"), "local_timer");
}

TL_TEST(test_soft_irqs_and_the_raised_flag)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 " TL_SWITCH(0, 0, 1)
        "20 0 irq_softirq_raise vec=3\n"
        "21 0 softirq_raise vec=9\n"
        "22 0 softirq_raise vec=9\n"
        "30 0 irq_softirq_entry vec=3\n"
        "40 0 irq_softirq_exit vec=3\n"
        "50 0 softirq_entry vec=9\n"
        "55 0 irq_handler_entry irq=3\n"
        "56 0 irq_handler_exit irq=3\n"
        "60 0 softirq_exit vec=9\n");
    assert_cpu(trace, "CPU 0", "10 running t1, 30 softirq softirq 3, 40 running t1, 50 softirq softirq 9, "
                               "55 irq IRQ 3, 56 softirq softirq 9, 60 running t1");
    assert_task(trace, "t1", "10 running, 30 interrupted, 40 running, 50 interrupted, 60 running");
    assert_lane(trace, CPU, "CPU 0", RAISED, 0, "20 softirq, 50 none");
    assert_lane(trace, INTERRUPT, "softirq 9", INTERRUPT, 0, "50 softirq, 55 interrupted, 56 softirq, 60 none");
    assert_string_equal(get_interrupt_id(trace, "softirq 3"), "NET_RX");
}

TL_TEST(test_perf_has_its_own_names)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load("tracer_name = \"perf\"; release = \"5.4.0\";",
        "10 0 sched:sched_switch perf_cpu=5 prev_pid=0 prev_state=0 next_comm=ls next_pid=7 next_prio=120\n"
        "20 0 raw_syscalls:sys_enter perf_cpu=5 perf_tid=7 perf_pid=6 id=56\n"
        "25 0 sched:sched_process_fork perf_cpu=5 parent_pid=7 child_comm=kid child_pid=8\n"
        "30 0 raw_syscalls:sys_exit perf_cpu=5\n"
        "35 0 sched:sched_wakeup_new perf_cpu=5 pid=8\n"
        "40 0 irq:softirq_entry perf_cpu=5 vec=1\n"
        "45 0 irq:softirq_exit perf_cpu=5 vec=1\n"
        "50 0 sched:sched_switch perf_cpu=5 prev_pid=7 prev_state=256 next_comm=kid next_pid=8 next_prio=120\n");
    assert_cpu(trace, "CPU 5", "10 running ls, 20 syscall ls, 30 running ls, 40 softirq softirq 1, 45 running ls, "
                               "50 syscall kid");
    assert_task(trace, "ls", "10 running, 20 syscall, 30 running, 40 interrupted, 45 running, 50 ready");
    assert_task(trace, "kid", "25 blocked, 35 ready, 50 syscall");
    assert_lane(trace, TASK, "ls", REGION, 0, "20 entered syscall 56, 30 none");
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "ls")].priority, 20);
    assert_string_equal(get_process_name(trace, "ls"), "6");
    assert_string_equal(get_process_name(trace, "kid"), "");
}

TL_TEST(test_equal_times_go_by_cpu)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 2 " TL_SWITCH(0, 0, 3)
        "10 0 " TL_SWITCH(0, 0, 1)
        "10 1 " TL_SWITCH(0, 0, 2)
        "10 0 " TL_SWITCH(1, 0, 4));
    assert_events(trace, TL_EVENT_SWITCH, "10 by : t1 0, 10 by t1: t4 0, 10 by : t2 0, 10 by : t3 0");
}

TL_TEST(test_what_cannot_be_used_is_a_warning)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 sched_wakeup tid=text\n"
        "30 0 " TL_SWITCH(0, 0, 1)
        "20 0 " TL_SWITCH(1, 1, 2));
    assert_non_null(tl_test_find_warning(trace, "“sched_wakeup” lack the number “tid”"));
    assert_non_null(tl_test_find_warning(trace, "time was impossible"));
    assert_task(trace, "t2", "10 unknown, 30 running");
    assert_int_equal(trace->events.length, 3);
}

/* clang-format on */

TL_TEST(test_a_loss_lies_on_its_cpu)
{
    g_autofree char *path = tl_test_dup_fixture_path("ctf/kernel-corners");
    g_autoptr(TlSnapshot) trace = tl_load_run(&(TlLoad){ .path = path }, NULL);
    assert_only_loss(trace, "CPU 1", 1000080000, 1000090000);
    assert_int_equal(trace->n_lost_events, 7);
    assert_true(trace->facts & TL_FACT_LOSSES);
}

TL_TEST(test_a_damaged_stream_is_marked_to_the_end)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), "10 1 a n=1\n20 1 a n=x\n90 0 b\n");
    assert_non_null(tl_test_find_warning(trace, "later events are missing. The first such stream is “y”"));
    assert_only_loss(trace, "CPU 1", 10, 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_switches),
        cmocka_unit_test(test_prev_state_depends_on_the_kernel),
        cmocka_unit_test(test_a_life_from_fork_to_free_and_its_id_again),
        cmocka_unit_test(test_the_state_dump_only_fills_gaps),
        cmocka_unit_test(test_a_wake_up_is_told_once_with_its_waker),
        cmocka_unit_test(test_priorities_share_one_scale),
        cmocka_unit_test(test_a_thread_has_the_priority_that_it_ran_with),
        cmocka_unit_test(test_an_old_wake_up_is_not_believed_before_its_scale_shows),
        cmocka_unit_test(test_exec_by_a_second_thread),
        cmocka_unit_test(test_a_lost_switch_is_a_gap),
        cmocka_unit_test(test_a_thread_elsewhere_shows_that_a_cpu_is_not_recorded_throughout),
        cmocka_unit_test(test_a_move_within_one_tick_loses_nothing),
        cmocka_unit_test(test_system_calls_by_every_name),
        cmocka_unit_test(test_nested_irqs),
        cmocka_unit_test(test_soft_irqs_and_the_raised_flag),
        cmocka_unit_test(test_perf_has_its_own_names),
        cmocka_unit_test(test_equal_times_go_by_cpu),
        cmocka_unit_test(test_what_cannot_be_used_is_a_warning),
        cmocka_unit_test(test_a_loss_lies_on_its_cpu),
        cmocka_unit_test(test_a_damaged_stream_is_marked_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
