/* Recorder snapshots: their structure, times, names, events and messages, and what is refused. */
#include "tl-classic-writer.h"

#include "tl-test-events.h"

enum {
    HIGH_VALUE = 0x01,
    READY = 0x02,
    ISR_BEGIN = 0x04,
    ISR_RESUME = 0x05,
    SWITCH = 0x06,
    TASK_NAME = 0x0B,
    TASK_PRIORITY = 0x13,
    CREATE = 0x1B,
    DELETE = 0x83,
    DELAY = 0x89,
    SUSPEND = 0x8A,
    INHERIT = 0x8E,
    DISINHERIT = 0x8F,
    MESSAGE = 0x98,
    HIGH_DELTA_8 = 0xA8,
    HIGH_DELTA_16 = 0xA9,
    WIDE_HANDLE = 0xAE,
};

static void assert_lane(const TlSnapshot *trace, TlEntityKind kind, const char *name, const char *expected)
{
    assert_steps(trace, tl_test_find(trace, kind, name), expected);
}

static void assert_refused(const GByteArray *bytes, TlDecodeError code, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(tl_test_decode(bytes->data, bytes->len, 100, NULL, &error));
    assert_contains(error->message, part);
    assert_int_equal(error->code, code);
}

TL_TEST(test_states_in_every_shape_of_header)
{
    for (unsigned variant = 0; variant < 8; variant++) {
        g_auto(TlClassicWriter) out = tl_classic_writer_new();
        out.big_endian = variant & 1;
        out.has_wide_handles = variant & 2;
        out.has_old_header = variant & 4;
        tl_classic_write_slot(&out, SWITCH, 1, 0);
        tl_classic_write_slot(&out, CREATE, 2, 10);
        tl_classic_write_slot(&out, READY, 2, 10);
        tl_classic_write_slot(&out, SWITCH, 2, 10);
        tl_classic_write_slot(&out, DELAY, 10, 5);
        tl_classic_write_slot(&out, ISR_BEGIN, 1, 10);
        tl_classic_write_slot(&out, ISR_BEGIN, 2, 10);
        tl_classic_write_slot(&out, ISR_RESUME, 1, 10);
        tl_classic_write_slot(&out, SWITCH, 3, 10);
        tl_classic_write_slot(&out, SUSPEND, 1, 10);
        g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
        assert_string_equal(trace->format, "psf-snapshot");
        assert_int_equal(trace->n_warnings, 0);
        assert_lane(trace, TL_ENTITY_TASK, "A", "0 running, 30 ready, 90 suspended");
        assert_lane(trace, TL_ENTITY_TASK, "B", "10 suspended, 20 ready, 30 running, 50 interrupted, 80 blocked");
        assert_lane(trace, TL_ENTITY_CPU, "CPU 0",
                    "0 running A, 30 running B, 50 irq Timer, 60 irq Uart, 70 irq Timer, 80 idle IDLE");
    }
}

TL_TEST(test_prefixes_widen_the_next_event)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    tl_classic_write_slot(&out, HIGH_DELTA_16, 0, 1);
    tl_classic_write_slot(&out, WIDE_HANDLE, 0, 300);
    tl_classic_write_slot(&out, SWITCH, 255, 4);
    tl_classic_write_slot(&out, HIGH_DELTA_8, 1, 2);
    tl_classic_write_slot(&out, HIGH_VALUE, 0xFF, 0xFFFF);
    tl_classic_write_bytes(&out, 0xD4, 1, 0xFF, 3);
    tl_classic_write_slot(&out, DELAY, 1, 7);
    g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
    tl_test_assert_events(trace, "65540 TASK_SWITCH_BEGIN task=0x0000012c | switch 0x0000012c\n"
                                 "16843271 TASK_NOTIFY_TAKE_BLOCK task=A, timeout=-1 | wait A\n"
                                 "16843272 TASK_DELAY ticks=7 | wait\n");
    g_autoptr(GArray) tasks = tl_snapshot_list(trace, TL_ENTITY_TASK);
    assert_int_equal(tasks->len, 1);
}

