/* Response times and the other measures. The same figures come in several layouts. */
#include "tl-reports.h"

#include "tl-allowed.h"
#include "tl-table-rows.h"

#include <glib/gi18n.h>

typedef enum {
    COUNT,
    MIN_NS,
    MEAN_NS,
    P99_NS,
    MAX_NS,
    MIN_TIME,
    MAX_TIME,
    MAX_OFFSET,
    NOTE,
    AT_LEAST_NS,
    AT_LEAST_TIME,
    AT_LEAST_OFFSET,
    N_FIGURES,
} Figure;

static const char *const figure_keys[N_FIGURES] = {
    "count",       "min_ns",        "mean_ns", "p99_ns",      "max_ns",           "min_time_ns",
    "max_time_ns", "max_offset_ns", "note",    "at_least_ns", "at_least_time_ns", "at_least_offset_ns",
};

typedef struct {
    const TlTiming *timing;
    TlMetric metric;
    bool repeats_subject;         /* of the row above */
    const TlRegionTiming *region; /* in place of a timing */
} Row;

static const TlTiming *get_timing(const Row *row)
{
    static const TlSpread no_samples[TL_N_METRICS];
    static const TlTiming none = { .spreads = no_samples };
    return row->timing != NULL ? row->timing : &none;
}

static const TlSpread *get_spread(const Row *row, TlMetric metric)
{
    return row->region != NULL ? tl_region_get_spread(row->region, metric)
                               : &get_timing(row)->spreads[metric < TL_N_METRICS ? metric : 0];
}

static const char *hold_note(TlTable *table, const Row *row, TlMetric metric)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    return tl_table_hold(table, row->region != NULL   ? tl_region_dup_note(snapshot, row->region, metric)
                                : row->timing != NULL ? tl_timing_dup_note(snapshot, row->timing, metric)
                                                      : NULL);
}

/* A region has no one lane, so its name leads to its worst call. */
static TlCell *add_region_name(TlTable *table, const TlRegionTiming *region, const TlSample *worst)
{
    TlCell *cell = tl_table_add_text(table, "name", _("Name"), region->name);
    cell->entity = region->entity;
    if (worst != NULL)
        cell->target = tl_target_for_sample(worst);
    return cell;
}

static void add_subject(TlTable *table, const Row *row)
{
    const TlRegionTiming *region = row->region;
    const TlTiming *timing =
        region != NULL ? &(TlTiming){ region->entity, region->duration.count, region->n_left_out } : get_timing(row);
    TlCell *name = region != NULL ? add_region_name(table, region, tl_spread_get_worst(get_spread(row, row->metric)))
                                  : tl_table_add_entity(table, "name", _("Name"), timing->subject);
    name->label = row->repeats_subject ? "" : NULL;
    tl_table_add_text(table, "id", NULL, table->query->snapshot->entities[timing->subject].id);
    tl_table_add(table, "index", NULL, TL_CELL_NUMBER, timing->subject);
    tl_table_add(table, "instances", NULL, TL_CELL_NUMBER, (int64_t)timing->n_instances);
    TlCell *left_out =
        tl_table_add_total(table, "left_out", _("Left Out"), TL_CELL_NUMBER, (int64_t)timing->n_left_out);
    left_out->position = TL_POSITION_LATE;
    left_out->label = row->repeats_subject ? "" : left_out->label;
}

static int64_t get_start(const TlSample *sample)
{
    return sample != NULL ? sample->range.start_ns : TL_TIME_MIN;
}

