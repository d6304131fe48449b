/* Bookmarks follow their trace when it grows, moves or is packed, and never go to another recording. */
#include "tl-document.h"
#include "tl-test.h"

#include <glib/gstdio.h>

#define INVERSION "psf/zephyr-4.6.6-inversion.psf"

enum {
    SAME = -1,
};

static char *home, *views;

/* A board that does the same on every run, but for job @odd_job, which takes longer. */
static GString *record(int n_jobs, int odd_job)
{
    GString *text = g_string_new("#version 2.2.0\n#timeScale ns\n");
    for (int job = 0; job < n_jobs; job++)
        g_string_append_printf(text, "%d,Core_0,0,T,A,%d,start\n%d,Core_0,0,T,A,%d,terminate\n", job * 100, job,
                               job * 100 + (job == odd_job ? 20 : 10), job);
    return text;
}

static const char *get_path(const char *name)
{
    g_autofree char *path = g_build_filename(home, name, NULL);
    return g_intern_string(path);
}

/* Takes @text, and packs it if the name says so. */
static void save(const char *name, GString *text)
{
    g_autoptr(GFile) file = g_file_new_for_path(get_path(name));
    g_autoptr(GOutputStream) plain = G_OUTPUT_STREAM(g_file_replace(file, NULL, FALSE, 0, NULL, NULL));
    g_autoptr(GZlibCompressor) packer = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) out =
        g_str_has_suffix(name, ".gz") ? g_converter_output_stream_new(plain, G_CONVERTER(packer)) : g_object_ref(plain);
    assert_true(g_output_stream_write_all(out, text->str, text->len, NULL, NULL, NULL));
    assert_true(g_output_stream_close(out, NULL, NULL));
    g_string_free(text, TRUE);
}

/* As a tab does, when its first snapshot holds as much as the file @part. */
static TlDocument *begin_loading(const char *name, const char *part, bool is_live)
{
    TlDocument *document = tl_document_new();
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ get_path(part) }, NULL);
    tl_navigator_set_live(document->navigator, is_live);
    tl_document_set_snapshot(document, snapshot);
    tl_view_store_open_draft(document->store, get_path(name));
    tl_view_store_wait_for_all();
    return document;
}

static TlDocument *load(const char *name)
{
    TlDocument *document = begin_loading(name, name, false);
    tl_view_store_open(document->store);
    tl_view_store_wait_for_all();
    return document;
}

/* Takes @document, and closes it. */
static void mark(TlDocument *document, int64_t time_ns, const char *note)
{
    tl_bookmarks_set_note(document->bookmarks, (TlRange){ time_ns, time_ns }, note);
    g_object_unref(document);
    tl_view_store_wait_for_all();
}

static char *dup_notes(const char *name)
{
    TlDocument *document = load(name);
    GString *notes = g_string_new(NULL);
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(document->bookmarks, &n_bookmarks);
    for (size_t i = 0; i < n_bookmarks; i++)
        g_string_append_printf(notes, "%s;", bookmarks[i].note);
    g_object_unref(document);
    tl_view_store_wait_for_all();
    return g_string_free(notes, FALSE);
}

#define assert_notes(name, expected)                                                                                   \
    do {                                                                                                               \
        g_autofree char *notes = dup_notes(name);                                                                      \
        assert_string_equal(notes, expected);                                                                          \
    } while (0)

static int forget_views(void **state G_GNUC_UNUSED)
{
    tl_view_store_wait_for_all();
    if (g_file_test(views, G_FILE_TEST_EXISTS))
        tl_test_remove_tree(views);
    return g_mkdir_with_parents(views, 0700);
}

TL_TEST(test_they_survive_growing_moving_and_packing)
{
    save("a", record(2000, SAME));
    mark(load("a"), 5, "early");
    save("a", record(2001, SAME));
    assert_notes("a", "early;");
    mark(load("a"), 7, "late");
    save("b.gz", record(5000, SAME));
    assert_notes("b.gz", "early;late;");
}

