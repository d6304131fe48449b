/* The builder and the analyses of its snapshots, on traces that are small enough to work out by hand. */
#include "tl-test.h"

#include "tl-cpu-use.h"
#include "tl-flows.h"
#include "tl-stats.h"
#include "tl-waits.h"

static void mark(TlBuilder *builder, int64_t time_ns, TlEventKind kind, TlEntityId task, TlEntityId object)
{
    tl_builder_add_event(builder, &(TlEvent){ .time_ns = time_ns, .kind = kind, .task = task, .object = object });
}

static TlBuilder *builder_from_0(void)
{
    TlBuilder *builder = tl_builder_new();
    mark(builder, 0, TL_EVENT_OTHER, TL_NO_ENTITY, TL_NO_ENTITY);
    return builder;
}

static TlSnapshot *end_at(TlBuilder *builder, int64_t time_ns)
{
    mark(builder, time_ns, TL_EVENT_OTHER, TL_NO_ENTITY, TL_NO_ENTITY);
    return tl_builder_snapshot(builder);
}

TL_TEST(test_a_carried_level_is_known_only_while_each_freed_size_is)
{
    for (int64_t address = 1; address <= 2; address++) {
        g_autoptr(TlBuilder) builder = tl_builder_new();
        TlCarriedHeap carried = { "", "Heap", 100, 4096, true, true, &(TlCarriedBlock){ 1, 40 }, 1 };
        tl_builder_set_carried(builder, &(TlCarried){ .heaps = &carried, .n_heaps = 1 });
        TlEntityId id = tl_builder_get_unnamed_heap(builder);
        tl_builder_add_event(builder, &(TlEvent){ 10, TL_EVENT_FREE, .object = id, .value = -1, .detail = address });
        tl_builder_finish(builder);
        const TlEntity *heap = tl_builder_get_entity(builder, id);
        assert_int_equal(heap->capacity, 4096);
        assert_int_equal(heap->initial_bytes, address == 1 ? 100 : 0);
        assert_int_equal((heap->flags & TL_ENTITY_HAS_FIRST_LEVEL) != 0, address == 1);
    }
}

TL_TEST(test_a_snapshot_outlives_its_builder_and_never_changes)
{
    TlBuilder *builder = builder_from_0();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "before\xff");
    tl_builder_set_preexisting(builder, task);
    tl_builder_set_task_state(builder, task, 10, TL_STATE_RUNNING);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 20);
    g_autofree char *before = tl_test_dump(snapshot);

    tl_builder_set_name(builder, task, "after");
    tl_builder_warn(builder, TL_NOWHERE, "Later.");
    for (int64_t time_ns = 20; time_ns < 5000; time_ns++) {
        mark(builder, time_ns, TL_EVENT_SWITCH, task, tl_builder_add_entity(builder, TL_ENTITY_TASK, "more"));
        tl_builder_set_task_state(builder, task, time_ns, time_ns % 2 ? TL_STATE_READY : TL_STATE_BLOCKED);
    }
    tl_builder_free(builder);

    g_autofree char *after = tl_test_dump(snapshot);
    assert_string_equal(after, before);
    assert_string_equal(snapshot->entities[task].name, "before\uFFFD");
    assert_steps(snapshot, task, "0 unknown, 10 running");
}

TL_TEST(test_a_late_idle_name_changes_the_past)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId cpu = tl_builder_get_cpu(builder, 3);
    TlEntityId idle = tl_builder_add_entity(builder, TL_ENTITY_TASK, "idle");
    TlEntityId work = tl_builder_add_entity(builder, TL_ENTITY_TASK, "work");
    tl_builder_set_cpu_state(builder, cpu, 5, TL_STATE_RUNNING, idle);
    tl_builder_set_cpu_state(builder, cpu, 8, TL_STATE_SYSCALL, work);
    tl_builder_set_idle(builder, idle, true);
    tl_builder_set_cpu_state(builder, cpu, 9, TL_STATE_RUNNING, idle);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 10);

    assert_steps(snapshot, cpu, "0 unknown, 5 idle idle, 8 syscall work, 9 idle idle");
    assert_int_equal(snapshot->n_cpus, 4);
}

