#include "tl-itm-packets.h"

#include <glib/gi18n.h>
#include <string.h>

#define TPIU_SYNC "\xff\xff\xff\x7f"
#define TPIU_SYNC_WORD 0xffffff7fU

enum {
    SIZE_BITS = 0x03,
    HARDWARE_BIT = 0x04,
    CONTINUATION_BIT = 0x80,
    OVERFLOW_HEADER = 0x70,
    SYNC_ZEROS = 5,
    SYNC_END = 0x80,
    MOST_CONTINUED = 7, /* a global timestamp of 64 bits, with its header */
    TPIU_SYNC_SIZE = 4,
    TPIU_FRAME_SIZE = 16,
};

static TlItmPacket take_payload(TlItmReader *self, uint8_t byte)
{
    self->payload[self->size - self->n_missing--] = byte;
    if (self->n_missing > 0)
        return TL_ITM_NOTHING;
    return self->header & HARDWARE_BIT ? TL_ITM_NOTHING : TL_ITM_DATA;
}

static TlItmPacket take_header(TlItmReader *self, uint8_t byte)
{
    unsigned n_zeros = self->n_zeros;
    self->n_zeros = byte == 0 ? MIN(n_zeros + 1, SYNC_ZEROS) : 0;
    self->header = byte;
    if (byte & SIZE_BITS) {
        self->port = byte >> 3;
        self->size = self->n_missing = 1 << ((byte & SIZE_BITS) - 1);
    } else if (byte & CONTINUATION_BIT && !(byte == SYNC_END && n_zeros > 0)) {
        self->n_continued = 1;
    }
    if (byte == OVERFLOW_HEADER)
        return TL_ITM_OVERFLOW;
    return byte != 0 && n_zeros > 0 && n_zeros < SYNC_ZEROS ? TL_ITM_DAMAGE : TL_ITM_NOTHING;
}

static TlItmPacket take(TlItmReader *self, uint8_t byte)
{
    if (self->n_missing > 0)
        return take_payload(self, byte);
    if (self->n_continued == 0)
        return take_header(self, byte);
    bool is_too_long = byte & CONTINUATION_BIT && self->n_continued == MOST_CONTINUED;
    self->n_continued = byte & CONTINUATION_BIT && !is_too_long ? self->n_continued + 1 : 0;
    return is_too_long ? TL_ITM_DAMAGE : TL_ITM_NOTHING;
}

/* Only a packet of one word can hold the TPIU's sync. */
TlItmPacket tl_itm_reader_take(TlItmReader *self, uint8_t byte)
{
    TlItmPacket packet = take(self, byte);
    self->latest = self->latest << 8 | byte;
    bool ends_word = self->n_missing == 0 && self->size == TL_ITM_MOST_PAYLOAD && self->header & SIZE_BITS;
    return self->latest == TPIU_SYNC_WORD && !ends_word ? TL_ITM_TPIU_SYNC : packet;
}

/* The sync is also the largest int, so one in the middle proves nothing: most must lie whole frames apart. */
bool tl_itm_is_in_tpiu_frames(const uint8_t *data, size_t size)
{
    size_t n_syncs = 0, n_in_step = 0;
    const uint8_t *next = data;
    for (const uint8_t *sync; (sync = memmem(next, size - (next - data), TPIU_SYNC, TPIU_SYNC_SIZE)) != NULL;) {
        if (sync == data)
            return true;
        n_in_step += n_syncs++ > 0 && (sync - next) % TPIU_FRAME_SIZE == 0;
        next = sync + TPIU_SYNC_SIZE;
    }
    return n_in_step >= 2 && 2 * n_in_step > n_syncs;
}

const char *tl_itm_get_tpiu_advice(void)
{
    return _("This is SWO output in the TPIU’s frames, which cannot be read. Turn the TPIU’s formatter off and record "
             "again: in OpenOCD, give “-formatter 0” to the TPIU’s “configure” command.");
}
