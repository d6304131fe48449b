/* Where the time of a range went, and how things stood at its end. */
#include "tl-reports.h"

#include "tl-waits.h"

#include <glib/gi18n.h>
#include <math.h>

static const TlStats *get_stats(TlQuery *query)
{
    if (query->stats == NULL)
        query->stats = tl_stats_new(query->snapshot, query->range);
    return query->stats;
}

static const TlCpuUse *get_cpu_use(TlQuery *query)
{
    if (query->cpu_use == NULL)
        query->cpu_use = tl_cpu_use_new(query->snapshot, query->range, query->progress);
    return query->cpu_use;
}

static TlTable *describe(TlTable *table, const char *empty_text, const char *usual_remark)
{
    TlCoverage coverage = tl_coverage_measure(table->query->snapshot, table->query->range);
    char *doubt = tl_coverage_dup_remark(&coverage);
    table->empty_text = empty_text;
    table->remark = doubt != NULL ? doubt : g_strdup(usual_remark);
    return table;
}

static void add_load(TlTable *table, TlEntityId id)
{
    TlBusyShare load = tl_coverage_get_load(&get_stats(table->query)->coverage, id);
    TlCell *cell = tl_table_add_share(table, "load_ppb", _("Load"), load.busy_ns, load.known_ns);
    cell->position = TL_POSITION_EARLY;
    if (load.known_ns == 0 || tl_busy_share_is_partial(load))
        cell->label = tl_table_hold(table, g_strdup(tl_busy_share_format(load).text));
    tl_table_add(table, "known_ppb", NULL, TL_CELL_NUMBER, tl_share_of(load.known_ns, load.whole_ns));
    table->rank = table->query->snapshot->entities[id].kind != TL_ENTITY_CPU ? load.busy_ns : 0;
}

static void add_switches(TlTable *table, TlEntityId id)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    TlEntityKind kind = snapshot->entities[id].kind;
    bool is_known = snapshot->cpus->len > 0 && snapshot->facts & TL_FACT_SCHEDULING &&
                    (kind == TL_ENTITY_TASK || kind == TL_ENTITY_CPU);
    TlCpuUser user = get_cpu_use(table->query)->by_entity[id];
    const struct {
        const char *key, *title;
        uint64_t count;
    } counts[] = { { "switches", _("Switches"), user.n_switches },
                   { "migrations", _("Migrations"), user.n_migrations } };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        TlCell *cell =
            tl_table_add_total(table, counts[i].key, counts[i].title, TL_CELL_NUMBER, (int64_t)counts[i].count);
        cell->is_known = is_known;
        cell->position = TL_POSITION_LATE;
    }
}

/* Tasks and CPUs */

/* These are looked up once, and not for each of a million rows. */
typedef struct {
    char keys[TL_N_STATES][32];
    const char *titles[TL_N_STATES]; /* NULL for a state that does not apply */
} StateColumns;

static void add_state_times(TlTable *table, const TlStateStats *row)
{
    const StateColumns *columns = table->context;
    for (TlState state = 0; state < TL_N_STATES; state++)
        if (columns->titles[state] != NULL)
            tl_table_add_total(table, columns->keys[state], columns->titles[state], TL_CELL_DURATION,
                               row->times.ns[state])
                ->position = state == TL_STATE_UNKNOWN ? TL_POSITION_LATE : TL_POSITION_USUAL;
    add_load(table, row->entity);
    add_switches(table, row->entity);
}

static TlTable *new_state_table(TlQuery *query, TlFillFunc fill, bool (*applies)(TlState), GArray *rows,
                                const char *empty_text)
{
    StateColumns *columns = g_new(StateColumns, 1);
    for (TlState state = 0; state < TL_N_STATES; state++) {
        g_snprintf(columns->keys[state], sizeof columns->keys[state], "%s_ns", tl_state_get_key(state));
        columns->titles[state] = applies(state) ? tl_state_get_label(state) : NULL;
    }
    TlTable *table = tl_table_keep(tl_table_new(query, fill, columns, g_array_ref(rows)), columns, g_free);
    return describe(table, empty_text, _("Load is the share of one CPU"));
}

static void fill_task(TlTable *table, const void *item)
{
    const TlStateStats *row = item;
    const TlEntity *task = &table->query->snapshot->entities[row->entity];
    tl_table_add_entity(table, "name", _("Name"), row->entity);
    tl_table_add_text(table, "id", _("Id"), task->id)->position = TL_POSITION_IF_ROOM;
    tl_table_add(table, "index", NULL, TL_CELL_NUMBER, row->entity);
    TlCell *process = tl_table_add_entity(table, "process", _("Process"), task->parent);
    process->position = TL_POSITION_IF_ROOM;
    process->target.kind = TL_TARGET_NONE;
    tl_table_add_if(table, "priority", _("Priority"), TL_CELL_NUMBER, task->flags & TL_ENTITY_HAS_PRIORITY,
                    task->priority)
        ->position = TL_POSITION_IF_ROOM;
    add_state_times(table, row);
}

