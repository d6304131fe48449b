/* Shared by the files that make up a capture. */
#pragma once

#include "tl-capture.h"
#include "tl-sleep-watch.h"

typedef struct {
    int64_t time_us;
    uint64_t n_bytes, n_events;
} TlCaptureSample;

/* A sleep of the computer. The bytes that were waiting when it woke lie between the two offsets. */
typedef struct {
    uint64_t start, end; /* `end` is UINT64_MAX until they have all been read */
    int64_t ns;
} TlSleep;

/* Each overrules those before it. */
typedef enum {
    TL_RECORDER_ASSUMED, /* it is the default, or the board ran it last time */
    TL_RECORDER_CHOSEN,
    TL_RECORDER_HEARD, /* bytes from the middle of its stream have come */
    TL_RECORDER_DECODED,
} TlRecorderClue;

struct TlCapture {
    TlConnectionSettings settings;
    char *path;
    TlIfExists if_exists;
    TlPlan plan;
    GThread *reader, *keeper;
    GCancellable *stopping;

    GMutex write_lock; /* taken first; held to change the last file on disk, and which one that is */
    GMutex lock;       /* for all below. The main loop takes it, so it is never held during I/O */
    GCond changed;

    GPtrArray *files; /* TlCaptureFile. The reader adds the first, and the keeper the others */
    GError *error;
    GStringChunk *texts; /* those of the settings, and each obstacle's, which a status may still point to */

    const TlRecorder *recorder; /* whose commands are sent; NULL once the stream is of a format without any */
    TlRecorderClue clue;        /* what that goes by */
    char *board_key;            /* for tl-known-boards.h, or NULL; set before the first file is */

    /* Written by tl_capture_heed_sleep() */
    TlSleepWatch sleep_watch;
    int64_t unmarked_sleep_ns; /* until the reader takes it */
    int64_t awake_us;          /* from when ports and networks should work again after the last sleep, or 0 */

    /* Written by the reader. Bytes are the board's, and count over all files */
    uint64_t n_bytes;
    uint8_t latest_bytes[2048]; /* for the diagnosis; the newest is last */
    GArray *sleeps;             /* TlSleep */
    int64_t connected_us, last_byte_us;
    int64_t stopped_us; /* when it ceased to expect bytes, or 0 */
    bool is_unplugged, is_connection_closed;
    TlDiagnosis obstacle;      /* why the server that has been reached gives no connection to the board yet */
    const char *obstacle_text; /* or NULL */

    /* Written by the keeper */
    uint64_t n_decoded_bytes;
    uint64_t n_fruitful_bytes; /* up to the latest that gave events */
    uint64_t n_events, n_lost_events;
    int64_t last_event_us, last_loss_us;
    int64_t patience_us; /* with a pause */
    GError *refusal;     /* the board has answered, with something that cannot be decoded */
    const char *needed_option;
    TlSnapshot *snapshot; /* the latest of the last recording, if the plan shows it */
    bool is_silent, is_uncuttable, is_stopped_by_trigger, has_ended;
    GPtrArray *accounts; /* TlAccount of each recording that has ended */
    GArray *moments;
    uint64_t n_hits;
    GQueue warnings; /* until they are taken */

    TlOptions *options;
    bool has_new_options; /* a follower has changed them, and the keeper has yet to see that */

    TlCaptureSample samples[5]; /* oldest first */
    int64_t last_room_us;       /* when the line was last seen not to be full */
};

static inline TlCaptureFile *tl_capture_get_last_file(const TlCapture *self)
{
    return self->files->len > 0 ? self->files->pdata[self->files->len - 1] : NULL;
}

static inline void tl_capture_unlock_and_tell(TlCapture *self)
{
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
}

/* Call it with the lock, after reading the time and before drawing a conclusion from it: when the computer wakes, any
 * thread may be the first to run. */
void tl_capture_heed_sleep(TlCapture *self);

/* Takes @error, and ends the capture with it unless there is an earlier one. Call it without the lock. */
void tl_capture_fail(TlCapture *self, GError *error);

/* Takes @text. Call it without the lock. */
void tl_capture_warn(TlCapture *self, char *text);

/* Both are for the keeper, without either lock, and go on in a copy of the open @file. The first is for one whose name
 * is gone; @suffix may be NULL. The second gives it another suffix, if it can. */
bool tl_capture_rescue(TlCapture *self, TlCaptureFile *file, const char *suffix, GError **error);
void tl_capture_change_suffix(TlCapture *self, TlCaptureFile *file, const char *suffix);

/* The two threads, which are given the capture. */
void *tl_capture_read(void *capture);
void *tl_capture_keep(void *data);
