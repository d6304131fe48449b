#include "tl-document.h"

G_DEFINE_FINAL_TYPE(TlDocument, tl_document, G_TYPE_OBJECT)

static void tl_document_finalize(GObject *object)
{
    TlDocument *self = TL_DOCUMENT(object);
    tl_view_store_close(self->store);
    g_object_unref(self->store);
    g_object_unref(self->results);
    g_object_unref(self->highlights);
    g_object_unref(self->bookmarks);
    g_object_unref(self->lanes);
    g_object_unref(self->selection);
    g_object_unref(self->navigator);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    G_OBJECT_CLASS(tl_document_parent_class)->finalize(object);
}

static void tl_document_class_init(TlDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_document_finalize;
    g_signal_new("replaced", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("changed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_document_init(TlDocument *self)
{
    self->navigator = g_object_new(TL_TYPE_NAVIGATOR, NULL);
    self->selection = g_object_new(TL_TYPE_SELECTION, NULL);
    self->lanes = tl_lanes_new(self->navigator);
    self->bookmarks = g_object_new(TL_TYPE_BOOKMARKS, NULL);
    self->highlights = tl_highlights_new(self->selection);
    self->results = g_object_new(TL_TYPE_RESULTS, NULL);
    self->store = tl_view_store_new(self->navigator, self->lanes, self->bookmarks);
}

TlDocument *tl_document_new(void)
{
    return g_object_new(TL_TYPE_DOCUMENT, NULL);
}

void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot)
{
    g_autoptr(TlSnapshot) old = self->snapshot;
    bool is_new_trace = old == NULL || old->arena != snapshot->arena;
    self->snapshot = tl_snapshot_ref(snapshot);
    tl_view_store_set_snapshot(self->store, snapshot); /* first, since it may save the other parts as they were */
    tl_navigator_set_trace(self->navigator, snapshot->range);
    tl_selection_set_snapshot(self->selection, snapshot, is_new_trace);
    tl_highlights_set_snapshot(self->highlights, snapshot, is_new_trace);
    tl_lanes_set_snapshot(self->lanes, snapshot, is_new_trace);
    tl_results_set_snapshot(self->results, snapshot, is_new_trace);
    if (is_new_trace) {
        tl_highlights_set_matches(self->highlights, NULL);
        g_signal_emit_by_name(self, "replaced");
    }
    g_signal_emit_by_name(self, "changed");
}

TlScene tl_document_get_scene(TlDocument *self)
{
    TlScene scene = {
        .snapshot = self->snapshot,
        .layout = tl_lanes_get_layout(self->lanes),
        .names_width = tl_lanes_get_names_width(self->lanes),
        .hides_events = !tl_lanes_get_events_shown(self->lanes),
        .viewport = tl_navigator_get_viewport(self->navigator),
        .selection = tl_selection_get_item(self->selection),
        .trail = tl_highlights_get_trail(self->highlights),
        .matches = tl_highlights_get_matches(self->highlights),
        .temporary_mark = tl_highlights_get_mark(self->highlights),
        .analysis = tl_results_get_analysis(self->results),
    };
    scene.has_measure = tl_selection_get_measure(self->selection, &scene.measure);
    scene.bookmarks = tl_bookmarks_get_all(self->bookmarks, &scene.n_bookmarks);
    return scene;
}

void tl_document_observe_scene(TlDocument *self, GCallback func, void *observer)
{
    void *sources[] = {
        self, self->navigator, self->selection, self->lanes, self->bookmarks, self->highlights, self->results,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_signal_connect_object(sources[i], "changed", func, observer, G_CONNECT_SWAPPED);
}
