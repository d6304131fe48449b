#include "tl-unfinished.h"

#include "tl-capture-file.h"

#include <glib/gstdio.h>
#include <unistd.h>

static char *dup_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "tracelane", "unfinished", NULL);
}

static char *dup_entry_path(const char *path)
{
    g_autofree char *folder = dup_folder();
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    return g_build_filename(folder, digest, NULL);
}

void tl_unfinished_add(const char *path)
{
    g_autofree char *folder = dup_folder();
    g_autofree char *entry = dup_entry_path(path);
    g_mkdir_with_parents(folder, 0700);
    int result G_GNUC_UNUSED = symlink(path, entry); /* without it the capture is safe too, only not offered */
}

void tl_unfinished_remove(const char *path)
{
    g_autofree char *entry = dup_entry_path(path);
    unlink(entry);
}

GStrv tl_unfinished_take_interrupted(void)
{
    g_autofree char *folder = dup_folder();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *entry = g_build_filename(folder, name, NULL);
        g_autofree char *path = g_file_read_link(entry, NULL);
        GStatBuf status;
        if (path != NULL && !tl_capture_file_is_being_written(path) && unlink(entry) == 0 &&
            g_stat(path, &status) == 0 && status.st_size > 0)
            g_strv_builder_add(found, path);
    }
    return g_strv_builder_end(found);
}
