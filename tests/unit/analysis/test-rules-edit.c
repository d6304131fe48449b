/* Editing rules files, and the limits that a subject can have. */
#include "tl-story.h"

#include "tl-inputs.h"
#include "tl-rules-limits.h"

#include <string.h>

static TlRuleChange make_change(const char *rules, guint index)
{
    g_autoptr(GArray) parsed = tl_rules_parse(rules, strlen(rules), NULL);
    assert_non_null(parsed);
    return tl_rule_change_make(&g_array_index(parsed, TlRule, index), true);
}

/* From the first rule of @before to that of @after. Either may be NULL. */
static TlRuleChange change_from(const char *before, const char *after)
{
    TlRuleChange change = make_change(after != NULL ? after : before, 0);
    change.is_set = after != NULL;
    change.was_set = before != NULL;
    change.old_limit = before != NULL ? make_change(before, 0).rule.limit : 0;
    return change;
}

/* Returns: (transfer full): the new text, or the refusal. */
static char *edit(const char *text, TlRuleChange change)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) edited = tl_rules_edit(bytes, &change, &error);
    if (edited == NULL)
        return g_strdup(error->message);
    return g_bytes_get_size(edited) > 0 ? g_strndup(g_bytes_get_data(edited, NULL), g_bytes_get_size(edited))
                                        : g_strdup("");
}

#define A1 "[task A]\ndeadline=1ms"
#define A2 "[task A]\ndeadline=250us"
#define CONFLICT "Line 2 has “deadline = 3ms” by now, which would be lost. Cancel, and set the limit anew."
#define LEAD "[interval I]\nfrom=a\nto=b\n"

TL_TEST(test_only_the_rule_changes)
{
    static const struct {
        const char *text, *before, *after, *expected;
    } cases[] = {
        { "", NULL, A1, "[task A]\ndeadline = 1ms\n" },
        { "# only a note", NULL, A1, "# only a note\n\n[task A]\ndeadline = 1ms\n" },
        { "[Task  A] # x\n\tDEADLINE\t=  1,0 ms ; why\n\n", A1, A2, "[Task  A] # x\n\tDEADLINE\t=  250us ; why\n\n" },
        { "[task A]\ndeadline=1ms\u00a0# why", A1, A2, "[task A]\ndeadline=250us # why" },
        { "[task A]\n  max-load=5%\n\n# B\n[task B]\nmin-jobs=1", NULL, A1,
          "[task A]\n  max-load=5%\n  deadline = 1ms\n\n# B\n[task B]\nmin-jobs=1" },
        { "[task A]\r\nmax-load=5%\x1a", NULL, A1, "[task A]\r\nmax-load=5%\r\ndeadline = 1ms\x1a" },
        { "[task *]\ndeadline=1ms\n", NULL, A1, "[task *]\ndeadline=1ms\n\n[task A]\ndeadline = 1ms\n" },
        { A1 "\n[task A]\ndeadline=3ms", A1, A2, A2 "\n[task A]\ndeadline=3ms" },
        { A1 " # why\nmin-jobs=1\n", A1, NULL, "[task A]\n# why\nmin-jobs=1\n" },
        { "\ufeff[task A] ; x\n# y\ndeadline=1ms\n", A1, NULL, "\ufeff; x\n# y\n" },
        { "[chain C]\npath=A > B\nmax-latency=1ms\n" A1, "[chain C]\npath=A > B\nmax-latency=1ms", NULL, A1 },
        { "[trace]\nforbid=deadlock, heap_growth # z\n", "[trace]\nforbid=deadlock", NULL,
          "[trace]\nforbid=heap-growth # z\n" },
        { "[trace]\nforbid=deadlock\n" A1, "[trace]\nforbid=deadlock", NULL, "[trace]\n" A1 },
        { "[heap H]\nmax-used=4KiB", "[heap H]\nmax-used=4096", "[heap H]\nmax-used=12.345%",
          "[heap H]\nmax-used=12.345%" },
        { "", NULL, "[cpu 0]\nmax-load=100%", "[cpu 0]\nmax-load = 100%\n" },
        { "", NULL, "[task a] # [b=c]\nmin-jobs=3", "[task a] # [b=c]\nmin-jobs = 3\n" },
        { "", NULL, "[interval I]\nfrom=\" #\"x\"\nto=b", "[interval I]\nfrom = \" #\"x\"\nto = \"b\"\n" },
        { "[interval I]\nfrom=\"x # y\" # z\nto=1;2\nmax-duration=1s", NULL, LEAD,
          "[interval I]\nfrom=\"a\" # z\nto=\"b\"\nmax-duration=1s" },
        { LEAD, NULL, LEAD "max-duration=1s", LEAD "max-duration = 1s\n" },
        { LEAD "max-duration=1s\n", LEAD "max-duration=1s", NULL, LEAD },
        { A1 "\n\n" LEAD "max-duration=1s\n", LEAD, NULL, A1 "\n" },
        { A2, A1, A2, A2 },
        { "[task A]\ndeadline=3ms", A1, A2, CONFLICT },
        { "[task A]\ndeadline=3ms", A1, NULL, CONFLICT },
        { "[task B]\nmin-jobs=1\n# f\xfcr\n", NULL, "[task 模]\nmin-jobs=1",
          "The file’s encoding cannot hold this rule. Save it as UTF-8." },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *edited = edit(cases[i].text, change_from(cases[i].before, cases[i].after));
        assert_string_equal(edited, cases[i].expected);
    }
}

