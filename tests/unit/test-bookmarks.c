/* Stored bookmarks, when the disk fails, the file is damaged or locked, or two windows share it. */
#include "tl-document.h"
#include "tl-failing-writes.h"
#include "tl-test.h"
#include "tl-view-search.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

static const TlRange first = { 6000000, 7000000 };
static const TlRange second = { 8000000, 8000000 };
static const TlRange third = { 9000000, 9500000 };

static TlSnapshot *snapshot;
static char *path;
static int n_complaints;

static void count_complaint(void)
{
    n_complaints++;
}

static TlDocument *open_document(void)
{
    TlDocument *document = tl_document_new();
    g_signal_connect(document->store, "failed", count_complaint, NULL);
    tl_document_set_snapshot(document, snapshot);
    tl_view_store_open(document->store);
    tl_view_store_wait_for_all();
    return document;
}

static void assert_stored(const char *expected)
{
    g_autoptr(TlDocument) document = open_document();
    g_autoptr(GString) notes = g_string_new(NULL);
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(document->bookmarks, &n_bookmarks);
    for (size_t i = 0; i < n_bookmarks; i++)
        g_string_append_printf(notes, "%s;", bookmarks[i].note);
    assert_string_equal(notes->str, expected);
}

static void mark(TlRange range, const char *note)
{
    g_autoptr(TlDocument) document = open_document();
    tl_bookmarks_set_note(document->bookmarks, range, note);
    tl_view_store_close(document->store);
    tl_view_store_wait_for_all();
}

static void start_afresh(void)
{
    tl_view_store_wait_for_all();
    g_unlink(path);
    n_complaints = 0;
    mark(first, "old");
}

static void assert_file(const char *name, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(name, &text, NULL, NULL));
    assert_string_equal(text, expected);
}

TL_TEST(test_whichever_write_fails_the_old_ones_stay_and_the_user_is_told)
{
    long number = 1;
    for (bool has_failed = true; has_failed; number++) {
        start_afresh();
        tl_fail_write(number, true);
        mark(second, "new");
        has_failed = tl_has_write_failed();
        tl_fail_write(0, false);
        assert_int_equal(n_complaints, has_failed);
        assert_stored(has_failed ? "old;" : "old;new;");
    }
    assert_true(number > 4);
}

TL_TEST(test_two_windows_keep_each_others_changes)
{
    start_afresh();
    g_autoptr(TlDocument) left = open_document();
    g_autoptr(TlDocument) right = open_document();
    g_autoptr(TlDocument) onlooker = open_document();
    tl_bookmarks_set_note(left->bookmarks, second, "left");
    tl_bookmarks_set_note(left->bookmarks, first, NULL);
    tl_bookmarks_set_note(right->bookmarks, third, "right");
    tl_navigator_zoom(onlooker->navigator, 2, 0.5);
    tl_view_store_close(left->store);
    tl_view_store_close(right->store);
    tl_view_store_close(onlooker->store);
    tl_view_store_wait_for_all();
    assert_stored("left;right;");
}

TL_TEST(test_a_damaged_file_gives_what_it_can_and_is_set_aside)
{
    const char *text = "[bookmark 1]\nstart-ns=1\nend-ns=2\nnote=before\nnonsense\n"
                       "[bookmark 2]\nstart-ns=3\nend-ns=4\nnote=after \xff\n";
    start_afresh();
    g_file_set_contents(path, text, -1, NULL);
    mark(second, "new");
    assert_stored("before;after \uFFFD;new;");
    g_autofree char *aside = g_strconcat(path, ".damaged", NULL);
    assert_file(aside, text);
    g_unlink(aside);
}

TL_TEST(test_a_later_versions_file_is_only_read)
{
    const char *text = "[view]\nversion=4\n[bookmark 1]\nstart-ns=1\nend-ns=2\nnote=theirs\n";
    start_afresh();
    g_file_set_contents(path, text, -1, NULL);
    mark(second, "new");
    assert_int_equal(n_complaints, 1);
    assert_stored("theirs;");
    assert_file(path, text);
}

TL_TEST(test_a_note_comes_back_as_it_was_typed)
{
    start_afresh();
    mark(first, " [view]\nversion=9\\n;#<b> שלום ");
    assert_stored(" [view]\nversion=9\\n;#<b> שלום ;");
}

