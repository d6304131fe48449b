/* While a board does not answer one recorder's commands, offers the others, a button for each. */
#pragma once

#include "tl-recording.h"

GtkWidget *tl_recorder_offer_new(TlRecording *recording);