static GBytes *save_as(const char *text, const char *line_end, const char *encoding, bool has_mark)
{
    g_autoptr(GString) saved = g_string_new(text);
    g_string_replace(saved, "\n", line_end, 0);
    g_string_prepend(saved, has_mark ? "\ufeff" : "");
    size_t size = 0;
    char *bytes = g_convert(saved->str, -1, encoding, "UTF-8", NULL, &size, NULL);
    return bytes != NULL ? g_bytes_new_take(bytes, size) : NULL;
}

TL_TEST(test_a_file_keeps_its_encoding_and_line_ends)
{
    static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE", "WINDOWS-1252" };
    static const char *const line_ends[] = { "\n", "\r\n", "\r", "\u2028" };
    const char *text = "# Größe\n[task A]\ndeadline = 1000µs # für später\n";
    const char *expected = "# Größe\n[task A]\ndeadline = 250us # für später\n\n[task Tür]\nmin-jobs = 2\n";
    for (size_t i = 0; i < G_N_ELEMENTS(encodings) * G_N_ELEMENTS(line_ends) * 2; i++) {
        const char *encoding = encodings[i / 2 / G_N_ELEMENTS(line_ends)],
                   *end = line_ends[i / 2 % G_N_ELEMENTS(line_ends)];
        bool has_mark = i % 2 == 1 || g_str_has_prefix(encoding, "UTF-32");
        g_autoptr(GBytes) bytes = save_as(text, end, encoding, has_mark);
        if (bytes == NULL) /* the encoding lacks the mark or that line end */
            continue;
        TlRuleChange tighten = change_from(A1, A2), add = change_from(NULL, "[task Tür]\nmin-jobs=2");
        TlRuleChange remove = change_from("[task Tür]\nmin-jobs=2", NULL);
        g_autoptr(GBytes) tightened = tl_rules_edit(bytes, &tighten, NULL);
        g_autoptr(GBytes) added = tl_rules_edit(tightened, &add, NULL);
        g_autoptr(GBytes) wanted = save_as(expected, end, encoding, has_mark);
        assert_true(g_bytes_equal(added, wanted));
        g_autoptr(GBytes) removed = tl_rules_edit(added, &remove, NULL);
        assert_true(g_bytes_equal(removed, tightened));
    }
}

static void assert_file_becomes(const char *path, const char *text, const char *refusal, const char *expected)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(TlRuleChange));
    TlRuleChange both[] = { change_from(NULL, "[isr I]\nmax-load=1%"), change_from(A1, A2) };
    g_array_append_vals(changes, both, G_N_ELEMENTS(both));
    g_autoptr(GError) error = NULL;
    assert_true(g_file_set_contents(path, text, -1, NULL));
    tl_rules_edit_file(path, changes, &error);
    assert_contains(error != NULL ? error->message : "saved", refusal != NULL ? refusal : "saved");
    g_autofree char *now = NULL;
    assert_true(g_file_get_contents(path, &now, NULL, NULL));
    assert_string_equal(now, refusal != NULL ? text : expected);
}

