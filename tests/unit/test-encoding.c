#include "tl-test.h"

#include "tl-encoding.h"

static char *dup_utf8(const char *bytes, size_t size, size_t piece_size)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(bytes, size);
    g_autoptr(GString) stream = g_string_new(NULL);
    for (size_t offset = 0; offset < size; offset += piece_size) {
        TlSlice piece = tl_encoding_convert_stream(encoding, bytes + offset, MIN(piece_size, size - offset));
        g_string_append_len(stream, piece.data, (gssize)piece.size);
    }
    TlSlice lines = { stream->str, stream->len };
    tl_encoding_convert_lines(encoding, &lines);
    return g_strndup(lines.data, lines.size);
}

static void assert_reads_as(const char *bytes, size_t size, const char *expected)
{
    for (size_t piece_size = 1; piece_size <= size; piece_size += 1 + piece_size / 4) {
        g_autofree char *text = dup_utf8(bytes, size, piece_size);
        assert_string_equal(text + (g_str_has_prefix(text, "\ufeff") ? strlen("\ufeff") : 0), expected);
    }
}

static void assert_survives(const char *mark, const char *text, const char *encoding)
{
    size_t size;
    g_autofree char *marked = g_strconcat(mark, text, NULL);
    g_autofree char *bytes = g_convert(marked, -1, encoding, "UTF-8", NULL, &size, NULL);
    assert_reads_as(bytes, size, text);
}

TL_TEST(test_unicode_in_pieces_of_any_size)
{
    static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE" };
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++)
        assert_survives("\ufeff", "1,Größe€,😀\r\n2,制御\r\n", encodings[i]);
    assert_survives("", "500 µs", "UTF-8");
}

TL_TEST(test_a_name_in_a_code_page_reads_the_same_in_a_trace_and_in_rules)
{
    static const char *const cases[][2] = {
        { "µs", "CP1252" },      { "°C", "CP1252" },          { "Größe€", "CP1252" },    { "Tâche", "CP1252" },
        { "Señal", "CP1252" },   { "Fenêtre", "CP1252" },     { "电机控制任务", "GBK" }, { "Città", "CP1252" },
        { "Måling", "CP1252" },  { "Pressão", "CP1252" },     { "Řízení", "CP1250" },    { "Датчик", "CP1251" },
        { "Έλεγχος", "CP1253" }, { "モーター制御", "CP932" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("1,Core_0,0,T,%s,0,start\n[task %s]\n", cases[i][0], cases[i][0]);
        assert_survives("", text, cases[i][1]);
    }
}

TL_TEST(test_damage_stays_where_it_is)
{
    static const char noise[] = "1,Größe,\x01\xff\n";
    static const char lone_surrogate[] = "\xff\xfe"
                                         "a\0\x00\xd8\xf6\0b\0";
    assert_reads_as(noise, sizeof noise - 1, "1,Größe,\x01\ufffd\n");
    assert_reads_as(lone_surrogate, sizeof lone_surrogate - 1, "a\ufffdöb");

    for (unsigned byte = 0x80; byte <= 0xff; byte++) {
        g_autofree char *bytes = g_strdup_printf("a%cb,Größe,Gr\366\337e", (char)byte);
        g_autofree char *text = dup_utf8(bytes, strlen(bytes), 1);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_true(g_str_has_suffix(text, ",Größe,Größe"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_unicode_in_pieces_of_any_size),
        cmocka_unit_test(test_a_name_in_a_code_page_reads_the_same_in_a_trace_and_in_rules),
        cmocka_unit_test(test_damage_stays_where_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