TL_TEST(test_one_that_a_saved_range_carries_stays_deleted)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("stored/notes-1.psf");
    save("a", g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes)));
    mark(load("a"), 5, "own");
    assert_notes("a", "own;<b>Größe</b>, #1;");
    TlDocument *document = load("a");
    size_t n_bookmarks;
    tl_bookmarks_set_note(document->bookmarks, tl_bookmarks_get_all(document->bookmarks, &n_bookmarks)[1].range, NULL);
    mark(document, 7, "later");
    assert_notes("a", "own;later;");
}

TL_TEST(test_they_survive_growing_from_any_byte)
{
    static const char *const fixtures[] = { INVERSION, "btf/plain.btf", "btf/libbtf-3cores.btf" };
    for (size_t i = 0; i < G_N_ELEMENTS(fixtures); i++) {
        g_autoptr(GBytes) bytes = tl_test_read_fixture(fixtures[i]);
        size_t size;
        const char *data = g_bytes_get_data(bytes, &size);
        save("whole", g_string_new_len(data, (gssize)size));
        for (size_t cut = size * 3 / 4; cut < size; cut += size / 97 + 1) {
            forget_views(NULL);
            save("part", g_string_new_len(data, (gssize)cut));
            mark(load("part"), 5, "kept");
            assert_notes("whole", "kept;");
        }
    }
}

TL_TEST(test_they_survive_when_another_cpus_events_come_late)
{
    const char *other = "50,Core_1,0,T,B,0,start\n";
    save("a", g_string_append(record(900, SAME), other));
    mark(load("a"), 5, "kept");
    save("a", g_string_append(g_string_append(record(900, SAME), other), "88050,Core_1,0,T,B,0,terminate\n"));
    assert_notes("a", "kept;");
    save("a", g_string_append(record(950, 890), other));
    assert_notes("a", "");
}

TL_TEST(test_a_recording_that_differs_in_one_event_has_its_own)
{
    save("first", record(2000, SAME));
    mark(load("first"), 5, "first");
    static const int odd_jobs[] = { 0, 1000, 1999 };
    for (size_t i = 0; i < G_N_ELEMENTS(odd_jobs); i++) {
        save("first", record(2000 + (int)i, odd_jobs[i]));
        assert_notes("first", "");
        mark(load("first"), 5, "second");
        assert_notes("first", "second;");
    }
    save("moved", record(2000, SAME));
    assert_notes("moved", "first;");
}

TL_TEST(test_changes_to_a_grown_trace_last_and_leave_the_shorter_one_alone)
{
    save("short", record(10, SAME));
    save("long", record(20, SAME));
    mark(load("short"), 5, "old");
    mark(load("long"), 5, NULL);
    mark(load("long"), 7, "new");
    assert_notes("long", "new;");
    assert_notes("short", "old;");
    mark(load("short"), 6, "later");
    assert_notes("long", "later;new;");
}

TL_TEST(test_those_of_an_unfinished_load_go_to_that_recording_alone)
{
    save("part", record(100, SAME));
    save("a", record(2000, SAME));
    mark(load("a"), 3, "old");
    mark(begin_loading("a", "part", false), 5, "early");
    save("a", record(2000, 1500));
    assert_notes("a", "");

    save("grown", record(2500, SAME));
    save("grown.gz", record(2600, SAME));
    assert_notes("grown", "old;early;");
    assert_notes("grown.gz", "old;early;");
    mark(load("grown.gz"), 5, NULL);
    assert_notes("grown.gz", "old;");
    save("moved", record(2000, SAME));
    assert_notes("moved", "old;early;");
    mark(load("moved"), 5, NULL);
    assert_notes("moved", "old;");
}

TL_TEST(test_they_stay_with_a_recording_that_is_replaced_while_it_loads)
{
    save("part", record(100, SAME));
    save("a", record(2000, SAME));
    TlDocument *document = begin_loading("a", "part", false);
    save("a", record(2000, 1500));
    mark(document, 5, "early");
    assert_notes("a", "");
    save("moved", record(2000, SAME));
    assert_notes("moved", "early;");
}

TL_TEST(test_they_survive_when_a_capture_is_cut_back_to_a_seam)
{
    save("a", record(2000, SAME));
    TlDocument *document = begin_loading("a", "a", true);
    save("a", record(1500, SAME));
    mark(document, 500, "live");
    save("a.gz", record(1500, SAME));
    assert_notes("a.gz", "live;");
    assert_notes("a", "live;");
}

