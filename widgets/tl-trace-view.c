#include "tl-trace-view.h"

#include "tl-analysis-status.h"
#include "tl-bookmarks-panel.h"
#include "tl-compare-panel.h"
#include "tl-details.h"
#include "tl-dialogs.h"
#include "tl-events-panel.h"
#include "tl-findings-panel.h"
#include "tl-navigation.h"
#include "tl-overview.h"
#include "tl-report-panel.h"
#include "tl-rules-panel.h"
#include "tl-scrollbar.h"
#include "tl-timing-panel.h"
#include "tl-view-actions.h"

#include <glib/gi18n.h>

struct _TlTraceView {
    AdwBin parent_instance;
    TlDocument *document;
    GActionGroup *actions;
    bool has_chosen_panel;
    GtkEditable *filter; /* these are owned by the template */
    TlOverview *overview;
    TlTimeline *timeline;
    GtkScrollbar *scrollbar;
    TlDetails *details;
    GtkWidget *lower;
    GtkBox *toolbar;
    GtkStack *panels;
    GMenuModel *timeline_menu;
};

G_DEFINE_FINAL_TYPE(TlTraceView, tl_trace_view, ADW_TYPE_BIN)

static void on_filter_changed(TlTraceView *self)
{
    tl_lanes_set_filter(self->document->lanes, gtk_editable_get_text(self->filter));
}

static void on_filter_stopped(TlTraceView *self)
{
    gtk_editable_set_text(self->filter, "");
    tl_trace_view_focus_timeline(self);
}

static void tl_trace_view_finalize(GObject *object)
{
    g_clear_object(&TL_TRACE_VIEW(object)->actions);
    g_clear_object(&TL_TRACE_VIEW(object)->document);
    G_OBJECT_CLASS(tl_trace_view_parent_class)->finalize(object);
}

static void tl_trace_view_class_init(TlTraceViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = tl_trace_view_finalize;
    g_type_ensure(TL_TYPE_DETAILS);
    g_type_ensure(TL_TYPE_OVERVIEW);
    g_type_ensure(TL_TYPE_TIMELINE);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-trace-view.ui");
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, filter);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, overview);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, timeline);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, details);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, lower);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, toolbar);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, panels);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, timeline_menu);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_stopped);
    gtk_widget_class_bind_template_callback(widget_class, tl_trace_view_focus_timeline);
}

static void tl_trace_view_init(TlTraceView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    tl_timeline_set_menu(self->timeline, self->timeline_menu);
    tl_scrollbar_follow(self->scrollbar, tl_timeline_get_rows_adjustment(self->timeline));
}

static void on_store_failed(GtkWidget *self, const char *reason)
{
    tl_tell(self, _("The bookmarks could not be kept: %s"), reason);
}

static void on_panel_chosen(TlTraceView *self)
{
    self->has_chosen_panel = true;
}

static void add_panels(TlTraceView *self)
{
    const struct {
        const char *name, *title;
        GtkWidget *(*make)(TlDocument *document, const char *title);
        const TlReport *reports;
    } panels[] = {
        { "findings", _("Findings"), tl_findings_panel_new },
        { "timing", _("Timing"), tl_timing_panel_new },
        { "events", _("Events") },
        { "messages", _("Messages") },
        { "statistics", _("Statistics"), NULL, tl_statistics_reports },
        { "objects", _("Objects"), NULL, tl_object_reports },
        { "memory", _("Memory"), NULL, tl_memory_reports },
        { "rules", _("Rules"), tl_rules_panel_new },
        { "compare", _("Compare"), tl_compare_panel_new },
        { "flows", _("Flows"), NULL, tl_flow_reports },
        { "bookmarks", _("Bookmarks"), tl_bookmarks_panel_new },
        { "properties", _("Properties"), NULL, tl_property_reports },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        const char *title = panels[i].title;
        GtkWidget *panel;
        if (panels[i].make != NULL)
            panel = panels[i].make(self->document, title);
        else if (panels[i].reports != NULL)
            panel =
                tl_report_panel_new(self->document, title, panels[i].reports, panels[i].reports != tl_property_reports);
        else
            panel = tl_events_panel_new(self->document, title, g_str_equal(panels[i].name, "messages"));
        gtk_stack_add_titled(self->panels, panel, panels[i].name, title);
    }
    gtk_stack_set_visible_child_name(self->panels, "events");
    g_signal_connect_object(self->panels, "notify::visible-child", G_CALLBACK(on_panel_chosen), self,
                            G_CONNECT_SWAPPED);
}

static void count_in_title(TlTraceView *self, const char *name, const char *title, unsigned count)
{
    GtkStackPage *page = gtk_stack_get_page(self->panels, gtk_stack_get_child_by_name(self->panels, name));
    g_autofree char *counted = g_strdup_printf("%s (%u)", title, count);
    if (!g_str_equal(gtk_stack_page_get_title(page), count > 0 ? counted : title))
        gtk_stack_page_set_title(page, count > 0 ? counted : title);
}

