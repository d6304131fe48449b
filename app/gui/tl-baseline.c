#include "tl-baseline.h"

#include "tl-dialogs.h"
#include "tl-loader.h"
#include "tl-recent.h"

#include <glib/gi18n.h>

static void on_finished(TlLoader *loader, TlSnapshot *snapshot, const GError *error, TlTraceView *view)
{
    const char *title = g_object_get_data(G_OBJECT(loader), "title");
    if (loader != g_object_get_data(G_OBJECT(view), "baseline-loader"))
        return;
    if (snapshot != NULL)
        tl_results_set_baseline(tl_trace_view_get_document(view)->results, snapshot, title);
    else
        tl_tell(GTK_WIDGET(view), _("Could not read “%s”: %s"), title, error->message);
}

static void abandon(void *loader)
{
    tl_loader_cancel(loader);
    g_object_unref(loader);
}

static void on_chosen(GtkWidget *view, GListModel *files, void *options)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (g_file_peek_path(file) == NULL) {
        tl_tell(view, _("It is not on a drive of this computer. Copy it to one, and open the copy."));
        return;
    }
    TlLoader *loader = tl_loader_start(g_file_peek_path(file), options);
    g_object_set_data_full(G_OBJECT(loader), "title", tl_file_dup_title(file), g_free);
    g_object_set_data_full(G_OBJECT(view), "baseline-loader", loader, abandon);
    g_signal_connect_object(loader, "finished", G_CALLBACK(on_finished), view, 0);
}

void tl_baseline_choose(TlTraceView *view, TlOptions *options)
{
    tl_ask_for_files(GTK_WIDGET(view), _("Choose the Earlier Trace"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_chosen,
                     options);
}
