#include "tl-gzip.h"

#include <glib/gi18n.h>

/* Traces pack to a tenth or so, but a dump of memory may be mostly zeroes. */
enum {
    MAX_FREE_SIZE = 256 << 20,
    MAX_RATIO = 200,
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

static bool count_output(const Gzip *self, size_t n_read, size_t n_written, GError **error)
{
    TlDecoding *decoding = self->decoding;
    decoding->n_packed += self->is_outermost ? n_read : 0;
    decoding->n_unpacked += n_written;
    return decoding->n_unpacked <= MAX_FREE_SIZE + MAX_RATIO * decoding->n_packed ||
           tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                     _("The file unpacks to more than 256 MiB and 200 times its own size, which is the limit. If it "
                       "is a trace, unpack it first."));
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Gzip *self = decoder;
    size_t n_written = 0;
    while (!self->is_damaged && (size > 0 || (self->in_member && n_written == sizeof self->output))) {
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
        if (!count_output(self, n_read, n_written, error) ||
            !self->decoding->content->feed(self->inner, self->output, n_written, error) ||
            !tl_decoding_keep_going(self->decoding, -1, error)) {
            self->is_refused = true;
            return false;
        }
    }
    return true;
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
