/* Gaps, damage and cuts; and real recordings, whole and mutilated. */
#include "tl-psf-writer.h"

#include "tl-intake.h"
#include "tl-psf-framer.h"

enum {
    RECORD_SIZE = 12,
};

static const char *const recordings[] = {
    "psf/freertos-4.11.1-intervals.psf", "psf/freertos-4.11.1-messages.psf", "psf/freertos-4.6.6-lifecycle.psf",
    "psf/zephyr-4.10.3-smp-64bit.psf",   "psf/zephyr-4.6.6-inversion.psf",
};

/* One for each time from @first to @last. */
static void write_ticks(TlPsfWriter *psf, uint32_t first, uint32_t last)
{
    for (uint32_t time = first; time <= last; time++)
        tl_psf_write(psf, time, PSF_TICK, 0x11111111);
}

static TlPsfWriter begin(uint32_t last_time)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.counters[0] = 0xFFFE;
    tl_psf_write_header(&psf, NULL);
    write_ticks(&psf, 1, last_time);
    return psf;
}

static void write_noise(TlPsfWriter *psf, GRand *random, size_t size)
{
    for (size_t i = 0; i < size; i++)
        tl_psf_write_uint(psf, g_rand_int(random), 1);
}

TL_TEST(test_dropped_events_cost_no_others)
{
    g_auto(TlPsfWriter) psf = begin(3);
    size_t gap = psf.bytes->len;
    psf.counters[0] += 7;
    write_ticks(&psf, 4, 5);
    psf.counters[0] += 2;
    write_ticks(&psf, 6, 9);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "1 2 3 4 5 6 7 8 9");
    assert_int_equal(trace->n_lost_events, 9);
    assert_int_equal(trace->n_warnings, 1);
    assert_int_equal(tl_test_find_warning(trace, "dropped events")->first.number, gap);
}

TL_TEST(test_damage_costs_both_neighbours)
{
    g_auto(TlPsfWriter) psf = begin(4);
    size_t previous = psf.bytes->len - RECORD_SIZE;
    g_byte_array_append(psf.bytes, (const uint8_t *)"login: ", 7);
    write_ticks(&psf, 5, 9);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "1 2 3 6 7 8 9");
    assert_int_equal(trace->n_lost_events, 2);
    assert_int_equal(trace->n_warnings, 1);
    assert_int_equal(tl_test_find_warning(trace, "damaged")->first.number, previous);
    assert_true(tl_spans_get(&trace->losses, 0)->start_ns == 3 && tl_spans_get(&trace->losses, 0)->end_ns == 6);
}

TL_TEST(test_a_reset_inside_an_event_finds_the_header)
{
    g_auto(TlPsfWriter) psf = begin(4);
    g_byte_array_set_size(psf.bytes, psf.bytes->len - 3);
    tl_psf_write_header(&psf, NULL);
    write_ticks(&psf, 8, 9);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "1 2 3 8 9");
    assert_int_equal(trace->n_lost_events, 0);
}

TL_TEST(test_a_cut_costs_only_the_last_event)
{
    g_auto(TlPsfWriter) psf = begin(4);
    for (int i = 1; i < RECORD_SIZE; i++) {
        g_byte_array_set_size(psf.bytes, psf.bytes->len - 1);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_times(trace, "1 2 3");
        assert_non_null(tl_test_find_warning(trace, "not a whole event"));
    }
}

TL_TEST(test_damage_at_the_end_is_marked)
{
    g_auto(TlPsfWriter) psf = begin(4);
    psf.counters[0] += 9;
    write_ticks(&psf, 5, 5);
    tl_psf_write_uint(&psf, 0, 1);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "1 2 3");
    assert_int_equal(tl_spans_get_length(&trace->losses), 1);
}

static void write_padding(TlPsfWriter *psf, uint8_t filler, size_t size)
{
    for (size_t i = 0; i < size; i++)
        tl_psf_write_uint(psf, filler, 1);
}

