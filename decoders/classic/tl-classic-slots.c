#include "tl-classic-slots.h"

#include <glib/gi18n.h>

/* A slot is a code, two bytes "first" and "second", and a last one; the last two also read as a half word. */
typedef enum {
    HANDLE_DELTA, /* first, half */
    DELTA_VALUE,  /* first, half */
    MESSAGE,      /* the same */
    HANDLE_VALUE_DELTA,
    EMPTY,
    HIGH_VALUE,
    HIGH_DELTA_8,
    HIGH_DELTA_16,
    WIDE_HANDLE,
    ADDRESS,
    CLOSING_NAME,
    CLOSING_PRIORITY,
} Shape;

enum {
    FIRST_CLOSING_NAME = 0x08,
    FIRST_BUFFER_CLOSING_NAME = 0xE4,
    FIRST_MESSAGE = 0x98,
};

/* Any other code has the first shape. */
static const struct {
    uint8_t first, last, shape;
} shape_rows[] = {
    { 0x00, 0x00, EMPTY },
    { 0x01, 0x01, HIGH_VALUE },
    { 0x03, 0x03, DELTA_VALUE },
    { 0x08, 0x0F, CLOSING_NAME },
    { 0x10, 0x12, EMPTY },
    { 0x13, 0x13, CLOSING_PRIORITY },
    { 0x14, 0x17, EMPTY },
    { 0x88, 0x89, DELTA_VALUE },
    { 0x8D, 0x8F, HANDLE_VALUE_DELTA },
    { 0x94, 0x94, DELTA_VALUE },
    { 0x95, 0x95, ADDRESS },
    { 0x96, 0x96, DELTA_VALUE },
    { 0x97, 0x97, ADDRESS },
    { 0x98, 0xA7, MESSAGE },
    { 0xA8, 0xA8, HIGH_DELTA_8 },
    { 0xA9, 0xA9, HIGH_DELTA_16 },
    { 0xAA, 0xAB, EMPTY },
    { 0xAE, 0xAE, WIDE_HANDLE },
    { 0xAF, 0xAF, EMPTY },
    { 0xB1, 0xB4, HANDLE_VALUE_DELTA },
    { 0xB6, 0xB8, HANDLE_VALUE_DELTA },
    { 0xBA, 0xC1, HANDLE_VALUE_DELTA },
    { 0xC4, 0xCA, HANDLE_VALUE_DELTA },
    { 0xCC, 0xD1, HANDLE_VALUE_DELTA },
    { 0xD3, 0xD8, HANDLE_VALUE_DELTA },
    { 0xE4, 0xE5, CLOSING_NAME },
    { 0xE6, 0xE7, EMPTY },
    { 0xE8, 0xE8, DELTA_VALUE },
    { 0xE9, 0xE9, ADDRESS },
    { 0xEA, 0xEA, HANDLE_VALUE_DELTA },
};

typedef struct {
    uint8_t code, first, second, last;
    uint32_t half;
} Slot;

typedef struct {
    const TlClassicImage *image;
    TlBuilder *builder;
    GArray *records;
    size_t place, n_slots;
    uint64_t ticks;
    uint32_t high_value;
    int wide_handle; /* or -1 */
} Reader;

static Slot read_slot(const TlClassicImage *image, size_t place)
{
    const uint8_t *bytes = tl_classic_image_get_slot(image, place);
    TlCursor half = { bytes, TL_CLASSIC_SLOT_SIZE, 2, image->big_endian };
    return (Slot){ bytes[0], bytes[1], bytes[2], bytes[3], tl_cursor_read_uint(&half, 2) };
}

static TlClassicRecord *add_record(Reader *self, Slot slot, uint32_t delta, uint8_t handle, uint32_t value)
{
    self->ticks += delta;
    TlClassicRecord record = {
        .ticks = self->ticks,
        .place = self->place,
        .value = self->high_value | value,
        .handle = self->wide_handle >= 0 ? self->wide_handle : handle,
        .priority = -1,
        .code = slot.code,
        .closed_class = TL_CLASSIC_NO_CLASS,
    };
    self->high_value = 0;
    self->wide_handle = -1;
    g_array_append_val(self->records, record);
    return &g_array_index(self->records, TlClassicRecord, self->records->len - 1);
}

