/* What of a document is stored, and when. */
#include "tl-document-private.h"

#include <glib/gstdio.h>
#include <math.h>

#define VIEW TL_STORED_VIEW_GROUP

enum {
    DELAY_MS = 1000,
    DRAFT_REFRESH_US = 10000000, /* the more of its trace a draft knows, the surer it is recognised after a crash */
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

static void put_view(GKeyFile *file, const TlDocument *self)
{
    const TlLayoutOptions *options = &self->layout_options;
    g_key_file_set_int64(file, VIEW, "start-ns", self->viewport.start_ns);
    g_key_file_set_double(file, VIEW, "span-ns", self->viewport.span_ns);
    g_key_file_set_boolean(file, VIEW, "shows-whole", tl_viewport_shows_whole(&self->viewport, self->snapshot->range));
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

static void put_edits(GKeyFile *file, const GArray *edits, bool replace)
{
    for (guint i = 0; i < edits->len; i++)
        tl_stored_view_put_bookmark(file, &g_array_index(edits, TlBookmark, i), replace);
}

static void put_whole(GKeyFile *file, void *data)
{
    const TlDocument *self = data;
    put_view(file, self);
    tl_view_search_describe(file, self->snapshot);
    put_edits(file, self->store.inherited, false);
    put_edits(file, self->store.edits, true);
}

/* The view may have read past the place where a recorded file is then cut, but the first bookmark lies before it. */
static uint64_t count_sure_events(const TlDocument *self)
{
    const TlEventLog *events = &self->snapshot->events;
    if (!self->store.is_recorded || self->bookmarks->len == 0)
        return events->length;
    return tl_event_log_find(events, g_array_index(self->bookmarks, TlBookmark, 0).range.start_ns + 1);
}

static void put_draft(GKeyFile *file, void *data)
{
    TlDocument *self = data;
    TlStore *store = &self->store;
    TlFileSample sample = tl_file_sample_take(store->trace_path, UINT64_MAX);
    /* Otherwise the file has been moved, or replaced by another recording. */
    if (sample.size > 0 && (store->is_recorded || tl_file_sample_begins(store->sample, store->trace_path)))
        store->sample = sample;
    tl_view_search_describe_draft(file, self->snapshot, count_sure_events(self), store->sample);
    put_edits(file, store->edits, true);
}

static bool write_store(TlDocument *self)
{
    TlStore *store = &self->store;
    g_autoptr(GError) error = NULL;
    bool is_written = tl_stored_view_update(store->path, store->is_draft ? put_draft : put_whole, self, &error);
    if (!is_written && store->edits->len > store->n_tried)
        g_signal_emit_by_name(self, "store-failed", error->message);
    if (is_written && !store->is_draft) {
        g_array_set_size(store->edits, 0);
        g_array_set_size(store->inherited, 0);
        for (guint i = 0; i < store->spent->len; i++)
            g_unlink(store->spent->pdata[i]);
        g_ptr_array_set_size(store->spent, 0);
    }
    store->n_tried = store->edits->len;
    store->written_us = g_get_monotonic_time();
    return is_written;
}

static void on_due(void *data)
{
    TlDocument *self = data;
    self->store.source = 0;
    write_store(self);
}

void tl_document_store_soon(TlDocument *self)
{
    TlStore *store = &self->store;
    bool is_stale = store->edits->len > 0 && g_get_monotonic_time() - store->written_us > DRAFT_REFRESH_US;
    bool has_news = !store->is_draft || store->edits->len > store->n_tried || is_stale;
    if (store->path != NULL && has_news && store->source == 0)
        store->source = g_timeout_add_once(DELAY_MS, on_due, self);
}

static void append_edits(GArray *to, const GArray *from)
{
    for (guint i = 0; i < from->len; i++) {
        const TlBookmark *edit = &g_array_index(from, TlBookmark, i);
        g_array_append_vals(to, &(TlBookmark){ edit->range, g_strdup(edit->note) }, 1);
    }
}

void tl_document_close_store(TlDocument *self)
{
    TlStore *store = &self->store;
    bool is_due = store->source != 0 || (store->path != NULL && store->edits->len > 0);
    g_clear_handle_id(&store->source, g_source_remove);
    if (is_due && !write_store(self) && store->edits->len > 0) {
        g_array_set_size(store->stranded, 0);
        append_edits(store->stranded, store->edits);
        store->stranded_on = tl_prefix_of(self->snapshot, self->snapshot->events.length);
    }
    g_clear_pointer(&store->path, g_free);
    g_array_set_size(store->edits, 0);
    g_array_set_size(store->inherited, 0);
    g_ptr_array_set_size(store->spent, 0);
    store->n_tried = 0;
    store->is_draft = false;
}

void tl_document_init_store(TlDocument *self)
{
    self->store = (TlStore){ .edits = tl_bookmarks_new(),
                             .inherited = tl_bookmarks_new(),
                             .stranded = tl_bookmarks_new(),
                             .spent = g_ptr_array_new_with_free_func(g_free) };
}

void tl_document_clear_store(TlDocument *self)
{
    tl_document_close_store(self);
    g_array_unref(self->store.edits);
    g_array_unref(self->store.inherited);
    g_array_unref(self->store.stranded);
    g_ptr_array_unref(self->store.spent);
    g_free(self->store.trace_path);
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
        !g_key_file_get_boolean(file, VIEW, "shows-whole", NULL) &&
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

static GArray *list_edits(GKeyFile *file)
{
    GArray *edits = tl_bookmarks_new();
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark edit;
        if (tl_stored_view_get_bookmark(file, *group, &edit))
            g_array_append_val(edits, edit);
    }
    return edits;
}

static void show_edits(TlDocument *self, const GArray *edits)
{
    for (guint i = 0; i < edits->len; i++)
        tl_document_put_bookmark(self, g_array_index(edits, TlBookmark, i).range,
                                 g_array_index(edits, TlBookmark, i).note);
}

static void restore_bookmarks(TlDocument *self, const GArray *views)
{
    g_array_set_size(self->bookmarks, 0);
    for (guint i = 0; i < views->len; i++) {
        const TlFoundView *view = &g_array_index(views, TlFoundView, i);
        g_autoptr(GArray) edits = list_edits(view->file);
        show_edits(self, edits);
        if (view->is_spent) {
            append_edits(self->store.edits, edits);
            g_ptr_array_add(self->store.spent, g_strdup(view->path));
        }
    }
}

void tl_document_open_draft(TlDocument *self, const char *path)
{
    TlStore *store = &self->store;
    tl_document_close_store(self);
    g_free(store->trace_path);
    store->trace_path = g_strdup(path);
    store->sample = tl_file_sample_take(path, UINT64_MAX);
    store->is_recorded = self->is_live;
    store->is_draft = true;
    store->path = tl_view_search_dup_draft_path();
    g_autoptr(GArray) drafts = tl_view_search_run(self->snapshot, path, false);
    restore_bookmarks(self, drafts);
    tl_document_announce(self, TL_CHANGED_MARKS | TL_CHANGED_BOOKMARKS);
}

/* Returns: (transfer full): the edits that only this document has, or its draft, which is then spent. */
static GArray *take_own_edits(TlDocument *self)
{
    TlStore *store = &self->store;
    if (!store->is_draft)
        tl_document_close_store(self);
    GArray *edits = tl_bookmarks_new();
    if (tl_prefix_begins(store->stranded_on, self->snapshot)) {
        append_edits(edits, store->stranded);
        g_array_set_size(store->stranded, 0);
    }
    append_edits(edits, store->edits);
    g_autofree char *draft_path = g_steal_pointer(&store->path);
    g_clear_handle_id(&store->source, g_source_remove);
    tl_document_close_store(self);
    if (draft_path != NULL)
        g_ptr_array_add(store->spent, g_steal_pointer(&draft_path));
    return edits;
}

/* The last that has one; but a spent draft's is only the glimpse of a trace that was loading. */
static const TlFoundView *choose_view(const GArray *views)
{
    const TlFoundView *chosen = NULL;
    for (guint i = 0; i < views->len; i++) {
        const TlFoundView *view = &g_array_index(views, TlFoundView, i);
        if (g_key_file_has_key(view->file, VIEW, "span-ns", NULL) && (chosen == NULL || !view->is_spent))
            chosen = view;
    }
    return chosen;
}

void tl_document_open_store(TlDocument *self)
{
    TlStore *store = &self->store;
    g_autoptr(GArray) own_edits = take_own_edits(self);
    g_autoptr(GArray) views = tl_view_search_run(self->snapshot, store->trace_path, true);
    restore_bookmarks(self, views);
    show_edits(self, own_edits);
    append_edits(store->edits, own_edits);
    append_edits(store->inherited, self->bookmarks);
    const TlFoundView *view = choose_view(views);
    if (view != NULL)
        restore_view(self, view->file);
    tl_document_announce(self, TL_CHANGED_LAYOUT | TL_CHANGED_VIEW | TL_CHANGED_MARKS | TL_CHANGED_BOOKMARKS);

    store->path = tl_view_search_dup_path(self->snapshot);
    bool needs_migration = views->len > 0 && g_array_index(views, TlFoundView, 0).is_outdated &&
                           !g_file_test(store->path, G_FILE_TEST_EXISTS);
    if (store->edits->len > 0 || needs_migration)
        tl_document_store_soon(self);
}
