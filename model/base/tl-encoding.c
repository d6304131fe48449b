#include "tl-encoding.h"

#include "tl-text.h"

#include <gio/gio.h>
#include <uchardet.h>

#define REPLACEMENT "\ufffd"

/* One word is little to judge by: alone, “µs” in Windows-1252 is taken for a DOS code page, and so is every tenth
 * French or German word for some other. So the detector first reads a few signs of Windows-1252, “££€–½”. They decide a
 * close call that way, and a word in another script outweighs them. */
#define WESTERN_HINT "\xa3\xa3\x80\x96\xbd "

enum {
    MAX_CACHED_SIZE = 256 << 10,
    LEAST_MISREAD = 12, /* characters; the shortest line of a trace gives as many */
    DOS_END_OF_FILE = 0x1a,
};

struct TlEncoding {
    GCharsetConverter *wide; /* or NULL */
    size_t unit_size;
    bool is_big_endian;
    GString *pending;    /* of a wide text: the part of a character that has come */
    GHashTable *phrases; /* to their UTF-8, since names repeat and detection is slow */
    size_t cached_size;
    GString *phrase;         /* the one that is being looked up */
    GString *stream, *lines; /* the results of the two steps */
};

/* Returns: (transfer full): the name of the encoding, or "" if the library cannot tell. */
static char *detect(const char *bytes, size_t size)
{
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, bytes, size);
    uchardet_data_end(detector);
    char *name = g_strdup(uchardet_get_charset(detector));
    uchardet_delete(detector);
    return name;
}

/* uchardet knows UTF-16 only by its byte order mark, which some programs leave out. */
static char *detect_start(const char *start, size_t size)
{
    bool is_little = size >= 4 && start[0] && !start[1] && start[2] && !start[3];
    bool is_big = size >= 4 && !start[0] && start[1] && !start[2] && start[3];
    return is_little || is_big ? g_strdup(is_little ? "UTF-16LE" : "UTF-16BE") : detect(start, size);
}

TlEncoding *tl_encoding_new(const void *start, size_t size)
{
    TlEncoding *self = g_new0(TlEncoding, 1);
    g_autofree char *name = detect_start(start, MIN(size, TL_ENCODING_START_SIZE));
    self->unit_size = g_str_has_prefix(name, "UTF-16") ? 2 : g_str_has_prefix(name, "UTF-32") ? 4 : 1;
    self->is_big_endian = self->unit_size > 1 && (*(const uint8_t *)start == 0 || *(const uint8_t *)start == 0xfe);
    self->wide = self->unit_size > 1 ? g_charset_converter_new("UTF-8", name, NULL) : NULL;
    self->pending = g_string_new(NULL);
    self->phrases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->phrase = g_string_new(NULL);
    self->stream = g_string_new(NULL);
    self->lines = g_string_new(NULL);
    return self;
}

void tl_encoding_free(TlEncoding *self)
{
    g_clear_object(&self->wide);
    g_string_free(self->pending, TRUE);
    g_hash_table_unref(self->phrases);
    g_string_free(self->phrase, TRUE);
    g_string_free(self->stream, TRUE);
    g_string_free(self->lines, TRUE);
    g_free(self);
}

bool tl_encoding_is_wide(const TlEncoding *self)
{
    return self->wide != NULL;
}

GBytes *tl_encoding_dup_sequel(const TlEncoding *self, uint64_t size, const char *ascii)
{
    size_t unit = self->unit_size, lead = (unit - size % unit) % unit, length = strlen(ascii);
    char *bytes = g_malloc0(lead + length * unit);
    for (size_t i = 0; i < length; i++)
        bytes[lead + i * unit + (self->is_big_endian ? unit - 1 : 0)] = ascii[i];
    return g_bytes_new_take(bytes, lead + length * unit);
}

