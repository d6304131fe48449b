/* User-space traces, alone and beside a kernel’s. */
#include "tl-ctf-script.h"

#define UST "domain = \"ust\"; tracer_name = \"lttng-ust\";"
#define ENTER "lttng_ust_cyg_profile:func_entry"
#define LEAVE "lttng_ust_cyg_profile:func_exit"

/* The traces have one event a line. */
/* clang-format off */

TL_TEST(test_each_thread_has_a_stack)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(UST,
        "5 0 " LEAVE " ctx.vtid=1 ctx.procname=one\n"
        "10 0 " ENTER " ctx.vtid=1 ctx.procname=one addr=0xA0\n"
        "20 0 " ENTER " ctx.vtid=2 ctx.procname=two addr=0xB0\n"
        "30 1 " ENTER " ctx.vtid=1 ctx.procname=one addr=0xB0\n"
        "40 1 " LEAVE " ctx.vtid=2 ctx.procname=two\n"
        "45 1 " LEAVE " ctx.vtid=2 ctx.procname=two\n"
        "50 0 " LEAVE " ctx.vtid=1 ctx.procname=one\n"
        "60 0 sched_switch ctx.vtid=1 prev_tid=1 prev_state=0 next_tid=2\n");
    assert_lane(trace, PROCESS, "one", REGION, 0, "10 unfinished 0xa0, 60 none");
    assert_lane(trace, PROCESS, "one", REGION, 1, "30 entered 0xb0, 50 none");
    assert_lane(trace, PROCESS, "two", REGION, 0, "20 entered 0xb0, 40 none");
    assert_cpu(trace, "CPU 0", "5 unknown");
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 0);
    assert_int_equal(trace->n_warnings, 0);
    assert_int_equal(trace->n_offers, 1);
    assert_string_equal(trace->offers[0].option, "elf");
    assert_contains(tl_snapshot_get_property(trace, "cpus"), "no scheduler events");
}

TL_TEST(test_without_a_context_there_is_one_stack)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(UST,
        "10 0 lttng_ust_cyg_profile_fast:func_entry addr=0x10\n"
        "20 1 lttng_ust_cyg_profile_fast:func_exit\n");
    assert_lane(trace, PROCESS, "All threads", REGION, 0, "10 entered 0x10, 20 none");
    assert_events(trace, TL_EVENT_REGION_LEAVE, "20 by : 0x10 0");
}

TL_TEST(test_functions_join_the_kernels_thread_unless_its_id_differs)
{
    const TlCtfScript traces[] = {
        { LINUX("6.1"),
          "10 0 sched_switch prev_tid=0 prev_state=0 next_comm=app next_tid=7\n"
          "11 1 sched_switch prev_tid=1 prev_state=1 next_comm=contained next_tid=900\n"
          "30 0 syscall_entry_read\n"
          "40 0 syscall_exit_read\n" },
        { UST,
          "20 0 " ENTER " ctx.vtid=7 addr=0x10\n"
          "25 1 " ENTER " ctx.vtid=1 addr=0x20\n"
          "50 0 " LEAVE " ctx.vtid=7\n" },
    };
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load_all(traces, G_N_ELEMENTS(traces));
    assert_lane(trace, TASK, "app", REGION, 0, "20 entered 0x10, 50 none");
    assert_lane(trace, TASK, "app", REGION, 1, "30 entered read, 40 none");
    assert_lane(trace, PROCESS, "1", REGION, 0, "25 unfinished 0x20, 50 none");
    assert_events(trace, TL_EVENT_REGION_ENTER, "20 by app: 0x10 0, 25 by contained: 0x20 0");
    assert_null(tl_snapshot_get_property(trace, "cpus"));
}

/* clang-format on */

TL_TEST(test_tracef_is_a_message)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(UST, "10 0 lttng_ust_tracef:event ctx.procname=app msg=at%s\n");
    g_autofree char *dump = tl_test_dump(trace);
    assert_contains(dump, "event 10 message 1 0 0 0 0 lttng_ust_tracef:event at%s\n");
    assert_int_equal(trace->n_offers, 0);
}

TL_TEST(test_several_machines_are_a_warning)
{
    const TlCtfScript traces[] = { { "hostname = \"a\";", "10 0 x\n" }, { "hostname = \"b\";", "20 0 x\n" } };
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load_all(traces, G_N_ELEMENTS(traces));
    assert_non_null(tl_test_find_warning(trace, "several machines"));
    assert_string_equal(tl_snapshot_get_property(trace, "host"), "a, b");
    assert_string_equal(tl_snapshot_get_property(trace, "producer"), "An unnamed tracer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_thread_has_a_stack),
        cmocka_unit_test(test_without_a_context_there_is_one_stack),
        cmocka_unit_test(test_functions_join_the_kernels_thread_unless_its_id_differs),
        cmocka_unit_test(test_tracef_is_a_message),
        cmocka_unit_test(test_several_machines_are_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
