/* The commands "flows" and "chain". */
#include "tl-command.h"

#include "tl-chains.h"
#include "tl-graph.h"

#include <glib/gi18n.h>

static void write_report(TlCommand *command, const char *key, bool has_heading)
{
    const TlReport *report = tl_flow_reports;
    while (!g_str_equal(report->key, key))
        report++;
    g_autoptr(TlTable) table = report->make(command->query);
    if (has_heading && table->length == 0)
        return;
    tl_output_write_table(&command->output, key, has_heading ? _(report->title) : NULL, table);
    if (table->length == 0)
        tl_output_say(&command->output, table->empty_text);
    if (!has_heading)
        tl_output_say_remark(&command->output, table->remark);
}

static bool write_graph(TlCommand *command, const char *path, TlPictureFormat format, bool is_dark, GError **error)
{
    const TlQuery *query = command->query;
    g_autoptr(GArray) all = tl_routes_list(query->snapshot, query->range, NULL);
    g_autoptr(GArray) routes = g_array_new(FALSE, FALSE, sizeof(TlRoute));
    for (guint i = 0; i < all->len; i++) {
        const TlRoute *route = &g_array_index(all, TlRoute, i);
        if (tl_query_wants_task(query, route->from) || tl_query_wants_task(query, route->to))
            g_array_append_vals(routes, route, 1);
    }
    TlLook look = { "Cantarell,Sans", TL_DEFAULT_FONT_SIZE_PX, is_dark };
    g_autoptr(TlPainter) painter = tl_painter_new(&look);
    g_autoptr(TlGraph) graph = tl_graph_new(query->snapshot, routes, look.font_family);
    g_autoptr(GBytes) picture = tl_graph_encode(graph, painter, format, true, error);
    return picture != NULL &&
           tl_command_write_file(command, path, g_bytes_get_data(picture, NULL), g_bytes_get_size(picture), error);
}

bool tl_command_flows(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *theme = NULL;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Also draw the graph: .png, .svg or .pdf"), N_("OUT") },
        { "theme", 0, 0, G_OPTION_ARG_STRING, &theme, N_("light (the default) or dark"), N_("NAME") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    TlPictureFormat format = TL_PICTURE_PNG;
    if (path != NULL && !tl_picture_format_from_name(path, &format))
        return tl_usage_error(error, _("A picture is png, svg or pdf; “%s” is none of them."), path);
    bool is_dark = g_strcmp0(theme, "dark") == 0;
    if (theme != NULL && !is_dark && !g_str_equal(theme, "light"))
        return tl_usage_error(error, _("The theme is light or dark."));
    if (!tl_command_load(command, error) || (path != NULL && !write_graph(command, path, format, is_dark, error)))
        return false;
    tl_output_begin_document(&command->output);
    write_report(command, "flows", false);
    tl_output_end_document(&command->output);
    return true;
}

bool tl_command_chain(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        { "path", 0, 0, G_OPTION_ARG_FILENAME, &path, N_("Only this chain, such as “ADC > Filter > Actuator”"),
          N_("PATH") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error) || !tl_command_load(command, error))
        return false;
    command->query->path = path != NULL ? g_utf8_make_valid(path, -1) : NULL;
    if (path != NULL && !tl_chain_parse(&(TlChain){ 0 }, command->snapshot, command->query->path, error))
        return false;
    tl_output_begin_document(&command->output);
    write_report(command, "chains", false);
    if (command->output.style == TL_STYLE_TEXT)
        write_report(command, "worst", true);
    tl_output_end_document(&command->output);
    return true;
}
