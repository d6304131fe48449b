/* Matching messages, merging sources and aligning clocks, each against plain arithmetic. */
#include "tl-test.h"

#include "tl-ez-clocks.h"
#include "tl-ez-messages.h"

enum {
    N = 600,
};

/* The tests give a send its number as its size, and a receive its number as its time. */
static void note_match(const TlEzMessage *message, void *data)
{
    int64_t *send_of = data;
    send_of[message->receive_ns] = message->bytes;
}

static TlEzEnvelope make_envelope(GRand *random)
{
    return (TlEzEnvelope){ g_rand_int(random) % 3, g_rand_int(random) % 2, g_rand_int(random) % 3,
                           g_rand_int(random) % 2 };
}

static bool fits(const TlEzEnvelope *send, const TlEzEnvelope *receive)
{
    return send->communicator == receive->communicator && send->destination == receive->destination &&
           (receive->wildcards & TL_EZ_ANY_SOURCE || send->source == receive->source) &&
           (receive->wildcards & TL_EZ_ANY_TAG || send->tag == receive->tag);
}

static void ignore(const TlEzMessage *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

typedef struct {
    TlEzEnvelope sends[N], receives[N];
    int64_t order[N]; /* of the sends, by time and then source; INT64_MAX once taken or cancelled */
    TlEzThread threads[N];
    int64_t send_of[N];
} Exchange;

static void pair_by_plain_search(Exchange *self, int64_t *send_of)
{
    for (int i = 0; i < N; i++) {
        send_of[i] = -1;
        for (int send = 0; send < N; send++)
            if (fits(&self->sends[send], &self->receives[i]) &&
                self->order[send] < (send_of[i] < 0 ? INT64_MAX : self->order[send_of[i]]))
                send_of[i] = send;
        if (send_of[i] >= 0)
            self->order[send_of[i]] = INT64_MAX;
    }
}

/* Here each receive has a thread of its own, which stands for its number. */
static void note_match_by_thread(const TlEzMessage *message, void *data)
{
    Exchange *self = data;
    self->send_of[message->to - self->threads] = message->bytes;
}

/* Sends may be cancelled, and receives addressed, up to LAG steps later. Three steps share a time. */
TL_TEST(test_matching_agrees_with_a_plain_search)
{
    enum {
        LAG = 20,
    };
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree Exchange *exchange = g_new(Exchange, 1);
        int64_t expected[N];
        TlEzMessages *messages = tl_ez_messages_new(note_match_by_thread, exchange);
        for (int i = 0; i < N + LAG; i++) {
            if (i < N) {
                exchange->sends[i] = make_envelope(random);
                exchange->order[i] = i / 3 * 3 + exchange->sends[i].source;
                tl_ez_messages_send(messages, NULL, i / 3, &exchange->sends[i], i, i % 7 == 0);
                exchange->receives[i] = make_envelope(random);
                exchange->receives[i].wildcards = g_rand_int(random) % 4;
                tl_ez_messages_post(messages, exchange->receives[i].destination);
                exchange->send_of[i] = -1;
            }
            int late = i - LAG;
            if (late >= 0 && late % 7 == 0) {
                tl_ez_messages_close(messages, late + 1, late % 2);
                exchange->order[late] = late % 2 ? INT64_MAX : exchange->order[late];
            }
            int done = i % 5 == 0 ? late : i;
            if (done >= 0 && done < N) {
                tl_ez_messages_address(messages, done + 1, &exchange->receives[done]);
                tl_ez_messages_complete(messages, done + 1, &exchange->threads[done], i / 3);
            }
        }
        tl_ez_messages_finish(messages, ignore);
        pair_by_plain_search(exchange, expected);
        assert_memory_equal(exchange->send_of, expected, sizeof expected);
        tl_ez_messages_free(messages);
    }
}

