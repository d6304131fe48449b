#include "tl-btf-terminal.h"

enum {
    MOST_STAMP_SIZE = 64,
    EPOCH_SIZE = sizeof "1700000000.000000" - 1,
    MOST_DATE_WORDS = 4,
    MOST_NAME_SIZE = 5, /* of a day or a month, in short, as in "janv." or "März" */
};

static bool holds(TlSlice text, char c)
{
    return memchr(text.data, c, text.size) != NULL;
}

static bool is_made_of_digits_and(TlSlice word, const char *others)
{
    for (size_t i = 0; i < word.size; i++)
        if (!tl_is_digit(word.data[i]) && !holds(tl_slice(others), word.data[i]))
            return false;
    return word.size > 0 && tl_is_digit(word.data[0]);
}

/* As in 10:23:45, 10:23:45.123, 10:23:45:123 or 2024-01-15T10:23:45,123+01:00. */
static bool is_clock(TlSlice word)
{
    const char *colon = memchr(word.data, ':', word.size);
    return colon != NULL && word.data + word.size - colon >= 6 && colon[3] == ':' &&
           is_made_of_digits_and(word, ":.,-+/TZ_");
}

static bool is_seconds(TlSlice word)
{
    return tl_slice_take_digits(&word).size > 0 && tl_slice_skip(&word, ".") && is_made_of_digits_and(word, "");
}

static bool is_date(TlSlice word)
{
    bool is_name = word.size > 0 && word.size <= MOST_NAME_SIZE && g_ascii_isalpha(word.data[0]);
    return is_name || is_made_of_digits_and(word, "-/.");
}

static void skip_colours(TlSlice *text)
{
    for (TlSlice rest = *text; tl_slice_skip(&rest, "\033["); *text = rest) {
        while (tl_slice_take_digits(&rest).size > 0 && tl_slice_skip(&rest, ";"))
            continue;
        if (!tl_slice_skip(&rest, "m"))
            return;
    }
}

/* minicom, Tera Term, CuteCom, tio and grabserial write a time, or two, in brackets. */
static bool skip_bracketed(TlSlice *text)
{
    const char *end = memchr(text->data, ']', MIN(text->size, MOST_STAMP_SIZE));
    if (end == NULL || !tl_slice_skip(text, "["))
        return false;
    TlSlice stamp = tl_slice_trim(tl_slice_take(text, end - text->data));
    tl_slice_take(text, 1);
    bool has_time = false;
    while (stamp.size > 0) {
        TlSlice word = tl_slice_take_word(&stamp);
        tl_slice_skip(&word, "+");
        if (is_clock(word) || is_seconds(word))
            has_time = true;
        else if (!is_date(word))
            return false;
    }
    return has_time;
}

/* ts writes a date and a time, or seconds; the Arduino monitor a time and an arrow. */
static bool skip_bare(TlSlice *text)
{
    TlSlice word = tl_slice_take_word(text);
    /* BTF's own time may have a point too, but a separator and a name follow that. */
    if (is_seconds(word) && text->size == 0)
        return word.size >= EPOCH_SIZE;
    if (is_seconds(word))
        return word.data[word.size] == ' ' && (text->data[0] == '#' || tl_is_digit(text->data[0]));
    for (int i = 0; i < MOST_DATE_WORDS && is_date(word); i++)
        word = tl_slice_take_word(text);
    if (!is_clock(word))
        return false;
    if (!tl_slice_skip(text, "->"))
        tl_slice_skip(text, ">");
    return true;
}

/* CuteCom shows a line's end as symbols. */
static void drop_suffix(TlSlice *text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text->size >= size && memcmp(text->data + text->size - size, suffix, size) == 0)
        text->size -= size;
}

static TlBtfTerminalLine classify(TlSlice text)
{
    skip_colours(&text);
    if (tl_slice_skip(&text, "Disconnected") && (text.size == 0 || text.data[0] == '\033'))
        return TL_BTF_TERMINAL_BREAK;
    bool is_from_tio = tl_slice_skip(&text, "tio ") || tl_slice_skip(&text, "Press ctrl-") ||
                       tl_slice_skip(&text, "Connected to /dev/") || tl_slice_is(text, "Connected");
    return is_from_tio ? TL_BTF_TERMINAL_OWN : TL_BTF_TERMINAL_BOARD;
}

TlBtfTerminalLine tl_btf_terminal_strip(TlSlice *line)
{
    TlSlice text = *line;
    if (tl_slice_skip(&text, "=~=~=~=~=~=~=~=~=~=~=~= PuTTY log "))
        return TL_BTF_TERMINAL_BREAK;
    skip_colours(&text);
    if (text.size == 0 || !(text.data[0] == '[' ? skip_bracketed(&text) : skip_bare(&text)))
        return TL_BTF_TERMINAL_BOARD;
    text = tl_slice_trim(text);
    skip_colours(&text);
    drop_suffix(&text, "␊");
    drop_suffix(&text, "␍");
    *line = tl_slice_trim(text);
    return classify(*line);
}
