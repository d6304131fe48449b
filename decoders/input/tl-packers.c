#include "tl-packers.h"

#include "tl-pump.h"
#include "tl-unpacked-size.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct {
    TlDecoding *decoding;
    const char *title;
    int filter; /* libarchive's number for the packer */
    void *inner;
    TlPump *pump;
    uint64_t n_fed, n_used;
    bool is_outermost, has_output, has_ended_well, is_stopped;
} Packer;

static bool has_at(const TlHead *head, size_t offset, const char *magic, size_t size)
{
    return head->at_start && head->size >= offset + size && memcmp(head->data + offset, magic, size) == 0;
}

static int probe_xz(const TlHead *head)
{
    return has_at(head, 0, "\3757zXZ\0", 6) ? TL_MATCH_SURE : TL_MATCH_NONE;
}

/* pzstd begins with a frame that readers skip. */
static int probe_zstd(const TlHead *head)
{
    bool is_skippable = has_at(head, 1, "\x2a\x4d\x18", 3) && head->data[0] >> 4 == 5;
    return has_at(head, 0, "\x28\xb5\x2f\xfd", 4) || is_skippable ? TL_MATCH_SURE : TL_MATCH_NONE;
}

static int probe_bzip2(const TlHead *head)
{
    bool has_block = has_at(head, 4, "1AY&SY", 6) || has_at(head, 4, "\x17\x72\x45\x38\x50\x90", 6);
    return has_at(head, 0, "BZh", 3) && has_block ? TL_MATCH_SURE : TL_MATCH_NONE;
}

static bool pass_on(Packer *self, struct archive *reader, GError **error)
{
    const void *data;
    size_t size;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(reader, &data, &size, &offset)) == ARCHIVE_OK && !self->is_stopped) {
        self->has_output |= size > 0;
        self->is_stopped = !tl_unpacked_size_add(self->decoding, size, error) ||
                           !self->decoding->content->feed(self->inner, data, size, error) ||
                           !tl_decoding_keep_going(self->decoding, -1, error);
        if (self->is_stopped)
            return false;
    }
    self->has_ended_well = status == ARCHIVE_EOF;
    self->n_used = archive_filter_bytes(reader, -1);
    return true;
}

/* The filter is named. Left to choose, libarchive would unpack further layers, out of sight of the limits. */
static bool unpack(void *data, GError **error)
{
    Packer *self = data;
    g_autoptr(TlArchiveReader) reader = archive_read_new();
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_append_filter(reader, self->filter) != ARCHIVE_OK)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("This system’s libarchive cannot unpack %s. Unpack the file first."), self->title);
    struct archive_entry *entry;
    int status = tl_pump_open(self->pump, reader) ? archive_read_next_header(reader, &entry) : ARCHIVE_FATAL;
    return status != ARCHIVE_OK || pass_on(self, reader, error);
}

static void *create(TlDecoding *decoding, const char *title, int filter)
{
    Packer *self = g_memdup2(&(Packer){ decoding, title, filter }, sizeof(Packer));
    self->is_outermost = decoding->wrapper_depth == 1;
    self->inner = decoding->content->create(decoding);
    self->pump = tl_pump_new(unpack, self);
    return self;
}

static void *create_xz(TlDecoding *decoding)
{
    return create(decoding, "xz", ARCHIVE_FILTER_XZ);
}

static void *create_zstd(TlDecoding *decoding)
{
    return create(decoding, "zstd", ARCHIVE_FILTER_ZSTD);
}

static void *create_bzip2(TlDecoding *decoding)
{
    return create(decoding, "bzip2", ARCHIVE_FILTER_BZIP2);
}

static void destroy(void *decoder)
{
    Packer *self = decoder;
    self->is_stopped = true;
    tl_pump_free(self->pump);
    self->decoding->content->destroy(self->inner);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Packer *self = decoder;
    self->n_fed += size;
    self->decoding->n_packed += self->is_outermost ? size : 0;
    return tl_pump_feed(self->pump, data, size, error);
}

/* libarchive ends quietly where a further bzip2 stream has a damaged header, so bytes that it left over count too. */
static bool finish(void *decoder, GError **error)
{
    Packer *self = decoder;
    if (!tl_pump_finish(self->pump, error))
        return false;
    if (self->is_stopped || (self->has_ended_well && self->n_used == self->n_fed))
        return self->decoding->content->finish(self->inner, error);
    if (!self->has_output)
        return tl_refuse(
            error, TL_DECODE_ERROR_DAMAGED,
            _("The %s data is damaged or cut short, and none of it could be unpacked. Copy the file again."),
            self->title);
    g_autofree char *message = g_strdup_printf(
        tl_pump_has_run_dry(self->pump) ? _("The %s data is cut short; the end of the trace is missing.")
                                        : _("The %s data is damaged; what follows the damage could not be unpacked."),
        self->title);
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->n_used), message);
    return self->decoding->content->finish(self->inner, error);
}

const TlFormat tl_xz_format = { NULL, "xz", probe_xz, create_xz, feed, finish, destroy };
const TlFormat tl_zstd_format = { NULL, "zstd", probe_zstd, create_zstd, feed, finish, destroy };
const TlFormat tl_bzip2_format = { NULL, "bzip2", probe_bzip2, create_bzip2, feed, finish, destroy };
