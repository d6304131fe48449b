/* Look-ups in ELF files, and what happens when the file is not the right one. */
#include "tl-elf-writer.h"

#include "tl-symbols.h"

static const TlElfWriterSymbol symbols[] = {
    { "$t.0", 0x2000, 0, STT_NOTYPE, .is_local = true },
    { "work", 0x2001, 0x10, STT_FUNC },
    { "vector", 0x2021, 0, STT_FUNC },
    { "pool", 0x3000, 0x100, STT_OBJECT },
    { "pool_alias", 0x3000, 0x100, STT_OBJECT, .is_local = true },
    { "_pool_list_start", 0x3000, 0, STT_NOTYPE },
    { "inner", 0x3010, 4, STT_OBJECT },
    { "label", 0x4000, 0, STT_NOTYPE },
    { ".Ltmp", 0x4004, 0, STT_NOTYPE },
    { "CONFIG_SIZE", 0x5000, 0, STT_OBJECT, .is_absolute = true },
    { "bad\xFF", 0x6000, 4, STT_OBJECT },
    { 0 },
};
static const char constants[] = "h\xC3\xA9llo\n\0\x01\x02\0\xFF\0open";
static const TlElfWriter program = { .machine = EM_ARM, symbols, constants, sizeof constants - 1 };

static TlSymbols *open_bytes(const GByteArray *bytes, GError **error)
{
    g_autoptr(TlTemporary) path = tl_temporary_new(bytes);
    TlSymbols *self = tl_symbols_open(path, error);
    if (self == NULL)
        assert_contains((*error)->message, path);
    return self;
}

static TlSymbols *open_program(const TlElfWriter *elf)
{
    g_autoptr(GByteArray) bytes = tl_elf_write(elf);
    g_autoptr(GError) error = NULL;
    TlSymbols *self = open_bytes(bytes, &error);
    assert_non_null(self);
    return self;
}

static void assert_name(TlSymbols *self, uint64_t address, const char *expected)
{
    g_autoptr(GString) name = g_string_new(NULL);
    assert_int_equal(tl_symbols_append_name(self, address, name), expected[0] != '\0');
    assert_string_equal(name->str, expected);
}

static void assert_refused(const GByteArray *bytes, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(open_bytes(bytes, &error));
    assert_contains(error->message, part);
}

TL_TEST(test_names_in_each_class_and_byte_order)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        TlElfWriter elf = program;
        elf.is_64_bit = variant & 1;
        elf.big_endian = variant & 2;
        g_autoptr(TlSymbols) self = open_program(&elf);
        assert_name(self, 0, "");
        assert_name(self, 0x3000, "pool");
        assert_name(self, 0x3012, "inner+0x2");
        assert_name(self, 0x30FF, "pool+0xff");
        assert_name(self, 0x3100, "");
        assert_name(self, 0x4000, "label");
        assert_name(self, 0x4001, "");
        assert_name(self, 0x4004, "");
        assert_name(self, 0x5000, "");
        assert_name(self, 0x6000, "bad\xEF\xBF\xBD");
        assert_name(self, UINT64_MAX, "");
    }
}

TL_TEST(test_the_thumb_bit_is_no_offset)
{
    g_autoptr(TlSymbols) arm = open_program(&program);
    assert_name(arm, 0x2000, "work");
    assert_name(arm, 0x2001, "work");
    assert_name(arm, 0x200F, "work+0xe");
    assert_name(arm, 0x2010, "");
    assert_name(arm, 0x2021, "vector");

    g_autoptr(TlSymbols) x86 = open_program(&(TlElfWriter){ .machine = EM_386, symbols });
    assert_name(x86, 0x2000, "");
    assert_name(x86, 0x2002, "work+0x1");
}

TL_TEST(test_only_text_is_a_string)
{
    g_autoptr(TlSymbols) self = open_program(&program);
    assert_string_equal(tl_symbols_get_string(self, TL_ELF_FLASH), "héllo\n");
    assert_string_equal(tl_symbols_get_string(self, TL_ELF_RAM + 3), "llo\n");
    assert_string_equal(tl_symbols_get_string(self, TL_ELF_FLASH + 7), "");
    assert_null(tl_symbols_get_string(self, TL_ELF_RAM + 7));
    assert_null(tl_symbols_get_string(self, TL_ELF_FLASH + 8));  /* control characters */
    assert_null(tl_symbols_get_string(self, TL_ELF_FLASH + 11)); /* not UTF-8 */
    assert_null(tl_symbols_get_string(self, TL_ELF_FLASH + 13)); /* no end */
    assert_null(tl_symbols_get_string(self, TL_ELF_FLASH + 17));
    assert_null(tl_symbols_get_string(self, TL_ELF_FLASH - 1));
}

TL_TEST(test_no_file_finds_nothing)
{
    assert_name(NULL, 0x3000, "");
    assert_null(tl_symbols_get_string(NULL, TL_ELF_FLASH));
}

TL_TEST(test_unusable_files_are_refused_by_name)
{
    g_autoptr(GByteArray) object = tl_elf_write(&(TlElfWriter){ .type = ET_REL });
    assert_refused(object, "is not linked");
    g_autoptr(GByteArray) bytes = tl_elf_write(&program);
    while (bytes->len > 4)
        assert_refused(g_byte_array_set_size(bytes, bytes->len - 1), "damaged or truncated");
    assert_refused(g_byte_array_set_size(bytes, 3), "is not an ELF program");

    g_autofree char *trace = tl_test_dup_fixture_path("psf/freertos-4.6.6-periodic.psf");
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "elf", "no-such.elf", NULL);
    TlLoad load = { trace, options };
    g_autoptr(GError) error = NULL;
    assert_null(tl_load_run(&load, &error));
    assert_contains(error->message, "“no-such.elf” cannot be opened");
    assert_string_equal(load.needed_option, "elf");
}

TL_TEST(test_a_program_is_not_a_trace)
{
    g_autoptr(TlTemporary) path = tl_elf_write_file(&(TlElfWriter){ .constants = "\0FSP\x0E", 6 });
    g_autoptr(GError) error = NULL;
    assert_null(tl_load_run(&(TlLoad){ path }, &error));
    assert_contains(error->message, "open its trace with --elf FILE");

    g_autoptr(TlTemporary) core = tl_elf_write_file(&(TlElfWriter){ .big_endian = true, ET_CORE });
    assert_false(tl_symbols_is_elf(core));
    assert_false(tl_symbols_is_elf(g_get_tmp_dir()));
}

TL_TEST(test_changed_bytes_give_names_or_a_refusal)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned n_named = 0;
    for (unsigned round = 0; round < 2000; round++) {
        g_autoptr(GByteArray) bytes = tl_elf_write(&program);
        for (unsigned i = 0; i < 4; i++)
            bytes->data[g_rand_int(random) % bytes->len] = g_rand_int(random);
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSymbols) self = open_bytes(bytes, &error);
        g_autoptr(GString) text = g_string_new(tl_symbols_get_string(self, TL_ELF_FLASH + round % 20));
        n_named += tl_symbols_append_name(self, 0x3001, text);
        assert_true(g_utf8_validate(text->str, -1, NULL));
    }
    assert_in_range(n_named, 500, 1999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_in_each_class_and_byte_order),
        cmocka_unit_test(test_the_thumb_bit_is_no_offset),
        cmocka_unit_test(test_only_text_is_a_string),
        cmocka_unit_test(test_no_file_finds_nothing),
        cmocka_unit_test(test_unusable_files_are_refused_by_name),
        cmocka_unit_test(test_a_program_is_not_a_trace),
        cmocka_unit_test(test_changed_bytes_give_names_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