TL_TEST(test_a_wrapped_buffer_ends_at_the_time_in_the_header)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    for (unsigned task = 1; task <= 3; task++)
        tl_classic_write_slot(&out, SWITCH, task, 10);
    out.has_wrapped = true;
    out.oldest_place = 2;
    out.frequency_hz = 1000;
    out.last_ticks = 5; /* earlier than the deltas say, which moves nothing */
    g_autoptr(TlSnapshot) unmoved = tl_classic_writer_decode(&out);
    assert_lane(unmoved, TL_ENTITY_CPU, "CPU 0", "10000000 running A, 20000000 running B, 30000000 idle IDLE");
    out.last_seconds = 2;
    g_autoptr(TlSnapshot) moved = tl_classic_writer_decode(&out);
    assert_int_equal(moved->range.start_ns, 1985000000);
    assert_int_equal(moved->range.end_ns, 2005000000);
}

TL_TEST(test_names_and_priorities_are_those_of_the_time)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    tl_classic_write_slot(&out, SWITCH, 1, 0);
    tl_classic_write_bytes(&out, INHERIT, 1, 1, 10);
    tl_classic_write_bytes(&out, DISINHERIT, 1, 5, 10);
    tl_classic_write_slot(&out, DELETE, 1, 10);
    tl_classic_write_slot(&out, TASK_NAME, 1, tl_classic_write_symbol(&out, "Old", 0));
    tl_classic_write_slot(&out, TASK_PRIORITY, 1, 0);
    tl_classic_write_slot(&out, SWITCH, 2, 10);
    tl_classic_write_slot(&out, CREATE, 1, 10);
    g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
    assert_lane(trace, TL_ENTITY_TASK, "Old", "0 running, 40 none");
    assert_lane(trace, TL_ENTITY_TASK, "A", "50 suspended");
    TlEntityId old = tl_test_find(trace, TL_ENTITY_TASK, "Old");
    assert_int_equal(trace->entities[old].priority, 1);
    assert_steps(trace, tl_snapshot_next_lane(trace, old, TL_ENTITY_PRIORITY_LANE, TL_NO_ENTITY), "0 1, 10 5, 20 1");
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "A")].priority, 3);
}

TL_TEST(test_calls_have_names_kinds_and_objects)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    static const uint8_t codes[] = { 0x18, 0x20, 0x2A, 0x22, 0x6A, 0x52, 0x80, 0xFE };
    for (size_t i = 0; i < sizeof codes; i++)
        tl_classic_write_slot(&out, codes[i], 1, 0);
    tl_classic_write_bytes(&out, 0xCA, 2, 0x11, 0);
    tl_classic_write_slot(&out, 0x94, 0, 24);
    tl_classic_write_slot(&out, HIGH_VALUE, 0, 0x2000);
    tl_classic_write_slot(&out, 0x95, 0, 0x10);
    tl_classic_write_slot(&out, 0x94, 0, 99);
    tl_classic_write_slot(&out, 0x95, 0, 0);
    tl_classic_write_slot(&out, 0x96, 0, 24);
    g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
    tl_test_assert_events(trace, "0 QUEUE_CREATE queue=Queue 1 | object-create Queue 1\n"
                                 "0 QUEUE_SEND queue=Queue 1 | give Queue 1 -1 0\n"
                                 "0 MUTEX_TAKE mutex=Lock | take Lock -1 0\n"
                                 "0 MUTEX_GIVE mutex=Lock | give Lock -1 0\n"
                                 "0 MUTEX_TAKE_BLOCK mutex=Lock | wait Lock\n"
                                 "0 MUTEX_TAKE_FAILED mutex=Lock | wait-failed Lock\n"
                                 "0 QUEUE_DELETE queue=Queue 1 | object-delete Queue 1\n"
                                 "0 EVENT_0xFE  | other\n"
                                 "0 EVENTGROUP_SETBITS group=Event group 2, bits=0x11 | other Event group 2\n"
                                 "0 MALLOC bytes=24, address=0x20000010 | allocate Heap 24 536870928\n"
                                 "0 MALLOC bytes=99, address=0x0 | allocation-failed Heap 99 0\n"
                                 "0 FREE bytes=24 | free Heap 24 0\n");
}

