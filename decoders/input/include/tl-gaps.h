/* What a capture knows and the board's bytes cannot show: where the link was down, the board fell silent, or the
 * computer slept.
 *
 * The capture stays those bytes alone, so this lies beside it as "CAPTURE.gaps". It also says that the file is one
 * board's output. Version 1 has only the first kind of line. A line of an unknown kind is passed over, so the last
 * needs no version of its own.
 *
 *     tracelane-gaps 2
 *     1024                         the link was down after this many bytes; in rising order
 *     silent 4096 4900000000       after that many, nothing came for this many ns, which the trace does not show
 *     disconnected 4096 2000000    the same, and the link was still down when the capture ended
 *     slept 1024 60000000000       the computer slept for this many ns; the first kind of line says where the gaps are
 */
#pragma once

#include "tl-builder.h"

#include <gio/gio.h>
#include <stdbool.h>

#define TL_GAPS_SUFFIX ".gaps"

typedef enum {
    TL_SILENCE_SILENT,
    TL_SILENCE_DISCONNECTED,
    TL_SILENCE_SLEPT,
} TlSilenceKind;

typedef struct {
    uint64_t offset;
    int64_t ns;
    TlSilenceKind kind;
} TlSilence;

/* Returns: (transfer full): the uint64_t offsets at which the link was down, or NULL if the capture has no such
 * file. */
GArray *tl_gaps_read(const char *capture_path);

/* The same, and appends its TlSilence to @silences, which may be NULL. */
GArray *tl_gaps_read_with_silences(const char *capture_path, GArray *silences);

/* Makes a doubt of each silence within the capture's @size bytes, so that no rule passes. */
void tl_gaps_doubt_silences(const char *capture_path, uint64_t size, TlBuilder *builder);

/* @silences are TlSilence. Neither of these touches a file of that name that is something else. */
bool tl_gaps_write(const char *capture_path, const GArray *offsets, const GArray *silences, GError **error);
void tl_gaps_remove(const char *capture_path);

/* Returns: (transfer full): a translated sentence. */
char *tl_silence_dup_text(const TlSilence *self);
