/* Locks, heaps and markers. */
#include "tl-sv-writer.h"

#include "tl-waits.h"

enum {
    LOW = 0x100,
    HIGH = 0x200,
    BUS = 0x300,
};

static TlSvWriter begin(void)
{
    TlSvWriter writer = tl_sv_writer_new();
    writer.base = 0x20000000;
    writer.shift = 2;
    tl_sv_write_start(&writer, 0, "O=FreeRTOS", 0);
    tl_sv_write_named(&writer, 0, "Low", SV_TASK_INFO, LOW, 1);
    tl_sv_write_named(&writer, 0, "High", SV_TASK_INFO, HIGH, 2);
    tl_sv_write_named(&writer, 0, "Bus", SV_NAME_RESOURCE, BUS);
    tl_sv_write(&writer, 0, SV_RUN, HIGH);
    return writer;
}

TL_TEST(test_inheritance_shows_a_mutex_and_its_holder_after_a_late_start)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 10, SV_TAKE, BUS, -1);
    tl_sv_write(&out, 11, SV_INHERIT, LOW);
    tl_sv_write(&out, 12, SV_END_CALL, SV_INHERIT, 1);
    tl_sv_write(&out, 13, SV_PLACE, 0, -1);
    tl_sv_write(&out, 14, SV_RUN, LOW);
    tl_sv_write(&out, 20, SV_SEND, BUS, (0 - out.base) >> out.shift, 0, 0);
    tl_sv_write(&out, 21, SV_DISINHERIT, LOW);
    tl_sv_write(&out, 22, SV_END_CALL, SV_DISINHERIT, 1);
    tl_sv_write(&out, 23, SV_WAKE_WAITER, 0);
    tl_sv_write(&out, 24, SV_READY, HIGH);
    tl_sv_write(&out, 25, SV_END_CALL, SV_WAKE_WAITER, 1);
    tl_sv_write(&out, 26, SV_RUN, HIGH);
    tl_sv_write(&out, 27, SV_COUNT_MUTEX);
    tl_sv_write(&out, 28, SV_END_CALL, SV_TAKE, 1);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    TlEntityId bus = tl_test_find(trace, TL_ENTITY_MUTEX, "Bus");
    TlEntityId low = tl_test_find(trace, TL_ENTITY_TASK, "Low");
    const TlSeries *holders = tl_lock_get_holders(trace, bus);
    assert_int_equal(tl_series_at(holders, 15).value, low);
    assert_int_equal(tl_series_at(holders, 25).value, TL_NO_ENTITY);
    assert_int_equal(tl_series_at(holders, 27).value, tl_test_find(trace, TL_ENTITY_TASK, "High"));
    assert_int_equal(trace->entities[bus].tally.total, 10);
    int32_t lent = 0, own = 0;
    assert_true(tl_snapshot_get_priority(trace, low, 15, &lent) && tl_snapshot_get_priority(trace, low, 25, &own));
    assert_true(lent == 2 && own == 1);
}

TL_TEST(test_a_take_that_fails_holds_nothing)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 1, SV_QUEUE_CREATE, 1, 0, 1);
    tl_sv_write(&out, 2, SV_END_CALL, SV_QUEUE_CREATE, BUS);
    tl_sv_write(&out, 10, SV_TAKE, BUS, 0);
    tl_sv_write(&out, 11, SV_END_CALL, SV_TAKE, 0);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    TlEntityId bus = tl_test_find(trace, TL_ENTITY_MUTEX, "Bus");
    assert_int_equal(trace->entities[bus].tally.n_failures, 1);
    assert_int_equal(trace->entities[bus].first_lane, TL_NO_ENTITY);
}

TL_TEST(test_version_10_claims_no_locks_and_doubts_a_wake_up_by_a_task)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 10, SV_BLOCK, HIGH, 4);
    tl_sv_write(&out, 11, SV_RUN, LOW);
    tl_sv_write(&out, 20, SV_OLD_SEND, BUS, 0, 0, 0);
    tl_sv_write(&out, 21, SV_READY, HIGH);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    const TlColumn *clues = &trace->entities[tl_test_find(trace, TL_ENTITY_TASK, "High")].clues;
    assert_false(trace->facts & (TL_FACT_LOCKS | TL_FACT_WAIT_OBJECTS));
    assert_int_equal(clues->length, 1);
    assert_int_equal(tl_column_get(clues, TlClue, 0)->kind, TL_CLUE_HANDOVER);
}

TL_TEST(test_a_heaps_sizes_are_shifted_and_a_null_block_is_a_failure)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 1, SV_EXTENDED, SV_HEAP_DEFINE, BUS, BUS, 1024, 0);
    tl_sv_write(&out, 2, SV_EXTENDED, SV_HEAP_ALLOC, BUS, 0x400, 10);
    tl_sv_write(&out, 3, SV_EXTENDED, SV_HEAP_ALLOC, BUS, 0x500, 20);
    tl_sv_write(&out, 4, SV_EXTENDED, SV_HEAP_FREE, BUS, 0x400);
    tl_sv_write(&out, 5, SV_EXTENDED, SV_HEAP_ALLOC, BUS, (0 - out.base) >> out.shift, 5000);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    const TlEntity *heap = &trace->entities[tl_test_find(trace, TL_ENTITY_HEAP, "Bus")];
    assert_true(heap->capacity == 4096 && heap->tally.peak == 120 && heap->tally.total == 80);
    assert_int_equal(heap->tally.n_failures, 1);
}

TL_TEST(test_a_marker_closes_its_latest_start_but_none_across_a_loss)
{
    g_auto(TlSvWriter) out = begin();
    tl_sv_write(&out, 10, SV_MARKER_START, 7);
    tl_sv_write(&out, 20, SV_MARKER_START, 7);
    tl_sv_write(&out, 25, SV_MARKER_STOP, 7);
    tl_sv_write(&out, 30, SV_OVERFLOW, 0);
    tl_sv_write(&out, 40, SV_MARKER_STOP, 7);
    tl_sv_write_named(&out, 50, "Late", SV_EXTENDED, SV_NAME_MARKER, 7);
    g_autoptr(TlSnapshot) trace = tl_sv_writer_decode(&out);
    const TlSpans *spans = &trace->entities[tl_test_find(trace, TL_ENTITY_REGION, "Late")].spans;
    assert_int_equal(tl_spans_get_length(spans), 1);
    assert_int_equal(tl_spans_get(spans, 0)->start_ns, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_inheritance_shows_a_mutex_and_its_holder_after_a_late_start),
        cmocka_unit_test(test_a_take_that_fails_holds_nothing),
        cmocka_unit_test(test_version_10_claims_no_locks_and_doubts_a_wake_up_by_a_task),
        cmocka_unit_test(test_a_heaps_sizes_are_shifted_and_a_null_block_is_a_failure),
        cmocka_unit_test(test_a_marker_closes_its_latest_start_but_none_across_a_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
