/* What a build without libelf does with an ELF file. */
#include "tl-elf-writer.h"

#include "tl-symbols.h"

TL_TEST(test_the_refusal_names_the_library)
{
    g_autoptr(TlTemporary) path = tl_elf_write_file(&(TlElfWriter){ 0 });
    g_autoptr(GError) error = NULL;
    assert_true(tl_symbols_is_elf(path));
    assert_null(tl_symbols_open(path, &error));
    assert_int_equal(error->code, TL_DECODE_ERROR_UNSUPPORTED);
    assert_contains(error->message, "built without libelf");
    assert_contains(error->message, path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_refusal_names_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
