/* Late senders, imbalance and contention, each beside the harmless programs that look like it. Every program is also
 * analysed while it runs, which must give the same. */
#include "tl-test-analysis.h"
#include "tl-test.h"

#include "tl-analyser.h"

#define MS INT64_C(1000000)

enum {
    N_THREADS = 4,
    N_ROUNDS = 40,
};

typedef struct {
    TlBuilder *builder;
    TlAnalyser *analyser;
    GArray *rules;
    TlEntityId threads[N_THREADS], object;
} Program;

static void set_state(Program *self, int thread, int64_t time_ms, TlState state)
{
    tl_builder_set_task_state(self->builder, self->threads[thread], time_ms * MS, state);
}

static Program begin(const char *forbidden, TlEntityKind kind, TlEntityFlags flags)
{
    g_autofree char *text = g_strconcat("[trace]\nforbid = ", forbidden, NULL);
    Program self = { tl_builder_new(), .rules = tl_rules_parse(text, strlen(text), NULL) };
    self.analyser = tl_analyser_new(self.rules, TL_ANALYSE_ALL);
    tl_builder_add_facts(self.builder, TL_FACT_FLOWS | TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS);
    tl_builder_add_event(self.builder, &(TlEvent){ 0 });
    self.object = tl_builder_add_entity(self.builder, kind, "X");
    tl_builder_add_flags(self.builder, self.object, flags);
    for (int i = 0; i < N_THREADS; i++) {
        self.threads[i] = tl_builder_add_entity(self.builder, TL_ENTITY_TASK, (char[]){ (char)('A' + i), '\0' });
        set_state(&self, i, 0, TL_STATE_RUNNING);
    }
    return self;
}

static void wait_between(Program *self, int thread, int64_t start_ms, int64_t end_ms)
{
    tl_builder_set_awaited(self->builder, self->threads[thread], self->object);
    set_state(self, thread, start_ms, TL_STATE_BLOCKED);
    set_state(self, thread, end_ms, TL_STATE_RUNNING);
}

/* The message is sent as the wait ends. */
static void receive(Program *self, int thread, int sender, int64_t start_ms, int64_t end_ms)
{
    wait_between(self, thread, start_ms, end_ms);
    tl_builder_add_flow(self->builder, self->threads[sender], end_ms * MS, self->threads[thread], end_ms * MS, 0, 0);
}

static TlAnalysis *analyse_until(Program *self, int64_t time_ms)
{
    tl_builder_add_event(self->builder, &(TlEvent){ time_ms * MS });
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->builder);
    return tl_analyser_update(self->analyser, snapshot, NULL);
}

/* Each round takes 10 ms. */
static void assert_outcome(Program self, void (*play)(Program *self, int64_t start_ms), TlOutcome outcome,
                           const char *summary)
{
    for (int64_t start_ms = 0; start_ms < N_ROUNDS * INT64_C(10); start_ms += 10) {
        play(&self, start_ms);
        tl_analysis_unref(analyse_until(&self, start_ms + 10));
    }
    tl_builder_finish(self.builder);
    g_autoptr(TlAnalysis) resumed = analyse_until(&self, N_ROUNDS * INT64_C(10));
    g_autoptr(TlAnalysis) whole = tl_analysis_new(resumed->snapshot, self.rules, NULL);
    g_autofree char *actual = tl_test_dump_analysis(resumed);
    g_autofree char *expected = tl_test_dump_analysis(whole);
    assert_string_equal(actual, expected);
    assert_int_equal(whole->findings->len, summary != NULL);
    if (summary != NULL)
        assert_string_equal(g_array_index(whole->findings, TlFinding, 0).summary, summary);
    assert_int_equal(g_array_index(whole->verdicts, TlVerdict, 0).outcome, outcome);
    tl_analyser_free(self.analyser);
    tl_builder_free(self.builder);
    g_array_unref(self.rules);
}

/* Late senders */

static void pass_a_delay_on(Program *self, int64_t start_ms)
{
    receive(self, 1, 0, start_ms + 1, start_ms + 8);
    receive(self, 2, 1, start_ms + 1, start_ms + 9);
}

static void play_ping_pong(Program *self, int64_t start_ms)
{
    receive(self, 1, 0, start_ms, start_ms + 5);
    receive(self, 0, 1, start_ms + 5, start_ms + 10);
}

static void collect_results(Program *self, int64_t start_ms)
{
    receive(self, 0, 1 + (int)(start_ms / 10 % 3), start_ms + 1, start_ms + 10);
}

static void transfer_slowly(Program *self, int64_t start_ms)
{
    wait_between(self, 1, start_ms + 2, start_ms + 9);
    tl_builder_add_flow(self->builder, self->threads[0], (start_ms + 1) * MS, self->threads[1], (start_ms + 9) * MS, 0,
                        0);
}

static void wait_for_the_unseen(Program *self, int64_t start_ms)
{
    wait_between(self, 1, start_ms + 1, start_ms + 8);
}

static void disagree_on_the_time(Program *self, int64_t start_ms)
{
    tl_builder_add_flow(self->builder, self->threads[0], (start_ms + 2) * MS, self->threads[1], start_ms * MS, 0, 0);
}

