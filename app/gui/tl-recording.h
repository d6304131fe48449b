/* A capture as the window runs it: into the captures folder, and remembered until it has ended well. Until then it
 * keeps itself and the program alive, and the desktop from suspending. Its methods never wait.
 *
 * Its signal "changed" comes a few times a second while it runs, and "ended" after the last of those. */
#pragma once

#include "tl-capture.h"

#include <gtk/gtk.h>

#define TL_TYPE_RECORDING (tl_recording_get_type())
G_DECLARE_FINAL_TYPE(TlRecording, tl_recording, TL, RECORDING, GObject)

/* Called once the folder and the rules are ready. If @window has gone by then, nothing is recorded. */
typedef void (*TlRecordingStartedFunc)(GtkWidget *window, TlRecording *recording, const TlOptions *options);

/* Files and triggers are as @settings says. @options may be NULL. */
void tl_recording_start(const TlConnectionSettings *connection, GSettings *settings, const TlOptions *options,
                        GtkWidget *window, TlRecordingStartedFunc started);

/* Records a virtual board that plays @stream for ever. */
void tl_recording_start_simulated(GFile *stream, GtkWidget *window, TlRecordingStartedFunc started);

/* Returns: (transfer full): a path in the captures folder, with the time of day between @prefix and @suffix. It makes
 * that folder, so it waits for a drive. */
char *tl_recording_plan_path(const char *prefix, const char *suffix);

void tl_recording_stop(TlRecording *self);

TlCapture *tl_recording_get_capture(TlRecording *self);
const TlCaptureStatus *tl_recording_get_status(TlRecording *self);

/* Names the port or the address, or says that it is simulated. */
const char *tl_recording_get_title(TlRecording *self);

/* Lines on what lasts: why the chosen rules are not being watched, and the capture's latest warnings. May be "". */
char *tl_recording_dup_trouble(TlRecording *self);

/* Whether that recording is the one being written. */
bool tl_recording_is_live(TlRecording *self, size_t recording_index);

/* Returns: (transfer full): the recording's latest file, or the one planned while the connection is being opened. */
GFile *tl_recording_dup_file(TlRecording *self, size_t recording_index);
