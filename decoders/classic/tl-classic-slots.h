/* Joins the four-byte slots into records. A number that does not fit its slot has its high bits in one before it, and
 * what is known about an allocation or a deletion follows in further ones. */
#pragma once

#include "tl-builder.h"
#include "tl-classic-image.h"

typedef struct {
    uint64_t ticks;
    uint32_t place; /* of its slot */
    uint32_t value, address;
    uint16_t handle;
    uint16_t name;    /* the symbol that names the handle's owner at this time, or 0 if the table does */
    int16_t priority; /* of that task after the event, or -1 */
    uint8_t code;
    uint8_t n_argument_slots; /* of a message, which follow its own */
    uint8_t closed_class;     /* TL_CLASSIC_NO_CLASS for an event; else it only gives the `name` of a deleted object */
    bool has_address;
} TlClassicRecord;

/* Returns: (transfer full): each TlClassicRecord, oldest first. Only those that are no event have `name` and
 * `priority` set. */
GArray *tl_classic_read_slots(const TlClassicImage *image, TlBuilder *builder);

static inline TlPlace tl_classic_locate(const TlClassicImage *image, const TlClassicRecord *record)
{
    return TL_AT_BYTE(image->offset + (tl_classic_image_get_slot(image, record->place) - image->data));
}
