#include "tl-psf-header.h"

#include "tl-decoding.h"
#include "tl-psf-record.h"

#include <glib/gi18n.h>

enum {
    OPTION_LARGER_INTERRUPTS_FIRST = 1 << 0,
    OPTION_64_BIT = 1 << 3,
    STREAM_PER_CORE = 2,
    PLATFORM_SIZE = 8,
    USUAL_N_STATES = 3,
    CLOCK_CODE = 2,
    MAX_TABLE_SIZE = 16 << 20, /* a target keeps the table in RAM, so a larger one is damage */
};

static bool check_identity(const TlPsfHeader *self, GError **error)
{
    unsigned version = self->version;
    if (version != 4 && version != 6 && version != 9 && version != 10 && (version < 12 || version > 14))
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The trace has PSF format version %u. Tracelane reads versions 4, 6, 9, 10 and 12 to 14. "
                           "Record it with a TraceRecorder release from 3.1 to 4.11."),
                         version);
    if (self->kernel != TL_PSF_FREERTOS && self->kernel != TL_PSF_ZEPHYR && self->kernel != TL_PSF_GENERIC)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The trace comes from a kernel with the id 0x%04X. Tracelane reads PSF traces of FreeRTOS, "
                           "Zephyr and the bare-metal port, but not of ThreadX or others."),
                         self->kernel);
    return true;
}

bool tl_psf_header_is_among(const uint8_t *data, size_t size)
{
    for (size_t at = 0; (at += tl_percepio_find_psf(data + at, size - at)) + TL_PSF_IDENTITY_SIZE <= size; at++) {
        TlCursor cursor = { .data = data + at, .size = size - at, .offset = 4, .big_endian = data[at] != 0 };
        TlPsfHeader header = { .version = tl_cursor_read_uint(&cursor, 2) };
        header.kernel = tl_cursor_read_uint(&cursor, 2);
        if (check_identity(&header, NULL))
            return true;
    }
    return false;
}

static void read_platform_name(TlPsfHeader *self, TlCursor *cursor)
{
    const uint8_t *name = tl_cursor_take(cursor, PLATFORM_SIZE);
    if (name != NULL)
        memcpy(self->platform, name, PLATFORM_SIZE);
}

static void read_platform(TlPsfHeader *self, TlCursor *cursor)
{
    if (self->version < 13)
        read_platform_name(self, cursor);
    self->platform_version = tl_cursor_read_uint(cursor, 2);
    self->platform_version |= tl_cursor_read_uint(cursor, 1) << 16;
    self->platform_version |= tl_cursor_read_uint(cursor, 1) << 24;
    if (self->version >= 13)
        read_platform_name(self, cursor);
}

size_t tl_psf_header_get_slot_size(const TlPsfHeader *self, const TlPsfTable *table)
{
    return (1 + table->n_states) * self->word_size + (table->has_flags ? 4 : 0) + table->name_size;
}

/* Moves past the table's slots. */
static bool place_table(const TlPsfHeader *self, TlPsfTable *table, TlCursor *cursor, GError **error)
{
    if (table->n_slots > MAX_TABLE_SIZE || table->n_states > MAX_TABLE_SIZE || table->name_size > MAX_TABLE_SIZE ||
        (uint64_t)table->n_slots * tl_psf_header_get_slot_size(self, table) > MAX_TABLE_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The PSF header is damaged: it declares a table of names larger than 16 MiB. Record again "
                           "on a link that changes no bytes."));
    table->offset = cursor->offset;
    tl_cursor_take(cursor, table->n_slots * tl_psf_header_get_slot_size(self, table));
    return true;
}

