/* Which waits of a Linux thread are part of a job. The futex calls are those of glibc 2.36, as strace shows them,
 * unless another library is named. */
#include "tl-analysis.h"
#include "tl-ctf-script.h"
#include "tl-jobs.h"
#include "tl-waits.h"

#include <inttypes.h>

enum {
    WAIT = 128,
    WAKE = 129,
    WAKE_OP = 133,
    LOCK_PI = 134,
    UNLOCK_PI = 135,
    WAIT_BITSET = 393,
    MONOTONIC_WAIT_BITSET = 137,
    SHARED_WAIT = 0,
    SHARED_WAKE = 1,
    ALL = INT32_MAX,
    FIRST_WAKE_NS = 20,
};

typedef struct {
    unsigned operation;
    uint32_t value;
    bool has_timeout;
    uint64_t offset; /* of its word from 0x1000 */
} Call;

static bool append_job(const TlJob *job, void *data)
{
    GString *out = data;
    if (job->range.start_ns < FIRST_WAKE_NS)
        return true;
    g_string_append_printf(out, "%s%" PRId64 "-%" PRId64, out->len > 0 ? " " : "", job->range.start_ns,
                           job->range.end_ns);
    if (job->doubt == TL_JOB_WAIT_UNKNOWN)
        g_string_append_c(out, '?');
    return true;
}

static void assert_jobs(const TlSnapshot *trace, const char *thread, const char *expected)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    tl_jobs_walk(trace, tl_test_find(trace, TL_ENTITY_TASK, thread), append_job, jobs, NULL);
    assert_string_equal(jobs->str, expected);
}

static TlOutcome judge(TlSnapshot *trace, const char *text)
{
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(trace, rules, NULL);
    return g_array_index(analysis->verdicts, TlVerdict, 0).outcome;
}

/* The traces have one event a line. */
/* clang-format off */

/* Two threads of one process. t1 begins a job at 20, and has the CPU at 30. */
#define START \
    "1 0 lttng_statedump_process_state tid=1 pid=1 status=2\n" \
    "2 0 lttng_statedump_process_state tid=2 pid=1 status=5\n" \
    START_WITHOUT_PROCESS
#define START_WITHOUT_PROCESS \
    "5 0 " TL_SWITCH(0, 0, 1) \
    "10 0 " TL_SWITCH(1, 1, 0) \
    "20 0 sched_waking tid=1\n" \
    "30 0 " TL_SWITCH(0, 0, 1)

static void append_call(GString *events, int time, Call call)
{
    g_string_append_printf(events, "%d 0 syscall_entry_futex uaddr=%" PRIu64 " op=%u val=%u utime=%d\n", time,
                           0x1000 + call.offset, call.operation, call.value, call.has_timeout);
}

/* t1 waits from @time + 1 until t2 wakes it at @time + 51. It is back from its call at @time + 61. */
static void append_round(GString *events, int time, Call wait, Call wake)
{
    append_call(events, time, wait);
    g_string_append_printf(events, "%d 0 " TL_SWITCH(1, 1, 2), time + 1);
    append_call(events, time + 50, wake);
    g_string_append_printf(events, "%d 0 sched_waking tid=1\n%d 0 syscall_exit_futex ret=1\n%d 0 " TL_SWITCH(2, 0, 1)
                           "%d 0 syscall_exit_futex ret=0\n", time + 51, time + 52, time + 60, time + 61);
}

static TlSnapshot *load_ending_job(GString *events)
{
    g_string_append(events, "890 0 syscall_entry_nanosleep\n900 0 " TL_SWITCH(1, 1, 0));
    return tl_ctf_script_load(LINUX("6.1"), events->str);
}

