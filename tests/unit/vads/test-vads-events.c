/* What the event log says, and the regions and links that come from it. */
#include "tl-vads-writer.h"

#include <inttypes.h>

TL_TEST(test_events_have_arguments_and_neutral_kinds)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_HEADER + 9, 0x4800, 1, 2, 3);
    tl_vads_write(&log, 0, 1, VADS_CALL, 2, 3, 0x4010);
    tl_vads_write(&log, 0, 1, VADS_RUNTIME + 5, 2, 1, 0x4000);
    tl_vads_write(&log, 0, 1, VADS_DELAY_EXPIRED);
    tl_vads_write(&log, 0, 1, VADS_SEMAPHORE_WAIT, 0x50, 7);
    tl_vads_write(&log, 0, 1, VADS_SEMAPHORE_TAKEN, 0x50);
    tl_vads_write(&log, 0, 1, VADS_SEMAPHORE_SIGNAL, 0x50);
    tl_vads_write(&log, 0, 1, VADS_ALLOCATE, 0x60, 24, 0x4020);
    tl_vads_write(&log, 0, 1, VADS_DEALLOCATE, 0x60, 0x4030);
    tl_vads_write(&log, 0, 1, VADS_PRIORITY, 2, 8);
    tl_vads_write(&log, 0, 1, VADS_SIGNAL, 65536);
    tl_vads_write(&log, 0, 1, VADS_INTERRUPT, 30, 0x4040, 1, 2);
    tl_vads_write(&log, 0, 1, VADS_INTERRUPT_EXIT, 30, 0x4040);
    tl_vads_write(&log, 0, 1, VADS_KERNEL + 200, 1, 2, 3, 255);
    tl_vads_write(&log, 0, 1, VADS_TERMINATE);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    tl_test_assert_events(
        trace, "0 header name_address=0x4800, phase=1, period=2, execution_time=3, priority=9 | other\n"
               "0 simple_entry_call_req called=task 2, entry=3, return_address=0x4010 | wait task 2\n"
               "0 timed_entry_call_end called=task 2, result=true, start_address=0x4000 | region-leave entry call\n"
               "0 delay_expired for_task=task 1 | wake task 1\n"
               "0 task_semaphore_wait semaphore=0x50, duration=7 | wait semaphore 0x50\n"
               "0 task_semaphore_wait_complete semaphore=0x50 | take semaphore 0x50 -1 0\n"
               "0 task_semaphore_signal semaphore=0x50 | give semaphore 0x50 -1 0\n"
               "0 memory_allocate address=0x60, bytes=24, return_address=0x4020 | allocate Heap 24 96\n"
               "0 memory_deallocate address=0x60, return_address=0x4030 | free Heap -1 96\n"
               "0 set_priority task=task 2, priority=8 | priority task 2 8 0\n"
               "0 kernel_signal task=none | wake\n"
               "0 interrupt_entry interrupt=30, pc=0x4040, status=0x1, cause=0x2 | interrupt-enter interrupt 30\n"
               "0 interrupt_exit interrupt=30, pc=0x4040 | interrupt-leave interrupt 30\n"
               "0 kernel 200 0x1, 0x2, 0x3, 0xff | other\n"
               "0 task_terminate  | task-end task 1\n");
}

TL_TEST(test_user_events_are_messages)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_TEXT + 6, 0x636166E9, 0x20200078);
    tl_vads_write(&log, 0, 1, VADS_TEXT + 26, 0x25732573, 0x61616161, 0x62626262, 0x63636363);
    tl_vads_write(&log, 0, 1, VADS_INTEGERS + 7, 1, 2, 0, UINT32_MAX);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    tl_test_assert_events(trace, "0 event1 event1: café | message\n"
                                 "0 no_event no_event: %s%saaaabbbbcccc | message\n"
                                 "0 event1a event1a: 1 2 0 4294967295 | message\n");
}

TL_TEST(test_an_end_closes_the_latest_region_of_its_name)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_DELAY_END);
    tl_vads_write(&log, 1, 1, VADS_TEXT + 1);
    tl_vads_write(&log, 2, 1, VADS_FUNCTION, 0xAB0);
    tl_vads_write(&log, 3, 1, VADS_FUNCTION, 0xCD0);
    tl_vads_write(&log, 4, 1, VADS_INTEGERS + 2);
    tl_vads_write(&log, 5, 1, VADS_RETURN, 0xCD8);
    tl_vads_write(&log, 6, 1, VADS_TERMINATE);
    tl_vads_write(&log, 7, 2, VADS_RETURN, 0xAB8);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    static const char *const depths[] = { "1000 entered process, 4000 none", "2000 unfinished 0xab0, 6000 none",
                                          "3000 entered 0xcd0, 5000 none" };
    TlEntityId task = tl_test_find(trace, TL_ENTITY_TASK, "task 1"), lane = TL_NO_ENTITY;
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
        lane = tl_snapshot_next_lane(trace, task, TL_ENTITY_REGION_LANE, lane);
        assert_steps(trace, lane, depths[i]);
    }
}

TL_TEST(test_calls_and_remote_requests_are_links)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 1, 1, VADS_CALL, 2, 4);
    tl_vads_write(&log, 2, 3, VADS_REMOTE_CALL, 2, 7); /* to a node that has no log */
    tl_vads_write(&log, 3, 2, VADS_REMOTE_CALL, 1, 7);
    tl_vads_write(&log, 9, 2, VADS_REMOTE_CALL_END, 1, 7);
    log.node = 1;
    tl_vads_write(&log, 1, 2, VADS_SURROGATE, 0, 8);
    tl_vads_write(&log, 2, 1, VADS_SURROGATE, 0, 7); /* early, by this node's clock */
    tl_vads_write(&log, 5, 1, VADS_SURROGATE_END, 0, 7);
    g_autoptr(TlSnapshot) trace = tl_vads_writer_decode(&log);
    g_autoptr(GString) links = g_string_new(NULL);
    for (size_t i = 0; i < tl_spans_get_length(&trace->flows); i++) {
        const TlSpan *link = tl_spans_get(&trace->flows, i);
        g_string_append_printf(links, "%s>%s %" PRId64 " %" PRId64 " tag %" PRId64 "%s\n",
                               trace->entities[link->from].id, trace->entities[link->to].id, link->start_ns,
                               link->end_ns, link->value, link->reversed ? " reversed" : "");
    }
    assert_string_equal(links->str, "0.1>0.2 1000 1000 tag 4\n"
                                    "0.2>1.1 2000 3000 tag 7 reversed\n"
                                    "1.1>0.2 5000 9000 tag 7\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_events_have_arguments_and_neutral_kinds),
        cmocka_unit_test(test_user_events_are_messages),
        cmocka_unit_test(test_an_end_closes_the_latest_region_of_its_name),
        cmocka_unit_test(test_calls_and_remote_requests_are_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
