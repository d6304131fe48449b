/* The commands "export" and "report". */
#include "tl-command.h"

#include "tl-excerpt.h"
#include "tl-export.h"
#include "tl-registry.h"
#include "tl-stored-bookmarks.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRESS_PERIOD_US = 500000,
};

typedef struct {
    int64_t latest_us;
    bool is_shown;
} Progress;

static char *dup_format_names(void)
{
    GString *names = g_string_new(NULL);
    for (const TlExportFormat *format = tl_export_format_list(); format->name != NULL; format++)
        g_string_append_printf(names, "%s%s (%s)", names->len > 0 ? ", " : "", format->name, format->extensions[0]);
    g_string_append_printf(names, ", %s", tl_export_own_format.name);
    return g_string_free(names, FALSE);
}

/* The format that boards send to a file of that name, if any. */
static const TlFormat *find_stream_format(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const TlFormat *const *format = tl_registry_list(); dot != NULL && *format != NULL; format++)
        if ((*format)->live != NULL && g_ascii_strcasecmp((*format)->live->suffix, dot) == 0)
            return *format;
    return NULL;
}

static bool choose_format(TlExport *request, const char *name, const char *choices, GError **error)
{
    if (request->path == NULL || request->path[0] == '\0')
        return tl_usage_error(error, _("Name the file to write with -o."));
    request->format = name != NULL ? tl_export_format_find(name) : tl_export_format_for_path(request->path);
    if (name != NULL ? g_ascii_strcasecmp(name, tl_export_own_format.name) == 0
                     : request->format == NULL && find_stream_format(request->path) != NULL)
        request->format = &tl_export_own_format;
    if (request->format == NULL && name != NULL)
        return tl_usage_error(error, _("“%s” is not a format that can be written. Choose one of %s."), name, choices);
    if (request->format == NULL)
        return tl_usage_error(error, _("The name “%s” does not tell the format. Give --output-format as one of %s."),
                              request->path, choices);
    if (request->format->is_binary && strcmp(request->path, "-") == 0 && isatty(STDOUT_FILENO))
        return tl_usage_error(error, _("This format is not text. Send it to a file or a pipe, not to a terminal."));
    return true;
}

static bool check_own_format(const TlCommand *command, const char *path, GError **error)
{
    const char *suffix = tl_excerpt_get_suffix(command->snapshot, command->path);
    const TlFormat *named = find_stream_format(path);
    if (suffix == NULL)
        return tl_usage_error(error, _("Only a stream from a board can be saved in its own format, and only from its "
                                       "file. Choose another format."));
    return named == NULL || g_str_equal(named->live->suffix, suffix) ||
           tl_usage_error(error, _("The trace is not in the format of that name. End the name with %s."), suffix);
}

static void show_progress(double fraction, void *data)
{
    Progress *self = data;
    int64_t now_us = g_get_monotonic_time();
    if (now_us - self->latest_us < PROGRESS_PERIOD_US)
        return;
    *self = (Progress){ now_us, true };
    fprintf(stderr, "\r%s %3.0f%%", _("Exporting…"), fraction * 100);
}

/* Fills in what @request still lacks of the loaded trace. */
static bool run(const TlCommand *command, TlExport request, GError **error)
{
    g_autoptr(GPtrArray) warnings = request.warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) bookmarks = tl_stored_bookmarks_read(command->snapshot, command->path);
    request.bookmarks = bookmarks;
    request.snapshot = command->snapshot;
    request.range = command->query->range;
    request.analysis = command->query->analysis;
    request.source_path = command->path;
    request.options = command->options;

    Progress progress = { g_get_monotonic_time() };
    request.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    request.progress_data = &progress;
    g_autoptr(GError) failure = NULL;
    bool is_written = tl_export_run(&request, &failure);
    if (progress.is_shown)
        fputs("\r\033[K", stderr);
    for (guint i = 0; i < warnings->len; i++)
        tl_print_notice(_("warning: %s"), (const char *)warnings->pdata[i]);
    /* A reader such as head has seen enough. */
    if (is_written || (strcmp(request.path, "-") == 0 && g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_PIPE)))
        return true;
    g_autofree char *name = g_filename_display_name(request.path);
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), _("Could not write “%s”: "), name);
    return false;
}

bool tl_command_export(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *choices = dup_format_names();
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
          N_("The file to write, whose extension chooses the format; - is standard output"), N_("OUT") },
        { "output-format", 0, 0, G_OPTION_ARG_STRING, &format_name, choices, N_("NAME") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    TlExport request = { .path = path };
    if (!choose_format(&request, format_name, choices, error) || !tl_command_check_output(command, path, error) ||
        !tl_command_load(command, error) || !tl_command_check_output(command, path, error))
        return false;
    return (request.format != &tl_export_own_format || check_own_format(command, path, error)) &&
           run(command, request, error);
}

static void print_receipt(TlCommand *command, const char *path)
{
    const GArray *verdicts = command->query->analysis->verdicts;
    TlOutcome worst = TL_OUTCOME_PASS;
    for (guint i = 0; verdicts != NULL && i < verdicts->len; i++)
        worst = MAX(worst, g_array_index(verdicts, TlVerdict, i).outcome);
    g_autofree char *name = g_filename_display_name(path);
    TlJson *json = &command->output.json;
    tl_output_begin_document(&command->output);
    tl_json_add_string(json, "output", name);
    tl_json_add_string(json, "result", verdicts != NULL ? tl_outcome_get_key(worst) : NULL);
    tl_output_end_document(&command->output);
}

bool tl_command_report(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *rules_path = NULL;
    g_autofree char *baseline_path = NULL;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("The page to write; - is standard output"), N_("OUT") },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &rules_path,
          N_("The rules file; the command “rules” writes a first one"), N_("RULES") },
        { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path, N_("An earlier trace to compare with"), N_("FILE") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    bool is_json = command->output.style == TL_STYLE_JSON;
    if (path == NULL || path[0] == '\0' || (is_json && g_str_equal(path, "-")))
        return tl_usage_error(error, _("Name the file to write with -o."));
    g_autoptr(GArray) rules = rules_path != NULL ? tl_command_read_rules(rules_path, error) : NULL;
    if ((rules_path != NULL && rules == NULL) || !tl_command_check_output(command, path, error) ||
        !tl_command_load_and_analyse(command, rules, error))
        return false;
    g_autoptr(TlSnapshot) earlier = baseline_path != NULL ? tl_command_read(command, baseline_path, error) : NULL;
    TlRange earlier_range;
    if ((baseline_path != NULL &&
         (earlier == NULL || !tl_command_find_range(command, earlier, &earlier_range, error))) ||
        !tl_command_check_output(command, path, error))
        return false;

    g_autoptr(TlAnalysis) baseline = earlier != NULL ? tl_command_analyse_range(earlier, rules, earlier_range) : NULL;
    g_autofree char *title = earlier != NULL ? g_filename_display_basename(baseline_path) : NULL;
    TlExport request = { .format = &tl_export_report_format, path, .baseline = baseline, .baseline_title = title };
    if (!run(command, request, error))
        return false;
    if (is_json)
        print_receipt(command, path);
    return true;
}