TL_TEST(test_message_arguments_are_packed)
{
    for (unsigned variant = 0; variant < 2; variant++) {
        g_auto(TlClassicWriter) out = tl_classic_writer_new();
        out.big_endian = out.has_floats = variant;
        unsigned channel = tl_classic_write_symbol(&out, "Log", 0);
        tl_classic_write_slot(&out, MESSAGE + 4, 0,
                              tl_classic_write_symbol(&out, "%bd %hd %bu %s %04d %.2f %d", channel));
        tl_classic_write_bytes(&out, 0xFE, 0, 0xFF, 0xFF);
        tl_classic_write_uint(&out, 0xC8C8, 2);
        tl_classic_write_uint(&out, channel, 2);
        tl_classic_write_uint(&out, -7, 4);
        tl_classic_write_uint(&out, 0x3FC00000, 4);
        tl_classic_write_slot(&out, MESSAGE + 3, 0, tl_classic_write_symbol(&out, "%u %lf", 0));
        tl_classic_write_uint(&out, 1, 4);
        tl_classic_write_uint(&out, 0xC002000000000000, 8);
        g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
        tl_test_assert_events(trace, out.has_floats ? "0 USER_EVENT -2 -1 200 Log -007 1.50 %d | message Log\n"
                                                      "0 USER_EVENT 1 -2.250000 | message\n"
                                                    : "0 USER_EVENT -2 -1 200 Log -007 0x3fc00000 %d | message Log\n"
                                                      "0 USER_EVENT 1 0xc002000000000000 | message\n");
    }
}

TL_TEST(test_what_is_missing_is_a_warning)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    out.error = "Not enough TASK handles";
    tl_classic_write_slot(&out, MESSAGE + 1, 0, 0);
    g_autoptr(TlSnapshot) trace = tl_classic_writer_decode(&out);
    assert_contains(trace->doubts[TL_DOUBT_OMISSION], "error: “Not enough TASK handles”");
    assert_non_null(tl_test_find_warning(trace, "ends inside the arguments"));
    assert_non_null(tl_test_find_warning(trace, "raise TRC_CFG_SYMBOL_TABLE_SIZE"));
}

TL_TEST(test_the_frequency_option_supplies_the_clock)
{
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    out.frequency_hz = 0;
    out.last_ticks = 30;
    tl_classic_write_slot(&out, SWITCH, 1, 10);
    g_autoptr(GByteArray) image = tl_classic_writer_dup_image(&out);
    assert_refused(image, TL_DECODE_ERROR_NEEDS_OPTION, "--frequency HZ");
    g_autoptr(TlOptions) options = tl_options_new();
    tl_options_set(options, "frequency", "1000000", NULL);
    g_autoptr(TlSnapshot) trace = tl_test_decode(image->data, image->len, image->len, options, NULL);
    assert_int_equal(trace->range.end_ns, 30000);
}

TL_TEST(test_refusals)
{
    enum {
        KERNEL = 12,
        CAPACITY = 24,
        NEXT_SLOT = 28,
        OBJECT_BYTES = 76
    };
    g_auto(TlClassicWriter) out = tl_classic_writer_new();
    tl_classic_write_slot(&out, 0, 0, 0);
    g_autoptr(GByteArray) image = tl_classic_writer_dup_image(&out);
    assert_refused(image, TL_DECODE_ERROR_DAMAGED, "no events");
    for (guint size = 12; size < image->len; size++)
        assert_refused(&(GByteArray){ image->data, size }, TL_DECODE_ERROR_DAMAGED, "is truncated");
    image->data[CAPACITY + 3] = 1;
    assert_refused(image, TL_DECODE_ERROR_LIMIT, "more than 64 MiB");
    image->data[NEXT_SLOT + 3] = 2;
    assert_refused(image, TL_DECODE_ERROR_DAMAGED, "header of the snapshot at byte 0 is damaged");
    image->data[NEXT_SLOT + 3] = 0;
    image->data[image->len - 5] = 0; /* in the last mark */
    assert_refused(image, TL_DECODE_ERROR_DAMAGED, "its sizes do not fit");
    image->data[KERNEL] = 0xA2;
    assert_refused(image, TL_DECODE_ERROR_UNSUPPORTED, "kernel with the id 0x1AA2");
}

