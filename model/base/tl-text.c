#include "tl-text.h"

#include <string.h>

#define REPLACEMENT 0xfffd
#define CONTROL_PICTURES 0x2400
#define DELETE_PICTURE 0x2421

/* How many bytes of a broken sequence belong together: Unicode's "maximal subpart". */
static size_t broken_length(const unsigned char *bytes, size_t size)
{
    unsigned char lead = bytes[0];
    if (lead < 0xe0 || lead > 0xf4 || size < 2)
        return 1;
    unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high)
        return 1;
    return lead >= 0xf0 && size > 2 && (bytes[2] & 0xc0) == 0x80 ? 3 : 2;
}

void tl_text_append_valid(GString *out, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    while (bytes < end) {
        const char *bad;
        bool valid = g_utf8_validate_len(bytes, end - bytes, &bad);
        g_string_append_len(out, bytes, bad - bytes);
        if (valid)
            return;
        g_string_append_unichar(out, REPLACEMENT);
        bytes = bad + broken_length((const unsigned char *)bad, end - bad);
    }
}

bool tl_text_is_unsafe(gunichar c)
{
    bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || breaks_or_reorders;
}

static gunichar printable(gunichar c)
{
    return c < 0x20 ? CONTROL_PICTURES + c : c == 0x7f ? DELETE_PICTURE : tl_text_is_unsafe(c) ? REPLACEMENT : c;
}

void tl_text_append_printable(GString *out, const char *text)
{
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        if (g_ascii_isprint(*text))
            g_string_append_c(out, *text);
        else
            g_string_append_unichar(out, printable(g_utf8_get_char(text)));
    }
}

char *tl_text_dup_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    tl_text_append_printable(out, text);
    return g_string_free(out, FALSE);
}

void tl_text_append_real(GString *out, double real)
{
    static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], real), NULL) == real)
            break;
    g_string_append(out, digits);
}

int tl_text_compare_naturally(const char *a, const char *b)
{
    return strverscmp(a, b);
}

/* Moves past one letter, and returns it in lower case. */
static inline gunichar take_lower(const char **text)
{
    unsigned char first = **text;
    if (G_LIKELY(first < 0x80)) {
        ++*text;
        return first >= 'A' && first <= 'Z' ? first + ('a' - 'A') : first;
    }
    gunichar letter = g_unichar_tolower(g_utf8_get_char(*text));
    *text = g_utf8_next_char(*text);
    return letter;
}

bool tl_text_contains(const char *text, const char *part)
{
    if (*part == '\0')
        return true;
    for (gunichar first = take_lower(&part); *text != '\0';) {
        if (take_lower(&text) != first)
            continue;
        const char *a = text;
        for (const char *b = part;;) {
            if (*b == '\0')
                return true;
            if (take_lower(&a) != take_lower(&b))
                break;
        }
    }
    return false;
}

void tl_text_append_csv(GString *out, const char *text)
{
    g_autofree char *printable = tl_text_dup_printable(text);
    char first = printable[strspn(printable, " ")]; /* some spreadsheets trim */
    bool is_formula = first != '\0' && strchr("=+-@", first) != NULL;
    bool needs_quotes = strpbrk(printable, ",;\"") != NULL;
    g_string_append(out, needs_quotes ? "\"" : "");
    g_string_append(out, is_formula ? "'" : "");
    for (const char *c = printable; *c != '\0'; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    g_string_append(out, needs_quotes ? "\"" : "");
}

bool tl_size_parse(const char *text, int64_t *size)
{
    static const struct {
        const char *name;
        double size;
    } units[] = { { "", 1 },     { "B", 1 },         { "kB", 1e3 },      { "MB", 1e6 },
                  { "GB", 1e9 }, { "KiB", 1 << 10 }, { "MiB", 1 << 20 }, { "GiB", 1 << 30 } };
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double product = number * units[i].size;
        if (g_ascii_strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && unit > text && product >= 0 &&
            product <= 1e18) {
            *size = (int64_t)product;
            return true;
        }
    }
    return false;
}
