#include "tl-targets.h"

#include "tl-exercise.h"
#include "tl-frame.h"
#include "tl-option-list.h"
#include "tl-target-rtt.h"
#include "tl-target-server.h"
#include "tl-test.h"
#include "tl-view-search.h"

#include <glib/gstdio.h>

enum {
    MOST_PIECE_SIZE = 700,
    SEAM_SPACING = 500,
};

static char *scratch, *input_path;

static void save(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "we");
    g_assert_true(file != NULL && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0);
}

/* An input always gets the same treatment. */
static guint32 get_seed(const uint8_t *data, size_t size)
{
    return size > 0 ? size * 256 + data[size - 1] : 0;
}

static TlSnapshot *load(const char *path, const TlOptions *options, guint32 seed)
{
    g_autoptr(GError) error = NULL;
    TlSnapshot *snapshot = tl_load_run(&(TlLoad){ path, options }, &error);
    if (snapshot != NULL)
        tl_exercise_trace(snapshot, seed);
    else
        g_assert_true(error->message[0] != '\0' && g_utf8_validate(error->message, -1, NULL));
    return snapshot;
}

/* A file, read with bounded disorder, must give what a pipe gives in small pieces. */
static void run_trace(const TlTarget *self, const uint8_t *data, size_t size)
{
    guint32 seed = get_seed(data, size);
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "input-format", self->format, NULL);
    tl_options_set(options, "frequency", seed % 8 == 1 ? "1" : NULL, NULL);
    tl_options_set(options, "tick-us", seed % 8 == 1 ? "1000000000000" : "1000", NULL);
    tl_options_set(options, "layout", seed % 4 == 2 ? "be32" : NULL, NULL);
    tl_options_set(options, "raw-clocks", seed % 4 == 2 ? "1" : NULL, NULL);
    tl_options_set(options, "align-clocks", seed % 4 == 3 ? "1" : NULL, NULL);
    save(input_path, data, size);
    g_autoptr(TlSnapshot) whole = load(input_path, options, seed);
    if (whole == NULL || !tl_exercise_is_due(seed, TL_STAGE_PIECES) ||
        strcmp(whole->format, "litl") == 0) /* there the file's name gives the rank */
        return;
    /* In BTF a pipe looks further ahead to learn what a source is. In all three, only the loader reports a capture's
     * marks. */
    if (g_str_has_prefix(whole->format, "btf") || g_str_equal(whole->format, "systemview") ||
        g_str_equal(whole->format, "ctf")) {
        tl_snapshot_unref(whole);
        whole = tl_test_decode(data, size, size, options, NULL);
    }
    g_autoptr(TlSnapshot) pieces = tl_test_decode(data, size, 1 + seed % MOST_PIECE_SIZE, options, NULL);
    g_assert_nonnull(pieces);
    g_autofree char *expected = tl_test_dump(whole);
    g_autofree char *actual = tl_test_dump(pieces);
    g_autofree char *difference = tl_test_dup_difference(actual, expected);
    if (difference != NULL)
        g_error("pieces give %s", difference);
}

/* For what is not read as a stream. */
static void run_file(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    save(input_path, data, size);
    g_autoptr(TlSnapshot) snapshot G_GNUC_UNUSED = load(input_path, NULL, get_seed(data, size));
}

static void take_seam(const TlSeam *seam, void *data)
{
    ((TlSeamRequest *)data)->offset = seam->offset + SEAM_SPACING;
}

/* What a board can stream is also cut into files. */
static void run_stream(const TlTarget *self, const uint8_t *data, size_t size)
{
    run_trace(self, data, size);
    if (!tl_exercise_is_due(get_seed(data, size), TL_STAGE_CUTTING))
        return;
    TlSeamRequest request = { SEAM_SPACING, take_seam, &request };
    tl_test_cut(data, size, size / 2 + 1, &request);
}

/* The first byte is 'o' for the frames of OTF2, or any other for those of CTF. A script stands in for the reader
 * program. The greeting is added here, since it changes with each version. */
