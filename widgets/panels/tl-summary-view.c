#include "tl-summary-view.h"

#include "tl-fact-list.h"
#include "tl-link-list.h"
#include "tl-reports.h"
#include "tl-summary.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <adwaita.h>
#include <glib/gi18n.h>

typedef struct {
    TlAnalysis *analysis;
    bool has_chains;
} Request;

struct _TlSummaryView {
    GtkBox parent_instance;
    TlDocument *document; /* the trace view keeps it */
    TlWorker *worker;
    TlAnalysis *asked; /* of the latest request */
    TlSummary *summary;
    GtkLabel *status;
    TlLinkList *topics[TL_N_SUMMARY_TOPICS], *bookmarks;
    GtkExpander *expander;
    TlFactList *properties;
};

G_DEFINE_FINAL_TYPE(TlSummaryView, tl_summary_view, GTK_TYPE_BOX)

/* The summary */

static void show_topic(TlSummaryView *self, TlSummaryTopic topic, const TlPalette *palette)
{
    const GArray *lines = self->summary->lines[topic];
    g_autofree TlLink *links = g_new(TlLink, lines->len);
    for (guint i = 0; i < lines->len; i++) {
        const TlSummaryLine *line = &g_array_index(lines, TlSummaryLine, i);
        const TlEntity *entity = &self->summary->analysis->snapshot->entities[line->swatch];
        links[i] = (TlLink){ line->title,       line->value,
                             line->detail,      line->swatch != TL_NO_ENTITY,
                             line->is_alarming, tl_palette_get_tint(palette, entity) };
    }
    tl_link_list_show(self->topics[topic], links, lines->len);
}

static void show_summary(TlSummaryView *self)
{
    AdwStyleManager *style = adw_style_manager_get_default();
    TlPalette palette;
    tl_palette_init(&palette, adw_style_manager_get_dark(style), adw_style_manager_get_high_contrast(style));
    if (self->summary != NULL)
        tl_palette_choose_tints(&palette, self->summary->analysis->snapshot);
    for (TlSummaryTopic topic = 0; topic < TL_N_SUMMARY_TOPICS; topic++)
        if (self->summary != NULL)
            show_topic(self, topic, &palette);
        else
            tl_link_list_show(self->topics[topic], NULL, 0);

    const char *status = tl_results_is_cancelled(self->document->results)  ? _("The analysis was cancelled.")
                         : self->summary == NULL                           ? _("Analysing…")
                         : !self->summary->analysis->snapshot->is_finished ? _("So far")
                                                                           : "";
    tl_label_update(self->status, status);
    gtk_widget_set_visible(GTK_WIDGET(self->status), status[0] != '\0');
}

static void *summarize(const void *data, TlProgress *progress)
{
    const Request *request = data;
    return tl_summary_new(request->analysis, request->has_chains, progress);
}

static void request_free(void *request)
{
    tl_analysis_unref(((Request *)request)->analysis);
    g_free(request);
}

static Request *request_new(TlAnalysis *analysis, bool has_chains)
{
    return g_memdup2(&(Request){ tl_analysis_ref(analysis), has_chains }, sizeof(Request));
}

/* Chains take a walk through the whole trace, so the rest is shown first. */
static void on_summarized(void *owner, const void *data, void *summary)
{
    TlSummaryView *self = owner;
    const Request *request = data;
    g_clear_pointer(&self->summary, tl_summary_free);
    self->summary = summary;
    show_summary(self);
    if (!request->has_chains && request->analysis == self->asked && request->analysis->snapshot->is_finished)
        tl_worker_start(self->worker, request_new(request->analysis, true));
}

static void on_analysed(TlSummaryView *self)
{
    TlAnalysis *analysis = tl_results_get_analysis(self->document->results);
    if (analysis != NULL && (analysis == self->asked || !gtk_widget_get_mapped(GTK_WIDGET(self))))
        return;
    g_clear_pointer(&self->asked, tl_analysis_unref);
    if (analysis == NULL) {
        tl_worker_cancel(self->worker);
        g_clear_pointer(&self->summary, tl_summary_free);
        show_summary(self);
        return;
    }
    self->asked = tl_analysis_ref(analysis);
    (analysis->snapshot->is_finished ? tl_worker_start : tl_worker_queue)(self->worker, request_new(analysis, false));
}

static void on_line_followed(TlSummaryView *self, guint index, GObject *list)
{
    TlSummaryTopic topic = GPOINTER_TO_UINT(g_object_get_data(list, "topic"));
    const TlSummaryLine *line = &g_array_index(self->summary->lines[topic], TlSummaryLine, index);
    if (line->page != NULL) {
        gtk_widget_activate_action(GTK_WIDGET(self), "view.panel", "s", line->page);
        return;
    }
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
    tl_summary_line_follow(line, self->document);
}

/* Bookmarks and properties */

