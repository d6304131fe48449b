/* Who passes what to whom, the chains that this forms, and the critical path of a wait. */
#include "tl-reports.h"

#include "tl-chains.h"
#include "tl-critical-path.h"

#include <glib/gi18n.h>

/* Routes */

static void fill_route(TlTable *table, const void *item)
{
    const TlRoute *route = item;
    TlCell *from = tl_table_add_entity(table, "from", _("From"), route->from);
    from->label = from->is_known ? from->label : _("an interrupt that is not recorded");
    tl_table_add_entity(table, "to", _("To"), route->to);
    TlCell *via = tl_table_add_entity(table, "via", _("Through"), route->via != route->to ? route->via : TL_NO_ENTITY);
    via->label = route->via == route->to ? _("a notification") : via->label;
    tl_table_add_text(table, "kind", _("Kind"), tl_flow_kind_get_key(route->kind))->label =
        tl_route_is_of_lock(route, table->query->snapshot) ? _("Hand-overs") : tl_flow_kind_get_label(route->kind);
    tl_table_add(table, "count", _("Count"), TL_CELL_NUMBER, (int64_t)route->count);
    tl_table_add(table, "latency_min_ns", _("Minimum"), TL_CELL_DURATION, route->least_ns);
    tl_table_add(table, "latency_mean_ns", _("Mean"), TL_CELL_DURATION,
                 route->count > 0 ? (int64_t)((route->total_ns + route->count / 2) / route->count) : 0);
    tl_table_add(table, "latency_max_ns", _("Maximum"), TL_CELL_DURATION, tl_range_length(route->longest))->target =
        tl_target_for_stretch(route->to, route->longest);
    tl_table_add_time(table, "latency_max_time_ns", "latency_max_offset_ns", NULL, route->longest.start_ns);
    table->rank = (int64_t)route->count;
}

static TlTable *make_routes(TlQuery *query)
{
    GArray *routes = tl_routes_list(query->snapshot, query->range, query->progress);
    guint n_wanted = 0;
    for (guint i = 0; i < routes->len; i++) {
        const TlRoute *route = &g_array_index(routes, TlRoute, i);
        if (tl_query_wants_task(query, route->from) || tl_query_wants_task(query, route->to))
            g_array_index(routes, TlRoute, n_wanted++) = *route;
    }
    TlTable *table = tl_table_new(query, fill_route, NULL, g_array_set_size(routes, n_wanted));
    table->empty_text = _("No task is seen to wake another or to pass it anything.");
    if (tl_snapshot_has_loss(query->snapshot, query->range))
        table->remark = g_strdup(_("Events were lost, so flows may be missing"));
    return table;
}

/* Chains */

typedef struct {
    TlChainTiming timing;
    GArray *parts; /* TlStagePart of the worst; NULL if there is none */
} Chain;

static void clear_chain(void *chain)
{
    g_clear_pointer(&((Chain *)chain)->parts, g_array_unref);
}

/* Returns: (transfer full): Chain. @complaint is set if the query's path names none. */
static GArray *list_chains(TlQuery *query, char **complaint)
{
    const TlSnapshot *snapshot = query->snapshot;
    GArray *chains = g_array_new(FALSE, FALSE, sizeof(Chain));
    g_array_set_clear_func(chains, clear_chain);
    TlChain named;
    g_autoptr(GError) error = NULL;
    if (query->path != NULL && !tl_chain_parse(&named, snapshot, query->path, &error)) {
        *complaint = g_strdup(error->message);
        return chains;
    }
    g_autoptr(GArray) paths = query->path != NULL
                                  ? g_array_append_vals(g_array_new(FALSE, FALSE, sizeof named), &named, 1)
                                  : tl_chains_find(snapshot, query->range, query->progress);
    for (guint i = 0; i < paths->len; i++) {
        const TlChain *path = &g_array_index(paths, TlChain, i);
        Chain chain = { tl_chain_measure(snapshot, path, query->range, query->progress) };
        if (chain.timing.worst.range.start_ns != TL_TIME_MIN)
            chain.parts = tl_chain_list_parts(snapshot, path, &chain.timing.worst, query->progress);
        if (chain.parts != NULL || query->path != NULL)
            g_array_append_val(chains, chain);
    }
    return chains;
}

