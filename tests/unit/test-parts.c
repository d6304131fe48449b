/* Streams that are cut into files, with labels and without, held against the same streams in one file. */
#include "tl-psf-writer.h"

#include "tl-capture-file.h"
#include "tl-capture-save.h"
#include "tl-gaps.h"
#include "tl-parts.h"

#include <glib/gstdio.h>

enum {
    N_SEEDS = 30,
};

typedef struct {
    char *folder;
    GBytes *stream;
    bool has_labels;
    size_t step;
    TlSeamRequest request;
    GPtrArray *paths;
    TlCaptureFile *file; /* the last, which holds all the rest of the stream */
} Capture;

static void capture_clear(Capture *self)
{
    tl_test_remove_tree(self->folder);
    g_free(self->folder);
    g_ptr_array_unref(self->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)

static const char *get_path(const Capture *self, size_t index)
{
    return self->paths->pdata[index];
}

/* As the releases before labels did. */
static TlCaptureFile *split_without_label(const Capture *self, const TlSeam *seam, uint64_t offset)
{
    TlCaptureFile *next = tl_capture_file_new(get_path(self, 0), TL_IF_EXISTS_NUMBER, NULL);
    const uint8_t *preamble = g_bytes_get_data(seam->preamble, &next->preamble_size);
    const uint8_t *stream = g_bytes_get_data(self->stream, NULL);
    next->stream_offset = seam->offset;
    next->size = tl_capture_file_write(next, preamble, next->preamble_size, NULL);
    next->size += tl_capture_file_write(next, stream + seam->offset, self->file->size - offset, NULL);
    assert_int_equal(ftruncate(self->file->fd, (off_t)offset), 0);
    return next;
}

static void on_seam(const TlSeam *seam, void *data)
{
    Capture *self = data;
    uint64_t offset = tl_capture_file_locate(self->file, seam->offset);
    TlCaptureFile *next = self->has_labels
                              ? tl_capture_file_split(self->file, offset, seam->preamble, get_path(self, 0), NULL)
                              : split_without_label(self, seam, offset);
    tl_capture_file_free(self->file);
    self->file = next;
    g_ptr_array_add(self->paths, g_strdup(next->path));
    self->request.offset = seam->offset + self->step;
}

static void mark_as_capture(const char *path)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, 1);
    tl_gaps_write(path, none, none, NULL);
}

static void record(Capture *self, GBytes *stream, size_t step, bool has_labels)
{
    *self = (Capture){ g_dir_make_tmp("tl-parts-XXXXXX", NULL), stream, has_labels, step, { step, on_seam, self },
                       g_ptr_array_new_with_free_func(g_free) };
    g_ptr_array_add(self->paths, g_build_filename(self->folder, "run.trace", NULL));
    self->file = tl_capture_file_new(get_path(self, 0), TL_IF_EXISTS_FAIL, NULL);
    size_t size;
    const uint8_t *data = g_bytes_get_data(stream, &size);
    self->file->size = tl_capture_file_write(self->file, data, size, NULL);
    mark_as_capture(get_path(self, 0));
    tl_test_cut(data, size, 1000, &self->request);
    tl_capture_file_free(self->file);
    assert_true(self->paths->len > 1);
}

static TlSnapshot *load(const char *path, bool is_alone)
{
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "alone", is_alone ? "1" : NULL, NULL);
    TlSnapshot *snapshot = tl_load_run(&(TlLoad){ path, options }, NULL);
    assert_non_null(snapshot);
    return snapshot;
}

