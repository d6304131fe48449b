/* The line above a recorded trace: how the recording is doing, and afterwards where it is kept. */
#pragma once

#include "tl-document.h"
#include "tl-recording.h"

#include <adwaita.h>

#define TL_TYPE_CAPTURE_BAR (tl_capture_bar_get_type())
G_DECLARE_FINAL_TYPE(TlCaptureBar, tl_capture_bar, TL, CAPTURE_BAR, AdwBin)

GtkWidget *tl_capture_bar_new(TlRecording *recording, size_t recording_index, TlDocument *document);
