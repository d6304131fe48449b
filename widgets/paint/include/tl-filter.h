/* Which tasks, interrupts and objects a user's words ask for.
 *
 * Terms are parted by commas or spaces, and any of them will do: "adc filter". One that begins with a minus leaves out
 * what it matches. Words that together are part of a name, such as "task 3", stay one term. */
#pragma once

#include "tl-snapshot.h"

typedef struct TlFilter TlFilter;

/* Returns NULL if @text has no terms. @snapshot is borrowed. */
TlFilter *tl_filter_new(const TlSnapshot *snapshot, const char *text);
void tl_filter_free(TlFilter *self);

/* By a part of its own name or its parent's, or by its whole id. NULL matches everything. */
bool tl_filter_matches(const TlFilter *self, TlEntityId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFilter, tl_filter_free)
