#include "tl-gzip.h"

#include "tl-unpacked-size.h"

#include <glib/gi18n.h>

enum {
    TRAILER_SIZE = 8,
};

typedef struct {
    TlDecoding *decoding;
    void *inner;
    GConverter *converter;
    uint64_t offset;
    bool is_outermost, in_member, is_damaged, has_output, is_refused;
    uint8_t output[128 << 10];
} Gzip;

static int probe(const TlHead *head)
{
    return head->at_start && head->size >= 2 && head->data[0] == 0x1f && head->data[1] == 0x8b ? TL_MATCH_SURE
                                                                                               : TL_MATCH_NONE;
}

static void *create(TlDecoding *decoding)
{
    Gzip *self = g_new0(Gzip, 1);
    self->decoding = decoding;
    self->is_outermost = decoding->wrapper_depth == 1;
    self->inner = decoding->content->create(decoding);
    self->converter = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    return self;
}

static void destroy(void *decoder)
{
    Gzip *self = decoder;
    self->decoding->content->destroy(self->inner);
    g_object_unref(self->converter);
    g_free(self);
}

static bool unpack(Gzip *self, const uint8_t *data, size_t size, GError **error)
{
    size_t n_written = 0;
    while (!self->is_damaged && (size > 0 || (self->in_member && n_written == sizeof self->output))) {
        /* BSD's tar pads what it writes to a pipe. A tar shows by itself whether it is whole. */
        if (self->decoding->is_archive && !self->in_member && data[0] == 0) {
            data++;
            size--;
            continue;
        }
        size_t n_read = 0;
        g_autoptr(GError) failure = NULL;
        GConverterResult result = g_converter_convert(self->converter, data, size, self->output, sizeof self->output,
                                                      G_CONVERTER_NO_FLAGS, &n_read, &n_written, &failure);
        if (result == G_CONVERTER_ERROR) {
            self->is_damaged = !g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
            break;
        }
        data += n_read;
        size -= n_read;
        self->offset += n_read;
        self->has_output |= n_written > 0;
        self->in_member = result != G_CONVERTER_FINISHED;
        if (!self->in_member)
            g_converter_reset(self->converter);
        self->decoding->n_packed += self->is_outermost ? n_read : 0;
        if (!tl_unpacked_size_add(self->decoding, n_written, error) ||
            !self->decoding->content->feed(self->inner, self->output, n_written, error) ||
            !tl_decoding_keep_going(self->decoding, -1, error)) {
            self->is_refused = true;
            return false;
        }
    }
    return true;
}

/* The converter drops what it has unpacked in a call that fails, so what may be the checksum is given apart. */
static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    size_t body_size = size - MIN(size, TRAILER_SIZE);
    return unpack(decoder, data, body_size, error) && unpack(decoder, data + body_size, size - body_size, error);
}

static bool finish(void *decoder, GError **error)
{
    Gzip *self = decoder;
    if ((self->is_damaged || self->in_member) && !self->has_output)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The gzip data is damaged or cut short at its start. Copy the file again."));
    if (self->is_damaged)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->offset),
                         _("The gzip data is damaged; what follows the damage could not be unpacked."));
    else if (self->in_member && !self->is_refused)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->offset),
                         _("The gzip data is cut short; the end of the trace is missing."));
    return self->decoding->content->finish(self->inner, error);
}

const TlFormat tl_gzip_format = {
    .title = "gzip",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};
