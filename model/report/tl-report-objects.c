/* Locks, semaphores and queues: the waits for them, their levels, and who holds them at the end of a range. */
#include "tl-range-tallies.h"
#include "tl-reports.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

typedef struct {
    TlEntityId id;
    TlTally waits;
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

static void add_waits(TlTable *table, const TlTally *waits)
{
    bool is_recorded = table->query->snapshot->facts & TL_FACT_WAIT_OBJECTS || waits->count + waits->n_failures > 0;
    bool has_waited = waits->peak > 0;
    TlCell *total = tl_table_add_if(table, "wait_total_ns", _("Waited"), TL_CELL_DURATION, is_recorded, waits->total);
    total->position = TL_POSITION_EARLY;
    total->label = is_recorded ? NULL : _("not recorded");
    tl_table_add_if(table, "waits", _("Waits"), TL_CELL_NUMBER, is_recorded, (int64_t)waits->count);
    tl_table_add_if(table, "wait_max_ns", _("Longest"), TL_CELL_DURATION, has_waited, waits->peak)->target =
        tl_target_for_moment(waits->peak_task, waits->peak_ns);
    tl_table_add_time(table, "wait_max_time_ns", "wait_max_offset_ns", _("Longest At"),
                      has_waited ? waits->peak_ns : TL_TIME_MIN)
        ->position = TL_POSITION_IF_ROOM;
    tl_table_add_total(table, "failed", _("Failed"), TL_CELL_NUMBER, waits->n_failures)->is_known = is_recorded;
    table->rank = waits->total;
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
                    cursor.interval.value);
    tl_table_add_if(table, "level_max", _("Peak Level"), TL_CELL_NUMBER, levels.min <= levels.max, levels.max);
    tl_table_add_if(table, "capacity", _("Capacity"), TL_CELL_NUMBER, object->capacity > 0, object->capacity);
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
    add_waits(table, &row->waits);
    add_levels(table, object);
    tl_table_add_entity(table, "holder", _("Still Held By"),
                        tl_lock_find_holder(query->snapshot, row->id, query->range.end_ns));
    tl_table_add_entities(table, "waiting", _("Still Waiting"), row->waiters ? (void *)row->waiters->data : NULL,
                          row->waiters ? row->waiters->len : 0);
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

static TlTable *make_objects(TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    g_autofree TlTally *tallies = tl_query_dup_tallies(query);
    GArray *objects = g_array_new(FALSE, FALSE, sizeof(Object));
    g_array_set_clear_func(objects, clear_object);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (is_listed(&snapshot->entities[id], &tallies[id]))
            g_array_append_vals(objects, (&(Object){ id, tallies[id] }), 1);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK)
            add_waiter(objects, query, id);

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
