/* What an ELF file adds to a VADS log. */
#include "tl-elf-writer.h"
#include "tl-vads-writer.h"

static const TlElfWriterSymbol symbols[] = {
    { "server_body", 0x4000, 0x100, STT_FUNC },
    { "filter", 0x4100, 0x100, STT_FUNC },
    { "lock", 0x5000, 8, STT_OBJECT },
    { 0 },
};

TL_TEST(test_symbols_name_tasks_regions_and_addresses)
{
    g_auto(TlVadsWriter) log = tl_vads_writer_new("be32");
    tl_vads_write(&log, 0, 1, VADS_HEADER, TL_ELF_FLASH);
    tl_vads_write(&log, 0, 1, VADS_CREATION_END, 2, 0x4108, 0x4000);
    tl_vads_write(&log, 0, 1, VADS_DELAY_END, 0x4100);
    tl_vads_write(&log, 0, 1, VADS_CALL_END, 3, 0x4100);
    tl_vads_write(&log, 0, 1, VADS_FUNCTION, 0x4104);
    tl_vads_write(&log, 1, 1, VADS_SEMAPHORE_SIGNAL, 0x5000);
    tl_vads_write(&log, 1, 1, VADS_RAISE, 1, 0x9000);
    g_autoptr(TlSnapshot) trace = tl_elf_load_with(&(TlElfWriter){ .symbols = symbols, "Main", 5 }, log.bytes);
    tl_test_assert_events(trace,
                          "0 header name_address=0x1000, phase=0, period=0, execution_time=0, priority=0 | other\n"
                          "0 task_creation_end task=server_body, return_address=filter+0x8, start_address=server_body "
                          "| task-create server_body\n"
                          "0 continue_from_delay start_address=filter | region-leave\n"
                          "0 simple_entry_call_end called=task 3, start_address=filter | region-leave\n"
                          "0 calls location=filter+0x4 | region-enter filter\n"
                          "1000 task_semaphore_signal semaphore=lock | give lock -1 0\n"
                          "1000 raise_req exception=0x1, return_address=0x9000 | other\n");
    assert_task(trace, "Main", "0 running");
    assert_int_equal(trace->n_offers, 1);

    g_autoptr(TlSnapshot) bare = tl_vads_writer_decode(&log);
    assert_int_equal(bare->n_offers, 2);
    assert_string_equal(bare->offers[1].option, "elf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_symbols_name_tasks_regions_and_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