static bool read_modern(TlPsfHeader *self, TlCursor *cursor, GError **error)
{
    uint32_t cores = tl_cursor_read_uint(cursor, 4);
    self->n_cores = self->version >= 13 ? (uint8_t)cores : cores;
    self->has_stream_per_core = self->version >= 14 && (uint8_t)(cores >> 8) == STREAM_PER_CORE;
    tl_cursor_take(cursor, 4); /* the threshold for tail-chained interrupts */
    read_platform(self, cursor);
    self->timer = tl_cursor_read_uint(cursor, 4);
    if (self->version >= 13) {
        self->period = tl_cursor_read_uint(cursor, 4);
        self->frequency_hz = tl_cursor_read_uint(cursor, self->word_size);
    } else {
        self->frequency_hz = tl_cursor_read_uint(cursor, 4);
        self->period = tl_cursor_read_uint(cursor, 4);
    }
    tl_cursor_take(cursor, 4); /* wraps so far */
    self->tick_rate_hz = tl_cursor_read_uint(cursor, 4);
    self->latest_offset = cursor->offset;
    self->latest_timestamp = tl_cursor_read_uint(cursor, 4);
    self->os_tick_count = tl_cursor_read_uint(cursor, 4);

    TlPsfTable *table = &self->tables[0];
    table->n_slots = tl_cursor_read_uint(cursor, self->word_size);
    table->name_size = tl_cursor_read_uint(cursor, self->word_size);
    table->n_states = tl_cursor_read_uint(cursor, self->word_size);
    table->has_flags = true;

    /* Such a target pads the frequency to 8 bytes, which puts a 0 in its place and moves all later fields. */
    if (!cursor->overrun && self->version < 13 && self->frequency_hz == 0 && table->n_states != USUAL_N_STATES)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The trace seems to come from a 64-bit target, which TraceRecorder before 4.8 writes in a "
                           "layout that cannot be read: even its timer frequency reads as 0. Record it with "
                           "TraceRecorder 4.8 or later."));
    return place_table(self, table, cursor, error);
}

static void skip_legacy_extensions(TlCursor *cursor)
{
    size_t n_extensions = tl_cursor_read_uint(cursor, 2);
    tl_cursor_take(cursor, 2); /* the first code */
    if (n_extensions > 0) {
        tl_cursor_take(cursor, 1); /* the size of a name */
        tl_cursor_take(cursor, n_extensions * tl_cursor_read_uint(cursor, 1));
    }
}

static bool read_legacy(TlPsfHeader *self, TlCursor *cursor, GError **error)
{
    self->n_cores = 1;
    if (self->version == 9) {
        self->n_cores = tl_cursor_read_uint(cursor, 4);
        read_platform(self, cursor);
    }
    self->heap_used = self->version == 9 || self->version == 6 ? tl_cursor_read_uint(cursor, 4) : 0;
    tl_cursor_take(cursor, self->version == 9 ? 4 : 0); /* the most that was ever in use, which is no capacity */

    size_t symbol_size = tl_cursor_read_uint(cursor, 2);
    size_t n_symbols = tl_cursor_read_uint(cursor, 2);
    size_t object_size = tl_cursor_read_uint(cursor, 2);
    size_t n_objects = tl_cursor_read_uint(cursor, 2);
    if ((n_symbols > 0 && symbol_size < 4) || (n_objects > 0 && object_size < 8))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The PSF header is damaged: the slots of its tables are too small to hold anything. Record "
                           "again on a link that changes no bytes."));
    self->tables[0] = (TlPsfTable){ .n_slots = n_symbols, .name_size = MAX(symbol_size, 4) - 4 };
    self->tables[1] = (TlPsfTable){ .n_slots = n_objects, .n_states = 1, .name_size = MAX(object_size, 8) - 8 };
    if (!place_table(self, &self->tables[0], cursor, error) || !place_table(self, &self->tables[1], cursor, error))
        return false;
    if (self->version > 4)
        skip_legacy_extensions(cursor);
    return true;
}

