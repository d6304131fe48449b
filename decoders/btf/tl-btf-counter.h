/* Counts on past the wraps of a recorder's time counter, which BTF does not declare.
 *
 * Time also goes back in a file that is sorted by core, so a jump back is a wrap only if it fits the steps before it,
 * and the same names go on. Counters of 16, 24, 31 and 32 bits are known, and RTFParallella's signed one. */
#pragma once

#include "tl-slice.h"

/* All in the input's own unit. Begin with a zeroed one. */
typedef struct {
    bool has_begun;
    bool is_signed;
    unsigned bits;        /* 0 until it has wrapped */
    int64_t first;        /* as written */
    int64_t previous;     /* counted on */
    int64_t longest_step; /* forwards or backwards */
} TlBtfCounter;

typedef enum {
    TL_BTF_COUNTER_ORDINARY,
    TL_BTF_COUNTER_FIRST_WRAP,
    TL_BTF_COUNTER_LONG_SILENCE, /* so long that it could as well hide further wraps */
    TL_BTF_COUNTER_UNCLEAR,      /* a jump that may be a wrap, a restart or disorder */
} TlBtfCounterOutcome;

TlBtfCounterOutcome tl_btf_counter_jump(TlBtfCounter *self, int64_t written, bool has_known_names);

/* Takes the next line's time, and leaves its true value in `previous`. */
static inline TlBtfCounterOutcome tl_btf_counter_advance(TlBtfCounter *self, int64_t written, bool has_known_names)
{
    bool is_usual = self->has_begun && self->bits == 0 && written >= self->previous &&
                    written - self->previous <= self->longest_step;
    if (!is_usual)
        return tl_btf_counter_jump(self, written, has_known_names);
    self->previous = written;
    return TL_BTF_COUNTER_ORDINARY;
}

/* As five numbers, each after a blank; and back. */
void tl_btf_counter_write(const TlBtfCounter *self, GString *out);
bool tl_btf_counter_parse(TlBtfCounter *self, TlSlice text);
