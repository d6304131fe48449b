#include "tl-lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MIN_HOLE_SIZE = 256, /* a zeroed sector, in UTF-16 */
};

struct TlLines {
    TlLineFunc func;
    void *data;
    uint64_t n_lines;
    bool follows_cr, follows_gap;
    uint64_t n_zeros;   /* since the last other byte */
    uint64_t hole_line; /* the number of the line with a hole that is still to be told of, or 0 */
    bool has_passed_line;

    uint8_t start[TL_ENCODING_START_SIZE];
    size_t start_size;
    TlEncoding *encoding; /* NULL until the start has come */

    size_t held_size; /* of a line that began in an earlier piece */
    bool is_too_long;
    char held[TL_LINE_MAX_SIZE];
};

TlLines *tl_lines_new(TlLineFunc func, void *data)
{
    TlLines *self = g_new0(TlLines, 1);
    self->func = func;
    self->data = data;
    return self;
}

void tl_lines_free(TlLines *self)
{
    g_clear_pointer(&self->encoding, tl_encoding_free);
    g_free(self);
}

bool tl_lines_are_wide(const TlLines *self)
{
    return self->encoding != NULL && tl_encoding_is_wide(self->encoding);
}

static inline bool is_padding(char c)
{
    return tl_is_blank(c) || c == '\0';
}

TlSlice tl_line_trim(TlSlice line)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    do {
        while (line.size > 0 && is_padding(line.data[0]))
            tl_slice_take(&line, 1);
    } while (tl_slice_skip(&line, BYTE_ORDER_MARK));
    for (;; line.size -= mark_size) {
        while (line.size > 0 && is_padding(line.data[line.size - 1]))
            line.size--;
        if (line.size < mark_size || memcmp(line.data + line.size - mark_size, BYTE_ORDER_MARK, mark_size) != 0)
            return line;
    }
}

static inline bool pass_on(TlLines *self, TlLine *line, bool is_ascii, GError **error)
{
    line->number = ++self->n_lines;
    TlSlice text = line->text;
    if (!is_ascii || text.size == 0 || is_padding(text.data[0]) || is_padding(text.data[text.size - 1]))
        line->text = tl_line_trim(text);
    line->is_converted = !is_ascii && tl_encoding_convert_lines(self->encoding, &line->text);
    line->may_hide_lines = !is_ascii && tl_encoding_is_misread(self->encoding, line->text);
    if (line->text.size == 0)
        return true;
    if (G_UNLIKELY(self->hole_line != 0) && line->number > self->hole_line) {
        line->follows_hole = true;
        self->hole_line = 0;
    }
    self->has_passed_line = true;
    return self->func(line, self->data, error);
}

/* Padding at either end does not count against the limit: a file that was allocated ahead has megabytes of it. */
static void hold(TlLines *self, TlSlice text)
{
    while (self->held_size == 0 && text.size > 0 && is_padding(text.data[0]))
        tl_slice_take(&text, 1);
    TlSlice kept = tl_slice_take(&text, MIN(text.size, sizeof self->held - self->held_size));
    memcpy(self->held + self->held_size, kept.data, kept.size);
    self->held_size += kept.size;
    for (size_t i = 0; i < text.size && !self->is_too_long; i++)
        self->is_too_long = !is_padding(text.data[i]);
}

static bool pass_on_held(TlLines *self, bool lacks_end, GError **error)
{
    TlLine line = { { self->held, self->held_size }, .is_too_long = self->is_too_long, .lacks_end = lacks_end };
    self->held_size = 0;
    self->is_too_long = false;
    return pass_on(self, &line, false, error);
}

/* Returns the offset of the first CR or LF, or the size. Passes over eight plain characters at a time. */
static inline size_t find_line_end(TlSlice text, bool *is_ascii)
{
    for (size_t i = 0; i < text.size; i++) {
        for (; i + 8 < text.size; i += 8) {
            uint64_t word = tl_load_word(text.data + i);
            uint64_t unusual = ((word - TL_EACH_BYTE('\r' + 1)) | word) & TL_EACH_BYTE(0x80);
            if (unusual != 0) {
                i += __builtin_ctzll(unusual) / 8;
                break;
            }
        }
        if (text.data[i] == '\n' || text.data[i] == '\r')
            return i;
        *is_ascii &= (uint8_t)text.data[i] < 0x80;
    }
    return text.size;
}

static bool split(TlLines *self, TlSlice rest, GError **error)
{
    if (self->follows_gap && rest.size > 0) {
        bool is_ascii = true;
        if (rest.data[0] != '#')
            tl_slice_take(&rest, find_line_end(rest, &is_ascii));
        self->follows_gap = rest.size == 0;
    }
    while (rest.size > 0) {
        bool ends_cr_lf = self->follows_cr && tl_slice_skip(&rest, "\n");
        self->follows_cr = false;
        if (ends_cr_lf)
            continue;

        bool is_ascii = true;
        TlLine line = { tl_slice_take(&rest, find_line_end(rest, &is_ascii)) };
        bool is_whole = rest.size > 0 && self->held_size == 0 && line.text.size <= sizeof self->held;
        if (!is_whole)
            hold(self, line.text);
        if (rest.size == 0)
            break;
        self->follows_cr = tl_slice_take(&rest, 1).data[0] == '\r';
        if (!(is_whole ? pass_on(self, &line, is_ascii, error) : pass_on_held(self, false, error)))
            return false;
    }
    return true;
}

/* Zeros before the first line and after the last are only padding, also if a line end follows them. */
static bool split_at_holes(TlLines *self, TlSlice rest, GError **error)
{
    while (rest.size > 0) {
        const char *zero = memchr(rest.data, '\0', rest.size);
        size_t size = zero != NULL ? (size_t)(zero - rest.data) : rest.size;
        if (size > 0 && self->n_zeros >= MIN_HOLE_SIZE && self->has_passed_line) {
            self->hole_line = self->n_lines + 1;
            if (rest.data[0] != '\n' && rest.data[0] != '\r')
                tl_lines_mark_gap(self);
        }
        if (size > 0)
            self->n_zeros = 0;
        for (; size < rest.size && rest.data[size] == '\0'; size++)
            self->n_zeros++;
        if (!split(self, tl_slice_take(&rest, size), error))
            return false;
    }
    return true;
}

static bool decode(TlLines *self, const uint8_t *data, size_t size, GError **error)
{
    return split_at_holes(self, tl_encoding_convert_stream(self->encoding, data, size), error);
}

static bool decode_start(TlLines *self, GError **error)
{
    self->encoding = tl_encoding_new(self->start, self->start_size);
    return decode(self, self->start, self->start_size, error);
}

bool tl_lines_feed(TlLines *self, const uint8_t *data, size_t size, GError **error)
{
    for (; self->encoding == NULL && size > 0; size--) {
        self->start[self->start_size++] = *data++;
        if (self->start_size == sizeof self->start && !decode_start(self, error))
            return false;
    }
    return size == 0 || decode(self, data, size, error);
}

void tl_lines_mark_gap(TlLines *self)
{
    if (self->encoding == NULL && self->start_size > 0)
        decode_start(self, NULL);
    self->held_size = 0;
    self->is_too_long = false;
    self->follows_gap = true;
}

bool tl_lines_finish(TlLines *self, GError **error)
{
    return (self->encoding != NULL || decode_start(self, error)) && pass_on_held(self, true, error);
}
