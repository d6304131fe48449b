#include "tl-unpacked.h"

#include "tl-unpacked-size.h"

#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_MEMBERS = 65536, /* files and folders */
    MAX_NAME_SIZE = 1024,
    PIECE_SIZE = 128 << 10,
};

typedef struct {
    TlUnpacked *unpacked;
    struct archive *reader;
    uint64_t file_size;
    TlDecoding *decoding;
    uint8_t buffer[PIECE_SIZE];
} Extraction;

TlUnpacked *tl_unpacked_new(void)
{
    return g_memdup2(&(TlUnpacked){ .troubled = g_ptr_array_new_with_free_func(g_free) }, sizeof(TlUnpacked));
}

void tl_unpacked_free(TlUnpacked *self)
{
    g_clear_pointer(&self->scratch, tl_scratch_free);
    g_ptr_array_unref(self->troubled);
    g_free(self->root);
    g_free(self);
}

bool tl_unpacked_fail(GError **error)
{
    return tl_refuse(error, TL_DECODE_ERROR_NO_ROOM,
                     _("The archive could not be unpacked into a temporary folder: %s. Make room, or name another "
                       "folder with TMPDIR."),
                     g_strerror(errno));
}

bool tl_unpacked_begin(TlUnpacked *self, GError **error)
{
    if ((self->scratch = tl_scratch_new()) == NULL)
        return tl_unpacked_fail(error);
    self->root = g_build_filename(tl_scratch_get_path(self->scratch), "archive", NULL);
    g_autoptr(GMutexLocker) locker = tl_scratch_lock();
    return mkdir(self->root, 0700) == 0 || tl_unpacked_fail(error);
}

bool tl_unpacked_write(int fd, const void *data, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t n_written = write(fd, (const char *)data + done, size - done);
        if (n_written < 0 && errno != EINTR)
            return tl_unpacked_fail(error);
        done += MAX(n_written, 0);
    }
    return true;
}

char *tl_unpacked_dup_safe_name(const char *name)
{
    GString *safe = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(name, "/\\", -1);
    for (char **word = words; *word != NULL; word++) {
        if (g_strv_contains((const char *[]){ "", ".", "..", NULL }, *word))
            continue;
        g_string_append(safe, safe->len > 0 ? "/" : "");
        /* Names in an unknown code page must stay distinct. */
        for (const char *at = *word; *at != '\0';) {
            gunichar letter = g_utf8_get_char_validated(at, -1);
            bool is_text = g_unichar_validate(letter) && !g_unichar_iscntrl(letter);
            if (is_text)
                g_string_append_unichar(safe, letter);
            else
                g_string_append_printf(safe, "%%%02X", (uint8_t)*at);
            at = is_text ? g_utf8_next_char(at) : at + 1;
        }
    }
    return g_string_free(safe, FALSE);
}

static bool count_member(TlUnpacked *self, GError **error)
{
    return ++self->n_members <= MAX_MEMBERS ||
           tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                     _("The archive has more than 65,536 files and folders, which is the limit. Unpack it first."));
}

static bool count_bytes(Extraction *self, uint64_t size, GError **error)
{
    uint64_t n_free = MIN(size, self->unpacked->n_free_bytes);
    self->unpacked->n_free_bytes -= n_free;
    double fraction =
        self->file_size > 0 ? (double)archive_filter_bytes(self->reader, -1) / (double)self->file_size : -1;
    return tl_unpacked_size_add(self->decoding, size - n_free, error) &&
           tl_decoding_keep_going(self->decoding, fraction, error);
}

/* What macOS adds for each file's attributes. */
static bool is_litter(const char *name)
{
    g_autofree char *path = g_strconcat("/", name, NULL);
    return strstr(path, "/__MACOSX/") != NULL || strstr(path, "/._") != NULL;
}

static void note_trouble(TlUnpacked *self, const char *name)
{
    g_ptr_array_add(self->troubled, g_strndup(name, MAX_NAME_SIZE));
}

