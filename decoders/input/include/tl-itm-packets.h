/* Takes apart the packets of Arm's Instrumentation Trace Macrocell, as its SWO pin sends them with the TPIU's formatter
 * off. It begins at the first byte, since many targets never send a sync. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TL_ITM_N_PORTS = 32,
    TL_ITM_MOST_PAYLOAD = 4,
};

typedef enum {
    TL_ITM_NOTHING,   /* the packet goes on; or it was a sync, a timestamp or one of the hardware's own */
    TL_ITM_DATA,      /* the program wrote `size` bytes of `payload` to `port` */
    TL_ITM_OVERFLOW,  /* the target dropped packets */
    TL_ITM_DAMAGE,    /* these bytes cannot be a packet, so the link has lost some */
    TL_ITM_TPIU_SYNC, /* the formatter is on */
} TlItmPacket;

/* All zeros at the start of a stream. */
typedef struct {
    uint8_t port, size;
    uint8_t payload[TL_ITM_MOST_PAYLOAD];

    uint8_t header, n_missing, n_zeros, n_continued;
    uint32_t latest; /* four bytes, the last of them lowest */
} TlItmReader;

/* Returns what @byte completes. */
TlItmPacket tl_itm_reader_take(TlItmReader *self, uint8_t byte);

/* Whether these bytes, in which no trace was found, have the syncs of the TPIU's formatter. */
bool tl_itm_is_in_tpiu_frames(const uint8_t *data, size_t size);

/* Translated: the setting to change then. */
const char *tl_itm_get_tpiu_advice(void);
