/* A document's rules file, which is read on a thread, and again whenever it changes.
 *
 * Its signal "read" (GArray *rules) then gives the TlRule, or NULL if there are none. */
#pragma once

#include <gio/gio.h>

#define TL_TYPE_RULES_FILE (tl_rules_file_get_type())
G_DECLARE_FINAL_TYPE(TlRulesFile, tl_rules_file, TL, RULES_FILE, GObject)

/* @location must have a path. */
void tl_rules_file_open(TlRulesFile *self, GFile *location);

/* NULL until one is opened. */
GFile *tl_rules_file_get_location(TlRulesFile *self);

/* Why it could not be read, or NULL. */
const char *tl_rules_file_get_failure(TlRulesFile *self);
