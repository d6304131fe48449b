#include "tl-stored-view.h"

#include "tl-sink.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    VERSION = 2,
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

int64_t tl_stored_view_get_time(GKeyFile *file, const char *group, const char *key)
{
    int64_t time_ns = g_key_file_get_int64(file, group, key, NULL);
    return CLAMP(time_ns, TL_TIME_MIN, TL_TIME_MAX);
}

bool tl_stored_view_get_bookmark(GKeyFile *file, const char *group, TlBookmark *bookmark)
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

void tl_stored_view_put_bookmark(GKeyFile *file, const TlBookmark *bookmark, bool replaces)
{
    size_t number;
    g_auto(GStrv) groups = g_key_file_get_groups(file, &number);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark old = { 0 };
        bool is_same = tl_stored_view_get_bookmark(file, *group, &old) &&
                       old.range.start_ns == bookmark->range.start_ns && old.range.end_ns == bookmark->range.end_ns;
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

static bool update(const char *path, void (*edit)(GKeyFile *, void *), void *data, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GBytes) damaged = NULL;
    if (!load(file, path, &damaged, error))
        return false;
    if (g_key_file_get_integer(file, TL_STORED_VIEW_GROUP, "version", NULL) > VERSION) {
        g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE,
                            _("A later version of Tracelane has stored this trace’s bookmarks."));
        return false;
    }
    g_autofree char *aside = g_strconcat(path, ".damaged", NULL);
    if (damaged != NULL && !tl_sink_save_own(aside, g_bytes_get_data(damaged, NULL), g_bytes_get_size(damaged), error))
        return false;

    g_key_file_set_integer(file, TL_STORED_VIEW_GROUP, "version", VERSION);
    edit(file, data);
    size_t size;
    g_autofree char *text = g_key_file_to_data(file, &size, NULL);
    return tl_sink_save_own(path, text, size, error);
}

bool tl_stored_view_update(const char *path, void (*edit)(GKeyFile *file, void *data), void *data, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool is_saved = update(path, edit, data, error);
    if (lock >= 0)
        close(lock);
    return is_saved;
}
