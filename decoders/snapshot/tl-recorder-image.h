/* The recorder's structure as it lay in the target's memory: a header, a table of objects, a table of symbols, and a
 * ring of slots. The tables tell how things stood at the end. */
#pragma once

#include "tl-cursor.h"

enum {
    TL_RECORDER_SLOT_SIZE = 4,
};

/* Handles count from 1 within each class. */
typedef enum {
    TL_RECORDER_QUEUE,
    TL_RECORDER_SEMAPHORE,
    TL_RECORDER_MUTEX,
    TL_RECORDER_TASK,
    TL_RECORDER_INTERRUPT,
    TL_RECORDER_TIMER,
    TL_RECORDER_EVENT_GROUP,
    TL_RECORDER_STREAM_BUFFER,
    TL_RECORDER_MESSAGE_BUFFER,
    TL_RECORDER_NO_CLASS,
} TlRecorderClass;

/* Any bytes but NUL, not terminated. */
typedef struct {
    const char *bytes;
    size_t size;
} TlRecorderText;

typedef struct {
    const uint8_t *data; /* from the marker on */
    uint64_t offset;     /* of `data` in the input */

    bool big_endian, larger_interrupts_first, has_wrapped, has_floats;
    unsigned minor_version;
    uint32_t frequency_hz; /* may be 0 */
    uint64_t last_ticks;   /* the time of the last event */
    TlRecorderText error;  /* why the recorder stopped, if it did */

    struct {
        size_t n_objects, name_size, record_size, start;
    } classes[TL_RECORDER_NO_CLASS];
    TlCursor objects, symbols, slots;
    size_t next_slot;
} TlRecorderImage;

/* Fills in the rest from `data`, in constant time. It is whole only if @needed_size comes out at most @size; otherwise
 * call it again when that many bytes are there. */
bool tl_recorder_image_read(TlRecorderImage *self, size_t size, uint64_t *needed_size, GError **error);

/* The recorder marks a handle that is in use, but has no name, with a first byte of 1. */
static inline bool tl_recorder_text_is_name(TlRecorderText text)
{
    return text.size > 0 && text.bytes[0] != '\1';
}

/* Of the handle's last owner. Outside the table the name is empty, and the priority -1. */
TlRecorderText tl_recorder_image_get_name(const TlRecorderImage *self, TlRecorderClass class, unsigned handle);
int tl_recorder_image_get_priority(const TlRecorderImage *self, TlRecorderClass class, unsigned handle);

/* `bytes` is NULL if there is no such symbol. A format has the index of its channel's symbol; 0 stands for none. */
TlRecorderText tl_recorder_image_get_symbol(const TlRecorderImage *self, unsigned index);
unsigned tl_recorder_image_get_channel(const TlRecorderImage *self, unsigned index);

/* The slot at that place, counted from the oldest. */
size_t tl_recorder_image_count_slots(const TlRecorderImage *self);
const uint8_t *tl_recorder_image_get_slot(const TlRecorderImage *self, size_t place);
