/* The pieces of a SystemView stream: numbers, strings and packets, read and written.
 *
 *     code  [length]  payload  delta
 *
 * A number has seven bits to a byte, the lowest first. Codes below 24 have no length, so their layouts must be known.
 */
#pragma once

#include "tl-cursor.h"
#include "tl-slice.h"

enum {
    TL_SV_OVERFLOW = 1,
    TL_SV_ISR_ENTER,
    TL_SV_ISR_EXIT,
    TL_SV_RUN,
    TL_SV_STOP_RUN,
    TL_SV_READY,
    TL_SV_BLOCK,
    TL_SV_CREATE,
    TL_SV_TASK_INFO,
    TL_SV_START,
    TL_SV_STOP,
    TL_SV_TIME_CYCLES,
    TL_SV_TIME_US,
    TL_SV_DESCRIPTION,
    TL_SV_MARKER_START,
    TL_SV_MARKER_STOP,
    TL_SV_IDLE,
    TL_SV_ISR_TO_SCHEDULER,
    TL_SV_TIMER_ENTER,
    TL_SV_TIMER_EXIT,
    TL_SV_STACK_INFO,
    TL_SV_MODULE,
    TL_SV_SAMPLE,
    TL_SV_INIT, /* the first with a length */
    TL_SV_NAME_RESOURCE,
    TL_SV_PRINT,
    TL_SV_MODULE_COUNT,
    TL_SV_END_CALL,
    TL_SV_TERMINATE,
    TL_SV_UNUSED,
    TL_SV_EXTENDED, /* its payload begins with one of the next list */
    TL_SV_FIRST_CALL,
    TL_SV_FIRST_MODULE_CODE = 512,
    TL_SV_N_CODES = 4096,
};

enum {
    TL_SV_MARK,
    TL_SV_NAME_MARKER,
    TL_SV_HEAP_DEFINE,
    TL_SV_HEAP_ALLOC,
    TL_SV_HEAP_ALLOC_TAGGED,
    TL_SV_HEAP_FREE,
    TL_SV_REGISTER_DATA,
    TL_SV_N_SUBCODES,
};

enum {
    TL_SV_N_SYNC_ZEROS = 10,
    TL_SV_CORE_BIT = 0x40, /* in a code, where ESP-IDF puts two cores in one stream */
    TL_SV_MAX_PAYLOAD_SIZE = 2048,
};

typedef struct {
    const uint8_t *bytes, *payload; /* borrowed */
    uint32_t size, payload_size;
    uint32_t code, delta;
    uint32_t first; /* the first number of a packet without a length */
    unsigned core;
} TlSvPacket;

typedef enum {
    TL_SV_SOUND,
    TL_SV_UNSOUND,
    TL_SV_SHORT, /* the bytes end before that is clear */
} TlSvSoundness;

TlSvSoundness tl_sv_packet_read(TlSvPacket *self, const uint8_t *data, size_t size, bool has_core_bit);

static inline TlCursor tl_sv_packet_get_payload(const TlSvPacket *self)
{
    return (TlCursor){ self->payload, self->payload_size };
}

/* A number that is cut or has more than 32 bits sets `overrun`. Only a cut one leaves the cursor at its end. */
static inline uint32_t tl_sv_read_number(TlCursor *cursor)
{
    uint32_t number = 0;
    for (unsigned shift = 0; !cursor->overrun && cursor->offset < cursor->size; shift += 7) {
        uint8_t byte = cursor->data[cursor->offset];
        if (shift == 28 && byte > 0x0F)
            break;
        cursor->offset++;
        number |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->overrun = true;
    return 0;
}

/* The text ends at its first NUL. It is empty after an overrun. */
TlSlice tl_sv_read_string(TlCursor *cursor);

/* What an `init` packet says. */
typedef struct {
    uint32_t frequency_hz, cpu_frequency_hz, base, shift;
} TlSvInit;

/* Returns false if the payload is too short, or its shift impossible. */
bool tl_sv_init_read(TlSvInit *self, const TlSvPacket *packet);

static inline uint32_t tl_sv_expand(const TlSvInit *init, uint32_t id)
{
    return (id << init->shift) + init->base;
}

void tl_sv_append_number(GByteArray *out, uint32_t number);
void tl_sv_append_string(GByteArray *out, const char *text);
void tl_sv_append_packet(GByteArray *out, uint32_t code, const uint8_t *payload, size_t size, uint32_t delta);
void tl_sv_append_zeros(GByteArray *out);

/* With a delta of 0. */
void tl_sv_append_description(GByteArray *out, const char *text);
