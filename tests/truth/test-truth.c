/* Simulates systems, records them, spoils the recordings, and holds Tracelane's answers against the truth.
 * docs/truth.md says what is asked, and how to look into a contradiction. */
#include "tl-judge.h"
#include "tl-standing.h"
#include "tl-test-analysis.h"

#include <stdio.h>

static const TlWriter *const writers[] = {
    &tl_psf_truth_writer,    &tl_btf_truth_writer,    &tl_systemview_truth_writer, &tl_old_systemview_truth_writer,
    &tl_zephyr_truth_writer, &tl_ftrace_truth_writer,
#ifdef TL_HAVE_CTF
    &tl_lttng_truth_writer,
#endif
};

static uint32_t get_setting(const char *name, uint32_t otherwise)
{
    const char *text = g_getenv(name);
    guint64 number = otherwise;
    if (text != NULL && text[0] != '\0' && !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &number, NULL))
        fail_msg("%s is not a number: %s", name, text);
    return number;
}

static void keep_files(const TlRecording *recording, const char *folder, const char *path, const char *rules)
{
    g_autofree char *jobs = tl_world_dup_description(&recording->world, -recording->range.start_ns);
    g_autofree char *rules_path = tl_save_file(folder, "rules.ini", rules, strlen(rules));
    g_autofree char *jobs_path = tl_save_file(folder, "truth.txt", jobs, strlen(jobs));
    printf("tracelane-cli check %s --rules %s\nThe true jobs are in %s\n", path, rules_path, jobs_path);
}

static void judge(const TlRecording *recording, const char *folder, TlReport *report)
{
    g_auto(TlTruth) truth;
    tl_truth_init(&truth, recording);
    g_autofree char *path = recording->writer->save(recording, folder);
    g_autofree char *text = tl_truth_dup_rules(&truth);
    if (report->tells_all)
        keep_files(recording, folder, path, text);

    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) rules = tl_rules_parse(text, strlen(text), &error);
    g_autoptr(TlSnapshot) snapshot = rules != NULL ? tl_load_run(&(TlLoad){ .path = path }, &error) : NULL;
    if (snapshot == NULL) {
        tl_report_contradiction(report, "refused", "recording or rules", "%s", error->message);
        return;
    }
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    tl_judge_run(&truth, analysis, report);

    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL); /* not of a folder */
    g_autoptr(GBytes) bytes = file != NULL ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *more = tl_judge_dup_flow_rules(&recording->world), *all = g_strconcat(text, more, NULL);
    g_autoptr(GArray) all_rules = tl_rules_parse(all, strlen(all), NULL);
    g_autofree char *difference =
        bytes != NULL ? tl_test_analyse_in_pieces(bytes, all_rules, recording->records->len) : NULL;
    if (difference != NULL)
        tl_report_contradiction(report, "pieces", "analysis in pieces", "%s", difference);
}

static void try_seed(uint32_t seed, TlReport *report)
{
    const TlWriter *writer = writers[seed % G_N_ELEMENTS(writers)];
    const char *wanted = g_getenv("TL_TRUTH_FORMAT");
    if (wanted != NULL && !g_str_has_prefix(writer->name, wanted))
        return;
    g_auto(TlRecording) recording;
    tl_recording_init(&recording, writer, seed);
    if (recording.records->len == 0)
        return;
    g_autofree char *folder = g_dir_make_tmp("tracelane-truth-XXXXXX", NULL);
    assert_non_null(folder);
    tl_report_begin(report, seed, &recording);
    judge(&recording, folder, report);
    if (!report->tells_all)
        tl_test_remove_tree(folder);
}

TL_TEST(test_nothing_contradicts_the_truth)
{
    uint32_t only = get_setting("TL_TRUTH_SEED", UINT32_MAX);
    uint32_t first = only != UINT32_MAX ? only : get_setting("TL_TRUTH_FIRST", 0);
    uint32_t n_seeds = only != UINT32_MAX ? 1 : get_setting("TL_TRUTH_SEEDS", N_SEEDS);
    TlReport report = tl_report_new(only != UINT32_MAX);
    for (uint32_t i = 0; i < n_seeds; i++)
        try_seed(first + i, &report);
    tl_report_print(&report);
    tl_report_clear(&report);
    assert_int_equal(report.n_bad_seeds, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_contradicts_the_truth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
