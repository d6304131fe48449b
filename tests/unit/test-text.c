#include "tl-test.h"

#include "tl-text.h"

#include <math.h>

TL_TEST(test_each_broken_sequence_becomes_one_replacement)
{
    static const char bytes[] = "a\xe2\x82"
                                "b\xf0\x9f\x98"
                                "c\xc0\xaf\xed\xa0\0é\xe2";
    g_autoptr(GString) text = g_string_new(NULL);
    tl_text_append_valid(text, bytes, sizeof bytes - 1);
    assert_string_equal(text->str, "a�b�c�����é�");
}

TL_TEST(test_nothing_printable_can_steer_a_terminal)
{
    const char reordering[] = { (char)0xe2, (char)0x80, (char)0xae, '\0' };
    g_autofree char *raw = g_strconcat("\033[2J\n\x7f\xc2\x9b", reordering, "שלום", NULL);
    g_autofree char *text = tl_text_dup_printable(raw);
    assert_string_equal(text, "␛[2J␊␡��שלום");
}

TL_TEST(test_search_ignores_case_and_names_sort_by_number)
{
    assert_true(tl_text_contains("Größe des Übertrags", "üBER"));
    assert_true(tl_text_contains("", ""));
    assert_false(tl_text_contains("work", "worker"));
    assert_true(tl_text_compare_naturally("worker-2", "worker-10") < 0);
}

TL_TEST(test_packed_reals_keep_their_order_and_their_digits)
{
    const double rising[] = { -INFINITY, -2.5, -1e-300, 0, 0.1, 3, 1e300 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 1; i < G_N_ELEMENTS(rising); i++) {
        assert_true(tl_real_pack(rising[i - 1]) < tl_real_pack(rising[i]));
        tl_text_append_real(g_string_append_c(text, ' '), tl_real_unpack(tl_real_pack(rising[i])));
    }
    assert_string_equal(text->str, " -2.5 -1e-300 0 0.1 3 1e+300");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_broken_sequence_becomes_one_replacement),
        cmocka_unit_test(test_nothing_printable_can_steer_a_terminal),
        cmocka_unit_test(test_search_ignores_case_and_names_sort_by_number),
        cmocka_unit_test(test_packed_reals_keep_their_order_and_their_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
