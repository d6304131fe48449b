/* Waits for locks that a trace shows only in part, and lost bytes that leave every packet sound. */
#include "tl-sv-writer.h"

#include "tl-jobs.h"

enum {
    LOW = 0x100,
    HIGH = 0x200,
    BUS = 0x300,
    SYSTICK = 15,
    ZEPHYR_MUTEX_LOCK = 39,
    MS = 1000000,
};

static TlSvWriter begin(const char *description)
{
    TlSvWriter writer = tl_sv_writer_new();
    bool is_zephyr = strstr(description, "Zephyr") != NULL;
    writer.base = 0x20000000;
    tl_sv_write_start(&writer, 0, description, 0);
    tl_sv_write_named(&writer, 0, "I#15=SysTick", SV_DESCRIPTION);
    tl_sv_write_named(&writer, 0, "Low", SV_TASK_INFO, LOW, 2);
    tl_sv_write_named(&writer, 0, "High", SV_TASK_INFO, HIGH, is_zephyr ? 1 : 3);
    return writer;
}

static bool note_widest(const TlJob *job, void *longest_ns)
{
    if (job->outcome != TL_JOB_POSSIBLE)
        *(int64_t *)longest_ns = MAX(*(int64_t *)longest_ns, tl_range_length(job->widest));
    return true;
}

/* The least limit on High's response time that passes. */
static int64_t find_bound(const TlSvWriter *out)
{
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(out);
    int64_t longest_ns = 0;
    tl_jobs_walk(trace, tl_test_find(trace, TL_ENTITY_TASK, "High"), note_widest, &longest_ns, NULL);
    return longest_ns;
}

static void wake_by_tick(TlSvWriter *out, int64_t time_ns)
{
    tl_sv_write(out, time_ns, SV_ISR_ENTER, SYSTICK);
    tl_sv_write(out, time_ns, SV_READY, HIGH);
    tl_sv_write(out, time_ns, SV_ISR_TO_SCHEDULER);
    tl_sv_write(out, time_ns + 1, SV_RUN, HIGH);
}

static void block(TlSvWriter *out, int64_t time_ns, int cause)
{
    tl_sv_write(out, time_ns, SV_BLOCK, HIGH, cause);
    tl_sv_write(out, time_ns, SV_RUN, LOW);
}

/* Waits whose start is not in the trace */

static int64_t bound_joined_wait(int64_t item, bool is_mutex, int result_code)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    tl_sv_write(&out, 0, SV_RUN, LOW);
    tl_sv_write(&out, 900, SV_SEND, BUS, item, 0, 0);
    if (is_mutex) {
        tl_sv_write(&out, 900, SV_DISINHERIT, LOW);
        tl_sv_write(&out, 900, SV_END_CALL, SV_DISINHERIT, 1);
    }
    tl_sv_write(&out, 900, SV_WAKE_WAITER, 0);
    tl_sv_write(&out, 900, SV_READY, HIGH);
    tl_sv_write(&out, 900, SV_END_CALL, SV_WAKE_WAITER, 1);
    tl_sv_write(&out, 910, SV_RUN, HIGH);
    tl_sv_write(&out, 920, SV_END_CALL, result_code, 1);
    tl_sv_write(&out, 930, SV_SEND, BUS, item, 0, 0);
    tl_sv_write(&out, 940, SV_END_CALL, SV_SEND, 1);
    tl_sv_write(&out, 950, SV_DELAY, 5);
    block(&out, 1000, 4);
    return find_bound(&out);
}

TL_TEST(test_a_lock_that_is_handed_over_first_thing_was_waited_for_all_along)
{
    assert_int_equal(bound_joined_wait(-0x20000000, true, SV_TAKE), 1000);
    assert_int_equal(bound_joined_wait(-0x20000000, false, SV_TAKE), 1000);
    assert_int_equal(bound_joined_wait(0, true, SV_TAKE), 1000);
    assert_int_equal(bound_joined_wait(0, false, SV_TAKE), 1000);
    assert_int_equal(bound_joined_wait(0, false, SV_RECEIVE), 100);
}