TL_TEST(test_locks_are_told_from_other_waits)
{
    static const struct {
        Call wait, wake;
        bool is_lock;
    } kinds[] = {
        { { WAIT, 2 },                 { WAKE, 1 },        true },  /* pthread_mutex_lock */
        { { WAIT_BITSET, 2, true },    { WAKE, 1 },        true },  /* pthread_mutex_timedlock */
        { { SHARED_WAIT, 0x80000002 }, { SHARED_WAKE, 1 }, true },  /* a robust mutex */
        { { LOCK_PI },                 { UNLOCK_PI },      true },
        { { WAIT_BITSET, 3 },          { WAKE, ALL },      true },  /* pthread_rwlock_rdlock */
        { { WAIT_BITSET, 2 },          { WAKE, ALL },      true },  /* pthread_rwlock_wrlock */
        { { WAIT_BITSET, 0 },          { WAKE, 1 },        false }, /* sem_wait, pthread_cond_wait */
        { { WAIT_BITSET, 4711 },       { WAKE, 1 },        false }, /* pthread_join */
        { { WAIT, 2 },                 { WAKE, ALL },      false }, /* a barrier for two */
        { { WAIT, 2 },                 { WAKE_OP, 1 },     false }, /* an older condition variable */
        { { WAIT, UINT32_MAX },        { WAKE, 1 },        false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GString) events = g_string_new(START);
        append_round(events, 100, kinds[i].wait, kinds[i].wake);
        if (kinds[i].is_lock && kinds[i].wake.value == 1)
            append_call(events, 170, kinds[i].wake);
        g_autoptr(TlSnapshot) trace = load_ending_job(events);
        assert_jobs(trace, "t1", kinds[i].is_lock ? "20-900" : "20-101 151-900");
        if (kinds[i].is_lock) {
            TlEntityId lock = tl_test_find(trace, TL_ENTITY_MUTEX, "futex 0x1000");
            assert_int_equal(tl_lock_find_holder(trace, lock, 101), tl_test_find(trace, TL_ENTITY_TASK, "t2"));
        }
    }
}

TL_TEST(test_a_counter_that_passes_through_2_is_no_lock)
{
    for (uint32_t first = 1; first <= 2; first++) {
        g_autoptr(GString) events = g_string_new(START);
        append_round(events, 100, (Call){ WAIT, first }, (Call){ WAKE, 1 });
        append_round(events, 200, (Call){ WAIT, first + 1 }, (Call){ WAKE, 1 });
        g_autoptr(TlSnapshot) trace = load_ending_job(events);
        assert_jobs(trace, "t1", "20-101 151-201 251-900");
    }
}

TL_TEST(test_a_lock_in_memory_that_was_something_else)
{
    g_autoptr(GString) events = g_string_new(START);
    append_round(events, 100, (Call){ WAIT_BITSET, 0 }, (Call){ WAKE, 1 });
    for (int time = 200; time <= 300; time += 100) {
        append_round(events, time, (Call){ WAIT, 2 }, (Call){ WAKE, 1 });
        append_call(events, time + 70, (Call){ WAKE, 1 });
    }
    g_autoptr(TlSnapshot) trace = load_ending_job(events);
    assert_jobs(trace, "t1", "20-101 151-900");
    assert_lane(trace, MUTEX, "futex 0x1000", HOLDER, 0, "200 entered t2, 250 entered t1, 270 none, 300 entered t2, "
                                                         "350 entered t1, 370 none");
}

TL_TEST(test_a_wait_that_times_out_is_in_doubt_until_somebody_releases_the_word)
{
    for (int i = 0; i < 4; i++) {
        bool is_released = i & 1;
        g_autoptr(GString) events = g_string_new(i & 2 ? START : START_WITHOUT_PROCESS);
        append_call(events, 100, (Call){ WAIT_BITSET, 2, true });
        g_string_append(events, "101 0 " TL_SWITCH(1, 1, 0) "200 0 sched_waking tid=1\n210 0 " TL_SWITCH(0, 0, 1)
                                "220 0 syscall_exit_futex ret=-110\n230 1 " TL_SWITCH(0, 0, 2));
        if (is_released)
            g_string_append(events, "300 1 syscall_entry_futex uaddr=0x1000 op=129 val=1 utime=0\n");
        g_autoptr(TlSnapshot) trace = load_ending_job(events);
        assert_jobs(trace, "t1", is_released ? "20-900" : "20-101? 200-900?");
        if (is_released)
            assert_lane(trace, MUTEX, "futex 0x1000", HOLDER, 0, "100 entered t2, 300 none");
        assert_events(trace, TL_EVENT_WAIT_FAILED, "220 by t1: futex 0x1000 0");
    }
}

/* What t1 does, one letter in each 100 ns from 100 on:
 *   w  waits on the word, until t2 wakes it      r  releases the word         m  releases another, a mutex
 *   o  waits on the word for good                c  makes some other call     s  sleeps for 50 ns
 *   t  waits on the word, and times out          x  exits                     g  shows that it uses glibc
 *   z  waits as for a semaphore, until woken */