/* Scripts get the greatest whole sample as "max", and a worse one that is cut off as "at least". */
static void add_figures(TlTable *table, const char *const *keys, const Row *row, TlMetric metric)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const TlSpread *spread = get_spread(row, metric);
    bool is_known = spread->count > 0;
    const TlSample *bound = tl_spread_is_bound(spread, snapshot) ? tl_spread_get_worst(spread) : NULL;
    tl_table_add(table, keys[COUNT], NULL, TL_CELL_NUMBER, (int64_t)spread->count);
    tl_table_add_if(table, keys[MIN_NS], NULL, TL_CELL_DURATION, is_known, spread->min.ns);
    tl_table_add_if(table, keys[MEAN_NS], NULL, TL_CELL_DURATION, is_known, spread->mean_ns);
    tl_table_add_if(table, keys[P99_NS], NULL, TL_CELL_DURATION, is_known, spread->p99_ns);
    tl_table_add_if(table, keys[MAX_NS], NULL, TL_CELL_DURATION, is_known, spread->max.ns);
    tl_table_add_time(table, keys[MIN_TIME], NULL, NULL, get_start(is_known ? &spread->min : NULL));
    tl_table_add_time(table, keys[MAX_TIME], keys[MAX_OFFSET], NULL, get_start(is_known ? &spread->max : NULL));
    tl_table_add_text(table, keys[NOTE], NULL, hold_note(table, row, metric));
    tl_table_add_if(table, keys[AT_LEAST_NS], NULL, TL_CELL_DURATION, bound != NULL, bound != NULL ? bound->ns : 0);
    tl_table_add_time(table, keys[AT_LEAST_TIME], keys[AT_LEAST_OFFSET], NULL, get_start(bound));
}

static TlCell *add_sample(TlTable *table, const char *key, const char *title, const TlSample *sample)
{
    TlCell *cell = tl_table_add_if(table, key, title, TL_CELL_DURATION, sample != NULL, sample ? sample->ns : 0);
    if (sample != NULL)
        cell->target = tl_target_for_sample(sample);
    return cell;
}

/* People get one maximum: the worst, with a sign before it if it is a bound. */
static void show_figures(TlTable *table, const Row *row, TlMetric metric)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const TlSpread *spread = get_spread(row, metric);
    const TlSample *worst = tl_spread_get_worst(spread);
    bool is_known = spread->count > 0;
    tl_table_add_total(table, NULL, _("Count"), TL_CELL_NUMBER, (int64_t)spread->count);
    add_sample(table, NULL, _("Minimum"), is_known ? &spread->min : NULL);
    tl_table_add_if(table, NULL, _("Mean"), TL_CELL_DURATION, is_known, spread->mean_ns);
    tl_table_add_if(table, NULL, C_("percentile", "99th"), TL_CELL_DURATION, is_known, spread->p99_ns);
    add_sample(table, NULL, _("Maximum"), worst)->is_bound = tl_spread_is_bound(spread, snapshot);
    tl_table_add_time(table, NULL, NULL, _("Maximum At"), get_start(worst))->position = TL_POSITION_IF_ROOM;
    tl_table_add_text(table, NULL, _("Note"), hold_note(table, row, metric))->position = TL_POSITION_IF_ROOM;
}

static int64_t rank_by(const TlSample *worst)
{
    return worst != NULL ? worst->ns : 0;
}

/* By this column, which nobody sees, a region is found when a table is narrowed to one of its tasks. */
static void add_region_tasks(TlTable *table, const TlRegionTiming *region)
{
    guint n_tasks = region != NULL ? region->shares->len : 0;
    g_autofree TlEntityId *tasks = g_new(TlEntityId, n_tasks);
    for (guint i = 0; i < n_tasks; i++)
        tasks[i] = g_array_index(region->shares, TlRegionShare, i).task;
    tl_table_add_entities(table, NULL, NULL, tasks, n_tasks);
}

/* A row for each measure. The context says whether they differ in that. */

static void fill_measure(TlTable *table, const void *item)
{
    const Row *row = item;
    tl_table_add_text(table, "kind", NULL, tl_rules_get_section(tl_metric_get_subject_kind(row->metric)));
    add_subject(table, row);
    tl_table_add_text(table, "metric", table->context != NULL ? _("Measure") : NULL, tl_metric_get_key(row->metric))
        ->label = tl_metric_get_label(row->metric);
    add_figures(table, figure_keys, row, row->metric);
    show_figures(table, row, row->metric);
}

