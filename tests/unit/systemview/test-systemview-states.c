/* What each system's packets make of tasks, interrupts and CPUs. */
#include "tl-sv-writer.h"

#include "tl-jobs.h"

enum {
    LOW = 0x100,
    HIGH = 0x200,
    PEER = 0x300,
};

/* By FreeRTOS's order of priorities; Peer has Low's. */
static TlSvWriter begin(const char *description)
{
    TlSvWriter writer = tl_sv_writer_new();
    tl_sv_write_start(&writer, 0, description, 0);
    tl_sv_write_named(&writer, 0, "Low", SV_TASK_INFO, LOW, 1);
    tl_sv_write_named(&writer, 0, "High", SV_TASK_INFO, HIGH, 2);
    tl_sv_write_named(&writer, 0, "Peer", SV_TASK_INFO, PEER, 1);
    return writer;
}

#define assert_task(trace, name, steps) assert_steps(trace, tl_test_find(trace, TL_ENTITY_TASK, name), steps)
#define assert_cpu(trace, name, steps) assert_steps(trace, tl_test_find(trace, TL_ENTITY_CPU, name), steps)

TL_TEST(test_a_wait_without_an_event_shows_by_who_runs_next)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    tl_sv_write(&out, 0, SV_RUN, HIGH);
    tl_sv_write(&out, 10, SV_RUN, LOW);
    tl_sv_write(&out, 20, SV_RUN, PEER);
    tl_sv_write(&out, 30, SV_IDLE);
    tl_sv_write(&out, 40, SV_READY, HIGH);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_task(trace, "High", "0 running, 10 waiting, 40 ready");
    assert_task(trace, "Low", "0 unknown, 10 running, 20 ready, 30 waiting");
    assert_cpu(trace, "CPU 0", "0 running High, 10 running Low, 20 running Peer, 30 idle");
}

static bool note_response(const TlJob *job, void *longest_ns)
{
    if (job->outcome == TL_JOB_WHOLE)
        *(int64_t *)longest_ns = MAX(*(int64_t *)longest_ns, tl_range_length(job->range));
    return true;
}

TL_TEST(test_a_job_ends_where_a_wait_began_that_only_idling_shows)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    tl_sv_write(&out, 0, SV_IDLE);
    tl_sv_write(&out, 10, SV_READY, LOW);
    tl_sv_write(&out, 10, SV_READY, PEER);
    tl_sv_write(&out, 12, SV_RUN, LOW);
    tl_sv_write(&out, 20, SV_RUN, PEER);
    tl_sv_write(&out, 90, SV_IDLE);
    tl_sv_write(&out, 100, SV_READY, LOW);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    int64_t longest_ns = 0;
    tl_jobs_walk(trace, tl_test_find(trace, TL_ENTITY_TASK, "Low"), note_response, &longest_ns, NULL);
    assert_int_equal(longest_ns, 10);
}

TL_TEST(test_zephyr_has_smaller_priorities_first_and_ignores_stop_run)
{
    g_auto(TlSvWriter) out = begin("N=x, O=Zephyr");
    tl_sv_write(&out, 0, SV_RUN, HIGH);
    tl_sv_write(&out, 5, SV_STOP_RUN);
    tl_sv_write(&out, 10, SV_RUN, LOW);
    tl_sv_write(&out, 20, SV_RUN, HIGH);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_task(trace, "High", "0 running, 10 ready, 20 running");
    assert_task(trace, "Low", "0 unknown, 10 running, 20 waiting");
}

TL_TEST(test_other_systems_end_a_run_with_stop_run)
{
    g_auto(TlSvWriter) out = begin("O=embOS");
    tl_sv_write(&out, 0, SV_RUN, HIGH);
    tl_sv_write(&out, 10, SV_STOP_RUN);
    tl_sv_write(&out, 20, SV_RUN, LOW);
    tl_sv_write(&out, 25, SV_READY, LOW);
    tl_sv_write(&out, 30, SV_STOP_RUN);
    tl_sv_write(&out, 40, SV_TERMINATE, HIGH);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_task(trace, "High", "0 running, 10 waiting, 40 none");
    assert_task(trace, "Low", "0 unknown, 20 running, 30 ready");
    assert_string_equal(trace->system, "embOS");
}

TL_TEST(test_rt_threads_first_block_is_only_a_switch)
{
    g_auto(TlSvWriter) out = begin("O=RT-Thread");
    tl_sv_write(&out, 0, SV_RUN, LOW);
    tl_sv_write(&out, 10, SV_BLOCK, LOW, 0);
    tl_sv_write(&out, 10, SV_RUN, HIGH);
    tl_sv_write(&out, 15, SV_BLOCK, HIGH, 0);
    tl_sv_write(&out, 20, SV_BLOCK, HIGH, 0);
    tl_sv_write(&out, 20, SV_RUN, LOW);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_task(trace, "Low", "0 running, 10 ready, 20 running");
    assert_task(trace, "High", "0 unknown, 10 running, 20 blocked");
}