static char *dup_dump(const void *data, size_t size)
{
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(data, size);
    return tl_test_dump(trace);
}

TL_TEST(test_a_recording_among_other_memory_and_in_intel_hex)
{
    g_autoptr(GBytes) file = tl_test_read_fixture("snapshot/snapshot-4.6.6-messages.bin");
    g_autofree char *plain = dup_dump(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    assert_contains(plain, "USER_EVENT delta -42, raw 4000000000\n");

    g_autoptr(GString) memory = g_string_new("\x01\x02\x03\x04 other memory");
    g_string_append_len(memory, g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));
    g_string_append_len(memory, "\0FSP\x0E\0 and more", 15);
    tl_test_assert_pieces_agree(memory->str, memory->len, NULL);
    g_autofree char *among = dup_dump(memory->str, memory->len);
    assert_string_equal(among, plain);

    g_autoptr(GString) hex = g_string_new(NULL);
    for (unsigned i = 0; i < memory->len; i++) {
        uint8_t byte = memory->str[i];
        g_string_append_printf(hex, ":01%04X00%02X%02X\n", i, byte, -(1 + (i >> 8) + i + byte) & 0xFF);
    }
    g_string_append(hex, ":00000001FF\n");
    g_autofree char *unpacked = dup_dump(hex->str, hex->len);
    assert_string_equal(unpacked, plain);
}

TL_TEST(test_real_recordings)
{
    g_autoptr(GBytes) wrapped = tl_test_read_fixture("snapshot/snapshot-4.4.0-wrapped.bin");
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(g_bytes_get_data(wrapped, NULL), g_bytes_get_size(wrapped));
    assert_int_equal(trace->events.length, 920);
    assert_int_equal(trace->range.start_ns, 104292320);
    assert_int_equal(trace->entities[tl_test_find(trace, TL_ENTITY_INTERRUPT, "Adc")].entries.length, 52);

    g_autoptr(GBytes) lifecycle = tl_test_read_fixture("snapshot/snapshot-4.6.6-lifecycle.bin");
    g_autofree char *dump = dup_dump(g_bytes_get_data(lifecycle, NULL), g_bytes_get_size(lifecycle));
    assert_contains(dump, "TASK_CREATE task=OneShot\n");
    assert_contains(dump, "TASK_CREATE task=Second\n");
    assert_contains(dump, "TASK_PRIORITY task=Victim, priority=4\n");
}

TL_TEST(test_changed_bytes_give_a_trace_or_a_refusal)
{
    assert_in_range(tl_test_count_mutants_read("snapshot/snapshot-4.6.6-messages.bin"), 200, 299);
    assert_in_range(tl_test_count_mutants_read("snapshot/snapshot-4.4.0-wrapped.bin"), 200, 299);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_states_in_every_shape_of_header),
        cmocka_unit_test(test_prefixes_widen_the_next_event),
        cmocka_unit_test(test_a_wrapped_buffer_ends_at_the_time_in_the_header),
        cmocka_unit_test(test_names_and_priorities_are_those_of_the_time),
        cmocka_unit_test(test_calls_have_names_kinds_and_objects),
        cmocka_unit_test(test_message_arguments_are_packed),
        cmocka_unit_test(test_what_is_missing_is_a_warning),
        cmocka_unit_test(test_the_frequency_option_supplies_the_clock),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_a_recording_among_other_memory_and_in_intel_hex),
        cmocka_unit_test(test_real_recordings),
        cmocka_unit_test(test_changed_bytes_give_a_trace_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
