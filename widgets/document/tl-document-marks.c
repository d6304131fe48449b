/* A document's selection, its measured range and its bookmarks. */
#include "tl-document-private.h"

#define REVEAL_MARGIN 0.3

enum {
    LEAST_VISIBLE_PARTS = 200, /* of the view */
};

TlItem tl_document_get_selection(TlDocument *self)
{
    return self->selection;
}

void tl_document_select_within_measure(TlDocument *self, TlItem item)
{
    self->selection = item;
    self->wake =
        item.kind == TL_ITEM_INTERVAL ? tl_wake_find_of(self->snapshot, item.lane, item.range.start_ns) : (TlWake){ 0 };
    tl_document_announce(self, TL_CHANGED_SELECTION);
}

void tl_document_select(TlDocument *self, TlItem item)
{
    self->has_measure = false;
    tl_document_select_within_measure(self, item);
}

void tl_document_reveal(TlDocument *self, TlRange range)
{
    TlViewport view = self->viewport;
    double length = (double)tl_range_length(range);
    double start = tl_viewport_get_place(&view, range.start_ns);
    double end = tl_viewport_get_place(&view, range.end_ns);
    if (length > 0 && (length > view.span_ns || length * LEAST_VISIBLE_PARTS < view.span_ns))
        tl_document_set_viewport(self,
                                 tl_viewport_around(range, length > view.span_ns ? REVEAL_MARGIN : 1 / REVEAL_MARGIN));
    else if (start < 0 || end > 1 || self->is_following)
        tl_document_set_viewport(
            self, tl_viewport_pan(view, self->snapshot->range, start < 0 || end > 1 ? (start + end - 1) / 2 : 0));
}

void tl_document_go_to(TlDocument *self, TlItem item)
{
    if (item.kind == TL_ITEM_NONE)
        return;
    tl_document_select(self, item);
    if (item.kind == TL_ITEM_SAMPLE && tl_range_length(item.range) > 0)
        tl_document_set_viewport(self, tl_viewport_around(item.range, REVEAL_MARGIN));
    else if (item.kind != TL_ITEM_LANE)
        tl_document_reveal(self, item.range);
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
    tl_document_announce(self, TL_CHANGED_SELECTION);
}

bool tl_document_get_chosen_range(TlDocument *self, TlRange *range)
{
    *range = self->has_measure ? self->measure : self->selection.range;
    return self->has_measure || (self->selection.kind != TL_ITEM_NONE && self->selection.kind != TL_ITEM_LANE);
}

static void clear_bookmark(void *bookmark)
{
    g_free(((TlBookmark *)bookmark)->note);
}

GArray *tl_bookmarks_new(void)
{
    GArray *bookmarks = g_array_new(FALSE, FALSE, sizeof(TlBookmark));
    g_array_set_clear_func(bookmarks, clear_bookmark);
    return bookmarks;
}

const TlBookmark *tl_document_get_bookmarks(TlDocument *self, size_t *n_bookmarks)
{
    *n_bookmarks = self->bookmarks->len;
    return (const TlBookmark *)self->bookmarks->data;
}

void tl_document_put_bookmark(TlDocument *self, TlRange range, const char *note)
{
    TlBookmark bookmark = { range, g_strdup(note) };
    guint index = 0;
    for (; index < self->bookmarks->len; index++) {
        TlRange other = g_array_index(self->bookmarks, TlBookmark, index).range;
        if (other.start_ns == range.start_ns && other.end_ns == range.end_ns)
            g_array_remove_index(self->bookmarks, index);
        if (other.start_ns > range.start_ns || (other.start_ns == range.start_ns && other.end_ns >= range.end_ns))
            break;
    }
    if (note != NULL)
        g_array_insert_val(self->bookmarks, index, bookmark);
}

void tl_document_set_bookmark(TlDocument *self, TlRange range, const char *note)
{
    g_array_append_vals(self->store.edits, &(TlBookmark){ range, g_strdup(note) }, 1);
    tl_document_put_bookmark(self, range, note);
    tl_document_announce(self, TL_CHANGED_MARKS | TL_CHANGED_BOOKMARKS);
}

const char *tl_document_get_note(TlDocument *self, TlRange range)
{
    for (guint i = 0; i < self->bookmarks->len; i++) {
        const TlBookmark *bookmark = &g_array_index(self->bookmarks, TlBookmark, i);
        if (bookmark->range.start_ns == range.start_ns && bookmark->range.end_ns == range.end_ns)
            return bookmark->note;
    }
    return NULL;
}

void tl_document_set_passing_mark(TlDocument *self, const TlRange *range)
{
    g_clear_pointer(&self->passing_mark.note, g_free);
    if (range != NULL)
        self->passing_mark = (TlBookmark){ *range, g_strdup(tl_duration_format(tl_range_length(*range)).text) };
    tl_document_announce(self, TL_CHANGED_MARKS);
}

TlEntityId tl_document_get_event_subject(TlDocument *self)
{
    return self->event_subject;
}

void tl_document_set_event_subject(TlDocument *self, TlEntityId subject)
{
    self->event_subject = subject;
    tl_document_announce(self, TL_CHANGED_EVENT_SUBJECT);
}

void tl_document_set_matches(TlDocument *self, const TlColumn *matches)
{
    bool is_news = matches != NULL || self->matches != NULL;
    self->matches = matches;
    if (is_news)
        tl_document_announce(self, TL_CHANGED_MARKS);
}

TlScene tl_document_get_scene(TlDocument *self)
{
    return (TlScene){
        .snapshot = self->snapshot,
        .layout = tl_document_get_layout(self),
        .viewport = self->viewport,
        .selection = self->selection,
        .measure = self->measure,
        .has_measure = self->has_measure,
        .names_width = self->names_width,
        .hides_events = self->hides_events,
        .wake = self->selection.kind == TL_ITEM_INTERVAL ? self->wake : (TlWake){ 0 },
        .matches = self->matches,
        .analysis = self->analysis,
        .bookmarks = (const TlBookmark *)self->bookmarks->data,
        .n_bookmarks = self->bookmarks->len,
        .passing_mark = self->passing_mark,
    };
}
