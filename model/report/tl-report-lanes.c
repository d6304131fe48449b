/* What the timeline draws, as tables: the states at an instant, the intervals of each task, and the flows between them.
 */
#include "tl-reports.h"

#include <glib/gi18n.h>

static void add_state(TlTable *table, TlState state)
{
    tl_table_add_text(table, "state", _("State"), tl_state_get_key(state))->label = tl_state_get_label(state);
}

/* States at an instant */

typedef struct {
    TlEntityId id;
    int64_t time_ns;
} Instant;

static void fill_instant(TlTable *table, const void *item)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const Instant *instant = item;
    const TlEntity *entity = &snapshot->entities[instant->id];
    TlEntityKind listed = GPOINTER_TO_UINT(table->context);
    /* A series goes on beyond both ends of its trace, but nothing is known there. */
    TlInterval interval = { .state = TL_STATE_NONE };
    if (instant->time_ns >= snapshot->range.start_ns && instant->time_ns <= snapshot->range.end_ns)
        interval = tl_series_at(&entity->series, instant->time_ns);
    TlEntityId cpu = entity->kind == TL_ENTITY_CPU ? instant->id
                     : tl_state_is_busy(interval.state)
                         ? tl_snapshot_find_cpu_of(snapshot, instant->id, instant->time_ns)
                         : TL_NO_ENTITY;
    if (listed == TL_ENTITY_NONE) {
        tl_table_add_time(table, "time_ns", "offset_ns", NULL, instant->time_ns);
        tl_table_add_text(table, "kind", NULL, entity->kind == TL_ENTITY_CPU ? "cpu" : "task");
    }
    tl_table_add_entity(table, "name", listed == TL_ENTITY_CPU ? _("CPU") : _("Task"), instant->id)->target =
        tl_target_for_moment(instant->id, instant->time_ns);
    if (listed != TL_ENTITY_CPU)
        tl_table_add_text(table, "id", _("Id"), entity->id);
    add_state(table, interval.state);
    tl_table_add_if(table, "cpu", listed == TL_ENTITY_CPU ? NULL : _("CPU"), TL_CELL_NUMBER, cpu != TL_NO_ENTITY,
                    snapshot->entities[cpu].number);
    if (listed != TL_ENTITY_TASK)
        tl_table_add_entity(table, "holder", _("Held By"), interval.value);
}

static void add_instants(GArray *rows, const TlQuery *query, TlEntityKind kind, int64_t time_ns)
{
    g_autoptr(GArray) ids = tl_snapshot_list(query->snapshot, kind);
    for (guint i = 0; i < ids->len; i++) {
        Instant instant = { g_array_index(ids, TlEntityId, i), time_ns };
        if (kind == TL_ENTITY_CPU || tl_query_wants_task(query, instant.id))
            g_array_append_val(rows, instant);
    }
}

TlTable *tl_report_states(TlQuery *query, const int64_t *times_ns, size_t n_times, TlEntityKind kind)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Instant));
    for (size_t i = 0; i < n_times; i++) {
        if (kind != TL_ENTITY_CPU)
            add_instants(rows, query, TL_ENTITY_TASK, times_ns[i]);
        if (kind != TL_ENTITY_TASK)
            add_instants(rows, query, TL_ENTITY_CPU, times_ns[i]);
    }
    return tl_table_new(query, fill_instant, GUINT_TO_POINTER(kind), rows);
}

/* Intervals */

typedef struct {
    TlEntityId lane, owner;
    TlSeriesCursor cursor;
} Interval;

static TlRange get_range(const TlQuery *query, const Interval *row)
{
    return tl_range_clip((TlRange){ row->cursor.interval.start_ns, row->cursor.interval.end_ns }, query->range);
}

static void fill_interval(TlTable *table, const void *item)
{
    const Interval *row = item;
    TlRange range = get_range(table->query, row);
    tl_table_add_entity(table, "task", _("Task"), row->owner)->target = tl_target_for_moment(row->lane, range.start_ns);
    tl_table_add_text(table, "id", _("Id"), table->query->snapshot->entities[row->owner].id);
    add_state(table, row->cursor.interval.state);
    tl_table_add_time(table, "start_ns", "offset_ns", _("Start"), range.start_ns);
    tl_table_add(table, "end_ns", NULL, TL_CELL_NUMBER, range.end_ns);
    tl_table_add(table, "duration_ns", _("Duration"), TL_CELL_DURATION, tl_range_length(range));
}

