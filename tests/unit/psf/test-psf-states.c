/* The states of tasks, interrupts and CPUs. */
#include "tl-psf-writer.h"

enum {
    A = 0x100,
    B = 0x200,
    C = 0x300,
    OUTER = 0x400,
    INNER = 0x500,
};

enum {
    FREERTOS_DELAY = 0x7A,
    FREERTOS_SUSPEND = 0x7B,
    FREERTOS_EXTENSION = 0xF1,
    ZEPHYR_SEMAPHORE_TAKEN = 0x61,
    ZEPHYR_SEMAPHORE_BLOCKING = 0x67,
    ZEPHYR_QUEUE_GET_BLOCKING = 0xE3,
    ZEPHYR_SYSCALL_ENTER = 0xFE,
    ZEPHYR_SYSCALL_EXIT = 0xFF,
};

static const TlPsfWriterEntry entries[] = {
    { A, "A" }, { B, "B" }, { C, "C" }, { OUTER, "Outer", { 3 } }, { INNER, "Inner" }, { 0 },
};

static TlPsfWriter begin(unsigned kernel, unsigned n_cores)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.kernel = kernel;
    psf.n_cores = n_cores;
    tl_psf_write_header(&psf, entries);
    return psf;
}

static TlEntityId find_interrupt_lane(const TlSnapshot *trace, const char *name)
{
    TlEntityId interrupt = tl_test_find(trace, TL_ENTITY_INTERRUPT, name);
    return tl_snapshot_next_lane(trace, interrupt, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
}

TL_TEST(test_a_task_takes_its_mark_when_it_leaves)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 1);
    tl_psf_write(&psf, 0, PSF_CREATE, A, 1);
    tl_psf_write(&psf, 10, PSF_READY, A);
    tl_psf_write(&psf, 20, PSF_SWITCH, A);
    tl_psf_write(&psf, 25, FREERTOS_DELAY, 1);
    tl_psf_write(&psf, 30, PSF_SWITCH, B);
    tl_psf_write(&psf, 40, PSF_SWITCH, A);
    tl_psf_write(&psf, 42, FREERTOS_SUSPEND, A);
    tl_psf_write(&psf, 44, FREERTOS_DELAY, 1);
    tl_psf_write(&psf, 50, PSF_SWITCH, B);
    tl_psf_write(&psf, 52, FREERTOS_DELAY, 1);
    tl_psf_write(&psf, 54, PSF_READY, B);
    tl_psf_write(&psf, 60, PSF_SWITCH, 2);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 suspended, 10 ready, 20 running, 30 blocked, 40 running, 50 suspended");
    assert_task(trace, "B", "0 unknown, 30 running, 40 ready, 50 running, 60 ready");
    assert_cpu(trace, "CPU 0", "0 unknown, 20 running A, 30 running B, 40 running A, 50 running B, 60 unknown");
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 2);
}

static void check_giving_way(unsigned kernel, unsigned n_cores, int32_t next_priority, const char *expected)
{
    g_auto(TlPsfWriter) psf = begin(kernel, n_cores);
    unsigned code = kernel == TL_PSF_WRITER_GENERIC ? 0x25 : PSF_SWITCH;
    tl_psf_write(&psf, 0, code, A, 0);
    tl_psf_write(&psf, 10, code, B, (uint32_t)next_priority);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", expected);
}

TL_TEST(test_giving_way_to_a_less_urgent_task_is_waiting)
{
    check_giving_way(TL_PSF_WRITER_FREERTOS, 1, -1, "0 running, 10 waiting");
    check_giving_way(TL_PSF_WRITER_FREERTOS, 1, 0, "0 running, 10 ready");
    check_giving_way(TL_PSF_WRITER_FREERTOS, 2, -1, "0 running, 10 ready");
    check_giving_way(TL_PSF_WRITER_ZEPHYR, 1, 1, "0 running, 10 waiting");
    check_giving_way(TL_PSF_WRITER_ZEPHYR, 1, -1, "0 running, 10 ready");
    check_giving_way(TL_PSF_WRITER_GENERIC, 1, -1, "0 running, 10 ready");
}

TL_TEST(test_only_switches_and_changes_make_a_priority_known)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 1);
    tl_psf_write(&psf, 0, PSF_PRIORITY, A, 9);
    tl_psf_write(&psf, 0, PSF_CREATE, A, 5);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 10, PSF_SWITCH, B, 1);
    tl_psf_write(&psf, 15, PSF_PRIORITY, A, 6);
    tl_psf_write(&psf, 20, PSF_SWITCH, A);
    tl_psf_write(&psf, 30, PSF_SWITCH, B);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 10 ready, 20 running, 30 waiting");
    TlEntityId task = tl_test_find(trace, TL_ENTITY_TASK, "A");
    assert_int_equal(trace->entities[task].priority, 5);
    assert_steps(trace, tl_snapshot_next_lane(trace, task, TL_ENTITY_PRIORITY_LANE, TL_NO_ENTITY), "0 5, 15 6");
}

