/* RingBuffer dumps. */
#include "tl-psf-writer.h"

#include <string.h>

enum {
    RING_SIZE = 64,
    RECORD_SIZE = 12,
};

static TlPsfWriter begin_dump(unsigned version, unsigned n_cores)
{
    TlPsfWriter psf = tl_psf_writer_new();
    psf.version = version;
    psf.n_cores = n_cores;
    g_byte_array_append(psf.bytes, (const uint8_t *)"other RAM\x05\x06\x07\x08\x75\x76\x77\x78\xF5\xF6\xF7\xF8", 21);
    tl_psf_write_header(&psf, (TlPsfWriterEntry[]){ { 0, "" }, { 0x100, "Last" }, { 0 } });
    tl_psf_write_uint(&psf, n_cores * (32 + RING_SIZE), 4);
    return psf;
}

/* Turns the records that were written since @start into a core's share, in which the oldest lies at @tail. */
static void make_ring(TlPsfWriter *psf, size_t start, size_t tail, size_t slack)
{
    uint8_t ring[RING_SIZE];
    memset(ring, 0xEE, sizeof ring);
    size_t size = psf->bytes->len - start;
    for (size_t i = 0; i < size; i++)
        ring[(tail + i) % (RING_SIZE - slack)] = psf->bytes->data[start + i];
    g_byte_array_set_size(psf->bytes, start);
    const size_t fields[] = { (tail + size) % (RING_SIZE - slack), tail, RING_SIZE, 0, 0, RING_SIZE - size, slack, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        tl_psf_write_uint(psf, fields[i], 4);
    g_byte_array_append(psf->bytes, ring, sizeof ring);
}

static void write_ring(TlPsfWriter *psf, uint32_t first_timestamp, size_t tail, size_t slack)
{
    size_t start = psf->bytes->len;
    for (uint32_t i = 0; i < 4; i++)
        tl_psf_write(psf, first_timestamp + 10 * i, PSF_TICK, i);
    make_ring(psf, start, tail, slack);
}

static void end_dump(TlPsfWriter *psf)
{
    g_byte_array_append(psf->bytes, (const uint8_t *)"\x0A\x0B\x0C\x0D\x71\x72\x73\x74\xF1\xF2\xF3\xF4more", 16);
}

static void check_ring(unsigned version, size_t tail, size_t slack)
{
    g_auto(TlPsfWriter) psf = begin_dump(version, 1);
    write_ring(&psf, 10, tail, slack);
    end_dump(&psf);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "10 20 30 40");
    assert_int_equal(trace->n_warnings, 0);
    assert_contains(tl_snapshot_get_property(trace, "encoding"), "RingBuffer dump");
}

TL_TEST(test_rings_with_and_without_a_wrap)
{
    check_ring(14, 0, 0);
    check_ring(14, 3 * RECORD_SIZE, 4);
    check_ring(10, RING_SIZE - 5, 0);
}

TL_TEST(test_a_full_ring_in_format_10)
{
    g_auto(TlPsfWriter) psf = begin_dump(10, 1);
    size_t start = psf.bytes->len;
    for (uint32_t i = 0; i < 4; i++)
        tl_psf_write(&psf, i, PSF_SWITCH, 0x100, 1);
    make_ring(&psf, start, 20, 0);
    end_dump(&psf);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "0 1 2 3");
}

TL_TEST(test_the_rings_of_two_cores_are_merged)
{
    g_auto(TlPsfWriter) psf = begin_dump(14, 2);
    write_ring(&psf, 10, 0, 0);
    psf.core = 1;
    write_ring(&psf, 5, 4 * RECORD_SIZE, 4);
    end_dump(&psf);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_times(trace, "5 10 15 20 25 30 35 40");
}

TL_TEST(test_a_ring_that_is_overwritten_further_than_another_begins_with_a_loss)
{
    for (unsigned n_late_losses = 0; n_late_losses <= 1; n_late_losses++) {
        g_auto(TlPsfWriter) psf = begin_dump(14, 2);
        write_ring(&psf, 10, 3 * RECORD_SIZE, 4);
        psf.core = 1;
        write_ring(&psf, 25, n_late_losses * 3 * RECORD_SIZE, 4);
        end_dump(&psf);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
        assert_int_equal(tl_spans_get_length(&trace->losses), n_late_losses);
        assert_true(n_late_losses == 0 || tl_spans_get(&trace->losses, 0)->end_ns == 25);
    }
}