TL_TEST(test_idle_tasks_are_no_tasks)
{
    g_auto(TlSvWriter) out = begin("O=NuttX, I#15=Timer");
    tl_sv_write_named(&out, 0, "IDLE 1", SV_TASK_INFO, 0x400, 0);
    tl_sv_write(&out, 0, SV_RUN, 0);
    tl_sv_write(&out, 10, SV_ISR_ENTER, 15);
    tl_sv_write(&out, 20, SV_ISR_ENTER, 16);
    tl_sv_write(&out, 30, SV_ISR_EXIT);
    tl_sv_write(&out, 40, SV_RUN, 0x400);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_cpu(trace, "CPU 0", "0 idle, 10 irq Timer, 20 irq ISR 16, 30 irq Timer, 40 idle");
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 3);
}

TL_TEST(test_another_name_after_a_reboot_is_another_task)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    tl_sv_write(&out, 0, SV_RUN, LOW);
    tl_sv_write_start(&out, 10, "O=FreeRTOS", 0);
    tl_sv_write_named(&out, 20, "Other", SV_TASK_INFO, LOW, 1);
    tl_sv_write(&out, 30, SV_RUN, LOW);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_task(trace, "Low", "0 running, 10 unknown, 20 none");
    assert_task(trace, "Other", "0 unknown, 30 running");
}

TL_TEST(test_two_cores_share_a_stream)
{
    g_auto(TlSvWriter) out = tl_sv_writer_new();
    tl_sv_write_text(&out, "; ESP_Extension\n");
    out.core = 1;
    tl_sv_write_start(&out, 0, "D=esp32,O=FreeRTOS", 0);
    tl_sv_write(&out, 0, SV_RUN, LOW);
    out.core = 0;
    tl_sv_write(&out, 10, SV_RUN, LOW);
    tl_sv_write(&out, 15, 34, 5); /* a delay here, and a deletion elsewhere */
    tl_sv_write(&out, 20, SV_IDLE);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_cpu(trace, "CPU 1", "0 running 0x00000100, 10 unknown");
    assert_task(trace, "0x00000100", "0 running, 20 blocked");
}

static TlSnapshot *decode_two_streams(const char *author)
{
    g_auto(TlSvWriter) first = begin("O=FreeRTOS");
    g_auto(TlSvWriter) second = begin("O=FreeRTOS");
    g_auto(TlSvWriter) file = tl_sv_writer_new();
    tl_sv_write(&first, 20, SV_RUN, LOW);
    tl_sv_write(&second, 10, SV_RUN, HIGH);
    g_autofree char *header =
        g_strdup_printf("; Author %s\r\n; Offset Core0 0\r\n; Offset Core1 %u\r\n", author, first.bytes->len);
    tl_sv_write_text(&file, header);
    g_byte_array_append(file.bytes, first.bytes->data, first.bytes->len);
    g_byte_array_append(file.bytes, second.bytes->data, second.bytes->len);
    return tl_sv_writer_decode(&file);
}

TL_TEST(test_only_espressifs_streams_are_of_one_kernel)
{
    g_autoptr(TlSnapshot) one = decode_two_streams("Espressif Inc");
    g_autoptr(TlSnapshot) two = decode_two_streams("pyOCD");
    g_autoptr(GArray) shared_tasks = tl_snapshot_list(one, TL_ENTITY_TASK);
    g_autoptr(GArray) own_tasks = tl_snapshot_list(two, TL_ENTITY_TASK);
    assert_cpu(one, "CPU 1", "0 unknown, 10 running High");
    assert_cpu(two, "CPU 1", "0 unknown, 10 running High");
    assert_int_equal(shared_tasks->len, 3);
    assert_int_equal(own_tasks->len, 6);
    assert_int_equal(one->events.length, 9);
    assert_int_equal(two->events.length, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wait_without_an_event_shows_by_who_runs_next),
        cmocka_unit_test(test_a_job_ends_where_a_wait_began_that_only_idling_shows),
        cmocka_unit_test(test_zephyr_has_smaller_priorities_first_and_ignores_stop_run),
        cmocka_unit_test(test_other_systems_end_a_run_with_stop_run),
        cmocka_unit_test(test_rt_threads_first_block_is_only_a_switch),
        cmocka_unit_test(test_idle_tasks_are_no_tasks),
        cmocka_unit_test(test_another_name_after_a_reboot_is_another_task),
        cmocka_unit_test(test_two_cores_share_a_stream),
        cmocka_unit_test(test_only_espressifs_streams_are_of_one_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
