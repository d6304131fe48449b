/* Plays both of the port's neighbours: the recorder above it, and the firmware's UART below. */
#include "tl-mock-recorder.h"
#include "tl-test.h"

#include "../../../data/stream-port/trcStreamPort.h"

#define QUEUE_SIZE 500 /* by the mock's settings */

static const uint8_t start_command[] = { 1, 1, 0, 0, 0, 0, 0xFD, 0xFF };

int tl_mock_critical_depth;
static TraceStreamPortBuffer_t port;
static GByteArray *taken; /* what the port said that it took from the recorder */
static GByteArray *sent, *incoming;
static size_t max_write_size;
static bool write_fails;
static void (*during_write)(void); /* an interrupt or a more urgent task, once */

size_t tl_uart_write(const uint8_t *bytes, size_t size)
{
    assert_int_equal(tl_mock_critical_depth, 0);
    assert_true(size > 0);
    if (write_fails)
        return (size_t)-1;
    void (*interruption)(void) = during_write;
    during_write = NULL;
    if (interruption != NULL)
        interruption();
    size = MIN(size, max_write_size);
    g_byte_array_append(sent, bytes, size);
    return size;
}

int tl_uart_read(void)
{
    if (incoming->len == 0)
        return -1;
    int byte = incoming->data[0];
    g_byte_array_remove_index(incoming, 0);
    return byte;
}

static int set_up(void **state G_GNUC_UNUSED)
{
    taken = g_byte_array_new();
    sent = g_byte_array_new();
    incoming = g_byte_array_new();
    max_write_size = SIZE_MAX;
    memset(&port, 0xA5, sizeof port); /* the recorder may take it from the heap */
    return xTraceStreamPortInitialize(&port);
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    g_byte_array_unref(taken);
    g_byte_array_unref(sent);
    g_byte_array_unref(incoming);
    return tl_mock_critical_depth;
}

/* Returns whether the port took the event. */
static bool record(uint32_t size)
{
    uint8_t event[QUEUE_SIZE];
    for (uint32_t i = 0; i < size; i++)
        event[i] = (taken->len + i) % 257;
    int32_t n_taken = -1;
    assert_int_equal(xTraceStreamPortWriteData(event, size, 0, &n_taken), TRC_SUCCESS);
    assert_true(n_taken == 0 || n_taken == (int32_t)size);
    g_byte_array_append(taken, event, n_taken);
    return n_taken > 0;
}

/* One turn of TzCtrl. Returns whether it was given the start command. */
static bool poll_port(void)
{
    uint8_t command[TL_UART_COMMAND_SIZE];
    int32_t n_read = -1;
    assert_int_equal(xTraceStreamPortReadData(command, sizeof command, &n_read), TRC_SUCCESS);
    if (n_read == 0)
        return false;
    assert_int_equal(n_read, sizeof command);
    assert_memory_equal(command, start_command, sizeof command);
    return true;
}

static void assert_one_poll_sends_the_rest(void)
{
    max_write_size = SIZE_MAX;
    poll_port();
    assert_int_equal(sent->len, taken->len);
    assert_memory_equal(sent->data, taken->data, taken->len);
}

TL_TEST(test_a_command_is_handed_over_whole_and_once)
{
    for (size_t i = 0; i < sizeof start_command; i++) {
        g_byte_array_append(incoming, &start_command[i], 1);
        assert_int_equal(poll_port(), i == sizeof start_command - 1);
    }
    assert_false(poll_port());

    for (int i = 0; i < 2; i++)
        g_byte_array_append(incoming, start_command, sizeof start_command);
    assert_true(poll_port());
    assert_true(poll_port());
    assert_false(poll_port());
}

TL_TEST(test_noise_does_not_hold_up_sending)
{
    const uint8_t noise[300] = { 0 };
    g_byte_array_append(incoming, noise, sizeof noise);
    g_byte_array_append(incoming, start_command, sizeof start_command);
    assert_true(record(16));
    assert_one_poll_sends_the_rest();
    assert_true(poll_port());
}

static void record_one_event(void)
{
    record(12);
}

TL_TEST(test_what_was_taken_is_sent_in_order_however_the_line_takes_it)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    unsigned n_dropped = 0;
    for (int i = 0; i < 20000; i++) {
        n_dropped += !record(g_rand_int_range(rand, 2, 17) * 4);
        max_write_size = g_rand_int_range(rand, 0, 90);
        during_write = g_rand_boolean(rand) ? record_one_event : NULL;
        poll_port();
    }
    during_write = NULL;
    assert_in_range(n_dropped, 1, 5000);
    assert_one_poll_sends_the_rest();
}

