/* What of a document is stored, and when. */
#include "tl-document-private.h"

#include <glib/gstdio.h>
#include <math.h>

#define VIEW TL_STORED_VIEW_GROUP

enum {
    DELAY_MS = 1000,
};

/* A lane is stored by what it is, not by its index, which another release might give differently. */
static char *dup_lane_key(const TlSnapshot *snapshot, TlEntityId id)
{
    static const char *const parts[TL_N_ENTITY_KINDS] = {
        [TL_ENTITY_INTERRUPT_LANE] = "interrupt", [TL_ENTITY_PRIORITY_LANE] = "priority",
        [TL_ENTITY_RAISED_LANE] = "raised",       [TL_ENTITY_HOLDER_LANE] = "holder",
        [TL_ENTITY_STACK_LANE] = "stack",         [TL_ENTITY_REGION_LANE] = "regions",
        [TL_ENTITY_HEAP_SHARE] = "share",
    };
    const TlEntity *lane = &snapshot->entities[id];
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, id)];
    const char *cpu = lane->kind == TL_ENTITY_INTERRUPT_LANE ? snapshot->entities[lane->number].name : "";
    return g_strjoin("|", subject->name, subject->id, parts[lane->kind] != NULL ? parts[lane->kind] : "", cpu, NULL);
}

static void put_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot, GList *ids)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_full(1, g_free);
    for (const GList *id = ids; id != NULL; id = id->next)
        g_ptr_array_add(keys, dup_lane_key(snapshot, GPOINTER_TO_UINT(id->data)));
    g_key_file_set_string_list(file, VIEW, key, (const char *const *)keys->pdata, keys->len);
    g_list_free(ids);
}

static int compare_ranks(const void *a, const void *b, void *ranks)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(ranks, a)) - GPOINTER_TO_INT(g_hash_table_lookup(ranks, b));
}

static void put_view(GKeyFile *file, void *data)
{
    const TlDocument *self = data;
    const TlLayoutOptions *options = &self->layout_options;
    g_key_file_set_int64(file, VIEW, "start-ns", self->viewport.start_ns);
    g_key_file_set_double(file, VIEW, "span-ns", self->viewport.span_ns);
    g_key_file_set_integer(file, VIEW, "names-width", self->names_width);
    GList *pinned = NULL;
    for (guint i = options->pinned->len; i-- > 0;)
        if (!tl_document_is_summoned(self, g_array_index(options->pinned, TlEntityId, i)))
            pinned = g_list_prepend(pinned, GUINT_TO_POINTER(g_array_index(options->pinned, TlEntityId, i)));
    put_lanes(file, "pinned", self->snapshot, pinned);
    put_lanes(file, "hidden", self->snapshot, g_hash_table_get_keys(options->hidden));
    put_lanes(file, "order", self->snapshot,
              g_list_sort_with_data(g_hash_table_get_keys(options->ranks), compare_ranks, options->ranks));
}

static void store(void *data)
{
    TlDocument *self = data;
    self->store_source = 0;
    g_autoptr(GError) error = NULL;
    const char *path = self->store_path != NULL ? self->store_path : self->draft_path;
    if (tl_stored_view_update(path, self->unsaved_marks, put_view, self, &error)) {
        g_array_set_size(self->unsaved_marks, 0);
        if (self->draft_path != NULL && path != self->draft_path)
            g_unlink(self->draft_path);
    } else if (self->unsaved_marks->len > self->n_failed_marks) {
        g_signal_emit_by_name(self, "store-failed", error->message);
    }
    self->n_failed_marks = self->unsaved_marks->len;
}

void tl_document_store_soon(TlDocument *self)
{
    bool has_draft_news = self->draft_path != NULL && self->unsaved_marks->len > self->n_failed_marks;
    if ((self->store_path != NULL || has_draft_news) && self->store_source == 0)
        self->store_source = g_timeout_add_once(DELAY_MS, store, self);
}

void tl_document_close_store(TlDocument *self)
{
    if (self->store_source != 0 || (self->store_path != NULL && self->unsaved_marks->len > 0)) {
        g_clear_handle_id(&self->store_source, g_source_remove);
        store(self);
    }
    g_clear_pointer(&self->store_path, g_free);
}

