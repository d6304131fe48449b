/* What the event log says: names, arguments, neutral kinds, messages; and the lanes that come from them. */
#include "tl-psf-writer.h"

#include "tl-psf-codes.h"

#include <inttypes.h>

static const TlPsfWriterEntry entries[] = {
    { 0x100, "A" }, { 0x200, "Thing" }, { 0x300, "Other" }, { 0x400, "n=%d %s" }, { 0x500, "Heap", .flags = 1U << 31 },
    { 0 },
};

static TlPsfWriter begin(unsigned kernel, unsigned version, uint32_t platform_version)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.kernel = kernel;
    psf.version = version;
    psf.platform_version = platform_version;
    tl_psf_write_header(&psf, entries);
    tl_psf_write(&psf, 0, PSF_SWITCH, 0x100);
    tl_psf_write_clock(&psf, 0);
    return psf;
}

/* The last event as "NAME arguments | kind object value detail". */
static void assert_last(const TlPsfWriter *psf, const char *expected)
{
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(psf->bytes->data, psf->bytes->len);
    TlEventReader reader;
    tl_event_reader_init(&reader, &trace->events, trace->events.length - 1);
    const TlEvent *event = tl_event_reader_next(&reader);
    g_autoptr(GString) text = g_string_new(tl_snapshot_get_event_type(trace, event)->name);
    tl_snapshot_describe_event(trace, event, g_string_append_c(text, ' '));
    g_string_append_printf(text, " | %s %s %" PRId64 " %" PRId64, tl_event_kind_get_key(event->kind),
                           event->object != TL_NO_ENTITY ? trace->entities[event->object].name : "-", event->value,
                           event->detail);
    assert_string_equal(text->str, expected);
}

#define assert_event(psf, expected, ...)                                                                               \
    do {                                                                                                               \
        tl_psf_write(psf, 10, __VA_ARGS__);                                                                            \
        assert_last(psf, expected);                                                                                    \
    } while (0)

#define assert_message(psf, expected, format, ...)                                                                     \
    do {                                                                                                               \
        tl_psf_write_text(psf, 10, format, __VA_ARGS__);                                                               \
        assert_last(psf, "USER_EVENT " expected " 0 0");                                                               \
    } while (0)

TL_TEST(test_freertos_calls)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    assert_event(&psf, "QUEUE_CREATE queue=Thing, length=3 | object-create Thing 3 0", 0x11, 0x200, 3);
    assert_event(&psf, "QUEUE_SEND queue=Thing, level=2 | give Thing 2 0", 0x50, 0x200, 2);
    assert_event(&psf, "QUEUE_RECEIVE queue=Thing, timeout=-1, level=1 | take Thing 1 0", 0x60, 0x200, UINT32_MAX, 1);
    assert_event(&psf, "MUTEX_CREATE mutex=Other | object-create Other 0 0", 0x13, 0x300, 0);
    assert_event(&psf, "MUTEX_TAKE mutex=Other, timeout=5 | take Other -1 0", 0x62, 0x300, 5);
    assert_event(&psf, "MUTEX_TAKE_BLOCK mutex=Other, timeout=5 | wait Other 0 0", 0x68, 0x300, 5);
    assert_event(&psf, "MUTEX_TAKE_FAILED mutex=Other, timeout=5 | wait-failed Other 0 0", 0x65, 0x300, 5);
    assert_event(&psf, "MUTEX_GIVE_FAILED mutex=Other | other Other 0 0", 0x55, 0x300);
    assert_event(&psf, "TASK_DELAY ticks=7 | wait - 0 0", 0x7A, 7);
    assert_event(&psf, "UNUSED_STACK task=A, unused=40 | stack-left A 40 0", 0xEB, 0x100, 40);
    assert_event(&psf, "MALLOC address=0x10, bytes=24 | allocate Heap 24 16", 0x38, 0x10, 24);
    assert_event(&psf, "FREE address=0x10, bytes=24 | free Heap 24 16", 0x39, 0x10, 24);
    assert_event(&psf, "MALLOC_FAILED address=0x0, bytes=99 | allocation-failed Heap 99 0", 0xE9, 0, 99);
    assert_event(&psf, "ISR_BEGIN interrupt=0x00000900 | interrupt-enter 0x00000900 0 0", PSF_ISR_BEGIN, 0x900);
    assert_event(&psf, "TASK_ACTIVATE task=A | interrupt-leave 0x00000900 0 0", PSF_SWITCH, 0x100);
    assert_event(&psf, "EVENT_0xFA0 0x1, 0xff | other - 0 0", 0xFA0, 1, 255);
}

