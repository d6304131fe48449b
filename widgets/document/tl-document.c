/* A document's life, its trace and its view. */
#include "tl-document-private.h"

#define FIRST_FOLLOWED_SPAN_NS 1e9

enum {
    MAX_HISTORY = 100,
    SAME_MOVE_US = 400000,
};

G_DEFINE_FINAL_TYPE(TlDocument, tl_document, G_TYPE_OBJECT)

static guint changed_signal;

static void tl_document_finalize(GObject *object)
{
    TlDocument *self = TL_DOCUMENT(object);
    tl_document_clear_store(self);
    tl_document_clear_analysis(self);
    g_array_unref(self->summoned);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_clear_pointer(&self->layout, tl_layout_free);
    g_hash_table_unref(self->layout_options.folds);
    g_hash_table_unref(self->layout_options.hidden);
    g_hash_table_unref(self->layout_options.ranks);
    g_array_unref(self->layout_options.pinned);
    g_array_unref(self->bookmarks);
    g_array_unref(self->future);
    g_free(self->passing_mark.note);
    g_free(self->filter);
    g_array_unref(self->history);
    G_OBJECT_CLASS(tl_document_parent_class)->finalize(object);
}

static void tl_document_class_init(TlDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_document_finalize;
    changed_signal =
        g_signal_new("changed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    g_signal_new("store-failed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void tl_document_init(TlDocument *self)
{
    self->layout_options.folds = g_hash_table_new(NULL, NULL);
    self->history = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    self->future = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    self->layout_options.hidden = g_hash_table_new(NULL, NULL);
    self->layout_options.ranks = g_hash_table_new(NULL, NULL);
    self->layout_options.pinned = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    self->bookmarks = tl_bookmarks_new();
    tl_document_init_store(self);
    self->pointer = -1;
    self->summoned = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    tl_document_init_analysis(self);
}

TlDocument *tl_document_new(void)
{
    return g_object_new(TL_TYPE_DOCUMENT, NULL);
}

void tl_document_announce(TlDocument *self, TlChanges changes)
{
    if (changes & TL_CHANGED_TRACE || (changes & TL_CHANGED_VIEW && self->layout_options.only_active))
        changes |= TL_CHANGED_LAYOUT;
    if (changes & TL_CHANGED_LAYOUT)
        g_clear_pointer(&self->layout, tl_layout_free);
    if (changes & (TL_CHANGED_VIEW | TL_CHANGED_LAYOUT | TL_CHANGED_MARKS))
        tl_document_store_soon(self);
    if (self->snapshot != NULL)
        g_signal_emit(self, changed_signal, 0, changes);
}

static TlViewport view_of_end(const TlDocument *self, double span_ns)
{
    return tl_viewport_limit((TlViewport){ self->snapshot->range.end_ns, 0, span_ns }, self->snapshot->range);
}

void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot)
{
    if (!self->store.is_draft)
        tl_document_close_store(self);
    g_autoptr(TlSnapshot) old = self->snapshot;
    self->snapshot = tl_snapshot_ref(snapshot);
    TlChanges changes = TL_CHANGED_TRACE | TL_CHANGED_VIEW;
    if (old == NULL || old->arena != snapshot->arena) { /* ids mean something else now */
        tl_document_reset_lanes(self);
        self->event_subject = TL_NO_ENTITY;
        self->matches = NULL;
        self->selection = (TlItem){ .kind = TL_ITEM_NONE };
        self->has_measure = false;
        changes |= TL_CHANGED_READING | TL_CHANGED_SELECTION;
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
    tl_document_follow_with_analysis(self, changes & TL_CHANGED_READING);
    tl_document_announce(self, changes);
}

TlSnapshot *tl_document_get_snapshot(TlDocument *self)
{
    return self->snapshot;
}

TlViewport tl_document_get_viewport(TlDocument *self)
{
    return self->viewport;
}

static void move_view(TlDocument *self, TlViewport viewport)
{
    self->is_following = false;
    self->viewport = tl_viewport_limit(viewport, self->snapshot->range);
    tl_document_announce(self, TL_CHANGED_VIEW);
}

void tl_document_set_viewport(TlDocument *self, TlViewport viewport)
{
    int64_t now_us = g_get_monotonic_time();
    if (self->history->len == 0 || now_us - self->last_move_us > SAME_MOVE_US)
        g_array_append_val(self->history, self->viewport);
    if (self->history->len > MAX_HISTORY)
        g_array_remove_index(self->history, 0);
    self->last_move_us = now_us;
    g_array_set_size(self->future, 0);
    move_view(self, viewport);
}

static void follow(TlDocument *self, double span_ns)
{
    self->is_following = true;
    self->followed_span_ns = MAX(span_ns, TL_VIEWPORT_MIN_SPAN_NS);
    self->viewport = view_of_end(self, self->followed_span_ns);
    tl_document_announce(self, TL_CHANGED_VIEW);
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

static void retrace(TlDocument *self, GArray *from, GArray *to)
{
    if (from->len == 0)
        return;
    TlViewport viewport = g_array_index(from, TlViewport, from->len - 1);
    g_array_set_size(from, from->len - 1);
    g_array_append_val(to, self->viewport);
    self->last_move_us = 0;
    move_view(self, viewport);
}

void tl_document_undo_view(TlDocument *self)
{
    retrace(self, self->history, self->future);
}

void tl_document_redo_view(TlDocument *self)
{
    retrace(self, self->future, self->history);
}

double tl_document_get_pointer(TlDocument *self)
{
    return self->pointer;
}

void tl_document_set_pointer(TlDocument *self, double place)
{
    self->pointer = place;
}