static TlTable *make_tasks(TlQuery *query)
{
    return new_state_table(query, fill_task, tl_state_applies_to_tasks, get_stats(query)->tasks,
                           _("This trace has no tasks."));
}

static void fill_cpu(TlTable *table, const void *item)
{
    const TlStateStats *row = item;
    tl_table_add(table, "cpu", NULL, TL_CELL_NUMBER, table->query->snapshot->entities[row->entity].number);
    tl_table_add_entity(table, "name", _("Name"), row->entity);
    add_state_times(table, row);
}

static TlTable *make_cpus(TlQuery *query)
{
    return new_state_table(query, fill_cpu, tl_state_applies_to_cpus, get_stats(query)->cpus,
                           _("This trace does not say which CPU ran what."));
}

/* Who had the CPUs' time */

typedef struct {
    TlEntityId entity;
    int64_t ns;
    const char *kind;
    const char *name; /* of time that belongs to no entity */
    bool is_unknown;
} CpuShare;

static void fill_cpu_share(TlTable *table, const void *item)
{
    const CpuShare *row = item;
    const TlCpuUse *use = get_cpu_use(table->query);
    bool is_task = table->query->snapshot->entities[row->entity].kind == TL_ENTITY_TASK;
    if (row->name != NULL)
        tl_table_add_text(table, "name", _("Name"), row->name);
    else
        tl_table_add_entity(table, "name", _("Name"), row->entity);
    tl_table_add_share(table, "share_ppb", _("Share"), row->ns, row->is_unknown ? 0 : use->total_ns - use->unknown_ns);
    tl_table_add(table, "ns", C_("a length of time", "Time"), TL_CELL_DURATION, row->ns);
    tl_table_add_text(table, "kind", _("Kind"), row->kind)->label = row->entity == TL_NO_ENTITY ? ""
                                                                    : is_task                   ? _("Task")
                                                                                                : _("Interrupt");
    add_switches(table, row->entity);
    table->rank = row->is_unknown ? -1 : row->ns;
}