static bool read_legacy_clock(TlPsfHeader *self, TlCursor *cursor, GError **error)
{
    TlPsfRecord record;
    for (int i = 0; i < 2; i++)
        if (!tl_psf_record_read(&record, self, cursor))
            return true;
    if (record.code != CLOCK_CODE || record.n_words < 3)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The second event, which gives the timer and its frequency, is missing. Record again, with "
                           "a buffer that has room for the start of the trace."));
    uint64_t words[TL_PSF_MAX_WORDS] = { 0 };
    tl_psf_record_get_words(&record, self, words);
    self->frequency_hz = words[0];
    self->tick_rate_hz = words[1];
    self->timer = words[2];
    self->period = words[4];
    return true;
}

static bool check_cores(const TlPsfHeader *self, GError **error)
{
    if (self->n_cores < 1 || self->n_cores > TL_PSF_MAX_CORES)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The PSF header is damaged: its number of cores is %u, and must be from 1 to 16. Record "
                           "again on a link that changes no bytes."),
                         self->n_cores);
    return true;
}

static bool check_timer(const TlPsfHeader *self, GError **error)
{
    if (self->timer < TL_PSF_TIMER_FREE_UP || self->timer > TL_PSF_TIMER_CUSTOM_DOWN)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The timer has the unknown type %u, so its frequency cannot give times. Check "
                           "TRC_HWTC_TYPE in the firmware."),
                         self->timer);
    return true;
}

TlPsfHeaderResult tl_psf_header_read(TlPsfHeader *self, const uint8_t *data, size_t size, GError **error)
{
    *self = (TlPsfHeader){ .big_endian = data[0] != 0 };
    TlCursor cursor = { .data = data, .size = size, .offset = 4, .big_endian = self->big_endian };
    self->version = tl_cursor_read_uint(&cursor, 2);
    self->kernel = tl_cursor_read_uint(&cursor, 2);
    uint32_t options = tl_cursor_read_uint(&cursor, 4);
    self->larger_interrupts_first = options & OPTION_LARGER_INTERRUPTS_FIRST;
    self->word_size = self->version >= 13 && (options & OPTION_64_BIT) ? 8 : 4;
    if (cursor.overrun)
        return TL_PSF_HEADER_SHORT;

    bool is_legacy = self->version < 10;
    if (!check_identity(self, error) || !(is_legacy ? read_legacy : read_modern)(self, &cursor, error))
        return TL_PSF_HEADER_REFUSED;
    if (cursor.overrun)
        return TL_PSF_HEADER_SHORT;

    self->size = cursor.offset;
    if (!check_cores(self, error) || (is_legacy && !read_legacy_clock(self, &cursor, error)))
        return TL_PSF_HEADER_REFUSED;
    if (cursor.overrun)
        return TL_PSF_HEADER_SHORT;
    return check_timer(self, error) ? TL_PSF_HEADER_READ : TL_PSF_HEADER_REFUSED;
}

bool tl_psf_header_can_join(const TlPsfHeader *self, const TlPsfHeader *other)
{
    return self->version == other->version && self->kernel == other->kernel && self->n_cores == other->n_cores &&
           self->timer == other->timer && self->frequency_hz == other->frequency_hz;
}

TlPsfEntry tl_psf_header_get_entry(const TlPsfHeader *self, const uint8_t *data, const TlPsfTable *table, size_t index)
{
    TlCursor cursor = { .data = data, .size = self->size, .big_endian = self->big_endian };
    tl_cursor_seek(&cursor, table->offset + index * tl_psf_header_get_slot_size(self, table));
    TlPsfEntry entry = { .handle = tl_cursor_read_uint(&cursor, self->word_size) };
    entry.n_states = MIN(table->n_states, G_N_ELEMENTS(entry.states));
    for (size_t i = 0; i < entry.n_states; i++)
        entry.states[i] = tl_cursor_read_uint(&cursor, self->word_size);
    tl_cursor_take(&cursor, (table->n_states - entry.n_states) * self->word_size);
    entry.flags = table->has_flags ? tl_cursor_read_uint(&cursor, 4) : 0;
    entry.name = (const char *)tl_cursor_take(&cursor, table->name_size);

    /* The table of priorities has no names: what follows a priority there is padding. */
    entry.name_size = table == &self->tables[0] ? table->name_size : 0;
    return entry;
}