TL_TEST(test_a_failed_write_loses_nothing)
{
    assert_true(record(16));
    write_fails = true;
    poll_port();
    write_fails = false;
    assert_one_poll_sends_the_rest();
}

TL_TEST(test_after_an_overflow_events_are_dropped_until_half_is_free)
{
    assert_true(record(QUEUE_SIZE));
    assert_false(record(8));
    max_write_size = QUEUE_SIZE / 2 - 1;
    poll_port();
    assert_false(record(8));
    max_write_size = 1;
    poll_port();
    assert_true(record(8));
    assert_true(record(8));
    assert_one_poll_sends_the_rest();
}

static void start_recording(void)
{
    assert_int_equal(xTraceStreamPortOnTraceBegin(), TRC_SUCCESS);
    assert_true(record(TL_UART_START_SIZE));
}

TL_TEST(test_a_start_keeps_old_events_if_the_names_fit_behind_them)
{
    assert_true(record(TL_UART_BUFFER_SIZE));
    start_recording();
    assert_one_poll_sends_the_rest();
}

TL_TEST(test_a_start_discards_old_events_that_are_in_the_way)
{
    assert_true(record(TL_UART_BUFFER_SIZE + 1));
    assert_false(record(QUEUE_SIZE));
    g_byte_array_set_size(taken, 0);
    start_recording();
    assert_one_poll_sends_the_rest();
}

TL_TEST(test_a_start_during_a_write_is_sent_whole_after_it)
{
    assert_true(record(QUEUE_SIZE));
    g_byte_array_set_size(taken, 0);
    during_write = start_recording;
    max_write_size = 40;
    poll_port();
    g_byte_array_set_size(sent, 0);
    assert_one_poll_sends_the_rest();
}

static void send_byte(uint8_t byte)
{
    assert_int_equal(tl_mock_critical_depth, 0);
    g_byte_array_append(sent, &byte, 1);
}

static void fail_an_assertion(void)
{
    tl_uart_flush(send_byte);
    assert_true(record(40));
    tl_uart_flush(send_byte);
    assert_int_equal(sent->len, taken->len);
    assert_memory_equal(sent->data, taken->data, taken->len);
}

TL_TEST(test_a_flush_gets_the_last_message_out_of_a_full_queue_that_wraps)
{
    assert_true(record(300));
    poll_port();
    assert_true(record(QUEUE_SIZE));
    assert_false(record(8));
    fail_an_assertion();
    assert_one_poll_sends_the_rest();
}

static void fail_after_seven_bytes(void)
{
    g_byte_array_append(sent, taken->data, 7);
    tl_uart_report_progress(7);
    fail_an_assertion();
}

static void fail_during_a_transfer(void)
{
    g_byte_array_append(sent, taken->data, taken->len);
    assert_true(record(12));
    fail_an_assertion();
}

TL_TEST(test_a_flush_goes_on_where_an_interrupted_write_stopped)
{
    void (*const faults[])(void) = { fail_after_seven_bytes, fail_during_a_transfer };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_byte_array_set_size(taken, 0);
        g_byte_array_set_size(sent, 0);
        assert_true(record(100));
        during_write = faults[i];
        max_write_size = 0;
        poll_port();
        assert_one_poll_sends_the_rest();
    }
}

TL_TEST(test_a_flush_sends_nothing_from_an_overwritten_queue)
{
    memset(&port, 0x7F, sizeof port);
    tl_uart_flush(send_byte);
    assert_int_equal(sent->len, 0);
}

#define PORT_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PORT_TEST(test_a_command_is_handed_over_whole_and_once),
        PORT_TEST(test_noise_does_not_hold_up_sending),
        PORT_TEST(test_what_was_taken_is_sent_in_order_however_the_line_takes_it),
        PORT_TEST(test_a_failed_write_loses_nothing),
        PORT_TEST(test_after_an_overflow_events_are_dropped_until_half_is_free),
        PORT_TEST(test_a_start_keeps_old_events_if_the_names_fit_behind_them),
        PORT_TEST(test_a_start_discards_old_events_that_are_in_the_way),
        PORT_TEST(test_a_start_during_a_write_is_sent_whole_after_it),
        PORT_TEST(test_a_flush_gets_the_last_message_out_of_a_full_queue_that_wraps),
        PORT_TEST(test_a_flush_goes_on_where_an_interrupted_write_stopped),
        PORT_TEST(test_a_flush_sends_nothing_from_an_overwritten_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
