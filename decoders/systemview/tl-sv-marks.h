/* The places at which a stream can be taken up, whatever came before. Each begins with 4 to 10 zeros.
 *
 * A start mark is the recorder's: `start` and `init` follow. The others are written by a capture, since the stream has
 * no counter that would show a gap: a `description` follows, which reads "Tracelane=gap 1" or "Tracelane=silence 1". */
#pragma once

#include "tl-part-format.h"
#include "tl-sv-packet.h"

typedef enum {
    TL_SV_NO_MARK, /* none begins before `offset`, and further bytes must tell whether one does there */
    TL_SV_START_MARK,
    TL_SV_GAP_MARK,
    TL_SV_SILENCE_MARK,
} TlSvMarkKind;

typedef struct {
    TlSvMarkKind kind;
    size_t offset;
    size_t n_zeros;
    size_t size; /* with the zeros and the packets */
    TlSvInit init;
} TlSvMark;

/* Finds the first. */
TlSvMark tl_sv_mark_find(const uint8_t *data, size_t size, bool has_core_bit);

/* Finds the first start mark with at least so many zeros. */
TlSvMark tl_sv_mark_find_start(const uint8_t *data, size_t size, size_t least_zeros);

/* Returns: (transfer full): the bytes of a capture's mark; none for one that this format has no need of. */
GBytes *tl_sv_mark_dup(TlMark mark);

/* The size of the zeros and the target's greetings with which these bytes begin. Unless they are the last, it leaves
 * out what may be the start of a greeting, and then sets @needs_more. */
size_t tl_sv_skip_filler(const uint8_t *data, size_t size, bool is_last, bool *needs_more);
