#include "tl-stored-view.h"

#include "tl-sink.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    VERSION = 1,
    ROWS_AT_EACH_END = 500,
};

static char *dup_path_for(const char *text)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *name = g_strconcat(key, ".ini", NULL);
    return g_build_filename(g_get_user_data_dir(), "tracelane", "views", name, NULL);
}

/* Only times count, since names and kinds may be decoded better one day, or with the help of a program's symbols. */
char *tl_stored_view_dup_path(const TlSnapshot *snapshot)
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
    return dup_path_for(text->str);
}

char *tl_stored_view_dup_draft_path(const TlSnapshot *snapshot, const char *uri)
{
    g_autofree char *text = g_strdup_printf("%s %" PRId64, uri, snapshot->range.start_ns);
    return dup_path_for(text);
}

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
    if (raw == NULL || strcmp(group, TL_STORED_VIEW_GROUP) == 0 || range.start_ns > range.end_ns)
        return false;
    g_autoptr(GError) error = NULL;
    g_autofree char *note = g_key_file_get_string(file, group, "note", &error);
    *bookmark = (TlBookmark){ range, g_utf8_make_valid(error == NULL ? note : raw, -1) };
    return true;
}

static void apply(GKeyFile *file, const TlBookmark *edit)
{
    size_t number;
    g_auto(GStrv) groups = g_key_file_get_groups(file, &number);
    for (char **group = groups; *group != NULL; group++) {
        TlBookmark old = { 0 };
        if (tl_stored_view_get_bookmark(file, *group, &old) && old.range.start_ns == edit->range.start_ns &&
            old.range.end_ns == edit->range.end_ns)
            g_key_file_remove_group(file, *group, NULL);
        g_free(old.note);
    }
    if (edit->note == NULL)
        return;
    char group[32];
    do
        g_snprintf(group, sizeof group, "bookmark %zu", number++);
    while (g_key_file_has_group(file, group));
    g_key_file_set_int64(file, group, "start-ns", edit->range.start_ns);
    g_key_file_set_int64(file, group, "end-ns", edit->range.end_ns);
    g_key_file_set_string(file, group, "note", edit->note);
}

static bool update(const char *path, const GArray *edits, void (*put_view)(GKeyFile *, void *), void *data,
                   GError **error)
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
    put_view(file, data);
    for (guint i = 0; i < edits->len; i++)
        apply(file, &g_array_index(edits, TlBookmark, i));
    size_t size;
    g_autofree char *text = g_key_file_to_data(file, &size, NULL);
    return tl_sink_save_own(path, text, size, error);
}

bool tl_stored_view_update(const char *path, const GArray *edits, void (*put_view)(GKeyFile *file, void *data),
                           void *data, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool is_saved = update(path, edits, put_view, data, error);
    if (lock >= 0)
        close(lock);
    return is_saved;
}
