/* Cuts the stream after one header into records, and finds where records begin again after damage.
 *
 * PSF has no sync byte and no checksum, only a counter for each core. So when a counter jumps, the framer looks for
 * an anchor: a header, or a place from which records are in sequence. If stepping on from the jump lands on the
 * anchor, the target only dropped events. Otherwise bytes were lost or added, and the records on both sides of the
 * damage are discarded with it, since either may hold foreign bytes. That is why one record is always held back.
 *
 * Padding between or after records is passed over. The counters say whether it has replaced any. */
#pragma once

#include "tl-builder.h"
#include "tl-psf-record.h"

/* The part of the input that is in memory. All offsets count from the start of the input. */
typedef struct {
    const uint8_t *data;
    uint64_t start, end;
    bool is_last; /* nothing follows `end` */
} TlPsfWindow;

typedef enum {
    TL_PSF_FRAMER_WAITS, /* for more bytes */
    TL_PSF_FRAMER_AT_HEADER,
    TL_PSF_FRAMER_AT_END,
} TlPsfFramerResult;

typedef struct TlPsfFramer TlPsfFramer;

/* @header is borrowed. The first record is at @offset. */
TlPsfFramer *tl_psf_framer_new(TlBuilder *builder, const TlPsfHeader *header, uint64_t offset, TlPsfRecordFunc func,
                               void *data);
void tl_psf_framer_free(TlPsfFramer *self);

/* Passes on every record that is known to be sound. It may be run again only after TL_PSF_FRAMER_WAITS. */
TlPsfFramerResult tl_psf_framer_run(TlPsfFramer *self, const TlPsfWindow *window);

/* The first byte that the next window must hold; at a header, where that starts. */
uint64_t tl_psf_framer_get_needed_offset(const TlPsfFramer *self);

/* A bit for each core that has had no record since it lost one to damage. */
unsigned tl_psf_framer_get_damaged_cores(const TlPsfFramer *self);

/* If the stream has ended inside a record, a bit for each core that it had records of. */
unsigned tl_psf_framer_get_cut_cores(const TlPsfFramer *self);
