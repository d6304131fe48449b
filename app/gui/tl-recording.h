/* A capture as the window runs it: into the captures folder, and remembered until it has ended well. It keeps
 * the desktop from suspending.
 *
 * Its signal "changed" comes a few times a second while it runs, and once when it has ended. */
#pragma once

#include "tl-capture.h"

#define TL_TYPE_RECORDING (tl_recording_get_type())
G_DECLARE_FINAL_TYPE(TlRecording, tl_recording, TL, RECORDING, GObject)

/* Files and triggers are as the settings say. It stops when it is finalized, if not before. @options may be NULL. */
TlRecording *tl_recording_start(const TlConnectionSettings *settings, const TlOptions *options);

/* Records a virtual board that plays @stream for ever. */
TlRecording *tl_recording_start_simulated(GBytes *stream, GError **error);

TlCapture *tl_recording_get_capture(TlRecording *self);
const TlCaptureStatus *tl_recording_get_status(TlRecording *self);

/* Names the port or the address, or says that it is simulated. */
const char *tl_recording_get_title(TlRecording *self);

/* Lines on what lasts: why the chosen rules are not being watched, and the capture's latest warnings. May be "". */
char *tl_recording_dup_trouble(TlRecording *self);

/* Whether that recording is the one being written. */
bool tl_recording_is_live(TlRecording *self, size_t recording_index);

/* Returns: (transfer full): the recording's latest file, or the one planned while the link is being opened. */
GFile *tl_recording_dup_file(TlRecording *self, size_t recording_index);

/* Returns: (transfer full): the paths of captures that a crash cut short. Each is given once. */
GStrv tl_recording_take_interrupted(void);
