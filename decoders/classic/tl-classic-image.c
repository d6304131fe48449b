#include "tl-classic-image.h"

#include "tl-decoding.h"
#include "tl-percepio.h"

#include <glib/gi18n.h>

enum {
    FREERTOS_KERNEL = 0x1AA1,
    NEW_HEADER_SIZE = 64, /* from minor version 7 */
    OLD_HEADER_SIZE = 84,
    MARK_SIZE = 4,
    HASH_TABLE_SIZE = 128,
    ERROR_TEXT_SIZE = 80,
    SYMBOL_HEAD_SIZE = 4,
    FLOAT_ONE = 0x3F800000,
};

/* A cursor that remembers how far the first read that failed would have reached. */
typedef struct {
    TlCursor cursor;
    uint64_t needed_size;
} Reader;

static TlCursor take(Reader *self, uint64_t size)
{
    if (!self->cursor.overrun)
        self->needed_size = self->cursor.offset + size;
    const uint8_t *data = tl_cursor_take(&self->cursor, size);
    return (TlCursor){ data, data != NULL ? size : 0, 0, self->cursor.big_endian, data == NULL };
}

static uint32_t take_word(Reader *self)
{
    TlCursor word = take(self, 4);
    return tl_cursor_read_uint(&word, 4);
}

static uint64_t pad(uint64_t size)
{
    return (size + 3) & ~UINT64_C(3);
}

static TlClassicText read_text(TlCursor *cursor, size_t size)
{
    const char *bytes = (const char *)tl_cursor_take(cursor, size);
    return (TlClassicText){ bytes, bytes != NULL ? strnlen(bytes, size) : 0 };
}

/* Returns the number of slots. */
static uint32_t read_header(TlClassicImage *self, Reader *reader, TlCursor header)
{
    self->minor_version = tl_cursor_read_uint(&header, 1);
    self->larger_interrupts_first = tl_cursor_read_uint(&header, 1) != 0;
    tl_cursor_take(&header, 8); /* the size of it all, and the slots ever written */
    uint32_t capacity = tl_cursor_read_uint(&header, 4);
    self->next_slot = tl_cursor_read_uint(&header, 4);
    self->has_wrapped = tl_cursor_read_uint(&header, 4) != 0;
    self->frequency_hz = tl_cursor_read_uint(&header, 4);
    self->last_ticks = tl_cursor_read_uint(&header, 4);
    self->last_ticks += tl_cursor_read_uint(&header, 4) * self->frequency_hz;
    if (take_word(reader) != 0xF0F0F0F0)
        take(reader, OLD_HEADER_SIZE - NEW_HEADER_SIZE);
    return capacity;
}

static void read_objects(TlClassicImage *self, Reader *reader)
{
    size_t count_size = take_word(reader) != 0 ? 2 : 1;
    uint64_t n_classes = take_word(reader);
    uint32_t size = take_word(reader);
    TlCursor counts = take(reader, pad(n_classes * count_size));
    TlCursor name_sizes = take(reader, pad(n_classes));
    TlCursor record_sizes = take(reader, pad(n_classes));
    TlCursor starts = take(reader, pad(n_classes * 2));
    for (size_t i = 0; i < MIN(n_classes, G_N_ELEMENTS(self->classes)); i++) {
        self->classes[i].n_objects = tl_cursor_read_uint(&counts, count_size);
        self->classes[i].name_size = tl_cursor_read_uint(&name_sizes, 1);
        self->classes[i].record_size = tl_cursor_read_uint(&record_sizes, 1);
        self->classes[i].start = tl_cursor_read_uint(&starts, 2);
    }
    self->objects = take(reader, pad(size));
}

static void read_symbols(TlClassicImage *self, Reader *reader)
{
    take(reader, MARK_SIZE);
    uint32_t size = take_word(reader);
    take_word(reader); /* how much is in use */
    self->symbols = take(reader, pad(size));
    take(reader, HASH_TABLE_SIZE);
}

