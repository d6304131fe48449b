#include "tl-compare-panel.h"

#include <glib/gi18n.h>

static const int thresholds_percent[] = { 1, 5, 10, 25, 50, 100 };

enum {
    DEFAULT_THRESHOLD = 2,
};

struct _TlComparePanel {
    TlPanel parent_instance;
    GtkDropDown *threshold;
};

G_DEFINE_FINAL_TYPE(TlComparePanel, tl_compare_panel, TL_TYPE_PANEL)

static TlTable *make_table(TlComparePanel *self, TlQuery *query)
{
    const char *title;
    TlAnalysis *before = tl_results_get_baseline(tl_panel_get_document(TL_PANEL(self))->results, &title);
    if (before == NULL)
        return tl_table_new_empty(
            _("Choose an earlier trace to see what has changed since. Tasks are matched by name."));
    int64_t percent = thresholds_percent[gtk_drop_down_get_selected(self->threshold)];
    g_autoptr(GArray) changes =
        tl_comparison_list(before, query->analysis, (TlThreshold){ .share = percent * TL_WHOLE_SHARE / 100 });
    TlTable *table = tl_report_changes(query, before, changes, true);
    table->remark = g_strdup_printf(_("Before is “%s”"), title);
    return table;
}

static void update(TlPanel *panel)
{
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    if (query != NULL)
        tl_panel_take_table(panel, make_table(TL_COMPARE_PANEL(panel), query), false);
}

static void on_choose(GtkWidget *self)
{
    gtk_widget_activate_action(self, "tab.compare", NULL);
}

static void tl_compare_panel_class_init(TlComparePanelClass *klass G_GNUC_UNUSED)
{
}

static void tl_compare_panel_init(TlComparePanel *self G_GNUC_UNUSED)
{
}

GtkWidget *tl_compare_panel_new(TlDocument *document, const char *title)
{
    TlComparePanel *self = g_object_new(TL_TYPE_COMPARE_PANEL, NULL);
    TlPanel *panel = TL_PANEL(self);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Choose an Earlier Trace…")), NULL, "clicked",
                         G_CALLBACK(on_choose));
    GtkStringList *names = gtk_string_list_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds_percent); i++)
        gtk_string_list_take(names, g_strdup_printf(_("Worse from +%d%%"), thresholds_percent[i]));
    GtkWidget *threshold = gtk_drop_down_new(G_LIST_MODEL(names), NULL);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(threshold), DEFAULT_THRESHOLD);
    self->threshold = tl_panel_add_control(panel, threshold, _("Threshold"), "notify::selected", G_CALLBACK(update));
    return GTK_WIDGET(self);
}
