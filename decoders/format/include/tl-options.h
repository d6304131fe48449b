/* What a user has told the decoders: values by name. tl-option-list.h says which names there are. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TlOptions TlOptions;

TlOptions *tl_options_new(void);
TlOptions *tl_options_copy(const TlOptions *self);
void tl_options_free(TlOptions *self);

/* Does not check the value, as tl_options_set() does. NULL clears the option. */
void tl_options_store(TlOptions *self, const char *name, const char *value);

/* These accept NULL for @self, and give NULL or 0 for an option that is not set. */
const char *tl_options_get(const TlOptions *self, const char *name);
uint64_t tl_options_get_number(const TlOptions *self, const char *name);
bool tl_options_equal(const TlOptions *self, const TlOptions *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOptions, tl_options_free)
