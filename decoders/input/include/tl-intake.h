/* The front of a byte stream: holds bytes until their format is clear, then passes everything to its decoder.
 * A wrapper such as gzip feeds an intake of its own. */
#pragma once

#include "tl-format.h"

typedef struct TlIntake TlIntake;

TlIntake *tl_intake_new(TlDecoding *decoding);
void tl_intake_free(TlIntake *self);

bool tl_intake_feed(TlIntake *self, const uint8_t *data, size_t size, GError **error);

/* Says that the link was down after the bytes so far. Returns false on a refusal, as feeding does. */
bool tl_intake_mark_gap(TlIntake *self, GError **error);

/* Says that the next bytes are of another of the files that the format has listed. */
bool tl_intake_end_file(TlIntake *self, GError **error);

/* NULL until it is clear. */
const TlFormat *tl_intake_get_format(const TlIntake *self);

bool tl_intake_finish(TlIntake *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlIntake, tl_intake_free)
