#include "tl-btf-counter.h"

#include <inttypes.h>

enum {
    WIDE_BITS = 31, /* from here up, a trace hardly ends just short of a wrap by chance */
    MAX_BITS = 32,
    SHORT_STEP_SHIFT = 6,   /* a step is short if it is under 1/64 of the counter's period */
    MAX_STRAGGLE = 1 << 20, /* how far before a wrap a line can lie that follows it in the file */
};

static int64_t get_period(unsigned bits)
{
    return (int64_t)1 << bits;
}

static void take_step(TlBtfCounter *self, int64_t step)
{
    self->previous += step;
    self->longest_step = MAX(self->longest_step, ABS(step));
}

static TlBtfCounterOutcome count_on(TlBtfCounter *self, int64_t written)
{
    int64_t period = get_period(self->bits);
    if (!self->is_signed && (written < 0 || written >= period)) { /* no such counter holds that */
        *self = (TlBtfCounter){ true, .first = written, .previous = written };
        return TL_BTF_COUNTER_UNCLEAR;
    }
    int64_t step = (written - self->previous) & (period - 1);
    if (step >= period - period / (self->is_signed ? 2 : 4))
        step -= period;
    take_step(self, step);
    if (ABS(step) <= period / 4)
        return TL_BTF_COUNTER_ORDINARY;
    /* RTFParallella's times jump like this when the 16-bit ticks from which they are computed wrap. */
    return self->is_signed ? TL_BTF_COUNTER_UNCLEAR : TL_BTF_COUNTER_LONG_SILENCE;
}

static TlBtfCounterOutcome begin_wrapping(TlBtfCounter *self, unsigned bits, int64_t written)
{
    bool had_long_silence = !self->is_signed && self->longest_step > get_period(bits) / 4;
    self->bits = bits;
    TlBtfCounterOutcome outcome = count_on(self, written);
    return outcome != TL_BTF_COUNTER_ORDINARY ? outcome
           : had_long_silence                 ? TL_BTF_COUNTER_LONG_SILENCE
                                              : TL_BTF_COUNTER_FIRST_WRAP;
}

/* The narrowest counter that holds @value, or 0. */
static unsigned find_bits(int64_t value)
{
    static const unsigned widths[] = { 16, 24, WIDE_BITS, MAX_BITS };
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        if (value < get_period(widths[i]))
            return widths[i];
    return 0;
}

/* Whether going back to @written is a wrap of such a counter. */
static TlBtfCounterOutcome judge_jump(const TlBtfCounter *self, unsigned bits, int64_t written, bool has_known_names)
{
    int64_t period = get_period(bits);
    int64_t step = written + period - self->previous;
    bool is_wide = bits >= WIDE_BITS;
    int64_t limit = period / (bits == MAX_BITS ? 2 : 4);
    if (step >= limit || self->longest_step >= limit || self->first >= period)
        return TL_BTF_COUNTER_ORDINARY;

    bool is_before_all = is_wide && self->first - written > period / 2; /* where no other core's lines would begin */
    if (has_known_names && step <= 2 * self->longest_step)
        return TL_BTF_COUNTER_FIRST_WRAP;
    if (is_wide && step <= period >> SHORT_STEP_SHIFT && (is_before_all || step <= self->longest_step))
        return TL_BTF_COUNTER_FIRST_WRAP;
    return is_before_all || (has_known_names && step < period / 4) ? TL_BTF_COUNTER_UNCLEAR : TL_BTF_COUNTER_ORDINARY;
}

G_GNUC_NO_INLINE TlBtfCounterOutcome tl_btf_counter_jump(TlBtfCounter *self, int64_t written, bool has_known_names)
{
    if (!self->has_begun)
        *self = (TlBtfCounter){ true, .first = written, .previous = written };
    if (self->bits != 0)
        return count_on(self, written);

    /* RTFParallella prints its times as signed 32-bit numbers, so they turn negative after 2.147 s. */
    int64_t period = get_period(MAX_BITS);
    self->is_signed =
        written < -period / 4 && written >= INT32_MIN && self->previous >= period / 4 && self->previous <= INT32_MAX;
    bool is_straggler = self->previous >= 0 && written < period && written - self->previous > period - MAX_STRAGGLE;
    if (self->is_signed || is_straggler)
        return begin_wrapping(self, MAX_BITS, written);

    unsigned bits = written >= 0 && written < self->previous ? find_bits(self->previous) : 0;
    TlBtfCounterOutcome outcome =
        bits != 0 ? judge_jump(self, bits, written, has_known_names) : TL_BTF_COUNTER_ORDINARY;
    if (outcome == TL_BTF_COUNTER_FIRST_WRAP)
        return begin_wrapping(self, bits, written);
    take_step(self, written - self->previous);
    return outcome;
}

void tl_btf_counter_write(const TlBtfCounter *self, GString *out)
{
    g_string_append_printf(out, " %u %d %" PRId64 " %" PRId64 " %" PRId64, self->bits, self->is_signed, self->first,
                           self->previous, self->longest_step);
}

bool tl_btf_counter_parse(TlBtfCounter *self, TlSlice text)
{
    int64_t numbers[5];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!tl_slice_to_integer(tl_slice_take_word(&text), &numbers[i]))
            return false;
    if (numbers[0] < 0 || numbers[0] > MAX_BITS)
        return false;
    bool has_begun = (numbers[0] | numbers[2] | numbers[3] | numbers[4]) != 0;
    *self = (TlBtfCounter){ has_begun, numbers[1] != 0, numbers[0], numbers[2], numbers[3], numbers[4] };
    return true;
}
