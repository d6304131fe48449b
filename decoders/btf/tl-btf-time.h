/* The time field. Times reach 2^60 ns, and more in picoseconds, so they are scaled as digits and never as doubles. */
#pragma once

#include "tl-btf-counter.h"

typedef enum {
    TL_BTF_TIME_NONE,
    TL_BTF_TIME_EXACT,   /* [-]digits[.digits] */
    TL_BTF_TIME_ROUNDED, /* 1.23457E+11, as a spreadsheet writes it */
} TlBtfTimeForm;

typedef struct {
    TlSlice text;
    bool is_integer; /* without a fraction, and short enough for `integer` */
    bool has_comma;  /* it would be a time, but for that or a second point */
    int64_t integer;
} TlBtfTime;

TlBtfTimeForm tl_btf_time_parse(TlBtfTime *self, TlSlice text);

typedef struct {
    const char *word;
    const char *title; /* translate it with gettext() */
    int exponent;      /* the unit is 10^exponent ns */
} TlBtfScale;

/* The scale that a value of "#timeScale" names, or NULL. */
const TlBtfScale *tl_btf_scale_find(TlSlice word);

/* Follows the times of one input in the order of its lines. A zeroed one counts nanoseconds. */
typedef struct {
    int exponent;
    TlBtfCounter counter;
    TlBtfCounterOutcome outcome; /* of the latest time */
} TlBtfClock;

/* Reads an exact time, rounded down to nanoseconds. Returns false if it lies outside what a trace can hold.
 * @has_known_names: earlier lines had this one's source and target. */
bool tl_btf_clock_read(TlBtfClock *self, const TlBtfTime *time, bool has_known_names, int64_t *time_ns);