static void show_bookmarks(TlSummaryView *self)
{
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(self->document->bookmarks, &n_bookmarks);
    g_autofree TlLink *links = g_new0(TlLink, n_bookmarks + 1);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    for (size_t i = 0; i < n_bookmarks; i++) {
        g_autofree char *note = tl_text_dup_printable(bookmarks[i].note);
        g_autofree char *when = g_strdup_printf(
            _("at %s"),
            tl_duration_format(bookmarks[i].range.start_ns - self->document->snapshot->range.start_ns).text);
        links[i] = (TlLink){ g_string_chunk_insert(texts, note), g_string_chunk_insert(texts, when) };
    }
    if (n_bookmarks == 0)
        links[0] = (TlLink){ _("None yet"), "",
                             _("Select a bar or drag a range, then press Shift+M to keep it with a note.") };
    tl_link_list_show(self->bookmarks, links, MAX(n_bookmarks, 1));
}

static void on_bookmark_followed(TlSummaryView *self, guint index)
{
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(self->document->bookmarks, &n_bookmarks);
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
    if (index >= n_bookmarks)
        return;
    TlRange range = bookmarks[index].range;
    tl_selection_set_measure(self->document->selection, range);
    tl_navigator_reveal(self->document->navigator, range);
}

static void show_properties(TlSummaryView *self)
{
    TlSnapshot *snapshot = self->document->snapshot;
    if (snapshot == NULL || !gtk_expander_get_expanded(self->expander))
        return;
    g_autoptr(TlQuery) query = tl_query_new(snapshot, snapshot->range);
    g_autoptr(TlTable) table = tl_property_reports->make(query);
    g_autoptr(TlDescription) description = tl_description_new("", "");
    const TlCell *cells;
    for (uint64_t row = 0; (cells = tl_table_get_row(table, row)) != NULL; row++)
        tl_description_add(description, cells[0].text, cells[1].text);
    tl_fact_list_show(self->properties, self->document, description->facts);
}

GtkWidget *tl_summary_view_open_section(TlSummaryView *self, const char *name)
{
    bool is_bookmarks = g_str_equal(name, "bookmarks");
    GtkWidget *section = is_bookmarks ? GTK_WIDGET(self->bookmarks) : GTK_WIDGET(self->expander);
    if (!is_bookmarks)
        gtk_expander_set_expanded(self->expander, TRUE);
    gtk_widget_child_focus(section, GTK_DIR_TAB_FORWARD);
    return section;
}

/* The widget */

static void tl_summary_view_dispose(GObject *object)
{
    TlSummaryView *self = TL_SUMMARY_VIEW(object);
    g_clear_pointer(&self->worker, tl_worker_free);
    g_clear_pointer(&self->summary, tl_summary_free);
    g_clear_pointer(&self->asked, tl_analysis_unref);
    G_OBJECT_CLASS(tl_summary_view_parent_class)->dispose(object);
}

static void tl_summary_view_class_init(TlSummaryViewClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_summary_view_dispose;
}

static void tl_summary_view_init(TlSummaryView *self)
{
    static const TlWorkerFuncs funcs = { summarize, on_summarized, request_free, (GDestroyNotify)tl_summary_free };
    self->worker = tl_worker_new(&funcs, self);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "summary");
    self->status = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->status), "accent");
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->status));
    for (TlSummaryTopic topic = 0; topic < TL_N_SUMMARY_TOPICS; topic++) {
        self->topics[topic] = tl_link_list_new(tl_summary_topic_get_title(topic));
        g_object_set_data(G_OBJECT(self->topics[topic]), "topic", GUINT_TO_POINTER(topic));
        g_signal_connect_swapped(self->topics[topic], "followed", G_CALLBACK(on_line_followed), self);
        gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->topics[topic]));
    }
    self->bookmarks = tl_link_list_new(_("Bookmarks"));
    g_signal_connect_swapped(self->bookmarks, "followed", G_CALLBACK(on_bookmark_followed), self);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->bookmarks));
    self->properties = g_object_new(TL_TYPE_FACT_LIST, NULL);
    self->expander = g_object_new(GTK_TYPE_EXPANDER, "label", _("Properties"), "child", self->properties, NULL);
    g_signal_connect_swapped(self->expander, "notify::expanded", G_CALLBACK(show_properties), self);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->expander));
}

static void observe(TlSummaryView *self, void *source, const char *signal, void (*update)(TlSummaryView *self))
{
    g_signal_connect_object(source, signal, G_CALLBACK(update), self, G_CONNECT_SWAPPED);
}

void tl_summary_view_set_document(TlSummaryView *self, TlDocument *document)
{
    self->document = document;
    observe(self, self, "map", on_analysed);
    observe(self, document, "replaced", on_analysed);
    observe(self, document->results, "changed", on_analysed);
    observe(self, document, "replaced", show_bookmarks);
    observe(self, document->bookmarks, "changed", show_bookmarks);
    observe(self, document, "changed", show_properties);
    observe(self, adw_style_manager_get_default(), "notify::dark", show_summary);
}