static bool begin_next_lane(const TlQuery *query, Interval *row)
{
    while (++row->lane < query->snapshot->n_entities) {
        const TlEntity *lane = &query->snapshot->entities[row->lane];
        row->owner = lane->kind == TL_ENTITY_TASK ? row->lane : lane->parent;
        if ((lane->kind == TL_ENTITY_TASK || lane->kind == TL_ENTITY_INTERRUPT_LANE) &&
            tl_query_wants_task(query, row->owner)) {
            tl_series_cursor_init(&row->cursor, &lane->series, query->range.start_ns);
            return true;
        }
    }
    return false;
}

static bool read_next_interval(TlTable *table, uint64_t index G_GNUC_UNUSED, void *item)
{
    const TlQuery *query = table->query;
    Interval *row = item;
    do {
        bool goes_on = row->lane != TL_NO_ENTITY && row->cursor.interval.end_ns < query->range.end_ns &&
                       tl_series_cursor_next(&row->cursor);
        if (!goes_on && !begin_next_lane(query, row))
            return false;
    } while (row->cursor.interval.state == TL_STATE_NONE || tl_range_length(get_range(query, row)) == 0);
    return true;
}

TlTable *tl_report_intervals(TlQuery *query)
{
    return tl_table_new_lazy(query, fill_interval, NULL, read_next_interval, sizeof(Interval));
}

/* Flows */

typedef struct {
    TlSpan span;
    size_t next_index;
} Flow;

static void fill_flow(TlTable *table, const void *item)
{
    const TlSpan *flow = &((const Flow *)item)->span;
    int64_t send_ns = flow->reversed ? flow->end_ns : flow->start_ns;
    int64_t receive_ns = flow->reversed ? flow->start_ns : flow->end_ns;
    tl_table_add_entity(table, "from", _("From"), flow->from)->target = tl_target_for_moment(flow->from, send_ns);
    tl_table_add_entity(table, "to", _("To"), flow->to)->target = tl_target_for_moment(flow->to, receive_ns);
    tl_table_add_time(table, "send_ns", "offset_ns", _("Sent"), send_ns);
    tl_table_add_time(table, "recv_ns", "recv_offset_ns", _("Received"), receive_ns);
    tl_table_add(table, "duration_ns", _("Duration"), TL_CELL_DURATION, receive_ns - send_ns);
    tl_table_add_if(table, "tag", _("Tag"), TL_CELL_NUMBER, flow->value != TL_FLOW_UNKNOWN, flow->value);
    tl_table_add_if(table, "bytes", _("Bytes"), TL_CELL_NUMBER, flow->detail != TL_FLOW_UNKNOWN, flow->detail);
}

static bool read_next_flow(TlTable *table, uint64_t index G_GNUC_UNUSED, void *item)
{
    const TlQuery *query = table->query;
    const TlSpans *flows = &query->snapshot->flows;
    Flow *row = item;
    for (size_t i = row->next_index; (i = tl_spans_find(flows, i, query->range)) < tl_spans_get_length(flows); i++) {
        *row = (Flow){ *tl_spans_get(flows, i), i + 1 };
        if (tl_query_wants_task(query, row->span.from) || tl_query_wants_task(query, row->span.to))
            return true;
    }
    return false;
}

TlTable *tl_report_links(TlQuery *query)
{
    return tl_table_new_lazy(query, fill_flow, NULL, read_next_flow, sizeof(Flow));
}

/* It counts from 1, since the item that tells the columns is zeroed. */
static void fill_message(TlTable *table, const void *item)
{
    size_t number = *(const size_t *)item;
    fill_flow(table, &(Flow){ number > 0 ? *tl_spans_get(&table->query->snapshot->flows, number - 1) : (TlSpan){ 0 } });
}

TlTable *tl_report_messages(TlQuery *query)
{
    g_autoptr(TlTable) links = tl_report_links(query);
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (Flow flow = { 0 };
         tl_snapshot_keep_going(query->snapshot, query->progress) && read_next_flow(links, 0, &flow);)
        g_array_append_val(numbers, flow.next_index);
    TlTable *table = tl_table_new(query, fill_message, NULL, numbers);
    table->empty_text = _("No task is seen to send another a message.");
    return table;
}