TL_TEST(test_a_late_sender_is_the_one_that_works_while_another_waits)
{
    void (*const harmless[])(Program *, int64_t) = { play_ping_pong, collect_results, transfer_slowly };
    void (*const unclear[])(Program *, int64_t) = { wait_for_the_unseen, disagree_on_the_time };
    assert_outcome(begin("late-sender", TL_ENTITY_OBJECT, TL_ENTITY_IS_INBOX), pass_a_delay_on, TL_OUTCOME_FAIL,
                   "B waited 280 ms in all, and up to 7 ms at a time, for messages that A had yet to send.");
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        assert_outcome(begin("late-sender", TL_ENTITY_OBJECT, TL_ENTITY_IS_INBOX), harmless[i], TL_OUTCOME_PASS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(unclear); i++)
        assert_outcome(begin("late-sender", TL_ENTITY_OBJECT, TL_ENTITY_IS_INBOX), unclear[i], TL_OUTCOME_UNDECIDED,
                       NULL);
    assert_outcome(begin("late-sender", TL_ENTITY_OBJECT, 0), pass_a_delay_on, TL_OUTCOME_UNDECIDED, NULL);
}

/* Imbalance */

static void meet(Program *self, int64_t start_ms, int slow_thread, int64_t usual_ms)
{
    for (int i = 0; i < N_THREADS; i++)
        wait_between(self, i, start_ms + (i == slow_thread ? 9 : usual_ms), start_ms + 10);
}

static void leave_the_work_to_one(Program *self, int64_t start_ms)
{
    meet(self, start_ms, 2, 3);
}

static void share_nearly_evenly(Program *self, int64_t start_ms)
{
    meet(self, start_ms, 2, 8);
}

static void be_slow_in_turn(Program *self, int64_t start_ms)
{
    meet(self, start_ms, (int)(start_ms / 10 % N_THREADS), 3);
}

TL_TEST(test_imbalance_names_the_thread_with_the_most_work)
{
    assert_outcome(begin("imbalance", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER), leave_the_work_to_one, TL_OUTCOME_FAIL,
                   "C worked for 360 ms, and the others typically for 120 ms. They waited 280 ms on average.");
    assert_outcome(begin("imbalance", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER), share_nearly_evenly, TL_OUTCOME_PASS,
                   NULL);
    assert_outcome(begin("imbalance", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER), be_slow_in_turn, TL_OUTCOME_PASS, NULL);
    assert_outcome(begin("imbalance", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER), wait_for_the_unseen,
                   TL_OUTCOME_UNDECIDED, NULL);
    assert_outcome(begin("imbalance", TL_ENTITY_OBJECT, 0), leave_the_work_to_one, TL_OUTCOME_UNDECIDED, NULL);
}

/* Contention */

static void hold(Program *self, int thread, int64_t start_ms, int64_t end_ms)
{
    tl_builder_add_hold(self->builder, self->object, self->threads[thread], (TlRange){ start_ms * MS, end_ms * MS });
}

static void queue_behind_one(Program *self, int64_t start_ms)
{
    hold(self, 3, start_ms, start_ms + 7);
    wait_between(self, 0, start_ms + 1, start_ms + 7);
    hold(self, 0, start_ms + 7, start_ms + 8);
    wait_between(self, 1, start_ms + 1, start_ms + 8);
    hold(self, 1, start_ms + 8, start_ms + 9);
}

static void collide_briefly(Program *self, int64_t start_ms)
{
    hold(self, 3, start_ms, start_ms + 7);
    wait_between(self, 0, start_ms + 6, start_ms + 7);
}

static void collide_once(Program *self, int64_t start_ms)
{
    if (start_ms != 390)
        return;
    hold(self, 3, 10, 395);
    wait_between(self, 0, 20, 395);
}

TL_TEST(test_contention_names_the_holder_that_keeps_others_waiting)
{
    assert_outcome(begin("lock-contention", TL_ENTITY_MUTEX, TL_ENTITY_IS_LOCK), queue_behind_one, TL_OUTCOME_FAIL,
                   "Tasks waited 520 ms in all, and up to 7 ms at a time, for X. D kept them waiting longest.");
    assert_outcome(begin("lock-contention", TL_ENTITY_MUTEX, TL_ENTITY_IS_LOCK), collide_briefly, TL_OUTCOME_PASS,
                   NULL);
    assert_outcome(begin("lock-contention", TL_ENTITY_MUTEX, TL_ENTITY_IS_LOCK), collide_once, TL_OUTCOME_PASS, NULL);
    assert_outcome(begin("lock-contention", TL_ENTITY_MUTEX, TL_ENTITY_IS_LOCK), wait_for_the_unseen,
                   TL_OUTCOME_UNDECIDED, NULL);
    assert_outcome(begin("lock-contention", TL_ENTITY_OBJECT, TL_ENTITY_IS_STALL), wait_for_the_unseen,
                   TL_OUTCOME_UNDECIDED, NULL);
    assert_outcome(begin("lock-contention", TL_ENTITY_REGION, TL_ENTITY_HIDES_WAITS), transfer_slowly,
                   TL_OUTCOME_UNDECIDED, NULL);
    assert_outcome(begin("lock-contention", TL_ENTITY_QUEUE, 0), wait_for_the_unseen, TL_OUTCOME_PASS, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_late_sender_is_the_one_that_works_while_another_waits),
        cmocka_unit_test(test_imbalance_names_the_thread_with_the_most_work),
        cmocka_unit_test(test_contention_names_the_holder_that_keeps_others_waiting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
