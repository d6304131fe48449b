/* The command "timing". JSON has an object for each task; people and CSV get a row for each of its metrics. */
#include "tl-command.h"

#include <glib/gi18n.h>

static bool wants(const TlCommand *command, const TlTiming *timing, TlEntityKind kind)
{
    return command->snapshot->entities[timing->subject].kind == kind && tl_command_wants_task(command, timing->subject);
}

static void add_identity(TlTable *table, const TlSnapshot *snapshot, const TlTiming *timing, bool is_first_row)
{
    const TlEntity *entity = &snapshot->entities[timing->subject];
    tl_table_add_text(table, "name", NULL, entity->name);
    tl_table_add_text(table, NULL, _("Name"), is_first_row ? entity->name : NULL);
    tl_table_add_text(table, "id", NULL, entity->id);
    tl_table_add_int(table, "index", NULL, timing->subject);
    tl_table_add_int(table, "instances", NULL, (int64_t)timing->n_instances);
    tl_table_add_int(table, "left_out", NULL, (int64_t)timing->n_left_out);
}

/* The keys begin with `prefix`. */
#define KEY(end) g_intern_string(g_string_append(g_string_assign(key, prefix), end)->str)

static void add_spread(TlTable *table, const TlSnapshot *snapshot, const TlSpread *spread, const char *prefix)
{
    bool is_known = spread->count > 0;
    const struct {
        const char *key, *title;
        int64_t ns;
    } figures[] = {
        { "min_ns", _("Minimum"), spread->min.ns },
        { "mean_ns", _("Mean"), spread->mean_ns },
        { "p99_ns", _("99th Percentile"), spread->p99_ns },
        { "max_ns", NULL, spread->max.ns },
    };
    const TlSample *worst = tl_spread_get_worst(spread);
    bool is_bound = tl_spread_is_bound(spread, snapshot);
    g_autoptr(GString) key = g_string_new(NULL);
    tl_table_add_figure(table, KEY("count"), NULL, true, (int64_t)spread->count, NULL);
    tl_table_add_int_if(table, NULL, _("Count"), is_known, (int64_t)spread->count);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        tl_table_add_figure(table, KEY(figures[i].key), figures[i].title, is_known, figures[i].ns,
                            tl_duration_format(figures[i].ns).text);
    tl_table_add_time(table, KEY("min_time_ns"), NULL, NULL, snapshot,
                      is_known ? spread->min.range.start_ns : TL_TIME_MIN);
    const char *time_key = KEY("max_time_ns");
    tl_table_add_time(table, time_key, KEY("max_offset_ns"), NULL, snapshot,
                      is_known ? spread->max.range.start_ns : TL_TIME_MIN);

    /* Scripts find the greatest whole sample under "max", as ever; people see the worst, with a sign if it is a bound.
     */
    TlSample shown = worst != NULL ? *worst : (TlSample){ .range.start_ns = TL_TIME_MIN };
    tl_table_add_figure(table, NULL, _("Maximum"), worst != NULL, shown.ns,
                        tl_bound_format(tl_duration_format(shown.ns), is_bound).text);
    tl_table_add_time(table, NULL, NULL, _("Maximum At"), snapshot, shown.range.start_ns);
}

static void add_bound(TlTable *table, const TlSnapshot *snapshot, const TlSpread *spread, const char *prefix)
{
    const TlSample *bound = tl_spread_is_bound(spread, snapshot) ? tl_spread_get_worst(spread) : NULL;
    g_autoptr(GString) key = g_string_new(NULL);
    tl_table_add_int_if(table, KEY("at_least_ns"), NULL, bound != NULL, bound != NULL ? bound->ns : 0);
    const char *time_key = KEY("at_least_time_ns");
    tl_table_add_time(table, time_key, KEY("at_least_offset_ns"), NULL, snapshot,
                      bound != NULL ? bound->range.start_ns : TL_TIME_MIN);
}

