/* Keeps a trace's view and bookmarks in the user's data folder, under a name that comes from the trace's content. */
#include "tl-document-private.h"

#include <inttypes.h>
#include <math.h>

#define VIEW "view"

enum {
    VERSION = 1,
    DELAY_MS = 1000,
    ROWS_AT_EACH_END = 500,
};

/* Only times count, since names and kinds may be decoded better one day, or with the help of a program's symbols. */
static char *dup_store_path(const TlSnapshot *snapshot)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t length = snapshot->events.length;
    g_string_printf(text, "%" PRIu64, length);
    const uint64_t firsts[] = { 0, length - MIN(length, ROWS_AT_EACH_END) };
    for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++) {
        TlEventReader reader;
        tl_event_reader_init(&reader, &snapshot->events, firsts[i]);
        for (const TlEvent *event;
             reader.row < firsts[i] + ROWS_AT_EACH_END && (event = tl_event_reader_next(&reader)) != NULL;)
            g_string_append_printf(text, " %" PRId64, event->time_ns);
    }
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    g_autofree char *name = g_strconcat(key, ".ini", NULL);
    return g_build_filename(g_get_user_data_dir(), "tracelane", "views", name, NULL);
}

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

static void put_view(const TlDocument *self, GKeyFile *file)
{
    const TlLayoutOptions *options = &self->layout_options;
    g_key_file_set_integer(file, VIEW, "version", VERSION);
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
    g_autoptr(GKeyFile) file = g_key_file_new();
    put_view(self, file);
    for (guint i = 0; i < self->bookmarks->len; i++) {
        const TlBookmark *bookmark = &g_array_index(self->bookmarks, TlBookmark, i);
        g_autofree char *group = g_strdup_printf("bookmark %u", i + 1);
        g_key_file_set_int64(file, group, "start-ns", bookmark->range.start_ns);
        g_key_file_set_int64(file, group, "end-ns", bookmark->range.end_ns);
        g_key_file_set_string(file, group, "note", bookmark->note);
    }
    g_autofree char *folder = g_path_get_dirname(self->store_path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_key_file_save_to_file(file, self->store_path, &error) && self->bookmarks->len > 0)
        g_signal_emit_by_name(self, "store-failed", error->message);
}

void tl_document_store_soon(TlDocument *self)
{
    if (self->store_path != NULL && self->store_source == 0)
        self->store_source = g_timeout_add_once(DELAY_MS, store, self);
}

void tl_document_close_store(TlDocument *self)
{
    if (self->store_source != 0) {
        g_source_remove(self->store_source);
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

static int64_t get_time(GKeyFile *file, const char *group, const char *key)
{
    int64_t time_ns = g_key_file_get_int64(file, group, key, NULL);
    return CLAMP(time_ns, TL_TIME_MIN, TL_TIME_MAX);
}

static void restore_view(TlDocument *self, GKeyFile *file)
{
    TlLayoutOptions *options = &self->layout_options;
    double span_ns = g_key_file_get_double(file, VIEW, "span-ns", NULL);
    if (isfinite(span_ns) && span_ns >= TL_VIEWPORT_MIN_SPAN_NS &&
        tl_viewport_shows_whole(&self->viewport, self->snapshot->range))
        self->viewport =
            tl_viewport_limit((TlViewport){ get_time(file, VIEW, "start-ns"), 0, span_ns }, self->snapshot->range);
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
        g_autofree char *note = g_key_file_get_string(file, *group, "note", NULL);
        TlRange range = { get_time(file, *group, "start-ns"), get_time(file, *group, "end-ns") };
        if (note != NULL && range.start_ns <= range.end_ns)
            tl_document_set_bookmark(self, range, note);
    }
}

void tl_document_open_store(TlDocument *self)
{
    tl_document_close_store(self);
    g_autofree char *path = dup_store_path(self->snapshot);
    g_autoptr(GKeyFile) file = g_key_file_new();
    bool has_own_marks = self->bookmarks->len > 0; /* made while it was loading, or before it grew */
    if (g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL)) {
        restore_view(self, file);
        restore_bookmarks(self, file);
        tl_document_announce(self, TL_CHANGED_LAYOUT | TL_CHANGED_VIEW);
    }
    if (g_key_file_get_integer(file, VIEW, "version", NULL) <= VERSION) /* a later release's file is only read */
        self->store_path = g_steal_pointer(&path);
    if (has_own_marks)
        tl_document_store_soon(self);
}
