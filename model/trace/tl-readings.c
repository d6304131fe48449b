#include "tl-readings.h"

#include <math.h>

#define MARK "\x01"

enum {
    MOST_DIGITS = 20, /* of a 64-bit number; more are a serial number or a dump */
};

/* The bytes of other alphabets count as letters. */
static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (guchar)byte >= 0x80;
}

static const char *skip_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* Returns the end of the number at @text, or NULL if none begins there. */
static const char *find_number_end(const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *end = skip_digits(digits);
    if (end == digits || end - digits > MOST_DIGITS || (digits[0] == '0' && g_ascii_tolower(digits[1]) == 'x'))
        return NULL;
    if (end[0] == '.' && g_ascii_isdigit(end[1]))
        end = skip_digits(end + 1);
    if (g_ascii_tolower(end[0]) == 'e') {
        const char *exponent = end + 1 + (end[1] == '-' || end[1] == '+');
        end = g_ascii_isdigit(*exponent) ? skip_digits(exponent) : end;
    }
    bool goes_on = end[0] != '\0' && strchr(".:-", end[0]) != NULL && g_ascii_isdigit(end[1]); /* a date, say */
    return goes_on ? NULL : end;
}

/* Passes over a word with all that is joined to it, as in "rx-2"; or over one other byte. */
static const char *skip_text(const char *text)
{
    const char *joints = g_ascii_isdigit(*text) ? ".:-" : ".-";
    const char *end = text;
    while (is_in_word(*end) || (end > text && *end != '\0' && strchr(joints, *end) != NULL && is_in_word(end[1])))
        end++;
    return MAX(end, text + 1);
}

/* @before is the text since the number before. */
static void find_name(TlReading *self, TlSlice before)
{
    size_t end = before.size;
    for (; end > 0 && strchr(" \t=:", before.data[end - 1]) != NULL; end--)
        self->is_named |= !g_ascii_isspace(before.data[end - 1]);
    size_t start = end;
    while (start > 0 && is_in_word(before.data[start - 1]))
        start--;
    self->name = (TlSlice){ before.data + start, end - start };
    self->is_named &= end > start;
}

bool tl_readings_parse(TlReadings *self, const char *text, size_t size)
{
    if (size == 0 || size > TL_LONGEST_READINGS_TEXT)
        return false;
    char copy[TL_LONGEST_READINGS_TEXT + 1] = "";
    memcpy(copy, text, size);
    char *pattern = self->pattern;
    const char *next = copy + strspn(g_strchomp(copy), " \t");
    const char *since = next;
    for (self->length = 0; *next != '\0';) {
        const char *end = find_number_end(next);
        if (end == NULL) {
            for (end = skip_text(next); next < end;)
                *pattern++ = *next++;
            continue;
        }
        TlReading reading = { g_ascii_strtod(next, NULL) + 0.0 }; /* which makes -0 into 0 */
        if (self->length == TL_MOST_READINGS || !isfinite(reading.value))
            return false;
        find_name(&reading, (TlSlice){ text + (since - copy), next - since });
        self->items[self->length++] = reading;
        *pattern++ = MARK[0];
        since = next = end;
    }
    *pattern = '\0';
    return self->length > 0;
}

bool tl_readings_is_bare(const TlReadings *self)
{
    return strcmp(self->pattern, MARK) == 0;
}
