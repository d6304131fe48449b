#include "tl-archives.h"

#include "tl-unpacked.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

enum {
    TAR_BLOCK_SIZE = 512,
    TAR_SUM_OFFSET = 148,
    TAR_SUM_SIZE = 8,
    TAR_MAGIC_OFFSET = 257,
    ZIP_READ_SIZE = 64 << 10,
    EMPTY_ZIP_SIZE = 22, /* libarchive takes that for damage */
};

typedef struct {
    TlDecoding *decoding;
    bool is_outermost, is_begun;
    uint64_t n_fed;
    TlPump *pump;    /* for tar */
    char *copy_path; /* for a zip that is no file of its own, since its list of members is at its end */
    int copy_fd;
} Archive;

static void *create(TlDecoding *decoding)
{
    return g_memdup2(&(Archive){ decoding, decoding->wrapper_depth == 1, .copy_fd = -1 }, sizeof(Archive));
}

static void destroy(void *decoder)
{
    Archive *self = decoder;
    g_clear_pointer(&self->pump, tl_pump_free);
    if (self->copy_fd >= 0)
        close(self->copy_fd);
    g_free(self->copy_path);
    g_free(self);
}

static bool take(Archive *self, size_t size, GError **error)
{
    self->n_fed += size;
    self->decoding->n_packed += self->is_outermost ? size : 0;
    if (self->is_begun)
        return true;
    self->decoding->is_archive = true;
    if (self->decoding->unpacked == NULL)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("This is an archive, not a stream. Save it to a file, and open that."));
    return self->is_begun = tl_unpacked_begin(self->decoding->unpacked, error);
}

/* tar */

/* The oldest form has no magic, and is known by the sum of its first block. */
static int probe_tar(const TlHead *head)
{
    if (!head->at_start || head->size < TAR_BLOCK_SIZE)
        return TL_MATCH_NONE;
    uint64_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        sum += i >= TAR_SUM_OFFSET && i < TAR_SUM_OFFSET + TAR_SUM_SIZE ? ' ' : head->data[i];
    g_autofree char *stated = g_strndup((const char *)head->data + TAR_SUM_OFFSET, TAR_SUM_SIZE);
    const uint8_t *magic = head->data + TAR_MAGIC_OFFSET;
    bool has_magic = memcmp(magic, "ustar", 6) == 0 || memcmp(magic, "ustar  ", 8) == 0;
    bool is_binary = memchr(head->data, '\0', TAR_SUM_OFFSET) != NULL;
    return has_magic || (is_binary && g_ascii_strtoull(stated, NULL, 8) == sum) ? TL_MATCH_SURE : TL_MATCH_NONE;
}

/* A tar ends with empty blocks. libarchive does not miss them in one that is cut between two members, and would stop
 * at a header that damage has emptied. */
static bool extract_tar(void *data, GError **error)
{
    Archive *self = data;
    TlUnpacked *unpacked = self->decoding->unpacked;
    g_autoptr(TlArchiveReader) reader = archive_read_new();
    archive_read_set_format(reader, ARCHIVE_FORMAT_TAR);
    archive_read_set_options(reader, "tar:read_concatenated_archives,tar:!mac-ext");
    bool is_open = tl_pump_open(self->pump, reader);
    if (is_open && !tl_unpacked_extract(unpacked, reader, 0, self->decoding, error))
        return false;
    unpacked->is_damaged |=
        !is_open || archive_filter_bytes(reader, 0) - archive_read_header_position(reader) < TAR_BLOCK_SIZE;
    return true;
}

static bool feed_tar(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Archive *self = decoder;
    if (!take(self, size, error))
        return false;
    if (self->pump == NULL)
        self->pump = tl_pump_new(extract_tar, self);
    self->decoding->unpacked->n_free_bytes += size;
    return tl_pump_feed(self->pump, data, size, error);
}

static bool finish_tar(void *decoder, GError **error)
{
    Archive *self = decoder;
    return self->pump == NULL || tl_pump_finish(self->pump, error);
}

/* zip */

/* The signatures are those of a member, of an empty zip, and of one that could have been split. */
static int probe_zip(const TlHead *head)
{
    for (const char *const *magic = (const char *[]){ "PK\3\4", "PK\5\6", "PK\7\10", NULL }; *magic != NULL; magic++)
        if (head->at_start && head->size >= 4 && memcmp(head->data, *magic, 4) == 0)
            return TL_MATCH_SURE;
    return TL_MATCH_NONE;
}

static bool is_own_file(const Archive *self)
{
    const char *path = self->decoding->path;
    return self->is_outermost && !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool begin_copy(Archive *self, GError **error)
{
    self->copy_path = g_build_filename(tl_scratch_get_path(self->decoding->unpacked->scratch), "zip", NULL);
    g_autoptr(GMutexLocker) locker = tl_scratch_lock();
    self->copy_fd = open(self->copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return self->copy_fd >= 0 || tl_unpacked_fail(error);
}

static bool feed_zip(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Archive *self = decoder;
    bool is_first = !self->is_begun;
    if (!take(self, size, error) || (is_first && !is_own_file(self) && !begin_copy(self, error)))
        return false;
    return self->copy_fd < 0 || tl_unpacked_write(self->copy_fd, data, size, error);
}

static bool extract_zip(Archive *self, int (*support_format)(struct archive *), GError **error)
{
    const char *path = self->copy_path != NULL ? self->copy_path : self->decoding->path;
    g_autoptr(TlArchiveReader) reader = archive_read_new();
    support_format(reader);
    archive_read_set_options(reader, "zip:!mac-ext");
    if (archive_read_open_filename(reader, path, ZIP_READ_SIZE) == ARCHIVE_OK)
        return tl_unpacked_extract(self->decoding->unpacked, reader, self->n_fed, self->decoding, error);
    self->decoding->unpacked->is_damaged = true;
    return true;
}

/* Only the list at the end shows that no member is missing. Without it, or where it leads to damage, the members are
 * sought from the start. */
static bool finish_zip(void *decoder, GError **error)
{
    Archive *self = decoder;
    TlUnpacked *unpacked = self->decoding->unpacked;
    if (!self->is_begun || self->n_fed == EMPTY_ZIP_SIZE)
        return true;
    uint64_t n_unpacked = self->decoding->n_unpacked;
    unsigned n_members = unpacked->n_members;
    if (!extract_zip(self, archive_read_support_format_zip_seekable, error))
        return false;
    if (!unpacked->is_damaged)
        return true;
    self->decoding->n_unpacked = n_unpacked;
    unpacked->n_members = n_members;
    guint n_troubled = unpacked->troubled->len;
    bool is_extracted = extract_zip(self, archive_read_support_format_zip_streamable, error);
    g_ptr_array_set_size(unpacked->troubled, (int)n_troubled); /* names have come twice by our own doing */
    return is_extracted;
}

const TlFormat tl_tar_format = { NULL, "tar", probe_tar, create, feed_tar, finish_tar, destroy };
const TlFormat tl_zip_format = { NULL, "zip", probe_zip, create, feed_zip, finish_zip, destroy };
