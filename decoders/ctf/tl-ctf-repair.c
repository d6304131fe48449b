#include "tl-ctf-repair.h"

#include "tl-ctf-file.h"
#include "tl-ctf-metadata.h"
#include "tl-cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

enum {
    IDENTITY_SIZE = 20, /* the magic number and the UUID */
    SIZES_OFFSET = 48,  /* of a packet’s content size and packet size, from LTTng 2.8 on */
    OLD_SIZES_OFFSET = 40,
    SIZES_SIZE = 16,
    COPY_SIZE = 1 << 20,
};

typedef struct {
    TlCtfFolder *folder;
    TlDecoding *decoding;
    GError **error;
} Repair;

typedef struct {
    uint64_t size, whole_size;
} Extent;

/* Returns how many bytes are whole packets, if the two sizes are at @sizes_offset in each. */
static uint64_t walk_packets(int fd, uint64_t file_size, size_t sizes_offset)
{
    uint8_t first[IDENTITY_SIZE];
    uint8_t bytes[SIZES_OFFSET + SIZES_SIZE];
    size_t header_size = sizes_offset + SIZES_SIZE;
    uint64_t offset = 0;
    while (pread(fd, bytes, header_size, (off_t)offset) == (ssize_t)header_size) {
        if (offset == 0)
            memcpy(first, bytes, sizeof first);
        TlCursor header = { bytes, header_size };
        header.big_endian = tl_cursor_read_uint(&header, 4) != TL_CTF_PACKET_MAGIC;
        tl_cursor_seek(&header, sizes_offset);
        uint64_t content_bits = tl_cursor_read_uint(&header, 8);
        uint64_t packet_bits = tl_cursor_read_uint(&header, 8);
        if (memcmp(bytes, first, sizeof first) != 0 || content_bits < header_size * 8 || content_bits > packet_bits ||
            packet_bits / 8 > file_size - offset)
            break;
        offset += packet_bits / 8;
    }
    return offset;
}

bool tl_ctf_lacks_first_packets(const char *path)
{
    uint64_t size = 0;
    uint64_t number = 0; /* follows the sizes; the library does not pass it on */
    int fd = tl_ctf_file_has_packets(path) ? tl_ctf_open_file(path, &size) : -1;
    if (fd < 0)
        return false;
    bool lacks = pread(fd, &number, sizeof number, SIZES_OFFSET + SIZES_SIZE) == sizeof number && number != 0 &&
                 walk_packets(fd, size, SIZES_OFFSET) > 0;
    close(fd);
    return lacks;
}

static Extent measure_stream(const char *path)
{
    Extent extent = { 0 };
    int fd = tl_ctf_open_file(path, &extent.size);
    if (fd >= 0 && tl_ctf_file_has_packets(path)) {
        extent.whole_size = walk_packets(fd, extent.size, SIZES_OFFSET);
        if (extent.whole_size == 0)
            extent.whole_size = walk_packets(fd, extent.size, OLD_SIZES_OFFSET);
    }
    if (fd >= 0)
        close(fd);
    return extent;
}

static bool fail(const Repair *self, const char *reason)
{
    return tl_refuse(self->error, TL_DECODE_ERROR_DAMAGED,
                     _("The trace needs repair, but a temporary copy could not be made: %s. Make room in “%s”, or name "
                       "another folder in TMPDIR."),
                     reason, g_get_tmp_dir());
}

static bool link_file(const Repair *self, const char *name)
{
    g_autofree char *from = g_build_filename(self->folder->path, name, NULL);
    g_autofree char *to = g_build_filename(self->folder->copy, name, NULL);
    return symlink(from, to) == 0 || fail(self, g_strerror(errno));
}

static bool copy_bytes(const Repair *self, int fd, FILE *out, uint64_t size)
{
    g_autofree uint8_t *buffer = g_malloc(COPY_SIZE);
    for (ssize_t n_read; size > 0 && (n_read = read(fd, buffer, MIN(size, COPY_SIZE))) != 0; size -= n_read) {
        if (n_read < 0 || fwrite(buffer, n_read, 1, out) != 1)
            return fail(self, g_strerror(errno));
        if (!tl_decoding_keep_going(self->decoding, -1, self->error))
            return false;
    }
    return fflush(out) == 0 || fail(self, g_strerror(errno));
}

