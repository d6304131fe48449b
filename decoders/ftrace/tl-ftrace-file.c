#include "tl-ftrace-file.h"

#include "tl-inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SIZES_SIZE = 8,
};

bool tl_ftrace_file_open(TlFtraceFile *self, const char *path)
{
    struct stat status;
    *self = (TlFtraceFile){ open(path, O_RDONLY | O_CLOEXEC) };
    if (self->fd < 0 || fstat(self->fd, &status) < 0)
        return false;
    self->size = status.st_size;
    return true;
}

void tl_ftrace_file_close(TlFtraceFile *self)
{
    if (self->fd >= 0)
        close(self->fd);
    ZSTD_freeDCtx(self->zstd);
}

TlCursor tl_ftrace_file_read(const TlFtraceFile *self, uint64_t offset, uint64_t size, GByteArray *out)
{
    size = offset < self->size ? MIN(size, self->size - offset) : 0;
    g_byte_array_set_size(out, size + 1); /* so that it has an address */
    size_t done = 0;
    while (done < size) {
        ssize_t n_read = pread(self->fd, out->data + done, size - done, (off_t)(offset + done));
        if (n_read == 0 || (n_read < 0 && errno != EINTR))
            break;
        done += MAX(n_read, 0);
    }
    if (done < size)
        tl_inputs_note_mishap();
    g_byte_array_set_size(out, done);
    return (TlCursor){ out->data, done, .big_endian = self->big_endian };
}

static bool unpack_zlib(const GByteArray *packed, GByteArray *out)
{
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
    gsize n_read, n_written;
    return g_converter_convert(G_CONVERTER(zlib), packed->data, packed->len, out->data, out->len,
                               G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL) == G_CONVERTER_FINISHED &&
           n_written == out->len;
}

bool tl_ftrace_file_unpack(TlFtraceFile *self, uint64_t *offset, size_t most_size, GByteArray *out)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    TlCursor sizes = tl_ftrace_file_read(self, *offset, SIZES_SIZE, packed);
    uint32_t packed_size = tl_cursor_read_uint(&sizes, 4), size = tl_cursor_read_uint(&sizes, 4);
    bool is_whole = !sizes.overrun && size <= most_size && packed_size <= 2 * most_size &&
                    tl_ftrace_file_read(self, *offset + SIZES_SIZE, packed_size, packed).size == packed_size;
    *offset = is_whole ? *offset + SIZES_SIZE + packed_size : UINT64_MAX;
    g_byte_array_set_size(out, is_whole ? size : 0);
    if (!is_whole || size == 0)
        return is_whole;
    self->n_unpacked += size;
    if (self->packer == TL_FTRACE_ZLIB)
        return unpack_zlib(packed, out);
    self->zstd = self->zstd != NULL ? self->zstd : ZSTD_createDCtx();
    return ZSTD_decompressDCtx(self->zstd, out->data, size, packed->data, packed_size) == size;
}
