/* Finds the snapshot among the bytes, and reads it once all of it is there. */
#include "tl-classic.h"

#include "tl-classic-buffer.h"
#include "tl-classic-interpreter.h"
#include "tl-percepio.h"

#include <glib/gi18n.h>

enum {
    MAX_PIECE_SIZE = 256 << 10, /* a larger piece is taken in several, so that other memory is never copied whole */
    MAX_IMAGE_SIZE = 64 << 20,
};

typedef struct {
    TlDecoding *decoding;
    GByteArray *bytes;
    uint64_t offset;      /* of `bytes` in the input */
    uint64_t needed_size; /* 0 until `bytes` starts with the marker */
    bool is_done;
} Decoder;

static int probe(const TlHead *head)
{
    size_t offset = tl_percepio_find_classic(head->data, head->size);
    return offset < head->size && tl_percepio_find_psf(head->data, offset) == offset ? TL_MATCH_SURE : TL_MATCH_NONE;
}

static void *create(TlDecoding *decoding)
{
    Decoder *self = g_new0(Decoder, 1);
    self->decoding = decoding;
    self->bytes = g_byte_array_sized_new(1);
    self->offset = decoding->first_offset;
    return self;
}

static void destroy(void *decoder)
{
    Decoder *self = decoder;
    g_byte_array_unref(self->bytes);
    g_free(self);
}

static void add_notes(TlBuilder *builder, const TlClassicImage *image, uint64_t chosen_hz)
{
    tl_builder_set_system(builder, "FreeRTOS");
    tl_builder_add_facts(builder, TL_FACT_SCHEDULING | TL_FACT_DUMP);
    tl_builder_set_stack_unit(builder, 4); /* FreeRTOS counts words */
    tl_builder_set_urgency(builder, TL_URGENCY_LARGER_FIRST,
                           image->larger_interrupts_first ? TL_URGENCY_LARGER_FIRST : TL_URGENCY_SMALLER_FIRST);
    tl_builder_set_property(builder, "producer", _("Producer"), "Percepio TraceRecorder");
    tl_percepio_add_clock(builder, image->frequency_hz, chosen_hz, _("time since the previous event"));
    g_autofree char *encoding = g_strdup_printf(_("Snapshot, minor version %u, %s"), image->minor_version,
                                                image->big_endian ? _("big-endian") : _("little-endian"));
    tl_builder_set_property(builder, "encoding", _("Encoding"), encoding);
    if (image->has_wrapped)
        tl_builder_set_property(builder, "buffer", _("Buffer"), _("Wrapped around: it holds only the latest events"));
    if (image->error.size > 0) {
        g_autofree char *message = g_strdup_printf(_("The recorder stopped with an error: “%.*s”"),
                                                   (int)image->error.size, image->error.bytes);
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
    }
}

static bool read_events(TlDecoding *decoding, const TlClassicImage *image, GError **error)
{
    uint64_t chosen_hz = tl_options_get_number(decoding->options, "frequency");
    uint64_t frequency_hz = chosen_hz != 0 ? chosen_hz : image->frequency_hz;
    if (frequency_hz == 0)
        return tl_percepio_ask_for_frequency(decoding, error);
    add_notes(decoding->builder, image, chosen_hz);
    g_autoptr(GArray) records = tl_classic_read_slots(image, decoding->builder);
    if (!tl_classic_interpret(decoding, image, records, frequency_hz, error))
        return false;
    return tl_builder_get_n_events(decoding->builder) > 0 ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("The snapshot has no events. Start the recorder, and let it run before you save its memory."));
}

static void seek(Decoder *self)
{
    size_t size = self->bytes->len;
    size_t n_spent = tl_percepio_find_classic(self->bytes->data, size);
    if (n_spent < size)
        self->needed_size = TL_PERCEPIO_MARKER_SIZE;
    else
        n_spent -= MIN(size, TL_PERCEPIO_MARKER_SIZE);
    g_byte_array_remove_range(self->bytes, 0, n_spent);
    self->offset += n_spent;
}

static bool advance(Decoder *self, GError **error)
{
    if (self->needed_size == 0)
        seek(self);
    if (self->needed_size == 0 || self->needed_size > self->bytes->len)
        return true;

    TlClassicImage image = { self->bytes->data, self->offset };
    if (!tl_classic_image_read(&image, self->bytes->len, &self->needed_size, error))
        return false;
    if (self->needed_size > MAX_IMAGE_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The snapshot is damaged or truncated: its header declares more than 64 MiB, which is the "
                           "limit. Copy the memory again."));
    self->is_done = self->needed_size <= self->bytes->len;
    return !self->is_done || read_events(self->decoding, &image, error);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Decoder *self = decoder;
    for (size_t offset = 0; offset < size && !self->is_done; offset += MAX_PIECE_SIZE) {
        g_byte_array_append(self->bytes, data + offset, MIN(size - offset, MAX_PIECE_SIZE));
        if (!advance(self, error))
            return false;
    }
    return true;
}

static bool finish(void *decoder, GError **error)
{
    const Decoder *self = decoder;
    if (self->needed_size == 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("No snapshot header was found. Save the memory that RecorderDataPtr points to."));
    return self->is_done ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("The snapshot is truncated: it ends at byte %lu, and its header needs at least %lu. Copy all of "
                       "the recorder’s data from the target."),
                     (unsigned long)(self->offset + self->bytes->len),
                     (unsigned long)(self->offset + self->needed_size));
}

const TlFormat tl_classic_format = {
    .name = "psf-snapshot",
    .title = "Percepio snapshot",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
    .buffer = &tl_classic_buffer_format,
};
