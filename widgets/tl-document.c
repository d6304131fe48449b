#include "tl-document.h"

#define FIRST_FOLLOWED_SPAN_NS 1e9

enum {
    MAX_HISTORY = 100,
    SAME_MOVE_US = 400000,
};

struct _TlDocument {
    GObject parent_instance;
    TlSnapshot *snapshot;
    TlLayout *layout; /* made when it is asked for, so that a burst of changes costs one */
    TlLayoutOptions layout_options;
    char *filter;

    TlViewport viewport;
    GArray *history;
    int64_t last_move_us;
    double pointer;
    bool is_live, is_following;
    double followed_span_ns; /* the view is narrower while the trace is */

    TlItem selection;
    TlRange measure;
    bool has_measure;
};

G_DEFINE_FINAL_TYPE(TlDocument, tl_document, G_TYPE_OBJECT)

static guint changed_signal;

static void tl_document_finalize(GObject *object)
{
    TlDocument *self = TL_DOCUMENT(object);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_clear_pointer(&self->layout, tl_layout_free);
    g_hash_table_unref(self->layout_options.folds);
    g_free(self->filter);
    g_array_unref(self->history);
    G_OBJECT_CLASS(tl_document_parent_class)->finalize(object);
}

static void tl_document_class_init(TlDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_document_finalize;
    changed_signal =
        g_signal_new("changed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void tl_document_init(TlDocument *self)
{
    self->layout_options.folds = g_hash_table_new(NULL, NULL);
    self->history = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    self->pointer = -1;
}

TlDocument *tl_document_new(void)
{
    return g_object_new(TL_TYPE_DOCUMENT, NULL);
}

static void announce(TlDocument *self, TlChanges changes)
{
    if (changes & TL_CHANGED_TRACE || (changes & TL_CHANGED_VIEW && self->layout_options.only_active))
        changes |= TL_CHANGED_LAYOUT;
    if (changes & TL_CHANGED_LAYOUT)
        g_clear_pointer(&self->layout, tl_layout_free);
    if (self->snapshot != NULL)
        g_signal_emit(self, changed_signal, 0, changes);
}

static TlViewport view_of_end(const TlDocument *self, double span_ns)
{
    return tl_viewport_limit((TlViewport){ self->snapshot->range.end_ns, 0, span_ns }, self->snapshot->range);
}

void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot)
{
    g_autoptr(TlSnapshot) old = self->snapshot;
    self->snapshot = tl_snapshot_ref(snapshot);
    TlChanges changes = TL_CHANGED_TRACE | TL_CHANGED_VIEW;
    if (old == NULL || old->arena != snapshot->arena) { /* ids mean something else now */
        g_hash_table_remove_all(self->layout_options.folds);
        self->selection = (TlItem){ .kind = TL_ITEM_NONE };
        self->has_measure = false;
        changes |= TL_CHANGED_SELECTION;
    } else if (self->selection.kind == TL_ITEM_INTERVAL) { /* it may have been open, and grown */
        TlInterval interval = tl_item_get_interval(&self->selection, snapshot);
        self->selection.range = tl_range_clip((TlRange){ interval.start_ns, interval.end_ns }, snapshot->range);
    }

    if (self->is_following)
        self->viewport = view_of_end(self, self->followed_span_ns);
    else if (old == NULL || tl_viewport_shows_whole(&self->viewport, old->range))
        self->viewport = tl_viewport_whole(snapshot->range);
    else
        self->viewport = tl_viewport_limit(self->viewport, snapshot->range);
    announce(self, changes);
}

TlSnapshot *tl_document_get_snapshot(TlDocument *self)
{
    return self->snapshot;
}

const TlLayout *tl_document_get_layout(TlDocument *self)
{
    if (self->layout == NULL && self->snapshot != NULL) {
        self->layout_options.active_range = tl_viewport_get_range(&self->viewport);
        self->layout = tl_layout_new(self->snapshot, &self->layout_options);
    }
    return self->layout;
}

TlViewport tl_document_get_viewport(TlDocument *self)
{
    return self->viewport;
}

static void move_view(TlDocument *self, TlViewport viewport)
{
    self->is_following = false;
    self->viewport = tl_viewport_limit(viewport, self->snapshot->range);
    announce(self, TL_CHANGED_VIEW);
}

void tl_document_set_viewport(TlDocument *self, TlViewport viewport)
{
    int64_t now_us = g_get_monotonic_time();
    if (self->history->len == 0 || now_us - self->last_move_us > SAME_MOVE_US)
        g_array_append_val(self->history, self->viewport);
    if (self->history->len > MAX_HISTORY)
        g_array_remove_index(self->history, 0);
    self->last_move_us = now_us;
    move_view(self, viewport);
}

static void follow(TlDocument *self, double span_ns)
{
    self->is_following = true;
    self->followed_span_ns = MAX(span_ns, TL_VIEWPORT_MIN_SPAN_NS);
    self->viewport = view_of_end(self, self->followed_span_ns);
    announce(self, TL_CHANGED_VIEW);
}

void tl_document_zoom(TlDocument *self, double factor, double place)
{
    if (self->is_following)
        follow(self, self->viewport.span_ns / factor);
    else
        tl_document_set_viewport(self, tl_viewport_zoom(self->viewport, self->snapshot->range, factor, place));
}

void tl_document_set_live(TlDocument *self, bool is_live)
{
    self->is_live = self->is_following = is_live;
    self->followed_span_ns = FIRST_FOLLOWED_SPAN_NS;
}

bool tl_document_is_following(TlDocument *self)
{
    return self->is_following;
}

void tl_document_go_to_end(TlDocument *self)
{
    if (self->is_live)
        follow(self, tl_viewport_shows_whole(&self->viewport, self->snapshot->range) ? self->followed_span_ns
                                                                                     : self->viewport.span_ns);
    else
        tl_document_set_viewport(self, view_of_end(self, self->viewport.span_ns));
}

void tl_document_undo_view(TlDocument *self)
{
    if (self->history->len == 0)
        return;
    TlViewport previous = g_array_index(self->history, TlViewport, self->history->len - 1);
    g_array_set_size(self->history, self->history->len - 1);
    self->last_move_us = 0;
    move_view(self, previous);
}

double tl_document_get_pointer(TlDocument *self)
{
    return self->pointer;
}

void tl_document_set_pointer(TlDocument *self, double place)
{
    self->pointer = place;
}

TlItem tl_document_get_selection(TlDocument *self)
{
    return self->selection;
}

void tl_document_select(TlDocument *self, TlItem item)
{
    self->selection = item;
    self->has_measure = false;
    announce(self, TL_CHANGED_SELECTION);
}

bool tl_document_get_measure(TlDocument *self, TlRange *range)
{
    *range = self->measure;
    return self->has_measure;
}

void tl_document_set_measure(TlDocument *self, TlRange range)
{
    range = (TlRange){ MIN(range.start_ns, range.end_ns), MAX(range.start_ns, range.end_ns) };
    self->measure = tl_range_clip(range, self->snapshot->range);
    self->has_measure = true;
    announce(self, TL_CHANGED_SELECTION);
}

void tl_document_set_folded(TlDocument *self, const uint32_t *fold_keys, size_t n_keys, bool folded)
{
    for (size_t i = 0; i < n_keys; i++)
        g_hash_table_insert(self->layout_options.folds, GUINT_TO_POINTER(fold_keys[i]), GINT_TO_POINTER(folded));
    announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_filter(TlDocument *self, const char *text)
{
    g_free(self->filter);
    self->filter = g_strstrip(g_strdup(text));
    self->layout_options.filter = self->filter[0] != '\0' ? self->filter : NULL;
    announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_order(TlDocument *self, TlOrder order)
{
    self->layout_options.order = order;
    announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_only_active(TlDocument *self, bool only_active)
{
    self->layout_options.only_active = only_active;
    announce(self, TL_CHANGED_LAYOUT);
}