static GArray *get_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot)
{
    GArray *ids = g_array_new(FALSE, TRUE, sizeof(TlEntityId));
    g_auto(GStrv) keys = g_key_file_get_string_list(file, VIEW, key, NULL, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (TlEntityId id = snapshot->n_entities - 1; id > 0 && keys != NULL && keys[0] != NULL; id--)
        g_hash_table_insert(by_key, dup_lane_key(snapshot, id), GUINT_TO_POINTER(id));
    for (char **each = keys; each != NULL && *each != NULL; each++) {
        TlEntityId id = GPOINTER_TO_UINT(g_hash_table_lookup(by_key, *each));
        if (id != TL_NO_ENTITY)
            g_array_append_val(ids, id);
        g_hash_table_remove(by_key, *each);
    }
    return ids;
}

static void restore_view(TlDocument *self, GKeyFile *file)
{
    TlLayoutOptions *options = &self->layout_options;
    double span_ns = g_key_file_get_double(file, VIEW, "span-ns", NULL);
    if (isfinite(span_ns) && span_ns >= TL_VIEWPORT_MIN_SPAN_NS &&
        tl_viewport_shows_whole(&self->viewport, self->snapshot->range))
        self->viewport = tl_viewport_limit((TlViewport){ tl_stored_view_get_time(file, VIEW, "start-ns"), 0, span_ns },
                                           self->snapshot->range);
    self->names_width = g_key_file_get_integer(file, VIEW, "names-width", NULL);
    g_array_unref(options->pinned);
    options->pinned = get_lanes(file, "pinned", self->snapshot);
    g_autoptr(GArray) hidden = get_lanes(file, "hidden", self->snapshot);
    for (guint i = 0; i < hidden->len; i++)
        g_hash_table_add(options->hidden, GUINT_TO_POINTER(g_array_index(hidden, TlEntityId, i)));
    g_autoptr(GArray) order = get_lanes(file, "order", self->snapshot);
    for (guint i = 0; i < order->len; i++)
        g_hash_table_insert(options->ranks, GUINT_TO_POINTER(g_array_index(order, TlEntityId, i)),
                            GUINT_TO_POINTER(i + 1));
}

static void restore_bookmarks(TlDocument *self, GKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark bookmark = { 0 };
        if (tl_stored_view_get_bookmark(file, *group, &bookmark) && tl_document_get_note(self, bookmark.range) == NULL)
            tl_document_put_bookmark(self, bookmark.range, bookmark.note);
        g_free(bookmark.note);
    }
}

static void begin_anew(TlDocument *self)
{
    tl_document_close_store(self);
    g_array_set_size(self->unsaved_marks, 0);
    self->n_failed_marks = 0;
}

void tl_document_open_draft(TlDocument *self, const char *uri)
{
    begin_anew(self);
    g_free(self->draft_path);
    self->draft_path = tl_stored_view_dup_draft_path(self->snapshot, uri);
    g_autoptr(GKeyFile) file = tl_stored_view_read(self->draft_path);
    restore_bookmarks(self, file);
    tl_document_announce(self, TL_CHANGED_MARKS | TL_CHANGED_BOOKMARKS);
}

void tl_document_open_store(TlDocument *self)
{
    begin_anew(self);
    for (guint i = 0; i < self->bookmarks->len; i++) { /* made while it was loading, or before it grew */
        const TlBookmark *own = &g_array_index(self->bookmarks, TlBookmark, i);
        g_array_append_vals(self->unsaved_marks, &(TlBookmark){ own->range, g_strdup(own->note) }, 1);
    }
    g_autofree char *path = tl_stored_view_dup_path(self->snapshot);
    g_autoptr(GKeyFile) file = tl_stored_view_read(path);
    if (g_key_file_has_group(file, VIEW))
        restore_view(self, file);
    restore_bookmarks(self, file);
    tl_document_announce(self, TL_CHANGED_LAYOUT | TL_CHANGED_VIEW | TL_CHANGED_MARKS | TL_CHANGED_BOOKMARKS);
    self->store_path = g_steal_pointer(&path);
    if (self->unsaved_marks->len > 0)
        tl_document_store_soon(self);
}
