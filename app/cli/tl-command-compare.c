/* The command "compare". */
#include "tl-command.h"
#include "tl-junit.h"

#include <glib/gi18n.h>
#include <string.h>

/* Returns whether there was any time to compare. */
static bool add_cases(TlJunit *junit, const GArray *changes)
{
    bool has_times = false;
    for (guint i = 0; i < changes->len; i++) {
        const TlChange *change = &g_array_index(changes, TlChange, i);
        bool is_time = change->measure == TL_MEASURE_MAXIMUM || change->measure == TL_MEASURE_MEAN;
        if (!is_time && change->outcome == TL_OUTCOME_PASS)
            continue;
        has_times |= is_time && change->before.is_sampled;
        g_autofree char *group = g_strjoin(" ", tl_change_get_section(change), change->name, NULL);
        g_autofree char *key = tl_change_dup_key(change);
        g_autofree char *message = g_strjoin(" ", change->name, key, tl_change_format(change, &change->before).text,
                                             "→", tl_change_format(change, &change->after).text, change->reason, NULL);
        tl_junit_add(junit, group, key, change->outcome, message);
    }
    return has_times;
}

static bool parse_thresholds(char **texts, TlThreshold *threshold, GError **error)
{
    for (; texts != NULL && *texts != NULL; texts++) {
        int64_t number;
        if (tl_share_parse(*texts, &number))
            threshold->share = number;
        else if (tl_duration_parse(*texts, &number))
            threshold->ns = number;
        else
            return tl_usage_error(error, _("“%s” is not a threshold. Write it as 10%% or as 50us."), *texts);
    }
    return true;
}

bool tl_command_compare(TlCommand *command, GError **error)
{
    g_auto(GStrv) texts = NULL;
    g_autofree char *junit_path = NULL;
    g_autofree char *rules_path = NULL;
    const GOptionEntry entries[] = {
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &rules_path, N_("Also measure the intervals that these rules define"),
          N_("RULES") },
        { "threshold", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts,
          /* xgettext:no-c-format */
          N_("Fail if a time has grown by more than this, such as 10% or 50us; given twice, by more than both"),
          N_("LIMIT") },
        { "junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path, N_("Also write the results as JUnit XML"), N_("OUT") },
        { NULL },
    };
    TlThreshold threshold = { 0 };
    if (!tl_command_parse(command, entries, error) || !parse_thresholds(texts, &threshold, error))
        return false;
    if (junit_path != NULL && texts == NULL)
        return tl_usage_error(error, _("--junit needs a --threshold."));
    g_autoptr(GArray) rules = rules_path != NULL ? tl_command_read_rules(rules_path, error) : NULL;
    if (rules_path != NULL && rules == NULL)
        return false;
    g_autoptr(TlSnapshot) later =
        tl_command_load(command, error) ? tl_command_read(command, command->second_path, error) : NULL;
    TlRange later_range;
    if (later == NULL || !tl_command_find_range(command, later, &later_range, error))
        return false;

    g_autoptr(TlAnalysis) before = tl_command_analyse_range(command->snapshot, rules, command->query->range);
    g_autoptr(TlAnalysis) after = tl_command_analyse_range(later, rules, later_range);
    g_autoptr(GArray) changes = tl_comparison_list(before, after, threshold);
    g_autoptr(TlQuery) query = tl_query_new_for_analysis(after);
    g_autoptr(TlTable) table = tl_report_changes(query, before, changes, texts != NULL);
    if (texts == NULL) {
        tl_output_begin_document(&command->output);
        tl_output_write_table(&command->output, "changes", NULL, table);
        tl_output_end_document(&command->output);
        return true;
    }
    g_auto(TlJunit) junit = { 0 };
    if (!add_cases(&junit, changes)) {
        const char *message = _("The earlier trace has no times to compare: its jobs are not recorded.");
        tl_print_notice("%s", message);
        tl_junit_add(&junit, "trace", "times", TL_OUTCOME_UNDECIDED, message);
    }
    return tl_command_write_results(command, "changes", table, &junit, junit_path, error);
}
