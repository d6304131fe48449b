/* Locks, semaphores and queues: the waits for them, their holds, levels and items, and who holds them at the end of a
 * range. */
#include "tl-object-use.h"
#include "tl-range-tallies.h"
#include "tl-reports.h"

#include "tl-levels.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

typedef struct {
    TlEntityId id;
    TlTally waits;
    TlObjectUse use;
    int64_t contention_ns;
    GArray *waiters; /* TlEntityId; NULL for none */
} Object;

static void clear_object(void *item)
{
    g_clear_pointer(&((Object *)item)->waiters, g_array_unref);
}

static void add_kind(TlTable *table, const TlEntity *object)
{
    const char *key = "other";
    const char *label = _("Other");
    if (object->kind == TL_ENTITY_MUTEX) {
        key = "mutex";
        label = _("Mutex");
    } else if (object->kind == TL_ENTITY_SEMAPHORE) {
        key = "semaphore";
        label = object->flags & TL_ENTITY_IS_LOCK ? _("Semaphore as lock") : _("Semaphore");
    } else if (object->kind == TL_ENTITY_QUEUE) {
        key = "queue";
        label = _("Queue");
    }
    tl_table_add_text(table, "kind", _("Kind"), key)->label = label;
}

static void add_waits(TlTable *table, const Object *row)
{
    const TlTally *waits = &row->waits;
    bool is_recorded = table->query->snapshot->facts & TL_FACT_WAIT_OBJECTS || waits->count + waits->n_failures > 0;
    bool has_waited = waits->peak > 0;
    TlCell *total = tl_table_add_if(table, "wait_total_ns", _("Waited"), TL_CELL_DURATION, is_recorded, waits->total);
    total->label = is_recorded ? NULL : _("not recorded");
    tl_table_add_if(table, "waits", _("Waits"), TL_CELL_NUMBER, is_recorded, (int64_t)waits->count);
    tl_table_add_if(table, "wait_max_ns", _("Longest"), TL_CELL_DURATION, has_waited, waits->peak)->target =
        tl_target_for_moment(waits->peak_task, waits->peak_ns);
    tl_table_add_time(table, "wait_max_time_ns", "wait_max_offset_ns", _("Longest At"),
                      has_waited ? waits->peak_ns : TL_TIME_MIN)
        ->position = TL_POSITION_IF_ROOM;
    tl_table_add_total(table, "failed", _("Failed"), TL_CELL_NUMBER, waits->n_failures)->is_known = is_recorded;
    TlCell *contention =
        tl_table_add_total(table, "contention_ns", _("Contention"), TL_CELL_DURATION, row->contention_ns);
    contention->is_known = is_recorded;
    contention->position = TL_POSITION_EARLY;
}

/* The greatest takes in the level that holds when the range begins. */
static void add_levels(TlTable *table, const TlEntity *object)
{
    TlRange range = table->query->range;
    TlSeriesCursor cursor;
    TlSeriesSummary levels = { .min = 1 };
    tl_series_cursor_init_before(&cursor, &object->series, range.start_ns);
    if (object->series.kind == TL_SERIES_NUMBERS)
        tl_series_cursor_summarize(&cursor, (TlRange){ range.start_ns, range.end_ns + 1 }, &levels);
    tl_table_add_if(table, "level_last", _("Last Level"), TL_CELL_NUMBER, cursor.interval.state != TL_STATE_NONE,
                    cursor.interval.value)
        ->position = TL_POSITION_IF_ROOM;
    tl_table_add_if(table, "level_max", _("Peak Level"), TL_CELL_NUMBER, levels.min <= levels.max,
                    MAX(levels.max, tl_levels_find_spike(object, range).level));
    tl_table_add_if(table, "capacity", _("Capacity"), TL_CELL_NUMBER, object->capacity > 0, object->capacity);
}

static void add_holds(TlTable *table, const TlEntity *object, const TlTally *holds)
{
    bool is_known = object->flags & TL_ENTITY_IS_LOCK;
    bool was_held = is_known && holds->peak > 0;
    tl_table_add_if(table, "holds", _("Holds"), TL_CELL_NUMBER, is_known, (int64_t)holds->count)->position =
        TL_POSITION_IF_ROOM;
    tl_table_add_if(table, "hold_total_ns", _("Held"), TL_CELL_DURATION, is_known, holds->total)->position =
        TL_POSITION_IF_ROOM;
    tl_table_add_if(table, "hold_max_ns", _("Longest Hold"), TL_CELL_DURATION, was_held, holds->peak)->target =
        tl_target_for_stretch(holds->peak_task, (TlRange){ holds->peak_ns, holds->peak_ns + holds->peak });
    tl_table_add_time(table, "hold_max_time_ns", "hold_max_offset_ns", NULL, was_held ? holds->peak_ns : TL_TIME_MIN);
    tl_table_add_entity(table, "hold_max_task", _("Longest Hold By"), holds->peak_task)->position = TL_POSITION_IF_ROOM;
}

static void add_items(TlTable *table, const TlEntity *object, const TlObjectUse *use)
{
    const TlTally *items = &use->items;
    bool is_queue = object->kind == TL_ENTITY_QUEUE;
    bool has_items = is_queue && items->count > 0;
    tl_table_add_if(table, "items", NULL, TL_CELL_NUMBER, is_queue, (int64_t)items->count);
    tl_table_add_if(table, "queued_mean_ns", _("Mean in Queue"), TL_CELL_DURATION, has_items,
                    has_items ? items->total / (int64_t)items->count : 0)
        ->position = TL_POSITION_IF_ROOM;
    bool has_longest = has_items && items->peak > 0;
    tl_table_add_if(table, "queued_max_ns", _("Longest in Queue"), TL_CELL_DURATION, has_items, items->peak)->target =
        tl_target_for_stretch(items->peak_task, (TlRange){ items->peak_ns, items->peak_ns + items->peak });
    tl_table_add_time(table, "queued_max_time_ns", "queued_max_offset_ns", NULL,
                      has_longest ? items->peak_ns : TL_TIME_MIN);
}

