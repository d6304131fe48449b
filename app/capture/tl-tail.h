/* The latest bytes of a recording, with the seams and gaps among them, so that they can be decoded by themselves. */
#pragma once

#include "tl-intake.h"

typedef struct {
    size_t least_size; /* that stays when it is trimmed */
    uint64_t offset;   /* of the first byte, in the recording */
    GByteArray *bytes;
    GArray *seams; /* TlSeam, rising. The recording's start counts as one, without a preamble */
    GArray *gaps;  /* the uint64_t offsets at which the connection was down */
} TlTail;

TlTail tl_tail_make(size_t least_size);
void tl_tail_clear(TlTail *self);

static inline uint64_t tl_tail_get_end(const TlTail *self)
{
    return self->offset + self->bytes->len;
}

/* NULL if it has none, as when the stream cannot be cut. */
static inline const TlSeam *tl_tail_get_first_seam(const TlTail *self)
{
    return self->seams->len > 0 ? &g_array_index(self->seams, TlSeam, 0) : NULL;
}

void tl_tail_append(TlTail *self, const uint8_t *data, size_t size);
void tl_tail_mark_gap(TlTail *self);

/* It takes the first seam from this offset on, and ignores earlier ones. */
uint64_t tl_tail_get_wanted_offset(const TlTail *self);
void tl_tail_add_seam(TlTail *self, const TlSeam *seam);

/* So that nothing is decoded again from before the next seam. */
void tl_tail_forget_seams(TlTail *self);

/* Feeds the first seam's preamble, and all that follows that seam, also past a refusal. */
bool tl_tail_play(const TlTail *self, TlIntake *intake, GError **error);
