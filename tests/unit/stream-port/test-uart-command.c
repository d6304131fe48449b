#include "tl-test.h"

#include "../../../data/stream-port/tl-uart-command.h"

static const uint8_t commands[][TL_UART_COMMAND_SIZE] = {
    { 1, 1, 0, 0, 0, 0, 0xFD, 0xFF }, /* start */
    { 1, 0, 0, 0, 0, 0, 0xFE, 0xFF }, /* stop */
};

static void assert_ignored(TlUartCommand *command, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        assert_false(tl_uart_command_feed(command, bytes[i]));
}

static void assert_found(TlUartCommand *command, const uint8_t *bytes)
{
    assert_ignored(command, bytes, TL_UART_COMMAND_SIZE - 1);
    assert_true(tl_uart_command_feed(command, bytes[TL_UART_COMMAND_SIZE - 1]));
    assert_memory_equal(command->bytes, bytes, TL_UART_COMMAND_SIZE);
}

TL_TEST(test_a_command_is_found_after_any_part_of_another)
{
    for (size_t first = 0; first < G_N_ELEMENTS(commands); first++) {
        for (size_t second = 0; second < G_N_ELEMENTS(commands); second++) {
            for (size_t size = 0; size < TL_UART_COMMAND_SIZE; size++) {
                TlUartCommand without_end = { 0 }, without_start = { 0 };
                assert_ignored(&without_end, commands[first], size);
                assert_found(&without_end, commands[second]);
                assert_ignored(&without_start, commands[first] + TL_UART_COMMAND_SIZE - size, size);
                assert_found(&without_start, commands[second]);
            }
        }
    }
}

TL_TEST(test_a_command_with_any_wrong_byte_is_ignored_and_the_next_is_found)
{
    TlUartCommand command = { 0 };
    for (size_t which = 0; which < G_N_ELEMENTS(commands); which++) {
        for (size_t place = 0; place < TL_UART_COMMAND_SIZE; place++) {
            for (unsigned flipped_bits = 1; flipped_bits < 256; flipped_bits++) {
                uint8_t garbled[TL_UART_COMMAND_SIZE];
                memcpy(garbled, commands[which], sizeof garbled);
                garbled[place] ^= flipped_bits;
                assert_ignored(&command, garbled, sizeof garbled);
                assert_found(&command, commands[which]);
            }
        }
    }
}

TL_TEST(test_the_checksum_is_the_one_that_the_recorder_accepts)
{
    TlUartCommand command = { 0 };
    assert_ignored(&command, (const uint8_t[]){ 0xFF, 0xFF }, 2); /* right for six zeroes */
    assert_ignored(&command, (const uint8_t[]){ 1, 1, 0x80, 0x80, 0, 0, 0xFD, 0xFE }, TL_UART_COMMAND_SIZE);
    assert_found(&command, (const uint8_t[]){ 1, 1, 0x80, 0x80, 0, 0, 0xFD, 0xFF });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_command_is_found_after_any_part_of_another),
        cmocka_unit_test(test_a_command_with_any_wrong_byte_is_ignored_and_the_next_is_found),
        cmocka_unit_test(test_the_checksum_is_the_one_that_the_recorder_accepts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