static void add_sends(TlTable *table, const Object *row)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    bool is_known = snapshot->entities[row->id].kind == TL_ENTITY_QUEUE && snapshot->facts & TL_FACT_SENDS;
    TlCell *failed =
        tl_table_add_total(table, "failed_sends", _("Failed Sends"), TL_CELL_NUMBER, (int64_t)row->use.n_failed_sends);
    failed->is_known = is_known;
    failed->is_alarming = row->use.n_failed_sends > 0;
    failed->target =
        tl_target_for_moment(row->use.n_failed_sends > 0 ? row->id : TL_NO_ENTITY, row->use.first_failed_send_ns);
    tl_table_add_if(table, "blocked_sends", NULL, TL_CELL_NUMBER, is_known, (int64_t)row->use.room_waits.count);
}

static void fill_object(TlTable *table, const void *item)
{
    const Object *row = item;
    const TlQuery *query = table->query;
    const TlEntity *object = &query->snapshot->entities[row->id];
    tl_table_add_entity(table, "name", _("Name"), row->id);
    tl_table_add_text(table, "id", NULL, object->id);
    add_kind(table, object);
    tl_table_add(table, "is_lock", NULL, TL_CELL_FLAG,
                 object->kind == TL_ENTITY_MUTEX || object->flags & TL_ENTITY_IS_LOCK);
    add_waits(table, row);
    add_levels(table, object);
    tl_table_add_entity(table, "holder", _("Still Held By"),
                        tl_lock_find_holder(query->snapshot, row->id, query->range.end_ns));
    tl_table_add_entities(table, "waiting", _("Still Waiting"), row->waiters ? (void *)row->waiters->data : NULL,
                          row->waiters ? row->waiters->len : 0);
    add_holds(table, object, &row->use.holds);
    add_items(table, object, &row->use);
    add_sends(table, row);
}

static int compare_ids(const void *object, const void *id)
{
    return (int)((const Object *)object)->id - (int)((const Object *)id)->id;
}

static void add_waiter(GArray *objects, const TlQuery *query, TlEntityId task)
{
    TlInterval wait = tl_series_at(&query->snapshot->entities[task].series, query->range.end_ns);
    Object awaited = { TL_NO_ENTITY };
    guint index;
    if (wait.state != TL_STATE_BLOCKED || !tl_wait_find_cause(query->snapshot, task, wait.start_ns, &awaited.id) ||
        !g_array_binary_search(objects, &awaited, compare_ids, &index))
        return;
    Object *object = &g_array_index(objects, Object, index);
    if (object->waiters == NULL)
        object->waiters = g_array_new(FALSE, FALSE, sizeof task);
    g_array_append_val(object->waiters, task);
}

/* Timers, channels and the like are listed only if a task waited for them. */
static bool is_listed(const TlEntity *entity, const TlTally *waits)
{
    return entity->kind == TL_ENTITY_MUTEX || entity->kind == TL_ENTITY_SEMAPHORE || entity->kind == TL_ENTITY_QUEUE ||
           (entity->kind == TL_ENTITY_OBJECT && (waits->count + waits->n_failures > 0 || waits->total > 0));
}

/* A consumer that waits for work is idle, and keeps nothing from being done. */
static int64_t get_contention(const TlEntity *object, const TlTally *waits, const TlObjectUse *use)
{
    bool is_lock = object->kind == TL_ENTITY_MUTEX || object->flags & (TL_ENTITY_IS_LOCK | TL_ENTITY_IS_STALL);
    return is_lock ? waits->total : use->room_waits.total;
}

static int compare_contention(const void *a, const void *b)
{
    const Object *first = a;
    const Object *second = b;
    if (first->contention_ns != second->contention_ns)
        return first->contention_ns > second->contention_ns ? -1 : 1;
    if (first->use.n_failed_sends != second->use.n_failed_sends)
        return first->use.n_failed_sends > second->use.n_failed_sends ? -1 : 1;
    return (first->use.items.peak < second->use.items.peak) - (first->use.items.peak > second->use.items.peak);
}

static TlTable *make_objects(TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    g_autofree TlTally *tallies = tl_query_dup_tallies(query);
    g_autofree TlObjectUse *uses = tl_query_dup_object_uses(query);
    GArray *objects = g_array_new(FALSE, FALSE, sizeof(Object));
    g_array_set_clear_func(objects, clear_object);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (is_listed(&snapshot->entities[id], &tallies[id]))
            g_array_append_vals(objects,
                                (&(Object){ id, tallies[id], uses[id],
                                            get_contention(&snapshot->entities[id], &tallies[id], &uses[id]) }),
                                1);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK)
            add_waiter(objects, query, id);
    g_array_sort(objects, compare_contention);

    TlTable *table = tl_table_new(query, fill_object, NULL, objects);
    table->empty_text = _("No mutexes, semaphores or queues were recorded.");
    if (tl_snapshot_has_loss(snapshot, query->range))
        table->remark = g_strdup(_("Events were lost, so waits, failures and peaks may be missing"));
    return table;
}

const TlReport tl_object_reports[] = {
    { "objects", N_("Objects"), make_objects, N_("Select an object for its history and its lanes") },
    { NULL },
};
