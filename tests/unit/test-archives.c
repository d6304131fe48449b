/* What only a caller of the loader sees of archives: the list of members, and Cancel. */
#include "tl-option-list.h"
#include "tl-test.h"

#define FIXTURE "psf/zephyr-4.6.6-inversion.psf"

/* Returns: (transfer full): the path of a packed tar in @folder, which holds the fixture as "a" and as "b". */
static char *make_archive(const char *folder)
{
    g_autofree char *trace = tl_test_dup_fixture_path(FIXTURE);
    const char *script = "cp \"$0\" a && cp a b && tar czf two a b && rm a b";
    const char *command[] = { "/bin/sh", "-c", script, trace, NULL };
    int status = 1;
    g_spawn_sync(folder, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
    g_setenv("TMPDIR", folder, TRUE);
    return g_build_filename(folder, "two", NULL);
}

static void assert_only_archive_is_left(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    assert_string_equal(g_dir_read_name(entries), "two");
    assert_null(g_dir_read_name(entries));
    tl_test_remove_tree(folder);
}

TL_TEST(test_a_load_lists_the_traces_and_needs_the_option)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = make_archive(folder);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(TlOptions) options = tl_options_new();
    g_autoptr(GError) error = NULL;
    TlLoad load = { path, options, .members = members };
    assert_null(tl_load_run(&load, &error));
    assert_true(g_error_matches(error, TL_DECODE_ERROR, TL_DECODE_ERROR_NEEDS_OPTION));
    assert_string_equal(load.needed_option, "member");
    assert_int_equal(members->len, 2);

    assert_true(tl_options_set(options, "member", members->pdata[1], NULL));
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&load, NULL);
    assert_null(snapshot->doubts[TL_DOUBT_OMISSION]);
    assert_null(load.needed_option);
    assert_only_archive_is_left(folder);
}

static void cancel(TlSnapshot *snapshot G_GNUC_UNUSED, double fraction G_GNUC_UNUSED, void *cancellable)
{
    g_cancellable_cancel(cancellable);
}

TL_TEST(test_cancel_while_unpacking_removes_the_folder)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = make_archive(folder);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    assert_null(tl_load_run(&(TlLoad){ path, NULL, cancellable, cancel, cancellable }, &error));
    assert_true(g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    assert_only_archive_is_left(folder);
}

int main(void)
{
    g_get_tmp_dir(); /* GLib keeps its first answer, and the tests change TMPDIR */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_load_lists_the_traces_and_needs_the_option),
        cmocka_unit_test(test_cancel_while_unpacking_removes_the_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
