#include "tl-compare-panel.h"

#include "tl-comparison.h"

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

static void add_row(TlSheet *sheet, const TlChange *change)
{
    g_autofree char *label = tl_change_dup_label(change);
    TlItem worst =
        change->after.has_moment ? tl_item_for_sample(&change->after.worst) : (TlItem){ .kind = TL_ITEM_NONE };
    double growth = (double)(change->after.value - change->before.value) / (double)MAX(change->before.value, 1);
    bool is_worse = change->outcome == TL_OUTCOME_FAIL || (change->measure == TL_MEASURE_FINDINGS && growth > 0);
    tl_sheet_add_text(sheet, _("Name"), change->name[0] != '\0' ? change->name : _("Findings"))->target = worst;
    tl_sheet_add_text(sheet, _("Measure"), label);
    tl_sheet_add_figure(sheet, _("Before"), tl_change_format(change, &change->before).text, change->before.value);
    tl_sheet_add_figure(sheet, _("Now"), tl_change_format(change, &change->after).text, change->after.value)->target =
        worst;
    tl_sheet_add_figure(sheet, _("Change"), tl_change_format_growth(change).text, (int64_t)(MIN(growth, 1e9) * 1e6))
        ->is_alarming = is_worse;
    tl_sheet_add_text(sheet, _("Note"), is_worse ? _("Worse") : change->reason)->is_alarming = is_worse;
    tl_sheet_end_row(sheet);
}

/* Findings come first, then what has grown beyond the threshold. */
static int get_rank(const TlChange *change)
{
    return change->measure == TL_MEASURE_FINDINGS ? 0 : 1 + TL_OUTCOME_FAIL - (int)change->outcome;
}

static int compare_changes(const void *a, const void *b)
{
    return get_rank(a) - get_rank(b);
}

static void update(TlPanel *panel)
{
    const TlAnalysis *after = tl_panel_require_analysis(panel);
    if (after == NULL)
        return;
    const char *title;
    const TlAnalysis *before = tl_results_get_baseline(tl_panel_get_document(panel)->results, &title);
    TlSheet *sheet = tl_sheet_new(
        after->snapshot, before != NULL
                             ? _("Neither trace has anything to compare.")
                             : _("Choose an earlier trace to see what has changed since. Tasks are matched by name."));
    if (before != NULL) {
        int64_t percent = thresholds_percent[gtk_drop_down_get_selected(TL_COMPARE_PANEL(panel)->threshold)];
        g_autoptr(GArray) list =
            tl_comparison_list(before, after, (TlThreshold){ .share = percent * TL_WHOLE_SHARE / 100 });
        g_array_sort(list, compare_changes);
        for (guint i = 0; i < list->len; i++)
            add_row(sheet, &g_array_index(list, TlChange, i));
        tl_sheet_take_remark(sheet, g_strdup_printf(_("Before is “%s”"), title));
    }
    tl_panel_take_sheet(panel, tl_sheet_finish(sheet), false);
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
