/* RTFParallella: the dialect of its host program, and its raw records. */
#include "tl-btf-test.h"

#include "tl-parallella.h"

enum {
    TASK = 0,
    RUNNABLE = 2,
    SIGNAL = 9,
    START = 0,
    TERMINATE = 1,
    WRITE = 6,
};

#define PREEMPTION                                                                                                     \
    "0,C,0,T,A,1,start,0\n2,C,0,T,A,1,preempt,0\n3,C,0,T,B,1,start,0\n4,C,0,T,D,1,start,0\n5,C,0,T,D,1,terminate,0\n"  \
    "6,C,0,T,B,1,terminate,0\n8,C,0,T,A,1,terminate,0\n"

static void append_words(GByteArray *data, const int32_t *words, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++)
        g_byte_array_append(data, (const uint8_t *)&(int32_t){ GINT32_TO_LE(words[i]) }, 4);
}

static void append_record(GByteArray *data, int32_t ticks, int32_t source, int32_t type, int32_t target, int32_t event)
{
    append_words(data, (int32_t[]){ ticks, source, 0, type, target, 1, event, 7 }, 8);
}

static TlOptions *make_options(const char *name, const char *value)
{
    TlOptions *options = tl_options_new();
    assert_true(tl_options_set(options, name, value, NULL));
    return options;
}

TL_TEST(test_dialect_keeps_its_own_stack)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("#version 1.0\n#creationdate x\n#entityTable\n" PREEMPTION);
    assert_task(trace, "A", "0 running, 3 ready, 6 running, 8 suspended");
    assert_task(trace, "B", "0 unknown, 3 running, 4 ready, 5 running, 6 suspended");
    assert_int_equal(trace->events.length, 7);

    g_autoptr(TlSnapshot) standard = tl_btf_test_decode("#version 1.0\n#creationDate x\n#entityTable\n" PREEMPTION);
    assert_task(standard, "A", "0 running, 2 ready, 8 suspended");
}

TL_TEST(test_records_agree_with_the_hosts_text)
{
    g_autoptr(GBytes) raw = tl_test_read_fixture("btf/example-1ms.bin");
    g_autoptr(GBytes) text = tl_test_read_fixture("btf/example-1ms.btf");
    g_autoptr(TlSnapshot) from_raw = tl_test_decode_whole(g_bytes_get_data(raw, NULL), g_bytes_get_size(raw));
    g_autoptr(TlSnapshot) from_text = tl_test_decode_whole(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_autoptr(GArray) tasks = tl_snapshot_list(from_text, TL_ENTITY_TASK);
    assert_string_equal(from_raw->format, "btf-parallella");
    assert_int_equal(tasks->len, 5);
    for (size_t i = 0; i < tasks->len; i++) {
        TlEntityId id = g_array_index(tasks, TlEntityId, i);
        g_autofree char *steps = tl_test_dup_steps(from_text, id);
        assert_task(from_raw, from_text->entities[id].name, steps);
    }
    assert_string_equal(from_raw->offers[0].option, "tick-us");
    assert_string_equal(from_raw->offers[0].value, "1000");
    assert_contains(from_raw->doubts[TL_DOUBT_SCALE], "--tick-us");
}

TL_TEST(test_stream_with_wrapping_ticks_and_damage)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    append_record(data, 65534, 513, TASK, 1, START);
    append_record(data, 2, 513, TASK, 1, TERMINATE);
    append_record(data, 30000, 5, TASK, 1, START);
    append_record(data, 65535, 1, RUNNABLE, 16, START);
    append_record(data, 0, 1, SIGNAL, 64, WRITE);
    append_words(data, (int32_t[]){ 3 }, 1);
    g_autoptr(TlOptions) options = make_options("tick-us", "100");
    g_autoptr(TlSnapshot) trace = tl_test_decode(data->data, data->len, data->len, options, NULL);
    assert_non_null(trace);
    assert_cpu(trace, "Core_1", "6553400000 running Task_1, 6553800000 idle");
    assert_calls(trace, "Runnable_16", 1, 300000);
    assert_event(trace, 2, "counter Task_1>Label_64=7 @Core_1");
    assert_string_equal(trace->offers[0].value, "100");
    assert_warned(trace, "impossible values", 1, 64);
    assert_warned(trace, "cut short", 1, 160);
    tl_test_assert_pieces_agree(data->data, data->len, options);
}

TL_TEST(test_hosts_temporary_file)
{
    const char *text = "0 1 256 0 0 1 1 0 0\r\n0 2  256 0 0 1 1 1 0\r\n0 3 256 0 0 1 1 1 0";
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(text, strlen(text));
    assert_task(trace, "Task5ms0", "1000000 running, 3000000 suspended");
    assert_warned(trace, "nine numbers", 1, 2);
    tl_test_assert_pieces_agree(text, strlen(text), NULL);
}

/* Both rings are full, and the second core announces @n_records. */
static GByteArray *make_image(int32_t n_records)
{
    GByteArray *data = g_byte_array_new();
    append_words(data, (int32_t[]){ 0, 0, 0, 0, 0, 100, n_records, 48, 1, 1 }, 10);
    for (int i = 0; i < 12; i++)
        append_record(data, i, 256 + i / 6, TASK, 4, i % 2 ? TERMINATE : START);
    return data;
}

TL_TEST(test_memory_image_gives_the_announced_batch)
{
    g_autoptr(GByteArray) data = make_image(3);
    g_autoptr(TlOptions) options = make_options("tick-us", "5");
    g_autoptr(TlSnapshot) trace = tl_test_decode(data->data, data->len, data->len, options, NULL);
    assert_non_null(trace);
    assert_task(trace, "Task10ms1", "600000 running, 700000 suspended, 800000 running");
    assert_warned(trace, "holds its own", 1, 0);
    assert_int_equal(trace->n_offers, 0);
    tl_test_assert_pieces_agree(data->data, data->len, NULL);
}

TL_TEST(test_refusals)
{
    g_autoptr(GByteArray) data = make_image(0);
    g_autofree char *empty = tl_btf_test_dup_refusal(data->data, data->len, NULL);
    assert_contains(empty, "no events");
    g_autoptr(TlOptions) options = make_options("input-format", "btf-parallella");
    g_autofree char *other = tl_btf_test_dup_refusal("#version 1.0\n", 13, options);
    assert_contains(other, "read it as BTF");
}

static int probe(const void *data, size_t size)
{
    return tl_parallella_format.probe(&(TlHead){ data, size, true, true });
}

TL_TEST(test_score_follows_the_share_of_valid_records)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    append_record(data, 0, 256, TASK, 1, START);
    assert_int_equal(probe(data->data, data->len), TL_MATCH_LIKELY);
    for (int i = 0; i < 99; i++)
        append_record(data, 0, 0, TASK, 0, START);
    assert_int_equal(probe(data->data, data->len), TL_MATCH_WEAK);
    assert_int_equal(probe(data->data + 32, data->len - 32), TL_MATCH_NONE);
    assert_int_equal(probe("1 2 3 4 55 6 7 8 9\n", 19), TL_MATCH_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_dialect_keeps_its_own_stack),
        cmocka_unit_test(test_records_agree_with_the_hosts_text),
        cmocka_unit_test(test_stream_with_wrapping_ticks_and_damage),
        cmocka_unit_test(test_hosts_temporary_file),
        cmocka_unit_test(test_memory_image_gives_the_announced_batch),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_score_follows_the_share_of_valid_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
