/* What an ELF file adds to a PSF trace. */
#include "tl-elf-writer.h"
#include "tl-psf-writer.h"

enum {
    FIXED_MESSAGE = PSF_MESSAGE + 8,
    ZEPHYR_TIMER_INIT = 0xA0,
    CHANNEL = TL_ELF_FLASH,
    FORMAT = TL_ELF_FLASH + 4,
    WORD = TL_ELF_FLASH + 16,
};

static const TlElfWriterSymbol symbols[] = {
    { "_k_thread_obj_sensor", 0x100, 0x80, STT_OBJECT },
    { "z_idle_threads", 0x200, 0x100, STT_OBJECT },
    { "named_already", 0x300, 0x80, STT_OBJECT },
    { "timers", 0x400, 0x80, STT_OBJECT },
    { "on_tick", 0x501, 8, STT_FUNC },
    { 0 },
};
static const char constants[] = "Log\0%s %s %s %d\0flash";
static const TlElfWriter firmware = { .machine = EM_ARM, symbols, constants, sizeof constants };

static TlPsfWriter begin(uint64_t task)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.kernel = TL_PSF_WRITER_ZEPHYR;
    tl_psf_write_header(&psf, (TlPsfWriterEntry[]){ { 0x300, "Own" }, { 0 } });
    tl_psf_write(&psf, 0, PSF_SWITCH, task);
    return psf;
}

TL_TEST(test_symbols_name_what_the_trace_does_not)
{
    g_auto(TlPsfWriter) psf = begin(0x100);
    tl_psf_write(&psf, 10, PSF_SWITCH, 0x280);
    tl_psf_write(&psf, 20, PSF_SWITCH, 0x300);
    tl_psf_write(&psf, 30, PSF_SWITCH, 0x900);
    tl_psf_write(&psf, 40, ZEPHYR_TIMER_INIT, 0x410, 0x501, 0);
    g_autoptr(TlSnapshot) trace = tl_elf_load_with(&firmware, psf.bytes);
    assert_cpu(trace, "CPU 0", "0 running sensor, 10 idle z_idle_threads+0x80, 20 running Own, 30 running 0x00000900");
    g_autofree char *dump = tl_test_dump(trace);
    assert_contains(dump, "TIMER_INIT timer=timers+0x10, on_expiry=on_tick, on_stop=none\n");
    assert_int_equal(trace->n_warnings + trace->n_offers, 0);
}

TL_TEST(test_strings_that_stayed_in_flash)
{
    g_auto(TlPsfWriter) psf = begin(0x300);
    tl_psf_write(&psf, 10, FIXED_MESSAGE + 4, CHANNEL, FORMAT, WORD, 0x300, 0x400, 7);
    g_autoptr(TlSnapshot) trace = tl_elf_load_with(&firmware, psf.bytes);
    g_autofree char *dump = tl_test_dump(trace);
    assert_contains(dump, "USER_EVENT_FIXED flash Own timers 7\n");
    tl_test_find(trace, TL_ENTITY_OBJECT, "Log");

    g_autoptr(TlSnapshot) bare = tl_psf_writer_decode(&psf);
    assert_int_equal(bare->n_offers, 1);
    assert_contains(bare->offers[0].message, "text of some messages");
}

TL_TEST(test_nameless_tasks_bring_an_offer_but_objects_do_not)
{
    g_auto(TlPsfWriter) psf = begin(0x300);
    tl_psf_write(&psf, 10, ZEPHYR_TIMER_INIT, 0x410, 0x501, 0);
    g_autoptr(TlSnapshot) named = tl_psf_writer_decode(&psf);
    assert_int_equal(named->n_offers, 0);

    tl_psf_write(&psf, 20, PSF_SWITCH, 0x100);
    g_autoptr(TlSnapshot) nameless = tl_psf_writer_decode(&psf);
    assert_int_equal(nameless->n_offers, 1);
    assert_string_equal(nameless->offers[0].option, "elf");
}

TL_TEST(test_a_useless_file_gets_a_warning)
{
    g_auto(TlPsfWriter) psf = begin(0x300);
    g_autoptr(TlSnapshot) needless = tl_elf_load_with(&firmware, psf.bytes);
    assert_int_equal(needless->n_warnings, 0);

    tl_psf_write(&psf, 10, PSF_SWITCH, 0x900);
    g_autoptr(TlSnapshot) other = tl_elf_load_with(&firmware, psf.bytes);
    assert_non_null(tl_test_find_warning(other, "probably from another build"));
    g_autoptr(TlSnapshot) stripped = tl_elf_load_with(&(TlElfWriter){ 0 }, psf.bytes);
    assert_non_null(tl_test_find_warning(stripped, "is stripped"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_symbols_name_what_the_trace_does_not),
        cmocka_unit_test(test_strings_that_stayed_in_flash),
        cmocka_unit_test(test_nameless_tasks_bring_an_offer_but_objects_do_not),
        cmocka_unit_test(test_a_useless_file_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
