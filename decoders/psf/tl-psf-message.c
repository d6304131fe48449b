#include "tl-psf-message.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    bool is_left_aligned, has_zeroes, is_whole_word;
    size_t width;
    char letter;
    const char *end;
} Conversion;

/* @text follows a percent sign. The format's last character, at @last, can only be a conversion's letter. */
static Conversion parse_conversion(const char *text, const char *last)
{
    Conversion conversion = { 0 };
    for (; text < last && strchr("-0 +#", *text) != NULL; text++) {
        conversion.is_left_aligned |= *text == '-';
        conversion.has_zeroes |= *text == '0';
    }
    for (; text < last && g_ascii_isdigit(*text); text++)
        conversion.width = MIN(conversion.width * 10 + (*text - '0'), TL_EVENT_MAX_TEXT);
    if (text < last && *text == '.')
        for (text++; text < last && g_ascii_isdigit(*text);)
            text++;
    if (text < last && strchr("hlzb", *text) != NULL) {
        char size = *text++;
        conversion.is_whole_word = size == 'l' || size == 'z';
        text += text < last && *text == size && (size == 'h' || size == 'l');
    }
    conversion.letter = *text;
    conversion.end = g_utf8_next_char(text);
    return conversion;
}

static void append_word(GString *out, uint64_t word)
{
    g_string_append_printf(out, "0x%08" PRIx64, word);
}

/* Returns whether it was a number, which zeroes may pad. */
static bool append_argument(GString *out, const Conversion *conversion, uint64_t word, const TlPsfArguments *arguments)
{
    bool is_wide = conversion->is_whole_word && arguments->word_size == 8;
    uint64_t number = is_wide ? word : (uint32_t)word;
    switch (conversion->letter) {
    case 'd':
    case 'i':
        g_string_append_printf(out, "%" PRId64, is_wide ? (int64_t)word : (int32_t)word);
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
        tl_psf_handles_describe(arguments->handles, word, out);
        return false;
    case 'c':
        g_string_append_unichar(out, (uint8_t)word != 0 ? (uint8_t)word : 0xFFFD);
        return false;
    default:
        append_word(out, word);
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

void tl_psf_message_format(GString *out, const char *format, TlPsfArguments arguments)
{
    const char *end = format + strlen(format);
    size_t n_used = 0;
    for (const char *percent; (percent = strchr(format, '%')) != NULL && percent + 1 < end;) {
        g_string_append_len(out, format, percent - format);
        Conversion conversion = parse_conversion(percent + 1, end - 1);
        size_t start = out->len;
        if (conversion.letter == '%')
            g_string_append_c(out, '%');
        else if (n_used == arguments.n_words)
            g_string_append_len(out, percent, conversion.end - percent);
        else
            pad(out, start, &conversion, append_argument(out, &conversion, arguments.words[n_used++], &arguments));
        format = conversion.end;
    }
    g_string_append(out, format);
}

void tl_psf_message_list(GString *out, uint64_t address, TlPsfArguments arguments)
{
    append_word(out, address);
    for (size_t i = 0; i < arguments.n_words; i++)
        append_word(g_string_append_c(out, ' '), arguments.words[i]);
}
