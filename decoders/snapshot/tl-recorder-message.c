#include "tl-recorder-message.h"

#include "tl-psf-message.h"
#include "tl-text.h"

enum {
    MAX_ARGUMENT_SLOTS = 15,
};

typedef struct {
    const TlRecorderImage *image;
    TlCursor bytes;
    GString *text;
} Arguments;

TlRecorderMessage tl_recorder_message_new(void)
{
    return (TlRecorderMessage){ g_string_new(NULL), g_string_new(NULL), g_string_new(NULL) };
}

void tl_recorder_message_clear(TlRecorderMessage *self)
{
    g_string_free(self->format, TRUE);
    g_string_free(self->argument, TRUE);
    g_string_free(self->text, TRUE);
}

static bool copy_symbol(GString *out, const TlRecorderImage *image, unsigned index)
{
    TlRecorderText symbol = tl_recorder_image_get_symbol(image, index);
    if (symbol.bytes != NULL)
        tl_text_append_valid(g_string_truncate(out, 0), symbol.bytes, symbol.size);
    else
        g_string_printf(out, "0x%08x", index);
    return symbol.bytes != NULL;
}

/* Each argument is aligned to its size, or to a slot if that is smaller. */
static bool take_argument(void *source, char size_letter, char letter, TlPsfValue *value)
{
    Arguments *self = source;
    unsigned size = letter == 's' || size_letter == 'h'   ? 2
                    : size_letter == 'b'                  ? 1
                    : size_letter == 'l' && letter == 'f' ? 8
                                                          : 4;
    tl_cursor_take(&self->bytes, -self->bytes.offset % MIN(size, TL_RECORDER_SLOT_SIZE));
    *value = (TlPsfValue){ tl_cursor_read_uint(&self->bytes, size), size,
                           letter == 'f' && size >= 4 && self->image->has_floats };
    if (letter == 's') {
        copy_symbol(self->text, self->image, value->word);
        value->text = self->text->str;
    }
    return !self->bytes.overrun;
}

bool tl_recorder_message_read(TlRecorderMessage *self, const TlRecorderImage *image, const TlRecorderRecord *record)
{
    uint8_t bytes[MAX_ARGUMENT_SLOTS][TL_RECORDER_SLOT_SIZE];
    for (size_t i = 0; i < record->n_argument_slots; i++)
        memcpy(bytes[i], tl_recorder_image_get_slot(image, record->place + 1 + i), sizeof *bytes);
    TlCursor cursor = { (uint8_t *)bytes, record->n_argument_slots * sizeof *bytes, 0, image->big_endian };
    bool has_format = copy_symbol(self->format, image, record->value);
    tl_psf_message_expand(g_string_truncate(self->text, 0), self->format->str, take_argument,
                          &(Arguments){ image, cursor, self->argument });
    return has_format;
}