static void add_part(TlTable *table, const TlStagePart *row)
{
    const TlPart *part = &row->part;
    tl_table_add_entity(table, "task", _("Stage"), row->stage);
    TlCell *cause = tl_table_add_text(table, "cause", _("Part"), tl_cause_get_key(part->cause));
    cause->label = tl_table_hold(table, tl_stage_part_dup_label(row, table->query->snapshot));
    cause->target = tl_target_for_stretch(row->stage, part->longest);
    tl_table_add_entity(table, "by", NULL, part->by)->is_optional = true;
    tl_table_add_entity(table, "on", NULL, part->on)->is_optional = true;
    tl_table_add_figure(table, "ns", C_("a length of time", "Time"), true, part->ns,
                        tl_duration_format_exact(part->ns));
    tl_table_add_text(table, "state", NULL, part->cause == TL_CAUSE_OTHER ? tl_state_get_key(part->state) : NULL)
        ->is_optional = true;
}

static void fill_part(TlTable *table, const void *item)
{
    add_part(table, item);
}

static TlCell *add_path(TlTable *table, const TlChain *path)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    TlCell *cell =
        tl_table_add_text(table, "name", _("Chain"), tl_table_hold(table, tl_chain_dup_name(path, snapshot)));
    cell->label = tl_table_hold(table, tl_chain_dup_label(path, snapshot));
    return cell;
}

static void add_longest_delay(TlTable *table, const GArray *parts)
{
    const TlStagePart *delay = parts != NULL ? tl_chain_find_longest_delay(parts) : NULL;
    const TlSnapshot *snapshot = table->query->snapshot;
    g_autofree char *cause = delay != NULL ? tl_stage_part_dup_label(delay, snapshot) : NULL;
    char *text = delay != NULL ? g_strdup_printf("%s · %s · %s", snapshot->entities[delay->stage].name, cause,
                                                 tl_duration_format(delay->part.ns).text)
                               : NULL;
    TlCell *cell = tl_table_add_text(table, NULL, _("Longest Delay in the Worst"), tl_table_hold(table, text));
    if (delay != NULL)
        cell->target = tl_target_for_stretch(delay->stage, delay->part.longest);
}

static void add_data_time(TlTable *table, const char *key, const char *title, TlEntityId stage, TlRange range)
{
    tl_table_add_if(table, key, title, TL_CELL_DURATION, tl_range_length(range) > 0, tl_range_length(range))->target =
        tl_target_for_stretch(stage, range);
}

static void fill_chain(TlTable *table, const void *item)
{
    const Chain *chain = item;
    const TlChainTiming *timing = &chain->timing;
    const TlChainItem *worst = &timing->worst;
    bool has_worst = chain->parts != NULL;
    TlEntityId last = timing->chain.n_stages > 0 ? timing->chain.stages[timing->chain.n_stages - 1] : TL_NO_ENTITY;
    TlTarget target = has_worst ? tl_target_for_stretch(last, worst->range) : (TlTarget){ 0 };
    add_path(table, &timing->chain)->target = target;
    tl_table_add_entities(table, "path", NULL, timing->chain.stages, timing->chain.n_stages);
    tl_table_add(table, "count", _("Count"), TL_CELL_NUMBER, (int64_t)timing->count);
    tl_table_add_if(table, "latency_min_ns", _("Minimum"), TL_CELL_DURATION, timing->count > 0, timing->least_ns);
    tl_table_add_if(table, "latency_mean_ns", _("Mean"), TL_CELL_DURATION, timing->count > 0, timing->mean_ns);
    TlCell *most = tl_table_add_if(table, "latency_max_ns", _("Maximum"), TL_CELL_DURATION, has_worst,
                                   tl_range_length(worst->range));
    most->target = target;
    most->is_bound = worst->is_bound;
    tl_table_add(table, "whole", NULL, TL_CELL_FLAG, has_worst && !worst->is_bound);
    tl_table_add_time(table, "latency_max_time_ns", "latency_max_offset_ns", NULL,
                      has_worst ? worst->range.start_ns : TL_TIME_MIN);
    add_data_time(table, "reaction_max_ns", _("Reaction Time"), last, timing->reaction);
    add_data_time(table, "age_max_ns", _("Data Age"), last, timing->age);
    add_longest_delay(table, chain->parts);
    const char *note = has_worst ? timing->doubt : _("No item is seen to pass through all of its stages.");
    tl_table_add_text(table, "note", NULL, note);
    tl_table_add_text(
        table, "summary", NULL,
        has_worst ? tl_table_hold(table, tl_chain_dup_sentence(table->query->snapshot, worst, chain->parts)) : NULL);
    tl_table_add_table(table, "worst",
                       has_worst ? tl_table_new(table->query, fill_part, NULL, g_array_ref(chain->parts)) : NULL);
}

