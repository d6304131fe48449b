#include "tl-percepio-buffer.h"

#include "tl-percepio.h"

TlBufferResult tl_percepio_copy_rest(TlTargetMemory *memory, uint64_t address, uint64_t size, GByteArray *file)
{
    if (size > TL_MAX_BUFFER_SIZE)
        return TL_BUFFER_TOO_LARGE;
    if (size < file->len + TL_PERCEPIO_MARKER_SIZE)
        return TL_BUFFER_UNENDED;

    /* The marker comes first, so that a damaged size does not lead to a long read through other memory. */
    size_t marker_offset = size - TL_PERCEPIO_MARKER_SIZE;
    g_autoptr(GByteArray) marker = g_byte_array_new();
    if (!memory->read(memory, address + marker_offset, TL_PERCEPIO_MARKER_SIZE, marker))
        return TL_BUFFER_UNREADABLE;
    if (memcmp(marker->data, TL_PERCEPIO_END_MARKER, marker->len) != 0)
        return TL_BUFFER_UNENDED;
    if (!memory->read(memory, address + file->len, marker_offset - file->len, file))
        return TL_BUFFER_UNREADABLE;
    g_byte_array_append(file, marker->data, marker->len);
    return TL_BUFFER_COPIED;
}
