/* The reader program’s side of the pipe: builds frames in a buffer, and sends them. */
#pragma once

#include "tl-frame.h"

enum {
    TL_FRAME_MAX_TEXT = 1024, /* bytes; longer texts are cut */
};

/* Frames in memory. A zeroed one is empty. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    size_t start; /* of the frame that is being built */
} TlFrames;

void tl_frames_clear(TlFrames *self);

/* Returns @size new bytes at the end. */
static inline uint8_t *tl_frames_extend(TlFrames *self, size_t size)
{
    if (G_UNLIKELY(self->data == NULL || size > self->capacity - self->size)) {
        self->capacity = MAX(self->capacity * 2, self->size + size + 1);
        self->data = g_realloc(self->data, self->capacity);
    }
    self->size += size;
    return self->data + self->size - size;
}

static inline void tl_frames_put_bytes(TlFrames *self, const void *bytes, size_t size)
{
    if (bytes != NULL)
        memcpy(tl_frames_extend(self, size), bytes, size);
}

static inline void tl_frames_put_uint(TlFrames *self, uint64_t number, size_t width)
{
    number = GUINT64_TO_LE(number);
    tl_frames_put_bytes(self, &number, width);
}

void tl_frames_put_text(TlFrames *self, const char *text);

/* What is put between these two is the payload. */
static inline void tl_frames_begin(TlFrames *self, unsigned type)
{
    self->start = self->size;
    tl_frames_put_uint(self, type, TL_FRAME_HEADER_SIZE);
}

static inline void tl_frames_end(TlFrames *self)
{
    size_t size = self->size - self->start - TL_FRAME_HEADER_SIZE;
    g_assert(size <= TL_FRAME_MAX_PAYLOAD);
    uint32_t header = GUINT32_TO_LE(self->data[self->start] | size << 8);
    memcpy(self->data + self->start, &header, sizeof header);
}

/* Frames on their way to the loader. */
typedef struct {
    TlFrames frames;
    int fd;
    int64_t next_report_us;
} TlFrameWriter;

/* Sends all that is held. If the loader has gone, the program ends. */
void tl_frame_writer_flush(TlFrameWriter *self);

/* Call it between frames, every few thousand records, and never less than once a second: it sends what has gathered,
 * and tells the loader that the program is alive. @fraction is from 0 to 1, or negative if it is not known. */
void tl_frame_writer_keep_going(TlFrameWriter *self, double fraction);

/* Returns false if the bytes could not all be written. */
bool tl_write_all(int fd, const uint8_t *data, size_t size);