TL_TEST(test_a_take_from_before_the_trace_may_be_of_a_lock_unless_an_interrupt_gave_it)
{
    for (int has_succeeded = 0; has_succeeded <= 1; has_succeeded++) {
        g_auto(TlSvWriter) out = begin("O=FreeRTOS");
        tl_sv_write(&out, 0, SV_RUN, LOW);
        wake_by_tick(&out, 900);
        tl_sv_write(&out, 920, SV_END_CALL, SV_TAKE, has_succeeded);
        tl_sv_write(&out, 950, SV_DELAY, 5);
        block(&out, 1000, 4);
        assert_int_equal(find_bound(&out), has_succeeded ? 100 : 1000);
    }
}

/* Time-outs */

/* Jobs of 400 ns. With a @lock_cause, each waits from 100 to 300 with that cause. @sleep and @lock are calls, or 0. */
static int64_t bound_jobs(const char *description, int sleep, int lock, int lock_cause)
{
    g_auto(TlSvWriter) out = begin(description);
    tl_sv_write(&out, 0, SV_RUN, HIGH);
    for (int64_t start_ns = 1000; start_ns <= 5000; start_ns += 1000) {
        if (sleep != 0)
            tl_sv_write(&out, start_ns - 600, sleep);
        block(&out, start_ns - 600, 4);
        wake_by_tick(&out, start_ns);
        if (lock != 0)
            tl_sv_write(&out, start_ns + 100, lock, BUS, 1);
        if (lock_cause != 0) {
            block(&out, start_ns + 100, lock_cause);
            wake_by_tick(&out, start_ns + 300);
        }
        if (lock != 0)
            tl_sv_write(&out, start_ns + 310, SV_END_CALL, lock, -11);
    }
    return find_bound(&out);
}

TL_TEST(test_a_time_out_among_other_waits_may_lie_within_a_job)
{
    assert_int_equal(bound_jobs("O=FreeRTOS", SV_OLD_DELAY_UNTIL, 0, 4), 400);
    assert_int_equal(bound_jobs("O=Zephyr", 0, 0, 24), 400);
    assert_int_equal(bound_jobs("O=Zephyr", 0, ZEPHYR_MUTEX_LOCK, 4), 400);
}

TL_TEST(test_waits_that_are_all_alike_are_rests)
{
    assert_int_equal(bound_jobs("O=FreeRTOS", SV_OLD_DELAY_UNTIL, 0, 0), 400);
    assert_int_equal(bound_jobs("O=FreeRTOS", 0, 0, 0), 400);
    assert_int_equal(bound_jobs("O=Zephyr", 0, ZEPHYR_MUTEX_LOCK, 0), 400);
}

/* Holds */

TL_TEST(test_a_hold_is_timed_before_the_ticks_length_is_known)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    tl_sv_write(&out, 0, SV_RUN, HIGH);
    tl_sv_write(&out, 0, SV_DELAY, 2);
    block(&out, 10, 4);
    tl_sv_write(&out, 20, SV_SUSPEND_ALL);
    for (int64_t time_ns = MS; time_ns <= 3 * MS; time_ns += MS) {
        tl_sv_write(&out, time_ns, SV_ISR_ENTER, SYSTICK);
        tl_sv_write(&out, time_ns, SV_TICK);
        tl_sv_write(&out, time_ns, SV_ISR_EXIT);
    }
    tl_sv_write(&out, 3 * MS + 100, SV_RESUME_ALL);
    tl_sv_write(&out, 3 * MS + 110, SV_TICK);
    tl_sv_write(&out, 3 * MS + 120, SV_TICK);
    tl_sv_write(&out, 3 * MS + 130, SV_READY, HIGH);
    tl_sv_write(&out, 3 * MS + 140, SV_TICK);
    tl_sv_write(&out, 3 * MS + 150, SV_RUN, HIGH);
    assert_int_equal(find_bound(&out), MS + 150);
}