/* The findings of a file, or the first of a recording, come to the front, unless the user is busy with a table already.
 */
static void on_analysed(TlTraceView *self)
{
    const TlAnalysis *analysis = tl_results_get_analysis(self->document->results);
    unsigned n_findings = analysis != NULL ? analysis->findings->len : 0;
    unsigned n_failures = 0;
    for (guint i = 0; analysis != NULL && analysis->verdicts != NULL && i < analysis->verdicts->len; i++)
        n_failures += g_array_index(analysis->verdicts, TlVerdict, i).outcome == TL_OUTCOME_FAIL;
    count_in_title(self, "findings", _("Findings"), n_findings);
    count_in_title(self, "rules", _("Rules"), n_failures);
    if (n_findings > 0 && !self->has_chosen_panel && gtk_widget_get_focus_child(self->lower) == NULL)
        gtk_stack_set_visible_child_name(self->panels, "findings");
    self->has_chosen_panel |=
        analysis != NULL && (analysis->snapshot->is_finished || tl_navigator_is_live(self->document->navigator));
}

void tl_trace_view_load_rules(TlTraceView *self, GFile *file)
{
    tl_rules_panel_load(TL_RULES_PANEL(gtk_stack_get_child_by_name(self->panels, "rules")), file);
    gtk_stack_set_visible_child_name(self->panels, "rules");
}

static void on_panel(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, void *self)
{
    tl_trace_view_show_panel(self, g_variant_get_string(name, NULL));
}

static void on_search(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *self)
{
    tl_trace_view_focus_search(self);
}

static void on_history(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *data)
{
    TlTraceView *self = data;
    tl_events_panel_set_subject(TL_EVENTS_PANEL(gtk_stack_get_child_by_name(self->panels, "events")),
                                tl_selection_get_subject(self->document->selection));
    tl_trace_view_show_panel(self, "events");
}

static void on_focus_timeline(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *self)
{
    tl_trace_view_focus_timeline(self);
}

void tl_trace_view_set_document(TlTraceView *self, TlDocument *document)
{
    static const GActionEntry entries[] = {
        { "panel", on_panel, "s" },
        { "search", on_search },
        { "history", on_history },
        { "focus-timeline", on_focus_timeline },
    };
    self->document = g_object_ref(document);
    tl_overview_set_document(self->overview, document);
    tl_timeline_set_document(self->timeline, document);
    tl_details_set_document(self->details, document);
    add_panels(self);
    gtk_box_insert_child_after(self->toolbar, tl_analysis_status_new(document), GTK_WIDGET(self->overview));
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_analysed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->results, "changed", G_CALLBACK(on_analysed), self, G_CONNECT_SWAPPED);
    self->actions = tl_navigation_new_actions(document);
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
    tl_view_actions_add(G_ACTION_MAP(self->actions), self->timeline);
    g_signal_connect_object(document->store, "failed", G_CALLBACK(on_store_failed), self, G_CONNECT_SWAPPED);
}

void tl_trace_view_set_details_shown(TlTraceView *self, bool shown)
{
    gtk_widget_set_visible(GTK_WIDGET(self->details), shown);
}

void tl_trace_view_focus_timeline(TlTraceView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

void tl_trace_view_focus_filter(TlTraceView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->filter));
}

void tl_trace_view_set_panels_shown(TlTraceView *self, bool shown)
{
    gtk_widget_set_visible(self->lower, shown);
}

void tl_trace_view_show_panel(TlTraceView *self, const char *name)
{
    if (!gtk_widget_get_visible(self->lower))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.panels", NULL);
    GtkWidget *panel = gtk_stack_get_child_by_name(self->panels, name);
    if (panel == NULL)
        return;
    gtk_stack_set_visible_child(self->panels, panel);
    gtk_widget_grab_focus(GTK_WIDGET(tl_panel_get_view(TL_PANEL(panel))));
}

void tl_trace_view_focus_search(TlTraceView *self)
{
    bool in_messages = g_str_equal(gtk_stack_get_visible_child_name(self->panels), "messages");
    tl_trace_view_show_panel(self, in_messages ? "messages" : "events");
    tl_events_panel_focus_search(TL_EVENTS_PANEL(gtk_stack_get_visible_child(self->panels)));
}

GActionGroup *tl_trace_view_get_actions(TlTraceView *self)
{
    return self->actions;
}

TlDocument *tl_trace_view_get_document(TlTraceView *self)
{
    return self->document;
}

TlTimeline *tl_trace_view_get_timeline(TlTraceView *self)
{
    return self->timeline;
}
