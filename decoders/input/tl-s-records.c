#include "tl-s-records.h"

#include "tl-cursor.h"
#include "tl-image.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

enum {
    MAX_RECORD_SIZE = 256, /* a count, and that many bytes */
    START_SIZE = 16 << 10,
    MOST_HOLE_SIZE = 64 << 10,
    TELLING_RECORDS = 3,
    FIRST_COUNT_TYPE = 5,
    FIRST_END_TYPE = 7,
};

typedef struct {
    unsigned type;
    uint64_t address;
    const uint8_t *data;
    size_t size;
    uint8_t bytes[MAX_RECORD_SIZE];
} Record;

typedef struct {
    TlDecoding *decoding;
    TlLines *lines;
    TlImage *image;
    uint64_t n_data_records;
    bool has_ended;  /* the latest record says so, and other text after it is no data */
    bool is_counted; /* the latest is the end, or the count with which some tools end instead */
} Reader;

static bool starts_as_record(TlSlice text)
{
    return text.size >= 2 && g_ascii_toupper(text.data[0]) == 'S' && tl_is_digit(text.data[1]);
}

/* Returns false unless the line is whole and its checksum is right. */
static bool parse_record(Record *self, TlSlice text)
{
    static const uint8_t address_sizes[] = { 2, 2, 3, 4, 0, 2, 3, 4, 3, 2 };
    if (!starts_as_record(text) || text.size % 2 != 0 || text.size < 4 || text.size > 2 + 2 * MAX_RECORD_SIZE)
        return false;
    self->type = tl_slice_take(&text, 2).data[1] - '0';
    size_t n_bytes = text.size / 2;
    uint8_t sum = 0;
    self->bytes[0] = 0;
    for (size_t i = 0; i < n_bytes; i++) {
        int high = g_ascii_xdigit_value(text.data[2 * i]), low = g_ascii_xdigit_value(text.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        sum += self->bytes[i] = high << 4 | low;
    }
    size_t address_size = address_sizes[self->type];
    if (address_size == 0 || n_bytes < address_size + 2 || self->bytes[0] != n_bytes - 1 || sum != UINT8_MAX)
        return false;
    self->address = tl_cursor_read_uint(&(TlCursor){ self->bytes + 1, address_size, .big_endian = true }, address_size);
    self->data = self->bytes + 1 + address_size;
    self->size = n_bytes - 2 - address_size;
    return true;
}

/* A first line that is a record settles it. After a prompt or a damaged line it takes several, and no other format. */
static int probe(const TlHead *head)
{
    if (!head->at_start)
        return TL_MATCH_NONE;
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, START_SIZE));
    size_t n_lines = 0, n_records = 0;
    for (size_t start = 0, end = 0; end < text.size; end++) {
        if (text.data[end] != '\n' && text.data[end] != '\r')
            continue;
        TlSlice line = tl_line_trim((TlSlice){ text.data + start, end - start });
        Record record;
        start = end + 1;
        n_lines += line.size > 0;
        n_records += parse_record(&record, line);
        if (n_records == 1 && n_lines == 1)
            return TL_MATCH_SURE;
    }
    return n_records >= TELLING_RECORDS && 2 * n_records > n_lines ? TL_MATCH_WEAK : TL_MATCH_NONE;
}

static void doubt(const Reader *self, const TlLine *line, const char *message)
{
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(line->number), message);
}

static bool read_line(const TlLine *line, void *data, GError **error)
{
    Reader *self = data;
    Record record;
    if (!parse_record(&record, line->text)) {
        if (starts_as_record(line->text) || (self->n_data_records > 0 && !self->has_ended))
            doubt(self, line,
                  _("A line is not an S-record, or has a wrong checksum; any data in it is missing. Save the memory "
                    "again."));
        return true;
    }
    self->has_ended = record.type >= FIRST_END_TYPE;
    self->is_counted = record.type >= FIRST_COUNT_TYPE;
    if (record.type == 0 || self->has_ended) {
        self->n_data_records = 0;
    } else if (record.type < FIRST_COUNT_TYPE) {
        self->n_data_records++;
        return tl_image_add(self->image, record.address, record.data, record.size, TL_AT_LINE(line->number), error);
    } else if (record.address > self->n_data_records) {
        doubt(self, line, _("The file has fewer S-records than it says. Save the memory again."));
    }
    return true;
}

static void *create(TlDecoding *decoding)
{
    Reader *self = g_new0(Reader, 1);
    self->decoding = decoding;
    self->lines = tl_lines_new(read_line, self);
    self->image = tl_image_new(MOST_HOLE_SIZE);
    return self;
}

static void destroy(void *decoder)
{
    Reader *self = decoder;
    tl_lines_free(self->lines);
    tl_image_free(self->image);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    return tl_lines_feed(((Reader *)decoder)->lines, data, size, error);
}

static bool finish(void *decoder, GError **error)
{
    Reader *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    if (tl_image_is_empty(self->image))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The S-records hold no data, and so no trace header. Save the memory again."));
    if (!self->is_counted)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The last lines of the dump are missing or damaged. Save the memory again."));
    return tl_image_assemble(self->image, false, error) && tl_image_decode(self->image, self->decoding, error);
}

const TlFormat tl_s_records_format = {
    .title = "S-records",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};