TL_TEST(test_freertos_codes_before_format_10)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 6, 0);
    assert_event(&psf, "UNUSED_STACK task=A, unused=40 | stack-left A 40 0", 0xEA, 0x100, 40);
    assert_event(&psf, "TASK_NOTIFY_TAKE_BLOCK task=A, timeout=1 | wait A 0 0", 0xCB, 0x100, 1);
    assert_event(&psf, "FREE address=0x10, bytes=24 | free Heap 24 16", 0x39, 0x10, (uint32_t)-24);
    assert_event(&psf, "MALLOC address=0x0, bytes=24 | allocation-failed Heap 24 0", 0x38, 0, 24);
}

TL_TEST(test_zephyr_arguments_by_release)
{
    g_auto(TlPsfWriter) old = begin(TL_PSF_WRITER_ZEPHYR, 10, 0x03010000);
    assert_event(&old, "SEMAPHORE_TAKE_FAILED semaphore=Thing, timeout=9, count=0, result=-11 | wait-failed Thing 0 0",
                 0x64, 0x200, 9, 0, (uint32_t)-11);
    assert_event(&old, "SEMAPHORE_GIVE_SUCCESS semaphore=Thing, count=0 | give Thing -1 0", 0x51, 0x200, 0);
    assert_event(&old, "KHEAP_ALIGNED_ALLOC_SUCCESS heap=Heap, bytes=8, timeout=0, address=0x20 | allocate Heap 8 32",
                 0x84, 0x500, 8, 0, 0x20);
    assert_event(&old, "KHEAP_SYS_MALLOC_SUCCESS heap=Heap, bytes=4, address=0x24 | other Heap 4 32", 0x59, 0x500, 4,
                 36);
    assert_event(&old, "KHEAP_FREE heap=Heap, address=0x20 | free Heap -1 32", 0x88, 0x500, 0x20);

    g_auto(TlPsfWriter) middle = begin(TL_PSF_WRITER_ZEPHYR, 14, 0x03030000);
    assert_event(&middle, "SEMAPHORE_TAKE_SUCCESS semaphore=Thing, count=2, result=0 | take Thing 2 0", 0x61, 0x200, 2,
                 0);
    tl_psf_write(&middle, 10, 0x53, 0x500, 4, 60); /* the call is entered */
    assert_event(&middle, "KHEAP_ALIGNED_ALLOC_SUCCESS heap=Heap, address=0x20 | allocate Heap 60 32", 0x84, 0x500, 32);
    assert_event(&middle, "KHEAP_ALIGNED_ALLOC_SUCCESS heap=Heap, address=0x40 | allocate Heap -1 64", 0x84, 0x500, 64);

    g_auto(TlPsfWriter) recent = begin(TL_PSF_WRITER_ZEPHYR, 14, 0x04030000);
    assert_event(&recent, "KHEAP_ALIGNED_ALLOC_SUCCESS heap=Heap, bytes=8, address=0x20 | allocate Heap 8 32", 0x84,
                 0x500, 8, 0x20);
    assert_event(&recent, "CONDVAR_WAIT_BLOCKING condvar=Thing, timeout=3 | wait Thing 0 0", 0x80, 0x200, 3);
}

TL_TEST(test_every_code_decodes_with_any_length)
{
    static const struct {
        unsigned kernel;
        const TlPsfCodes *codes;
    } ports[] = {
        { TL_PSF_WRITER_FREERTOS, &tl_psf_freertos_codes },
        { TL_PSF_WRITER_ZEPHYR, &tl_psf_zephyr_codes },
        { TL_PSF_WRITER_GENERIC, &tl_psf_generic_codes },
    };
    static const uint64_t words[15] = { 0x100, 0x200, 0x300, 0x400 };
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        const TlPsfCodes *codes = ports[i].codes;
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        psf.kernel = ports[i].kernel;
        tl_psf_write_header(&psf, entries);
        for (size_t n = 0; n < 16 * codes->n_rows; n++)
            tl_psf_write_record(&psf, 1 + n, codes->rows[n / 16].code, NULL, words, n % 16);
        g_autoptr(TlSnapshot) trace = tl_test_decode_whole(psf.bytes->data, psf.bytes->len);
        g_autofree char *dump = tl_test_dump(trace);
        assert_int_equal(trace->events.length, 16 * codes->n_rows);
        assert_null(strstr(dump, "EVENT_0x"));
    }
}

TL_TEST(test_an_event_that_is_too_short_changes_nothing)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    assert_event(&psf, "TASK_PRIORITY task=A | other A 0 0", PSF_PRIORITY, 0x100);
    assert_event(&psf, "TASK_ACTIVATE  | other - 0 0", PSF_SWITCH);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "A", "0 running");
    assert_int_equal(tl_test_find_warning(trace, "too short")->count, 2);
    assert_true(tl_snapshot_lacks_events(trace));
}

