/* The tables that are about the whole trace: objects, memory and properties. */
#include "tl-reports.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

static void add_moment(TlSheet *sheet, const char *title, const TlSnapshot *snapshot, TlEntityId lane, int64_t time_ns,
                       bool is_known)
{
    TlCell *cell = tl_sheet_add(sheet, title, TL_CELL_TIME, time_ns - snapshot->range.start_ns);
    cell->is_blank = !is_known;
    if (is_known)
        cell->target = tl_item_for_moment(snapshot, lane, time_ns);
}

static GHashTable *list_waiters(const TlSnapshot *snapshot)
{
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        void *object = GUINT_TO_POINTER(snapshot->entities[id].awaited);
        const char *others = g_hash_table_lookup(names, object);
        if (object != NULL && (others == NULL || g_utf8_strlen(others, -1) < TL_EVENT_MAX_ARGS))
            g_hash_table_insert(names, object, g_strjoin(", ", snapshot->entities[id].name, others, NULL));
    }
    return names;
}

static const char *get_object_kind(const TlEntity *object, const TlTally *waits)
{
    switch (object->kind) {
    case TL_ENTITY_MUTEX:
        return _("Mutex");
    case TL_ENTITY_SEMAPHORE:
        return object->flags & TL_ENTITY_IS_LOCK ? _("Semaphore as lock") : _("Semaphore");
    case TL_ENTITY_QUEUE:
        return _("Queue");
    default:
        return object->kind == TL_ENTITY_OBJECT && waits->count + waits->n_failures > 0 ? _("Other") : NULL;
    }
}

static TlSheet *make_objects(const TlSnapshot *snapshot, TlReportScope scope G_GNUC_UNUSED)
{
    TlSheet *sheet = tl_sheet_new(snapshot, _("No mutexes, semaphores or queues were recorded."));
    g_autoptr(GHashTable) waiters = list_waiters(snapshot);
    g_autofree TlTally *tallies = tl_waits_dup_tallies(snapshot);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *object = &snapshot->entities[id];
        const TlTally *waits = &tallies[id];
        if (get_object_kind(object, waits) == NULL)
            continue;
        TlInterval level = tl_series_at(&object->series, snapshot->range.end_ns);
        tl_sheet_add_entity(sheet, _("Name"), snapshot, id);
        tl_sheet_add(sheet, _("Waited"), TL_CELL_DURATION, waits->total);
        tl_sheet_add_text(sheet, _("Kind"), get_object_kind(object, waits));
        tl_sheet_add(sheet, _("Waits"), TL_CELL_NUMBER, (int64_t)waits->count);
        TlCell *longest = tl_sheet_add_unless_zero(sheet, _("Longest"), TL_CELL_DURATION, waits->peak);
        longest->target = tl_item_for_moment(snapshot, waits->peak_task, waits->peak_ns);
        tl_sheet_add_unless_zero(sheet, _("Failed"), TL_CELL_NUMBER, waits->n_failures);
        tl_sheet_add(sheet, _("Last Level"), TL_CELL_NUMBER, level.value)->is_blank = level.state == TL_STATE_NONE;
        tl_sheet_add_entity(sheet, _("Still Held By"), snapshot,
                            tl_lock_find_holder(snapshot, id, snapshot->range.end_ns));
        tl_sheet_add_text(sheet, _("Still Waiting"), g_hash_table_lookup(waiters, GUINT_TO_POINTER(id)));
        tl_sheet_end_row(sheet);
    }
    sheet->remark = _("Select an object for its history and its lanes");
    tl_sheet_finish(sheet)->rows.sort(&sheet->rows, 1, true);
    return sheet;
}

static void add_heap_row(TlSheet *sheet, const TlSnapshot *snapshot, TlEntityId heap, TlEntityId id)
{
    const TlEntity *entity = &snapshot->entities[id];
    const TlColumn *failures = &snapshot->entities[heap].entries;
    tl_sheet_add_entity(sheet, _("Heap"), snapshot, heap);
    if (id != heap && entity->number != TL_NO_ENTITY)
        tl_sheet_add_entity(sheet, _("Allocated By"), snapshot, entity->number);
    else
        tl_sheet_add_text(sheet, _("Allocated By"), id == heap ? _("All") : _("Start-up or no task"));
    tl_sheet_add(sheet, _("Peak Bytes"), TL_CELL_NUMBER, entity->tally.peak);
    add_moment(sheet, _("Peak At"), snapshot, heap, entity->tally.peak_ns, entity->tally.peak > 0);
    tl_sheet_add(sheet, _("Blocks Not Freed"), TL_CELL_NUMBER, (int64_t)entity->tally.count);
    tl_sheet_add(sheet, _("Bytes Not Freed"), TL_CELL_NUMBER, entity->tally.total);
    tl_sheet_add(sheet, _("Failed"), TL_CELL_NUMBER, entity->tally.n_failures);
    bool has_failed = id == heap && failures->length > 0;
    int64_t failure_ns = has_failed ? *tl_column_get(failures, int64_t, 0) : snapshot->range.start_ns;
    TlCell *first = tl_sheet_add(sheet, _("First Failure"), TL_CELL_TIME, failure_ns - snapshot->range.start_ns);
    first->is_blank = !has_failed;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, failure_ns));
    for (const TlEvent *event;
         has_failed && first->target.kind == TL_ITEM_NONE && (event = tl_event_reader_next(&reader)) != NULL;)
        if (event->kind == TL_EVENT_ALLOCATION_FAILED)
            first->target = tl_item_for_event(event, reader.row - 1);
    tl_sheet_end_row(sheet);
}

