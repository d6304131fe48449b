/* UTF-16 and UTF-32 are edited as UTF-8 and converted back. In any other encoding the signs of the syntax are those of
 * ASCII, so its bytes are edited as they are. */
#include "tl-rules-lines.h"

#include "tl-encoding.h"

#include <string.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\ufeff"
#define DOS_END_OF_FILE "\x1a"
#define WESTERN "WINDOWS-1252"

typedef struct {
    GString *text;
    const char *end; /* "" for the last line, and for one that was removed */
} Line;

struct TlRulesLines {
    GArray *lines;
    const char *wide;            /* the encoding, if the lines were converted from it; or NULL */
    const char *narrow;          /* the encoding of the lines; NULL if that is not known */
    const char *prefix, *suffix; /* marks around all lines */
    const char *line_end;        /* of new lines */
    bool lacks_letter;
};

static Line *get_line(const TlRulesLines *self, unsigned number)
{
    return &g_array_index(self->lines, Line, MIN(number, self->lines->len) - 1);
}

static const char *get_wide_name(const TlEncoding *encoding)
{
    g_autoptr(GBytes) letter = tl_encoding_dup_sequel(encoding, 0, "a");
    size_t size;
    bool is_little_endian = *(const char *)g_bytes_get_data(letter, &size) == 'a';
    if (size == 2)
        return is_little_endian ? "UTF-16LE" : "UTF-16BE";
    return size == 1 ? NULL : is_little_endian ? "UTF-32LE" : "UTF-32BE";
}

/* New names must be in the encoding of the old ones, or an editor would show one of them garbled. */
static const char *find_narrow_name(TlEncoding *encoding, const char *text)
{
    TlSlice read = tl_slice(text);
    if (!tl_encoding_convert_lines(encoding, &read))
        return "UTF-8";
    size_t size = 0;
    g_autofree char *western = g_convert(text, -1, "UTF-8", WESTERN, NULL, &size, NULL);
    return western != NULL && size == read.size && memcmp(western, read.data, size) == 0 ? WESTERN : NULL;
}

static const char *match_line_end(const char *text)
{
    static const char *const ends[] = { "\r\n", "\n", "\r", "\xc2\x85", "\u2028", "\u2029" };
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (strncmp(text, ends[i], strlen(ends[i])) == 0)
            return ends[i];
    return text[0] == '\0' ? "" : NULL;
}

static void split(TlRulesLines *self, const char *text)
{
    for (Line line = { .end = "\n" }; line.end[0] != '\0'; text += line.text->len + strlen(line.end)) {
        size_t length = 0;
        while ((line.end = match_line_end(text + length)) == NULL)
            length++;
        line.text = g_string_new_len(text, (gssize)length);
        g_array_append_val(self->lines, line);
    }
    self->line_end = self->lines->len > 1 ? get_line(self, 1)->end : "\n";
}

static void clear_line(void *line)
{
    g_string_free(((Line *)line)->text, TRUE);
}

