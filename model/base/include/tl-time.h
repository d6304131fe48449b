/* Time is int64_t nanoseconds on the trace's own clock. This is the one place that writes and reads it as text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* About 146 years either way, so that the difference of any two times fits an int64_t. */
#define TL_TIME_MAX (((int64_t)1 << 62) - 1)
#define TL_TIME_MIN (-TL_TIME_MAX)

typedef struct {
    int64_t start_ns, end_ns;
} TlRange;

/* Returned by value, so that `tl_duration_format(ns).text` can be an argument. */
typedef struct {
    char text[48];
} TlTimeText;

static inline int64_t tl_range_length(TlRange range)
{
    return range.end_ns - range.start_ns;
}

static inline TlRange tl_range_clip(TlRange range, TlRange bounds)
{
    return (TlRange){ CLAMP(range.start_ns, bounds.start_ns, bounds.end_ns),
                      CLAMP(range.end_ns, bounds.start_ns, bounds.end_ns) };
}

/* floor(ticks x 10^9 / frequency), at most TL_TIME_MAX. */
int64_t tl_time_from_ticks(uint64_t ticks, uint64_t frequency_hz);

/* The largest of 1 ns, 1 µs, 1 ms and 1 s that @ns holds at least once. */
int64_t tl_duration_get_unit(int64_t ns);

/* "24.45 ms": four significant digits. */
TlTimeText tl_duration_format(int64_t ns);

/* "24.4462 ms": every digit. */
TlTimeText tl_duration_format_exact(int64_t ns);

/* @ns in @unit_ns, cut to the digits that @resolution_ns needs. Trailing zeros stay, so that a column aligns. */
TlTimeText tl_duration_format_in(int64_t ns, int64_t unit_ns, int64_t resolution_ns);

/* "≥ 24.45 ms" if @is_bound, else @figure itself. */
TlTimeText tl_bound_format(TlTimeText figure, bool is_bound);

/* Reads "1.5s", "20 ms", "300µs", "7ns" or "0". Digits below a nanosecond are dropped. */
bool tl_duration_parse(const char *text, int64_t *ns);

/* Reads a duration, which counts from @origin_ns, or "@N", which is N on the trace's clock. */
bool tl_time_parse(const char *text, int64_t origin_ns, int64_t *time_ns);

/* "2.5 MHz": every digit. */
TlTimeText tl_frequency_format(uint64_t frequency_hz);

enum {
    TL_WHOLE_SHARE = 1000000000,
};

/* Reads "30%" or "0.5 %" as so many parts of TL_WHOLE_SHARE. */
bool tl_share_parse(const char *text, int64_t *share);

/* "34.1%". Only none is "0%", and only all is "100%". */
TlTimeText tl_share_format(int64_t part, int64_t whole);
