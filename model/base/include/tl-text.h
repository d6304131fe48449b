/* Text that came from a trace. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Appends @bytes as valid UTF-8: each broken sequence, and each NUL, becomes one U+FFFD. */
void tl_text_append_valid(GString *out, const char *bytes, size_t size);

/* Whether a character would control a terminal, or break or reorder its line. */
bool tl_text_is_unsafe(gunichar c);

/* Appends valid UTF-8 for one line of a screen or a terminal: control characters become their pictures, such as ␊,
 * and characters that would reorder or break the line become U+FFFD. */
void tl_text_append_printable(GString *out, const char *text);
char *tl_text_dup_printable(const char *text);

/* The shortest digits that read back as @real, whatever the locale. */
void tl_text_append_real(GString *out, double real);

/* Orders names as people do: "worker-2" comes before "worker-10". */
int tl_text_compare_naturally(const char *a, const char *b);

/* Whether @text holds @part, in any case. Both are valid UTF-8. */
bool tl_text_contains(const char *text, const char *part);

/* Appends one printable CSV field. A spreadsheet would run text that begins like a formula, so that gets an apostrophe.
 */
void tl_text_append_csv(GString *out, const char *text);

/* Reads a number of bytes, such as "256", "256B", "1.5 kB" or "4KiB". */
bool tl_size_parse(const char *text, int64_t *size);