static char *dump_but_for_files(const char *path)
{
    g_autoptr(TlSnapshot) snapshot = load(path, false);
    g_autofree char *dump = tl_test_dump(snapshot);
    g_autoptr(GRegex) files = g_regex_new("^files: .*\n", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(files, dump, -1, 0, "", 0, NULL);
}

static void assert_gives(const char *path, const char *expected)
{
    g_autofree char *found = dump_but_for_files(path);
    g_autofree char *difference = tl_test_dup_difference(found, expected);
    if (difference != NULL)
        fail_msg("%s gives%s", path, difference);
}

static char *dump_uncut(const Capture *self)
{
    g_autofree char *path = g_build_filename(self->folder, "uncut", NULL);
    g_file_set_contents_full(path, g_bytes_get_data(self->stream, NULL), (gssize)g_bytes_get_size(self->stream), 0,
                             0666, NULL);
    mark_as_capture(path);
    return dump_but_for_files(path);
}

/* As if the program had died while it moved them to the last file: the file before still has those bytes too. */
static void repeat_last_bytes(const Capture *self, GRand *random)
{
    g_autoptr(TlParts) parts = tl_parts_find(get_path(self, 0), NULL);
    const TlPart *last = tl_parts_get(parts, parts->files->len - 1);
    g_autofree char *bytes = NULL;
    size_t size;
    g_file_get_contents(last->path, &bytes, &size, NULL);
    FILE *before = fopen(get_path(self, self->paths->len - 2), "ae");
    fwrite(bytes + last->preamble_size, 1, size - last->preamble_size, before);
    fclose(before);
    int least_size = self->has_labels ? (int)last->preamble_size : 0; /* a file is labelled only after that */
    assert_int_equal(truncate(last->path, g_rand_int_range(random, least_size, (int)size + 1)), 0);
}

static void assert_cutting_changes_nothing(GBytes *stream, size_t step, GRand *random)
{
    for (int has_labels = 0; has_labels < 2; has_labels++) {
        g_auto(Capture) capture;
        record(&capture, stream, step, has_labels);
        g_autofree char *expected = dump_uncut(&capture);
        assert_gives(get_path(&capture, 0), expected);
        assert_gives(get_path(&capture, g_rand_int_range(random, 1, (int)capture.paths->len)), expected);
        repeat_last_bytes(&capture, random);
        assert_gives(get_path(&capture, 0), expected);
    }
}

static void add_times(GArray *times, const TlSnapshot *snapshot)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;)
        g_array_append_val(times, event->time_ns);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void assert_missing_file_is_gap(GBytes *stream, bool has_labels, GRand *random)
{
    g_auto(Capture) capture;
    record(&capture, stream, 1500, has_labels);
    guint missing = g_rand_int_range(random, 0, (int)capture.paths->len - !has_labels);
    g_unlink(get_path(&capture, missing));
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < capture.paths->len; i++) {
        g_autoptr(TlSnapshot) part = i != missing ? load(get_path(&capture, i), true) : NULL;
        if (part != NULL)
            add_times(expected, part);
    }
    g_array_sort(expected, compare_times);

    const char *path = get_path(&capture, missing == 0);
    g_autoptr(TlSnapshot) whole = load(path, false);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int64_t));
    add_times(found, whole);
    assert_int_equal(found->len, expected->len);
    assert_memory_equal(found->data, expected->data, found->len * sizeof(int64_t));
    assert_non_null(tl_test_find_warning(whole, "this capture are missing"));
    assert_true(tl_spans_get_length(&whole->losses) > 0);

    g_autofree char *saved_path = g_build_filename(capture.folder, "saved.trace", NULL);
    bool is_whole = true;
    assert_true(tl_capture_save(path, saved_path, &is_whole, NULL));
    assert_false(is_whole);
    g_autofree char *dump = dump_but_for_files(path);
    assert_gives(saved_path, dump);
}

static GBytes *make_psf(GRand *random, bool may_restart)
{
    static const unsigned versions[] = { 6, 10, 14, 14 };
    g_auto(TlPsfWriter) writer = tl_psf_writer_new();
    writer.version = versions[g_rand_int_range(random, 0, G_N_ELEMENTS(versions))];
    writer.big_endian = g_rand_boolean(random);
    writer.word_size = writer.version == 14 && g_rand_boolean(random) ? 8 : 4;
    writer.n_cores = writer.version == 14 ? g_rand_int_range(random, 1, 4) : 1;
    uint32_t now = -g_rand_int_range(random, 0, 400000000); /* most streams see the timer wrap */
    for (int i = 0; i < 600; i++) {
        if (i == 0 || (may_restart && g_rand_int_range(random, 0, 300) == 0)) {
            now = i == 0 ? now : 0;
            writer.core = 0;
            tl_psf_write_header(&writer, (TlPsfWriterEntry[]){ { 0x1000, "A" }, { 0x2000, "B" }, { 0 } });
            tl_psf_write(&writer, now, PSF_START, 0, 0, 0);
            if (writer.version < 10)
                tl_psf_write_clock(&writer, now);
        }
        now += g_rand_int_range(random, 100000, 900000);
        writer.core = g_rand_int_range(random, 0, (int)writer.n_cores);
        writer.counters[writer.core] += g_rand_int_range(random, 0, 200) == 0;
        uint64_t task = UINT64_C(0x1000) * g_rand_int_range(random, 1, 6);
        tl_psf_write(&writer, now, g_rand_boolean(random) ? PSF_READY : PSF_SWITCH, task, 1);
    }
    return g_bytes_new(writer.bytes->data, writer.bytes->len);
}

