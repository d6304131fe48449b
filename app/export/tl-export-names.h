/* Names for formats that know things by name alone, and cannot quote. */
#pragma once

#include "tl-snapshot.h"

/* Rewrites printable text in place, so that the format can hold it. */
typedef void (*TlNameCleaner)(GString *name);

typedef struct TlExportNames TlExportNames;

TlExportNames *tl_export_names_new(const TlSnapshot *snapshot, TlNameCleaner clean);
void tl_export_names_free(TlExportNames *self);

/* Returns: (transfer none): @wish, cleaned; with a number if that is taken. */
const char *tl_export_names_claim(TlExportNames *self, const char *wish);

/* Returns: (transfer none): the entity's name, claimed on first use. Only regions share theirs. */
const char *tl_export_names_get(TlExportNames *self, TlEntityId id);

/* Returns: (transfer full): what to call an entity, never "". An interrupt with several lanes names their CPUs. */
char *tl_export_dup_title(const TlSnapshot *snapshot, TlEntityId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlExportNames, tl_export_names_free)
