/* SystemView's RTT buffer in a target's memory, as post-mortem mode leaves it.
 *
 * The control block and the buffer may lie far apart, so the file is a small RAM dump of its own: a control block for
 * one buffer, and then the bytes that no host has read, oldest first. That has one layout, whatever the target's. */
#include "tl-sv-buffer.h"

#include "tl-cursor.h"
#include "tl-sv-container.h"
#include "tl-sv-marks.h"

#define BUFFER_NAME "SysView"

enum {
    DESCRIPTORS_OFFSET = sizeof TL_SV_RTT_SIGNATURE + 8,
    FILE_LEAD_SIZE = DESCRIPTORS_OFFSET + 24,
};

typedef struct {
    uint64_t name_address, address;
    uint32_t size, write_offset, read_offset;
} Descriptor;

static Descriptor read_descriptor(TlCursor *cursor, unsigned pointer_size)
{
    Descriptor self = { .name_address = tl_cursor_read_uint(cursor, pointer_size) };
    self.address = tl_cursor_read_uint(cursor, pointer_size);
    self.size = tl_cursor_read_uint(cursor, 4);
    self.write_offset = tl_cursor_read_uint(cursor, 4);
    self.read_offset = tl_cursor_read_uint(cursor, 4);
    tl_cursor_take(cursor, 4); /* flags */
    return self;
}

static bool append_unread(TlTargetMemory *memory, const Descriptor *buffer, GByteArray *file)
{
    bool wraps = buffer->write_offset < buffer->read_offset;
    size_t first_size = (wraps ? buffer->size : buffer->write_offset) - buffer->read_offset;
    return memory->read(memory, buffer->address + buffer->read_offset, first_size, file) &&
           memory->read(memory, buffer->address, wraps ? buffer->write_offset : 0, file);
}

static void write_control_block(GByteArray *file)
{
    /* A ring always has one byte free. */
    uint32_t n_unread = file->len - FILE_LEAD_SIZE;
    g_byte_array_append(file, (const uint8_t *)"", 1);
    uint32_t words[] = { 1, 0, 0, FILE_LEAD_SIZE, n_unread + 1, n_unread, 0, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = GUINT32_TO_LE(words[i]);
    memcpy(file->data, TL_SV_RTT_SIGNATURE, sizeof TL_SV_RTT_SIGNATURE);
    memcpy(file->data + sizeof TL_SV_RTT_SIGNATURE, words, sizeof words);
}

/* Its name tells which buffer is SystemView's. A name lies in flash, and where that cannot be read the content tells.
 */
static TlBufferResult copy_buffer(TlTargetMemory *memory, const Descriptor *buffer, GByteArray *file)
{
    if (buffer->address == 0 || buffer->write_offset >= buffer->size || buffer->read_offset >= buffer->size)
        return TL_BUFFER_ABSENT;
    g_autoptr(GByteArray) name = g_byte_array_new();
    bool has_name = buffer->name_address != 0 && memory->read(memory, buffer->name_address, sizeof BUFFER_NAME, name) &&
                    g_ascii_isgraph(name->data[0]);
    if (has_name && memcmp(name->data, BUFFER_NAME, sizeof BUFFER_NAME) != 0)
        return TL_BUFFER_ABSENT;
    if (buffer->size > TL_SV_MAX_DUMP_SIZE - FILE_LEAD_SIZE)
        return has_name ? TL_BUFFER_TOO_LARGE : TL_BUFFER_ABSENT;
    if (buffer->write_offset == buffer->read_offset)
        return has_name ? TL_BUFFER_EMPTY : TL_BUFFER_ABSENT;

    g_byte_array_set_size(file, FILE_LEAD_SIZE);
    if (!append_unread(memory, buffer, file))
        return TL_BUFFER_UNREADABLE;
    TlSvMark mark = tl_sv_mark_find_start(file->data + FILE_LEAD_SIZE, file->len - FILE_LEAD_SIZE, TL_SV_N_SYNC_ZEROS);
    write_control_block(file);
    return has_name || mark.kind == TL_SV_START_MARK ? TL_BUFFER_COPIED : TL_BUFFER_ABSENT;
}

static TlBufferResult copy_with_layout(TlTargetMemory *memory, uint64_t address, unsigned pointer_size,
                                       GByteArray *file)
{
    g_autoptr(GByteArray) block = g_byte_array_new();
    if (!memory->read(memory, address + sizeof TL_SV_RTT_SIGNATURE, 4, block))
        return TL_BUFFER_UNREADABLE;
    TlCursor count = { block->data, block->len, .big_endian = block->data[0] == 0 }; /* it is small, and not 0 */
    uint32_t n_buffers = tl_cursor_read_uint(&count, 4);
    if (n_buffers > TL_SV_MOST_RTT_BUFFERS)
        return TL_BUFFER_ABSENT;
    if (!memory->read(memory, address + DESCRIPTORS_OFFSET, (size_t)n_buffers * (2 * pointer_size + 16), block))
        return TL_BUFFER_UNREADABLE;

    TlCursor cursor = { block->data, block->len, count.offset, count.big_endian };
    TlBufferResult best = TL_BUFFER_ABSENT;
    for (uint32_t i = 0; i < n_buffers && best != TL_BUFFER_COPIED; i++) {
        Descriptor buffer = read_descriptor(&cursor, pointer_size);
        TlBufferResult result = copy_buffer(memory, &buffer, file);
        best = MAX(best, result);
    }
    return best;
}

static TlBufferResult copy(TlTargetMemory *memory, uint64_t address, uint64_t size G_GNUC_UNUSED, GByteArray *file)
{
    if (memory->pointer_size != 0)
        return copy_with_layout(memory, address, memory->pointer_size, file);
    TlBufferResult narrow = copy_with_layout(memory, address, 4, file);
    if (narrow > TL_BUFFER_UNREADABLE)
        return narrow;
    /* With the wrong size, pointers lead anywhere, so only a success counts for the rarer one. */
    return copy_with_layout(memory, address, 8, file) == TL_BUFFER_COPIED ? TL_BUFFER_COPIED : narrow;
}

const TlBufferFormat tl_sv_buffer_format = {
    .symbol = "_SEGGER_RTT",
    .signature = TL_SV_RTT_SIGNATURE,
    .signature_size = sizeof TL_SV_RTT_SIGNATURE,
    .copy = copy,
};