TL_TEST(test_interrupts_nest)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 1);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 10, PSF_ISR_BEGIN, OUTER);
    tl_psf_write(&psf, 15, FREERTOS_DELAY, 1); /* not the task's own */
    tl_psf_write(&psf, 20, PSF_ISR_BEGIN, INNER);
    tl_psf_write(&psf, 30, PSF_ISR_RESUME, OUTER);
    tl_psf_write(&psf, 40, PSF_SWITCH, A);
    tl_psf_write(&psf, 50, PSF_ISR_RESUME, OUTER);
    tl_psf_write(&psf, 55, PSF_ISR_BEGIN, OUTER);
    tl_psf_write(&psf, 57, PSF_ISR_RESUME, OUTER);
    tl_psf_write(&psf, 60, PSF_SWITCH, B);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 10 interrupted, 40 running, 50 interrupted, 60 ready");
    assert_cpu(trace, "CPU 0",
               "0 running A, 10 irq Outer, 20 irq Inner, 30 irq Outer, 40 running A, 50 irq Outer, 60 running B");
    assert_steps(trace, find_interrupt_lane(trace, "Outer"),
                 "10 irq, 20 interrupted, 30 irq, 40 none, 50 irq, 60 none");
    assert_steps(trace, find_interrupt_lane(trace, "Inner"), "20 irq, 30 none");
    const TlEntity *outer = &trace->entities[tl_test_find(trace, TL_ENTITY_INTERRUPT, "Outer")];
    assert_int_equal(outer->entries.length, 2);
    assert_int_equal(outer->priority, 3);
}

TL_TEST(test_a_reused_handle_is_a_new_task)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 1);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 10, PSF_DELETE, A);
    tl_psf_write(&psf, 12, PSF_SWITCH, A); /* still the old one */
    tl_psf_write_text(&psf, 14, "Second", PSF_NAME, A);
    tl_psf_write(&psf, 16, PSF_CREATE, A, 1);
    tl_psf_write(&psf, 20, PSF_SWITCH, B);
    tl_psf_write(&psf, 30, PSF_DELETE, A);
    tl_psf_write(&psf, 40, PSF_READY, A);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 20 none");
    assert_task(trace, "Second", "16 suspended, 30 none");
    assert_task(trace, "0x00000100", "0 unknown, 40 ready");
}

TL_TEST(test_idling_goes_by_the_last_name)
{
    static const char *const names[] = { "IDLE", "idle 01", "IDLE1", "Idle", "idler", "idle  1" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR, 1);
        tl_psf_write(&psf, 0, PSF_SWITCH, A);
        tl_psf_write_text(&psf, 10, names[i], PSF_NAME, A);
        tl_psf_write_text(&psf, 20, "", PSF_NAME, A);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        g_autofree char *expected = g_strdup_printf("0 %s %s", i < 3 ? "idle" : "running", names[i]);
        assert_cpu(trace, "CPU 0", expected);
    }
}

TL_TEST(test_the_start_event_by_version)
{
    for (unsigned version = 9; version <= 12; version += version - 8) {
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        psf.version = version;
        tl_psf_write_header(&psf, entries);
        tl_psf_write(&psf, 0, PSF_START, A, B, 1);
        tl_psf_write_clock(&psf, 10);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_cpu(trace, "CPU 0", version == 9 ? "0 running B" : version == 10 ? "0 unknown" : "0 running A");
    }
}

TL_TEST(test_a_gap_spares_the_other_core)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 2);
    tl_psf_write(&psf, 0, PSF_START, A, B);
    tl_psf_write(&psf, 10, PSF_READY, C);
    psf.counters[0] += 5;
    tl_psf_write(&psf, 40, PSF_TICK, 0);
    tl_psf_write(&psf, 50, PSF_SWITCH, B);
    psf.core = 1;
    tl_psf_write(&psf, 20, PSF_TICK, 0);
    tl_psf_write(&psf, 60, PSF_TICK, 0);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 20 unknown");
    assert_task(trace, "B", "0 running");
    assert_task(trace, "C", "0 unknown, 10 ready, 20 unknown");
    assert_cpu(trace, "CPU 0", "0 running A, 20 unknown, 50 running B");
    assert_cpu(trace, "CPU 1", "0 running B, 50 unknown");
    const TlSpan *loss = tl_spans_get(&trace->losses, 0);
    assert_true(loss->start_ns == 10 && loss->end_ns == 40 && loss->value == 5);
    assert_string_equal(trace->entities[loss->from].name, "CPU 0");
}

TL_TEST(test_a_gap_forgets_calls_and_priorities)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR, 1);
    tl_psf_write(&psf, 0, PSF_SWITCH, A, 1);
    tl_psf_write(&psf, 10, ZEPHYR_SYSCALL_ENTER);
    tl_psf_write(&psf, 20, PSF_TICK, 0);
    psf.counters[0]++;
    tl_psf_write(&psf, 30, PSF_SWITCH, A);
    tl_psf_write(&psf, 40, PSF_SWITCH, B, 9);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 10 syscall, 20 unknown, 30 running, 40 ready");
}

