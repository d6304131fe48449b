#include "tl-intel-hex.h"

#include "tl-cursor.h"
#include "tl-image.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

enum {
    FRAME_SIZE = 5, /* the bytes of a line besides its data: length, address, type and checksum */
    MAX_DATA_SIZE = 255,
    MOST_HOLE_SIZE = 4096,
    START_SIZE = 4096,
};

enum {
    TYPE_DATA = 0,
    TYPE_END = 1,
    TYPE_SEGMENT = 2,
    TYPE_UPPER_ADDRESS = 4,
};

typedef struct {
    TlDecoding *decoding;
    TlLines *lines;
    TlImage *image;
    uint64_t base_address;
    bool has_ended; /* the latest record says so, and other text after it is no data */
} Hex;

static int probe(const TlHead *head)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, START_SIZE));
    tl_slice_skip(&text, "\ufeff");
    while (text.size > 0 && g_ascii_isspace(text.data[0]))
        tl_slice_take(&text, 1);
    if (!head->at_start || !tl_slice_skip(&text, ":") || text.size < 2 * FRAME_SIZE)
        return TL_MATCH_NONE;
    for (size_t i = 0; i < 2 * FRAME_SIZE; i++)
        if (!g_ascii_isxdigit(text.data[i]))
            return TL_MATCH_NONE;
    return TL_MATCH_SURE;
}

/* Returns the number of bytes, or 0 if the text is not a colon and as many bytes as the first of them calls for. */
static size_t parse_line(TlSlice text, uint8_t *bytes)
{
    if (!tl_slice_skip(&text, ":"))
        return 0;
    size_t n_digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (tl_is_blank(text.data[i]))
            continue;
        int digit = g_ascii_xdigit_value(text.data[i]);
        if (digit < 0 || n_digits == 2 * (FRAME_SIZE + MAX_DATA_SIZE))
            return 0;
        bytes[n_digits / 2] = bytes[n_digits / 2] << 4 | digit;
        n_digits++;
    }
    return n_digits == 2 * ((size_t)FRAME_SIZE + bytes[0]) ? n_digits / 2 : 0;
}

static bool read_record(Hex *self, const uint8_t *bytes, size_t n_bytes, TlPlace place, GError **error)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < n_bytes; i++)
        sum += bytes[i];
    if (sum != 0)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, place,
                         _("A line of Intel HEX has a wrong checksum, and is used as it is. Save the memory again."));

    TlCursor cursor = { .data = bytes, .size = n_bytes, .big_endian = true };
    size_t size = tl_cursor_read_uint(&cursor, 1);
    uint64_t address = self->base_address + tl_cursor_read_uint(&cursor, 2);
    unsigned type = tl_cursor_read_uint(&cursor, 1);
    self->has_ended = type == TYPE_END;
    if (type == TYPE_SEGMENT || type == TYPE_UPPER_ADDRESS)
        self->base_address = tl_cursor_read_uint(&cursor, 2) << (type == TYPE_SEGMENT ? 4 : 16);
    return type != TYPE_DATA || tl_image_add(self->image, address, tl_cursor_take(&cursor, size), size, place, error);
}

static bool read_line(const TlLine *line, void *data, GError **error)
{
    Hex *self = data;
    uint8_t bytes[FRAME_SIZE + MAX_DATA_SIZE] = { 0 };
    size_t n_bytes = parse_line(line->text, bytes);
    if ((n_bytes == 0 || line->follows_hole) && (!self->has_ended || line->text.data[0] == ':'))
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(line->number),
                         _("A line is not Intel HEX; any data in it is missing. Save the memory again."));
    return n_bytes == 0 || read_record(self, bytes, n_bytes, TL_AT_LINE(line->number), error);
}

static void *create(TlDecoding *decoding)
{
    Hex *self = g_new0(Hex, 1);
    self->decoding = decoding;
    self->lines = tl_lines_new(read_line, self);
    self->image = tl_image_new(MOST_HOLE_SIZE);
    return self;
}

static void destroy(void *decoder)
{
    Hex *self = decoder;
    tl_lines_free(self->lines);
    tl_image_free(self->image);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    return tl_lines_feed(((Hex *)decoder)->lines, data, size, error);
}

static bool finish(void *decoder, GError **error)
{
    Hex *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    if (tl_image_is_empty(self->image))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The Intel HEX file holds no data, and so no trace header. Save the memory again."));
    if (!self->has_ended)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The last lines of the dump are missing or damaged. Save the memory again."));
    return tl_image_assemble(self->image, true, error) && tl_image_decode(self->image, self->decoding, error);
}

const TlFormat tl_intel_hex_format = {
    .title = "Intel HEX",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};