/* The counter of the padding itself may be the next in sequence. */
TL_TEST(test_padding_is_no_part_of_the_stream)
{
    static const size_t sizes[] = { 8, 13, 68, 512, 10001 };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        for (uint32_t last = 1; last <= 4; last++) {
            g_auto(TlPsfWriter) psf = begin(0);
            psf.counters[0] = 0xFFFD;
            write_ticks(&psf, 1, last);
            write_padding(&psf, i % 2 * 0xFF, sizes[i / 2]);
            g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
            assert_int_equal(trace->events.length, last);
            assert_int_equal(trace->n_warnings, 0);
        }
        g_auto(TlPsfWriter) psf = begin(4);
        write_padding(&psf, i % 2 * 0xFF, sizes[i / 2]);
        tl_psf_write(&psf, 5, i % 2 == 0 ? 0x100 : 0x1FF, 1);
        write_ticks(&psf, 6, 7);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_times(trace, "1 2 3 4 5 6 7");
        assert_int_equal(trace->n_warnings, 0);
    }
}

TL_TEST(test_padding_in_place_of_events_is_damage)
{
    g_auto(TlPsfWriter) psf = begin(12);
    memset(psf.bytes->data + psf.bytes->len - 8 * RECORD_SIZE, 0, 2 * RECORD_SIZE);
    write_padding(&psf, 0, 100);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "1 2 3 8 9 10 11 12");
    assert_int_equal(trace->n_lost_events, 4);
}

TL_TEST(test_padding_completes_no_time)
{
    for (size_t i = 0; i < 16; i++) {
        g_auto(TlPsfWriter) psf = begin(0);
        write_ticks(&psf, 0x11111111, 0x11111116);
        g_byte_array_set_size(psf.bytes, psf.bytes->len - RECORD_SIZE + i / 2);
        write_padding(&psf, i % 2 * 0xFF, 512);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_int_equal(trace->range.end_ns, 0x11111115);
        assert_false(tl_snapshot_lacks_events(trace));
    }
}

TL_TEST(test_a_live_stream_is_one_event_behind)
{
    g_auto(TlPsfWriter) psf = begin(0);
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    for (uint32_t time = 1; time < 10; time++) {
        write_ticks(&psf, time, time);
        assert_true(tl_intake_feed(intake, psf.bytes->data, psf.bytes->len, NULL));
        assert_int_equal(tl_builder_get_n_events(builder), time - 1);
        g_byte_array_set_size(psf.bytes, 0);
    }
}

/* The framer alone, against a plain reading of its rules that has all the bytes at hand. */

typedef struct {
    const uint8_t *data;
    size_t size;
    TlPsfHeader header;
} Stream;

static bool is_boundary(const Stream *stream, size_t offset)
{
    return offset == stream->size || tl_percepio_starts_psf(stream->data + offset, stream->size - offset);
}

static bool step(const Stream *stream, size_t *offset, TlPsfRecord *record)
{
    TlCursor cursor = { .data = stream->data, .size = stream->size, .offset = *offset };
    bool is_whole = tl_psf_record_read(record, &stream->header, &cursor);
    *offset = is_whole ? cursor.offset : *offset;
    return is_whole;
}

/* @expected holds each core's next counter plus 1, or 0. Returns whether the record had that counter. */
static bool expect_after(const Stream *stream, unsigned *expected, const TlPsfRecord *record)
{
    bool is_expected = expected[record->core] == record->counter + 1U;
    expected[record->core] = ((record->counter + 1U) & tl_psf_get_counter_mask(&stream->header)) + 1;
    return is_expected;
}

static bool is_anchor(const Stream *stream, size_t start)
{
    unsigned expected[TL_PSF_MAX_CORES] = { 0 };
    unsigned n_records = 0;
    unsigned core = 0;
    for (size_t offset = start; n_records < 4;) {
        TlPsfRecord record;
        if (is_boundary(stream, offset))
            return n_records != 1;
        if (!step(stream, &offset, &record))
            return false;
        bool is_first = expected[record.core] == 0;
        if (!expect_after(stream, expected, &record) && !is_first)
            return false;
        core = n_records == 0 ? record.core : core;
        n_records += record.core == core;
    }
    return true;
}