static void make_parents(TlUnpacked *self, char *path)
{
    for (char *slash = path + strlen(self->root); (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        self->n_members += mkdir(path, 0700) == 0;
        *slash = '/';
    }
}

/* As with tar, the last of a name counts. With @original, the file is a further name of that one.
 * Returns a descriptor for writing, or -1 with errno set. */
static int make_file(TlUnpacked *self, const char *name, const char *original)
{
    g_autofree char *path = g_build_filename(self->root, name, NULL);
    g_autoptr(GMutexLocker) locker = tl_scratch_lock();
    make_parents(self, path);
    if (unlink(path) == 0)
        note_trouble(self, name);
    if (original != NULL)
        return link(original, path) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* With an @fd of -1 the bytes are dropped. They count all the same, since they take time. */
static bool copy_data(Extraction *self, int fd, GError **error)
{
    la_ssize_t size;
    while ((size = archive_read_data(self->reader, self->buffer, PIECE_SIZE)) > 0)
        if (!count_bytes(self, size, error) || (fd >= 0 && !tl_unpacked_write(fd, self->buffer, size, error)))
            return false;
    self->unpacked->is_damaged |= size < 0;
    return true;
}

/* archive_read_data() forgets what it has gathered when it meets damage, so this asks for one block at a time. */
static bool copy_blocks(Extraction *self, int fd, GError **error)
{
    const void *data;
    size_t size;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(self->reader, &data, &size, &offset)) == ARCHIVE_OK)
        if (!count_bytes(self, size, error) || (fd >= 0 && !tl_unpacked_write(fd, data, size, error)))
            return false;
    self->unpacked->is_damaged |= status != ARCHIVE_EOF;
    return true;
}

/* A further name counts with its size, since it is read like any other file. */
static bool extract_hard_link(Extraction *self, const char *name, const char *target, GError **error)
{
    g_autofree char *target_name = tl_unpacked_dup_safe_name(target);
    if (g_str_equal(name, target_name))
        return true;
    g_autofree char *original = g_build_filename(self->unpacked->root, target_name, NULL);
    int fd = make_file(self->unpacked, name, original);
    if (fd < 0) {
        note_trouble(self->unpacked, name);
        return true;
    }
    off_t size = lseek(fd, 0, SEEK_END);
    close(fd);
    return count_bytes(self, MAX(size, 0), error);
}

static bool extract_file(Extraction *self, const char *name, struct archive_entry *entry, GError **error)
{
    int fd = make_file(self->unpacked, name, NULL);
    if (fd < 0 && errno != EEXIST && errno != ENOTDIR && errno != ENAMETOOLONG)
        return tl_unpacked_fail(error);
    bool is_copied = archive_entry_sparse_count(entry) > 0 ? copy_data(self, fd, error) : copy_blocks(self, fd, error);
    if (fd < 0) {
        note_trouble(self->unpacked, name);
        return is_copied;
    }
    /* The files of a capture without labels are told apart by their times. */
    struct timespec modified = { archive_entry_mtime(entry), archive_entry_mtime_nsec(entry) };
    futimens(fd, (struct timespec[]){ modified, modified });
    close(fd);
    return is_copied;
}

/* A zip states its sizes, and the limit is known from the start. A size that is a lie is caught while copying. */
static bool check_stated_size(const Extraction *self, struct archive_entry *entry, GError **error)
{
    TlDecoding trial = *self->decoding;
    return self->file_size == 0 || tl_unpacked_size_add(&trial, MAX(archive_entry_size(entry), 0), error);
}

static bool extract_member(Extraction *self, struct archive_entry *entry, GError **error)
{
    if (archive_entry_is_encrypted(entry))
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The archive is encrypted. Unpack it with its password, and open the trace."));
    const char *given = archive_entry_pathname(entry);
    given = given != NULL ? given : archive_entry_pathname_utf8(entry);
    g_autofree char *name = tl_unpacked_dup_safe_name(given != NULL ? given : "");
    bool is_wanted = archive_entry_filetype(entry) != AE_IFDIR && !is_litter(name);
    bool fits = name[0] != '\0' && strlen(name) <= MAX_NAME_SIZE;
    if (is_wanted && fits && archive_entry_hardlink(entry) != NULL)
        return extract_hard_link(self, name, archive_entry_hardlink(entry), error);
    if (is_wanted && fits && archive_entry_filetype(entry) == AE_IFREG)
        return check_stated_size(self, entry, error) && extract_file(self, name, entry, error);
    if (is_wanted)
        note_trouble(self->unpacked, name);
    return copy_blocks(self, -1, error);
}

bool tl_unpacked_extract(TlUnpacked *self, struct archive *reader, uint64_t file_size, TlDecoding *decoding,
                         GError **error)
{
    g_autofree Extraction *extraction = g_new0(Extraction, 1);
    extraction->unpacked = self;
    extraction->reader = reader;
    extraction->file_size = file_size;
    extraction->decoding = decoding;
    for (;;) {
        struct archive_entry *entry;
        int status = archive_read_next_header(reader, &entry);
        bool has_member = status == ARCHIVE_OK || status == ARCHIVE_WARN; /* as of a name in another encoding */
        self->is_damaged |= !has_member && status != ARCHIVE_EOF;
        if (status == ARCHIVE_EOF || status == ARCHIVE_FATAL)
            return true;
        /* After a damaged header, tar tries each further block, and those are no members. */
        if (!count_bytes(extraction, 0, error) || (status != ARCHIVE_RETRY && !count_member(self, error)) ||
            (has_member && !extract_member(extraction, entry, error)))
            return false;
    }
}