bool tl_encoding_is_misread(const TlEncoding *self, TlSlice line)
{
    size_t n_foreign = 0;
    for (size_t i = 0; self->wide != NULL && i < line.size && n_foreign < LEAST_MISREAD; i++)
        n_foreign = (uint8_t)line.data[i] < 0x80 ? 0 : n_foreign + ((uint8_t)line.data[i] >= 0xe0);
    return n_foreign == LEAST_MISREAD;
}

TlSlice tl_encoding_convert_stream(TlEncoding *self, const void *piece, size_t size)
{
    if (self->wide == NULL)
        return (TlSlice){ piece, size };
    GString *bytes = g_string_append_len(self->pending, piece, (gssize)size);
    GString *out = g_string_truncate(self->stream, 0);
    size_t used = 0;
    while (bytes->len - used >= self->unit_size) {
        char utf8[4096];
        size_t n_read = 0;
        size_t n_written = 0;
        g_autoptr(GError) error = NULL;
        if (g_converter_convert(G_CONVERTER(self->wide), bytes->str + used, bytes->len - used, utf8, sizeof utf8,
                                G_CONVERTER_NO_FLAGS, &n_read, &n_written, &error) != G_CONVERTER_ERROR) {
            g_string_append_len(out, utf8, (gssize)n_written);
            used += n_read;
        } else if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)) {
            break;
        } else { /* GIO's own fallback skips one byte, which would garble all that follows */
            g_string_append(out, REPLACEMENT);
            used += self->unit_size;
        }
    }
    g_string_erase(bytes, 0, (gssize)used);
    return (TlSlice){ out->str, out->len };
}

static char *dup_converted(const char *phrase)
{
    g_autofree char *sample = g_strconcat(WESTERN_HINT, phrase, NULL);
    g_autofree char *name = detect(sample, strlen(sample));
    char *text = name[0] != '\0' ? g_convert(phrase, -1, "UTF-8", name, NULL, NULL, NULL) : NULL;
    /* Unlike U+FFFD, escapes keep names apart that cannot be read. */
    return text != NULL ? text : g_uri_escape_string(phrase, " []", FALSE);
}

static void append_phrase(TlEncoding *self, const char *bytes, size_t size)
{
    const char *phrase = g_string_append_len(g_string_truncate(self->phrase, 0), bytes, (gssize)size)->str;
    char *text = g_hash_table_lookup(self->phrases, phrase);
    if (text == NULL) {
        if (self->cached_size > MAX_CACHED_SIZE) {
            g_hash_table_remove_all(self->phrases);
            self->cached_size = 0;
        }
        text = dup_converted(phrase);
        self->cached_size += size;
        g_hash_table_insert(self->phrases, g_strdup(phrase), text);
    }
    g_string_append(self->lines, text);
}

/* The second byte of a Chinese, Japanese or Korean character is never below “@”. */
static bool is_in_phrase(char c)
{
    return (unsigned char)c >= '@' || c == ' ';
}

/* Binary data, or noise on a serial line, has no encoding to detect. */
static bool is_text(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]) && bytes[i] != DOS_END_OF_FILE)
            return false;
    return true;
}

bool tl_encoding_convert_lines(TlEncoding *self, TlSlice *lines)
{
    const char *bytes = lines->data;
    if (g_utf8_validate_len(bytes, lines->size, NULL))
        return false;
    bool may_detect = is_text(bytes, lines->size);
    bool is_changed = false; /* GLib takes a NUL as invalid too */
    GString *out = g_string_truncate(self->lines, 0);
    for (size_t start = 0, end = 0; start < lines->size; start = end) {
        bool is_phrase = is_in_phrase(bytes[start]);
        while (end < lines->size && is_in_phrase(bytes[end]) == is_phrase)
            end++;
        bool is_utf8 = !is_phrase || g_utf8_validate_len(bytes + start, end - start, NULL);
        is_changed |= !is_utf8;
        if (is_utf8)
            g_string_append_len(out, bytes + start, (gssize)(end - start));
        else if (may_detect)
            append_phrase(self, bytes + start, end - start);
        else
            tl_text_append_valid(out, bytes + start, end - start);
    }
    *lines = (TlSlice){ out->str, out->len };
    return is_changed;
}
