/* Reopened equals fresh, and an analysis is the same on any number of cores. tests/cli has what spoils a cache. */
#include "tl-intake.h"
#include "tl-test-analysis.h"

#include <string.h>

static const char rules_text[] = "[trace]\nforbid = deadlock, priority-inversion\n[task *]\ndeadline = 150us\n";

static int set_up(void **state)
{
    char *home = *state = g_dir_make_tmp("tracelane-XXXXXX", NULL);
    return !g_setenv("XDG_CACHE_HOME", home, TRUE) || !g_setenv("XDG_CONFIG_HOME", home, TRUE) ||
           !g_setenv("TRACELANE_CACHE", "always", TRUE);
}

static int tear_down(void **state)
{
    tl_test_remove_tree(*state);
    g_free(*state);
    return 0;
}

static void dump_notes(const TlSnapshot *snapshot, GString *out)
{
    const TlCarried *carried = &snapshot->carried;
    for (size_t i = 0; i < carried->n_bookmarks; i++)
        g_string_append(out, carried->bookmarks[i].note);
    for (const TlCarriedHeap *heap = carried->heaps; heap != NULL && heap < carried->heaps + carried->n_heaps; heap++)
        g_string_append_printf(out, "%s %s %" G_GINT64_FORMAT, heap->id, heap->name,
                               heap->n_blocks > 0 ? heap->blocks[heap->n_blocks - 1].address : 0);
    for (size_t i = 0; i < snapshot->n_offers; i++)
        g_string_append_printf(out, "%s %s %s", snapshot->offers[i].option, snapshot->offers[i].message,
                               snapshot->offers[i].value);
    g_string_append(out, snapshot->unshifted_key != NULL ? snapshot->unshifted_key : "");
}

/* Returns: (transfer full): the trace and its analysis; or NULL if it is none. The snapshot is gone by then, so the
 * sanitizer sees any pointer into it that the cache has kept. */
static char *dump(const char *path, TlCaching caching, GArray *rules, bool *is_recalled)
{
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ path, .caching = caching }, NULL);
    if (snapshot == NULL)
        return NULL;
    *is_recalled = snapshot->events.next == NULL;
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    g_autofree char *trace = tl_test_dump(snapshot);
    g_autofree char *results = tl_test_dump_analysis(analysis);
    GString *text = g_string_append(g_string_new(trace), results);
    dump_notes(snapshot, text);
    tl_load_wait_for_cache();
    return g_string_free(text, FALSE);
}

typedef struct {
    unsigned n_traces, n_recalled;
} Counts;

static void reopen(const char *path, GArray *rules, Counts *counts)
{
    bool is_recalled = false;
    g_setenv("TRACELANE_THREADS", "1", TRUE);
    g_autofree char *fresh = dump(path, TL_CACHING_NONE, rules, &is_recalled);
    g_setenv("TRACELANE_THREADS", "4", TRUE);
    for (int round = 0; round < 2 && fresh != NULL; round++) {
        assert_false(is_recalled);
        g_autofree char *again = dump(path, TL_CACHING_IN_HASTE, rules, &is_recalled);
        g_autofree char *difference = tl_test_dup_difference(again, fresh);
        if (difference != NULL)
            fail_msg("%s in round %d gives %s", path, round, difference);
    }
    counts->n_traces += fresh != NULL;
    counts->n_recalled += is_recalled;
}

TL_TEST(test_every_fixture_reopens_as_it_was)
{
    g_autoptr(GArray) rules = tl_rules_parse(rules_text, strlen(rules_text), NULL);
    g_autofree char *root = tl_test_dup_fixture_path(".");
    g_autoptr(GDir) folders = g_dir_open(root, 0, NULL);
    Counts counts = { 0 };
    for (const char *kind; (kind = g_dir_read_name(folders)) != NULL;) {
        g_autofree char *folder = g_build_filename(root, kind, NULL);
        g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
        for (const char *name; files != NULL && (name = g_dir_read_name(files)) != NULL;) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            reopen(path, rules, &counts);
        }
    }
    assert_true(counts.n_traces > 70);
    assert_in_range(counts.n_recalled, counts.n_traces - 3, counts.n_traces); /* some that a child reads are not kept */
}

static void *prepare(void *data)
{
    void **both = data;
    tl_analyser_prepare(both[0], both[1], NULL);
    tl_snapshot_unref(both[1]);
    return NULL;
}

/* The load goes on while each snapshot is walked. */
TL_TEST(test_a_head_start_changes_nothing)
{
    g_autofree char *path = tl_test_dup_fixture_path("psf/controller.psf.gz");
    g_autoptr(TlSnapshot) whole = tl_load_run(&(TlLoad){ path }, NULL);
    g_autoptr(GArray) rules = tl_rules_parse(rules_text, strlen(rules_text), NULL);
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
    g_autoptr(TlBuilder) builder = tl_builder_new();
    g_autoptr(GBytes) bytes = tl_test_read_fixture("psf/controller.psf.gz");
    TlDecoding decoding = { builder, .order = { INT64_MAX, 1 } };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0, step = size / 7 + 1; done < size; done += step) {
        void *both[] = { analyser, tl_builder_snapshot(builder) };
        GThread *thread = g_thread_new("prepare", prepare, both);
        assert_true(tl_intake_feed(intake, data + done, MIN(step, size - done), NULL));
        g_thread_join(thread);
    }
    assert_true(tl_builder_get_n_events(builder) > whole->events.length / 2);
    assert_true(tl_intake_finish(intake, NULL));
    tl_builder_finish(builder);
    g_autoptr(TlSnapshot) last = tl_builder_snapshot(builder);
    g_autoptr(TlAnalysis) resumed = tl_analyser_update(analyser, last, NULL);
    g_autoptr(TlAnalysis) at_once = tl_analysis_new(whole, rules, NULL);
    g_autofree char *actual = tl_test_dump_analysis(resumed);
    g_autofree char *expected = tl_test_dump_analysis(at_once);
    assert_null(tl_test_dup_difference(actual, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_fixture_reopens_as_it_was),
        cmocka_unit_test(test_a_head_start_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