static void copy_views(const char *fixture)
{
    g_autofree char *folder = tl_test_dup_fixture_path(fixture);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *from = g_build_filename(fixture, name, NULL);
        g_autofree char *to = g_build_filename("tracelane", "views", name, NULL);
        g_autoptr(GBytes) bytes = tl_test_read_fixture(from);
        save(to, g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes)));
    }
}

static void save_inversion(const char *name, int n_runs)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture(INVERSION);
    GString *text = g_string_new(NULL);
    for (int i = 0; i < n_runs; i++)
        g_string_append_len(text, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    save(name, text);
}

static void assert_view_of_fixture(const char *name)
{
    g_autoptr(TlDocument) document = load(name);
    assert_int_equal(tl_navigator_get_viewport(document->navigator).start_ns, 5104280);
    assert_int_equal(tl_navigator_get_viewport(document->navigator).span_ns, 30000000);
}

/* Version 1 named the bookmarks of an unfinished load by the trace's URI and first time. */
TL_TEST(test_both_kinds_of_version_1_open_and_then_survive_growing)
{
    copy_views("stored/views-1");
    save_inversion("a b", 1);
    g_autofree char *text = g_strdup_printf("file://%s/a%%20b 104280", home);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *draft = g_strdup_printf("tracelane/views/%s.ini", key);
    save(draft, g_string_new("[view]\nversion=1\nstart-ns=0\nspan-ns=1000\n"
                             "[bookmark 1]\nstart-ns=7000000\nend-ns=7000000\nnote=draft\n"));
    assert_view_of_fixture("a b");
    assert_notes("a b", "High is late;draft;");
    assert_false(g_file_test(get_path(draft), G_FILE_TEST_EXISTS));

    save_inversion("grown", 2);
    assert_view_of_fixture("grown");
    assert_notes("grown", "High is late;draft;");
    mark(load("a b"), 7000000, NULL);
    assert_notes("a b", "High is late;");
}

TL_TEST(test_version_1_opens_on_ranks_whose_clocks_are_now_aligned)
{
    g_autofree char *path = tl_test_dup_fixture_path("eztrace/mpi-halo");
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "raw-clocks", "1", NULL);
    g_autoptr(TlSnapshot) raw = tl_load_run(&(TlLoad){ path, options }, NULL);
    g_autofree char *key = tl_event_log_dup_old_key(&raw->events);
    g_autofree char *name = g_strdup_printf("tracelane/views/%s.ini", key);
    save(name, g_string_new("[view]\nversion=1\n[bookmark 1]\nstart-ns=5\nend-ns=5\nnote=old\n"));

    tl_options_set(options, "raw-clocks", NULL, NULL);
    tl_options_set(options, "align-clocks", "1", NULL);
    g_autoptr(TlSnapshot) aligned = tl_load_run(&(TlLoad){ path, options }, NULL);
    assert_int_not_equal(aligned->events.digest, raw->events.digest);
    g_autoptr(TlDocument) document = tl_document_new();
    tl_document_set_snapshot(document, aligned);
    tl_view_store_open(document->store);
    tl_view_store_wait_for_all();
    assert_string_equal(tl_bookmarks_get_note(document->bookmarks, (TlRange){ 5, 5 }), "old");
}

TL_TEST(test_version_2_opens)
{
    copy_views("stored/views-2");
    save_inversion("a.gz", 1);
    save_inversion("a", 1);
    assert_notes("a.gz", "High is late;While it loaded;");
    assert_view_of_fixture("a");
    assert_notes("a", "High is late;While it loaded;");
}

static char *dup_task_name(TlDocument *document)
{
    g_autoptr(TlSnapshot) renamed = tl_view_store_dup_renamed(document->store, document->snapshot);
    g_autoptr(GArray) tasks = tl_snapshot_list(renamed, TL_ENTITY_TASK);
    return g_strdup(renamed->entities[g_array_index(tasks, TlEntityId, 0)].name);
}

static void assert_task_name(const char *file, const char *expected)
{
    g_autoptr(TlDocument) document = load(file);
    g_autofree char *name = dup_task_name(document);
    assert_string_equal(name, expected);
}