/* Lost bytes */

typedef enum {
    LOSES_NOTHING,
    LOSES_ENTRY,
    LOSES_RETURN,
    LOSES_READY,
    LOSES_INTERRUPT,
    LOSES_TICKS,
    LOSES_TIME,
    N_LOSSES,
} Loss;

static void write_job(TlSvWriter *out, int64_t time_ns, Loss loss)
{
    tl_sv_write(out, time_ns, SV_RUN, HIGH);
    tl_sv_write(out, time_ns, SV_END_CALL, SV_DELAY);
    if (loss != LOSES_ENTRY)
        tl_sv_write(out, time_ns, SV_TAKE, BUS, 0);
    if (loss != LOSES_RETURN)
        tl_sv_write(out, time_ns, SV_END_CALL, SV_TAKE, 0);
    tl_sv_write(out, time_ns, SV_DELAY, 10);
    block(out, time_ns, 4);
}

/* High runs at every tenth tick. One tick is late, which is no loss. */
static bool is_noticed(Loss wanted)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    for (int tick = 1; tick < 70; tick++) {
        Loss loss = tick == 40 ? wanted : LOSES_NOTHING;
        int64_t time_ns = tick * MS + (tick == 15 ? MS / 2 : 0);
        if (wanted == LOSES_TICKS && tick > 33 && tick < 37) {
            out.ticks += MS;
            continue;
        }
        out.ticks += loss == LOSES_TIME ? MS / 3 : 0;
        if (loss != LOSES_INTERRUPT)
            tl_sv_write(&out, time_ns, SV_ISR_ENTER, SYSTICK);
        tl_sv_write(&out, time_ns, SV_TICK);
        if (tick % 10 == 0 && loss != LOSES_READY)
            tl_sv_write(&out, time_ns, SV_READY, HIGH);
        tl_sv_write(&out, time_ns, SV_ISR_EXIT);
        if (tick % 10 == 0)
            write_job(&out, time_ns, loss);
    }
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    return trace->doubts[TL_DOUBT_OMISSION] != NULL;
}

TL_TEST(test_packets_that_contradict_each_other_show_a_loss)
{
    for (Loss loss = LOSES_NOTHING; loss < N_LOSSES; loss++)
        if (is_noticed(loss) != (loss != LOSES_NOTHING))
            fail_msg("loss %d", loss);
}

TL_TEST(test_a_cpu_that_sleeps_through_ticks_has_lost_nothing)
{
    g_auto(TlSvWriter) out = begin("O=FreeRTOS");
    for (int job = 1; job < 40; job++) {
        int64_t time_ns = (job * 12 - (job >= 20 ? 2 : 0)) * (int64_t)MS;
        tl_sv_write(&out, time_ns, SV_ISR_ENTER, SYSTICK);
        tl_sv_write(&out, time_ns, SV_TICK);
        tl_sv_write(&out, time_ns, SV_READY, HIGH);
        tl_sv_write(&out, time_ns, SV_ISR_EXIT);
        tl_sv_write(&out, time_ns, SV_STEP_TICK, 1);
        write_job(&out, time_ns, LOSES_NOTHING);
    }
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    assert_null(trace->doubts[TL_DOUBT_OMISSION]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_lock_that_is_handed_over_first_thing_was_waited_for_all_along),
        cmocka_unit_test(test_a_take_from_before_the_trace_may_be_of_a_lock_unless_an_interrupt_gave_it),
        cmocka_unit_test(test_a_time_out_among_other_waits_may_lie_within_a_job),
        cmocka_unit_test(test_waits_that_are_all_alike_are_rests),
        cmocka_unit_test(test_a_hold_is_timed_before_the_ticks_length_is_known),
        cmocka_unit_test(test_packets_that_contradict_each_other_show_a_loss),
        cmocka_unit_test(test_a_cpu_that_sleeps_through_ticks_has_lost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
