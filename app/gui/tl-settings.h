/* What is remembered between runs. The keys are described in the schema, in data/. */
#pragma once

#include "tl-transport.h"

/* Returns: (transfer full): an object of the caller's own. Its changes are stored by g_settings_apply(). */
GSettings *tl_settings_new(void);

/* The caller frees `address`, which is "" before the first recording. */
TlConnectionSettings tl_settings_dup_connection(GSettings *settings);

/* Returns: (transfer full): the path of the rules that are triggers, or NULL. */
char *tl_settings_dup_rules_path(GSettings *settings);