static void write_objects(TlCommand *command, const GArray *timings, TlEntityKind kind)
{
    g_autoptr(TlTable) table = tl_table_new(&command->output, kind == TL_ENTITY_TASK ? "tasks" : "isrs", NULL);
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        if (!wants(command, timing, kind))
            continue;
        add_identity(table, command->snapshot, timing, true);
        for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
            if (tl_metric_get_subject_kind(metric) != kind)
                continue;
            g_autofree char *prefix = g_strconcat(tl_metric_get_key(metric), "_", NULL);
            g_autofree char *note_key = g_strconcat(prefix, "note", NULL);
            add_spread(table, command->snapshot, &timing->spreads[metric], prefix);
            g_autofree char *note = tl_timing_dup_note(command->snapshot, timing, metric);
            tl_table_add_text(table, g_intern_string(note_key), NULL, note);
            add_bound(table, command->snapshot, &timing->spreads[metric], prefix);
        }
        tl_table_add_int(table, "ran_on", NULL, (int64_t)timing->n_ran_on);
        tl_table_end_row(table);
    }
}

static void add_row(TlTable *table, const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric, bool is_first)
{
    g_autofree char *note = tl_timing_dup_note(snapshot, timing, metric);
    tl_table_add_text(table, "kind", NULL, tl_rules_get_section(tl_metric_get_subject_kind(metric)));
    add_identity(table, snapshot, timing, is_first);
    tl_table_add_text(table, "metric", NULL, tl_metric_get_key(metric));
    tl_table_add_text(table, NULL, _("Measure"), tl_metric_get_label(metric));
    add_spread(table, snapshot, &timing->spreads[metric], "");
    tl_table_add_text(table, "note", _("Note"), note);
    add_bound(table, snapshot, &timing->spreads[metric], "");
}

static void add_rows(const TlCommand *command, TlTable *table, const GArray *timings, TlEntityKind kind)
{
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        bool is_first = true;
        /* For people, one row says that there is nothing. */
        bool is_brief = command->output.style == TL_STYLE_TEXT && timing->n_instances == 0;
        for (TlMetric metric = 0; metric < TL_N_METRICS && wants(command, timing, kind); metric++) {
            if (tl_metric_get_subject_kind(metric) != kind ||
                (is_brief && !is_first && tl_spread_get_worst(&timing->spreads[metric]) == NULL))
                continue;
            add_row(table, command->snapshot, timing, metric, is_first);
            tl_table_end_row(table);
            is_first = false;
        }
    }
}

static void write_rows(TlCommand *command, const GArray *timings)
{
    g_autoptr(TlTable) table = tl_table_new(&command->output, NULL, NULL);
    static const TlSpread no_samples[TL_N_METRICS];
    add_row(table, command->snapshot, &(TlTiming){ .spreads = no_samples }, TL_METRIC_RESPONSE, true);
    tl_table_discard_row(table);
    add_rows(command, table, timings, TL_ENTITY_TASK);
    add_rows(command, table, timings, TL_ENTITY_INTERRUPT);
}

static void write_definitions(TlCommand *command, const GArray *timings)
{
    tl_command_say(command, "");
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        bool is_shown = false;
        for (guint i = 0; i < timings->len; i++)
            is_shown |= wants(command, &g_array_index(timings, TlTiming, i), tl_metric_get_subject_kind(metric));
        g_autofree char *line =
            g_strdup_printf(_("%s: %s"), tl_metric_get_label(metric), tl_metric_get_definition(metric));
        if (is_shown)
            tl_command_say(command, line);
    }
}

bool tl_command_timing(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    g_autoptr(TlAnalysis) analysis = tl_command_analyse(command->snapshot, NULL);
    if (tl_jobs_explain_absence(command->snapshot) != NULL)
        tl_print_notice("%s", tl_jobs_explain_absence(command->snapshot));

    tl_command_begin_document(command);
    if (command->output.style == TL_STYLE_JSON) {
        write_objects(command, analysis->timings, TL_ENTITY_TASK);
        write_objects(command, analysis->timings, TL_ENTITY_INTERRUPT);
    } else {
        write_rows(command, analysis->timings);
        write_definitions(command, analysis->timings);
    }
    tl_command_end_document(command);
    return true;
}
