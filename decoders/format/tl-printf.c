#include "tl-printf.h"

#include "tl-event.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_PRECISION = 6,
    MAX_PRECISION = 30,
};

typedef struct {
    bool is_left_aligned, has_zeroes;
    size_t width, precision;
    char size, letter;
    const char *end;
} Conversion;

/* @text follows a percent sign. The format's last character, at @last, can only be a conversion's letter. */
static Conversion parse_conversion(const char *text, const char *last)
{
    Conversion conversion = { .precision = DEFAULT_PRECISION };
    for (; text < last && strchr("-0 +#", *text) != NULL; text++) {
        conversion.is_left_aligned |= *text == '-';
        conversion.has_zeroes |= *text == '0';
    }
    for (; text < last && g_ascii_isdigit(*text); text++)
        conversion.width = MIN(conversion.width * 10 + (*text - '0'), TL_EVENT_MAX_TEXT);
    if (text < last && *text == '.')
        for (text++, conversion.precision = 0; text < last && g_ascii_isdigit(*text); text++)
            conversion.precision = MIN(conversion.precision * 10 + (*text - '0'), MAX_PRECISION);
    if (text < last && strchr("hlzb", *text) != NULL) {
        char size = conversion.size = *text++;
        text += text < last && *text == size && (size == 'h' || size == 'l');
    }
    conversion.letter = *text;
    conversion.end = g_utf8_next_char(text);
    return conversion;
}

static void append_real(GString *out, const TlPrintfValue *value, size_t precision)
{
    union {
        uint32_t bits;
        float real;
    } narrow = { value->word };
    union {
        uint64_t bits;
        double real;
    } wide = { value->word };
    char format[8], digits[DBL_MAX_10_EXP + MAX_PRECISION + 4];
    g_snprintf(format, sizeof format, "%%.%zuf", precision);
    g_string_append(out, g_ascii_formatd(digits, sizeof digits, format, value->size == 8 ? wide.real : narrow.real));
}

/* Returns whether it was a number, which zeroes may pad. */
static bool append_argument(GString *out, const Conversion *conversion, const TlPrintfValue *value)
{
    if (value->is_real) {
        append_real(out, value, conversion->precision);
        return true;
    }
    uint64_t word = value->word;
    uint64_t sign = (uint64_t)1 << (8 * value->size - 1);
    uint64_t number = word & (2 * sign - 1);
    switch (conversion->letter) {
    case 'd':
    case 'i':
        g_string_append_printf(out, "%" PRId64, (int64_t)((number ^ sign) - sign));
        return true;
    case 'u':
        g_string_append_printf(out, "%" PRIu64, number);
        return true;
    case 'x':
        g_string_append_printf(out, "%" PRIx64, number);
        return true;
    case 'X':
        g_string_append_printf(out, "%" PRIX64, number);
        return true;
    case 's':
        g_string_append(out, value->text);
        return false;
    case 'c':
        g_string_append_unichar(out, (uint8_t)word != 0 ? (uint8_t)word : 0xFFFD);
        return false;
    default:
        g_string_append_printf(out, "0x%08" PRIx64, word);
        return false;
    }
}

/* Widens what has been appended since @start. */
static void pad(GString *out, size_t start, const Conversion *conversion, bool is_number)
{
    size_t length = g_utf8_strlen(out->str + start, -1);
    if (length >= conversion->width)
        return;
    bool has_zeroes = conversion->has_zeroes && is_number && !conversion->is_left_aligned;
    size_t size = conversion->width - length;
    size_t end = out->len;
    size_t place = conversion->is_left_aligned ? end : start + (has_zeroes && out->str[start] == '-');
    g_string_set_size(out, end + size);
    memmove(out->str + place + size, out->str + place, end - place);
    memset(out->str + place, has_zeroes ? '0' : ' ', size);
}

void tl_printf_append(GString *out, const char *format, TlPrintfValueFunc take_value, void *source)
{
    const char *end = format + strlen(format);
    for (const char *percent; (percent = strchr(format, '%')) != NULL && percent + 1 < end;) {
        g_string_append_len(out, format, percent - format);
        Conversion conversion = parse_conversion(percent + 1, end - 1);
        size_t start = out->len;
        TlPrintfValue value;
        if (conversion.letter == '%')
            g_string_append_c(out, '%');
        else if (!take_value(source, conversion.size, conversion.letter, &value))
            g_string_append_len(out, percent, conversion.end - percent);
        else
            pad(out, start, &conversion, append_argument(out, &conversion, &value));
        format = conversion.end;
    }
    g_string_append(out, format);
}