static TlSnapshot *load_story(const char *story, Call wait)
{
    g_autoptr(GString) events = g_string_new(START);
    Call wake = { WAKE, 1, .offset = wait.offset };
    int time = 100;
    for (const char *step = story; *step != '\0'; step++, time += 100) {
        if (*step == 'w' || *step == 'z')
            append_round(events, time, *step == 'w' ? wait : (Call){ WAIT_BITSET, 0 }, wake);
        else if (*step == 'r' || *step == 'm')
            append_call(events, time, (Call){ WAKE, 1, .offset = *step == 'r' ? wait.offset : 64 });
        else if (*step == 'g')
            append_call(events, time, (Call){ WAIT_BITSET, 4711, .offset = 128 });
        else if (*step == 'c' || *step == 's')
            g_string_append_printf(events, "%d 0 syscall_entry_read\n", time);
        else if (*step != 'x')
            append_call(events, time, wait);

        if (strchr("sto", *step) != NULL)
            g_string_append_printf(events, "%d 0 " TL_SWITCH(1, 1, 0), time + 1);
        else if (*step == 'x')
            g_string_append_printf(events, "%d 0 " TL_SWITCH(1, 16, 0), time + 1);
        if (strchr("st", *step) != NULL)
            g_string_append_printf(events, "%d 0 sched_waking tid=1\n%d 0 " TL_SWITCH(0, 0, 1), time + 51, time + 60);
        if (strchr("wzox", *step) == NULL)
            g_string_append_printf(events, "%d 0 syscall_exit_futex ret=%d\n", time + 61, *step == 't' ? -110 : 0);
    }
    g_string_append_printf(events, "%d 0 other\n", time);
    return tl_ctf_script_load(LINUX("6.1"), events->str);
}

TL_TEST(test_each_wait_is_judged_by_what_follows_it)
{
    const Call two = { WAIT, 2 };
    const Call on_stack = { WAIT, 2, .offset = 0x7f0000000000 };
    const Call empty = { WAIT_BITSET, 0 };
    const struct {
        const char *story;
        Call wait;
        const char *jobs;
    } stories[] = {
        { "wr",      on_stack, "20-300" },
        { "wwwr",    on_stack, "20-500" },                   /* others were quicker */
        { "wsr",     on_stack, "20-201 251-400" },           /* held over a sleep */
        { "wrco",    on_stack, "20-500" },
        { "wcwr",    on_stack, "20-101? 151-500?" },         /* a signal handler, or memory that is used again */
        { "zmswr",   two,      "20-101 151-301 351-600" },   /* a condition variable, and then a mutex */
        { "wrszm",   two,      "20-301 351-401 451-600" },
        { "wcwcwco", on_stack, "20-101 151-301 351-501 551-701" }, /* musl’s condition variable */
        { "tctco",   on_stack, "20-101 151-301 351-501" },
        { "wx",      on_stack, "20-101 151-201" },
        { "ws",      two,      "20-101? 151-201? 251-300" }, /* it may still hold a mutex */
        { "o",       on_stack, "20-101?" },
        { "go",      on_stack, "20-300" },
        { "o",       { MONOTONIC_WAIT_BITSET, 2 },       "20-101?" }, /* Rust’s mutex, or its condition variable */
        { "wr",      { MONOTONIC_WAIT_BITSET, 2 },       "20-300" },
        { "tco",     { MONOTONIC_WAIT_BITSET, 2, true }, "20-101? 151-301?" },
        { "tcwr",    { WAIT_BITSET, 2, true },           "20-500" },
        { "wrs",     empty, "20-301 351-400" },              /* a semaphore as a lock */
        { "wrs",     { WAIT, UINT32_MAX }, "20-301 351-400" }, /* musl’s */
        { "wsr",     empty, "20-101? 151-201? 251-400" },
        { "wrswrsw", empty, "20-301 351-601 651-701? 751-800?" }, /* a post that nobody waits for is no call */
        { "wswso",   empty, "20-101 151-201 251-301 351-401 451-501" }, /* a semaphore as a signal */
        { "wrmwrmo", empty, "20-101 151-401 451-701" },      /* a condition variable that both sides signal */
        { "wwwrwo",  empty, "20-101 151-201 251-301? 351-501? 551-601" }, /* a worker that once adds to its queue */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stories); i++) {
        g_autoptr(TlSnapshot) trace = load_story(stories[i].story, stories[i].wait);
        assert_jobs(trace, "t1", stories[i].jobs);
    }
}

