#include "tl-gzip.h"

#include "tl-intake.h"

#include <glib/gi18n.h>

typedef struct {
    TlDecoding *decoding;
    TlIntake *inner;
    GConverter *converter;
    uint64_t offset;
    bool in_member, is_damaged, has_output;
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
    self->inner = tl_intake_new(decoding);
    self->converter = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    return self;
}

static void destroy(void *decoder)
{
    Gzip *self = decoder;
    tl_intake_free(self->inner);
    g_object_unref(self->converter);
    g_free(self);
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
        if (!tl_intake_feed(self->inner, self->output, n_written, error) ||
            !tl_decoding_keep_going(self->decoding, -1, error))
            return false;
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
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->offset),
                        _("The gzip data is damaged; what follows the damage could not be unpacked."));
    else if (self->in_member)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->offset),
                        _("The gzip data is cut short; the end of the trace is missing."));
    return tl_intake_finish(self->inner, error);
}

const TlFormat tl_gzip_format = {
    .title = "gzip",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};
