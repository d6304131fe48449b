/* The recorder's structure as it lay in the target's memory: a header, a table of objects, a table of symbols, and a
 * ring of slots. The tables tell how things stood at the end. */
#pragma once

#include "tl-cursor.h"

enum {
    TL_CLASSIC_SLOT_SIZE = 4,
};

/* Handles count from 1 within each class. */
typedef enum {
    TL_CLASSIC_QUEUE,
    TL_CLASSIC_SEMAPHORE,
    TL_CLASSIC_MUTEX,
    TL_CLASSIC_TASK,
    TL_CLASSIC_INTERRUPT,
    TL_CLASSIC_TIMER,
    TL_CLASSIC_EVENT_GROUP,
    TL_CLASSIC_STREAM_BUFFER,
    TL_CLASSIC_MESSAGE_BUFFER,
    TL_CLASSIC_NO_CLASS,
} TlClassicClass;

/* Any bytes but NUL, not terminated. */
typedef struct {
    const char *bytes;
    size_t size;
} TlClassicText;

typedef struct {
    const uint8_t *data; /* from the marker on */
    uint64_t offset;     /* of `data` in the input */

    bool big_endian, larger_interrupts_first, has_wrapped, has_floats;
    unsigned minor_version;
    uint32_t frequency_hz; /* may be 0 */
    uint64_t last_ticks;   /* the time of the last event */
    TlClassicText error;   /* why the recorder stopped, if it did */

    struct {
        size_t n_objects, name_size, record_size, start;
    } classes[TL_CLASSIC_NO_CLASS];
    TlCursor objects, symbols, slots;
    size_t next_slot;
} TlClassicImage;

/* Fills in the rest from `data`, in constant time. It is whole only if @needed_size comes out at most @size; otherwise
 * call it again when that many bytes are there. */
bool tl_classic_image_read(TlClassicImage *self, size_t size, uint64_t *needed_size, GError **error);

/* The recorder marks a handle that is in use, but has no name, with a first byte of 1. */
static inline bool tl_classic_text_is_name(TlClassicText text)
{
    return text.size > 0 && text.bytes[0] != '\1';
}

/* Of the handle's last owner. Outside the table the name is empty, and the priority -1. */
TlClassicText tl_classic_image_get_name(const TlClassicImage *self, TlClassicClass class, unsigned handle);
int tl_classic_image_get_priority(const TlClassicImage *self, TlClassicClass class, unsigned handle);

/* `bytes` is NULL if there is no such symbol. A format has the index of its channel's symbol; 0 stands for none. */
TlClassicText tl_classic_image_get_symbol(const TlClassicImage *self, unsigned index);
unsigned tl_classic_image_get_channel(const TlClassicImage *self, unsigned index);

/* The slot at that place, counted from the oldest. */
size_t tl_classic_image_count_slots(const TlClassicImage *self);
const uint8_t *tl_classic_image_get_slot(const TlClassicImage *self, size_t place);