TL_TEST(test_a_file_gets_all_changes_or_none_and_a_trace_is_left_alone)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "file", NULL);
    assert_file_becomes(path, "[task A]\ndeadline=3ms", "would be lost", NULL);
    assert_file_becomes(path, "#version 2.1.5\n0,Core_0,0,T,A,0,start\n", "It is left as it is", NULL);
    g_autoptr(TlInputs) trace = tl_inputs_new_for_path(TL_INPUT_TRACE, path);
    assert_file_becomes(path, "#version 2.1.5\n", "That would overwrite the trace", NULL);
    g_clear_pointer(&trace, tl_inputs_unref);
    g_autoptr(TlInputs) rules = tl_inputs_new_for_path(TL_INPUT_RULES, path);
    assert_file_becomes(path, "# new\n" A1 "\n", NULL, "# new\n" A2 "\n\n[isr I]\nmax-load = 1%\n");
    tl_test_remove_tree(folder);
}

/* The first task's jobs take 20 µs but for one of 30; the other's take 40. */
static TlAnalysis *run_pair(const char *name, const char *other_name, const char *rules)
{
    TlStory story = tl_story_begin();
    TlEntityId task = tl_story_add_task(&story, name, 1), other = tl_story_add_task(&story, other_name, 2);
    for (int64_t i = 0; i < 10; i++) {
        tl_story_work(&story, task, 10 + i * 100, i == 5 ? 30 : 20);
        tl_story_work(&story, other, 50 + i * 100, 40);
    }
    return tl_story_end(&story, 1000, rules);
}

static GArray *list_limits(const TlAnalysis *analysis, const char *name, unsigned n_namesakes, GError **error)
{
    TlRule subject;
    if (!tl_limits_name_entity(analysis, tl_test_find(analysis->snapshot, TL_ENTITY_TASK, name), &subject, error))
        return NULL;
    assert_int_equal(tl_limits_count_namesakes(analysis, &subject), n_namesakes);
    return tl_limits_list(analysis, &subject, TL_NO_ENTITY, NULL);
}

TL_TEST(test_a_limit_at_the_worst_value_passes_whatever_the_name)
{
    static const char *const names[] = { "plain",         "a]",    "] # x", "#1", "; x", "a\nb",
                                         "x\r\n[task y]", " pad ", "a=b",   "模" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(TlAnalysis) analysis = run_pair(names[i], "a", NULL);
        g_autoptr(GArray) limits = list_limits(analysis, names[i], 1, NULL);
        TlLimit *limit = &g_array_index(limits, TlLimit, 0);
        assert_int_equal(limit->value, 30 * US);
        for (int64_t less = 0; less <= 1; less++) {
            TlRuleChange change = limit->present;
            change.is_set = true;
            change.rule.limit = limit->value - less;
            g_autofree char *text = edit("", change);
            g_autoptr(TlAnalysis) judged = run_pair(names[i], "a", text);
            assert_int_equal(g_array_index(judged->verdicts, TlVerdict, 0).outcome,
                             less ? TL_OUTCOME_FAIL : TL_OUTCOME_PASS);
            assert_int_equal(tl_limit_breaks(limit, &change.rule), less);
        }
    }
}

TL_TEST(test_a_name_that_no_rule_can_single_out_is_told)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlAnalysis) starred = run_pair("a*", "ab", NULL);
    assert_null(list_limits(starred, "a*", 1, &error));
    assert_contains(error->message, "Its name has a star");

    g_autoptr(TlAnalysis) twins = run_pair("A", "A", "[task *]\ndeadline=1s\n" A1);
    g_autoptr(GArray) limits = list_limits(twins, "A", 2, NULL);
    const TlLimit *limit = &g_array_index(limits, TlLimit, 0);
    assert_int_equal(limit->value, 40 * US);
    assert_int_equal(limit->present.rule.limit, 1000 * US);
    assert_string_equal(limit->wider, "*");

    TlRuleChange change = change_from(NULL, A1);
    change.rule.name = (char *)"a\u00a0b"; /* which would be read with a plain space */
    g_autofree char *refusal = edit("", change);
    assert_contains(refusal, "cannot spell this rule");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_rule_changes),
        cmocka_unit_test(test_a_file_keeps_its_encoding_and_line_ends),
        cmocka_unit_test(test_a_file_gets_all_changes_or_none_and_a_trace_is_left_alone),
        cmocka_unit_test(test_a_limit_at_the_worst_value_passes_whatever_the_name),
        cmocka_unit_test(test_a_name_that_no_rule_can_single_out_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