TL_TEST(test_regions_count_calls_once_and_leave_out_pauses_and_unfinished_ones)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    TlEntityId step = tl_builder_get_region(builder, "Step");
    TlEntityId namesake = tl_builder_add_entity(builder, TL_ENTITY_REGION, "Step");
    assert_int_equal(tl_builder_open_region(builder, task, 10, step, TL_REGION_ENTERED), 0);
    assert_int_equal(tl_builder_open_region(builder, task, 12, step, TL_REGION_ENTERED), 1);
    tl_builder_close_region(builder, task, 1, 12);
    tl_builder_set_region_phase(builder, task, 0, 20, TL_REGION_PAUSED);
    tl_builder_set_region_phase(builder, task, 0, 30, TL_REGION_CONTINUED);
    tl_builder_close_region(builder, task, 0, 35);
    assert_int_equal(tl_builder_open_region(builder, task, 35, step, TL_REGION_ENTERED), 0);
    tl_builder_abandon_region(builder, task, 0, 50);
    tl_builder_add_span(builder, namesake, &(TlSpan){ .start_ns = 0, .end_ns = 100 });
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 100);

    assert_steps(snapshot, snapshot->entities[task].first_lane,
                 "10 entered Step, 20 paused Step, 30 continued Step, 35 unfinished Step, 50 none");
    g_autoptr(TlStats) whole = tl_stats_new(snapshot, snapshot->range);
    assert_int_equal(whole->regions->len, 1);
    assert_int_equal(g_array_index(whole->regions, TlCallStats, 0).count, 3);
    assert_int_equal(g_array_index(whole->regions, TlCallStats, 0).total_ns, 10 + 5 + 100);
    g_autoptr(TlStats) part = tl_stats_new(snapshot, (TlRange){ 12, 32 });
    assert_int_equal(g_array_index(part->regions, TlCallStats, 0).count, 1);
    assert_int_equal(g_array_index(part->regions, TlCallStats, 0).total_ns, 8 + 2 + 20);
}

TL_TEST(test_an_interrupt_on_two_cpus_at_once_counts_twice)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId timer = tl_builder_add_entity(builder, TL_ENTITY_INTERRUPT, "Timer");
    tl_builder_add_entity(builder, TL_ENTITY_INTERRUPT, "Never");
    for (uint32_t number = 0; number < 2; number++) {
        TlEntityId cpu = tl_builder_get_cpu(builder, number);
        mark(builder, 10, TL_EVENT_INTERRUPT_ENTER, TL_NO_ENTITY, timer);
        tl_builder_set_interrupt_state(builder, timer, cpu, 10, TL_STATE_IRQ);
        tl_builder_set_interrupt_state(builder, timer, cpu, 14, TL_STATE_INTERRUPTED);
        tl_builder_set_interrupt_state(builder, timer, cpu, 19, TL_STATE_NONE);
    }
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 20);
    g_autoptr(TlStats) stats = tl_stats_new(snapshot, snapshot->range);

    assert_int_equal(stats->interrupts->len, 1);
    assert_int_equal(g_array_index(stats->interrupts, TlCallStats, 0).count, 2);
    assert_int_equal(g_array_index(stats->interrupts, TlCallStats, 0).total_ns, 8);
}

TL_TEST(test_a_counter_keeps_every_sample)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId counter = tl_builder_add_entity(builder, TL_ENTITY_COUNTER, "Depth");
    const int64_t samples[][2] = { { 0, 4 }, { 0, 90 }, { 0, 4 }, { 5, 4 }, { 10, -3 } };
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        tl_builder_add_sample(builder, counter, samples[i][0], samples[i][1]);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 10);

    g_autoptr(TlStats) whole = tl_stats_new(snapshot, snapshot->range);
    const TlCounterStats *row = &g_array_index(whole->counters, TlCounterStats, 0);
    assert_true(row->n_samples == 5 && row->last == -3 && row->min == -3 && row->max == 90);
    g_autoptr(TlStats) part = tl_stats_new(snapshot, (TlRange){ 1, 4 });
    row = &g_array_index(part->counters, TlCounterStats, 0);
    assert_true(row->n_samples == 0 && row->last == 4 && row->max == 4);
}

TL_TEST(test_a_wait_has_a_cause_only_while_its_call_is_open)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    TlEntityId giver = tl_builder_add_entity(builder, TL_ENTITY_TASK, "giver");
    TlEntityId lock = tl_builder_add_entity(builder, TL_ENTITY_MUTEX, "lock");
    mark(builder, 10, TL_EVENT_WAIT, task, lock);
    tl_builder_set_task_state(builder, task, 12, TL_STATE_BLOCKED);
    mark(builder, 20, TL_EVENT_WAKE, giver, task);
    tl_builder_set_task_state(builder, task, 20, TL_STATE_READY);
    mark(builder, 32, TL_EVENT_WAIT, task, lock);
    tl_builder_set_task_state(builder, task, 32, TL_STATE_BLOCKED);
    mark(builder, 35, TL_EVENT_WAKE, giver, task);
    tl_builder_set_task_state(builder, task, 35, TL_STATE_RUNNING);
    mark(builder, 36, TL_EVENT_WAIT_FAILED, task, lock);
    tl_builder_set_task_state(builder, task, 38, TL_STATE_BLOCKED);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 40);

    TlEntityId object = TL_NO_ENTITY;
    assert_true(tl_wait_find_cause(snapshot, task, 12, &object));
    assert_int_equal(object, lock);
    assert_false(tl_wait_find_cause(snapshot, task, 38, &object));
    assert_false(tl_wait_find_cause(snapshot, giver, 12, &object));
    assert_int_equal(tl_wake_find_of(snapshot, task, 15).waker, giver);
    assert_int_equal(tl_wake_find_of(snapshot, task, 25).time_ns, 20);
    assert_int_equal(tl_wake_find_of(snapshot, task, 33).waker, TL_NO_ENTITY); /* it timed out */
    assert_int_equal(tl_wake_find_by(snapshot, giver, snapshot->range.start_ns).woken, task);
    TlTally waits = snapshot->entities[lock].tally;
    assert_true(waits.count == 2 && waits.total == 11 && waits.peak == 8 && waits.peak_ns == 12 &&
                waits.n_failures == 1);
}

