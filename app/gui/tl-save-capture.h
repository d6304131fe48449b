/* Save As, for a capture that has ended. */
#pragma once

#include "tl-recording.h"

/* Asks for a name, and copies the recording there as one file. If the firmware changed, the capture's other recordings
 * get that name with a number. */
void tl_save_capture(GtkWidget *widget, TlRecording *recording, size_t recording_index);
