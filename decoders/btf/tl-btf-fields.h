/* The syntax of one line: a meta line's key and value, or an event's fields. */
#pragma once

#include "tl-btf-time.h"

#define TL_BTF_SEPARATORS ",;\t"

typedef enum {
    TL_BTF_FIELD_TIME,
    TL_BTF_FIELD_SOURCE,
    TL_BTF_FIELD_SOURCE_INSTANCE,
    TL_BTF_FIELD_TYPE,
    TL_BTF_FIELD_TARGET,
    TL_BTF_FIELD_INSTANCE,
    TL_BTF_FIELD_EVENT,
    TL_BTF_FIELD_NOTE,
    TL_BTF_N_FIELDS,
} TlBtfField;

typedef struct {
    TlSlice texts[TL_BTF_N_FIELDS];
    TlBtfTime time;
    bool has_note; /* a separator follows the event's name, which therefore is whole */
    char separator;
} TlBtfFields;

/* Returns the form of the line's time, or TL_BTF_TIME_NONE if the line is not an event.
 * With @separator as 0, each possible one is tried. Quoted fields go to @scratch, which must be as long as the line. */
TlBtfTimeForm tl_btf_fields_split(TlBtfFields *self, TlSlice line, char separator, char *scratch);

/* Splits a line of any form into at least one field and at most @most, and returns how many. */
size_t tl_btf_split_any(TlSlice line, char separator, char *scratch, TlSlice *fields, size_t most);

typedef struct {
    TlSlice key; /* empty for a comment */
    TlSlice value;
} TlBtfMeta;

/* Returns false if it is not a meta line. */
bool tl_btf_meta_split(TlBtfMeta *self, TlSlice line);