static void use(TlBuilder *builder, int64_t time_ns, TlEventKind kind, TlEntityId task, TlEntityId object,
                int64_t value, int64_t detail)
{
    tl_builder_add_event(builder,
                         &(TlEvent){ time_ns, kind, .task = task, .object = object, .value = value, .detail = detail });
}

TL_TEST(test_only_locks_have_holders_and_a_loss_forgets_them)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId a = tl_builder_add_entity(builder, TL_ENTITY_TASK, "A");
    TlEntityId b = tl_builder_add_entity(builder, TL_ENTITY_TASK, "B");
    TlEntityId mutex = tl_builder_add_entity(builder, TL_ENTITY_MUTEX, "mutex");
    TlEntityId lock = tl_builder_add_entity(builder, TL_ENTITY_SEMAPHORE, "lock");
    TlEntityId signal = tl_builder_add_entity(builder, TL_ENTITY_SEMAPHORE, "signal");
    TlEntityId queue = tl_builder_add_entity(builder, TL_ENTITY_QUEUE, "queue");
    const struct {
        TlEventKind kind;
        TlEntityId task, object;
        int64_t value;
    } script[] = {
        { TL_EVENT_TAKE, a, mutex, -1 },  { TL_EVENT_TAKE, a, mutex, -1 },         { TL_EVENT_GIVE, a, mutex, -1 },
        { TL_EVENT_TAKE, b, mutex, -1 },  { TL_EVENT_GIVE, a, mutex, -1 }, /* the give is traced after the hand-over */
        { TL_EVENT_TAKE, a, lock, 0 },    { TL_EVENT_GIVE, a, lock, 1 },           { TL_EVENT_TAKE, a, signal, 0 },
        { TL_EVENT_GIVE, b, signal, -1 }, { TL_EVENT_OBJECT_CREATE, a, queue, 1 }, { TL_EVENT_GIVE, a, queue, -1 },
        { TL_EVENT_GIVE, a, queue, -1 },  { TL_EVENT_TAKE, b, queue, -1 },         { TL_EVENT_TAKE, b, queue, -1 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(script); i++)
        use(builder, (int64_t)i + 1, script[i].kind, script[i].task, script[i].object, script[i].value, 0);
    tl_builder_add_loss(builder, TL_NO_ENTITY, (TlRange){ 20, 30 }, 0);
    use(builder, 30, TL_EVENT_GIVE, a, queue, -1, 0);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 40);

    assert_steps(snapshot, snapshot->entities[mutex].first_lane, "1 entered A, 4 entered B, 20 none");
    assert_int_equal(tl_lock_find_holder(snapshot, lock, 6), a);
    assert_int_equal(tl_lock_find_holder(snapshot, signal, 8), TL_NO_ENTITY);
    assert_steps(snapshot, signal, "8 0, 9 none");
    assert_steps(snapshot, queue, "10 0, 11 1, 14 0, 20 none");
}

TL_TEST(test_a_heap_knows_its_peak_and_who_has_not_freed)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId a = tl_builder_add_entity(builder, TL_ENTITY_TASK, "A");
    TlEntityId b = tl_builder_add_entity(builder, TL_ENTITY_TASK, "B");
    TlEntityId heap = tl_builder_add_entity(builder, TL_ENTITY_HEAP, "heap");
    use(builder, 1, TL_EVENT_ALLOCATE, a, heap, 100, 0x10);
    use(builder, 2, TL_EVENT_ALLOCATE, a, heap, 40, 0x20);
    use(builder, 3, TL_EVENT_FREE, b, heap, -1, 0x10);
    use(builder, 4, TL_EVENT_FREE, b, heap, 8, 0x99); /* from before the trace */
    use(builder, 5, TL_EVENT_ALLOCATION_FAILED, b, heap, 9000, 0);
    use(builder, 6, TL_EVENT_STACK_LEFT, b, a, 70, 0);
    use(builder, 7, TL_EVENT_STACK_LEFT, b, a, 12, 0);
    use(builder, 8, TL_EVENT_STACK_LEFT, b, a, 12, 0);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 9);

    assert_steps(snapshot, heap, "1 100, 2 140, 3 40");
    TlTally all = snapshot->entities[heap].tally;
    assert_true(all.count == 1 && all.total == 40 && all.peak == 140 && all.peak_ns == 2 && all.n_failures == 1);
    const TlEntity *share = &snapshot->entities[snapshot->entities[heap].first_lane];
    assert_true(share->number == a && share->tally.count == 1 && share->tally.total == 40);
    TlTally stack = snapshot->entities[snapshot->entities[a].first_lane].tally;
    assert_true(stack.peak == 12 && stack.peak_ns == 7);
}

