/* Records a board to a file, through unplugging, resets and the computer's sleep.
 *
 * One thread, the reader, moves bytes from the connection to the file, so a slow or failed decoder loses nothing. A
 * second, the keeper, decodes the file as it grows and carries out the plan. Its decoder is the one that opens the file
 * later, so what is seen live is what that gives.
 *
 * A capture is one recording, unless the board begins one that cannot join it, as with another clock. A recording is
 * one file, or several if the plan rotates. Any thread may call these. */
#pragma once

#include "tl-capture-file.h"
#include "tl-counts.h"
#include "tl-diagnosis.h"
#include "tl-load.h"
#include "tl-moments.h"
#include "tl-plan.h"
#include "tl-transport.h"

typedef struct TlCapture TlCapture;

/* Returns at once. The file is made only when the connection is open. @plan and @options are copied, and may be NULL.
 */
TlCapture *tl_capture_start(const TlConnectionSettings *settings, const char *path, TlIfExists if_exists,
                            const TlPlan *plan, const TlOptions *options);
TlCapture *tl_capture_ref(TlCapture *self);

/* The last reference stops the capture, and waits for that. */
void tl_capture_unref(TlCapture *self);

/* Tells the board to stop, takes its last bytes, and closes the file. Only the second waits until that is done. */
void tl_capture_stop(TlCapture *self);
void tl_capture_wait(TlCapture *self);

/* Returns when anything about the capture may have changed, or it has ended. */
void tl_capture_wait_for_news(TlCapture *self);

/* Sends that recorder's commands from now on, unless the board has shown which one it runs. */
void tl_capture_choose_recorder(TlCapture *self, const TlRecorder *recorder);

/* Passes a recording's snapshots to @load, if the plan shows them, until it ends; and returns the last. @load gives all
 * but the path. If its options are not the capture's, the recording is decoded again with them. If the connection could
 * not be opened, that is the error. */
TlSnapshot *tl_capture_follow(TlCapture *self, size_t recording, TlLoad *load, GError **error);

size_t tl_capture_get_n_recordings(TlCapture *self);

/* Returns: (transfer full): that of its latest file; NULL if there is no such recording yet. */
char *tl_capture_dup_path(TlCapture *self, size_t recording);

/* For a capture that does not rotate: reads from @offset of all recordings end to end. Returns 0 if nothing is there
 * yet. */
size_t tl_capture_read_bytes(TlCapture *self, uint64_t offset, uint8_t *buffer, size_t size);

/* Returns: (transfer full): why it ended by itself, or NULL. */
GError *tl_capture_dup_error(TlCapture *self);

/* Whether that error, which may be NULL, says that the last file's bytes are gone. */
static inline bool tl_capture_error_is_loss(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);
}

/* What a recording came to. */
typedef struct {
    const char *first_path, *last_path;
    const char *oldest_path; /* the first that is still there */
    TlCounts counts;
    char *silence;        /* a sentence on the last time that the board was silent or away unseen, or NULL */
    bool has_slept;       /* the computer did, meanwhile */
    bool is_marked;       /* the stream itself shows both too */
    TlOutcome outcome;    /* of the triggers; a pass if there are none */
    char *remark;         /* sentences on why it is that, where the hits do not say; or NULL */
    TlSnapshot *snapshot; /* only for tl_capture_follow() */
} TlAccount;

/* NULL until the recording has ended. It lasts as long as the capture. */
const TlAccount *tl_capture_get_account(TlCapture *self, size_t recording);

/* Returns: (transfer full): TlMoment, by trigger and with the worst first. */
GArray *tl_capture_dup_moments(TlCapture *self);

/* Returns: (transfer full): the oldest that has not been taken, or NULL. They say what has happened to the files, that
 * the computer has slept, and what the triggers could not judge. */
char *tl_capture_take_warning(TlCapture *self);

/* Returns: (transfer full): where captures go that cannot be where they should. It may not exist yet. */
char *tl_capture_dup_spare_folder(void);

typedef struct {
    bool is_ending; /* or has ended; there is no diagnosis then */
    bool has_ended, is_stopped_by_trigger;
    bool is_uncuttable; /* though the plan rotates */
    TlDiagnosis diagnosis;
    const char *advice;           /* translated: what to try about that. It lasts as long as the capture */
    const TlRecorder *unanswered; /* whose commands have brought no trace, so that another is worth a try; or NULL */
    uint64_t n_bytes, n_lost_events, n_hits;
    double bytes_per_s, events_per_s;
    double line_fill; /* from 0 to 1, or negative where a baud rate does not limit the transport */
} TlCaptureStatus;

/* Rates are over the last second or so of calls, so call it a few times a second. */
TlCaptureStatus tl_capture_get_status(TlCapture *self);

/* Returns: (transfer full): such as "96.4 kB/s · 7,210 events/s · line 48% full · 3 events lost". */
char *tl_capture_status_dup_text(const TlCaptureStatus *status);

/* Translated: what `is_uncuttable` means. */
const char *tl_capture_get_uncuttable_text(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCapture, tl_capture_unref)