TL_TEST(test_the_tables_name_comes_back_after_a_deletion)
{
    g_auto(TlPsfWriter) psf = begin_dump(14, 1);
    size_t start = psf.bytes->len;
    tl_psf_write(&psf, 10, PSF_READY, 0x100);
    tl_psf_write_text(&psf, 20, "Gone", PSF_NAME, 0x100);
    tl_psf_write(&psf, 20, PSF_DELETE, 0x100);
    tl_psf_write(&psf, 30, PSF_CREATE, 0x100);
    make_ring(&psf, start, 0, 0);
    end_dump(&psf);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&psf);
    assert_task(trace, "Gone", "10 ready, 20 none");
    assert_task(trace, "Last", "30 suspended");
}

TL_TEST(test_a_damaged_ring_spares_the_other_core)
{
    g_auto(TlPsfWriter) psf = begin_dump(14, 2);
    size_t share = psf.bytes->len;
    write_ring(&psf, 10, 0, 0);
    psf.core = 1;
    write_ring(&psf, 5, 0, 0);
    end_dump(&psf);

    psf.bytes->data[share] -= 1; /* the head */
    g_autoptr(TlSnapshot) broken = tl_psf_writer_decode(&psf);
    assert_times(broken, "5 10 15 20 25 30 35");
    assert_int_equal(tl_test_find_warning(broken, "broken event")->first.number, share + 32 + 3 * RECORD_SIZE);

    psf.bytes->data[share] = RING_SIZE + 1;
    psf.bytes->data[psf.bytes->len - 5] = 0;
    g_autoptr(TlSnapshot) lost = tl_psf_writer_decode(&psf);
    assert_times(lost, "5 15 25 35");
    assert_int_equal(tl_test_find_warning(lost, "ring buffer is damaged")->first.number, share);
    assert_non_null(tl_test_find_warning(lost, "end marker"));
    assert_contains(broken->doubts[TL_DOUBT_OMISSION], "broken event");
}

TL_TEST(test_refuses_a_dump_that_is_cut_empty_or_huge)
{
    g_auto(TlPsfWriter) psf = begin_dump(14, 1);
    size_t share = psf.bytes->len;
    make_ring(&psf, share, 0, 0);
    end_dump(&psf);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "no events");
    for (size_t size = psf.bytes->len - 5; size >= share - 4; size--) {
        g_byte_array_set_size(psf.bytes, size);
        tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_DAMAGED, "dump is truncated");
    }
    tl_psf_write_uint(&psf, UINT32_MAX, 4);
    tl_psf_writer_assert_refused(&psf, TL_DECODE_ERROR_LIMIT, "more than 1 GiB");
}

TL_TEST(test_any_one_changed_byte_gives_a_trace_or_a_refusal)
{
    g_auto(TlPsfWriter) psf = begin_dump(14, 1);
    write_ring(&psf, 10, 3 * RECORD_SIZE, 4);
    end_dump(&psf);
    for (size_t i = 0; i < 8 * psf.bytes->len; i++) {
        psf.bytes->data[i / 8] ^= 1 << i % 8;
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSnapshot) trace = tl_test_decode(psf.bytes->data, psf.bytes->len, psf.bytes->len, NULL, &error);
        assert_true(trace != NULL ? trace->events.length > 0 : error->domain == TL_DECODE_ERROR);
        psf.bytes->data[i / 8] ^= 1 << i % 8;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rings_with_and_without_a_wrap),
        cmocka_unit_test(test_a_full_ring_in_format_10),
        cmocka_unit_test(test_the_rings_of_two_cores_are_merged),
        cmocka_unit_test(test_a_ring_that_is_overwritten_further_than_another_begins_with_a_loss),
        cmocka_unit_test(test_the_tables_name_comes_back_after_a_deletion),
        cmocka_unit_test(test_a_damaged_ring_spares_the_other_core),
        cmocka_unit_test(test_refuses_a_dump_that_is_cut_empty_or_huge),
        cmocka_unit_test(test_any_one_changed_byte_gives_a_trace_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