TL_TEST(test_a_wait_in_doubt_neither_passes_nor_fails)
{
    static const struct {
        const char *story, *rule;
        TlOutcome outcome;
    } kinds[] = {
        { "ws",         "[task t1]\ndeadline = 150ns\n",          TL_OUTCOME_UNDECIDED },
        { "ws",         "[task t1]\ndeadline = 250ns\n",          TL_OUTCOME_PASS },
        { "ws",         "[trace]\nforbid = priority-inversion\n", TL_OUTCOME_UNDECIDED },
        { "o",          "[task t1]\ndeadline = 150ns\n",          TL_OUTCOME_UNDECIDED },
        { "o",          "[trace]\nforbid = deadlock\n",           TL_OUTCOME_UNDECIDED },
        { "wsssssssss", "[task t1]\ndeadline = 150ns\n",          TL_OUTCOME_PASS },
        { "wcwco",      "[trace]\nforbid = deadlock\n",           TL_OUTCOME_PASS },
        { "wcwco",      "[trace]\nforbid = priority-inversion\n", TL_OUTCOME_PASS },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(TlSnapshot) trace = load_story(kinds[i].story, (Call){ WAIT, 2, .offset = 0x7f0000000000 });
        assert_int_equal(judge(trace, kinds[i].rule), kinds[i].outcome);
    }
}

TL_TEST(test_a_thread_that_only_computes_between_signals)
{
    g_autoptr(GString) events = g_string_new(START);
    for (int time = 100; time < 3000000; time += 1000000)
        append_round(events, time, (Call){ WAIT, 2 }, (Call){ WAKE, 1 });
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), events->str);
    assert_jobs(trace, "t1", "20-101 151-1000101 1000151-2000101 2000151-2000161");
}

TL_TEST(test_a_semaphore_is_a_lock_if_its_poster_had_taken_it)
{
    g_autoptr(GString) events = g_string_new(START
        "40 0 " TL_SWITCH(1, 0, 2)
        "41 0 syscall_entry_futex uaddr=4096 op=393 val=0 utime=0\n"
        "42 0 syscall_exit_futex ret=-11\n"
        "43 0 " TL_SWITCH(2, 0, 1));
    append_round(events, 100, (Call){ WAIT_BITSET, 0 }, (Call){ WAKE, 1 });
    g_autoptr(TlSnapshot) trace = load_ending_job(events);
    assert_jobs(trace, "t1", "20-900");
    TlEntityId lock = tl_test_find(trace, TL_ENTITY_MUTEX, "futex 0x1000");
    assert_int_equal(tl_lock_find_holder(trace, lock, 101), tl_test_find(trace, TL_ENTITY_TASK, "t2"));
    assert_int_equal(trace->entities[lock].tally.total, 50);
}

TL_TEST(test_a_wait_from_before_the_recording)
{
#define SLEEP "5100 0 syscall_entry_nanosleep\n5101 0 " TL_SWITCH(1, 1, 2)
    static const struct {
        const char *sequel;
        TlOutcome outcome;
    } kinds[] = {
        { "5050 0 syscall_entry_futex uaddr=0x1000 op=129 val=1\n" SLEEP, TL_OUTCOME_UNDECIDED }, /* a mutex */
        { "",                                                             TL_OUTCOME_UNDECIDED },
        { "5050 0 syscall_entry_futex uaddr=0x2000 op=129 val=1\n" SLEEP, TL_OUTCOME_PASS }, /* a condition variable */
        { SLEEP,                                                          TL_OUTCOME_PASS }, /* a semaphore */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *events = g_strconcat(
            "10 0 " TL_SWITCH(0, 0, 2)
            "5000 0 syscall_entry_futex uaddr=0x1000 op=129 val=1\n"
            "5001 0 sched_waking tid=1\n"
            "5002 0 syscall_exit_futex ret=1\n"
            "5010 0 " TL_SWITCH(2, 0, 1)
            "5011 0 syscall_exit_futex ret=0\n", kinds[i].sequel, NULL);
        g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), events);
        assert_int_equal(judge(trace, "[task t1]\ndeadline = 1us\n"), kinds[i].outcome);
        assert_int_equal(judge(trace, "[trace]\nforbid = priority-inversion\n"), kinds[i].outcome);
    }
}

