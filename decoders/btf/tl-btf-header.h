/* What the meta lines say. They may stand anywhere and repeat; the latest value holds for the lines that follow. */
#pragma once

#include "tl-btf-fields.h"
#include "tl-btf-system.h"

typedef enum {
    TL_BTF_TABLE_NONE,
    TL_BTF_TABLE_TYPES,
    TL_BTF_TABLE_ENTITIES,
} TlBtfTable;

typedef struct {
    TlDecoding *decoding;
    TlBuilder *builder;
    TlBtfNames *names;
    TlBtfClock clock;
    TlBtfTable open_table;
    const TlBtfScale *given_scale; /* by the user; it overrides the file */
    bool has_scale, has_stray_scale;
    TlPlace stray_place;
    bool is_from_freertos, is_version_1, has_parallella_date, has_parallella_table;
} TlBtfHeader;

/* The scale of the option "time-scale", or NULL. */
const TlBtfScale *tl_btf_scale_get_given(const TlOptions *options);

void tl_btf_header_init(TlBtfHeader *self, TlDecoding *decoding, TlBtfNames *names);

/* Fails only for a time scale that is not known. */
bool tl_btf_header_read(TlBtfHeader *self, const TlBtfMeta *meta, TlPlace place, GError **error);

/* At the first event: if the file has named no scale, offers to set one. */
void tl_btf_header_doubt_scale(const TlBtfHeader *self, TlPlace place);

TlBtfDialect tl_btf_header_get_dialect(const TlBtfHeader *self);

/* A number below 32 for a key that BTF has, or -1. */
int tl_btf_header_find_key(TlSlice key);