TL_TEST(test_messages_are_told_while_the_trace_is_read)
{
    int64_t send_of[N + 1] = { 0 };
    TlEzMessages *messages = tl_ez_messages_new(note_match, send_of);
    tl_ez_messages_address(messages, tl_ez_messages_post(messages, 0), &(TlEzEnvelope){ .tag = 1 }); /* for the end */
    tl_ez_messages_withdraw(messages, tl_ez_messages_post(messages, 0));
    for (int i = 1; i <= N; i++) {
        tl_ez_messages_send(messages, NULL, i - 1, &(TlEzEnvelope){ 0 }, i, false);
        TlEzReceiveId id = tl_ez_messages_post(messages, 0);
        tl_ez_messages_address(messages, id, &(TlEzEnvelope){ 0 });
        tl_ez_messages_complete(messages, id, NULL, i);
    }
    for (int i = 1; i < N - 64; i++)
        assert_int_equal(send_of[i], i);
    tl_ez_messages_free(messages);
}

TL_TEST(test_matching_in_reverse_costs_linear_time)
{
    enum {
        MANY = 300000,
    };
    g_autofree int64_t *send_of = g_new0(int64_t, MANY);
    TlEzMessages *messages = tl_ez_messages_new(note_match, send_of);
    for (int i = 0; i < MANY; i++) {
        tl_ez_messages_send(messages, NULL, i, &(TlEzEnvelope){ .tag = i }, i, false);
        TlEzReceiveId id = tl_ez_messages_post(messages, 0);
        tl_ez_messages_address(messages, id, &(TlEzEnvelope){ .tag = MANY - 1 - i, .wildcards = i % 2 });
        tl_ez_messages_complete(messages, id, NULL, i);
    }
    tl_ez_messages_finish(messages, ignore);
    for (int i = 0; i < MANY; i++)
        assert_int_equal(send_of[i], MANY - 1 - i);
    tl_ez_messages_free(messages);
}

static void note_barrier(TlEzClocks *clocks, size_t process, int64_t end_ns)
{
    TlEzThread thread = { .process = &(TlEzProcess){ process } };
    tl_ez_clocks_note_collective(clocks, &thread, (TlRange){ 0, end_ns }, true);
}

static void note_message(TlEzClocks *clocks, size_t from, int64_t send_ns, size_t to, int64_t receive_ns)
{
    TlEzThread sender = { .process = &(TlEzProcess){ from } };
    TlEzThread receiver = { .process = &(TlEzProcess){ to } };
    tl_ez_clocks_note_message(clocks, &(TlEzMessage){ &sender, &receiver, send_ns, receive_ns });
}

static void assert_shifts(const TlEzClocks *clocks, int64_t first_ns, int64_t second_ns, int64_t third_ns)
{
    g_autoptr(GArray) shifts_ns = tl_ez_clocks_solve(clocks, 3, true);
    assert_int_equal(g_array_index(shifts_ns, int64_t, 0), first_ns);
    assert_int_equal(g_array_index(shifts_ns, int64_t, 1), second_ns);
    assert_int_equal(g_array_index(shifts_ns, int64_t, 2), third_ns);
}

TL_TEST(test_messages_correct_the_barrier)
{
    g_autoptr(TlEzClocks) clocks = tl_ez_clocks_new();
    note_barrier(clocks, 0, 100);
    note_barrier(clocks, 1, 900);
    note_barrier(clocks, 0, 2000);
    assert_shifts(clocks, 800, 0, 0);
    note_message(clocks, 1, 1000, 0, 195);
    assert_shifts(clocks, 805, 0, 0);
}

TL_TEST(test_messages_alone_shift_a_chain)
{
    g_autoptr(TlEzClocks) clocks = tl_ez_clocks_new();
    note_message(clocks, 1, 500, 2, 400);
    note_message(clocks, 0, 500, 1, 490);
    note_message(clocks, 0, 600, 1, 570);
    assert_shifts(clocks, 0, 30, 130);
}

TL_TEST(test_drifting_clocks_get_a_near_answer)
{
    g_autoptr(TlEzClocks) clocks = tl_ez_clocks_new();
    note_message(clocks, 0, 1000000, 1, 0);
    note_message(clocks, 1, 0, 0, 999500);
    assert_shifts(clocks, 0, 999000, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matching_agrees_with_a_plain_search),
        cmocka_unit_test(test_messages_are_told_while_the_trace_is_read),
        cmocka_unit_test(test_matching_in_reverse_costs_linear_time),
        cmocka_unit_test(test_messages_correct_the_barrier),
        cmocka_unit_test(test_messages_alone_shift_a_chain),
        cmocka_unit_test(test_drifting_clocks_get_a_near_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
