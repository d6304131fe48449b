/* Each writer takes the steps of a walk until there are no more, and appends to its `out`. */
#pragma once

#include "tl-walk.h"

void tl_export_write_btf(TlWalk *walk);
void tl_export_write_perfetto(TlWalk *walk);
void tl_export_write_vcd(TlWalk *walk);

/* printf() would take most of a text export's time. */
static inline void tl_export_append_integer(GString *out, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *end = digits + sizeof digits;
    char *first = end;
    for (uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number; rest > 0 || first == end; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    g_string_append_len(out, first, end - first);
}
