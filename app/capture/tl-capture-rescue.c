/* Gives a capture's bytes a name again when their file has been deleted, replaced or moved away. The open descriptor
 * still reads them. A file that was only moved is copied too, since it may have gone to the trash. A change of
 * suffix is such a copy as well, made while the file is still small. */
#include "tl-capture-private.h"

#include "tl-gaps.h"

#include <glib/gi18n.h>
#include <string.h>

/* @suffix may be NULL. */
static char *dup_with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    const char *slash = strrchr(path, '/');
    bool has_suffix = dot != NULL && dot > (slash != NULL ? slash + 1 : path);
    return suffix != NULL
               ? g_strdup_printf("%.*s%s", (int)(has_suffix ? (size_t)(dot - path) : strlen(path)), path, suffix)
               : g_strdup(path);
}

/* The reader is held up only for what it has written during the first pass. Takes @copy, which may be NULL. */
static bool move_to_copy(TlCapture *self, TlCaptureFile *file, TlCaptureFile *copy)
{
    if (copy == NULL)
        return false;
    g_mutex_lock(&self->lock);
    uint64_t size = file->size;
    g_mutex_unlock(&self->lock);
    bool is_copied = tl_capture_file_update_copy(file, size, copy, NULL);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->write_lock);
    is_copied = is_copied && tl_capture_file_update_copy(file, file->size, copy, NULL);
    if (is_copied) {
        g_mutex_lock(&self->lock);
        tl_moments_move(self->moments, file->path, copy->path);
        tl_capture_file_move_to_copy(file, copy);
        tl_capture_unlock_and_tell(self);
    } else {
        tl_capture_file_delete(copy->path);
    }
    tl_capture_file_free(copy);
    return is_copied;
}

static char *dup_in_folder(const char *path, const char *folder)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

/* Takes @path, by which later files are named. */
static void set_path(TlCapture *self, char *path)
{
    g_free(self->path);
    self->path = path;
}

static bool rescue_to(TlCapture *self, TlCaptureFile *file, const char *folder, const char *suffix)
{
    g_autofree char *path = dup_in_folder(file->path, folder);
    g_autofree char *marked_path = tl_path_dup_with_ending(path, "-rescued");
    g_autofree char *other_path = dup_with_suffix(marked_path, suffix);
    g_mkdir_with_parents(folder, 0777);
    TlCaptureFile *copy = tl_capture_file_new(path, TL_IF_EXISTS_FAIL, NULL);
    if (!move_to_copy(self, file, copy != NULL ? copy : tl_capture_file_new(other_path, TL_IF_EXISTS_NUMBER, NULL)))
        return false;
    g_autofree char *old_folder = g_path_get_dirname(self->path);
    if (!g_str_equal(folder, old_folder))
        set_path(self, dup_in_folder(self->path, folder));
    return true;
}

void tl_capture_change_suffix(TlCapture *self, TlCaptureFile *file, const char *suffix)
{
    const char *old_path = file->path; /* which the file keeps */
    g_autofree char *path = dup_with_suffix(self->path, suffix);
    if (g_str_equal(path, self->path) ||
        !move_to_copy(self, file, tl_capture_file_new(path, TL_IF_EXISTS_NUMBER, NULL)))
        return;
    tl_capture_file_delete(old_path);
    set_path(self, g_steal_pointer(&path));
}

bool tl_capture_rescue(TlCapture *self, TlCaptureFile *file, const char *suffix, GError **error)
{
    g_autofree char *old_name = g_filename_display_name(file->path);
    g_autofree char *own_folder = g_path_get_dirname(file->path);
    g_autofree char *spare_folder = tl_capture_dup_spare_folder();
    tl_capture_file_delete_side_files(file->path); /* they would speak for whatever has that name now */
    if (!rescue_to(self, file, own_folder, suffix) && !rescue_to(self, file, spare_folder, suffix) &&
        !rescue_to(self, file, g_get_tmp_dir(), suffix)) {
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
