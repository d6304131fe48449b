/* Finds the packets of one stream, and its way back to them after damage.
 *
 * Nearly any bytes read as packets, so a packet is trusted if it is like earlier ones or many sound ones follow it. The
 * answer depends on the bytes alone, never on how they were divided into pieces. */
#pragma once

#include "tl-decoding.h"
#include "tl-sv-seam.h"

/* The bytes at hand, with their offsets in the input. */
typedef struct {
    const uint8_t *data;
    uint64_t start, end;
    bool is_last;
} TlSvWindow;

typedef struct TlSvFramer TlSvFramer;

/* With @warns_of_lead, bytes before the first start mark get a warning. */
TlSvFramer *tl_sv_framer_new(TlDecoding *decoding, uint64_t offset, bool has_core_bit, bool warns_of_lead);
void tl_sv_framer_free(TlSvFramer *self);

/* Fills in all but what comes from the clock. Returns false if the window holds no further packet that is certain. */
bool tl_sv_framer_next(TlSvFramer *self, const TlSvWindow *window, TlSvRecord *record);

/* The next window must not start after this. */
uint64_t tl_sv_framer_get_needed_offset(const TlSvFramer *self);

/* Of the latest preamble. */
const TlSvSeam *tl_sv_framer_get_seam(const TlSvFramer *self);

/* Bytes are missing before @offset, up to which a last window has been read. */
void tl_sv_framer_mark_gap(TlSvFramer *self, uint64_t offset);

/* What has come after the latest packet, and where. */
TlSvBreak tl_sv_framer_get_break(const TlSvFramer *self, uint64_t *offset);