TL_TEST(test_zephyr_waits_that_do_not_block)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR, 1);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 2, ZEPHYR_SEMAPHORE_BLOCKING, 0x900, 1, 0);
    tl_psf_write(&psf, 4, ZEPHYR_SEMAPHORE_TAKEN, 0x900, 0, 0);
    tl_psf_write(&psf, 10, PSF_SWITCH, B);
    tl_psf_write(&psf, 12, ZEPHYR_QUEUE_GET_BLOCKING, 0x800, 0, 1);
    tl_psf_write(&psf, 14, PSF_READY, C);
    tl_psf_write(&psf, 20, PSF_SWITCH, C);
    tl_psf_write(&psf, 22, ZEPHYR_SEMAPHORE_BLOCKING, 0x900, 1, 0);
    tl_psf_write(&psf, 24, PSF_READY, B);
    tl_psf_write(&psf, 30, PSF_SWITCH, 0);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 10 ready");
    assert_task(trace, "B", "0 unknown, 10 running, 20 ready");
    assert_task(trace, "C", "0 unknown, 14 ready, 20 running, 30 blocked");
}

TL_TEST(test_system_calls_nest_and_outlast_a_switch)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR, 1);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 5, ZEPHYR_SYSCALL_EXIT);
    tl_psf_write_text(&psf, 10, "read", ZEPHYR_SYSCALL_ENTER, 4);
    tl_psf_write(&psf, 15, ZEPHYR_SYSCALL_ENTER);
    tl_psf_write(&psf, 20, PSF_SWITCH, B);
    tl_psf_write(&psf, 30, PSF_SWITCH, A);
    tl_psf_write(&psf, 35, ZEPHYR_SYSCALL_EXIT);
    tl_psf_write(&psf, 40, ZEPHYR_SYSCALL_EXIT);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running, 10 syscall, 20 ready, 30 syscall, 40 running");
}

TL_TEST(test_extensions_last_until_the_next_header)
{
    g_auto(TlPsfWriter) psf = tl_psf_writer_new();
    tl_psf_write_header(&psf, (TlPsfWriterEntry[]){ { 0x700, "AutoISR", { 1, 0x200, 64 }, 1 << 30 }, { 0 } });
    tl_psf_write_text(&psf, 0, "syscalls", PSF_NAME, 0x800);
    tl_psf_write(&psf, 0, FREERTOS_EXTENSION, 0x800, 1, 0x300, 10);
    tl_psf_write(&psf, 0, PSF_SWITCH, A);
    tl_psf_write(&psf, 10, 0x304);
    tl_psf_write(&psf, 20, 0x305);
    tl_psf_write(&psf, 30, 0x200 + 14);
    tl_psf_write(&psf, 40, 0x200 + 4);
    tl_psf_write(&psf, 50, 0x200 + 15);
    tl_psf_write(&psf, 60, 0x200 + 64);
    tl_psf_write_header(&psf, NULL);
    tl_psf_write(&psf, 70, 0x200 + 14);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "0x00000100", "0 running, 10 syscall, 20 running, 30 interrupted, 60 unknown");
    assert_steps(trace, find_interrupt_lane(trace, "IRQ 7"), "30 irq, 40 interrupted, 50 irq, 60 none");
}

TL_TEST(test_a_thread_is_one_entity_whatever_comes_first)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR, 1);
    tl_psf_write_text(&psf, 0, "Early", PSF_NAME, 0x600);
    tl_psf_write(&psf, 1, 0xB3, 0x700); /* THREAD_START */
    tl_psf_write(&psf, 10, PSF_CREATE, 0x600, 1024, (uint32_t)-2);
    tl_psf_write(&psf, 20, PSF_CREATE, 0x700, 1024, 4);
    tl_psf_write_text(&psf, 30, "Late", PSF_NAME, 0x700);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "Early", "10 suspended");
    assert_task(trace, "Late", "20 suspended");
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "Early")].priority, -2);
    g_autoptr(GArray) objects = tl_snapshot_list(trace, TL_ENTITY_OBJECT);
    assert_int_equal(objects->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_task_takes_its_mark_when_it_leaves),
        cmocka_unit_test(test_giving_way_to_a_less_urgent_task_is_waiting),
        cmocka_unit_test(test_only_switches_and_changes_make_a_priority_known),
        cmocka_unit_test(test_interrupts_nest),
        cmocka_unit_test(test_a_reused_handle_is_a_new_task),
        cmocka_unit_test(test_idling_goes_by_the_last_name),
        cmocka_unit_test(test_the_start_event_by_version),
        cmocka_unit_test(test_a_gap_spares_the_other_core),
        cmocka_unit_test(test_a_gap_forgets_calls_and_priorities),
        cmocka_unit_test(test_zephyr_waits_that_do_not_block),
        cmocka_unit_test(test_system_calls_nest_and_outlast_a_switch),
        cmocka_unit_test(test_extensions_last_until_the_next_header),
        cmocka_unit_test(test_a_thread_is_one_entity_whatever_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