TlRulesLines *tl_rules_lines_new(GBytes *bytes)
{
    size_t size = g_bytes_get_size(bytes);
    const char *data = size > 0 ? g_bytes_get_data(bytes, NULL) : "";
    g_autoptr(TlEncoding) encoding = tl_encoding_new(data, size);
    const char *wide = get_wide_name(encoding);
    g_autofree char *text =
        wide != NULL ? g_convert(data, (gssize)size, "UTF-8", wide, NULL, NULL, NULL) : g_strndup(data, size);
    if (text == NULL)
        return NULL;
    TlRulesLines *self = g_new(TlRulesLines, 1);
    *self = (TlRulesLines){ g_array_new(FALSE, FALSE, sizeof(Line)), wide, find_narrow_name(encoding, text),
                            g_str_has_prefix(text, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "",
                            g_str_has_suffix(text, DOS_END_OF_FILE) ? DOS_END_OF_FILE : "" };
    g_array_set_clear_func(self->lines, clear_line);
    text[strlen(text) - strlen(self->suffix)] = '\0';
    split(self, text + strlen(self->prefix));
    return self;
}

void tl_rules_lines_free(TlRulesLines *self)
{
    g_array_unref(self->lines);
    g_free(self);
}

GBytes *tl_rules_lines_join(const TlRulesLines *self)
{
    g_autoptr(GString) text = g_string_new(self->prefix);
    for (unsigned number = 1; number <= self->lines->len; number++)
        g_string_append(g_string_append(text, get_line(self, number)->text->str), get_line(self, number)->end);
    g_string_append(text, self->suffix);
    size_t size = text->len;
    g_autofree char *wide =
        self->wide != NULL ? g_convert(text->str, -1, self->wide, "UTF-8", NULL, &size, NULL) : NULL;
    return self->lacks_letter ? NULL : g_bytes_new(wide != NULL ? wide : text->str, size);
}

static void insert_text(TlRulesLines *self, GString *out, size_t place, const char *text)
{
    g_autofree char *encoded =
        g_convert(text, -1, self->narrow != NULL ? self->narrow : "ASCII", "UTF-8", NULL, NULL, NULL);
    self->lacks_letter |= encoded == NULL;
    g_string_insert(out, (gssize)place, encoded != NULL ? encoded : "");
}

/* Values */

static size_t find_value(const char *line)
{
    size_t place = strcspn(line, "=");
    place += line[place] == '=';
    return place + strspn(line + place, BLANKS);
}

/* Where the value ends, before any blanks and comment. A semicolon begins a comment only after a number. */
static size_t find_value_end(const char *line)
{
    size_t start = find_value(line);
    size_t end = line[start] == '"' ? (size_t)(strrchr(line, '"') - line) : start;
    const char *signs = g_ascii_isdigit(line[start]) || line[start] == '.' ? "#;" : "#";
    while (line[end] != '\0' && (strchr(signs, line[end]) == NULL || (end > 0 && g_ascii_isgraph(line[end - 1]))))
        end++;
    while (end > start && g_ascii_isspace(line[end - 1]))
        end--;
    return end;
}

void tl_rules_lines_set_value(TlRulesLines *self, unsigned number, const char *value)
{
    GString *line = get_line(self, number)->text;
    size_t start = find_value(line->str);
    g_string_erase(line, (gssize)start, (gssize)(find_value_end(line->str) - start));
    if (g_ascii_isgraph(line->str[start])) /* the comment followed a space that is not ASCII */
        g_string_insert_c(line, (gssize)start, ' ');
    insert_text(self, line, start, value);
}

/* Whole lines */

static bool is_gone(const Line *line)
{
    return line->text->len == 0 && line->end[0] == '\0';
}

static bool is_blank(const Line *line)
{
    return line->text->str[strspn(line->text->str, BLANKS)] == '\0';
}

static void remove_until(Line *line, size_t end)
{
    size_t indent = strspn(line->text->str, BLANKS);
    end += strcspn(line->text->str + end, "#;");
    if (end == line->text->len) {
        indent = 0;
        line->end = "";
    }
    g_string_erase(line->text, (gssize)indent, (gssize)(end - indent));
}

void tl_rules_lines_remove(TlRulesLines *self, unsigned number)
{
    remove_until(get_line(self, number), find_value_end(get_line(self, number)->text->str));
}

/* The blank line before a section goes with it, unless it now parts two other things. */
void tl_rules_lines_remove_header(TlRulesLines *self, unsigned number)
{
    Line *header = get_line(self, number);
    const char *bracket = strrchr(header->text->str, ']');
    remove_until(header, bracket != NULL ? (size_t)(bracket - header->text->str) : header->text->len);
    unsigned next = number;
    while (next < self->lines->len && is_gone(get_line(self, next)))
        next++;
    if (number > 1 && is_blank(get_line(self, number - 1)) && is_blank(get_line(self, next)))
        remove_until(get_line(self, number - 1), get_line(self, number - 1)->text->len);
}

void tl_rules_lines_insert(TlRulesLines *self, unsigned after, const char *text)
{
    Line *line = get_line(self, after);
    g_autofree char *indent = g_strndup(line->text->str, strspn(line->text->str, BLANKS));
    g_string_append(g_string_append(line->text, line->end[0] != '\0' ? line->end : self->line_end), indent);
    insert_text(self, line->text, line->text->len, text);
}

void tl_rules_lines_append(TlRulesLines *self, const char *const *lines)
{
    unsigned count = self->lines->len;
    Line *last = get_line(self, count);
    bool follows_text = !is_blank(last) || (count > 1 && !is_blank(get_line(self, count - 1)));
    if (last->text->len > 0)
        g_string_append(last->text, self->line_end);
    if (follows_text)
        g_string_append(last->text, self->line_end);
    for (; *lines != NULL; lines++) {
        insert_text(self, last->text, last->text->len, *lines);
        g_string_append(last->text, self->line_end);
    }
}
