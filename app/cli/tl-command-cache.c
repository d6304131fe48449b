/* The command "cache". */
#include "tl-command.h"

#include "tl-cache.h"
#include "tl-text.h"

#include <glib/gi18n.h>

static void write_json(TlJson *json, TlCacheSettings settings, TlCacheUsage usage, const char *folder)
{
    g_string_append(tl_json_begin_value(json, "on"), settings.is_on ? "true" : "false");
    tl_json_add_string(json, "folder", folder);
    tl_json_add_int(json, "traces", usage.n_traces);
    tl_json_add_int(json, "bytes", (int64_t)usage.bytes);
    tl_json_add_int(json, "limit_bytes", (int64_t)settings.limit_bytes);
}

static void describe(TlOutput *output)
{
    TlCacheSettings settings = tl_cache_read_settings();
    TlCacheUsage usage = tl_cache_measure();
    g_autofree char *path = tl_cache_dup_folder();
    g_autofree char *folder = g_filename_display_name(path);
    tl_output_begin_document(output);
    if (output->style == TL_STYLE_JSON)
        write_json(&output->json, settings, usage, folder);
    g_autofree char *size = g_format_size(usage.bytes);
    g_autofree char *limit = g_format_size(settings.limit_bytes);
    g_autofree char *text =
        g_strdup_printf(ngettext("The cache holds %u trace in %s, of at most %s. It is in “%s”.",
                                 "The cache holds %u traces in %s, of at most %s. It is in “%s”.", usage.n_traces),
                        usage.n_traces, size, limit, folder);
    tl_output_say(output, settings.is_on ? text : _("The cache is off. “tracelane-cli cache --on” turns it on."));
    tl_output_end_document(output);
}

bool tl_command_cache(TlCommand *command, GError **error)
{
    gboolean clears = FALSE, turns_on = FALSE, turns_off = FALSE;
    g_autofree char *limit = NULL;
    const GOptionEntry entries[] = {
        { "clear", 0, 0, G_OPTION_ARG_NONE, &clears, N_("Delete all that it holds"), NULL },
        { "off", 0, 0, G_OPTION_ARG_NONE, &turns_off, N_("Clear it, and keep nothing from now on"), NULL },
        { "on", 0, 0, G_OPTION_ARG_NONE, &turns_on, N_("Keep large traces again"), NULL },
        { "limit", 0, 0, G_OPTION_ARG_FILENAME, &limit, N_("Let it take at most this much, such as 10GB"), N_("SIZE") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    int64_t size = 0;
    if (limit != NULL && (!tl_size_parse(limit, &size) || size == 0))
        return tl_usage_error(error, _("“%s” is not a size such as 500kB, 100MB or 2GB."), limit);
    if (turns_on && turns_off)
        return tl_usage_error(error, _("Give either --on or --off."));

    TlCacheSettings settings = tl_cache_read_settings();
    settings.is_on = turns_on || (settings.is_on && !turns_off);
    settings.limit_bytes = size > 0 ? (uint64_t)size : settings.limit_bytes;
    if (((turns_on || turns_off || size > 0) && !tl_cache_write_settings(settings, error)) ||
        (clears && !tl_cache_clear(error)))
        return false;
    describe(&command->output);
    return true;
}
