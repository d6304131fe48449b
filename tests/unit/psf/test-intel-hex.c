/* Intel HEX around a real recording. */
#include "tl-test.h"

#include <string.h>

#define RECORDING "psf/zephyr-4.6.6-inversion.psf"

enum {
    LINE_SIZE = 16,
};

static void add_line(GPtrArray *lines, unsigned type, unsigned address, const uint8_t *data, size_t size)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, ":%02zX%04X%02X", size, address, type);
    unsigned sum = size + (address >> 8) + address + type;
    for (size_t i = 0; i < size; sum += data[i++])
        g_string_append_printf(line, "%02X", data[i]);
    g_string_append_printf(line, "%02X", -sum & 0xFF);
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

/* Each line of data comes with a line that sets its base, of @base_type, so that the pairs may be in any order. */
static GPtrArray *encode(unsigned base_type, uint32_t first_address, uint32_t stride)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture(RECORDING);
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    GPtrArray *lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (size_t offset = 0; offset < size; offset += LINE_SIZE) {
        uint32_t address = first_address + offset / LINE_SIZE * stride;
        unsigned base = address >> (base_type == 2 ? 4 : 16);
        add_line(lines, base_type, 0, (uint8_t[]){ base >> 8, base & 0xFF }, 2);
        add_line(lines, 0, address & (base_type == 2 ? 0xF : 0xFFFF), data + offset, MIN(size - offset, LINE_SIZE));
    }
    add_line(lines, 1, 0, NULL, 0);
    return lines;
}

static TlSnapshot *decode(const char *text)
{
    tl_test_assert_pieces_agree(text, strlen(text), NULL);
    return tl_test_decode_whole(text, strlen(text));
}

static TlSnapshot *decode_lines(const GPtrArray *lines)
{
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    return decode(text);
}

/* Takes @actual. */
static void assert_is_recording(TlSnapshot *actual)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture(RECORDING);
    g_autoptr(TlSnapshot) expected = tl_test_decode_whole(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autofree char *actual_dump = tl_test_dump(actual);
    g_autofree char *expected_dump = tl_test_dump(expected);
    tl_snapshot_unref(actual);
    assert_string_equal(actual_dump, expected_dump);
}

TL_TEST(test_both_kinds_of_base_address)
{
    for (unsigned type = 2; type <= 4; type += 2) {
        g_autoptr(GPtrArray) lines = encode(type, 0xFF03, LINE_SIZE);
        add_line(lines, 5, 0, (uint8_t[]){ 1, 2, 3, 4 }, 4);
        add_line(lines, 1, 0, NULL, 0);
        assert_is_recording(decode_lines(lines));
    }
}

TL_TEST(test_windows_text_in_lower_case)
{
    g_autoptr(GPtrArray) lines = encode(4, 0x20000000, LINE_SIZE);
    g_autofree char *joined = g_strjoinv("\r\n\r\n", (char **)lines->pdata);
    g_autofree char *lower = g_ascii_strdown(joined, -1);
    g_autofree char *text = g_strconcat("\xEF\xBB\xBF", lower, "\r\n", NULL);
    assert_is_recording(decode(text));
}

TL_TEST(test_utf16_with_carriage_returns)
{
    g_autoptr(GPtrArray) lines = encode(4, 0x20000000, LINE_SIZE);
    g_autofree char *text = g_strjoinv("\r", (char **)lines->pdata);
    size_t size;
    g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_is_recording(tl_test_decode_whole(wide, size));
    tl_test_assert_pieces_agree(wide, size, NULL);
}

TL_TEST(test_data_comes_in_address_order_and_regions_are_joined)
{
    g_autoptr(GPtrArray) lines = encode(4, 0xF0000000, 1 << 16);
    for (int i = 0; i < 10; i++) {
        void *first = g_ptr_array_steal_index(lines, 0);
        g_ptr_array_insert(lines, (int)lines->len - 1, first);
    }
    assert_is_recording(decode_lines(lines));
}

TL_TEST(test_a_later_line_replaces_an_earlier)
{
    g_autoptr(GPtrArray) lines = encode(4, 0, LINE_SIZE);
    add_line(lines, 0, 0x108, (const uint8_t *)"overwritten", 11);
    g_ptr_array_insert(lines, 0, g_ptr_array_steal_index(lines, lines->len - 1));
    assert_is_recording(decode_lines(lines));
}

TL_TEST(test_bad_lines_are_doubts)
{
    g_autoptr(GPtrArray) lines = encode(4, 0, LINE_SIZE);
    g_autoptr(TlSnapshot) sound = decode_lines(lines);
    char *line = lines->pdata[3];
    line[strlen(line) - 1] = line[strlen(line) - 1] == '0' ? '1' : '0';
    g_ptr_array_insert(lines, 6, g_strnfill(5000, ':'));
    g_ptr_array_insert(lines, 9, g_strdup(":0200000401"));
    g_autoptr(TlSnapshot) trace = decode_lines(lines);
    assert_int_equal(trace->events.length, sound->events.length);
    assert_int_equal(tl_test_find_warning(trace, "wrong checksum")->first.number, 4);
    assert_int_equal(tl_test_find_warning(trace, "not Intel HEX")->first.number, 7);
    assert_int_equal(tl_test_find_warning(trace, "not Intel HEX")->count, 2);
    assert_false(tl_snapshot_lacks_events(sound));
    assert_true(tl_snapshot_lacks_events(trace));
}

TL_TEST(test_an_unreadable_line_does_not_move_the_rest)
{
    g_autoptr(GPtrArray) lines = encode(4, 0, LINE_SIZE);
    ((char *)lines->pdata[3])[12] = '?'; /* it holds only the name of the platform */
    g_autoptr(TlSnapshot) trace = decode_lines(lines);
    assert_int_equal(trace->events.length, 96);
    assert_non_null(tl_test_find_warning(trace, "zeros stand for their bytes"));
}

TL_TEST(test_refuses_a_file_without_a_trace)
{
    static const char *const cases[][2] = {
        { ":00000001FF\n", "holds no data" },
        { ":0100000041BE\n", "hold no trace header" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(tl_test_decode(cases[i][0], strlen(cases[i][0]), 5, NULL, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

TL_TEST(test_mutated_text_gives_the_same_in_pieces)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GPtrArray) lines = encode(4, 0, LINE_SIZE);
    for (int round = 0; round < 40; round++) {
        g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
        size_t size = strlen(text);
        for (int i = 0; i < 6; i++)
            text[g_rand_int(random) % size] = "0123456789ABCDEF:\n x"[g_rand_int_range(random, 0, 20)];
        tl_test_assert_pieces_agree(text, size - g_rand_int_range(random, 0, 100), NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_kinds_of_base_address),
        cmocka_unit_test(test_windows_text_in_lower_case),
        cmocka_unit_test(test_utf16_with_carriage_returns),
        cmocka_unit_test(test_data_comes_in_address_order_and_regions_are_joined),
        cmocka_unit_test(test_a_later_line_replaces_an_earlier),
        cmocka_unit_test(test_bad_lines_are_doubts),
        cmocka_unit_test(test_an_unreadable_line_does_not_move_the_rest),
        cmocka_unit_test(test_refuses_a_file_without_a_trace),
        cmocka_unit_test(test_mutated_text_gives_the_same_in_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
