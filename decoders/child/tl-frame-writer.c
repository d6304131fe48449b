#include "tl-frame-writer.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 64 << 10,
    REPORT_PERIOD_US = 20000,
};

void tl_frames_clear(TlFrames *self)
{
    g_free(self->data);
    *self = (TlFrames){ 0 };
}

void tl_frames_put_text(TlFrames *self, const char *text)
{
    tl_frames_put_bytes(self, text, strnlen(text, TL_FRAME_MAX_TEXT));
    tl_frames_put_uint(self, 0, 1);
}

bool tl_write_all(int fd, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t n_written = write(fd, data + done, size - done);
        if (n_written < 0 && errno != EINTR)
            return false;
        done += MAX(n_written, 0);
    }
    return true;
}

void tl_frame_writer_flush(TlFrameWriter *self)
{
    if (!tl_write_all(self->fd, self->frames.data, self->frames.size))
        _exit(EXIT_FAILURE);
    self->frames.size = 0;
}

void tl_frame_writer_keep_going(TlFrameWriter *self, double fraction)
{
    int64_t now_us = g_get_monotonic_time();
    if (self->frames.size < FLUSH_SIZE && now_us < self->next_report_us)
        return;
    self->next_report_us = now_us + REPORT_PERIOD_US;
    tl_frames_begin(&self->frames, TL_FRAME_PROGRESS);
    tl_frames_put_uint(&self->frames, fraction < 0 ? UINT32_MAX : (uint32_t)(MIN(fraction, 1) * TL_FRAME_WHOLE), 4);
    tl_frames_end(&self->frames);
    tl_frame_writer_flush(self);
}