TL_TEST(test_a_wait_that_did_not_sleep_explains_no_later_sleep)
{
    g_autoptr(GString) events = g_string_new(START);
    append_call(events, 100, (Call){ WAIT, 2 });
    g_string_append(events, "101 0 syscall_exit_futex ret=-11\n");
    g_autoptr(TlSnapshot) trace = load_ending_job(events);
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "t1")].awaited, TL_NO_ENTITY);
}

TL_TEST(test_an_open_wait_is_a_lock_wait_that_may_be_a_deadlock)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), START
        "100 0 syscall_entry_futex uaddr=0x1000 op=128 val=2\n"
        "101 0 " TL_SWITCH(1, 1, 0)
        "5000 0 other\n");
    assert_jobs(trace, "t1", "20-5000");
    assert_int_equal(judge(trace, "[task t1]\ndeadline = 1us\n"), TL_OUTCOME_FAIL);
    assert_int_equal(judge(trace, "[trace]\nforbid = deadlock\n"), TL_OUTCOME_UNDECIDED);
}

TL_TEST(test_inheritance_names_the_holder)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), START
        "100 0 syscall_entry_futex uaddr=0x1000 op=134 val=0\n"
        "101 0 sched_pi_setprio tid=2 newprio=-5\n"
        "102 0 " TL_SWITCH(1, 1, 2)
        "5000 0 other\n");
    TlEntityId lock = tl_test_find(trace, TL_ENTITY_MUTEX, "futex 0x1000");
    assert_int_equal(tl_lock_find_holder(trace, lock, 5000), tl_test_find(trace, TL_ENTITY_TASK, "t2"));
    assert_int_equal(judge(trace, "[trace]\nforbid = deadlock\n"), TL_OUTCOME_PASS);
}

TL_TEST(test_processes_do_not_share_a_private_address)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"), START
        "40 0 lttng_statedump_process_state tid=3 pid=3 status=5\n"
        "100 0 syscall_entry_futex uaddr=0x1000 op=128 val=2\n"
        "101 0 " TL_SWITCH(1, 1, 3)
        "110 0 syscall_entry_futex uaddr=0x1000 op=129 val=1\n"
        "120 0 syscall_entry_futex uaddr=0x1000 op=128 val=0\n"
        "121 0 " TL_SWITCH(3, 1, 4) /* whose process is not known */
        "130 0 syscall_entry_futex uaddr=0x1000 op=129 val=1\n"
        "131 0 sched_waking tid=1\n");
    assert_lane(trace, MUTEX, "futex 0x1000", HOLDER, 0, "100 entered t4, 131 none");
}

TL_TEST(test_the_first_switch_names_the_caller)
{
    g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("6.1"),
        "10 0 syscall_entry_futex uaddr=0x1000 op=128 val=2\n"
        "20 0 " TL_SWITCH(1, 1, 0));
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "t1")].awaited,
                     tl_test_find(trace, TL_ENTITY_MUTEX, "futex 0x1000"));
    assert_events(trace, TL_EVENT_SWITCH, "20 by t1:  0");
}

TL_TEST(test_without_futex_calls_a_wait_that_a_thread_ends_may_be_for_a_lock)
{
    const char *deadline = "[task t1]\ndeadline = 150ns\n";
    g_autoptr(TlSnapshot) timed = tl_ctf_script_load(LINUX("6.1"), START "100 0 " TL_SWITCH(1, 1, 0));
    assert_int_equal(judge(timed, deadline), TL_OUTCOME_PASS);
    assert_int_equal(judge(timed, "[trace]\nforbid = deadlock\n"), TL_OUTCOME_UNDECIDED);
    assert_int_equal(judge(timed, "[trace]\nforbid = priority-inversion\n"), TL_OUTCOME_UNDECIDED);

#define WOKEN_BY_T2 "100 0 " TL_SWITCH(1, 1, 2) "200 0 sched_waking tid=1\n210 0 " TL_SWITCH(2, 0, 1) \
                    "220 0 " TL_SWITCH(1, 1, 2)
    g_autoptr(TlSnapshot) woken = tl_ctf_script_load(LINUX("6.1"), START WOKEN_BY_T2);
    assert_int_equal(judge(woken, deadline), TL_OUTCOME_UNDECIDED);
    assert_int_equal(judge(woken, "[task t1]\ndeadline = 200ns\n"), TL_OUTCOME_PASS);
    g_autoptr(TlSnapshot) reading = tl_ctf_script_load(LINUX("6.1"), START "90 0 syscall_entry_read\n" WOKEN_BY_T2);
    assert_int_equal(judge(reading, deadline), TL_OUTCOME_PASS);
}

