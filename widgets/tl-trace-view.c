#include "tl-trace-view.h"

#include "tl-analysis-status.h"
#include "tl-details.h"
#include "tl-dialogs.h"
#include "tl-events-panel.h"
#include "tl-navigation.h"
#include "tl-overview.h"
#include "tl-pages.h"
#include "tl-rules-panel.h"
#include "tl-scrollbar.h"
#include "tl-view-actions.h"

#include <glib/gi18n.h>

struct _TlTraceView {
    AdwBin parent_instance;
    TlDocument *document;
    GActionGroup *actions;
    int divider_px;      /* where it was before the tables were enlarged; -1 if the user had not moved it */
    GtkEditable *filter; /* these are owned by the template */
    TlOverview *overview;
    TlTimeline *timeline;
    GtkScrollbar *scrollbar;
    TlDetails *details;
    GtkPaned *paned;
    GtkWidget *lanes;
    GtkBox *toolbar;
    TlPages *pages;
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

static bool is_enlarged(TlTraceView *self)
{
    return !gtk_widget_get_visible(self->lanes);
}

/* The filter, the overview and the sidebar stay, since they narrow the tables and tell where a chosen row leads. */
static void set_enlarged(TlTraceView *self, bool enlarged)
{
    if (enlarged == is_enlarged(self))
        return;
    gboolean has_moved;
    g_object_get(self->paned, "position-set", &has_moved, NULL);
    if (enlarged)
        self->divider_px = has_moved ? gtk_paned_get_position(self->paned) : -1;
    gtk_widget_set_visible(self->lanes, !enlarged);
    g_object_set(self->paned, "resize-start-child", !enlarged, "resize-end-child", enlarged, NULL);
    gtk_paned_set_position(self->paned, enlarged ? -1 : self->divider_px);
    tl_pages_set_enlarged(self->pages, enlarged);
}

static void show_timeline(TlTraceView *self)
{
    set_enlarged(self, false);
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
    g_type_ensure(TL_TYPE_PAGES);
    g_type_ensure(TL_TYPE_TIMELINE);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-trace-view.ui");
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, filter);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, overview);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, timeline);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, details);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, paned);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, lanes);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, toolbar);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, pages);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, timeline_menu);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_stopped);
    gtk_widget_class_bind_template_callback(widget_class, show_timeline);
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

void tl_trace_view_load_rules(TlTraceView *self, GFile *file)
{
    tl_rules_panel_load(TL_RULES_PANEL(tl_pages_show(self->pages, "rules")), file);
}

static void on_enlarge(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *data)
{
    TlTraceView *self = data;
    tl_trace_view_show_panel(self, tl_pages_get_shown(self->pages));
    set_enlarged(self, !is_enlarged(self));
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
    tl_events_panel_set_subject(TL_EVENTS_PANEL(tl_pages_get_panel(self->pages, "events")),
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
        { "panel", on_panel, "s" }, { "enlarge-tables", on_enlarge },        { "search", on_search },
        { "history", on_history },  { "focus-timeline", on_focus_timeline },
    };
    self->document = g_object_ref(document);
    tl_overview_set_document(self->overview, document);
    tl_timeline_set_document(self->timeline, document);
    tl_details_set_document(self->details, document);
    tl_pages_set_document(self->pages, document);
    gtk_box_insert_child_after(self->toolbar, tl_analysis_status_new(document), GTK_WIDGET(self->overview));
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
    show_timeline(self);
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

void tl_trace_view_focus_filter(TlTraceView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->filter));
}

void tl_trace_view_set_panels_shown(TlTraceView *self, bool shown)
{
    if (!shown)
        show_timeline(self);
    gtk_widget_set_visible(GTK_WIDGET(self->pages), shown);
}

void tl_trace_view_show_panel(TlTraceView *self, const char *name)
{
    if (g_str_equal(name, "bookmarks") || g_str_equal(name, "properties")) {
        if (!gtk_widget_get_visible(GTK_WIDGET(self->details)))
            gtk_widget_activate_action(GTK_WIDGET(self), "win.details", NULL);
        tl_details_show_section(self->details, name);
        return;
    }
    TlPanel *panel = tl_pages_show(self->pages, name);
    if (panel == NULL)
        return;
    if (!gtk_widget_get_visible(GTK_WIDGET(self->pages)))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.panels", NULL);
    gtk_widget_grab_focus(GTK_WIDGET(tl_panel_get_view(panel)));
}

void tl_trace_view_focus_search(TlTraceView *self)
{
    const char *name = g_str_equal(tl_pages_get_shown(self->pages), "messages") ? "messages" : "events";
    tl_trace_view_show_panel(self, name);
    tl_events_panel_focus_search(TL_EVENTS_PANEL(tl_pages_get_panel(self->pages, name)));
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