static TlTable *make_cpu_shares(TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlCpuUse *use = get_cpu_use(query);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(CpuShare));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        CpuShare row = { id, use->by_entity[id].ns, snapshot->entities[id].kind == TL_ENTITY_TASK ? "task" : "isr" };
        if (row.ns > 0)
            g_array_append_val(rows, row);
    }
    const CpuShare rest[] = {
        { TL_NO_ENTITY, use->idle_ns, "idle", _("Idle") },
        { TL_NO_ENTITY, use->by_entity[TL_NO_ENTITY].ns, "busy", _("Busy, with no task known") },
        { TL_NO_ENTITY, use->unknown_ns, "unknown", _("Unknown"), .is_unknown = true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        if (rest[i].ns > 0)
            g_array_append_val(rows, rest[i]);
    return describe(tl_table_new(query, fill_cpu_share, NULL, rows),
                    snapshot->n_cpus == 0
                        ? _("This trace does not say which CPU ran what. See the table of tasks instead.")
                        : _("The range is empty."),
                    _("All CPUs make 100%"));
}

/* Interrupts, regions and counters */

static void add_mean(TlTable *table, const TlCallStats *row)
{
    tl_table_add_if(table, "mean_ns", _("Mean"), TL_CELL_DURATION, row->count > 0,
                    row->total_ns / (int64_t)MAX(row->count, 1));
}

static void fill_interrupt(TlTable *table, const void *item)
{
    const TlCallStats *row = item;
    tl_table_add_entity(table, "name", _("Name"), row->entity);
    tl_table_add_text(table, "id", _("Id"), table->query->snapshot->entities[row->entity].id)->position =
        TL_POSITION_IF_ROOM;
    tl_table_add(table, "count", _("Count"), TL_CELL_NUMBER, (int64_t)row->count);
    tl_table_add(table, "running_ns", C_("time spent so", "Running"), TL_CELL_DURATION, row->total_ns);
    add_load(table, row->entity);
    add_mean(table, row);
}

static TlTable *make_interrupts(TlQuery *query)
{
    return describe(tl_table_new(query, fill_interrupt, NULL, g_array_ref(get_stats(query)->interrupts)),
                    _("No interrupts were recorded."), _("Without nested ones"));
}

static void fill_region(TlTable *table, const void *item)
{
    const TlCallStats *row = item;
    TlBusyShare load = tl_coverage_get_load(&get_stats(table->query)->coverage, row->entity);
    tl_table_add_entity(table, "name", _("Name"), row->entity);
    tl_table_add(table, "count", _("Count"), TL_CELL_NUMBER, (int64_t)row->count);
    tl_table_add(table, "total_ns", _("Total"), TL_CELL_DURATION, row->total_ns);
    tl_table_add_share(table, "share_ppb", _("Share"), row->total_ns, load.known_ns)->position = TL_POSITION_EARLY;
    add_mean(table, row);
    table->rank = row->total_ns;
}

static TlTable *make_regions(TlQuery *query)
{
    TlTable *table = tl_table_new(query, fill_region, NULL, g_array_ref(get_stats(query)->regions));
    table->empty_text = _("No regions were recorded here.");
    if (query->snapshot->doubts[TL_DOUBT_WAITS] == NULL) /* else no share is known */
        table->remark = g_strdup(_("Summed over tasks, so a share may pass 100%"));
    return table;
}

/* JSON has no way to write a real that is not finite. */
static void add_value(TlTable *table, const char *key, const char *title, const TlEntity *counter, int64_t value)
{
    GString *digits = g_string_new(NULL);
    tl_snapshot_describe_value(counter, value, digits);
    bool is_finite = !(counter->flags & TL_ENTITY_IS_REAL) || isfinite(tl_real_unpack(value));
    const char *text = tl_table_hold(table, g_string_free(digits, FALSE));
    tl_table_add_if(table, key, title, TL_CELL_NUMBER, is_finite, value)->text = text;
}

static void fill_counter(TlTable *table, const void *item)
{
    const TlCounterStats *row = item;
    const TlEntity *counter = &table->query->snapshot->entities[row->entity];
    tl_table_add_entity(table, "name", _("Name"), row->entity);
    tl_table_add_entity(table, "owner", _("Owner"), counter->parent)->target.kind = TL_TARGET_NONE;
    tl_table_add(table, "samples", _("Samples"), TL_CELL_NUMBER, (int64_t)row->n_samples);
    add_value(table, "last", _("Last"), counter, row->last);
    add_value(table, "min", _("Minimum"), counter, row->min);
    add_value(table, "max", _("Maximum"), counter, row->max);
}

static TlTable *make_counters(TlQuery *query)
{
    TlTable *table = tl_table_new(query, fill_counter, NULL, g_array_ref(get_stats(query)->counters));
    table->empty_text = _("No counters were recorded here.");
    return table;
}

/* The end of the range */

static void fill_last_state(TlTable *table, const void *item)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    TlEntityId id = *(const TlEntityId *)item;
    int64_t end_ns = table->query->range.end_ns;
    TlInterval now = tl_series_at(&snapshot->entities[id].series, end_ns);
    TlEntityId object = TL_NO_ENTITY;
    bool has_cause = now.state == TL_STATE_BLOCKED && tl_wait_find_cause(snapshot, id, now.start_ns, &object);
    bool has_ended = now.state == TL_STATE_NONE;
    TlEntityId holder = tl_lock_find_holder(snapshot, object, end_ns);
    tl_table_add_entity(table, "name", _("Name"), id)->target = tl_target_for_moment(id, end_ns);
    tl_table_add_text(table, "state", _("State"), has_ended ? "ended" : tl_state_get_key(now.state))->label =
        has_ended ? C_("a state", "Ended") : tl_state_get_label(now.state);
    tl_table_add(table, "duration_ns", _("For"), TL_CELL_DURATION,
                 end_ns - MAX(now.start_ns, snapshot->range.start_ns));
    tl_table_add_text(table, "waits_for", _("Waits For"), has_cause ? tl_wait_name_cause(snapshot, id, object) : NULL)
        ->target = (TlTarget){ object != id && object != TL_NO_ENTITY ? TL_TARGET_ENTITY : TL_TARGET_NONE, object };
    tl_table_add_entity(table, "holder", _("Held By"), holder)->target = tl_target_for_moment(holder, end_ns);
}

static TlTable *make_last_states(TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK &&
            (tl_series_at(&snapshot->entities[id].series, query->range.end_ns).state != TL_STATE_NONE ||
             tl_task_find_end(snapshot, id, query->range.end_ns, &(int64_t){ 0 })))
            g_array_append_val(ids, id);
    TlTable *table = tl_table_new(query, fill_last_state, NULL, ids);
    table->empty_text = _("No task is alive then.");
    table->remark = g_strdup(_("Each task’s last state"));
    return table;
}

const TlReport tl_statistics_reports[] = {
    { "cpu_shares", N_("CPU Time"), make_cpu_shares },
    { "tasks", N_("Tasks"), make_tasks },
    { "isrs", N_("Interrupts"), make_interrupts },
    { "cpu_times", N_("CPUs"), make_cpus },
    { "regions", N_("Regions"), make_regions },
    { "counters", N_("Counters"), make_counters },
    { "last_states", N_("At the End"), make_last_states },
    { NULL },
};
