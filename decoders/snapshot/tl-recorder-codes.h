/* What each code of a snapshot means. They are not the codes of a stream, but events have the same names here. */
#pragma once

#include "tl-entity.h"
#include "tl-psf-codes.h"
#include "tl-recorder-image.h"

enum {
    TL_RECORDER_N_CODES = 256,
};

typedef struct {
    char name[48];
    TlRecorderClass class; /* of its handle */
    TlEventKind kind;
    TlPsfRole role;
    TlField value; /* the name is NULL if it has none */
} TlRecorderCode;

typedef struct {
    const char *prefix; /* of the names of its events */
    const char *field;
    const char *label; /* untranslated; with the handle, it stands for a missing name */
    TlEntityKind kind;
} TlRecorderClassInfo;

extern const TlRecorderClassInfo tl_recorder_classes[TL_RECORDER_NO_CLASS];

void tl_recorder_list_codes(TlRecorderCode codes[TL_RECORDER_N_CODES]);
