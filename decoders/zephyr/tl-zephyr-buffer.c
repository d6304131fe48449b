/* The RAM backend: an array that fills once from its start, and is zeros after the last event. */
#include "tl-zephyr-buffer.h"

#include "tl-zephyr-stream.h"

enum {
    LONG_EVENT_SIZE = 64,
};

static TlBufferResult copy(TlTargetMemory *memory, uint64_t address, uint64_t size, GByteArray *file)
{
    if (size > TL_MAX_BUFFER_SIZE)
        return TL_BUFFER_TOO_LARGE;
    if (size == 0)
        return TL_BUFFER_ABSENT;
    if (!memory->read(memory, address, size, file))
        return TL_BUFFER_UNREADABLE;
    if (tl_bytes_are_zero(file->data, file->len))
        return TL_BUFFER_EMPTY;
    TlHead head = { file->data, file->len, .at_start = true, .at_end = true };
    return tl_zephyr_stream_probe(&head) != TL_MATCH_NONE ? TL_BUFFER_COPIED : TL_BUFFER_ABSENT;
}

static bool is_full(const GByteArray *file)
{
    size_t room = MIN(file->len, LONG_EVENT_SIZE);
    return !tl_bytes_are_zero(file->data + file->len - room, room);
}

const TlBufferFormat tl_zephyr_buffer_format = {
    .symbol = "ram_tracing",
    .copy = copy,
    .is_full = is_full,
};