static void fill_ranked_measure(TlTable *table, const void *item)
{
    const Row *row = item;
    fill_measure(table, row);
    add_region_tasks(table, row->region);
    bool is_own_interval = row->region != NULL && row->region->interval != NULL;
    table->rank = is_own_interval ? INT64_MAX : rank_by(tl_spread_get_worst(get_spread(row, row->metric)));
}

static bool has_wanted_task(const TlQuery *query, const TlRegionTiming *region)
{
    bool has_one = query->tasks == NULL;
    for (guint i = 0; i < region->shares->len && !has_one; i++)
        has_one = tl_query_wants_task(query, g_array_index(region->shares, TlRegionShare, i).task);
    return has_one;
}

/* Returns: (transfer full): a Row for each subject of @kind that is asked about. */
static GArray *list_subjects(const TlQuery *query, TlEntityKind kind)
{
    const GArray *timings = query->analysis->timings;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; kind == TL_ENTITY_REGION && i < query->analysis->regions->len; i++) {
        Row row = { .metric = TL_METRIC_CALL_DURATION,
                    .region = &g_array_index(query->analysis->regions, TlRegionTiming, i) };
        if (has_wanted_task(query, row.region))
            g_array_append_val(rows, row);
    }
    for (guint i = 0; i < timings->len; i++) {
        Row row = { &g_array_index(timings, TlTiming, i) };
        if (query->snapshot->entities[row.timing->subject].kind == kind &&
            tl_query_wants_task(query, row.timing->subject))
            g_array_append_val(rows, row);
    }
    return rows;
}

/* Most tasks wait only within jobs, and most regions hold no others. */
static bool says_little(const Row *row)
{
    if (row->region != NULL)
        return row->region->total_self_ns == row->region->total_ns;
    const TlTiming *timing = get_timing(row);
    if (row->metric == TL_METRIC_CPU_WAIT) {
        const TlSample *wait = tl_spread_get_worst(&timing->spreads[row->metric]);
        return wait == NULL || wait->ns <= timing->spreads[TL_METRIC_RESPONSE].max.ns;
    }
    return timing->n_instances == 0 && tl_spread_get_worst(&timing->spreads[row->metric]) == NULL;
}

/* Adds the definitions of the measures to @remark. */
static void add_measures(GArray *rows, GString *remark, const TlQuery *query, TlEntityKind kind, bool is_brief)
{
    g_autoptr(GArray) subjects = list_subjects(query, kind);
    for (guint i = 0; i < subjects->len; i++) {
        Row row = g_array_index(subjects, Row, i);
        for (; row.metric < TL_N_ALL_METRICS; row.metric++) {
            if (tl_metric_get_subject_kind(row.metric) != kind ||
                (is_brief && row.repeats_subject && says_little(&row)))
                continue;
            g_array_append_val(rows, row);
            row.repeats_subject = true;
        }
    }
    for (TlMetric metric = 0; metric < TL_N_ALL_METRICS && subjects->len > 0; metric++)
        if (tl_metric_get_subject_kind(metric) == kind)
            g_string_append_printf(g_string_append(remark, remark->len > 0 ? "\n" : ""), _("%s: %s"),
                                   tl_metric_get_label(metric), tl_metric_get_definition(metric));
}

TlTable *tl_report_timing(TlQuery *query, bool is_brief)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    GString *remark = g_string_new(NULL);
    add_measures(rows, remark, query, TL_ENTITY_TASK, is_brief);
    add_measures(rows, remark, query, TL_ENTITY_INTERRUPT, is_brief);
    add_measures(rows, remark, query, TL_ENTITY_REGION, is_brief);
    TlTable *table = tl_table_new(query, fill_measure, GINT_TO_POINTER(true), rows);
    table->remark = g_string_free(remark, FALSE);
    return table;
}

