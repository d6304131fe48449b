/* The text of a message in a snapshot, where the format is a symbol and the arguments are packed bytes. */
#pragma once

#include "tl-classic-slots.h"

typedef struct {
    GString *format, *argument, *text;
} TlClassicMessage;

TlClassicMessage tl_classic_message_new(void);
void tl_classic_message_clear(TlClassicMessage *self);

/* Sets `text`. Returns false if the format is not among the symbols; the text then gives its index. */
bool tl_classic_message_read(TlClassicMessage *self, const TlClassicImage *image, const TlClassicRecord *record);
