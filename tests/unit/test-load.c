/* The loader: detection, gzip, progress and Cancel. */
#include "tl-test.h"

#include <string.h>
#include <unistd.h>

#define FIXTURE "psf/freertos-4.6.6-periodic.psf"

static void append_gzip(GByteArray *out, const uint8_t *data, size_t size)
{
    g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    uint8_t packed[16384];
    size_t n_read;
    size_t n_written;
    assert_int_equal(g_converter_convert(G_CONVERTER(compressor), data, size, packed, sizeof packed,
                                         G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL),
                     G_CONVERTER_FINISHED);
    g_byte_array_append(out, packed, n_written);
}

TL_TEST(test_each_option_is_listed_once)
{
    for (const TlOptionInfo *option = tl_option_list(); option->name != NULL; option++)
        assert_ptr_equal(tl_option_find(option->name), option);
}

TL_TEST(test_gzip_members_are_one_stream_and_a_cut_one_warns)
{
    g_autoptr(GBytes) plain = tl_test_read_fixture(FIXTURE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(plain, &size);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    append_gzip(packed, data, 1001);
    append_gzip(packed, data + 1001, size - 1001);

    g_autoptr(TlSnapshot) expected = tl_test_decode_whole(data, size);
    g_autoptr(TlSnapshot) actual = tl_test_decode_whole(packed->data, packed->len);
    g_autofree char *expected_text = tl_test_dump(expected);
    g_autofree char *actual_text = tl_test_dump(actual);
    assert_string_equal(actual_text, expected_text);
    tl_test_assert_pieces_agree(packed->data, packed->len, NULL);

    g_autoptr(TlSnapshot) cut = tl_test_decode_whole(packed->data, packed->len - 300);
    assert_in_range(cut->events.length, 50, expected->events.length - 1);
    assert_contains(cut->doubts[TL_DOUBT_OMISSION], "gzip data is cut short");
}

TL_TEST(test_gzip_within_gzip_has_a_limit)
{
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(tl_test_read_fixture(FIXTURE));
    for (int depth = 1; depth <= 4; depth++) {
        g_autoptr(GByteArray) inner = g_steal_pointer(&bytes);
        bytes = g_byte_array_new();
        append_gzip(bytes, inner->data, inner->len);
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSnapshot) snapshot = tl_test_decode(bytes->data, bytes->len, bytes->len, NULL, &error);
        assert_int_equal(g_error_matches(error, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT), depth == 4);
    }
}

TL_TEST(test_a_header_is_found_after_megabytes_of_other_bytes)
{
    g_autoptr(GBytes) plain = tl_test_read_fixture(FIXTURE);
    g_autoptr(TlSnapshot) expected = tl_test_decode_whole(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain));
    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), (4 << 20) - 2); /* across the head's end */
    memset(bytes->data, 0xaa, bytes->len);
    g_byte_array_append(bytes, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain));
    g_autoptr(TlSnapshot) actual = tl_test_decode_whole(bytes->data, bytes->len);
    assert_int_equal(actual->events.length, expected->events.length);
}

static void cancel_at_first_snapshot(TlSnapshot *snapshot, double fraction, void *cancellable)
{
    assert_true(fraction > 0 && snapshot->events.length > 0);
    g_cancellable_cancel(cancellable);
}

TL_TEST(test_cancel_leaves_what_was_read_and_says_so)
{
    g_autofree char *path = tl_test_dup_fixture_path(FIXTURE);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    TlLoad load = { path, NULL, cancellable, cancel_at_first_snapshot, cancellable, .wants_snapshots = true };
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&load, NULL);
    assert_contains(snapshot->doubts[TL_DOUBT_OMISSION], "cancelled");

    g_autoptr(GError) error = NULL;
    assert_null(tl_load_run(&load, &error));
    assert_true(g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
}

static void change_file(TlSnapshot *snapshot G_GNUC_UNUSED, double fraction G_GNUC_UNUSED, void *path)
{
    if (g_str_has_suffix(path, "shrinks"))
        assert_int_equal(truncate(path, 60000), 0);
    else
        unlink(path);
}

static TlSnapshot *load_while_it_changes(const char *name)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("btf/libbtf-3cores.btf");
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), NULL));
    TlSnapshot *snapshot = tl_load_run(&(TlLoad){ path, .progress = change_file, .progress_data = path }, NULL);
    tl_test_remove_tree(folder);
    return snapshot;
}

TL_TEST(test_a_file_that_vanishes_is_read_whole_and_one_that_shrinks_warns)
{
    g_autoptr(TlSnapshot) vanished = load_while_it_changes("vanishes");
    g_autoptr(TlSnapshot) shrunk = load_while_it_changes("shrinks");
    assert_true(vanished->range.end_ns > shrunk->range.end_ns);
    assert_int_equal(tl_spans_get_length(&vanished->losses), 0);
    assert_int_equal(tl_spans_get_length(&shrunk->losses), 1);
    assert_contains(shrunk->doubts[TL_DOUBT_OMISSION], "became shorter");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_option_is_listed_once),
        cmocka_unit_test(test_gzip_members_are_one_stream_and_a_cut_one_warns),
        cmocka_unit_test(test_gzip_within_gzip_has_a_limit),
        cmocka_unit_test(test_a_header_is_found_after_megabytes_of_other_bytes),
        cmocka_unit_test(test_cancel_leaves_what_was_read_and_says_so),
        cmocka_unit_test(test_a_file_that_vanishes_is_read_whole_and_one_that_shrinks_warns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