static const char *explain_emptiness(const TlSnapshot *snapshot, TlMetric metric)
{
    if (tl_metric_get_subject_kind(metric) == TL_ENTITY_REGION)
        return _("No regions were recorded here.");
    if (tl_metric_get_subject_kind(metric) == TL_ENTITY_INTERRUPT && !(snapshot->facts & TL_FACT_INTERRUPTS))
        return _("Interrupts are not recorded in this trace.");
    if (tl_jobs_explain_absence(snapshot) != NULL)
        return tl_jobs_explain_absence(snapshot);
    return snapshot->facts & TL_FACT_WAKE_UPS
               ? _("The trace holds no whole sample of this.")
               : _("This is not recorded: the trace does not say when tasks become ready.");
}

/* A subject without samples is listed only if losses are to blame, or if it is a region. */
TlTable *tl_report_timing_of_metric(TlQuery *query, TlMetric metric)
{
    g_autoptr(GArray) subjects = list_subjects(query, tl_metric_get_subject_kind(metric));
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    bool has_left_out = false;
    for (guint i = 0; i < subjects->len; i++) {
        Row row = g_array_index(subjects, Row, i);
        row.metric = metric;
        uint64_t n_left_out = row.region != NULL ? row.region->n_left_out : get_timing(&row)->n_left_out;
        if (row.region != NULL || tl_spread_get_worst(get_spread(&row, metric)) != NULL || n_left_out > 0)
            g_array_append_val(rows, row);
        has_left_out |= n_left_out > 0;
    }
    TlTable *table = tl_table_new(query, fill_ranked_measure, GINT_TO_POINTER(false), rows);
    table->empty_text = explain_emptiness(query->snapshot, metric);
    table->remark = g_strjoin(" ", tl_metric_get_definition(metric),
                              has_left_out ? _("What crosses a loss counts only towards the maximum.") : NULL, NULL);
    return table;
}

/* A row for each task of each region */

typedef struct {
    const TlRegionTiming *region;
    TlRegionShare share;
} ShareRow;

static void fill_share(TlTable *table, const void *item)
{
    const ShareRow *row = item;
    const TlRegionShare *share = &row->share;
    const TlSample *worst = share->worst.lane != TL_NO_ENTITY ? &share->worst : NULL;
    bool is_bound = share->worst.doubt != TL_JOB_SURE;
    add_region_name(table, row->region != NULL ? row->region : &(TlRegionTiming){ 0 }, worst);
    tl_table_add_entity(table, "task", _("Task"), share->task);
    tl_table_add_text(table, "task_id", _("Id"), table->query->snapshot->entities[share->task].id)->position =
        TL_POSITION_IF_ROOM;
    tl_table_add(table, "count", _("Count"), TL_CELL_NUMBER, (int64_t)share->count);
    tl_table_add(table, "total_ns", _("Total"), TL_CELL_DURATION, share->total_ns);
    tl_table_add(table, "self_total_ns", _("Self time"), TL_CELL_DURATION, share->self_ns);
    tl_table_add_if(table, "duration_min_ns", _("Minimum"), TL_CELL_DURATION, share->count > 0, share->min_ns);
    tl_table_add_if(table, "duration_mean_ns", _("Mean"), TL_CELL_DURATION, share->count > 0,
                    (int64_t)(((uint64_t)share->total_ns + share->count / 2) / MAX(share->count, 1)));
    add_sample(table, "duration_max_ns", _("Maximum"), worst)->is_bound = is_bound;
    tl_table_add_time(table, "duration_max_time_ns", "duration_max_offset_ns", _("Maximum At"), get_start(worst))
        ->position = TL_POSITION_IF_ROOM;
    tl_table_add(table, "at_least", NULL, TL_CELL_FLAG, is_bound);
}

static void add_shares(GArray *rows, const TlQuery *query, const TlRegionTiming *region)
{
    for (guint i = 0; region != NULL && i < region->shares->len; i++) {
        ShareRow row = { region, g_array_index(region->shares, TlRegionShare, i) };
        if (tl_query_wants_task(query, row.share.task))
            g_array_append_val(rows, row);
    }
}

