/* What tracelane-reader writes to its standard output: a series of frames.
 *
 * A frame is a 32-bit header, with its type in the low 8 bits and the size of its payload above them, then the
 * payload. Numbers are little-endian, and a text ends with a NUL. The first frame is HELLO and the last is DONE. */
#pragma once

#include "tl-cursor.h"

/* Both ends come from one build, so the protocol is free to change between versions. */
#define TL_FRAME_GREETING "tracelane-reader " TL_VERSION

enum {
    TL_FRAME_HEADER_SIZE = 4,
    TL_FRAME_MAX_PAYLOAD = 512 << 10,
    TL_FRAME_WHOLE = 1000000, /* progress is a part of this; anything above it means that it is not known */
};

enum {
    TL_FRAME_HELLO = 1, /* text: TL_FRAME_GREETING */
    TL_FRAME_PROGRESS,  /* u32. Also a sign of life */
    TL_FRAME_NO_MODE,   /* the program was built without that mode */
    TL_FRAME_DONE,
    TL_FRAME_FIRST_OF_MODE = 16, /* from here on, each mode has its own */
};

/* Takes the next frame from @bytes. Returns false, and takes nothing, if it is not all there. */
static inline bool tl_frame_take(TlCursor *bytes, unsigned *type, TlCursor *payload)
{
    TlCursor rest = *bytes;
    uint32_t header = tl_cursor_read_uint(&rest, TL_FRAME_HEADER_SIZE);
    *type = header & 0xff;
    *payload = (TlCursor){ .data = tl_cursor_take(&rest, header >> 8), .size = header >> 8 };
    if (!rest.overrun)
        *bytes = rest;
    return !rest.overrun;
}

/* Borrows a text from the payload. If it has no end, that is an overrun, and it gives "". */
static inline const char *tl_frame_read_text(TlCursor *payload)
{
    size_t size = strnlen((const char *)payload->data + payload->offset, tl_cursor_get_remaining(payload));
    const uint8_t *text = tl_cursor_take(payload, size + 1);
    return text != NULL ? (const char *)text : "";
}
