/* What description files and modules say about codes. A system or module NAME is described by SYSVIEW_NAME.txt:
 *
 *     NamedType Mode 0=off 1=on *=%u
 *     33 radio_send length=%u mode=%Mode | %d */
#pragma once

#include "tl-decoding.h"
#include "tl-slice.h"

typedef struct {
    GHashTable *calls;       /* by code: the rest of its line */
    GHashTable *named_types; /* by name: a TlSvNamedType */
} TlSvCatalog;

typedef struct {
    GHashTable *words; /* by value */
    char *other;       /* for any other value: a word or a conversion; may be NULL */
} TlSvNamedType;

typedef struct TlSvCatalogs TlSvCatalogs;

/* Looks for files beside the input, and at the option "descriptions", which wins. */
TlSvCatalogs *tl_sv_catalogs_new(TlDecoding *decoding);
void tl_sv_catalogs_free(TlSvCatalogs *self);

/* Fails if the option names something that cannot be read. */
bool tl_sv_catalogs_check_option(TlDecoding *decoding, GError **error);

/* The result lasts as long as @self, and is empty if there is no such file. */
TlSvCatalog *tl_sv_catalogs_get(TlSvCatalogs *self, const char *name, bool is_system);

/* Returns whether the line said anything new. */
bool tl_sv_catalog_add_line(TlSvCatalog *self, TlSlice line);

void tl_sv_named_type_append(const TlSvNamedType *self, uint32_t value, GString *out);
