#include "tl-classic-message.h"

#include "tl-printf.h"
#include "tl-text.h"

enum {
    MAX_ARGUMENT_SLOTS = 15,
};

typedef struct {
    const TlClassicImage *image;
    TlCursor bytes;
    GString *text;
} Arguments;

TlClassicMessage tl_classic_message_new(void)
{
    return (TlClassicMessage){ g_string_new(NULL), g_string_new(NULL), g_string_new(NULL) };
}

void tl_classic_message_clear(TlClassicMessage *self)
{
    g_string_free(self->format, TRUE);
    g_string_free(self->argument, TRUE);
    g_string_free(self->text, TRUE);
}

static bool copy_symbol(GString *out, const TlClassicImage *image, unsigned index)
{
    TlClassicText symbol = tl_classic_image_get_symbol(image, index);
    if (symbol.bytes != NULL)
        tl_text_append_valid(g_string_truncate(out, 0), symbol.bytes, symbol.size);
    else
        g_string_printf(out, "0x%08x", index);
    return symbol.bytes != NULL;
}

/* Each argument is aligned to its size, or to a slot if that is smaller. */
static bool take_argument(void *source, char size_letter, char letter, TlPrintfValue *value)
{
    Arguments *self = source;
    unsigned size = letter == 's' || size_letter == 'h'   ? 2
                    : size_letter == 'b'                  ? 1
                    : size_letter == 'l' && letter == 'f' ? 8
                                                          : 4;
    tl_cursor_take(&self->bytes, -self->bytes.offset % MIN(size, TL_CLASSIC_SLOT_SIZE));
    *value = (TlPrintfValue){ tl_cursor_read_uint(&self->bytes, size), size,
                              letter == 'f' && size >= 4 && self->image->has_floats };
    if (letter == 's') {
        copy_symbol(self->text, self->image, value->word);
        value->text = self->text->str;
    }
    return !self->bytes.overrun;
}

bool tl_classic_message_read(TlClassicMessage *self, const TlClassicImage *image, const TlClassicRecord *record)
{
    uint8_t bytes[MAX_ARGUMENT_SLOTS][TL_CLASSIC_SLOT_SIZE];
    for (size_t i = 0; i < record->n_argument_slots; i++)
        memcpy(bytes[i], tl_classic_image_get_slot(image, record->place + 1 + i), sizeof *bytes);
    TlCursor cursor = { (uint8_t *)bytes, record->n_argument_slots * sizeof *bytes, 0, image->big_endian };
    bool has_format = copy_symbol(self->format, image, record->value);
    tl_printf_append(g_string_truncate(self->text, 0), self->format->str, take_argument,
                     &(Arguments){ image, cursor, self->argument });
    return has_format;
}
