/* Shared by the files that make up a capture. */
#pragma once

#include "tl-capture.h"

typedef struct {
    int64_t time_us;
    uint64_t n_bytes, n_events;
} TlCaptureSample;

struct TlCapture {
    TlLinkSettings settings;
    char *path;
    TlIfExists if_exists;
    GThread *thread;
    GCancellable *stopping;

    GMutex lock; /* for all below */
    GCond changed;

    /* Written by the reading thread */
    GPtrArray *files; /* TlCaptureFile */
    uint64_t n_bytes; /* in all files */
    int64_t connected_us;
    bool is_unplugged, has_ended;
    GError *error;

    /* Written by the follower of the last file; bytes count over all files */
    uint64_t n_decoded_bytes;
    uint64_t n_fruitful_bytes; /* up to the latest that gave events */
    uint64_t n_events, n_lost_events;
    int64_t last_event_us, last_loss_us;
    bool has_no_commands;  /* by its format */
    bool is_refused;       /* the board has answered, with something that cannot be decoded */
    uint64_t split_offset; /* asks for a new file from there, until the reader clears it */

    TlCaptureSample samples[5]; /* oldest first */
};

static inline TlCaptureFile *tl_capture_get_last_file(const TlCapture *self)
{
    return self->files->len > 0 ? self->files->pdata[self->files->len - 1] : NULL;
}

/* The reading thread. */
void *tl_capture_read(void *capture);