TL_TEST(test_cpu_use_adds_up_and_counts_switches_and_migrations)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    TlEntityId cpus[] = { tl_builder_get_cpu(builder, 0), tl_builder_get_cpu(builder, 1) };
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    TlEntityId timer = tl_builder_add_entity(builder, TL_ENTITY_INTERRUPT, "timer");
    tl_builder_set_cpu_state(builder, cpus[0], 10, TL_STATE_RUNNING, task);
    tl_builder_set_cpu_state(builder, cpus[0], 12, TL_STATE_IRQ, timer);
    tl_builder_set_cpu_state(builder, cpus[0], 15, TL_STATE_SYSCALL, task);
    tl_builder_set_cpu_state(builder, cpus[0], 20, TL_STATE_IDLE, TL_NO_ENTITY);
    tl_builder_set_cpu_state(builder, cpus[1], 30, TL_STATE_RUNNING, task);
    tl_builder_set_cpu_state(builder, cpus[1], 40, TL_STATE_RUNNING, TL_NO_ENTITY);
    tl_builder_set_cpu_state(builder, cpus[0], 50, TL_STATE_RUNNING, task);
    g_autoptr(TlSnapshot) snapshot = end_at(builder, 100);

    g_autoptr(TlCpuUse) use = tl_cpu_use_new(snapshot, snapshot->range, NULL);
    assert_true(use->by_entity[task].ns == 67 && use->by_entity[task].n_switches == 3 &&
                use->by_entity[task].n_migrations == 2);
    assert_true(use->by_entity[timer].ns == 3 && use->by_entity[TL_NO_ENTITY].ns == 60);
    assert_true(use->idle_ns == 30 && use->unknown_ns == 40 && use->total_ns == 200);
}

TL_TEST(test_warnings_are_counted_and_bounded)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    tl_builder_warn(builder, TL_AT_BYTE(96), "Damage.");
    tl_builder_warn_times(builder, TL_AT_BYTE(200), 2, "Damage.");
    for (int i = 0; i < 500; i++) {
        g_autofree char *message = g_strdup_printf("Kind %d.", i);
        tl_builder_warn(builder, TL_NOWHERE, message);
    }
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);

    g_autofree char *whereabouts = tl_warning_dup_whereabouts(&snapshot->warnings[0]);
    assert_string_equal(whereabouts, "3 times, first at byte 96");
    assert_int_equal(snapshot->n_warnings, TL_MAX_WARNINGS + 1);
    assert_int_equal(tl_test_find_warning(snapshot, "further")->count, 501 - TL_MAX_WARNINGS);
}

TL_TEST(test_limits_are_named)
{
    g_autoptr(TlBuilder) builder = builder_from_0();
    assert_int_not_equal(tl_builder_get_cpu(builder, TL_MAX_CPUS - 1), TL_NO_ENTITY);
    assert_null(tl_builder_get_exceeded_limit(builder));
    assert_int_equal(tl_builder_get_cpu(builder, TL_MAX_CPUS), TL_NO_ENTITY);
    assert_contains(tl_builder_get_exceeded_limit(builder), "4,096 CPUs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_carried_level_is_known_only_while_each_freed_size_is),
        cmocka_unit_test(test_a_snapshot_outlives_its_builder_and_never_changes),
        cmocka_unit_test(test_a_late_idle_name_changes_the_past),
        cmocka_unit_test(test_regions_count_calls_once_and_leave_out_pauses_and_unfinished_ones),
        cmocka_unit_test(test_an_interrupt_on_two_cpus_at_once_counts_twice),
        cmocka_unit_test(test_a_counter_keeps_every_sample),
        cmocka_unit_test(test_a_wait_has_a_cause_only_while_its_call_is_open),
        cmocka_unit_test(test_only_locks_have_holders_and_a_loss_forgets_them),
        cmocka_unit_test(test_a_heap_knows_its_peak_and_who_has_not_freed),
        cmocka_unit_test(test_cpu_use_adds_up_and_counts_switches_and_migrations),
        cmocka_unit_test(test_warnings_are_counted_and_bounded),
        cmocka_unit_test(test_limits_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