static void read_status(TlClassicImage *self, Reader *reader)
{
    self->has_floats = take_word(reader) == FLOAT_ONE;
    bool has_error = take_word(reader) != 0;
    take(reader, MARK_SIZE);
    TlCursor text = take(reader, ERROR_TEXT_SIZE);
    if (has_error)
        self->error = read_text(&text, ERROR_TEXT_SIZE);
}

bool tl_classic_image_read(TlClassicImage *self, size_t size, uint64_t *needed_size, GError **error)
{
    *needed_size = NEW_HEADER_SIZE;
    if (size < NEW_HEADER_SIZE)
        return true;
    self->big_endian = self->data[TL_PERCEPIO_MARKER_SIZE] == FREERTOS_KERNEL >> 8;
    Reader reader = { { self->data, size, TL_PERCEPIO_MARKER_SIZE, self->big_endian } };
    TlCursor header = take(&reader, NEW_HEADER_SIZE - TL_PERCEPIO_MARKER_SIZE);
    unsigned kernel = tl_cursor_read_uint(&header, 2);
    if (kernel != FREERTOS_KERNEL)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The snapshot comes from a kernel with the id 0x%04X. Tracelane reads snapshots of FreeRTOS "
                           "only. Record in streaming mode instead."),
                         kernel);

    uint64_t capacity = read_header(self, &reader, header);
    read_objects(self, &reader);
    read_symbols(self, &reader);
    read_status(self, &reader);
    /* This mark is in its place only if all sizes before it were right. */
    if ((take_word(&reader) != 0xF3F3F3F3 && !reader.cursor.overrun) || self->next_slot > capacity)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The header of the snapshot at byte %lu is damaged: its sizes do not fit its tables. Halt "
                           "the target, and copy the memory again."),
                         (unsigned long)self->offset);
    self->slots = take(&reader, capacity * TL_CLASSIC_SLOT_SIZE);
    *needed_size = reader.needed_size;
    return true;
}

static TlCursor find_object(const TlClassicImage *self, TlClassicClass class, unsigned handle)
{
    TlCursor cursor = self->objects;
    cursor.overrun = handle == 0 || handle > self->classes[class].n_objects;
    tl_cursor_seek(&cursor, self->classes[class].start + (handle - 1) * self->classes[class].record_size);
    return cursor;
}

TlClassicText tl_classic_image_get_name(const TlClassicImage *self, TlClassicClass class, unsigned handle)
{
    TlCursor cursor = find_object(self, class, handle);
    return read_text(&cursor, self->classes[class].name_size);
}

int tl_classic_image_get_priority(const TlClassicImage *self, TlClassicClass class, unsigned handle)
{
    TlCursor cursor = find_object(self, class, handle);
    tl_cursor_take(&cursor, self->classes[class].name_size + 1); /* the name, and the state */
    int priority = (int)tl_cursor_read_uint(&cursor, 1);
    return cursor.overrun ? -1 : priority;
}

TlClassicText tl_classic_image_get_symbol(const TlClassicImage *self, unsigned index)
{
    TlCursor cursor = self->symbols;
    cursor.overrun = index == 0;
    tl_cursor_seek(&cursor, index + SYMBOL_HEAD_SIZE);
    return read_text(&cursor, MIN(tl_cursor_get_remaining(&cursor), TL_MAX_NAME_SIZE));
}

unsigned tl_classic_image_get_channel(const TlClassicImage *self, unsigned index)
{
    TlCursor cursor = self->symbols;
    tl_cursor_seek(&cursor, index + 2);
    return index != 0 ? tl_cursor_read_uint(&cursor, 2) : 0;
}

size_t tl_classic_image_count_slots(const TlClassicImage *self)
{
    return self->has_wrapped ? self->slots.size / TL_CLASSIC_SLOT_SIZE : self->next_slot;
}

const uint8_t *tl_classic_image_get_slot(const TlClassicImage *self, size_t place)
{
    size_t index = self->has_wrapped ? self->next_slot + place : place;
    return self->slots.data + index * TL_CLASSIC_SLOT_SIZE % self->slots.size;
}
