/* The command "export". */
#include "tl-command.h"

#include "tl-export.h"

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
    return g_string_free(names, FALSE);
}

static bool choose_format(TlExport *request, const char *name, const char *choices, GError **error)
{
    if (request->path == NULL || request->path[0] == '\0')
        return tl_usage_error(error, _("Name the file to write with -o."));
    request->format = name != NULL ? tl_export_format_find(name) : tl_export_format_for_path(request->path);
    if (request->format == NULL && name != NULL)
        return tl_usage_error(error, _("“%s” is not a format that can be written. Choose one of %s."), name, choices);
    if (request->format == NULL)
        return tl_usage_error(error, _("The name “%s” does not tell the format. Give --output-format as one of %s."),
                              request->path, choices);
    if (request->format->is_binary && strcmp(request->path, "-") == 0 && isatty(STDOUT_FILENO))
        return tl_usage_error(error, _("This format is not text. Send it to a file or a pipe, not to a terminal."));
    return true;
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

static bool run(TlExport request, GError **error)
{
    Progress progress = { g_get_monotonic_time() };
    request.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    request.progress_data = &progress;
    g_autoptr(GError) failure = NULL;
    bool is_written = tl_export_run(&request, &failure);
    if (progress.is_shown)
        fputs("\r\033[K", stderr);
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
    request.snapshot = command->snapshot;
    request.range = command->query->range;
    return run(request, error);
}