static void add_message(Reader *self, Slot slot)
{
    TlClassicRecord *record = add_record(self, slot, slot.first, 0, 0);
    size_t n_wanted = slot.code - FIRST_MESSAGE;
    record->value = slot.half;
    record->n_argument_slots = MIN(n_wanted, self->n_slots - self->place - 1);
    self->place += record->n_argument_slots;
    if (record->n_argument_slots < n_wanted)
        tl_builder_warn(self->builder, tl_classic_locate(self->image, record),
                        _("The snapshot ends inside the arguments of a message."));
}

static void add_closing_name(Reader *self, Slot slot)
{
    TlClassicRecord *record = add_record(self, slot, 0, slot.first, 0);
    record->name = slot.half;
    record->closed_class = slot.code >= FIRST_BUFFER_CLOSING_NAME
                               ? slot.code - FIRST_BUFFER_CLOSING_NAME + TL_CLASSIC_STREAM_BUFFER
                               : slot.code - FIRST_CLOSING_NAME;
}

/* For a slot that completes the record before it, unless the ring has overwritten that. */
static void complete_record(Reader *self, Slot slot, Shape shape)
{
    GArray *records = self->records;
    TlClassicRecord *record = records->len > 0 ? &g_array_index(records, TlClassicRecord, records->len - 1) : NULL;
    if (record != NULL && shape == CLOSING_PRIORITY && record->closed_class == TL_CLASSIC_TASK) {
        record->priority = slot.first;
    } else if (record != NULL && shape == ADDRESS && record->code + 1 == slot.code) {
        record->address = self->high_value | (uint32_t)slot.first << 16 | slot.half;
        record->has_address = true;
    }
    self->high_value = 0;
}

static void apply_slot(Reader *self, Slot slot, Shape shape)
{
    switch (shape) {
    case HANDLE_DELTA:
        add_record(self, slot, slot.half, slot.first, 0);
        break;
    case DELTA_VALUE:
        add_record(self, slot, slot.first, 0, slot.half);
        break;
    case MESSAGE:
        add_message(self, slot);
        break;
    case HANDLE_VALUE_DELTA:
        add_record(self, slot, slot.last, slot.first, slot.second);
        break;
    case EMPTY:
        break;
    case HIGH_VALUE:
        self->high_value = slot.half << 16 | (uint32_t)slot.first << 8;
        break;
    case HIGH_DELTA_8:
        self->ticks += (uint32_t)slot.first << 24 | slot.half << 8;
        break;
    case HIGH_DELTA_16:
        self->ticks += slot.half << 16;
        break;
    case WIDE_HANDLE:
        self->wide_handle = (int)slot.half;
        break;
    case CLOSING_NAME:
        add_closing_name(self, slot);
        break;
    case ADDRESS:
    case CLOSING_PRIORITY:
        complete_record(self, slot, shape);
        break;
    }
}

/* The deltas of overwritten events are gone, but the header has the time of the last one. */
static void shift_times(GArray *records, uint64_t last_ticks)
{
    uint64_t shift = 0;
    bool has_event = false;
    for (size_t i = records->len; i > 0; i--) {
        TlClassicRecord *record = &g_array_index(records, TlClassicRecord, i - 1);
        if (!has_event && record->closed_class == TL_CLASSIC_NO_CLASS) {
            shift = last_ticks - MIN(record->ticks, last_ticks);
            has_event = true;
        }
        record->ticks += shift;
    }
}

GArray *tl_classic_read_slots(const TlClassicImage *image, TlBuilder *builder)
{
    uint8_t shapes[UINT8_MAX + 1] = { HANDLE_DELTA };
    for (size_t i = 0; i < G_N_ELEMENTS(shape_rows); i++)
        memset(shapes + shape_rows[i].first, shape_rows[i].shape, shape_rows[i].last - shape_rows[i].first + 1);

    Reader self = { image, builder, g_array_new(FALSE, FALSE, sizeof(TlClassicRecord)), .wide_handle = -1 };
    for (self.n_slots = tl_classic_image_count_slots(image); self.place < self.n_slots; self.place++) {
        Slot slot = read_slot(image, self.place);
        apply_slot(&self, slot, shapes[slot.code]);
    }
    shift_times(self.records, image->last_ticks);
    return self.records;
}
