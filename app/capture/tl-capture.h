/* Records a board to a file, through unplugging and resets.
 *
 * One thread moves bytes from the link to the file. Whoever wants to see them follows that file with the ordinary
 * loader, so a slow or failed decoder loses nothing, and what is seen live is what the file gives when it is opened
 * again. A recording that cannot join the one before it goes to a further file, a "part". Any thread may call these. */
#pragma once

#include "tl-capture-file.h"
#include "tl-diagnosis.h"
#include "tl-link.h"
#include "tl-load.h"

typedef struct TlCapture TlCapture;

/* Returns at once. The file is made only when the link has opened. */
TlCapture *tl_capture_start(const TlLinkSettings *settings, const char *path, TlIfExists if_exists);
TlCapture *tl_capture_ref(TlCapture *self);

/* The last reference stops the capture, and waits for that. */
void tl_capture_unref(TlCapture *self);

/* Tells the board to stop, takes its last bytes, and closes the file. Only the second waits until that is done. */
void tl_capture_stop(TlCapture *self);
void tl_capture_wait(TlCapture *self);

/* Loads a part as it grows, until it ends; @load gives all but the path. Some thread should do this for each part in
 * turn, since the capture learns from it whether the board has answered. If the link could not be opened, that is
 * the error. */
TlSnapshot *tl_capture_follow(TlCapture *self, size_t part, TlLoad *load, GError **error);

size_t tl_capture_get_n_parts(TlCapture *self);

/* Returns: (transfer full): NULL if there is no such part yet. */
char *tl_capture_dup_path(TlCapture *self, size_t part);

/* Reads from @offset of all parts end to end. Returns 0 if nothing is there yet. */
size_t tl_capture_read_bytes(TlCapture *self, uint64_t offset, uint8_t *buffer, size_t size);

/* Returns: (transfer full): why it ended by itself, or NULL. */
GError *tl_capture_dup_error(TlCapture *self);

const TlLinkSettings *tl_capture_get_settings(const TlCapture *self);

typedef struct {
    bool has_ended;
    TlDiagnosis diagnosis;
    uint64_t n_bytes, n_lost_events;
    double bytes_per_s, events_per_s;
    double line_fill; /* from 0 to 1, or negative where a baud rate does not limit the link */
} TlCaptureStatus;

/* Rates are over the last second or so of calls, so call it a few times a second. */
TlCaptureStatus tl_capture_get_status(TlCapture *self);

/* Returns: (transfer full): such as "96.4 kB/s · 7,210 events/s · line 48% full · 0 lost". */
char *tl_capture_status_dup_text(const TlCaptureStatus *status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCapture, tl_capture_unref)