TL_TEST(test_those_that_could_not_be_stored_outlast_a_reload)
{
    start_afresh();
    g_autoptr(TlDocument) document = open_document();
    tl_bookmarks_set_note(document->bookmarks, second, "new");
    tl_fail_write(1, true);
    tl_document_set_snapshot(document, snapshot);
    tl_view_store_wait_for_all();
    tl_fail_write(0, false);
    assert_stored("old;");
    tl_view_store_open(document->store);
    tl_view_store_close(document->store);
    tl_view_store_wait_for_all();
    assert_stored("old;new;");
}

static int lock_views(void)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    return lock;
}

static unsigned count_files(void)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(entries) != NULL)
        count++;
    return count;
}

TL_TEST(test_edits_are_kept_while_the_views_are_locked_and_merged_afterwards)
{
    start_afresh();
    g_autofree char *before = NULL;
    g_file_get_contents(path, &before, NULL, NULL);
    int lock = lock_views();
    mark(second, "new");
    mark(first, NULL);
    mark(second, "newer");
    assert_stored("newer;");
    tl_view_store_wait_for_all();
    assert_file(path, before);
    close(lock);

    mark(third, "last");
    assert_int_equal(count_files(), 1);
    assert_stored("newer;last;");
    assert_int_equal(n_complaints, 0);
}

TL_TEST(test_merging_a_draft_loses_nothing_that_its_window_adds_later)
{
    start_afresh();
    int lock = lock_views();
    g_autoptr(TlDocument) left = open_document();
    tl_bookmarks_set_note(left->bookmarks, second, "seen");
    while (count_files() == 1)
        g_main_context_iteration(NULL, TRUE);
    g_autoptr(TlDocument) right = open_document();
    assert_string_equal(tl_bookmarks_get_note(right->bookmarks, second), "seen");
    tl_bookmarks_set_note(left->bookmarks, third, "unseen");
    tl_view_store_close(left->store);
    tl_view_store_wait_for_all();
    close(lock);
    tl_view_store_close(right->store);
    assert_stored("old;seen;unseen;");
}

/* What was stored arrives only once the main loop runs. */
TL_TEST(test_an_edit_before_the_stored_ones_have_arrived_spoils_nothing)
{
    for (int closes_first = 0; closes_first <= 1; closes_first++) {
        start_afresh();
        g_autoptr(TlDocument) zoomed = open_document();
        tl_navigator_zoom(zoomed->navigator, 2, 0.5);
        tl_view_store_close(zoomed->store);

        g_autoptr(TlDocument) document = tl_document_new();
        tl_document_set_snapshot(document, snapshot);
        tl_view_store_open(document->store);
        tl_bookmarks_set_note(document->bookmarks, second, "new");
        if (!closes_first) {
            tl_view_store_wait_for_all();
            assert_string_equal(tl_bookmarks_get_note(document->bookmarks, first), "old");
            assert_string_equal(tl_bookmarks_get_note(document->bookmarks, second), "new");
        }
        tl_view_store_close(document->store);
        assert_stored("old;new;");
        g_autoptr(TlDocument) again = open_document();
        assert_false(tl_navigator_shows_whole(again->navigator));
    }
}

int main(void)
{
    g_autofree char *home = g_dir_make_tmp(NULL, NULL);
    g_setenv("XDG_DATA_HOME", home, TRUE);
    g_autofree char *fixture = tl_test_dup_fixture_path("psf/zephyr-4.6.6-inversion.psf");
    snapshot = tl_load_run(&(TlLoad){ fixture }, NULL);
    path = tl_view_search_dup_path(snapshot);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_whichever_write_fails_the_old_ones_stay_and_the_user_is_told),
        cmocka_unit_test(test_two_windows_keep_each_others_changes),
        cmocka_unit_test(test_a_damaged_file_gives_what_it_can_and_is_set_aside),
        cmocka_unit_test(test_a_later_versions_file_is_only_read),
        cmocka_unit_test(test_a_note_comes_back_as_it_was_typed),
        cmocka_unit_test(test_those_that_could_not_be_stored_outlast_a_reload),
        cmocka_unit_test(test_edits_are_kept_while_the_views_are_locked_and_merged_afterwards),
        cmocka_unit_test(test_merging_a_draft_loses_nothing_that_its_window_adds_later),
        cmocka_unit_test(test_an_edit_before_the_stored_ones_have_arrived_spoils_nothing),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tl_view_store_wait_for_all();
    tl_test_remove_tree(home);
    return n_failed;
}