TlTable *tl_report_regions_by_task(TlQuery *query)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ShareRow));
    for (guint i = 0; i < query->analysis->regions->len; i++)
        add_shares(rows, query, &g_array_index(query->analysis->regions, TlRegionTiming, i));
    TlTable *table = tl_table_new(query, fill_share, NULL, rows);
    table->empty_text = explain_emptiness(query->snapshot, TL_METRIC_CALL_DURATION);
    return table;
}

/* A row for each subject */

typedef struct {
    const char *of[TL_N_ALL_METRICS][N_FIGURES]; /* such as "response_max_ns"; NULL for the measures of another kind */
    GArray *broken_rules;                        /* TlRule, borrowed; only for the overview */
} Keys;

static void add_region_totals(TlTable *table, const TlRegionTiming *region)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(ShareRow));
    add_shares(shares, table->query, region);
    tl_table_add(table, "count", NULL, TL_CELL_NUMBER, region != NULL ? (int64_t)region->duration.count : 0);
    tl_table_add(table, "total_ns", NULL, TL_CELL_DURATION, region != NULL ? region->total_ns : 0);
    tl_table_add(table, "self_total_ns", NULL, TL_CELL_DURATION, region != NULL ? region->total_self_ns : 0);
    tl_table_add_table(table, "tasks", tl_table_new(table->query, fill_share, NULL, shares));
}

static void fill_subject(TlTable *table, const void *item)
{
    const Keys *keys = table->context;
    const Row *row = item;
    add_subject(table, row);
    for (TlMetric metric = 0; metric < TL_N_ALL_METRICS; metric++)
        if (keys->of[metric][0] != NULL)
            add_figures(table, keys->of[metric], row, metric);
    if (keys->of[TL_METRIC_CALL_DURATION][0] != NULL)
        add_region_totals(table, row->region);
    else
        tl_table_add(table, "ran_on", NULL, TL_CELL_NUMBER, (int64_t)get_timing(row)->n_ran_on);
}

static Keys *keys_new(TlEntityKind kind)
{
    Keys *keys = g_new0(Keys, 1);
    for (TlMetric metric = 0; metric < TL_N_ALL_METRICS; metric++) {
        for (Figure figure = 0; figure < N_FIGURES && tl_metric_get_subject_kind(metric) == kind; figure++) {
            g_autofree char *key = g_strjoin("_", tl_metric_get_key(metric), figure_keys[figure], NULL);
            keys->of[metric][figure] = g_intern_string(key);
        }
    }
    return keys;
}

static void keys_free(void *keys)
{
    g_clear_pointer(&((Keys *)keys)->broken_rules, g_array_unref);
    g_free(keys);
}

TlTable *tl_report_timing_by_subject(TlQuery *query, TlEntityKind kind)
{
    Keys *keys = keys_new(kind);
    return tl_table_keep(tl_table_new(query, fill_subject, keys, list_subjects(query, kind)), keys, keys_free);
}

/* The same with the worst of each measure, for people */

static const char *get_short_title(TlMetric metric)
{
    return metric == TL_METRIC_RESPONSE    ? _("Response")
           : metric == TL_METRIC_EXECUTION ? _("Execution")
                                           : tl_metric_get_label(metric);
}

/* Of a period the usual one says most, and of the time between an interrupt's runs the least. Returns whether the
 * measure breaks a rule. */
