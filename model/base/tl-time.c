#include "tl-time.h"

#include <inttypes.h>
#include <string.h>

#define SECOND_NS INT64_C(1000000000)

static const struct {
    const char *name;
    int64_t ns;
} units[] = {
    /* The first name of a size is the one that is written. */
    { "ns", 1 },
    { "µs", 1000 },
    { "μs", 1000 },
    { "us", 1000 },
    { "ms", 1000000 },
    { "s", SECOND_NS },
    { "min", 60 * SECOND_NS },
    { "h", 3600 * SECOND_NS },
};

int64_t tl_time_from_ticks(uint64_t ticks, uint64_t frequency_hz)
{
    uint64_t product;
    unsigned __int128 ns = __builtin_mul_overflow(ticks, SECOND_NS, &product)
                               ? (unsigned __int128)ticks * SECOND_NS / frequency_hz
                               : product / frequency_hz;
    return ns > TL_TIME_MAX ? TL_TIME_MAX : (int64_t)ns;
}

static uint64_t magnitude(int64_t ns)
{
    return ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
}

int64_t tl_duration_get_unit(int64_t ns)
{
    int64_t unit = 1;
    while (unit < SECOND_NS && magnitude(ns) >= (uint64_t)unit * 1000)
        unit *= 1000;
    return unit;
}

TlTimeText tl_duration_format_in(int64_t ns, int64_t unit_ns, int64_t resolution_ns)
{
    TlTimeText out;
    uint64_t size = magnitude(ns);
    int length = g_snprintf(out.text, sizeof out.text, "%s%" PRIu64, ns < 0 ? "−" : "", size / unit_ns);
    if (unit_ns > resolution_ns)
        out.text[length++] = '.';
    for (int64_t place = unit_ns; place > MAX(resolution_ns, 1); place /= 10)
        out.text[length++] = (char)('0' + size / (place / 10) % 10);

    size_t unit = 0;
    while (units[unit].ns != unit_ns)
        unit++;
    g_snprintf(out.text + length, sizeof out.text - length, " %s", units[unit].name);
    return out;
}

TlTimeText tl_duration_format_exact(int64_t ns)
{
    int64_t unit = tl_duration_get_unit(ns);
    int64_t resolution = unit;
    while (ns % resolution != 0)
        resolution /= 10;
    return tl_duration_format_in(ns, unit, resolution);
}

TlTimeText tl_frequency_format(uint64_t frequency_hz)
{
    static const char *const names[] = { "Hz", "kHz", "MHz", "GHz" };
    size_t unit = 0;
    uint64_t unit_hz = 1;
    for (; unit + 1 < G_N_ELEMENTS(names) && frequency_hz / unit_hz >= 1000; unit++)
        unit_hz *= 1000;
    TlTimeText out;
    int length = g_snprintf(out.text, sizeof out.text, "%" PRIu64, frequency_hz / unit_hz);
    if (frequency_hz % unit_hz != 0)
        out.text[length++] = '.';
    for (uint64_t place = unit_hz; frequency_hz % place != 0; place /= 10)
        out.text[length++] = (char)('0' + frequency_hz / (place / 10) % 10);
    g_snprintf(out.text + length, sizeof out.text - length, " %s", names[unit]);
    return out;
}

TlTimeText tl_duration_format(int64_t ns)
{
    int64_t step = 1;
    while (magnitude(ns) / step >= 10000 && step < SECOND_NS)
        step *= 10;
    int64_t rounded = (int64_t)MIN((magnitude(ns) + step / 2) / step, (uint64_t)(INT64_MAX / step)) * step;
    return tl_duration_format_exact(ns < 0 ? -rounded : rounded);
}

static int64_t find_unit(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(name, units[i].name) == 0)
            return units[i].ns;
    return 0;
}

bool tl_duration_parse(const char *text, int64_t *ns)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (strcmp(trimmed, "0") == 0) {
        *ns = 0;
        return true;
    }

    const char *c = trimmed;
    unsigned __int128 digits = 0;
    unsigned __int128 divisor = 1;
    for (; g_ascii_isdigit(*c) && digits <= TL_TIME_MAX; c++)
        digits = digits * 10 + (*c - '0');
    bool has_digits = c != trimmed;
    if (*c == '.') {
        for (c++; g_ascii_isdigit(*c); c++) {
            has_digits = true;
            if (digits <= TL_TIME_MAX && divisor <= TL_TIME_MAX) {
                digits = digits * 10 + (*c - '0');
                divisor *= 10;
            }
        }
    }
    int64_t unit = find_unit(c + strspn(c, " "));
    if (!has_digits || unit == 0 || digits * unit / divisor > TL_TIME_MAX)
        return false;
    *ns = (int64_t)(digits * unit / divisor);
    return true;
}

bool tl_time_parse(const char *text, int64_t origin_ns, int64_t *time_ns)
{
    if (text[0] == '@')
        return g_ascii_string_to_signed(text + 1, 10, TL_TIME_MIN, TL_TIME_MAX, time_ns, NULL);
    int64_t offset_ns;
    if (!tl_duration_parse(text, &offset_ns))
        return false;
    *time_ns = MIN(origin_ns + offset_ns, TL_TIME_MAX);
    return true;
}

TlTimeText tl_share_format(int64_t part, int64_t whole)
{
    if (part <= 0 || whole <= 0)
        return (TlTimeText){ "0%" };
    if (part == whole)
        return (TlTimeText){ "100%" };
    int64_t tenths = (int64_t)MIN(((unsigned __int128)part * 2000 / whole + 1) / 2, INT64_MAX);
    if (tenths == 0)
        return (TlTimeText){ "<0.1%" };
    if (tenths == 1000 && part < whole)
        return (TlTimeText){ ">99.9%" };
    TlTimeText out;
    g_snprintf(out.text, sizeof out.text, "%" PRId64 ".%d%%", tenths / 10, (int)(tenths % 10));
    return out;
}

bool tl_share_parse(const char *text, int64_t *share)
{
    size_t n_digits = strspn(text, "0123456789.");
    const char *sign = text + n_digits + strspn(text + n_digits, " ");
    /* A percent has as many parts as a hundredth of a second has nanoseconds. */
    g_autofree char *seconds = g_strdup_printf("%.*ss", (int)MIN(n_digits, G_MAXINT), text);
    if (strcmp(sign, "%") != 0 || !tl_duration_parse(seconds, share))
        return false;
    *share /= 100;
    return true;
}

TlTimeText tl_bound_format(TlTimeText figure, bool is_bound)
{
    TlTimeText out;
    g_snprintf(out.text, sizeof out.text, "%s%.42s", is_bound ? "≥ " : "", figure.text);
    return out;
}