static bool hides_last_record(const Stream *stream, const unsigned *expected, size_t start, size_t end)
{
    TlPsfRecord record;
    for (size_t offset = start + 1; offset < end; offset++) {
        size_t next = offset;
        if (step(stream, &next, &record) && next == stream->size && expected[record.core] == record.counter + 1U)
            return true;
    }
    return false;
}

static void frame_plainly(const Stream *stream, GArray *kept)
{
    unsigned expected[TL_PSF_MAX_CORES] = { 0 };
    size_t trusted = stream->header.size;
    size_t previous = trusted - 1;
    for (size_t offset = trusted; !is_boundary(stream, offset);) {
        TlPsfRecord record;
        size_t next = offset;
        bool is_whole = step(stream, &next, &record);
        if (is_whole && (offset <= trusted || expected[record.core] == record.counter + 1U ||
                         (expected[record.core] == 0 && is_anchor(stream, offset)))) {
            expect_after(stream, expected, &record);
            g_array_append_val(kept, offset);
            previous = offset;
            offset = next;
            continue;
        }
        bool is_cut = !is_whole && (stream->size - offset < 4 || expected[record.core] == record.counter + 1U);
        bool is_held = kept->len > 0 && g_array_index(kept, size_t, kept->len - 1) == previous;
        size_t anchor = is_cut ? stream->size : previous + 1;
        while (!is_anchor(stream, anchor))
            anchor++;
        for (next = offset; next < anchor && step(stream, &next, &record);)
            continue;
        if (next == anchor) {
            trusted = anchor;
            continue;
        }
        if (anchor == stream->size && !is_whole && !(is_held && hides_last_record(stream, expected, previous, offset)))
            return;
        if (is_held)
            g_array_set_size(kept, kept->len - 1);
        previous = offset = anchor;
        if (!is_boundary(stream, offset) && step(stream, &offset, &record))
            expect_after(stream, expected, &record);
    }
}

static void collect_offset(const TlPsfRecord *record, void *kept)
{
    size_t offset = record->offset;
    g_array_append_val(kept, offset);
}

/* Shows the framer no more than it asks for. Returns the most that it asked for. */
static size_t frame_in_pieces(const Stream *stream, size_t piece_size, GArray *kept)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlPsfFramer *framer = tl_psf_framer_new(builder, &stream->header, stream->header.size, collect_offset, kept);
    TlPsfWindow window = { .end = stream->header.size };
    size_t most_held = 0;
    for (TlPsfFramerResult result = TL_PSF_FRAMER_WAITS; result == TL_PSF_FRAMER_WAITS;) {
        window.start = tl_psf_framer_get_needed_offset(framer);
        most_held = MAX(most_held, window.end - window.start);
        window.is_last = window.end == stream->size;
        window.end = MIN(window.end + piece_size, stream->size);
        g_autofree uint8_t *copy = g_malloc(window.end - window.start + 1);
        window.data = memcpy(copy + 1, stream->data + window.start, window.end - window.start);
        result = tl_psf_framer_run(framer, &window);
    }
    tl_psf_framer_free(framer);
    return most_held;
}

static Stream get_stream(const TlPsfWriter *psf)
{
    Stream stream = { psf->bytes->data, psf->bytes->len };
    assert_int_equal(tl_psf_header_read(&stream.header, stream.data, stream.size, NULL), TL_PSF_HEADER_READ);
    return stream;
}

static void write_random_stream(TlPsfWriter *psf, GRand *random)
{
    static const uint64_t words[] = { 0, 1, 0x20001000, 0 };
    psf->n_cores = g_rand_int_range(random, 1, 4);
    tl_psf_write_header(psf, NULL);
    for (uint32_t time = 0x01000000; time < 0x01000000 + 80; time++) {
        psf->core = g_rand_int_range(random, 0, 3) == 0 ? g_rand_int(random) % psf->n_cores : psf->core;
        tl_psf_write_record(psf, time, PSF_TICK, NULL, words, g_rand_int_range(random, 0, 5));
        int accident = g_rand_int_range(random, 0, 400);
        if (accident < 16)
            psf->counters[psf->core] += accident;
        else if (accident < 24)
            write_noise(psf, random, g_rand_int_range(random, 1, 30));
        else if (accident < 32)
            g_byte_array_set_size(psf->bytes, psf->bytes->len - (accident - 23));
        else if (accident == 32)
            tl_psf_write_header(psf, NULL);
    }
    psf->bytes->data[psf->bytes->len - 1] = 1; /* the plain loop knows no padding */
}