/* Takes over @complaint. */
static TlTable *explain_chains(TlTable *table, const GArray *chains, char *complaint)
{
    table->empty_text = complaint != NULL ? complaint
                                          : _("No pipeline was found. It takes a task or an interrupt that passes work "
                                              "on to another, at least three times.");
    tl_table_keep(table, complaint, g_free);
    for (guint i = 0; i < chains->len && table->remark == NULL; i++) {
        const Chain *chain = &g_array_index(chains, Chain, i);
        g_autofree char *name = tl_chain_dup_label(&chain->timing.chain, table->query->snapshot);
        if (chain->parts == NULL)
            table->remark = g_strdup(_("No item is seen to pass through all of its stages."));
        else if (chain->timing.doubt != NULL)
            table->remark = g_strdup_printf("%s · %s", name, chain->timing.doubt);
    }
    if (table->remark == NULL && chains->len > 0 && tl_snapshot_has_loss(table->query->snapshot, table->query->range))
        table->remark = g_strdup(_("Events were lost, so flows may be missing"));
    return table;
}

static TlTable *make_chains(TlQuery *query)
{
    char *complaint = NULL;
    GArray *chains = list_chains(query, &complaint);
    return explain_chains(tl_table_new(query, fill_chain, NULL, chains), chains, complaint);
}

typedef struct {
    TlChain path;
    TlStagePart part;
    TlRange item;
    bool is_first;
} WorstRow;

static void fill_worst(TlTable *table, const void *item)
{
    const WorstRow *row = item;
    TlCell *path = add_path(table, &row->path);
    path->label = row->is_first ? path->label : "";
    path->target = tl_target_for_stretch(row->part.stage, row->is_first ? row->item : row->part.part.longest);
    add_part(table, &row->part);
    tl_table_add_share(table, NULL, _("Share"), row->part.part.ns, tl_range_length(row->item));
}

static TlTable *make_worst_items(TlQuery *query)
{
    char *complaint = NULL;
    g_autoptr(GArray) chains = list_chains(query, &complaint);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WorstRow));
    for (guint i = 0; i < chains->len; i++) {
        const Chain *chain = &g_array_index(chains, Chain, i);
        for (guint j = 0; chain->parts != NULL && j < chain->parts->len; j++) {
            WorstRow row = { chain->timing.chain, g_array_index(chain->parts, TlStagePart, j),
                             chain->timing.worst.range, j == 0 };
            row.part.part.meanwhile = NULL;
            g_array_append_val(rows, row);
        }
    }
    return explain_chains(tl_table_new(query, fill_worst, NULL, rows), chains, complaint);
}

const TlReport tl_flow_reports[] = {
    { "chains", N_("Chains"), make_chains, N_("From the start of the first stage to the end of the last"), true },
    { "worst", N_("Worst Items"), make_worst_items, N_("Where the time of each chain’s worst item went"), true },
    { "flows", N_("Flows"), make_routes, N_("From the send to the receive, or from a wake-up until the task runs") },
    { NULL },
};

/* The critical path */

static void fill_step(TlTable *table, const void *item)
{
    const TlPathStep *step = item;
    int64_t ns = tl_range_length(step->range);
    TlCell *task = tl_table_add_entity(table, "task", _("Task"), step->task);
    task->label =
        step->task != TL_NO_ENTITY ? tl_table_hold(table, tl_path_step_dup_label(step, table->query->snapshot)) : NULL;
    task->target = tl_target_for_moment(step->task, step->range.start_ns);
    tl_table_add_text(table, "id", NULL, table->query->snapshot->entities[step->task].id);
    tl_table_add_text(table, "state", NULL, tl_state_get_key(step->state));
    tl_table_add_time(table, "start_ns", "offset_ns", table->context == NULL ? _("Start") : NULL, step->range.start_ns);
    tl_table_add_figure(table, "ns", C_("a length of time", "Time"), true, ns, tl_duration_format_exact(ns));
    tl_table_add(table, "depth", NULL, TL_CELL_NUMBER, step->depth);
}

TlTable *tl_report_critical_path(TlQuery *query, GArray *steps, bool is_summed)
{
    return tl_table_new(query, fill_step, is_summed ? steps : NULL,
                        is_summed ? tl_critical_path_sum(steps) : g_array_ref(steps));
}
