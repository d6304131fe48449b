#include "tl-btf-lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    START_SIZE = 64,     /* decides the encoding */
    MIN_HOLE_SIZE = 256, /* a zeroed sector, in UTF-16 */
    REPLACEMENT = 0xfffd,
};

struct TlBtfLines {
    TlBtfLineFunc func;
    void *data;
    uint64_t n_lines;
    bool follows_cr, follows_gap;
    uint64_t n_zeros;   /* since the last other byte */
    uint64_t hole_line; /* the number of the line with a hole that is still to be told of, or 0 */
    bool has_passed_line;

    uint8_t start[START_SIZE];
    size_t start_size;
    TlBtfEncoding encoding;

    uint8_t first_half; /* of a UTF-16 unit */
    bool has_first_half;
    gunichar high_surrogate;

    size_t held_size; /* of a line that began in an earlier piece */
    bool is_too_long;
    char held[TL_BTF_MAX_LINE_SIZE];
    char converted[TL_BTF_MAX_UTF8_SIZE];
};

/* Windows-1252 differs from Latin-1 only from 0x80 to 0x9f. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
};

TlBtfLines *tl_btf_lines_new(TlBtfLineFunc func, void *data)
{
    TlBtfLines *self = g_new0(TlBtfLines, 1);
    self->func = func;
    self->data = data;
    return self;
}

void tl_btf_lines_free(TlBtfLines *self)
{
    g_free(self);
}

TlBtfEncoding tl_btf_detect_encoding(const uint8_t *data, size_t size)
{
    if (size <= 2)
        return TL_BTF_ENCODING_BYTES;
    if (data[0] == 0xff && data[1] == 0xfe)
        return TL_BTF_ENCODING_UTF16LE;
    if (data[0] == 0xfe && data[1] == 0xff)
        return TL_BTF_ENCODING_UTF16BE;
    /* One zero alone is not UTF-16, but what a serial line gives when its board is reset. */
    if ((data[0] == 0) == (data[1] == 0) || memchr(data + 2, 0, MIN(size, START_SIZE) - 2) == NULL)
        return TL_BTF_ENCODING_BYTES;
    return data[1] == 0 ? TL_BTF_ENCODING_UTF16LE : TL_BTF_ENCODING_UTF16BE;
}

static inline bool is_padding(char c)
{
    return tl_btf_is_blank(c) || c == '\0';
}

TlBtfText tl_btf_trim_line(TlBtfText line)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    do {
        while (line.size > 0 && is_padding(line.data[0]))
            tl_btf_text_take(&line, 1);
    } while (tl_btf_text_skip(&line, BYTE_ORDER_MARK));
    for (;; line.size -= mark_size) {
        while (line.size > 0 && is_padding(line.data[line.size - 1]))
            line.size--;
        if (line.size < mark_size || memcmp(line.data + line.size - mark_size, BYTE_ORDER_MARK, mark_size) != 0)
            return line;
    }
}

/* Unlike GLib's test, this lets NULs pass. */
static bool is_utf8(TlBtfText text)
{
    const char *bad;
    while (!g_utf8_validate_len(text.data, text.size, &bad)) {
        if (*bad != '\0')
            return false;
        tl_btf_text_take(&text, bad + 1 - text.data);
    }
    return true;
}

static TlBtfText convert_windows_1252(TlBtfLines *self, TlBtfText text)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        size +=
            g_unichar_to_utf8(byte >= 0x80 && byte < 0xa0 ? windows_1252[byte - 0x80] : byte, self->converted + size);
    }
    return (TlBtfText){ self->converted, size };
}

