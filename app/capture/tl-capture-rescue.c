/* Gives a capture's bytes a name again when their file has been deleted, replaced or moved away. The open descriptor
 * still reads them. A file that was only moved is copied too, since it may have gone to the trash. */
#include "tl-capture-private.h"

#include "tl-gaps.h"

#include <glib/gi18n.h>

static TlCaptureFile *create_copy(const char *folder, const char *name)
{
    g_autofree char *path = g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *other_path = tl_capture_path_dup_with_ending(path, "-rescued");
    g_mkdir_with_parents(folder, 0777);
    TlCaptureFile *copy = tl_capture_file_new(path, TL_IF_EXISTS_FAIL, NULL);
    return copy != NULL ? copy : tl_capture_file_new(other_path, TL_IF_EXISTS_NUMBER, NULL);
}

static void move_to_copy(TlCapture *self, TlCaptureFile *file, TlCaptureFile *copy, const char *folder)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < self->moments->len; i++)
        if (g_array_index(self->moments, TlMoment, i).path == file->path)
            g_array_index(self->moments, TlMoment, i).path = copy->path;
    g_autofree char *old_folder = g_path_get_dirname(self->path);
    if (!g_str_equal(folder, old_folder)) { /* later files go there too */
        g_autofree char *name = g_path_get_basename(self->path);
        g_free(self->path);
        self->path = g_build_filename(folder, name, NULL);
    }
    tl_capture_file_move_to_copy(file, copy);
    g_cond_broadcast(&self->changed);
}

/* The reader is held up only for what it has written during the first pass. */
static bool rescue_to(TlCapture *self, TlCaptureFile *file, const char *folder)
{
    g_autofree char *name = g_path_get_basename(file->path);
    TlCaptureFile *copy = create_copy(folder, name);
    if (copy == NULL)
        return false;
    g_mutex_lock(&self->lock);
    uint64_t size = file->size;
    g_mutex_unlock(&self->lock);
    bool is_copied = tl_capture_file_update_copy(file, size, copy, NULL);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->write_lock);
    if (is_copied && tl_capture_file_update_copy(file, file->size, copy, NULL)) {
        move_to_copy(self, file, copy, folder);
        return true;
    }
    tl_capture_file_delete(copy->path);
    tl_capture_file_free(copy);
    return false;
}

bool tl_capture_rescue(TlCapture *self, TlCaptureFile *file, GError **error)
{
    g_autofree char *old_name = g_filename_display_name(file->path);
    g_autofree char *own_folder = g_path_get_dirname(file->path);
    g_autofree char *spare_folder = tl_capture_dup_spare_folder();
    tl_gaps_remove(file->path); /* it would speak for whatever has that name now */
    if (!rescue_to(self, file, own_folder) && !rescue_to(self, file, spare_folder) &&
        !rescue_to(self, file, g_get_tmp_dir())) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                    _("“%s” was deleted, moved or replaced during the capture, and there is no room for a copy. "
                      "Recording has stopped."),
                    old_name);
        return false;
    }
    g_autofree char *name = g_filename_display_name(file->path);
    tl_capture_warn(
        self,
        g_strdup_printf(
            _("The capture’s file was deleted, moved or replaced. All its bytes are kept in a new file, “%s”."), name));
    return true;
}

char *tl_capture_dup_spare_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "tracelane", "captures", NULL);
}