/* Writes @prefix, then up to @size bytes of the file. */
static bool copy_file(const Repair *self, const char *name, const char *prefix, uint64_t size)
{
    g_autofree char *from = g_build_filename(self->folder->path, name, NULL);
    g_autofree char *to = g_build_filename(self->folder->copy, name, NULL);
    uint64_t file_size = 0;
    int fd = tl_ctf_open_file(from, &file_size);
    FILE *out = fd >= 0 ? fopen(to, "wxe") : NULL;
    bool is_copied = out != NULL && fputs(prefix, out) >= 0 ? copy_bytes(self, fd, out, MIN(size, file_size))
                                                            : fail(self, g_strerror(errno));
    if (out != NULL)
        fclose(out);
    if (fd >= 0)
        close(fd);
    return is_copied;
}

static void note_change(const Repair *self, TlPlace place, char *message)
{
    self->folder->is_unreadable = false;
    tl_builder_warn(self->decoding->builder, place, message);
    g_free(message);
}

static void note_omission(const Repair *self, TlPlace place, char *message)
{
    self->folder->is_unreadable = false;
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, place, message);
    g_free(message);
}

static bool repair_metadata(const Repair *self)
{
    if (tl_ctf_metadata_classify(self->folder->path) != TL_CTF_METADATA_UNSIGNED_TEXT)
        return link_file(self, TL_CTF_METADATA);
    g_autofree char *name = tl_ctf_folder_dup_file_name(self->folder, TL_CTF_METADATA);
    note_change(self, TL_AT_LINE(1),
                g_strdup_printf(_("The file “%s” does not name its version of CTF, and is taken as 1.8."), name));
    return copy_file(self, TL_CTF_METADATA, TL_CTF_SIGNATURE " */\n", UINT64_MAX);
}

static bool cut_stream(const Repair *self, const char *file, Extent extent)
{
    g_autofree char *name = tl_ctf_folder_dup_file_name(self->folder, file);
    note_omission(
        self, TL_AT_BYTE(extent.whole_size),
        g_strdup_printf(_("The stream file “%s” is cut short or damaged, and is read only up to its last whole "
                          "packet."),
                        name));
    g_ptr_array_add(self->folder->cut_files, g_build_filename(self->folder->copy, file, NULL));
    return extent.whole_size == 0 || copy_file(self, file, "", extent.whole_size);
}

static void leave_out(const Repair *self, const char *file)
{
    g_autofree char *name = tl_ctf_folder_dup_file_name(self->folder, file);
    /* Streams are named CHANNEL_CPU, so such a file is one whose start is damaged. */
    bool is_named_as_stream = g_regex_match_simple("_[0-9]+$", file, 0, 0);
    (is_named_as_stream ? note_omission : note_change)(
        self, TL_AT_BYTE(0), g_strdup_printf(_("The file “%s” is not a CTF stream, and is left out."), name));
}

/* Other tracers lay their packets out in other ways, or have none. Their streams are kept whole. */
static bool repair_streams(const Repair *self)
{
    g_autoptr(GPtrArray) files = tl_ctf_folder_list_streams(self->folder->path);
    g_autofree Extent *extents = g_new0(Extent, files->len);
    bool has_packets = tl_ctf_folder_has_packets(self->folder->path);
    bool is_known_layout = false;
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(self->folder->path, files->pdata[i], NULL);
        extents[i] = measure_stream(path);
        is_known_layout |= extents[i].whole_size > 0;
    }

    bool is_going = true;
    for (size_t i = 0; i < files->len && is_going; i++) {
        g_autofree char *path = g_build_filename(self->folder->path, files->pdata[i], NULL);
        if (has_packets && extents[i].size > 0 && !tl_ctf_file_has_packets(path))
            leave_out(self, files->pdata[i]);
        else if (is_known_layout && extents[i].whole_size < extents[i].size)
            is_going = cut_stream(self, files->pdata[i], extents[i]);
        else
            is_going = link_file(self, files->pdata[i]);
    }
    return is_going;
}

bool tl_ctf_repair(TlCtfFolder *folder, TlDecoding *decoding, GError **error)
{
    Repair repair = { folder, decoding, error };
    g_autofree char *temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *copy = g_build_filename(temporary, "tracelane-ctf-XXXXXX", NULL);
    if (g_mkdtemp(copy) == NULL)
        return fail(&repair, g_strerror(errno));
    folder->copy = g_steal_pointer(&copy);
    if (!repair_metadata(&repair) || !repair_streams(&repair))
        return false;

    g_autofree char *index = g_build_filename(folder->path, "index", NULL);
    if (folder->is_unreadable && g_file_test(index, G_FILE_TEST_IS_DIR)) {
        g_autofree char *name = tl_ctf_folder_dup_file_name(folder, "index");
        note_change(&repair, TL_NOWHERE,
                    g_strdup_printf(_("The trace could not be read with its folder “%s”, which is left out."), name));
    }
    return true;
}