static inline bool pass_on(TlBtfLines *self, TlBtfLine *line, bool is_ascii, GError **error)
{
    line->number = ++self->n_lines;
    TlBtfText text = line->text;
    if (!is_ascii || text.size == 0 || is_padding(text.data[0]) || is_padding(text.data[text.size - 1]))
        line->text = tl_btf_trim_line(text);
    line->is_converted = !is_ascii && !is_utf8(line->text);
    if (line->is_converted)
        line->text = convert_windows_1252(self, line->text);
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
static void hold(TlBtfLines *self, TlBtfText text)
{
    while (self->held_size == 0 && text.size > 0 && is_padding(text.data[0]))
        tl_btf_text_take(&text, 1);
    TlBtfText kept = tl_btf_text_take(&text, MIN(text.size, sizeof self->held - self->held_size));
    memcpy(self->held + self->held_size, kept.data, kept.size);
    self->held_size += kept.size;
    for (size_t i = 0; i < text.size && !self->is_too_long; i++)
        self->is_too_long = !is_padding(text.data[i]);
}

static bool pass_on_held(TlBtfLines *self, bool lacks_end, GError **error)
{
    TlBtfLine line = { { self->held, self->held_size }, .is_too_long = self->is_too_long, .lacks_end = lacks_end };
    /* Half a character at the cut would make the whole line look like Windows-1252. */
    const char *last = line.is_too_long ? g_utf8_find_prev_char(self->held, self->held + self->held_size) : NULL;
    if (last != NULL)
        line.text.size = last - self->held;
    self->held_size = 0;
    self->is_too_long = false;
    return pass_on(self, &line, false, error);
}

/* Returns the offset of the first CR or LF, or the size. Passes over eight plain characters at a time. */
static inline size_t find_line_end(TlBtfText text, bool *is_ascii)
{
    for (size_t i = 0; i < text.size; i++) {
        for (; i + 8 < text.size; i += 8) {
            uint64_t word = tl_btf_load_word(text.data + i);
            uint64_t unusual = ((word - TL_BTF_EACH_BYTE('\r' + 1)) | word) & TL_BTF_EACH_BYTE(0x80);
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

static bool split(TlBtfLines *self, TlBtfText rest, GError **error)
{
    if (self->follows_gap && rest.size > 0) {
        bool is_ascii = true;
        if (rest.data[0] != '#')
            tl_btf_text_take(&rest, find_line_end(rest, &is_ascii));
        self->follows_gap = rest.size == 0;
    }
    while (rest.size > 0) {
        bool ends_cr_lf = self->follows_cr && tl_btf_text_skip(&rest, "\n");
        self->follows_cr = false;
        if (ends_cr_lf)
            continue;

        bool is_ascii = true;
        TlBtfLine line = { tl_btf_text_take(&rest, find_line_end(rest, &is_ascii)) };
        bool is_whole = rest.size > 0 && self->held_size == 0 && line.text.size <= sizeof self->held;
        if (!is_whole)
            hold(self, line.text);
        if (rest.size == 0)
            break;
        self->follows_cr = tl_btf_text_take(&rest, 1).data[0] == '\r';
        if (!(is_whole ? pass_on(self, &line, is_ascii, error) : pass_on_held(self, false, error)))
            return false;
    }
    return true;
}

/* Zeros before the first line and after the last are only padding, also if a line end follows them. */
static bool split_at_holes(TlBtfLines *self, TlBtfText rest, GError **error)
{
    while (rest.size > 0) {
        const char *zero = memchr(rest.data, '\0', rest.size);
        size_t size = zero != NULL ? (size_t)(zero - rest.data) : rest.size;
        if (size > 0 && self->n_zeros >= MIN_HOLE_SIZE && self->has_passed_line) {
            self->hole_line = self->n_lines + 1;
            if (rest.data[0] != '\n' && rest.data[0] != '\r')
                tl_btf_lines_mark_gap(self);
        }
        if (size > 0)
            self->n_zeros = 0;
        for (; size < rest.size && rest.data[size] == '\0'; size++)
            self->n_zeros++;
        if (!split(self, tl_btf_text_take(&rest, size), error))
            return false;
    }
    return true;
}

/* Writes up to six bytes, and returns how many. */
static size_t convert_utf16_unit(TlBtfLines *self, gunichar unit, char *out)
{
    gunichar high = self->high_surrogate;
    bool is_low = unit >= 0xdc00 && unit < 0xe000;
    self->high_surrogate = unit >= 0xd800 && unit < 0xdc00 ? unit : 0;
    if (high != 0 && is_low)
        return g_unichar_to_utf8(0x10000 + ((high - 0xd800) << 10) + (unit - 0xdc00), out);
    size_t size = high != 0 ? g_unichar_to_utf8(REPLACEMENT, out) : 0;
    return self->high_surrogate != 0 ? size : size + g_unichar_to_utf8(is_low ? REPLACEMENT : unit, out + size);
}

static bool decode(TlBtfLines *self, const uint8_t *data, size_t size, GError **error)
{
    if (self->encoding == TL_BTF_ENCODING_BYTES)
        return split_at_holes(self, (TlBtfText){ (const char *)data, size }, error);

    for (size_t i = 0; i < size;) {
        char utf8[4096];
        size_t used = 0;
        for (; i < size && used < sizeof utf8 - 6; i++) {
            gunichar unit = self->encoding == TL_BTF_ENCODING_UTF16LE ? self->first_half | data[i] << 8
                                                                      : self->first_half << 8 | data[i];
            if (self->has_first_half)
                used += convert_utf16_unit(self, unit, utf8 + used);
            self->first_half = data[i];
            self->has_first_half = !self->has_first_half;
        }
        if (!split_at_holes(self, (TlBtfText){ utf8, used }, error))
            return false;
    }
    return true;
}

static bool decode_start(TlBtfLines *self, GError **error)
{
    self->encoding = tl_btf_detect_encoding(self->start, self->start_size);
    return decode(self, self->start, self->start_size, error);
}

bool tl_btf_lines_feed(TlBtfLines *self, const uint8_t *data, size_t size, GError **error)
{
    size_t taken = MIN(size, START_SIZE - self->start_size);
    if (taken > 0) {
        memcpy(self->start + self->start_size, data, taken);
        self->start_size += taken;
        if (self->start_size == START_SIZE && !decode_start(self, error))
            return false;
    }
    return size == taken || decode(self, data + taken, size - taken, error);
}

void tl_btf_lines_mark_gap(TlBtfLines *self)
{
    if (self->start_size > 0 && self->start_size < START_SIZE) { /* the lines held there came before the gap */
        decode_start(self, NULL);
        self->start_size = START_SIZE;
    }
    self->held_size = 0;
    self->is_too_long = false;
    self->follows_gap = true;
}

bool tl_btf_lines_finish(TlBtfLines *self, GError **error)
{
    if (self->start_size < START_SIZE && !decode_start(self, error))
        return false;
    return pass_on_held(self, true, error);
}
