/* The worker, with work that waits at a gate until the test lets it through. */
#include "tl-test.h"
#include "tl-worker.h"

static GAsyncQueue *started, *gate;
static GString *answers;
static int n_alive, n_working;

static void *count(char *text)
{
    g_atomic_int_inc(&n_alive);
    return text;
}

static void release(void *text)
{
    g_atomic_int_add(&n_alive, -1);
    g_free(text);
}

static void *work(const void *request, TlProgress *progress)
{
    bool is_alone = g_atomic_int_add(&n_working, 1) == 0;
    tl_progress_set(progress, 0.5);
    g_async_queue_push(started, (void *)g_intern_string(request));
    g_async_queue_pop(gate);
    g_atomic_int_add(&n_working, -1);
    return count(g_strdup(is_alone ? request : "overlap"));
}

static void done(void *owner, const void *request G_GNUC_UNUSED, void *result)
{
    g_string_append(owner, result);
    release(result);
}

static TlWorker *new_worker(void)
{
    static const TlWorkerFuncs funcs = { work, done, release, release };
    return tl_worker_new(&funcs, g_string_truncate(answers, 0));
}

static void *request(const char *name)
{
    return count(g_strdup(name));
}

static void await_start(const char *name)
{
    const char *first;
    while ((first = g_async_queue_timeout_pop(started, 1000)) == NULL)
        g_main_context_iteration(NULL, FALSE);
    assert_string_equal(first, name);
}

/* Lets the work in progress end, and waits until only @n_left requests exist. */
static void finish(int n_left)
{
    g_async_queue_push(gate, gate);
    while (g_atomic_int_get(&n_alive) > n_left)
        g_main_context_iteration(NULL, TRUE);
}

TL_TEST(test_queueing_lets_the_work_finish_and_then_answers_the_newest)
{
    TlWorker *worker = new_worker();
    assert_true(tl_worker_get_progress(worker) < 0);
    tl_worker_queue(worker, request("a"));
    await_start("a");
    assert_true(tl_worker_get_progress(worker) == 0.5);
    tl_worker_queue(worker, request("b"));
    tl_worker_queue(worker, request("c"));
    finish(1);
    assert_string_equal(answers->str, "a");
    assert_true(tl_worker_get_progress(worker) == 0);
    await_start("c");
    finish(0);
    assert_string_equal(answers->str, "ac");
    assert_true(tl_worker_get_progress(worker) < 0);
    tl_worker_free(worker);
}

/* A rest ends on the main loop, which does not run while this test waits for "b" and "c". */
TL_TEST(test_the_last_request_needs_no_rest)
{
    TlWorker *worker = new_worker();
    tl_worker_queue(worker, request("a"));
    await_start("a");
    tl_worker_queue(worker, request("b"));
    tl_worker_skip_rest(worker);
    finish(1);
    assert_string_equal(g_async_queue_pop(started), "b");
    finish(0);
    tl_worker_queue(worker, request("c"));
    tl_worker_skip_rest(worker);
    assert_string_equal(g_async_queue_pop(started), "c");
    finish(0);
    assert_string_equal(answers->str, "abc");
    tl_worker_free(worker);
}

TL_TEST(test_starting_drops_the_earlier_answer_but_waits_for_its_work)
{
    TlWorker *worker = new_worker();
    tl_worker_start(worker, request("a"));
    await_start("a");
    tl_worker_start(worker, request("b"));
    assert_true(tl_worker_get_progress(worker) == 0);
    finish(1);
    await_start("b");
    finish(0);
    assert_string_equal(answers->str, "b");
    tl_worker_free(worker);
}

TL_TEST(test_after_cancelling_or_freeing_nothing_is_answered_and_all_is_freed)
{
    TlWorker *worker = new_worker();
    tl_worker_start(worker, request("a"));
    await_start("a");
    tl_worker_queue(worker, request("b"));
    tl_worker_cancel(worker);
    assert_true(tl_worker_get_progress(worker) < 0);
    finish(0);

    tl_worker_start(worker, request("c"));
    await_start("c");
    tl_worker_queue(worker, request("d"));
    tl_worker_free(worker);
    finish(0);
    assert_string_equal(answers->str, "");
}

int main(void)
{
    started = g_async_queue_new();
    gate = g_async_queue_new();
    answers = g_string_new(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queueing_lets_the_work_finish_and_then_answers_the_newest),
        cmocka_unit_test(test_the_last_request_needs_no_rest),
        cmocka_unit_test(test_starting_drops_the_earlier_answer_but_waits_for_its_work),
        cmocka_unit_test(test_after_cancelling_or_freeing_nothing_is_answered_and_all_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