/* Takes @document, and closes it. */
static void rename_task(TlDocument *document, const char *name)
{
    tl_view_store_rename(document->store, tl_test_find(document->snapshot, TL_ENTITY_TASK, "A"), name);
    g_object_unref(document);
    tl_view_store_wait_for_all();
}

TL_TEST(test_a_name_given_while_live_lasts_until_it_is_taken_back)
{
    save("a", record(100, SAME));
    rename_task(begin_loading("a", "a", true), " [view] #\\n; ");
    save("a", record(200, SAME));
    assert_task_name("a", "[view] #\\n;");
    save("other", record(200, 0));
    assert_task_name("other", "A");
    rename_task(load("a"), "");
    assert_task_name("a", "A");
}

TL_TEST(test_a_name_stays_when_a_recording_goes_on_in_another_file)
{
    save("a", record(100, SAME));
    save("b", record(100, 0));
    TlDocument *document = begin_loading("a", "a", true);
    tl_view_store_rename(document->store, tl_test_find(document->snapshot, TL_ENTITY_TASK, "A"), "Pump");
    g_autoptr(TlSnapshot) next = tl_load_run(&(TlLoad){ get_path("b") }, NULL);
    tl_view_store_close(document->store);
    tl_document_set_snapshot(document, next);
    tl_view_store_open_draft(document->store, get_path("b"));
    tl_view_store_wait_for_all();
    g_autofree char *name = dup_task_name(document);
    assert_string_equal(name, "Pump");
    g_object_unref(document);
    tl_view_store_wait_for_all();
    assert_task_name("a", "Pump");
    assert_task_name("b", "Pump");
}

TL_TEST(test_version_3_opens)
{
    copy_views("stored/views-3");
    save_inversion("a", 1);
    assert_view_of_fixture("a");
    g_autoptr(TlDocument) document = load("a");
    g_autoptr(TlSnapshot) renamed = tl_view_store_dup_renamed(document->store, document->snapshot);
    assert_string_equal(renamed->entities[tl_test_find(renamed, TL_ENTITY_TASK, "High")].name, "Brake <b>&");
    g_autofree char *digest = NULL;
    g_autofree char *path = tl_view_store_dup_symbols(document->store, &digest);
    assert_string_equal(path, "/no such folder/zephyr.elf");
}

int main(void)
{
    home = g_dir_make_tmp(NULL, NULL);
    views = g_build_filename(home, "tracelane", "views", NULL);
    g_setenv("XDG_DATA_HOME", home, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_they_survive_growing_moving_and_packing, forget_views),
        cmocka_unit_test_setup(test_one_that_a_saved_range_carries_stays_deleted, forget_views),
        cmocka_unit_test_setup(test_they_survive_growing_from_any_byte, forget_views),
        cmocka_unit_test_setup(test_they_survive_when_another_cpus_events_come_late, forget_views),
        cmocka_unit_test_setup(test_a_recording_that_differs_in_one_event_has_its_own, forget_views),
        cmocka_unit_test_setup(test_changes_to_a_grown_trace_last_and_leave_the_shorter_one_alone, forget_views),
        cmocka_unit_test_setup(test_those_of_an_unfinished_load_go_to_that_recording_alone, forget_views),
        cmocka_unit_test_setup(test_they_stay_with_a_recording_that_is_replaced_while_it_loads, forget_views),
        cmocka_unit_test_setup(test_they_survive_when_a_capture_is_cut_back_to_a_seam, forget_views),
        cmocka_unit_test_setup(test_both_kinds_of_version_1_open_and_then_survive_growing, forget_views),
        cmocka_unit_test_setup(test_version_1_opens_on_ranks_whose_clocks_are_now_aligned, forget_views),
        cmocka_unit_test_setup(test_version_2_opens, forget_views),
        cmocka_unit_test_setup(test_version_3_opens, forget_views),
        cmocka_unit_test_setup(test_a_name_given_while_live_lasts_until_it_is_taken_back, forget_views),
        cmocka_unit_test_setup(test_a_name_stays_when_a_recording_goes_on_in_another_file, forget_views),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tl_view_store_wait_for_all();
    tl_test_remove_tree(home);
    return n_failed;
}