static void run_pipe(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    if (size == 0)
        return;
    g_autoptr(GByteArray) frames = g_byte_array_new();
    uint32_t header = GUINT32_TO_LE(sizeof TL_FRAME_GREETING << 8 | TL_FRAME_HELLO);
    g_byte_array_append(frames, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(frames, (const uint8_t *)TL_FRAME_GREETING, sizeof TL_FRAME_GREETING);
    g_byte_array_append(frames, data + 1, size - 1);
    save(input_path, frames->data, frames->len);

    g_autofree char *folder = tl_test_dup_fixture_path(data[0] == 'o' ? "eztrace/otf2-sync" : "ctf/kernel-corners");
    g_autoptr(TlSnapshot) snapshot G_GNUC_UNUSED = load(folder, NULL, get_seed(data, size));
}

static TlSnapshot *get_sample(void)
{
    static TlSnapshot *sample;
    if (sample == NULL) {
        g_autofree char *path = tl_test_dup_fixture_path("psf/zephyr-4.6.6-inversion.psf");
        sample = tl_load_run(&(TlLoad){ path }, NULL);
    }
    return sample;
}

static void run_rules(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) rules = tl_rules_parse((const char *)data, size, &error);
    if (rules != NULL)
        tl_exercise_rules(get_sample(), rules);
    else
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
}

static TlDocument *open_sample(void)
{
    TlDocument *document = tl_document_new();
    tl_document_set_snapshot(document, get_sample());
    tl_view_store_open(document->store);
    tl_view_store_wait_for_all();
    return document;
}

/* Whatever the stored file holds, the bookmarks that were shown are shown again after it has been rewritten. */
static void run_bookmarks(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    g_autofree char *path = tl_view_search_dup_path(get_sample());
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    save(path, data, size);

    g_autoptr(TlDocument) document = open_sample();
    tl_exercise_scene(tl_document_get_scene(document));
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(document->bookmarks, &n_bookmarks);
    if (n_bookmarks > 0)
        tl_navigator_reveal(document->navigator, bookmarks[0].range);
    tl_navigator_zoom(document->navigator, 2, 0.5);
    tl_view_store_close(document->store);
    tl_view_store_wait_for_all();

    g_autoptr(TlDocument) again = open_sample();
    for (size_t i = 0; i < n_bookmarks; i++)
        g_assert_cmpstr(tl_bookmarks_get_note(again->bookmarks, bookmarks[i].range), ==, bookmarks[i].note);
}

const TlTarget tl_targets[] = {
    { "psf", run_stream, "psf" },
    { "snapshot", run_trace, "psf-snapshot" },
    { "hex", run_trace },
    { "dumps", run_trace },
    { "btf", run_stream, "btf" },
    { "parallella", run_trace, "btf-parallella" },
    { "litl", run_trace, "litl" },
    { "vads", run_trace, "vads" },
    { "systemview", run_stream, "systemview" },
    { "zephyr", run_stream, "ctf" },
    { "ftrace", run_trace, "ftrace" },
    { "dat", run_file },
    { "archive", run_file },
    { "pipe", run_pipe },
    { "rtt", tl_target_run_rtt },
    { "gdb", tl_target_run_gdb },
    { "tcl", tl_target_run_tcl },
    { "buffers", tl_target_run_buffers },
    { "rules", run_rules },
    { "bookmarks", run_bookmarks },
    { NULL },
};

static void remove_scratch(void)
{
    tl_test_remove_tree(scratch);
}

void tl_targets_set_up(void)
{
    scratch = g_dir_make_tmp("tracelane-fuzz-XXXXXX", NULL);
    g_assert_true(scratch != NULL && atexit(remove_scratch) == 0);
    input_path = g_build_filename(scratch, "input", NULL);
    g_autofree char *reader = g_build_filename(scratch, "reader", NULL);
    static const char script[] = "#!/bin/sh\nexec cat \"${0%/*}/input\"\n";
    save(reader, script, strlen(script));
    g_chmod(reader, 0700);
    g_setenv("TRACELANE_READER", reader, TRUE);
    g_setenv("XDG_DATA_HOME", scratch, TRUE);
}
