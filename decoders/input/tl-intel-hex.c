#include "tl-intel-hex.h"

#include "tl-cursor.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

enum {
    FRAME_SIZE = 5, /* the bytes of a line besides its data: length, address, type and checksum */
    MAX_DATA_SIZE = 255,
    MAX_LINE_SIZE = 1 + 2 * (FRAME_SIZE + MAX_DATA_SIZE),
    MAX_IMAGE_SIZE = 1 << 30,
    OUTPUT_SIZE = 256 << 10,
};

enum {
    TYPE_DATA = 0,
    TYPE_END = 1,
    TYPE_SEGMENT = 2,
    TYPE_UPPER_ADDRESS = 4,
};

/* Data at consecutive addresses. */
typedef struct {
    uint64_t address;
    size_t size;
    size_t source, target; /* where it is in `data`, and where it goes in the image */
} Run;

typedef struct {
    TlDecoding *decoding;
    TlLines *lines;
    GByteArray *data; /* in the order of the lines */
    GArray *runs;
    uint64_t base_address;
    bool follows_bad_line;
    bool has_ended; /* the latest record says so, and other text after it is no data */
} Hex;

static int probe(const TlHead *head)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, MAX_LINE_SIZE));
    tl_slice_skip(&text, "\ufeff");
    if (!head->at_start || !tl_slice_skip(&text, ":") || text.size < 2 * FRAME_SIZE)
        return TL_MATCH_NONE;
    for (size_t i = 0; i < 2 * FRAME_SIZE; i++)
        if (!g_ascii_isxdigit(text.data[i]))
            return TL_MATCH_NONE;
    return TL_MATCH_SURE;
}

static void add_data(Hex *self, uint64_t address, const uint8_t *data, size_t size)
{
    static const uint8_t zeroes[MAX_DATA_SIZE];
    Run *last = self->runs->len > 0 ? &g_array_index(self->runs, Run, self->runs->len - 1) : NULL;
    uint64_t hole_size = last != NULL ? address - (last->address + last->size) : UINT64_MAX;

    /* Closing the hole that a bad line leaves would move all that follows. */
    if (last != NULL && hole_size <= (self->follows_bad_line ? sizeof zeroes : 0)) {
        g_byte_array_append(self->data, zeroes, hole_size);
        last->size += hole_size + size;
    } else {
        g_array_append_vals(self->runs, &(Run){ address, size, self->data->len }, 1);
    }
    g_byte_array_append(self->data, data, size);
    self->follows_bad_line = false;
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

static void read_record(Hex *self, const uint8_t *bytes, size_t n_bytes, TlPlace place)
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
    if (type == TYPE_DATA && size > 0)
        add_data(self, address, tl_cursor_take(&cursor, size), size);
    else if (type == TYPE_SEGMENT || type == TYPE_UPPER_ADDRESS)
        self->base_address = tl_cursor_read_uint(&cursor, 2) << (type == TYPE_SEGMENT ? 4 : 16);
}

static bool read_line(const TlLine *line, void *data, GError **error)
{
    Hex *self = data;
    uint8_t bytes[FRAME_SIZE + MAX_DATA_SIZE] = { 0 };
    size_t n_bytes = parse_line(line->text, bytes);
    if ((n_bytes == 0 || line->follows_hole) && (!self->has_ended || line->text.data[0] == ':')) {
        self->follows_bad_line = true;
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(line->number),
                         _("A line is not Intel HEX; any data in it is missing. Save the memory again."));
    }
    if (n_bytes > 0)
        read_record(self, bytes, n_bytes, TL_AT_LINE(line->number));
    return self->data->len <= MAX_IMAGE_SIZE ||
           tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                     _("The Intel HEX file holds more than 1 GiB, which is the limit. Save only the memory that holds "
                       "the trace."));
}

static void *create(TlDecoding *decoding)
{
    Hex *self = g_new0(Hex, 1);
    self->decoding = decoding;
    self->lines = tl_lines_new(read_line, self);
    self->data = g_byte_array_new();
    self->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    return self;
}

static void destroy(void *decoder)
{
    Hex *self = decoder;
    tl_lines_free(self->lines);
    g_byte_array_unref(self->data);
    g_array_unref(self->runs);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    return tl_lines_feed(((Hex *)decoder)->lines, data, size, error);
}

static int compare_addresses(const void *a, const void *b)
{
    const Run *first = a;
    const Run *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

static int compare_sources(const void *a, const void *b)
{
    const Run *first = a;
    const Run *second = b;
    return (first->source > second->source) - (first->source < second->source);
}

/* Gives each run its place in the image, and returns the size of that. */
static size_t place_runs(GArray *runs)
{
    g_array_sort(runs, compare_addresses);
    size_t size = 0;
    uint64_t end_address = 0;
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        run->target = size - (end_address - MIN(end_address, run->address));
        size = MAX(size, run->target + run->size);
        end_address = MAX(end_address, run->address + run->size);
    }
    g_array_sort(runs, compare_sources);
    return size;
}

static bool finish(void *decoder, GError **error)
{
    Hex *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    size_t size = place_runs(self->runs);
    if (size == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The Intel HEX file holds no data, and so no trace header. Save the memory again."));
    g_autofree uint8_t *image = g_malloc(size);
    for (size_t i = 0; i < self->runs->len; i++) {
        const Run *run = &g_array_index(self->runs, Run, i);
        memcpy(image + run->target, self->data->data + run->source, run->size);
    }

    const TlFormat *content = self->decoding->content;
    void *inner = content->create(self->decoding);
    bool is_read = true;
    for (size_t offset = 0; is_read && offset < size; offset += OUTPUT_SIZE)
        is_read = content->feed(inner, image + offset, MIN(size - offset, OUTPUT_SIZE), error) &&
                  tl_decoding_keep_going(self->decoding, -1, error);
    is_read = is_read && content->finish(inner, error);
    content->destroy(inner);
    return is_read;
}

const TlFormat tl_intel_hex_format = {
    .title = "Intel HEX",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};