static TlSheet *make_heaps(const TlSnapshot *snapshot, TlReportScope scope G_GNUC_UNUSED)
{
    TlSheet *sheet = tl_sheet_new(snapshot, _("No allocations from a heap were recorded."));
    g_autoptr(GArray) heaps = tl_snapshot_list(snapshot, TL_ENTITY_HEAP);
    for (size_t i = 0; i < heaps->len; i++) {
        TlEntityId heap = g_array_index(heaps, TlEntityId, i);
        if (snapshot->entities[heap].first_lane != TL_NO_ENTITY)
            add_heap_row(sheet, snapshot, heap, heap);
        for (TlEntityId share = 0; (share = tl_snapshot_next_lane(snapshot, heap, TL_ENTITY_HEAP_SHARE, share)) != 0;)
            add_heap_row(sheet, snapshot, heap, share);
    }
    sheet->remark = tl_spans_get_length(&snapshot->losses) > 0
                        ? _("Events were lost, so a block may have been freed unseen")
                        : _("Blocks allocated during the trace. The heap’s free room is not shown");
    return tl_sheet_finish(sheet);
}

static TlSheet *make_stacks(const TlSnapshot *snapshot, TlReportScope scope G_GNUC_UNUSED)
{
    TlSheet *sheet = tl_sheet_new(snapshot, _("No stack samples were recorded. Turn on the recorder’s stack monitor."));
    g_autoptr(GArray) lanes = tl_snapshot_list(snapshot, TL_ENTITY_STACK_LANE);
    for (size_t i = 0; i < lanes->len; i++) {
        TlEntityId id = g_array_index(lanes, TlEntityId, i);
        const TlEntity *lane = &snapshot->entities[id];
        tl_sheet_add_entity(sheet, _("Task"), snapshot, lane->parent);
        tl_sheet_add(sheet, _("Least Free Stack"), TL_CELL_NUMBER, lane->tally.peak);
        add_moment(sheet, _("Seen At"), snapshot, lane->parent, lane->tally.peak_ns, true);
        tl_sheet_add(sheet, _("Samples"), TL_CELL_NUMBER, (int64_t)lane->tally.count);
        tl_sheet_end_row(sheet);
    }
    sheet->remark = _("In the kernel’s own unit, bytes or words. A task that was not sampled is not listed");
    tl_sheet_finish(sheet)->rows.sort(&sheet->rows, 1, false);
    return sheet;
}

static void add_property(TlSheet *sheet, const char *label, const char *value)
{
    tl_sheet_add_text(sheet, _("Property"), label);
    tl_sheet_add_text(sheet, _("Value"), value);
    tl_sheet_end_row(sheet);
}

static TlSheet *make_properties(const TlSnapshot *snapshot, TlReportScope scope G_GNUC_UNUSED)
{
    TlSheet *sheet = tl_sheet_new(snapshot, "");
    add_property(sheet, _("Format"), snapshot->format);
    add_property(sheet, _("Duration"), tl_duration_format_exact(tl_range_length(snapshot->range)).text);
    for (size_t i = 0; i < snapshot->n_properties; i++)
        add_property(sheet, snapshot->properties[i].label, snapshot->properties[i].value);
    for (size_t i = 0; i < snapshot->n_warnings; i++) {
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(&snapshot->warnings[i]);
        g_autofree char *label =
            whereabouts[0] != '\0' ? g_strdup_printf(_("Warning (%s)"), whereabouts) : g_strdup(_("Warning"));
        add_property(sheet, label, snapshot->warnings[i].message);
    }
    if (snapshot->n_warnings == 0)
        add_property(sheet, _("Warnings"), _("None"));
    return tl_sheet_finish(sheet);
}

const TlReport tl_object_reports[] = { { N_("Objects"), make_objects }, { NULL } };
const TlReport tl_memory_reports[] = { { N_("Heaps"), make_heaps }, { N_("Stacks"), make_stacks }, { NULL } };
const TlReport tl_property_reports[] = { { N_("Properties"), make_properties }, { NULL } };
