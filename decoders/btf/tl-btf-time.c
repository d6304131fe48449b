#include "tl-btf-time.h"

#include "tl-btf.h"

#include "tl-time.h"

#include <glib/gi18n.h>

static const TlBtfScale scales[] = {
    { "ps", N_("Picoseconds, rounded down to nanoseconds"), -3 },
    { "ns", N_("Nanoseconds"), 0 },
    { "us", N_("Microseconds"), 3 },
    { "\u00b5s", N_("Microseconds"), 3 },
    { "\u03bcs", N_("Microseconds"), 3 },
    { "ms", N_("Milliseconds"), 6 },
    { "s", N_("Seconds"), 9 },
};

const TlBtfScale *tl_btf_scale_find(TlSlice word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
        if (tl_slice_is_in_any_case(word, scales[i].word))
            return &scales[i];
    return NULL;
}

GStrv tl_btf_scale_dup_words(void)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
        if (g_str_is_ascii(scales[i].word))
            g_strv_builder_add(words, scales[i].word);
    return g_strv_builder_end(words);
}

TlBtfTimeForm tl_btf_time_parse(TlBtfTime *self, TlSlice text)
{
    self->text = text;
    self->is_integer = tl_slice_to_integer(text, &self->integer);
    if (self->is_integer)
        return TL_BTF_TIME_EXACT;

    tl_slice_skip(&text, "-");
    if (tl_slice_take_digits(&text).size == 0)
        return TL_BTF_TIME_NONE;
    bool has_comma = tl_slice_skip(&text, ",");
    if ((has_comma || tl_slice_skip(&text, ".")) && tl_slice_take_digits(&text).size == 0)
        return TL_BTF_TIME_NONE;
    while (text.size > 1 && (text.data[0] == ',' || text.data[0] == '.') && tl_is_digit(text.data[1])) {
        tl_slice_take(&text, 1);
        tl_slice_take_digits(&text);
        has_comma = true;
    }
    self->has_comma = has_comma && text.size == 0;
    if (text.size == 0)
        return has_comma ? TL_BTF_TIME_NONE : TL_BTF_TIME_EXACT;

    bool has_exponent = tl_slice_skip(&text, "E") || tl_slice_skip(&text, "e");
    tl_slice_skip(&text, "+");
    return has_exponent && tl_slice_take_digits(&text).size > 0 && text.size == 0 ? TL_BTF_TIME_ROUNDED
                                                                                  : TL_BTF_TIME_NONE;
}

static bool scale_integer(int64_t number, int exponent, int64_t *time_ns)
{
    static const int64_t factors[] = { [0] = 1, [3] = 1000, [6] = 1000000, [9] = 1000000000 };
    if (exponent >= 0)
        return !__builtin_mul_overflow(number, factors[exponent], time_ns);
    *time_ns = number / 1000 - (number % 1000 < 0);
    return true;
}

/* Moves the decimal point by @exponent places, and rounds down. */
G_GNUC_NO_INLINE static bool scale_digits(TlSlice text, int exponent, int64_t *time_ns)
{
    bool is_negative = tl_slice_skip(&text, "-");
    TlSlice fraction = text;
    ptrdiff_t n_wanted = (ptrdiff_t)tl_slice_take_digits(&fraction).size + exponent;
    int64_t magnitude = 0;
    bool has_remainder = false;
    for (size_t i = 0; i < text.size || n_wanted > 0; i++) {
        int digit = i < text.size ? text.data[i] : '0';
        if (digit == '.')
            continue;
        if (n_wanted-- <= 0)
            has_remainder |= digit != '0';
        else if (magnitude > TL_TIME_MAX / 10)
            return false;
        else
            magnitude = magnitude * 10 + (digit - '0');
    }
    *time_ns = is_negative ? -magnitude - has_remainder : magnitude;
    return true;
}

bool tl_btf_clock_read(TlBtfClock *self, const TlBtfTime *time, bool has_known_names, int64_t *time_ns)
{
    self->outcome = time->is_integer ? tl_btf_counter_advance(&self->counter, time->integer, has_known_names)
                                     : TL_BTF_COUNTER_ORDINARY;
    bool fits = time->is_integer ? scale_integer(self->counter.previous, self->exponent, time_ns)
                                 : scale_digits(time->text, self->exponent, time_ns);
    return fits && *time_ns > TL_TIME_MIN && *time_ns < TL_TIME_MAX;
}
