/* The marks by which a held scheduler shows. Times are microseconds, and a tick is a millisecond. */
#include "tl-psf-writer.h"

#include "tl-analysis.h"

enum {
    IDLE = 0x100,
    FAST = 0x200,
    HOG = 0x300,
    QUEUE = 0x400,
};

enum {
    FREERTOS_SEND_FROM_ISR = 0x59,
    FREERTOS_RECEIVE_BLOCK = 0x66,
    FREERTOS_DELAY_UNTIL = 0x79,
    FREERTOS_DELAY = 0x7A,
    ZEPHYR_SLEEP = 0x2A,
    ZEPHYR_SCHED_LOCK = 0xB7,
    ZEPHYR_SCHED_UNLOCK = 0xB8,
};

static TlPsfWriter begin(unsigned kernel)
{
    static const TlPsfWriterEntry entries[] = { { IDLE, "IDLE" }, { FAST, "Fast" }, { HOG, "Hog" }, { 0 } };
    TlPsfWriter psf = tl_psf_writer_new();
    psf.kernel = kernel;
    psf.frequency_hz = 1000000;
    psf.tick_rate_hz = 1000;
    tl_psf_write_header(&psf, entries);
    return psf;
}

/* A job of 100 µs that ends with the call @code, after which @next runs. */
static void run_job(TlPsfWriter *psf, uint32_t ready_us, unsigned code, uint32_t argument, uint32_t next)
{
    tl_psf_write(psf, ready_us, PSF_READY, FAST);
    tl_psf_write(psf, ready_us + 5, PSF_SWITCH, FAST, 5);
    tl_psf_write(psf, ready_us + 95, code, argument, 0, 0);
    tl_psf_write(psf, ready_us + 100, PSF_SWITCH, next, next == HOG);
}

static void assert_held(const TlPsfWriter *psf, int64_t response_us, bool is_held)
{
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(psf);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, NULL, NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, tl_test_find(trace, TL_ENTITY_TASK, "Fast"));
    assert_int_equal(tl_spread_get_worst(&timing->spreads[TL_METRIC_RESPONSE])->ns, response_us * 1000);
    unsigned n_holds = 0;
    for (guint i = 0; i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        TlEntityId holder = finding->entities[finding->entities[1] != TL_NO_ENTITY];
        n_holds += finding->kind == TL_FINDING_SCHEDULER_HELD && holder == tl_test_find(trace, TL_ENTITY_TASK, "Hog");
    }
    assert_int_equal(n_holds, is_held);
}

TL_TEST(test_a_wake_tick_dates_a_job_without_tick_events)
{
    for (uint32_t late_us = 0; late_us <= 3000; late_us += 3000) {
        g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
        for (uint32_t tick = 10; tick <= 300; tick += 10)
            run_job(&psf, tick * 1000 + (tick == 200 ? late_us : 0), FREERTOS_DELAY_UNTIL, tick + 10, HOG);
        assert_held(&psf, late_us + 100, late_us > 0);
    }
}

TL_TEST(test_a_cpu_that_sleeps_holds_nobody)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 0, PSF_SWITCH, HOG, 1);
    for (uint32_t tick = 10; tick <= 300; tick += 10)
        run_job(&psf, tick * 1000 + (tick == 200 ? 600 : 0), FREERTOS_DELAY_UNTIL, tick + 10, IDLE);
    assert_held(&psf, 100, false);
}

/* The phase of the tick is not known, so the job was due 9 to 10 ms after its sleep began. */
TL_TEST(test_a_sleep_that_ends_late_gives_a_bound)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    for (uint32_t tick = 10; tick <= 300; tick += 10)
        run_job(&psf, tick * 1000 + (tick >= 200 ? 4000 : 0), FREERTOS_DELAY, 10, HOG);
    assert_held(&psf, 4000 - 95 + 100, true);
}