TL_TEST(test_a_deleted_object_does_not_lend_its_name)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    assert_event(&psf, "QUEUE_DELETE queue=Thing, level=0 | object-delete Thing 0 0", 0x21, 0x200, 0);
    assert_event(&psf, "MUTEX_CREATE mutex=0x00000200 | object-create mutex 0x00000200 0 0", 0x13, 0x200, 0);
    tl_psf_write_text(&psf, 20, "Lock", PSF_NAME, 0x200);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_string_equal(trace->entities[tl_test_find(trace, TL_ENTITY_QUEUE, "Thing")].id, "0x00000200");
    assert_string_equal(trace->entities[tl_test_find(trace, TL_ENTITY_MUTEX, "Lock")].id, "0x00000200");
}

TL_TEST(test_messages)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    assert_message(&psf, "four | message -", "four", PSF_MESSAGE);
    assert_message(&psf, "-5 4294967291 ff FF | message Thing", "%d %u %x %hhX", PSF_MESSAGE + 5, 0x200, -5, -5, 255,
                   255);
    assert_message(&psf, "[-0042][42   ][   42][7] | message -", "[%05d][%-05i][%+5.1u][%ld]", PSF_MESSAGE + 5, 0, -42,
                   42, 42, 7);
    assert_message(&psf, "  Other 0x00000999 é  | | message -", "%07s %s %-3c|", PSF_MESSAGE + 4, 0, 0x300, 0x999,
                   0xE9);
    assert_message(&psf, "0x00000001 0x00000002 % %5d % | message -", "%f %n %% %5d %", PSF_MESSAGE + 3, 0, 1, 2);
    assert_message(&psf, "a\xEF\xBF\xBDz | message -", "a\xFFz", PSF_MESSAGE + 1, 0);
    assert_event(&psf, "USER_EVENT_FIXED n=3 A | message Thing 0 0", PSF_MESSAGE + 10, 0x200, 0x400, 3, 0x100);
    assert_event(&psf, "USER_EVENT_FIXED 0x08001234 0x00000003 | message - 0 0", PSF_MESSAGE + 9, 0, 0x8001234, 3);
}

TL_TEST(test_messages_of_other_targets)
{
    g_auto(TlPsfWriter) old = begin(TL_PSF_WRITER_FREERTOS, 4, 0);
    assert_message(&old, "1 %d | message Thing", "%d %d", PSF_MESSAGE + 2, 0x200, 1);
    assert_message(&old, "9 1 | message -", "%d %d", PSF_MESSAGE + 2, 9, 1);
    assert_message(&old, "1 | message -", "%d", PSF_MESSAGE + 8, 1, 2, 3, 4, 5, 6, 7, 8);

    g_auto(TlPsfWriter) wide = tl_psf_writer_new();
    wide.word_size = 8;
    tl_psf_write_header(&wide, NULL);
    assert_message(&wide, "1 4294967297 -1 | message -", "%d %lld %zd", PSF_MESSAGE + 4, 0, 0x100000001, 0x100000001,
                   -1);
}

TL_TEST(test_counters_and_state_machines)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    tl_psf_write(&psf, 10, 0xF3, 0x200, 0, -2, 5);
    tl_psf_write(&psf, 20, 0xF4, 0x200, -1);
    tl_psf_write(&psf, 30, 0xEE, 0x300, 0x600);
    tl_psf_write_text(&psf, 40, "On", PSF_NAME, 0x600);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_steps(trace, tl_test_find(trace, TL_ENTITY_COUNTER, "Thing"), "10 0, 20 -1");
    assert_steps(trace, tl_test_find(trace, TL_ENTITY_MACHINE, "Other"), "30 entered On");
}

TL_TEST(test_intervals_pair_oldest_first_and_not_across_a_gap)
{
    static const unsigned steps[][2] = { { 0xF0, 1 }, { 0xF0, 1 }, { 0xF0, 2 }, { 0xF7, 2 },
                                         { 0xF7, 1 }, { 0xF7, 1 }, { 0xF7, 1 }, { 0xF0, 1 } };
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        tl_psf_write(&psf, 10 * (i + 1), steps[i][0], 0x200, steps[i][1]);
    psf.counters[0]++;
    tl_psf_write(&psf, 90, 0xF7, 0x200, 1);
    tl_psf_write(&psf, 95, PSF_TICK, 0);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);

    static const TlRange expected[] = { { 30, 40 }, { 10, 50 }, { 20, 60 } };
    const TlSpans *spans = &trace->entities[tl_test_find(trace, TL_ENTITY_REGION, "Thing")].spans;
    assert_int_equal(tl_spans_get_length(spans), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_int_equal(tl_spans_get(spans, i)->start_ns, expected[i].start_ns);
        assert_int_equal(tl_spans_get(spans, i)->end_ns, expected[i].end_ns);
    }
}

