#include "tl-stored-view.h"

#include "tl-bookmark-list.h"
#include "tl-sink.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    VERSION = 3,
    LOCK_TRIES = 20,
    LOCK_PAUSE_US = 10000,
};

/* GKeyFile stops at the first bad line, so the text is parsed again without those. */
static void salvage(GKeyFile *file, char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = text[i] != '\0' ? text[i] : '\n';
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    g_autoptr(GString) kept = g_string_new("[" TL_STORED_VIEW_GROUP "]\n");
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *trial = g_strconcat("[" TL_STORED_VIEW_GROUP "]\n", *line, "\n", NULL);
        if (g_key_file_load_from_data(file, trial, -1, G_KEY_FILE_NONE, NULL))
            g_string_append_printf(kept, "%s\n", *line);
    }
    g_key_file_load_from_data(file, kept->str, kept->len, G_KEY_FILE_NONE, NULL);
}

/* Fails only if the file is there and cannot be read. @damaged gets its bytes if some make no sense. */
static bool load(GKeyFile *file, const char *path, GBytes **damaged, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, &failure) && failure->code != G_FILE_ERROR_NOENT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (size > 0 && (strlen(text) < size || !g_key_file_load_from_data(file, text, size, G_KEY_FILE_NONE, NULL))) {
        *damaged = g_bytes_new(text, size);
        salvage(file, text, size);
    }
    return true;
}

GKeyFile *tl_stored_view_read(const char *path)
{
    GKeyFile *file = g_key_file_new();
    g_autoptr(GBytes) damaged = NULL;
    load(file, path, &damaged, NULL);
    return file;
}

static char *make_folder_of(const char *path)
{
    char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return folder;
}

/* The lock is on the folder, since writing replaces the file. A file system that has no locks does without. */
bool tl_stored_view_lock(const char *path, int *lock)
{
    g_autofree char *folder = make_folder_of(path);
    *lock = open(folder, O_RDONLY | O_CLOEXEC);
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        g_usleep(LOCK_PAUSE_US);
    }
    close(*lock);
    return false;
}

void tl_stored_view_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}

GKeyFile *tl_stored_view_read_for_update(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GBytes) damaged = NULL;
    if (!load(file, path, &damaged, error))
        return NULL;
    if (g_key_file_get_integer(file, TL_STORED_VIEW_GROUP, "version", NULL) > VERSION) {
        g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE,
                            _("A later version of Tracelane has stored this trace’s bookmarks."));
        return NULL;
    }
    g_autofree char *aside = g_strconcat(path, ".damaged", NULL);
    if (damaged != NULL && !tl_sink_save_own(aside, g_bytes_get_data(damaged, NULL), g_bytes_get_size(damaged), error))
        return NULL;
    return g_steal_pointer(&file);
}

bool tl_stored_view_write(const char *path, GKeyFile *file, GError **error)
{
    g_free(make_folder_of(path));
    g_key_file_set_integer(file, TL_STORED_VIEW_GROUP, "version", VERSION);
    size_t size;
    g_autofree char *text = g_key_file_to_data(file, &size, NULL);
    return tl_sink_save_own(path, text, size, error);
}

int64_t tl_stored_view_get_time(GKeyFile *file, const char *group, const char *key)
{
    int64_t time_ns = g_key_file_get_int64(file, group, key, NULL);
    return CLAMP(time_ns, TL_TIME_MIN, TL_TIME_MAX);
}

/* Returns false unless @group is a bookmark or a removal. The caller frees its note. */
static bool get_edit(GKeyFile *file, const char *group, TlBookmark *bookmark)
{
    TlRange range = { tl_stored_view_get_time(file, group, "start-ns"),
                      tl_stored_view_get_time(file, group, "end-ns") };
    g_autofree char *raw = g_key_file_get_value(file, group, "note", NULL);
    bool is_removed = g_key_file_get_boolean(file, group, "removed", NULL);
    if ((raw == NULL && !is_removed) || strcmp(group, TL_STORED_VIEW_GROUP) == 0 || range.start_ns > range.end_ns)
        return false;
    g_autoptr(GError) error = NULL;
    g_autofree char *note = g_key_file_get_string(file, group, "note", &error);
    *bookmark = (TlBookmark){ range, raw != NULL ? g_utf8_make_valid(error == NULL ? note : raw, -1) : NULL };
    return true;
}

GArray *tl_stored_view_list_edits(GKeyFile *file)
{
    GArray *edits = tl_bookmark_list_new();
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark edit;
        if (get_edit(file, *group, &edit))
            g_array_append_val(edits, edit);
    }
    return edits;
}

static void put_edit(GKeyFile *file, const TlBookmark *bookmark, bool replaces)
{
    size_t number;
    g_auto(GStrv) groups = g_key_file_get_groups(file, &number);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark old = { 0 };
        bool is_same = get_edit(file, *group, &old) && old.range.start_ns == bookmark->range.start_ns &&
                       old.range.end_ns == bookmark->range.end_ns;
        g_free(old.note);
        if (is_same && !replaces)
            return;
        if (is_same)
            g_key_file_remove_group(file, *group, NULL);
    }
    char group[32];
    do
        g_snprintf(group, sizeof group, "bookmark %zu", number++);
    while (g_key_file_has_group(file, group));
    g_key_file_set_int64(file, group, "start-ns", bookmark->range.start_ns);
    g_key_file_set_int64(file, group, "end-ns", bookmark->range.end_ns);
    if (bookmark->note != NULL)
        g_key_file_set_string(file, group, "note", bookmark->note);
    else
        g_key_file_set_boolean(file, group, "removed", TRUE);
}

void tl_stored_view_put_edits(GKeyFile *file, const GArray *edits, bool replace)
{
    for (guint i = 0; i < edits->len; i++)
        put_edit(file, &g_array_index(edits, TlBookmark, i), replace);
}

/* A lane is stored by what it is, not by its index, which another release might give differently. */
static char *dup_lane_key(const TlSnapshot *snapshot, TlEntityId id)
{
    static const char *const kinds[TL_N_ENTITY_KINDS] = {
        [TL_ENTITY_INTERRUPT_LANE] = "interrupt", [TL_ENTITY_PRIORITY_LANE] = "priority",
        [TL_ENTITY_RAISED_LANE] = "raised",       [TL_ENTITY_HOLDER_LANE] = "holder",
        [TL_ENTITY_STACK_LANE] = "stack",         [TL_ENTITY_REGION_LANE] = "regions",
        [TL_ENTITY_HEAP_SHARE] = "share",
    };
    const TlEntity *lane = &snapshot->entities[id];
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, id)];
    const char *cpu = lane->kind == TL_ENTITY_INTERRUPT_LANE ? snapshot->entities[lane->number].name : "";
    return g_strjoin("|", subject->recorded_name, subject->id, kinds[lane->kind] != NULL ? kinds[lane->kind] : "", cpu,
                     NULL);
}

void tl_stored_view_put_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot, const GList *ids)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_full(1, g_free);
    for (const GList *id = ids; id != NULL; id = id->next)
        g_ptr_array_add(keys, dup_lane_key(snapshot, GPOINTER_TO_UINT(id->data)));
    g_key_file_set_string_list(file, TL_STORED_VIEW_GROUP, key, (const char *const *)keys->pdata, keys->len);
}

GArray *tl_stored_view_list_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot)
{
    GArray *ids = g_array_new(FALSE, TRUE, sizeof(TlEntityId));
    g_auto(GStrv) keys = g_key_file_get_string_list(file, TL_STORED_VIEW_GROUP, key, NULL, NULL);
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
