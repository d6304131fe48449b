/* Holds the packed log against a plain array of seeded random events. */
#include "tl-test.h"

enum {
    LENGTH = 3000,
};

typedef struct {
    TlEvent events[LENGTH];
    uint64_t args[LENGTH][TL_EVENT_MAX_ARGS];
    char text[TL_EVENT_MAX_TEXT];
} Plain;

/* Small numbers, so that they often repeat, and huge ones of either sign. */
static int64_t random_number(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return g_rand_boolean(random) ? (int64_t)(bits % 3) : (int64_t)(bits >> bits % 64);
}

static void fill(Plain *plain, GRand *random)
{
    for (size_t i = 0; i < sizeof plain->text; i++)
        plain->text[i] = (char)g_rand_int(random);
    int64_t time_ns = TL_TIME_MIN;
    for (size_t i = 0; i < LENGTH; i++) {
        time_ns += i / 300 % 2 ? 0 : (int64_t)((uint64_t)random_number(random) % ((uint64_t)1 << 50));
        TlEvent *event = &plain->events[i];
        *event = (TlEvent){ time_ns, g_rand_int_range(random, 0, TL_N_EVENT_KINDS) };
        event->cpu = random_number(random);
        event->task = random_number(random);
        event->object = random_number(random);
        event->type = random_number(random);
        event->value = random_number(random);
        event->detail = random_number(random);
        event->n_args = g_rand_int_range(random, 0, i % 50 ? 4 : TL_EVENT_MAX_ARGS + 1);
        event->args = plain->args[i];
        for (size_t arg = 0; arg < event->n_args; arg++)
            plain->args[i][arg] = random_number(random);
        event->text = plain->text;
        event->text_size = i % 40 ? i % 3 : (size_t)g_rand_int_range(random, 0, TL_EVENT_MAX_TEXT + 1);
    }
}

static void assert_same_event(const TlEvent *actual, const TlEvent *expected)
{
    assert_non_null(actual);
    assert_memory_equal(actual, expected, offsetof(TlEvent, args));
    assert_memory_equal(actual->args, expected->args, expected->n_args * sizeof *expected->args);
    assert_int_equal(actual->text_size, expected->text_size);
    assert_memory_equal(actual->text, expected->text, expected->text_size);
}

TL_TEST(test_agrees_with_a_plain_array)
{
    g_autoptr(TlArena) arena = tl_arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autofree Plain *plain = g_new0(Plain, 1);
    fill(plain, random);
    TlEventLog log = { 0 };
    TlEventLog half = { 0 };
    assert_int_equal(tl_event_log_find(&log, 5), 0);
    for (size_t i = 0; i < LENGTH; i++) {
        half = i == LENGTH / 2 ? log : half;
        tl_event_log_append(&log, arena, &plain->events[i]);
    }

    TlEventReader reader;
    tl_event_reader_init(&reader, &half, 0);
    for (size_t i = 0; i < LENGTH / 2; i++)
        assert_same_event(tl_event_reader_next(&reader), &plain->events[i]);
    assert_null(tl_event_reader_next(&reader));

    size_t first_at_time = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        tl_event_reader_init(&reader, &log, i);
        assert_same_event(tl_event_reader_next(&reader), &plain->events[i]);
        if (plain->events[i].time_ns != plain->events[first_at_time].time_ns) {
            assert_int_equal(tl_event_log_find(&log, plain->events[i - 1].time_ns + 1), i);
            first_at_time = i;
        }
        assert_int_equal(tl_event_log_find(&log, plain->events[i].time_ns), first_at_time);
    }
    assert_int_equal(tl_event_log_find(&log, TL_TIME_MAX), LENGTH);
}

TL_TEST(test_the_digest_of_the_first_rows_is_what_the_log_had_then)
{
    g_autoptr(TlArena) arena = tl_arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autofree Plain *plain = g_new0(Plain, 1);
    fill(plain, random);
    TlEventLog log = { 0 };
    g_autofree uint64_t *digests = g_new(uint64_t, LENGTH);
    for (size_t i = 0; i < LENGTH; i++) {
        digests[i] = tl_event_log_get_digest(&log, i);
        tl_event_log_append(&log, arena, &plain->events[i]);
        assert_int_not_equal(tl_event_log_get_digest(&log, i + 1), digests[i]);
    }
    for (size_t i = 0; i < LENGTH; i++)
        assert_int_equal(tl_event_log_get_digest(&log, i), digests[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_agrees_with_a_plain_array),
        cmocka_unit_test(test_the_digest_of_the_first_rows_is_what_the_log_had_then),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