TL_TEST(test_a_runnable_ends_with_a_stop_or_the_next)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    tl_psf_write(&psf, 10, 0xFA, 0x200);
    tl_psf_write(&psf, 20, 0xFA, 0x300);
    tl_psf_write(&psf, 30, 0xFB);
    tl_psf_write(&psf, 40, 0xFA, 0x200);
    tl_psf_write(&psf, 50, PSF_TICK, 0);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    TlEntityId task = tl_test_find(trace, TL_ENTITY_TASK, "A");
    assert_steps(trace, tl_snapshot_next_lane(trace, task, TL_ENTITY_REGION_LANE, TL_NO_ENTITY),
                 "10 entered Thing, 20 entered Other, 30 none, 40 unfinished Thing, 50 none");
}

TL_TEST(test_facts_follow_what_the_firmware_records)
{
    g_auto(TlPsfWriter) psf = begin(TL_PSF_WRITER_FREERTOS, 14, 0);
    g_autoptr(TlSnapshot) before = tl_psf_writer_decode(&psf);
    assert_int_equal(before->facts, TL_FACT_SCHEDULING | TL_FACT_LOSSES);
    tl_psf_write(&psf, 10, PSF_READY, 0x100);
    g_autoptr(TlSnapshot) after = tl_psf_writer_decode(&psf);
    assert_int_equal(after->facts & ~TL_FACT_EVERY_WAKE_UP, before->facts | TL_FACT_WAKE_UPS);
}

static TlSnapshot *decode_fixture(const char *name)
{
    g_autoptr(GBytes) file = tl_test_read_fixture(name);
    return tl_test_decode_whole(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
}

static int64_t get_value(const TlSnapshot *trace, TlEntityKind kind, const char *name, int64_t offset_us)
{
    const TlSeries *series = &trace->entities[tl_test_find(trace, kind, name)].series;
    return tl_series_at(series, trace->range.start_ns + offset_us * 1000).value;
}

TL_TEST(test_the_table_gives_the_first_values)
{
    g_autoptr(TlSnapshot) trace = decode_fixture("psf/table-values.psf");
    assert_int_equal(get_value(trace, TL_ENTITY_COUNTER, "Level", 0), 90);
    assert_int_equal(get_value(trace, TL_ENTITY_COUNTER, "Level", 9500), 5);
    assert_string_equal(trace->entities[get_value(trace, TL_ENTITY_MACHINE, "Mode", 0)].name, "Fault");
}

TL_TEST(test_a_fifo_has_a_level)
{
    g_autoptr(TlSnapshot) trace = decode_fixture("psf/zephyr-fifo.psf");
    static const int64_t levels[][2] = { { 1050, 1 }, { 1150, 2 }, { 1250, 3 }, { 1350, 4 },
                                         { 1450, 5 }, { 2050, 4 }, { 2150, 3 } };
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        assert_int_equal(get_value(trace, TL_ENTITY_QUEUE, "rx_fifo", levels[i][0]), levels[i][1]);
}

TL_TEST(test_k_malloc_counts_where_only_the_outer_call_is_traced)
{
    g_autoptr(TlSnapshot) trace = decode_fixture("psf/zephyr-k-malloc.psf");
    uint64_t n_blocks = 0;
    for (TlEntityId id = 1; id < trace->n_entities; id++)
        n_blocks += trace->entities[id].kind == TL_ENTITY_HEAP ? trace->entities[id].tally.count : 0;
    assert_int_equal(n_blocks, 199);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_freertos_calls),
        cmocka_unit_test(test_freertos_codes_before_format_10),
        cmocka_unit_test(test_zephyr_arguments_by_release),
        cmocka_unit_test(test_every_code_decodes_with_any_length),
        cmocka_unit_test(test_an_event_that_is_too_short_changes_nothing),
        cmocka_unit_test(test_a_deleted_object_does_not_lend_its_name),
        cmocka_unit_test(test_messages),
        cmocka_unit_test(test_messages_of_other_targets),
        cmocka_unit_test(test_counters_and_state_machines),
        cmocka_unit_test(test_intervals_pair_oldest_first_and_not_across_a_gap),
        cmocka_unit_test(test_a_runnable_ends_with_a_stop_or_the_next),
        cmocka_unit_test(test_facts_follow_what_the_firmware_records),
        cmocka_unit_test(test_the_table_gives_the_first_values),
        cmocka_unit_test(test_a_fifo_has_a_level),
        cmocka_unit_test(test_k_malloc_counts_where_only_the_outer_call_is_traced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