TL_TEST(test_the_framer_agrees_with_a_plain_loop)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_auto(TlPsfWriter) psf = tl_psf_writer_new();
        write_random_stream(&psf, random);
        Stream stream = get_stream(&psf);
        g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(size_t));
        g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(size_t));
        frame_plainly(&stream, expected);
        frame_in_pieces(&stream, g_rand_int_range(random, 1, 50), kept);
        assert_int_equal(kept->len, expected->len);
        assert_memory_equal(kept->data, expected->data, kept->len * sizeof(size_t));
    }
}

TL_TEST(test_long_noise_is_not_held)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_auto(TlPsfWriter) psf = begin(5);
    write_noise(&psf, random, 6 << 20);
    write_ticks(&psf, 6, 10);
    Stream stream = get_stream(&psf);
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(size_t));
    assert_in_range(frame_in_pieces(&stream, 1 << 20, kept), 1, 5 << 20);
    assert_int_equal(kept->len, 8);
}

/* Real recordings */

TL_TEST(test_recordings_are_clean_in_pieces_of_any_size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++) {
        g_auto(TlPsfWriter) psf = { g_bytes_unref_to_array(tl_test_read_fixture(recordings[i])) };
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_int_equal(trace->n_warnings, 0);
    }
}

TL_TEST(test_a_lost_byte_in_a_recording_costs_two_events)
{
    g_auto(TlPsfWriter) psf = { g_bytes_unref_to_array(tl_test_read_fixture("psf/damaged-lost-byte.psf")) };
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_int_equal(trace->n_lost_events, 2);
    assert_int_equal(tl_test_find_warning(trace, "damaged")->first.number, 2168);
}

static void mutate(GByteArray *bytes, GRand *random)
{
    for (int n = g_rand_int_range(random, 1, 8); n > 0; n--) {
        size_t place = g_rand_int(random) % (g_rand_boolean(random) ? MIN(bytes->len, 200) : bytes->len);
        if (g_rand_int_range(random, 0, 4) == 0)
            g_byte_array_remove_index(bytes, place);
        else
            bytes->data[place] = g_rand_int(random) >> g_rand_int_range(random, 24, 32);
    }
    if (g_rand_boolean(random))
        g_byte_array_set_size(bytes, 1 + g_rand_int(random) % bytes->len);
}

TL_TEST(test_mutated_recordings_give_the_same_in_pieces)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t round = 0; round < 100; round++) {
        const char *name = recordings[round % G_N_ELEMENTS(recordings)];
        g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(tl_test_read_fixture(name));
        mutate(bytes, random);
        tl_test_assert_pieces_agree(bytes->data, bytes->len, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_dropped_events_cost_no_others),
        cmocka_unit_test(test_damage_costs_both_neighbours),
        cmocka_unit_test(test_a_reset_inside_an_event_finds_the_header),
        cmocka_unit_test(test_a_cut_costs_only_the_last_event),
        cmocka_unit_test(test_damage_at_the_end_is_marked),
        cmocka_unit_test(test_padding_is_no_part_of_the_stream),
        cmocka_unit_test(test_padding_in_place_of_events_is_damage),
        cmocka_unit_test(test_padding_completes_no_time),
        cmocka_unit_test(test_a_live_stream_is_one_event_behind),
        cmocka_unit_test(test_the_framer_agrees_with_a_plain_loop),
        cmocka_unit_test(test_long_noise_is_not_held),
        cmocka_unit_test(test_recordings_are_clean_in_pieces_of_any_size),
        cmocka_unit_test(test_a_lost_byte_in_a_recording_costs_two_events),
        cmocka_unit_test(test_mutated_recordings_give_the_same_in_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