static GBytes *make_btf(GRand *random, bool may_restart)
{
    static const char *const steps[] = { "activate", "start", "preempt", "resume", "terminate" };
    const char *line_end = g_rand_boolean(random) ? "\n" : "\r\n";
    GString *text = g_string_new(NULL);
    uint32_t now = g_rand_int(random);
    for (int i = 0; i < 400; i++) {
        if (i == 0 || (may_restart && g_rand_int_range(random, 0, 200) == 0)) {
            now = i == 0 ? now : 0;
            g_string_append_printf(text, "#version 2.2.0%s#timeScale ns%s", line_end, line_end);
        }
        now += g_rand_int_range(random, 5000000, 9000000);
        g_string_append_printf(text, "%u,Core_0,0,T,Task%d,%d,%s%s", now, i / 5 % 2, i / 10, steps[i % 5], line_end);
    }
    return g_string_free_to_bytes(text);
}

TL_TEST(test_the_files_of_a_fixture_give_the_uncut_stream)
{
    static const char *const names[] = {
        "psf/freertos-4.6.6-nested-isr.psf",
        "psf/freertos-4.6.6-lifecycle.psf",
        "psf/freertos-4.11.1-messages.psf",
        "psf/freertos-4.11.1-intervals.psf",
        "psf/freertos-4.11.1-dropped.psf",
        "psf/freertos-4.11.1-deadlock.psf",
        "psf/zephyr-4.10.3-smp-64bit.psf",
        "psf/damaged-lost-byte.psf",
        "psf/systick-slow-uart.psf",
        "systemview/freertos11-interrupts.bin",
        "systemview/freertos11-lifecycle.bin",
        "systemview/freertos10-overflow.bin",
        "systemview/freertos10-uart-live.bin",
        "zephyr/queue.ctf",
        "zephyr/lifecycle.ctf",
        "btf/libbtf-3cores.btf",
        "btf/example-1ms.btf",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) stream = tl_test_read_fixture(names[i]);
        for (size_t n_files = 3; n_files < 100; n_files *= 5)
            assert_cutting_changes_nothing(stream, g_bytes_get_size(stream) / n_files, random);
    }
}

TL_TEST(test_the_files_of_a_random_stream_give_the_uncut_stream)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GBytes) stream = (seed % 3 ? make_psf : make_btf)(random, true);
        assert_cutting_changes_nothing(stream, g_rand_int_range(random, 100, 3000), random);
    }
}

TL_TEST(test_a_missing_file_is_a_gap_and_moves_no_other_event)
{
    for (guint32 seed = 0; seed < 2 * N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        bool has_labels = seed % 2;
        g_autoptr(GBytes) stream = (seed % 3 ? make_psf : make_btf)(random, has_labels);
        assert_missing_file_is_gap(stream, has_labels, random);
        g_autoptr(GBytes) recorded = tl_test_read_fixture("systemview/freertos10-uart-live.bin");
        if (seed % 6 == 1)
            assert_missing_file_is_gap(recorded, true, random);
    }
}

TL_TEST(test_a_saved_capture_is_the_boards_bytes)
{
    g_autoptr(GBytes) stream = tl_test_read_fixture("psf/freertos-4.11.1-deadlock.psf");
    g_auto(Capture) capture;
    record(&capture, stream, 500, true);
    g_autofree char *path = g_build_filename(capture.folder, "saved.trace", NULL);
    bool is_whole = true;
    assert_false(tl_capture_save(get_path(&capture, 2), get_path(&capture, 1), &is_whole, NULL));
    assert_true(tl_capture_save(get_path(&capture, 2), path, &is_whole, NULL));
    assert_true(is_whole);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GBytes) saved = g_file_load_bytes(file, NULL, NULL, NULL);
    assert_true(g_bytes_equal(saved, stream));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_files_of_a_fixture_give_the_uncut_stream),
        cmocka_unit_test(test_the_files_of_a_random_stream_give_the_uncut_stream),
        cmocka_unit_test(test_a_missing_file_is_a_gap_and_moves_no_other_event),
        cmocka_unit_test(test_a_saved_capture_is_the_boards_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
