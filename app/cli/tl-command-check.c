/* The commands "check" and "rules". */
#include "tl-command.h"
#include "tl-junit.h"

#include <glib/gi18n.h>
#include <string.h>

static void add_case(TlJunit *junit, const TlSnapshot *snapshot, const TlVerdict *verdict)
{
    const TlRule *rule = verdict->rule;
    g_autofree char *group = g_strjoin(" ", tl_rule_get_section(rule), rule->name, NULL);
    g_autofree char *title = tl_rule_dup_title(rule);
    g_autofree char *sentence = tl_verdict_dup_sentence(verdict, snapshot);
    tl_junit_add(junit, g_strchomp(group), title, verdict->outcome, sentence);
}

bool tl_command_check(TlCommand *command, GError **error)
{
    g_autofree char *rules_path = NULL;
    g_autofree char *junit_path = NULL;
    const GOptionEntry entries[] = {
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &rules_path,
          N_("The rules file; the command “rules” writes a first one"), N_("RULES") },
        { "junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path, N_("Also write the results as JUnit XML"), N_("OUT") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if (rules_path == NULL)
        return tl_usage_error(error, _("Name the rules file with --rules."));
    g_autoptr(GArray) rules = tl_command_read_rules(rules_path, error);
    if (rules == NULL || !tl_command_load_and_analyse(command, rules, error))
        return false;

    const TlAnalysis *analysis = command->query->analysis;
    g_auto(TlJunit) junit = { 0 };
    for (guint i = 0; i < analysis->verdicts->len; i++)
        add_case(&junit, command->snapshot, &g_array_index(analysis->verdicts, TlVerdict, i));
    g_autoptr(TlTable) table = tl_report_verdicts(command->query);
    return tl_command_write_results(command, "rules", table, &junit, junit_path, error);
}

bool tl_command_rules(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    gboolean replaces = FALSE;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("The file to write, in place of standard output"),
          N_("OUT") },
        { "force", 0, 0, G_OPTION_ARG_NONE, &replaces, N_("Replace the file if it exists"), NULL },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    /* Unlike a picture or an export, rules are edited by hand and cannot be made again. */
    if (!replaces && path != NULL && strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *name = g_filename_display_name(path);
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
                    _("“%s” exists already. Choose another name, or give --force to replace it."), name);
        return false;
    }
    if (!tl_command_load_and_analyse(command, NULL, error))
        return false;
    const TlAnalysis *analysis = command->query->analysis;
    g_autofree char *text = tl_rules_propose(analysis);
    for (guint i = 0; i < analysis->findings->len; i++)
        tl_print_notice(_("warning: This may be no good trace to go by. %s"),
                        g_array_index(analysis->findings, TlFinding, i).summary);
    return tl_command_write_file(command, path != NULL ? path : "-", text, strlen(text), error);
}
