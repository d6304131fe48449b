/* Each kind of delay has its label and its sentence, with the names and times in the right places. */
#include "tl-test.h"
#include "tl-why.h"

enum {
    NOBODY,
    TASK,
    OTHER,
    LOCK,
};

static TlSnapshot *make_snapshot(void)
{
    TlBuilder *builder = tl_builder_new();
    assert_int_equal(tl_builder_add_entity(builder, TL_ENTITY_TASK, "A"), TASK);
    tl_builder_add_entity(builder, TL_ENTITY_TASK, "B");
    tl_builder_add_entity(builder, TL_ENTITY_MUTEX, "Lock");
    TlSnapshot *snapshot = tl_builder_snapshot(builder);
    tl_builder_free(builder);
    return snapshot;
}

TL_TEST(test_the_longest_delay_is_named)
{
    static const struct {
        TlPart delay;
        const char *label, *sentence;
    } cases[] = {
        { { TL_CAUSE_PREEMPTED, OTHER },
          "Preempted by B",
          "A took 9 ns for 2 ns of its own work, and was preempted longest by B, for 7 ns." },
        { { TL_CAUSE_INTERRUPTED, OTHER },
          "Interrupted by B",
          "A took 9 ns for 2 ns of its own work, and was interrupted longest by B, for 7 ns." },
        { { TL_CAUSE_INTERRUPTED }, "Interrupted", "A took 9 ns for 2 ns of its own work." },
        { { TL_CAUSE_BLOCKED }, "Blocked", "A took 9 ns, and was blocked for 7 ns of it." },
        { { TL_CAUSE_BLOCKED, NOBODY, TASK },
          "Blocked on a notification",
          "A took 9 ns, and waited 7 ns of it for a notification." },
        { { TL_CAUSE_BLOCKED, NOBODY, LOCK }, "Blocked on Lock", "A took 9 ns, and waited 7 ns of it for Lock." },
        { { TL_CAUSE_BLOCKED, OTHER, LOCK },
          "Blocked on Lock, held by B",
          "A took 9 ns, and waited 7 ns of it for Lock, held by B." },
        { { TL_CAUSE_OTHER, OTHER, .state = TL_STATE_READY },
          "Ready, before the switch from B",
          "A took 9 ns for 2 ns of its own work, and waited 7 ns to be switched in." },
    };
    g_autoptr(TlSnapshot) snapshot = make_snapshot();
    g_autoptr(GArray) only_the_holder = g_array_new(FALSE, FALSE, sizeof(TlShare));
    g_array_append_vals(only_the_holder, &(TlShare){ OTHER, 7 }, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TlPart list[] = { cases[i].delay, { TL_CAUSE_OWN, .ns = 2 } };
        list[0].ns = 7;
        list[0].meanwhile = only_the_holder;
        g_autoptr(GArray) parts = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TlPart)), list, 2);
        TlJob job = { TASK, .range = { 1, 10 }, .has_activation = true };
        g_autofree char *label = tl_part_dup_label(list, snapshot, TASK);
        g_autofree char *sentence = tl_why_dup_sentence(snapshot, &job, parts);
        assert_string_equal(label, cases[i].label);
        assert_string_equal(sentence, cases[i].sentence);
    }
}

TL_TEST(test_what_the_trace_does_not_say_is_added)
{
    static const struct {
        TlJob job;
        const char *caveat;
    } cases[] = {
        { { TASK, TL_JOB_DAMAGED, { 0, 2 }, true }, "own work. A loss cuts it off" },
        { { TASK, TL_JOB_UNFINISHED, { 0, 2 }, true }, "own work. It did not finish" },
        { { TASK, .range = { 0, 2 } }, "own work. When it became ready was not recorded" },
    };
    g_autoptr(TlSnapshot) snapshot = make_snapshot();
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(TlPart));
    g_array_append_vals(parts, &(TlPart){ TL_CAUSE_OWN, .ns = 2 }, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *sentence = tl_why_dup_sentence(snapshot, &cases[i].job, parts);
        assert_contains(sentence, cases[i].caveat);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_longest_delay_is_named),
        cmocka_unit_test(test_what_the_trace_does_not_say_is_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