TL_TEST(test_an_uninterruptible_sleep_is_part_of_a_job)
{
    static const struct {
        int type, rest, state;
        const char *jobs;
    } kinds[] = {
        { 0, 1, 2,    "20-300" },
        { 0, 1, 258,  "20-300" },         /* killable */
        { 1, 1, 2,    "20-300" },
        { 1, 1, 1026, "20-100 200-300" }, /* a kernel worker’s rest */
        { 1, 2, 2,    "20-100 200-300" }, /* a kernel thread that always rests so */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *events = g_strdup_printf(
            "1 0 lttng_statedump_process_state tid=1 name=t1 type=%d status=2\n"
            "10 0 sched_switch prev_tid=1 prev_state=%d next_tid=0\n"
            "20 0 sched_waking tid=1\n"
            "30 0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
            "100 0 sched_switch prev_tid=1 prev_state=%d next_tid=0\n"
            "200 0 sched_waking tid=1\n"
            "210 0 sched_switch prev_tid=0 prev_state=0 next_tid=1\n"
            "290 0 syscall_entry_nanosleep\n"
            "300 0 sched_switch prev_tid=1 prev_state=1 next_tid=0\n", kinds[i].type, kinds[i].rest, kinds[i].state);
        g_autoptr(TlSnapshot) trace = tl_ctf_script_load(LINUX("4.15"), events);
        assert_jobs(trace, "t1", kinds[i].jobs);
    }
}

TL_TEST(test_perf_gives_the_arguments_in_two_ways)
{
    static const char *const calls[][2] = {
        { "raw_syscalls:sys_enter id=98 args=[0x1000,128,2,0,0,0]",
          "raw_syscalls:sys_enter id=98 args=[4096,129,1,0,0,0]" },
        { "syscalls:sys_enter_futex uaddr=0x1000 op=128 val=2", "syscalls:sys_enter_futex uaddr=0x1000 op=129 val=1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *events = g_strdup_printf(
            "10 0 sched:sched_switch prev_pid=0 prev_state=0 next_pid=1\n"
            "20 0 %s\n"
            "30 0 sched:sched_switch prev_pid=1 prev_state=1 next_pid=2\n"
            "40 0 %s\n"
            "50 0 sched:sched_waking pid=1\n", calls[i][0], calls[i][1]);
        g_autoptr(TlSnapshot) trace = tl_ctf_script_load("tracer_name = \"perf\"; machine = \"aarch64\";", events);
        assert_lane(trace, MUTEX, "futex 0x1000", HOLDER, 0, "20 entered 2, 50 none");
    }
}

/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_locks_are_told_from_other_waits),
        cmocka_unit_test(test_a_counter_that_passes_through_2_is_no_lock),
        cmocka_unit_test(test_a_lock_in_memory_that_was_something_else),
        cmocka_unit_test(test_a_wait_that_times_out_is_in_doubt_until_somebody_releases_the_word),
        cmocka_unit_test(test_each_wait_is_judged_by_what_follows_it),
        cmocka_unit_test(test_a_wait_in_doubt_neither_passes_nor_fails),
        cmocka_unit_test(test_a_thread_that_only_computes_between_signals),
        cmocka_unit_test(test_a_semaphore_is_a_lock_if_its_poster_had_taken_it),
        cmocka_unit_test(test_a_wait_from_before_the_recording),
        cmocka_unit_test(test_a_wait_that_did_not_sleep_explains_no_later_sleep),
        cmocka_unit_test(test_an_open_wait_is_a_lock_wait_that_may_be_a_deadlock),
        cmocka_unit_test(test_inheritance_names_the_holder),
        cmocka_unit_test(test_processes_do_not_share_a_private_address),
        cmocka_unit_test(test_the_first_switch_names_the_caller),
        cmocka_unit_test(test_without_futex_calls_a_wait_that_a_thread_ends_may_be_for_a_lock),
        cmocka_unit_test(test_an_uninterruptible_sleep_is_part_of_a_job),
        cmocka_unit_test(test_perf_gives_the_arguments_in_two_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
