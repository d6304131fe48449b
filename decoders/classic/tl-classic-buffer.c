/* The structure of the snapshot mode in a target's memory. Its header gives its size. */
#include "tl-classic-buffer.h"

#include "tl-cursor.h"
#include "tl-percepio-buffer.h"
#include "tl-percepio.h"

enum {
    SIZE_OFFSET = 16, /* the number of events follows */
    LEAD_SIZE = 24,
};

static TlBufferResult copy(TlTargetMemory *memory, uint64_t address, uint64_t size G_GNUC_UNUSED, GByteArray *file)
{
    if (!memory->read(memory, address, LEAD_SIZE, file))
        return TL_BUFFER_UNREADABLE;
    /* A kernel's id is a palindrome of hex digits, such as 0x1AA1, whose upper byte is the smaller. */
    const uint8_t *kernel = file->data + TL_PERCEPIO_MARKER_SIZE;
    TlCursor cursor = { file->data, file->len, SIZE_OFFSET, .big_endian = kernel[0] < kernel[1] };
    uint32_t whole_size = tl_cursor_read_uint(&cursor, 4);
    uint32_t n_events = tl_cursor_read_uint(&cursor, 4);
    TlBufferResult result = tl_percepio_copy_rest(memory, address, whole_size, file);
    return result == TL_BUFFER_COPIED && n_events == 0 ? TL_BUFFER_EMPTY : result;
}

const TlBufferFormat tl_classic_buffer_format = {
    .symbol = TL_PERCEPIO_BUFFER_SYMBOL,
    .is_pointer = true,
    .signature = TL_PERCEPIO_CLASSIC_MARKER,
    .signature_size = TL_PERCEPIO_MARKER_SIZE,
    .copy = copy,
};
