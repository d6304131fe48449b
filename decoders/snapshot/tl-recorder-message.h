/* The text of a message in a snapshot, where the format is a symbol and the arguments are packed bytes. */
#pragma once

#include "tl-recorder-slots.h"

typedef struct {
    GString *format, *argument, *text;
} TlRecorderMessage;

TlRecorderMessage tl_recorder_message_new(void);
void tl_recorder_message_clear(TlRecorderMessage *self);

/* Sets `text`. Returns false if the format is not among the symbols; the text then gives its index. */
bool tl_recorder_message_read(TlRecorderMessage *self, const TlRecorderImage *image, const TlRecorderRecord *record);
