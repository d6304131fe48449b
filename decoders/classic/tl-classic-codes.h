/* What each code of a snapshot means. They are not the codes of a stream, but events have the same names here. */
#pragma once

#include "tl-classic-image.h"
#include "tl-entity.h"
#include "tl-percepio.h"

enum {
    TL_CLASSIC_N_CODES = 256,
};

typedef struct {
    char name[48];
    TlClassicClass class; /* of its handle */
    TlEventKind kind;
    TlRole role;
    TlField value; /* the name is NULL if it has none */
} TlClassicCode;

typedef struct {
    const char *prefix; /* of the names of its events */
    const char *field;
    const char *label; /* untranslated; with the handle, it stands for a missing name */
    TlEntityKind kind;
} TlClassicClassInfo;

extern const TlClassicClassInfo tl_classic_classes[TL_CLASSIC_NO_CLASS];

void tl_classic_list_codes(TlClassicCode codes[TL_CLASSIC_N_CODES]);