static bool show_worst(TlTable *table, const Row *row, TlMetric metric)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const TlSpread *spread = get_spread(row, metric);
    const TlSample *worst = tl_spread_get_worst(spread);
    TlAllowed allowed =
        tl_allowed_find(((const Keys *)table->context)->broken_rules, snapshot, get_timing(row), NULL, metric);
    bool is_too_short = spread->count > 0 && spread->min.ns < allowed.least_ns;
    bool is_broken = is_too_short || (worst != NULL && worst->ns > allowed.most_ns);
    bool is_usual = metric == TL_METRIC_PERIOD && !is_broken;
    bool is_least = is_too_short || metric == TL_METRIC_SPACING;
    if (is_usual || is_least)
        worst = spread->count == 0 ? NULL : is_least ? &spread->min : &spread->max;
    TlCell *cell = add_sample(table, NULL, get_short_title(metric), worst);
    cell->number = is_usual ? get_timing(row)->period_ns : cell->number;
    cell->is_bound = !is_usual && !is_least && tl_spread_is_bound(spread, snapshot);
    cell->is_alarming = is_broken;
    cell->label = metric == TL_METRIC_CPU_WAIT && says_little(&(Row){ row->timing, metric }) ? "" : NULL;
    return is_broken;
}

static void fill_overview(TlTable *table, const void *item)
{
    const Keys *keys = table->context;
    const Row *row = item;
    TlMetric first = keys->of[TL_METRIC_RESPONSE][0] != NULL ? TL_METRIC_RESPONSE : TL_METRIC_DURATION;
    fill_subject(table, row);
    tl_table_add_total(table, NULL, _("Count"), TL_CELL_NUMBER, (int64_t)get_timing(row)->n_instances);
    bool is_broken = false;
    for (TlMetric metric = first; keys->of[metric][0] != NULL; metric++)
        is_broken |= show_worst(table, row, metric);
    tl_table_add_text(table, NULL, _("Note"), hold_note(table, row, first))->position = TL_POSITION_IF_ROOM;
    table->rank = is_broken ? INT64_MAX : rank_by(tl_spread_get_worst(get_spread(row, first)));
}

static bool has_anything(const TlTiming *timing)
{
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        if (tl_spread_get_worst(&timing->spreads[metric]) != NULL)
            return true;
    return timing->n_left_out > 0;
}

static GArray *list_broken_rules(const GArray *verdicts)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(TlRule));
    for (guint i = 0; verdicts != NULL && i < verdicts->len; i++)
        if (g_array_index(verdicts, TlVerdict, i).outcome == TL_OUTCOME_FAIL)
            g_array_append_vals(rules, g_array_index(verdicts, TlVerdict, i).rule, 1);
    return rules;
}

TlTable *tl_report_timing_overview(TlQuery *query, TlEntityKind kind)
{
    GArray *rows = list_subjects(query, kind);
    guint n_kept = 0;
    bool has_left_out = false;
    for (guint i = 0; i < rows->len; i++) {
        Row row = g_array_index(rows, Row, i);
        if (has_anything(row.timing))
            g_array_index(rows, Row, n_kept++) = row;
        has_left_out |= row.timing->n_left_out > 0;
    }
    Keys *keys = keys_new(kind);
    keys->broken_rules = list_broken_rules(query->analysis->verdicts);
    TlTable *table = tl_table_new(query, fill_overview, keys, g_array_set_size(rows, n_kept));
    bool is_of_tasks = kind == TL_ENTITY_TASK;
    table->empty_text = explain_emptiness(query->snapshot, is_of_tasks ? TL_METRIC_RESPONSE : TL_METRIC_DURATION);
    table->remark = g_strjoin(" ",
                              is_of_tasks ? _("The worst of each measure, and the usual period.")
                                          : _("The worst of each measure, which for the spacing is the least."),
                              has_left_out ? _("What crosses a loss counts only towards the maximum.") : NULL, NULL);
    return tl_table_keep(table, keys, keys_free);
}

/* It goes by the items, since making the cells of 100,000 rows takes a second. */
int64_t tl_report_timing_find_row(const TlTable *table, TlEntityId subject, const char *region_name)
{
    for (guint i = 0; i < table->items->len; i++) {
        Row row = table->fill == fill_share ? (Row){ .region = g_array_index(table->items, ShareRow, i).region }
                                            : g_array_index(table->items, Row, i);
        if (row.region != NULL ? g_strcmp0(row.region->name, region_name) == 0 : get_timing(&row)->subject == subject)
            return tl_table_find_item(table, i);
    }
    return -1;
}