/* The interrupt itself is not recorded, as in most firmware. */
TL_TEST(test_a_send_that_wakes_only_later_dates_the_job)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 0, 0x11, QUEUE, 4);
    run_job(&psf, 100, FREERTOS_RECEIVE_BLOCK, QUEUE, HOG);
    tl_psf_write(&psf, 1000, FREERTOS_SEND_FROM_ISR, QUEUE, 1);
    run_job(&psf, 3000, FREERTOS_RECEIVE_BLOCK, QUEUE, HOG);
    assert_held(&psf, 2100, true);
}

TL_TEST(test_a_time_out_that_comes_late_gives_a_bound)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 0, 0x11, QUEUE, 4);
    for (uint32_t tick = 10; tick <= 300; tick += 10) {
        uint32_t ready_us = tick * 1000 + (tick >= 200 ? 4000 : 0);
        tl_psf_write(&psf, ready_us, PSF_READY, FAST);
        tl_psf_write(&psf, ready_us + 5, PSF_SWITCH, FAST, 5);
        tl_psf_write(&psf, ready_us + 95, FREERTOS_RECEIVE_BLOCK, QUEUE, 10, 0);
        tl_psf_write(&psf, ready_us + 100, PSF_SWITCH, HOG, 1);
    }
    assert_held(&psf, 4000 - 95 + 100, true);
}

/* The interrupt may have been raised at any time since the last tick. */
TL_TEST(test_masked_interrupts_leave_the_task_that_one_wakes_in_doubt)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS);
    tl_psf_write(&psf, 0, 0x11, QUEUE, 4);
    run_job(&psf, 100, FREERTOS_RECEIVE_BLOCK, QUEUE, HOG);
    for (uint32_t tick = 1; tick <= 20; tick++)
        tl_psf_write(&psf, tick * 1000, PSF_TICK, tick);
    tl_psf_write(&psf, 27200, FREERTOS_SEND_FROM_ISR, QUEUE, 1);
    run_job(&psf, 27210, FREERTOS_RECEIVE_BLOCK, QUEUE, HOG);
    tl_psf_write(&psf, 27320, PSF_TICK, 21);
    tl_psf_write(&psf, 28000, PSF_TICK, 22);
    assert_held(&psf, 100, true);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, NULL, NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, tl_test_find(trace, TL_ENTITY_TASK, "Fast"));
    assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].most_ns, 7310000);
}

TL_TEST(test_zephyr_says_when_its_scheduler_is_locked)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_ZEPHYR);
    tl_psf_write(&psf, 0, PSF_SWITCH, FAST, 1);
    tl_psf_write(&psf, 10, ZEPHYR_SLEEP, 1);
    tl_psf_write(&psf, 20, PSF_SWITCH, HOG, 9);
    tl_psf_write(&psf, 500, ZEPHYR_SCHED_LOCK);
    tl_psf_write(&psf, 2000, PSF_READY, FAST);
    tl_psf_write(&psf, 5000, ZEPHYR_SCHED_UNLOCK);
    tl_psf_write(&psf, 5010, PSF_SWITCH, FAST, 1);
    tl_psf_write(&psf, 5090, ZEPHYR_SLEEP, 1);
    tl_psf_write(&psf, 5100, PSF_SWITCH, HOG, 9);
    assert_held(&psf, 3100, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wake_tick_dates_a_job_without_tick_events),
        cmocka_unit_test(test_a_cpu_that_sleeps_holds_nobody),
        cmocka_unit_test(test_a_sleep_that_ends_late_gives_a_bound),
        cmocka_unit_test(test_a_send_that_wakes_only_later_dates_the_job),
        cmocka_unit_test(test_a_time_out_that_comes_late_gives_a_bound),
        cmocka_unit_test(test_masked_interrupts_leave_the_task_that_one_wakes_in_doubt),
        cmocka_unit_test(test_zephyr_says_when_its_scheduler_is_locked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
